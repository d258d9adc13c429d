//! Keeps the draft, the address bar and the history entry in step with the state.

use std::cell::RefCell;

use gloo::utils::{history, window};
use ossa::permalink::{self, LinkError, Permalink};
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;

use super::drafts::{self, Draft};
use crate::examples::{self, Example};
use crate::state::State;

/// Above this many bytes, writing the text out at every step would be felt. The step is then saved
/// only with an edit or on leaving, and the address does not follow the page.
pub const LARGE_TEXT: usize = 100_000;

/// What a history entry holds, so that Back and reload work with or without storage.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Entry {
    draft: Option<String>,
    /// The page as it was, where no saved draft has it.
    snapshot: Option<Permalink>,
    /// Whether the snapshot has edits that storage refused.
    unsaved: bool,
}

/// What the address leads to.
pub struct Opened {
    pub link: Permalink,
    pub example: Option<&'static Example>,
    /// Why it is not what the address asked for.
    pub trouble: Option<String>,
}

#[derive(Default)]
pub struct Keeper(RefCell<Kept>);

#[derive(Default)]
struct Kept {
    /// The draft that edits go to, as this tab last saw it.
    draft: Option<Draft>,
    /// The link that the address holds.
    address_link: Option<Permalink>,
    /// The text that the history entry began with, unless that entry is a draft's.
    opened_text: Option<String>,
    has_unsaved_edits: bool,
}

impl Keeper {
    /// Reads the address and its history entry.
    pub fn resolve(&self) -> Opened {
        let fragment = window().location().hash().unwrap_or_default();
        let stored = history().state().ok().and_then(|state| state.as_string());
        let entry: Entry = stored
            .and_then(|json| serde_json::from_str(&json).ok())
            .unwrap_or_default();
        let mut kept = Kept {
            draft: entry.draft.and_then(|id| drafts::load(&id)),
            has_unsaved_edits: entry.unsaved,
            ..Kept::default()
        };
        let name = permalink::parameters(&fragment)
            .find(|(key, _)| *key == "example")
            .map(|(_, name)| name);
        let mut example = name.and_then(examples::named);
        let mut trouble = name
            .filter(|_| example.is_none())
            .map(|name| format!("There is no example named `{name}`."));
        match Permalink::from_fragment(&fragment) {
            Some(Ok(link)) => {
                kept.draft.take_if(|draft| draft.content.text != link.text);
                kept.address_link = Some(link);
            }
            Some(Err(error)) => trouble = Some(error.to_string()),
            None => {}
        }
        let asked = kept
            .address_link
            .clone()
            .or(entry.snapshot)
            .or(example.map(|example| example.link.clone()));
        let link = asked.unwrap_or_else(|| {
            kept.draft = kept
                .draft
                .take()
                .or_else(|| drafts::all().into_iter().next());
            kept.draft.as_ref().map_or_else(
                || examples::all()[0].link.clone(),
                |draft| draft.content.clone(),
            )
        });
        if kept.draft.is_none() && kept.address_link.is_none() {
            example = example.or(examples::all()
                .first()
                .filter(|first| first.link.text == link.text));
        }
        let is_own_entry = fragment.len() <= 1 && (kept.draft.is_some() || entry.unsaved);
        kept.opened_text = (!is_own_entry).then(|| link.text.clone());
        *self.0.borrow_mut() = kept;
        Opened {
            link,
            example,
            trouble,
        }
    }

    /// Whether closing the tab now would lose edits.
    pub fn has_unsaved_edits(&self) -> bool {
        self.0.borrow().has_unsaved_edits
    }

    /// Saves the text if the user has made it their own.
    pub fn save_draft(&self, state: &State) {
        let kept = &mut *self.0.borrow_mut();
        let content = state.to_link();
        let wanted = match &kept.draft {
            Some(draft) if draft.content.text != content.text => true,
            // A step or an option is not worth a second draft beside another tab's newer text.
            Some(draft) => {
                draft.content != content
                    && drafts::load(&draft.id)
                        .is_some_and(|stored| stored.content.text == content.text)
            }
            None => state.edited || kept.has_unsaved_edits,
        };
        if wanted && state.venue.keeps_drafts() && !content.text.trim().is_empty() {
            let saved = drafts::save(kept.draft.as_ref(), content);
            kept.has_unsaved_edits = saved.is_none();
            kept.draft = saved.or(kept.draft.take());
        }
    }

    /// Saves the draft and brings the history entry up to date. The first edit to a link, an example
    /// or a file starts a new entry, so that Back returns to it.
    pub fn save(&self, state: &State) {
        if !state.venue.keeps_drafts() {
            return;
        }
        self.save_draft(state);
        let link = state.to_link();
        let kept = &mut *self.0.borrow_mut();
        if state.edited
            && kept
                .opened_text
                .take_if(|text| *text != link.text)
                .is_some()
        {
            kept.address_link = None;
            return write(Push::Yes, &kept.entry(link), Some(&address_with("")));
        }
        let mut address = None;
        if kept.address_link.take_if(|old| *old != link).is_some() {
            let fragment = (link.text.len() <= LARGE_TEXT)
                .then(|| link.to_fragment().ok())
                .flatten();
            kept.address_link = fragment.is_some().then(|| link.clone());
            address = Some(address_with(&fragment.unwrap_or_default()));
        }
        write(Push::No, &kept.entry(link), address.as_deref());
    }

    /// Saves `state`, puts `link` in the address bar, and returns the whole address.
    pub fn share(&self, state: &State, link: Permalink) -> Result<String, LinkError> {
        self.save(state);
        let address = address_with(&link.to_fragment()?);
        let kept = &mut *self.0.borrow_mut();
        let push = if kept.address_link.replace(link.clone()).is_some() {
            Push::No
        } else {
            Push::Yes
        };
        kept.opened_text = Some(link.text.clone());
        write(push, &kept.entry(link), Some(&address));
        Ok(address)
    }

    pub fn push_example(&self, example: &Example) {
        write(
            Push::Yes,
            &Entry::default(),
            Some(&address_with(&format!("example={}", example.name))),
        );
    }

    pub fn push_draft(&self, id: String) {
        write(
            Push::Yes,
            &Entry {
                draft: Some(id),
                ..Entry::default()
            },
            Some(&address_with("")),
        );
    }

    /// Starts a history entry for a text that has no address, such as a file. A large one waits for the next save.
    pub fn push_text(&self, link: &Permalink) {
        *self.0.borrow_mut() = Kept {
            opened_text: Some(link.text.clone()),
            ..Kept::default()
        };
        let entry = Entry {
            snapshot: (link.text.len() <= LARGE_TEXT).then(|| link.clone()),
            ..Entry::default()
        };
        write(Push::Yes, &entry, Some(&address_with("")));
    }
}

impl Kept {
    fn entry(&self, link: Permalink) -> Entry {
        let is_in_draft = self
            .draft
            .as_ref()
            .is_some_and(|draft| draft.content.text == link.text);
        Entry {
            draft: self.draft.as_ref().map(|draft| draft.id.clone()),
            snapshot: (!is_in_draft && self.address_link.is_none()).then_some(link),
            unsaved: self.has_unsaved_edits,
        }
    }
}

enum Push {
    Yes,
    No,
}

/// Browsers refuse entries that are too large or too frequent. The draft does not depend on them.
fn write(push: Push, entry: &Entry, address: Option<&str>) {
    let state = serde_json::to_string(entry).map_or(JsValue::NULL, JsValue::from);
    _ = match push {
        Push::Yes => history().push_state_with_url(&state, "", address),
        Push::No => history().replace_state_with_url(&state, "", address),
    };
}

pub fn address_with(fragment: &str) -> String {
    let address = window().location().href().unwrap_or_default();
    let page = address.split('#').next().unwrap_or_default();
    if fragment.is_empty() {
        page.to_owned()
    } else {
        format!("{page}#{fragment}")
    }
}
