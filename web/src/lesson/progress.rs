//! What a learner has done. Each part has a key of its own, so two tabs never undo each other's work.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::browser::storage;

/// The number is the format's version. Fields are only ever added, each with a default.
const KEY_PREFIX: &str = "ossa-lab.progress.1.";

thread_local! {
    /// What storage refused, so that it lasts at least as long as the tab.
    static UNSAVED: RefCell<BTreeMap<String, Progress>> = RefCell::default();
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub solved: bool,
    /// How many are shown.
    pub hints: usize,
    /// The SIL, once it has been edited.
    pub text: Option<String>,
}

pub fn key(lesson: &str, part: &str) -> String {
    format!("{KEY_PREFIX}{lesson}/{part}")
}

pub fn load(key: &str) -> Progress {
    let stored = || serde_json::from_str(&storage()?.get_item(key).ok()??).ok();
    UNSAVED
        .with_borrow(|unsaved| unsaved.get(key).cloned())
        .or_else(stored)
        .unwrap_or_default()
}

pub fn update(key: &str, change: impl FnOnce(&mut Progress)) {
    let mut progress = load(key);
    change(&mut progress);
    let saved = || {
        storage()?
            .set_item(key, &serde_json::to_string(&progress).ok()?)
            .ok()
    };
    let is_saved = saved().is_some();
    UNSAVED.with_borrow_mut(|unsaved| match is_saved {
        true => unsaved.remove(key),
        false => unsaved.insert(key.into(), progress),
    });
}

pub fn has_unsaved() -> bool {
    UNSAVED.with_borrow(|unsaved| !unsaved.is_empty())
}
