//! What outlasts the page: files, drafts in local storage, and the address bar with its history.

pub mod drafts;
mod files;
mod keeper;

pub use files::read_text;
pub use keeper::{Keeper, LARGE_TEXT, Opened, address_with};

/// `None` where the browser blocks it.
pub fn storage() -> Option<web_sys::Storage> {
    gloo::utils::window().local_storage().ok()?
}
