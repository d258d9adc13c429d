//! The log viewer's questions. Only indexing leaves anything in the worker, so it may be restarted.

use std::cell::RefCell;
use std::ops::Range;

use js_sys::Uint8Array;
use ossa::import::log::Indexer;
use ossa::import::timeline::{Excerpt, Timelines};
use ossa::view::log::{Comparison, LATER, Snapshot};
use ossa::view::{StageView, ValueView};
use serde::{Deserialize, Serialize};
use serde_wasm_bindgen::preserve;
use web_sys::{Blob, FileReaderSync};

use crate::worker::{Handler, Packed, Request, Session, handler};

pub const HANDLERS: &[Handler] = &[
    handler::<IndexChunk>(),
    handler::<Compare>(),
    handler::<Follow>(),
    handler::<Verify>(),
    handler::<GetSil>(),
];

const CHUNK_BYTES: usize = 2 << 20;
pub(super) const FILE_IS_GONE: &str =
    "The file cannot be read any more. If it has changed, open it again.";

/// The error is a sentence.
type Answer<T> = Packed<Result<T, String>>;

fn bytes(log: &Blob, range: Range<usize>) -> Result<Vec<u8>, String> {
    let part = log.slice_with_f64_and_f64(range.start as f64, range.end as f64);
    let buffer = part.and_then(|part| FileReaderSync::new()?.read_as_array_buffer(&part));
    Ok(Uint8Array::new(&buffer.or(Err(FILE_IS_GONE))?.into()).to_vec())
}

fn sil(log: &Blob, excerpt: &Excerpt) -> Result<String, String> {
    Ok(excerpt.to_sil(&String::from_utf8_lossy(&bytes(
        log,
        excerpt.range.clone(),
    )?)))
}

fn snapshot(log: &Blob, excerpt: &Excerpt) -> Result<Snapshot, String> {
    Snapshot::read(&sil(log, excerpt)?)
        .map_err(|error| format!("A snapshot cannot be read: {error}."))
}

fn comparison(log: &Blob, [before, after]: &[Excerpt; 2]) -> Result<Comparison, String> {
    Ok(Comparison::new(
        snapshot(log, before)?,
        snapshot(log, after)?,
    ))
}

/// Chunks must be asked for in order, from offset 0.
#[derive(Serialize, Deserialize)]
pub struct IndexChunk {
    #[serde(with = "preserve")]
    pub log: Blob,
    pub offset: usize,
}

#[derive(Serialize, Deserialize)]
pub enum Progress {
    Next(usize),
    Done(Timelines),
}

impl Request for IndexChunk {
    const NAME: &'static str = "log-index";
    type Answer = Answer<Progress>;

    fn answer(self, _: &mut Session) -> Self::Answer {
        thread_local!(static INDEXER: RefCell<Indexer> = RefCell::default());
        let end = self.offset + CHUNK_BYTES;
        Packed(bytes(&self.log, self.offset..end).map(|chunk| {
            let mut indexer = Some(INDEXER.take())
                .filter(|_| self.offset > 0)
                .unwrap_or_default();
            indexer.feed(&chunk);
            if chunk.len() < CHUNK_BYTES {
                return Progress::Done(indexer.finish().into());
            }
            INDEXER.set(indexer);
            Progress::Next(end)
        }))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Compare {
    #[serde(with = "preserve")]
    pub log: Blob,
    pub sides: [Excerpt; 2],
    pub whole_instructions: bool,
}

impl Request for Compare {
    const NAME: &'static str = "log-compare";
    type Answer = Answer<StageView>;

    fn answer(self, _: &mut Session) -> Self::Answer {
        Packed(comparison(&self.log, &self.sides).map(|both| both.stage(self.whole_instructions)))
    }
}

/// Follows a value from the first snapshot of `way` to the last, which is one of the two sides.
#[derive(Serialize, Deserialize)]
pub struct Follow {
    #[serde(with = "preserve")]
    pub log: Blob,
    pub sides: [Excerpt; 2],
    pub way: Vec<Excerpt>,
    pub name: String,
}

impl Request for Follow {
    const NAME: &'static str = "log-follow";
    type Answer = Answer<[Option<ValueView>; 2]>;

    fn answer(self, _: &mut Session) -> Self::Answer {
        let mut snapshots = self
            .way
            .iter()
            .filter_map(|excerpt| snapshot(&self.log, excerpt).ok());
        let start = snapshots.next().map(|first| (self.name, first));
        let end = start.and_then(|start| {
            snapshots.try_fold(start, |(name, from), to| {
                Some((from.follow(&name, &to)?, to))
            })
        });
        Packed(comparison(&self.log, &self.sides).map(|both| match end {
            Some((name, _)) if self.way.last() == Some(&self.sides[0]) => both.inspect(&name),
            Some((name, _)) => both.inspect(&format!("{name}{LATER}")),
            None => [None, None],
        }))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Verify {
    #[serde(with = "preserve")]
    pub log: Blob,
    pub excerpts: Vec<Excerpt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    Valid,
    Invalid,
    Unreadable,
}

impl Request for Verify {
    const NAME: &'static str = "log-verify";
    type Answer = Answer<Vec<Verdict>>;

    fn answer(self, _: &mut Session) -> Self::Answer {
        let verdict = |excerpt| {
            Ok(match Snapshot::read(&sil(&self.log, excerpt)?) {
                Ok(snapshot) if snapshot.is_valid() => Verdict::Valid,
                Ok(_) => Verdict::Invalid,
                Err(_) => Verdict::Unreadable,
            })
        };
        Packed(self.excerpts.iter().map(verdict).collect())
    }
}

/// A snapshot as a file of its own.
#[derive(Serialize, Deserialize)]
pub struct GetSil {
    #[serde(with = "preserve")]
    pub log: Blob,
    pub excerpt: Excerpt,
}

impl Request for GetSil {
    const NAME: &'static str = "log-sil";
    type Answer = Answer<String>;

    fn answer(self, _: &mut Session) -> Self::Answer {
        Packed(sil(&self.log, &self.excerpt))
    }
}
