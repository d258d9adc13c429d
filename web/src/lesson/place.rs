//! Addresses within the course.

use ossa::permalink::parameters;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    /// One of the course's lessons.
    Named(String),
    /// Markdown, as [`ossa::permalink::pack`] writes it.
    Packed(String),
}

/// `part` is a part's name; the first stands in for one that is not there.
#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Contents,
    Writer { part: String },
    Lesson { source: Source, part: String },
}

impl Source {
    /// Under which its progress is stored. A packed text ends with its checksum.
    pub fn key(&self) -> String {
        match self {
            Source::Named(name) => name.clone(),
            Source::Packed(text) => format!(
                "shared-{}",
                text.get(text.len().saturating_sub(12)..)
                    .unwrap_or_default()
            ),
        }
    }
}

impl Place {
    pub fn named(lesson: &str, part: &str) -> Place {
        Place::Lesson {
            source: Source::Named(lesson.into()),
            part: part.into(),
        }
    }

    pub fn from_fragment(fragment: &str) -> Option<Place> {
        let get = |wanted| {
            parameters(fragment)
                .find(|&(key, _)| key == wanted)
                .map(|(_, value)| value)
        };
        let part = get("part").unwrap_or_default().to_owned();
        Some(match (get("lesson")?, get("md1")) {
            (_, Some(text)) => Place::Lesson {
                source: Source::Packed(text.into()),
                part,
            },
            ("" | "all", _) => Place::Contents,
            ("write", _) => Place::Writer { part },
            (name, _) => Place::named(name, &part),
        })
    }

    /// With its `#`.
    pub fn href(&self) -> String {
        match self {
            Place::Contents => "#lesson=all".into(),
            Place::Writer { part } | Place::Lesson { part, .. } => self.href_of_part(part),
        }
    }

    pub fn href_of_part(&self, part: &str) -> String {
        let part = if part.is_empty() {
            String::new()
        } else {
            format!("&part={part}")
        };
        match self {
            Place::Contents => self.href(),
            Place::Writer { .. } => format!("#lesson=write{part}"),
            Place::Lesson {
                source: Source::Named(name),
                ..
            } => format!("#lesson={name}{part}"),
            Place::Lesson {
                source: Source::Packed(text),
                ..
            } => format!("#lesson=shared{part}&md1={text}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_place_has_an_address_that_leads_back_to_it() {
        let shared = Place::Lesson {
            source: Source::Packed("eJw".into()),
            part: "b".into(),
        };
        for place in [
            Place::Contents,
            Place::Writer { part: "a".into() },
            Place::named("ssa", ""),
            shared,
        ] {
            assert_eq!(Place::from_fragment(&place.href()), Some(place));
        }
        assert_eq!(Place::from_fragment("#example=lesson"), None);
    }
}
