//! Hands a file to the browser's downloads.

use gloo::timers::callback::Timeout;
use js_sys::Array;
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{Blob, BlobPropertyBag, HtmlAnchorElement, Url};

/// Long enough for any browser to have started the download.
const KEPT_MILLISECONDS: u32 = 60_000;

pub(super) fn blob(text: &str, media_type: &str) -> Blob {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    Blob::new_with_str_sequence_and_options(&Array::of1(&text.into()), &options).unwrap_throw()
}

/// An address for `blob` that lasts for a while.
pub(super) fn address(blob: &Blob) -> String {
    let address = Url::create_object_url_with_blob(blob).unwrap_throw();
    let kept = address.clone();
    Timeout::new(KEPT_MILLISECONDS, move || _ = Url::revoke_object_url(&kept)).forget();
    address
}

/// The file is named after `subject`, in characters that no shell or file system minds.
pub(super) fn save(subject: &str, extension: &str, blob: &Blob) {
    let words = subject
        .split(|c: char| !(c.is_alphanumeric() || c == '_'))
        .filter(|word| !word.is_empty());
    let name: String = words
        .collect::<Vec<_>>()
        .join("-")
        .chars()
        .take(80)
        .collect();
    let link: HtmlAnchorElement = gloo::utils::document()
        .create_element("a")
        .unwrap_throw()
        .unchecked_into();
    link.set_href(&address(blob));
    link.set_download(&format!(
        "{}.{extension}",
        if name.is_empty() { "function" } else { &name }
    ));
    link.click();
}

pub fn save_text(subject: &str, extension: &str, text: &str) {
    save(subject, extension, &blob(text, "application/octet-stream"));
}
