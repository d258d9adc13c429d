//! Each text the user edits is a draft under a key of its own, so no draft replaces another.

use ossa::permalink::Permalink;
use serde::{Deserialize, Serialize};

use super::storage;
use crate::state::shares_little;

/// The number is the format's version.
const KEY_PREFIX: &str = "ossa-lab.draft.1.";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub id: String,
    /// Milliseconds since 1970.
    pub saved_at: u64,
    pub content: Permalink,
}

pub fn load(id: &str) -> Option<Draft> {
    serde_json::from_str(&storage()?.get_item(&format!("{KEY_PREFIX}{id}")).ok()??).ok()
}

/// Newest first.
pub fn all() -> Vec<Draft> {
    let Some(storage) = storage() else {
        return Vec::new();
    };
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    let mut drafts: Vec<Draft> = keys
        .filter_map(|key| load(key.strip_prefix(KEY_PREFIX)?))
        .collect();
    drafts.sort_unstable_by_key(|draft| std::cmp::Reverse(draft.saved_at));
    drafts
}

pub fn delete(id: &str) {
    if let Some(storage) = storage() {
        _ = storage.remove_item(&format!("{KEY_PREFIX}{id}"));
    }
}

/// Saves `content` as the next version of `previous`, or as a new draft if another tab has changed
/// that one's text or the user has pasted over it. `None` if storage is full or blocked.
pub fn save(previous: Option<&Draft>, content: Permalink) -> Option<Draft> {
    let saved_at = js_sys::Date::now() as u64;
    let is_mine = |draft: &&Draft| {
        load(&draft.id).is_none_or(|stored| stored.content.text == draft.content.text)
    };
    let continues = |draft: &&Draft| !shares_little(&draft.content.text, &content.text);
    let id = match previous.filter(continues).filter(is_mine) {
        Some(draft) => draft.id.clone(),
        None => format!("{saved_at:x}-{:x}", (js_sys::Math::random() * 1e9) as u32),
    };
    let draft = Draft {
        id,
        saved_at,
        content,
    };
    storage()?
        .set_item(
            &format!("{KEY_PREFIX}{}", draft.id),
            &serde_json::to_string(&draft).ok()?,
        )
        .ok()?;
    Some(draft)
}
