use super::*;
use crate::interpreter::{EdgeKind, Ending, Fault};
use crate::settings::Settings;
use crate::view::Query;

/// A function of one condition. `body` finds an owned `%a` and two functions to call.
fn program(body: &str) -> String {
    format!(
        "sil_stage canonical
class C {{}}
sil @look : $@convention(thin) (@guaranteed C) -> ()
sil @wait : $@convention(thin) () -> ()
sil [ossa] @f : $@convention(thin) (Builtin.Int1) -> () {{
bb0(%flag : $Builtin.Int1):
  %look = function_ref @look : $@convention(thin) (@guaranteed C) -> ()
  %wait = function_ref @wait : $@convention(thin) () -> ()
  %a = alloc_ref $C
  {}
  %done = tuple ()
  return %done
}}",
        body.replace("; ", "\n")
            .replace(
                "LOOK",
                "apply %look(%a) : $@convention(thin) (@guaranteed C) -> ()"
            )
            .replace("WAIT", "apply %wait() : $@convention(thin) () -> ()")
    )
}

struct Bench {
    workspace: Workspace,
    runner: Runner,
    query: RunQuery,
}

impl Bench {
    fn new(original: Option<&str>, body: &str) -> Bench {
        let mut workspace = Workspace::default();
        assert!(workspace.set_source(&program(body)).readable);
        let pairing = Pairing {
            query: Query {
                settings: Settings::default(),
                function: Some("f".into()),
                stage: 0,
                whole_instructions: false,
            },
            against: Against::Text,
            original: original.map(|body| program(body).into()),
        };
        let picks = Vec::new();
        Bench {
            workspace,
            runner: Runner::default(),
            query: RunQuery { pairing, picks },
        }
    }

    fn run(&mut self) -> RunView {
        self.runner.run(&mut self.workspace, &self.query).unwrap()
    }

    fn moment(&mut self, step: u64) -> Moment {
        let query = MomentQuery {
            run: self.query.clone(),
            version: Version::After,
            step,
            function: None,
            drawn: None,
        };
        self.runner
            .moment(&mut self.workspace, &query)
            .unwrap()
            .moment
    }
}

#[test]
fn a_frame_shows_only_values_that_are_still_to_be_used() {
    let mut bench = Bench::new(
        None,
        "%b = copy_value %a; destroy_value %b; destroy_value %a",
    );
    let names = |moment: Moment| -> Vec<String> {
        let values = moment.frames[0].values.iter();
        values.map(|(_, view)| view.name.clone()).collect()
    };
    assert_eq!(
        bench.moment(4).sentence,
        "The count of `C#1` goes from 1 to 2."
    );
    assert_eq!(names(bench.moment(4)), ["%a", "%b"]);
    assert_eq!(names(bench.moment(5)), ["%a"]);
}

#[test]
fn a_use_after_free_keeps_the_dangling_arrow_and_both_places() {
    let end = Bench::new(None, "destroy_value %a; LOOK").moment(u64::MAX);
    assert_eq!(end.ending, Some(Ending::Fault(Fault::UseAfterFree)));
    let object = &end.objects[0].view;
    assert!(object.is_freed);
    assert_eq!(
        end.frames[0].values[0].1.edges,
        [(EdgeKind::Strong, object.id)]
    );
    assert_ne!(end.related[0].1, end.at);
}

#[test]
fn the_deinit_moves_and_not_the_call_that_it_crosses() {
    let run = Bench::new(Some("WAIT; destroy_value %a"), "destroy_value %a; WAIT").run();
    let differing = run.after.cells.iter().filter(|cell| cell.differs);
    assert_eq!(
        differing.map(|cell| &*cell.label).collect::<Vec<_>>(),
        ["deinit"]
    );
    let lifetime = &run.after.lifetimes[0];
    assert_eq!((lifetime.to, lifetime.moved_from), (Some(1), Some(3)));
}

#[test]
fn many_objects_share_rows_where_their_lives_do_not_overlap() {
    let brief = (0..9).map(|n| format!("%t{n} = alloc_ref $C; destroy_value %t{n}; "));
    let run = Bench::new(None, &(brief.collect::<String>() + "destroy_value %a")).run();
    let rows = run.after.lifetimes.iter().map(|lifetime| lifetime.row);
    assert_eq!(rows.collect::<Vec<_>>(), [0, 1, 1, 1, 1, 1, 1, 1, 1, 1]);
    assert!(run.shares_rows && !run.is_abridged);
}

#[test]
fn calls_of_one_function_line_up_by_their_arguments() {
    let other = "apply %look(%b) : $@convention(thin) (@guaranteed C) -> ()";
    let body =
        |calls: &str| format!("%b = alloc_ref $C; {calls}; destroy_value %b; destroy_value %a");
    let run = Bench::new(Some(&body(&format!("LOOK; {other}"))), &body(other)).run();
    let differing = run
        .before
        .unwrap()
        .cells
        .into_iter()
        .filter(|cell| cell.differs);
    assert_eq!(
        differing.map(|cell| cell.label).collect::<Vec<_>>(),
        ["look(C#1)"]
    );
}

#[test]
fn a_counterexample_plays_from_its_picks() {
    let branching = |taken| {
        format!(
            "cond_br %flag, bb1, bb2; bb1:; {taken}; br bb3; bb2:; destroy_value %a; br bb3; bb3:"
        )
    };
    let mut bench = Bench::new(Some(&branching("destroy_value %a")), &branching(""));
    assert_eq!(bench.run().after.ending, Ending::Finished);
    let mut report = check(&mut bench.workspace, &bench.query.pairing).unwrap();
    assert_eq!(report.answer, Answer::Different);
    let finding = report.findings.remove(0);
    bench.query.picks = finding.picks;
    assert_eq!(
        bench.moment(finding.step).ending,
        Some(Ending::Fault(Fault::Leak))
    );
}

#[test]
fn an_edit_is_not_answered_from_the_last_run() {
    let mut bench = Bench::new(None, "destroy_value %a");
    assert_eq!(bench.run().after.ending, Ending::Finished);
    bench.workspace.set_source(&program(""));
    assert_eq!(bench.run().after.ending, Ending::Fault(Fault::Leak));
}

#[test]
fn an_endless_run_is_abridged_and_can_be_stepped_back_through() {
    let mut bench = Bench::new(None, "br bb1; bb1:; WAIT; br bb1; bb2:");
    let run = bench.run();
    assert_eq!(
        (run.after.ending, run.is_abridged),
        (Ending::OverLimit, true)
    );
    assert_eq!(bench.moment(50_001).sentence, "Calls `wait()`.");
    assert_eq!(bench.moment(50_000).sentence, "Goes to `bb1`.");
}

#[test]
fn an_unreadable_original_is_located() {
    let mut bench = Bench::new(Some("destroy_value %"), "destroy_value %a");
    let why = bench
        .runner
        .run(&mut bench.workspace, &bench.query)
        .unwrap_err();
    assert!(
        why.starts_with("The other text cannot be read. Line 10:"),
        "{why}"
    );
}
