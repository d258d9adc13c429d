//! Reads the user's files.

use js_sys::Uint8Array;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

/// Some of a file's bytes, or `None` if it can no longer be read.
/// `Blob::text` would convert it to UTF-16 and back.
pub async fn read_text(file: &Blob, from: f64, to: f64) -> Option<String> {
    let part = file.slice_with_f64_and_f64(from, to).ok()?;
    let bytes = Uint8Array::new(&JsFuture::from(part.array_buffer()).await.ok()?).to_vec();
    Some(
        String::from_utf8_lossy(&bytes)
            .trim_start_matches('\u{feff}')
            .into(),
    )
}
