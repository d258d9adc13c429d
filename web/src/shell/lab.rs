//! The root's effects: asking the worker, and keeping drafts and history.

use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::timers::callback::Timeout;
use gloo::utils::{document, window};
use ossa::permalink::{LinkError, Permalink};
use ossa::settings::Settings;
use ossa::view::SourceView;

use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::File;
use yew::prelude::*;

use crate::Shared;
use crate::browser::{Keeper, LARGE_TEXT, Opened, read_text};
use crate::examples::Example;
use crate::lesson::Place;
use crate::log::{HeldLog, use_held_log};
use crate::present::VenueAction;
use crate::state::{Action, Notice, Sending, State};
use crate::steady::{PAINT_MILLISECONDS, PAUSE_MILLISECONDS, use_steady};
use crate::worker::requests::{GetCatalog, SetSource};
use crate::worker::{Client, Packed, use_request};

const SAVE_DELAY_MILLISECONDS: u32 = 300;
const MAX_FILE_MEGABYTES: f64 = 64.0;
/// Enough to tell a log, which is never read whole, and to hold nearly any other file.
const FIRST_READ_BYTES: f64 = 8e6;
const UNSAVED: &str = "This browser's storage is full or blocked, so your draft is not saved. Keep this tab open, or use Share to keep a link.";

impl Reducible for State {
    type Action = Action;

    fn reduce(self: Rc<Self>, action: Action) -> Rc<Self> {
        let mut state = Rc::unwrap_or_clone(self);
        state.apply(action);
        Rc::new(state)
    }
}

/// The state and the ways to change it, for any component under [`App`](super::App).
#[derive(Clone, PartialEq)]
pub struct Lab {
    pub state: UseReducerHandle<State>,
    /// Always the same one, so that a component that is given it need not be drawn again.
    pub act: Callback<Action>,
    pub client: Client,
    pub log: HeldLog,
    /// What `client` has been sent. A component may see a newer state before the root has sent its text.
    pub sent: Option<Sending>,
    keeper: Shared<Keeper>,
}

#[hook]
pub fn use_lab() -> Lab {
    use_context().expect("the root provides the lab")
}

impl Lab {
    pub fn on<T>(&self, action: impl Fn(T) -> Action + 'static) -> Callback<T> {
        let act = self.act.clone();
        Callback::from(move |input| act.emit(action(input)))
    }

    /// Handles a request's answer, or reports why there is none.
    pub fn on_answer<T, F: FnOnce(T) -> Action>(
        &self,
        action: F,
    ) -> impl FnOnce(Result<T, String>) + use<T, F> {
        let dispatcher = self.state.dispatcher();
        move |answer| dispatcher.dispatch(answer.map_or_else(Action::Fail, action))
    }

    pub fn notify(&self, notice: Notice) {
        self.state.dispatch(Action::Notify(Some(notice)));
    }

    pub fn open_example(&self, example: &Example) {
        self.save();
        self.keeper.push_example(example);
        self.follow_address();
    }

    pub fn open_draft(&self, id: String) {
        self.save();
        self.keeper.push_draft(id);
        self.follow_address();
    }

    /// Opens a text in a new history entry. The present draft stays as it is.
    pub fn open(&self, link: Permalink) {
        self.save();
        self.keeper.push_text(&link);
        self.state.dispatch(Action::Open(Box::new(link), None));
    }

    /// Opens a text under the present pipeline.
    pub fn open_text(&self, text: String) {
        let settings: Option<Settings> = self
            .state
            .lanes
            .first()
            .map(|lane| lane.pipeline.settings.clone());
        self.open(Permalink {
            text,
            pipeline: settings.unwrap_or_default().into(),
            ..Permalink::default()
        });
    }

    pub fn open_file(&self, file: File) {
        let lab = self.clone();
        spawn_local(async move {
            let mut text = read_text(&file, 0.0, FIRST_READ_BYTES).await;
            let is_whole = file.size() <= FIRST_READ_BYTES;
            if lab
                .log
                .open_if_log(&lab, &file, text.as_deref().unwrap_or_default(), is_whole)
            {
                return;
            }
            if file.size() > MAX_FILE_MEGABYTES * 1e6 {
                return lab.notify(Notice::Trouble(format!(
                    "`{}` is too large: the limit on file size is {MAX_FILE_MEGABYTES} MB.",
                    file.name()
                )));
            }
            if !is_whole {
                text = read_text(&file, 0.0, file.size()).await;
            }
            match text {
                Some(text) => {
                    lab.open_text(text);
                    lab.state.dispatch(Action::NameFile(file.name()));
                }
                None => lab.notify(Notice::Trouble(format!(
                    "`{}` could not be read.",
                    file.name()
                ))),
            }
        });
    }

    /// Leaves a link in the address bar and on the clipboard.
    pub fn share(&self) {
        match self.state.venue.place {
            Some(Place::Lesson { .. }) => self.copy_address(
                window().location().href().unwrap_or_default(),
                "this part of the lesson",
            ),
            _ => self.share_part(self.state.to_link(), "this step"),
        }
    }

    /// Shares a link that may hold less than the page does. The page stays as it is.
    pub fn share_part(&self, link: Permalink, subject: &'static str) {
        let address = match self.keeper.share(&self.state, link) {
            Ok(address) => address,
            Err(error @ (LinkError::TooLong | LinkError::TooLarge)) if !self.log.is_shown => {
                return self.notify(Notice::Trouble(format!(
                    "{error} Under Export, choose “Share only this function”."
                )));
            }
            Err(error) => return self.notify(Notice::Trouble(error.to_string())),
        };
        self.copy_address(address, subject);
    }

    fn copy_address(&self, address: String, subject: &str) {
        let link = format!("A link to {subject} is");
        self.copy(
            address,
            &format!("{link} copied, and in the address bar."),
            &format!("{link} in the address bar."),
        );
    }

    /// Puts text on the clipboard, and says how that went.
    pub fn copy(&self, text: String, if_copied: &str, otherwise: &str) {
        let (lab, if_copied, otherwise) =
            (self.clone(), if_copied.to_owned(), otherwise.to_owned());
        spawn_local(async move {
            // Only secure origins have a clipboard.
            let copied = window().is_secure_context()
                && JsFuture::from(window().navigator().clipboard().write_text(&text))
                    .await
                    .is_ok();
            lab.notify(Notice::Done(if copied { if_copied } else { otherwise }));
        });
    }

    fn save(&self) {
        let knew = self.keeper.has_unsaved_edits();
        self.keeper.save(&self.state);
        if self.keeper.has_unsaved_edits() && !knew {
            self.notify(Notice::Trouble(UNSAVED.into()));
        }
    }

    fn follow_address(&self) {
        opening(&self.keeper)
            .into_iter()
            .for_each(|action| self.state.dispatch(action));
    }
}

/// A lesson opens its own programs.
fn opening(keeper: &Keeper) -> Vec<Action> {
    let fragment = window().location().hash().unwrap_or_default();
    let mut actions = Vec::new();
    if Place::from_fragment(&fragment).is_none() {
        let Opened {
            link,
            example,
            trouble,
        } = keeper.resolve();
        actions.push(Action::Open(Box::new(link), example));
        actions.push(Action::Notify(trouble.map(Notice::Trouble)));
    }
    actions.push(Action::Venue(VenueAction::Visit(fragment)));
    actions
}

#[hook]
pub(super) fn use_new_lab() -> Lab {
    let keeper = (*use_memo((), |()| Shared::new(Keeper::default()))).clone();
    let state = use_reducer(|| {
        let mut state = State::default();
        opening(&keeper)
            .into_iter()
            .for_each(|action| state.apply(action));
        state
    });
    let client = (*use_memo((), |()| Client::new(state.example.is_some()))).clone();
    let log = use_held_log(&state.text);
    let act = use_callback(state.dispatcher(), |action, dispatcher| {
        dispatcher.dispatch(action)
    });
    let mut lab = Lab {
        act,
        log,
        sent: None,
        state,
        client,
        keeper,
    };
    let state = &lab.state;
    let wants_catalog = (state.catalog.is_none(), state.retries);
    use_request(
        &lab.client,
        wants_catalog,
        |&(wanted, _)| wanted.then_some(GetCatalog),
        lab.on_answer(|Packed(catalog)| Action::ReceiveCatalog(catalog)),
    );
    lab.sent = use_source(
        &lab.client,
        state,
        true,
        lab.on_answer(|Packed(source)| Action::ReceiveSource(source)),
    );
    use_keeping(&lab);
    let example_title = state.example.map(|example| example.title.replace('`', ""));
    use_effect_with(state.file_name.clone().or(example_title), |subject| {
        document().set_title(
            &subject
                .as_ref()
                .map_or("OSSA Lab".into(), |subject| format!("{subject} · OSSA Lab")),
        );
    });
    lab
}

/// Keeps a worker's text the same as the editor's, and returns what it has been sent.
#[hook]
fn use_source<F>(client: &Client, state: &State, is_wanted: bool, on_answer: F) -> Option<Sending>
where
    F: FnOnce(Result<Packed<SourceView>, String>) + 'static,
{
    let sending = is_wanted.then(|| state.sending());
    let request = |_: &_| is_wanted.then(|| SetSource::of(state));
    use_request(client, sending.clone(), request, on_answer);
    sending
}

/// A worker beside the playground's, so that typing never waits for its slow work.
#[derive(Clone, PartialEq)]
pub struct OwnWorker {
    pub client: Client,
    source: Option<Shared<SourceView>>,
}

impl OwnWorker {
    /// Whether this is the text that it has been sent. Ask it about no other.
    pub fn has(&self, source: &Shared<SourceView>) -> bool {
        self.source.as_ref() == Some(source)
    }
}

/// It lives while it `is_wanted`. It gets a text once the graphs have it and typing has paused, so
/// as to slow neither.
#[hook]
pub fn use_own_worker(lab: &Lab, is_wanted: bool) -> OwnWorker {
    let client = (*use_memo(is_wanted, |_| Client::new(false))).clone();
    let state = &*lab.state;
    let drawn = (state.source_is_current && state.is_answered()).then(|| state.sending());
    let rested = use_mut_ref(|| drawn.clone());
    let wait = if state.edited {
        PAUSE_MILLISECONDS
    } else {
        PAINT_MILLISECONDS
    };
    if use_steady(drawn.clone(), wait) {
        *rested.borrow_mut() = drawn;
    }
    let is_due = is_wanted && *rested.borrow() == Some(state.sending());
    let sent = use_source(&client, state, is_due, drop);
    let source = sent.and(state.source.clone());
    OwnWorker { client, source }
}

#[hook]
fn use_keeping(lab: &Lab) {
    let latest = use_mut_ref(|| lab.clone());
    *latest.borrow_mut() = lab.clone();
    let current = move || latest.borrow().clone();
    let state = &lab.state;
    let is_large = state.text.len() > LARGE_TEXT;
    let pipelines: Vec<_> = state
        .lanes
        .iter()
        .map(|lane| lane.pipeline.clone())
        .collect();
    let view = (
        pipelines,
        state.function.clone(),
        state.selection.clone(),
        state.whole_instructions,
        state.mark_barriers,
    );
    let save = {
        let current = current.clone();
        move || current().save()
    };
    let delay = if is_large {
        state.edited.then_some(5 * SAVE_DELAY_MILLISECONDS)
    } else {
        Some(SAVE_DELAY_MILLISECONDS)
    };
    use_effect_with(
        (state.text.clone(), (!is_large).then_some(view)),
        move |_| {
            let timer = delay.map(|delay| Timeout::new(delay, save));
            move || drop(timer)
        },
    );
    use_effect_with((), move |()| {
        let listen =
            |target: &web_sys::EventTarget, name: &'static str, handle: fn(Lab, &Event)| {
                let (current, options) = (
                    current.clone(),
                    EventListenerOptions::enable_prevent_default(),
                );
                EventListener::new_with_options(target, name, options, move |event| {
                    handle(current(), event)
                })
            };
        let listeners = [
            listen(&window(), "popstate", |lab, _| {
                lab.keeper.save_draft(&lab.state);
                lab.follow_address();
            }),
            listen(&document(), "visibilitychange", |lab, _| {
                lab.keeper.save_draft(&lab.state)
            }),
            listen(&window(), "beforeunload", |lab, event| {
                lab.keeper.save(&lab.state);
                if lab.keeper.has_unsaved_edits() {
                    event.prevent_default();
                }
            }),
        ];
        move || drop(listeners)
    });
}
