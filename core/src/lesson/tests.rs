use super::*;

pub fn elements(nodes: &[Node]) -> Vec<&Element> {
    let mut found = Vec::new();
    for node in nodes {
        if let Node::Element(element, children) = node {
            found.push(element);
            found.extend(elements(children));
        }
    }
    found
}

#[test]
fn terms_are_whole_words() {
    let terms: Vec<_> = find_terms("An unowned, non-lexical default passes deinit barriers.")
        .into_iter()
        .filter_map(|(text, term)| Some((text, term?)))
        .collect();
    assert_eq!(terms, [("deinit barriers", "deinit-barrier".to_owned())]);
}

#[test]
fn markup_images_and_odd_links_are_only_text() {
    let text = "# T\n## P\n<script>x</script>\n\n![a](https://example.com/a.png) [b](javascript:x) [c](//example.com) <i>d</i>";
    let prose = &parse(text).unwrap().parts[0].prose;
    assert!(
        elements(prose)
            .iter()
            .all(|element| matches!(element, Element::Paragraph | Element::Plain))
    );
    assert!(format!("{prose:?}").contains("Text(\"<script>x</script>"));
}

#[test]
fn faults_of_the_format_name_their_line() {
    let error = |text: &str| parse(text).unwrap_err();
    assert!(error("hello").starts_with("Line 1: a lesson begins"));
    assert!(
        error("# T\n## P\n```sil\n```\n```lab\n\nrun: -nope\n```")
            .starts_with("Line 7: there is no pass")
    );
    assert!(error("# T\n## P\n```lab\ncolour: red\n```").starts_with("Line 4: expected"));
    assert!(error(&format!("# T\n## P\n{} deep", ">".repeat(10_000))).contains("limit on nesting"));
    assert!(error(&"x".repeat(1 << 20)).contains("limit on lesson size"));
}

const SIL: &str = "sil_stage canonical
class C {}
sil @make : $@convention(thin) () -> @owned C
sil @use : $@convention(thin) (@guaranteed C) -> ()
sil [ossa] @f : $@convention(thin) () -> () {
bb0:
  %make = function_ref @make : $@convention(thin) () -> @owned C
  %use = function_ref @use : $@convention(thin) (@guaranteed C) -> ()
  %c = apply %make() : $@convention(thin) () -> @owned C
  apply %use(%c) : $@convention(thin) (@guaranteed C) -> ()
  %done = tuple ()
  destroy_value %c
  return %done
}
";
const USE: &str = "  apply %use(%c) : $@convention(thin) (@guaranteed C) -> ()\n";
const DESTROY: &str = "  destroy_value %c\n";

fn lesson(sil: &str, lab: &str) -> Lesson {
    parse(&format!("# T\n## P\n```sil\n{sil}```\n```lab\n{lab}\n```")).unwrap()
}

fn with_copy() -> String {
    SIL.replace(
        USE,
        &format!(
            "  %d = copy_value %c\n{}  destroy_value %d\n",
            USE.replace("%c", "%d")
        ),
    )
}

#[test]
fn any_correct_repair_passes_and_no_shortcut_does() {
    let lesson = lesson(
        &SIL.replace(DESTROY, "+ destroy_value %c\n"),
        "task: repair",
    );
    let judge = |text: String| lesson.parts[0].judge(&Answer::Text(text)).unwrap();
    let starter = SIL.replace(DESTROY, "");
    assert!(
        judge(
            starter
                .replace(USE, &format!("{USE}{DESTROY}"))
                .replace("%c", "%other")
        )
        .is_correct
    );
    assert!(judge(with_copy()).is_correct);
    assert!(
        judge(starter.clone())
            .message
            .starts_with("The verifier objects")
    );
    for cheat in [
        String::new(),
        starter.replace("[ossa] ", ""),
        starter.replace("return %done", "unreachable"),
        SIL.replace("@f", "@g"),
    ] {
        assert!(!judge(cheat.clone()).is_correct, "{cheat}");
    }
    let [should, does] = judge(SIL.replace(USE, "")).runs.unwrap();
    let calls_use = |events: &[String]| events.iter().any(|event| event.starts_with("call use"));
    assert!(calls_use(&should) && !calls_use(&does));
}

#[test]
fn a_copy_cannot_be_traded_for_another_kind() {
    let lesson = lesson(
        &with_copy(),
        "run: -copy-propagation -opt-mode=speed\ntask: copies",
    );
    let passes = |text: String| {
        lesson.parts[0]
            .judge(&Answer::Text(text))
            .unwrap()
            .is_correct
    };
    assert!(passes(SIL.into()));
    assert!(!passes(
        with_copy().replace("copy_value", "explicit_copy_value")
    ));
    assert!(!passes(SIL.replace(USE, "")));
}

#[test]
fn a_wrong_landing_is_tried_out() {
    let lesson = lesson(SIL, "run: -mandatory-destroy-hoisting\ntask: land %c");
    let Form::Land { gaps, .. } = lesson.parts[0].question().unwrap().unwrap().form else {
        panic!("it asks for a landing")
    };
    assert_eq!(
        gaps[4].words,
        "In bb0, after apply %use(%c), before %done = tuple ()"
    );
    let judge = |gap: usize| {
        let rows = gaps.get(gap).map(|gap| gap.below).into_iter().collect();
        lesson.parts[0].judge(&Answer::Rows(rows)).unwrap()
    };
    assert!(
        judge(3)
            .message
            .starts_with("Suppose it landed there. The verifier objects")
    );
    assert!(judge(4).is_correct);
    assert_eq!(
        judge(5).details,
        ["Nothing holds the destroy below `%done = tuple ()`, so it climbs higher."]
    );
    assert!(!judge(99).is_correct);
}

#[test]
fn a_wrong_def_is_told_where_it_stands() {
    let judge = |pop: usize, guess: &str| {
        let lesson = lesson(
            &with_copy(),
            &format!("run: -copy-propagation -opt-mode=speed\ntask: worklist %c\npop: {pop}"),
        );
        lesson.parts[0].judge(&Answer::Value(guess.into())).unwrap()
    };
    assert!(judge(2, "%d").is_correct);
    assert!(judge(2, "%c").message.contains("has left"));
    assert!(judge(1, "%d").message.contains("not been found"));
    assert!(judge(1, "%use").message.contains("never joins"));
}

#[test]
fn the_audit_catches_false_claims_and_idle_exercises() {
    for (lab, fault) in [
        ("task: repair", "The starter passes"),
        ("before: invalid", "finds nothing wrong"),
        (
            "run: -mandatory-destroy-hoisting\nafter: unchanged",
            "change the function",
        ),
        (
            "run: -mandatory-destroy-hoisting\nafter: 1 tuple ; destroy_value",
            "is 0, not 1",
        ),
    ] {
        assert!(audit(&lesson(SIL, lab)).concat().contains(fault), "{lab}");
    }
}
