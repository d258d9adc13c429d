//! The state of the page as a versioned, compressed URL fragment: `v1=` and then JSON, zlib and
//! base64url. Links outlive releases, so fields are only ever added, each with a default.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};

use crate::settings::Settings;
use crate::view::running::{Against, Pick, Version};

#[cfg(test)]
mod tests;

const VERSION: u32 = 1;
/// Under the longest address that every major browser opens.
pub const MAX_LINK_BYTES: usize = 1_000_000;
pub const MAX_CONTENT_BYTES: usize = 16_000_000;
pub const MAX_PASSES: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Permalink {
    pub text: String,
    #[serde(skip_serializing_if = "is_default")]
    pub function: Option<String>,
    pub pipeline: Pipeline,
    /// A second pipeline, shown beside the first.
    #[serde(skip_serializing_if = "is_default")]
    pub versus: Option<Pipeline>,
    /// The selected value's name, with its `%`.
    #[serde(skip_serializing_if = "is_default")]
    pub selection: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub whole_instructions: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub mark_barriers: bool,
}

/// Passes, and a position among them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pipeline {
    pub settings: Settings,
    /// An index into `settings.passes`.
    #[serde(skip_serializing_if = "is_default")]
    pub stage: usize,
    /// How many steps are done; `None` shows the pass's result.
    #[serde(skip_serializing_if = "is_default")]
    pub step: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub run: Run,
}

/// The Run view. It is kept while closed, for it may hold a text of the user's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub is_open: bool,
    /// The version that is stepped through, and how many of its instructions have run.
    pub version: Version,
    pub step: u64,
    pub picks: Vec<Pick>,
    pub against: Against,
    /// The other text, for `Against::Text`.
    pub original: Option<Arc<str>>,
}

impl From<Settings> for Pipeline {
    fn from(settings: Settings) -> Pipeline {
        Pipeline {
            settings,
            ..Pipeline::default()
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error(
        "This link is cut off or damaged. Mail and chat programs often shorten long links: ask for it again."
    )]
    Damaged,
    #[error(
        "This link was made by a newer version of OSSA Lab. Reload the page to update, or open it on the site that made it."
    )]
    Newer,
    #[error("This link is too long: the limit on link length is {} MB.", MAX_LINK_BYTES / 1_000_000)]
    TooLong,
    #[error("This link holds too much: the limit on decompressed size is {} MB.", MAX_CONTENT_BYTES / 1_000_000)]
    TooLarge,
    #[error("This link holds too many passes: the limit on pipeline length is {MAX_PASSES}.")]
    TooManyPasses,
}

impl Permalink {
    /// What follows the `#`. Refuses to make a link that would not open.
    pub fn to_fragment(&self) -> Result<String, LinkError> {
        self.check_pipelines()?;
        let json = serde_json::to_vec(self).expect("a link is plain data");
        if json.len() > MAX_CONTENT_BYTES {
            return Err(LinkError::TooLarge);
        }
        let payload = pack(&json);
        if payload.len() > MAX_LINK_BYTES {
            return Err(LinkError::TooLong);
        }
        Ok(format!("v{VERSION}={payload}"))
    }

    /// Reads the link among a fragment's parameters; `None` if there is none.
    pub fn from_fragment(fragment: &str) -> Option<Result<Permalink, LinkError>> {
        let (version, payload) = parameters(fragment)
            .find_map(|(key, value)| Some((key.strip_prefix('v')?.parse::<u32>().ok()?, value)))?;
        Some(if version > VERSION {
            Err(LinkError::Newer)
        } else {
            Permalink::from_payload(payload)
        })
    }

    fn from_payload(payload: &str) -> Result<Permalink, LinkError> {
        // The checksum held, so what this release cannot read is a later one's, such as new rules.
        let link: Permalink = serde_json::from_slice(&unpack(payload)?).map_err(|error| {
            if error.is_data() {
                LinkError::Newer
            } else {
                LinkError::Damaged
            }
        })?;
        link.check_pipelines()?;
        Ok(link)
    }

    fn check_pipelines(&self) -> Result<(), LinkError> {
        let mut pipelines = self.versus.iter().chain([&self.pipeline]);
        if pipelines.any(|pipeline| pipeline.settings.passes.len() > MAX_PASSES) {
            return Err(LinkError::TooManyPasses);
        }
        Ok(())
    }
}

/// The `key=value` pairs of a fragment, which `&` separates.
pub fn parameters(fragment: &str) -> impl Iterator<Item = (&str, &str)> {
    let pairs = fragment.trim_start_matches('#').split('&');
    pairs.map(|pair| pair.split_once('=').unwrap_or((pair, "")))
}

/// Compresses bytes into characters that are safe in a URL.
pub fn pack(bytes: &[u8]) -> String {
    URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(bytes, 7))
}

/// Undoes [`pack`], within the limits on a link.
pub fn unpack(payload: &str) -> Result<Vec<u8>, LinkError> {
    if payload.len() > MAX_LINK_BYTES {
        return Err(LinkError::TooLong);
    }
    let compressed = URL_SAFE_NO_PAD
        .decode(payload)
        .map_err(|_| LinkError::Damaged)?;
    decompress_to_vec_zlib_with_limit(&compressed, MAX_CONTENT_BYTES).map_err(|error| {
        match error.status {
            TINFLStatus::HasMoreOutput => LinkError::TooLarge,
            _ => LinkError::Damaged,
        }
    })
}
