use super::overlays::Analysis;
use super::*;
use crate::ir::{Inst, Row};
use crate::settings::{OptMode, Settings};

const TEXT: &str = "// 🦅
sil_stage canonical
class C {}
sil @make : $@convention(thin) () -> @owned C
sil [ossa] @idle : $@convention(thin) () -> () {
bb0:
  unreachable
}
sil [ossa] @f : $@convention(thin) () -> () {
bb0:
  %make = function_ref @make : $@convention(thin) () -> @owned C
  %c = apply %make() : $@convention(thin) () -> @owned C
  %copy = copy_value %c
  destroy_value %copy
  br bb1
bb1:
  cond_br undef, bb2, bb3
bb2:
  br bb1
bb3:
  destroy_value %c
  %r = tuple ()
  return %r
}
";

fn open(passes: &[&str]) -> (Workspace, Query, StageView) {
    let passes = passes.iter().map(|&pass| pass.into()).collect();
    let settings = Settings {
        passes,
        opt_mode: OptMode::Speed,
        ..Settings::default()
    };
    let query = Query {
        settings,
        function: Some("f".into()),
        stage: 0,
        whole_instructions: false,
    };
    let mut workspace = Workspace::default();
    assert_eq!(workspace.set_source(TEXT).problems, []);
    let view = workspace.stage(&query).unwrap();
    (workspace, query, view)
}

#[test]
fn the_function_in_view_is_the_first_that_changes_or_else_the_longest() {
    let function = |(number, kind): (usize, char)| {
        let copy = if "cC".contains(kind) {
            "%1 = copy_value %0\n destroy_value %1\n"
        } else {
            ""
        };
        let padding = "debug_value %0\n".repeat(if kind.is_uppercase() { 9 } else { 0 });
        format!(
            "sil [ossa] @f{number} : $@convention(thin) (@guaranteed Builtin.NativeObject) -> () {{
            bb0(%0 : @guaranteed $Builtin.NativeObject):\n{copy}{padding} %r = tuple ()\n return %r\n}}\n"
        )
    };
    // `c` changes, `s` stays, and a capital is the longest.
    for (kinds, chosen) in [("sSs", "f1"), ("scCc", "f1"), ("sCc", "f1"), ("sSsc", "f3")] {
        let (mut workspace, mut query, _) = open(&["copy-propagation"]);
        query.function = None;
        workspace.set_source(&kinds.char_indices().map(function).collect::<String>());
        assert_eq!(workspace.stage(&query).unwrap().function, chosen, "{kinds}");
    }
}

fn the_copy(view: &StageView) -> Inst {
    let Row::Inst(inst) = view.blocks[0].rows[3].row else {
        panic!("only row 0 is a label")
    };
    inst
}

#[test]
fn a_broken_text_leaves_the_last_graph_and_no_mentions() {
    let (mut workspace, query, view) = open(&[]);
    let everything = TextRange {
        from: 0,
        to: u32::MAX,
    };
    let first = workspace.mentions(everything)[0].range;
    let units: Vec<u16> = TEXT.encode_utf16().collect();
    assert_eq!(
        String::from_utf16_lossy(&units[first.from as usize..first.to as usize]),
        "%make"
    );

    assert!(
        !workspace
            .set_source(&TEXT.replace("br bb1", "br ,"))
            .readable
    );
    assert_eq!(workspace.stage(&query), Some(view));
    assert_eq!(workspace.mentions(everything), []);
}

#[test]
fn each_overlay_names_what_it_finds() {
    let (mut workspace, _, view) = open(&[]);
    let mut notes = |analysis| {
        let notes = workspace.overlay(analysis, 0).unwrap().notes.into_iter();
        notes
            .map(|(block, note)| format!("{} {note}", view.blocks[block.as_u32() as usize].name))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        notes(Analysis::Dominators),
        ["bb0 entry", "bb1 idom bb0", "bb2 idom bb1", "bb3 idom bb1"]
    );
    assert_eq!(
        notes(Analysis::Loops),
        ["bb1 loop header, depth 1", "bb2 loop depth 1"]
    );
    assert_eq!(
        notes(Analysis::Liveness),
        ["bb1 live in: %c", "bb2 live in: %c", "bb3 live in: %c"]
    );
}

#[test]
fn a_survey_says_which_pass_changes_which_function() {
    let (mut workspace, query, _) = open(&["always-inline", "copy-propagation"]);
    assert_eq!(
        workspace.changes_by_function(&query.settings),
        [[false, false], [false, true]]
    );
}

#[test]
fn a_copy_that_stays_names_the_pass_that_would_remove_it() {
    let (mut workspace, query, view) = open(&[]);
    let fate = workspace.fate(&query, the_copy(&view)).unwrap();
    assert_eq!(
        (&*fate.text, fate.survives),
        ("%copy = copy_value %c", true)
    );
    assert!(fate.removers.contains(&"copy-propagation".into()));

    let (mut workspace, query, view) = open(&["copy-propagation"]);
    let fate = workspace.fate(&query, the_copy(&view)).unwrap();
    assert_eq!((fate.survives, fate.removers.len()), (false, 0));
    let edits = &view.steps[fate.verdicts[0].steps_done - 1].edits;
    assert!(edits.iter().any(
        |edit| matches!(edit, RowEdit::Remove { slot, .. } if slot.row == the_copy(&view).into())
    ));
}

#[test]
fn a_call_and_its_reference_both_lead_to_the_callee() {
    let (mut workspace, ..) = open(&[]);
    for name in ["%make", "%c"] {
        assert_eq!(
            workspace.inspect(name, 0).unwrap().callee.unwrap().name,
            "make"
        );
    }
    assert_eq!(workspace.inspect("%copy", 0).unwrap().callee, None);
}

#[test]
fn a_stage_does_not_depend_on_what_was_asked_before() {
    let pipelines: [&[&str]; 2] = [
        &["copy-propagation", "allocbox-to-stack", "code-sinking"],
        &[
            "always-inline",
            "copy-propagation",
            "code-sinking",
            "copy-propagation",
        ],
    ];
    let queries = pipelines.map(|passes| open(passes).1);
    let (mut workspace, ..) = open(&[]);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let query = Query {
            function: [None, Some("f"), Some("idle")][random.usize(..3)].map(str::to_owned),
            stage: random.usize(..5),
            ..queries[usize::from(random.u8(..5) > 0)].clone()
        };
        assert_eq!(workspace.stage(&query), open(&[]).0.stage(&query));
    }
}
