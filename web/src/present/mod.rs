//! The playground in front of an audience: on a projector, in another page, or as a QR code.

mod share;
mod venue;

use gloo::events::EventListener;
use gloo::utils::{document, document_element};
use wasm_bindgen::JsCast;
use yew::prelude::*;

pub use share::{HANDLERS, ShareOptions};
pub use venue::{Mode, Showing, Venue, VenueAction};

use crate::browser::address_with;
use crate::shell::{Lab, use_lab};
use crate::state::Action;
use crate::widgets::{icon_button, icons};

const SCREEN: &str = "M2 3h12v8H2zM8 11v3M5.5 14h5";

fn switch_to<T>(lab: &Lab, mode: Mode) -> Callback<T> {
    lab.on(move |_| Action::Venue(VenueAction::SetMode(mode)))
}

pub fn present_button(lab: &Lab) -> Html {
    icon_button("Present", SCREEN, switch_to(lab, Mode::Presenter))
}

/// The little that a mode adds to the page.
#[component]
pub fn Surround() -> Html {
    let lab = use_lab();
    let mode = lab.state.venue.mode;
    let leave = switch_to(&lab, Mode::Playground);
    use_effect_with(mode, {
        let leave = leave.clone();
        move |&mode| {
            // All sizes are measured from the root's type.
            _ = document_element()
                .toggle_attribute_with_force("data-presenting", mode == Mode::Presenter);
            let on_key = move |event: &Event| {
                let is_escape = event.unchecked_ref::<KeyboardEvent>().key() == "Escape";
                if is_escape
                    && !event.default_prevented()
                    && matches!(document().query_selector("dialog"), Ok(None))
                {
                    leave.emit(());
                }
            };
            let keys = (mode == Mode::Presenter)
                .then(|| EventListener::new(&document(), "keydown", on_key));
            move || drop(keys)
        }
    });
    match mode {
        Mode::Playground => Html::default(),
        Mode::Presenter => html! {
            <aside class="presenter-tools" aria-label="Presenter mode">
                <ShareOptions/>
                {icon_button("Stop presenting", icons::CLOSE, leave.reform(|_| ()))}
            </aside>
        },
        Mode::Embed { hides_after } => {
            let link = lab.state.to_link().to_fragment().unwrap_or_default();
            html! {
                <aside class="embed-foot" aria-label="Embed">
                    if hides_after {
                        <button class="primary reveal" onclick={switch_to(&lab, Mode::Embed { hides_after: false })}>{"Show After"}</button>
                    }
                    <a href={address_with(&link)} target="_blank" rel="noopener">{"Open in OSSA Lab"}</a>
                </aside>
            }
        }
    }
}
