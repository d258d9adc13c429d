//! The gallery's examples. Each file describes itself in leading comments; see docs/page.md.

use std::sync::LazyLock;

use ossa::permalink::{Permalink, Pipeline};
use ossa::settings::Settings;

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));
const KEYS: [&str; 9] = [
    "title", "blurb", "run", "versus", "function", "select", "group", "order", "execute",
];

#[derive(Debug, PartialEq)]
pub struct Example {
    pub name: &'static str,
    pub title: String,
    pub blurb: String,
    pub group: String,
    pub link: Permalink,
    order: u32,
}

/// In the gallery's order.
pub fn all() -> &'static [Example] {
    static ALL: LazyLock<Vec<Example>> = LazyLock::new(|| {
        let mut examples: Vec<Example> = Vec::new();
        for example in FILES
            .iter()
            .filter_map(|(name, file)| Example::parse(name, file).ok())
        {
            let position = examples.partition_point(|other| other.order <= example.order);
            examples.insert(position, example);
        }
        examples
    });
    &ALL
}

pub fn named(name: &str) -> Option<&'static Example> {
    all().iter().find(|example| example.name == name)
}

impl Example {
    fn parse(name: &'static str, file: &str) -> Result<Example, String> {
        let header: Vec<(&str, &str)> = file
            .lines()
            .map_while(|line| {
                line.strip_prefix("// ")?
                    .split_once(':')
                    .filter(|(key, _)| KEYS.contains(key))
            })
            .collect();
        let field = |wanted: &str| {
            let parts: Vec<&str> = header
                .iter()
                .filter(|(key, _)| *key == wanted)
                .map(|(_, value)| value.trim())
                .collect();
            (!parts.is_empty()).then(|| parts.join(" "))
        };
        let body: String = file.split_inclusive('\n').skip(header.len()).collect();
        let mut pipeline = pipeline_from_flags(&field("run").unwrap_or_default())?;
        if let Some(step) = field("execute") {
            pipeline.run.is_open = true;
            pipeline.run.step = step.parse().map_err(|_| "execute is not a number")?;
        }
        Ok(Example {
            name,
            title: field("title").ok_or("no title")?,
            blurb: field("blurb").ok_or("no blurb")?,
            group: field("group")
                .or(pipeline.settings.passes.last().cloned())
                .ok_or("no group")?,
            order: field("order")
                .map_or(Ok(100), |order| order.parse())
                .map_err(|_| "order is not a number")?,
            link: Permalink {
                text: body.trim_start().to_owned(),
                function: field("function"),
                selection: field("select"),
                versus: field("versus")
                    .as_deref()
                    .map(pipeline_from_flags)
                    .transpose()?,
                pipeline,
                ..Permalink::default()
            },
        })
    }
}

/// Reads `ossa-opt`'s passes, `-opt-mode=` and `-rules=`, and stands at the last pass.
pub fn pipeline_from_flags(flags: &str) -> Result<Pipeline, String> {
    let settings: Settings = flags.parse()?;
    Ok(Pipeline {
        stage: settings.passes.len().saturating_sub(1),
        settings,
        ..Pipeline::default()
    })
}

#[cfg(test)]
mod tests {
    use ossa::settings::{OptMode, Rules};

    use super::*;

    #[test]
    fn every_file_describes_itself() {
        for (name, file) in FILES {
            assert_eq!(Example::parse(name, file).err(), None, "in {name}.sil");
        }
    }

    #[test]
    fn the_header_sets_the_pipelines_and_leaves_the_text() {
        let file = "// title: T\n// blurb: One.\n// blurb: Two.\n// run: -a -b -opt-mode=speed\n\
                    // versus: -a -rules=before-77968\n\n// note: stays\nsil_stage raw\n";
        let example = Example::parse("n", file).unwrap();
        assert_eq!((&*example.blurb, &*example.group), ("One. Two.", "b"));
        assert_eq!(example.link.text, "// note: stays\nsil_stage raw\n");
        assert_eq!(
            (
                example.link.pipeline.stage,
                example.link.pipeline.settings.opt_mode
            ),
            (1, OptMode::Speed)
        );
        assert_eq!(
            example.link.versus.unwrap().settings.rules,
            Rules::Before77968
        );
        assert!(pipeline_from_flags("-rules=never").is_err());
    }
}
