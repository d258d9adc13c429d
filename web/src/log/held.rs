//! The one log that the page holds, and when it is in view.
//!
//! It is in view while the editor holds its text. For a file that is a short note, so Back and
//! Forward work as for any other text and nothing large is stored.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::Array;
use ossa::import::log::headers_in;
use wasm_bindgen::UnwrapThrowExt;
use web_sys::{Blob, File};
use yew::prelude::*;

use crate::Shared;
use crate::shell::Lab;
use crate::state::{Action, Notice};

/// Offsets into a log must fit the worker's 32 bits.
const MAX_LOG_MEGABYTES: f64 = 2000.0;

pub struct Source {
    /// Counts the logs opened.
    pub number: u32,
    pub name: String,
    pub blob: Blob,
    text: Shared<String>,
}

#[derive(Default)]
struct Slot {
    source: Option<Shared<Source>>,
    count: u32,
}

impl Slot {
    fn hold(&mut self, name: String, blob: Blob, text: Shared<String>) {
        self.count += 1;
        self.source = Some(Shared::new(Source {
            number: self.count,
            name,
            blob,
            text,
        }));
    }
}

#[derive(Clone)]
pub struct HeldLog {
    pub is_shown: bool,
    source: Option<Shared<Source>>,
    slot: Rc<RefCell<Slot>>,
    redraw: UseForceUpdateHandle,
}

impl PartialEq for HeldLog {
    fn eq(&self, other: &Self) -> bool {
        (self.is_shown, &self.source) == (other.is_shown, &other.source)
    }
}

#[hook]
pub fn use_held_log(text: &Shared<String>) -> HeldLog {
    let slot = use_mut_ref(Slot::default);
    let is_shown = *use_memo(text.clone(), |text| {
        let slot = &mut *slot.borrow_mut();
        let is_held = slot
            .source
            .as_ref()
            .is_some_and(|source| *source.text == **text);
        let is_pasted = !is_held && headers_in(text) > 1;
        if is_pasted {
            let blob =
                Blob::new_with_str_sequence(&Array::of1(&text.as_str().into())).unwrap_throw();
            slot.hold("the pasted log".into(), blob, text.clone());
        }
        is_held || is_pasted
    });
    let source = slot.borrow().source.clone();
    HeldLog {
        is_shown,
        source,
        slot,
        redraw: use_force_update(),
    }
}

impl HeldLog {
    pub(super) fn source(&self) -> Option<Shared<Source>> {
        self.source.clone()
    }

    /// Says from its start whether the file is a log, and then opens it.
    pub fn open_if_log(&self, lab: &Lab, file: &File, start: &str, is_whole: bool) -> bool {
        // A large module under the first header may put the second far away.
        if headers_in(start) + usize::from(!is_whole) < 2 {
            return false;
        }
        let name = file.name().replace(char::is_control, " ");
        if file.size() > MAX_LOG_MEGABYTES * 1e6 {
            lab.notify(Notice::Trouble(format!(
                "`{name}` is too large: the limit on log size is {MAX_LOG_MEGABYTES} MB."
            )));
            return true;
        }
        let note = format!(
            "// {name} is a compiler log, and logs are not stored.\n// If it is not in view, open the file again.\n"
        );
        self.slot
            .borrow_mut()
            .hold(name, file.clone().into(), Shared::new(note));
        self.show(lab);
        true
    }

    pub(super) fn show(&self, lab: &Lab) {
        let Some(source) = self.slot.borrow().source.clone() else {
            return;
        };
        lab.open_text(source.text.to_string());
        lab.state.dispatch(Action::NameFile(source.name.clone()));
    }

    pub(super) fn close(&self) {
        self.slot.borrow_mut().source = None;
        self.redraw.force_update();
    }
}
