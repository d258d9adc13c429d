use expect_test::expect;

use super::{Comparison, Snapshot};
use crate::import::log::Index;
use crate::import::timeline::Timelines;
use crate::view::{RowEdit, Slot, StageView, Workspace};

fn compare(before: &str, after: &str) -> Comparison {
    Comparison::new(
        Snapshot::read(before).unwrap(),
        Snapshot::read(after).unwrap(),
    )
}

/// Each block's text, once all steps are done.
fn result(view: &StageView) -> Vec<Vec<String>> {
    let mut blocks: Vec<Vec<Slot>> = view.blocks.iter().map(|block| block.rows.clone()).collect();
    for &edit in view.steps.iter().flat_map(|step| &step.edits) {
        let (from, to, slot) = match edit {
            RowEdit::Insert { slot, at, .. } => (None, Some(at), Some(slot)),
            RowEdit::Remove { at, .. } => (Some(at), None, None),
            RowEdit::Move { from, to } => (Some(from), Some(to), None),
            RowEdit::Retext { at, old, new } => {
                let slot = &mut blocks[at.block.as_u32() as usize][at.index as usize];
                assert_eq!(std::mem::replace(&mut slot.line, new), old);
                continue;
            }
        };
        let taken = from.map(|at| blocks[at.block.as_u32() as usize].remove(at.index as usize));
        if let Some(at) = to {
            blocks[at.block.as_u32() as usize].insert(at.index as usize, slot.or(taken).unwrap());
        }
    }
    let text = |rows: &Vec<Slot>| {
        rows.iter()
            .map(|slot| view.lines[slot.line as usize].tokens.text().to_owned())
            .collect()
    };
    let mut texts: Vec<_> = blocks
        .iter()
        .filter(|rows| !rows.is_empty())
        .map(text)
        .collect();
    texts.sort();
    texts
}

fn random_function(random: &mut fastrand::Rng) -> String {
    let mut sil =
        String::from("sil @f : $@convention(thin) (Builtin.NativeObject, Builtin.Int1) -> () {\n");
    let (blocks, mut next) = (random.usize(1..6), 2);
    for block in 0..blocks {
        sil += &if block == 0 {
            "bb0(%0 : $Builtin.NativeObject, %1 : $Builtin.Int1):\n".into()
        } else {
            format!("bb{block}:\n")
        };
        for _ in 0..random.usize(..7) {
            let operand = random.usize(..next);
            let (has_result, text) = match random.u8(..4) {
                0 => (
                    true,
                    format!("integer_literal $Builtin.Int64, {}", random.u8(..3)),
                ),
                1 => (true, format!("copy_value %{operand}")),
                2 => (false, format!("release_value %{operand}")),
                _ => (false, format!("fix_lifetime %{operand}")),
            };
            sil += &if has_result {
                format!("%{next} = {text}\n")
            } else {
                format!("{text}\n")
            };
            next += usize::from(has_result);
        }
        sil += &match random.u8(..3) {
            0 if blocks > 1 => format!("br bb{}\n", random.usize(1..blocks)),
            1 if blocks > 1 => format!(
                "cond_br %1, bb{}, bb{}\n",
                random.usize(1..blocks),
                random.usize(1..blocks)
            ),
            _ => "unreachable\n".into(),
        };
    }
    sil + "}"
}

#[test]
fn the_steps_lead_from_any_function_to_any_other() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..200 {
        let (before, after) = (random_function(&mut random), random_function(&mut random));
        let same = compare(&after, &after).stage(false);
        assert_eq!(same.steps.len(), 1, "{after}");
        assert_eq!(
            result(&compare(&before, &after).stage(false)),
            result(&same),
            "{before}\n{after}"
        );
    }
}

const BEFORE: &str = "sil [ossa] @f : $@convention(thin) (@owned C) -> () {
bb0(%0 : @owned $C):
  %1 = copy_value %0
  fix_lifetime %1
  destroy_value %1
  %4 = tuple ()
  destroy_value %0
  return %4
}";

const AFTER: &str = "sil [ossa] @f : $@convention(thin) (@owned C) -> () {
[global: ]
bb0(%0 : @owned $C):
  fix_lifetime %0
  destroy_value %0
  %3 = tuple ()
  return %3
}";

#[test]
fn narrates_each_change_in_the_earlier_names() {
    let view = compare(BEFORE, AFTER).stage(false);
    let sentences: Vec<_> = view
        .steps
        .iter()
        .map(|step| step.sentence.as_str())
        .collect();
    expect![[r#"
        Removes `%1 = copy_value %0` in `bb0`.
        Removes `destroy_value %1` in `bb0`.
        Rewrites `fix_lifetime %1` to `fix_lifetime %0`.
        Moves `destroy_value %0` up in `bb0`.
        Values and blocks take the numbers of the later snapshot. The function gains `[global: ]`."#]].assert_eq(&sentences.join("\n"));
}

#[test]
fn a_value_is_found_on_both_sides_under_its_own_names() {
    let comparison = compare(BEFORE, AFTER);
    let names = |name| {
        comparison
            .inspect(name)
            .map(|view| view.map(|view| view.name))
    };
    assert_eq!(names("%4"), [Some("%4".into()), Some("%3".into())]);
    assert_eq!(names("%3′"), names("%4"));
    assert_eq!(names("%1"), [Some("%1".into()), None]);
    assert_eq!(
        comparison.after.follow("%3", &comparison.before).as_deref(),
        Some("%4")
    );
}

#[test]
fn a_snapshot_becomes_a_file_with_declarations_and_a_stage() {
    let log = "  *** SIL function after  #7, stage EarlyModulePasses, pass 1: Tidy (tidy)
// f()
sil @$s1f : $@convention(thin) () -> () {
bb0:
  // function_ref g()
  %0 = function_ref @$s1g : $@convention(thin) () -> (), loc \"a.swift\":1:1, scope 2 // user: %1
  %1 = global_addr @count : $*Int
  %2 = function_ref @$s1f : $@convention(thin) () -> ()
  unreachable
}
";
    let timelines = Timelines::from(Index::of(log.as_bytes()));
    let excerpt = timelines.excerpt(&timelines.functions[0].snapshots[0]);
    let sil = excerpt.to_sil(&log[excerpt.range.clone()]);
    assert!(sil.starts_with("sil_stage canonical\n"));
    assert!(
        sil.ends_with(
            "}\n\n// g()\nsil @$s1g : $@convention(thin) () -> ()\n\nsil_global @count : $Int\n"
        ),
        "{sil}"
    );
    assert!(Snapshot::read(&sil).unwrap().is_valid());
    let event = &timelines.events[0];
    assert_eq!(
        Index::of(event.header().as_bytes()).events[0].pass,
        event.pass
    );
}

#[test]
fn an_unreadable_snapshot_names_its_line() {
    let error = Snapshot::read(&BEFORE.replace("copy_value %0", "copy_value %9"))
        .err()
        .unwrap();
    assert!(
        error.to_string().ends_with("in `%1 = copy_value %9`"),
        "{error}"
    );
}

#[test]
fn a_run_line_gives_the_passes_that_we_have() {
    let text = format!(
        "// RUN: %target-sil-opt -dce %s\n// RUN: %target-sil-opt -opt-mode=speed -sil-combine -copy-propagation %s\n{BEFORE}"
    );
    let view = Workspace::default().set_source(&text);
    assert_eq!(view.pasted.settings.unwrap().passes, ["copy-propagation"]);
    expect![[r#"
        The first `RUN` line that OSSA Lab can follow asks for `-copy-propagation`.
        OSSA Lab does not have `-sil-combine`, so its result may differ from the test's."#]]
    .assert_eq(&view.notices.join("\n"));
}
