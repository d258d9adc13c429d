use super::*;
use crate::settings::{OptMode, Rules};

fn full_link() -> Permalink {
    let settings = Settings {
        passes: vec!["copy-propagation".into(), "destroy-hoisting".into()],
        opt_mode: OptMode::Speed,
        rules: Rules::Before77968,
    };
    Permalink {
        text: "// größe 🦅 \"<b>\"\n".into(),
        function: Some("f".into()),
        versus: Some(Pipeline::default()),
        pipeline: Pipeline {
            settings,
            stage: 1,
            step: Some(0),
            run: Run {
                is_open: true,
                step: 3,
                ..Run::default()
            },
        },
        selection: Some("%0".into()),
        whole_instructions: true,
        mark_barriers: true,
    }
}

fn open(json: &str) -> Result<Permalink, LinkError> {
    Permalink::from_fragment(&format!("#v1={}", pack(json.as_bytes()))).unwrap()
}

#[test]
fn a_link_opens_whole_among_other_parameters() {
    let fragment = format!("#view=x&{}&embed", full_link().to_fragment().unwrap());
    assert_eq!(Permalink::from_fragment(&fragment), Some(Ok(full_link())));
    assert_eq!(Permalink::from_fragment("#example=v1"), None);
}

#[test]
fn a_link_cut_anywhere_says_so() {
    let fragment = full_link().to_fragment().unwrap();
    for end in "v1".len()..fragment.len() {
        assert_eq!(
            Permalink::from_fragment(&fragment[..end]),
            Some(Err(LinkError::Damaged)),
            "cut at {end}"
        );
    }
}

#[test]
fn later_fields_are_skipped_and_later_meanings_are_refused() {
    assert_eq!(open(r#"{"text":"a","later":[1]}"#).unwrap().text, "a");
    let later_rules =
        r#"{"pipeline":{"settings":{"passes":[],"opt_mode":"none","rules":"later"}}}"#;
    assert_eq!(open(later_rules), Err(LinkError::Newer));
    assert_eq!(
        Permalink::from_fragment("v2=abc"),
        Some(Err(LinkError::Newer))
    );
}

#[test]
fn each_limit_is_refused_by_name() {
    assert_eq!(
        unpack(&"A".repeat(MAX_LINK_BYTES + 1)),
        Err(LinkError::TooLong)
    );
    assert_eq!(
        open(&" ".repeat(MAX_CONTENT_BYTES + 1)),
        Err(LinkError::TooLarge)
    );

    let mut link = full_link();
    link.pipeline.settings.passes = vec![String::new(); MAX_PASSES + 1];
    assert_eq!(link.to_fragment(), Err(LinkError::TooManyPasses));
    assert_eq!(
        open(&serde_json::to_string(&link).unwrap()),
        Err(LinkError::TooManyPasses)
    );

    let mut random = fastrand::Rng::with_seed(1);
    let text = (0..MAX_LINK_BYTES * 11 / 10)
        .map(|_| random.alphanumeric())
        .collect();
    assert_eq!(
        Permalink {
            text,
            ..Permalink::default()
        }
        .to_fragment(),
        Err(LinkError::TooLong)
    );
}
