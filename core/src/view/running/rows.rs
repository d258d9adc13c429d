//! Gives each object a row of the timelines, the same in Before and After.

use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

/// With more objects than this, those that never live at once share rows.
pub const MAX_ROWS: usize = 4;
/// Sharing may take a few rows more, before objects are left out.
const MAX_SHARED_ROWS: usize = 6;

/// In columns, both ends included.
pub struct Span {
    pub from: usize,
    pub to: usize,
    /// The two versions treat the object differently, so it is the last to be left out.
    pub differs: bool,
}

pub fn assign<Id: Clone + Eq + Hash>(spans: &IndexMap<Id, Span>) -> FxHashMap<Id, usize> {
    if spans.len() <= MAX_ROWS {
        return spans.keys().cloned().zip(0..).collect();
    }
    let mut waiting: Vec<_> = spans.iter().collect();
    waiting.sort_by_key(|(_, span)| (!span.differs, span.from));
    let mut rows: [Vec<&Span>; MAX_SHARED_ROWS] = Default::default();
    let placed = waiting.into_iter().filter_map(|(id, span)| {
        let is_clear = |other: &&Span| other.to < span.from || span.to < other.from;
        let row = rows.iter().position(|row| row.iter().all(is_clear))?;
        rows[row].push(span);
        Some((id.clone(), row))
    });
    placed.collect()
}
