//! The other ways to share: a QR code for a room, and a frame for slides and blogs.

use std::fmt::Write;

use gloo::utils::window;
use qrcodegen::{QrCode, QrCodeEcc};
use serde::{Deserialize, Serialize};
use yew::prelude::*;

use crate::browser::address_with;
use crate::shell::use_lab;
use crate::widgets::{Dialog, icon_button, toggle};
use crate::worker::{Client, Handler, Request, Session, handler, use_request};

pub const HANDLERS: &[Handler] = &[handler::<GetQrCode>()];

const QR_CODE: &str =
    "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h1.5v2h2.5v2h-4M13.5 9.5h0";
/// The blank border that a scanner needs, in modules.
const QUIET_ZONE: i32 = 4;

#[derive(Serialize, Deserialize)]
struct GetQrCode(String);

impl Request for GetQrCode {
    const NAME: &'static str = "qr";
    /// Its side with the border, and an SVG path of its dark modules. `None` if the text does not fit.
    type Answer = Option<(i32, String)>;

    fn answer(self, _: &mut Session) -> Self::Answer {
        let code = QrCode::encode_text(&self.0, QrCodeEcc::Low).ok()?;
        let mut path = String::new();
        for (x, y) in (0..code.size()).flat_map(|y| (0..code.size()).map(move |x| (x, y))) {
            if code.get_module(x, y) {
                _ = write!(path, "M{} {}h1v1h-1z", x + QUIET_ZONE, y + QUIET_ZONE);
            }
        }
        Some((code.size() + 2 * QUIET_ZONE, path))
    }
}

#[component]
pub fn ShareOptions() -> Html {
    let is_open = use_state_eq(|| false);
    let set_open = Callback::from({
        let is_open = is_open.setter();
        move |open| is_open.set(open)
    });
    html! {
        <span class="share-options">
            {icon_button("Share as an embed or a QR code", QR_CODE, set_open.reform(|_| true))}
            if *is_open { <ShareDialog on_close={set_open.reform(|()| false)}/> }
        </span>
    }
}

#[derive(PartialEq, Properties)]
struct Props {
    on_close: Callback<()>,
}

fn frame(address: &str, hides_after: bool) -> String {
    let source = format!("{address}&embed{}", if hides_after { "=ask" } else { "" });
    let source = source.replace('&', "&amp;").replace('"', "&quot;");
    format!(
        r#"<iframe src="{source}" title="OSSA Lab" width="960" height="620" style="max-width:100%;border:1px solid #ccc" loading="lazy"></iframe>"#
    )
}

#[component]
fn ShareDialog(Props { on_close }: &Props) -> Html {
    let lab = use_lab();
    let client = use_memo((), |()| Client::new(false));
    let address = use_memo((), |()| {
        lab.state
            .to_link()
            .to_fragment()
            .map(|fragment| address_with(&fragment))
    });
    let (code, hides_after) = (use_state(|| None), use_state(|| false));
    let is_lesson = lab.state.venue.place.is_some();
    let scanned = if is_lesson {
        window().location().href().ok()
    } else {
        (*address).clone().ok()
    };
    use_request(
        &client,
        scanned,
        |scanned| scanned.clone().map(GetQrCode),
        {
            let code = code.setter();
            move |answer| code.set(Some(answer))
        },
    );
    let body = match &*address {
        Err(error) => html!(<p role="alert">{error.to_string()}</p>),
        Ok(address) => {
            let snippet = frame(address, *hides_after);
            let on_copy = {
                let (snippet, on_close) = (snippet.clone(), on_close.clone());
                move |_| {
                    lab.copy(
                        snippet.clone(),
                        "The embed is copied.",
                        "The embed could not be copied. Select its text and copy that.",
                    );
                    on_close.emit(());
                }
            };
            let is_hidden = *hides_after;
            html! {
                <>
                    <h3>{if is_lesson { "QR code for this part of the lesson" } else { "QR code for this step" }}</h3>
                    {match &*code {
                        None => html!(<p class="qr">{"Drawing…"}</p>),
                        Some(Err(error)) => html!(<p role="alert">{error}</p>),
                        Some(Ok(None)) => html!(<p>{"This link is too long for a QR code, which holds about 2,900 characters."}</p>),
                        Some(Ok(Some((side, path)))) => html! {
                            <svg class="qr" role="img" aria-label="QR code" viewBox={format!("0 0 {side} {side}")}><path d={path.clone()}/></svg>
                        },
                    }}
                    <h3 class="for-embed">{"Embed in slides or a blog"}</h3>
                    <textarea class="embed-code" aria-label="Embed code" readonly=true rows="2" value={snippet}/>
                    <div class="lesson-actions">
                        <button class="primary" onclick={on_copy}>{"Copy the embed"}</button>
                        {toggle("Hide After until clicked", is_hidden, Callback::from(move |_| hides_after.set(!is_hidden)))}
                    </div>
                </>
            }
        }
    };
    html!(<Dialog title="Share" {on_close}>{body}</Dialog>)
}
