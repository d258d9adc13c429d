//! Structure, types, and what may stand where.

use expect_test::expect;

use super::{accepts, check, problems, rejects, source};
use crate::limits;

const NOTHING: &str = "() -> ()";

#[test]
fn a_block_ends_with_its_only_terminator() {
    rejects(
        NOTHING,
        "bb0:\n %0 = tuple ()",
        "does not end with a terminator",
    );
    rejects(
        NOTHING,
        "bb0:\n unreachable\n unreachable",
        "nothing may follow",
    );
}

#[test]
fn the_graph_has_one_entry_one_return_and_no_critical_edge() {
    rejects(NOTHING, "bb0:\n br bb0", "nothing may jump to it");
    let two =
        "bb0:\n cond_br undef, bb1, bb2\nbb1:\n return undef : $()\nbb2:\n return undef : $()";
    rejects(NOTHING, two, "at most one `return`");
    let critical = "bb0:\n cond_br undef, bb1, bb2\nbb1:\n br bb2\nbb2:\n done";
    rejects(NOTHING, critical, "from `bb0` to `bb2` is critical");
    accepts("plain () -> ()", critical);
}

#[test]
fn no_value_is_made_from_itself_even_where_nothing_runs() {
    let body = |source| {
        format!(
            "bb0:\n done\nbb1:\n %1 = copy_value %2 : $C\n br bb2\nbb2:\n %2 = copy_value {source} : $C\n unreachable"
        )
    };
    rejects(NOTHING, &body("%1"), "is made from itself");
    accepts(NOTHING, &body("undef"));
}

#[test]
fn counts_agree() {
    rejects(
        "(Int) -> ()",
        "bb0:\n done",
        "passes 1 argument, but `bb0` takes 0",
    );
    rejects(
        NOTHING,
        "bb0:\n br bb1\nbb1(%0 : $Int):\n done",
        "takes 1 argument, but `br` passes 0",
    );
    rejects(
        NOTHING,
        "bb0:\n call @use()\n done",
        "takes 1 argument, but gets 0",
    );
    rejects(
        "(Int) -> ()",
        "bb0(%0 : $Int):\n (%1, %2) = destructure_struct %0\n done",
        "has 1 result, not 2",
    );
    rejects(
        NOTHING,
        "bb0:\n %0 = struct $Int ()\n done",
        "has 1 field, but gets 0",
    );
}

#[test]
fn a_definition_dominates_its_uses() {
    let body = "bb0:
          cond_br undef, bb1, bb2
        bb1:
          %0 = tuple ()
          br bb3
        bb2:
          br bb3
        bb3:
          return %0";
    check(
        NOTHING,
        body,
        expect![[r#"
        Error: `%0` is used on a path that does not define it
          return %0 | used here
          %0 = tuple () | defined here, which does not dominate the use
          path: bb0 bb2 bb3
    "#]],
    );
    rejects(
        NOTHING,
        "bb0:\n %0 = tuple (%0, %0)\n done",
        "used before it is defined",
    );
}

#[test]
fn types_agree_where_they_are_known() {
    check(
        "(Int) -> Bool",
        "bb0(%0 : $Int):\n return %0",
        expect![[r#"
            Error: `%0` has type `$Int`, but the function returns `$Bool`
              return %0 | expected `$Bool`
              bb0(%0 : $Int): | defined with type `$Int`
        "#]],
    );
    let with_int = |line: &str| format!("bb0(%0 : $Int):\n {line}\n done");
    for (line, message) in [
        ("call @use(%0)", "the callee takes `$C`"),
        ("fix_lifetime %0 : $Bool", "it is written as `$Bool`"),
        ("%1 = load [trivial] %0", "needs an address"),
        ("cond_fail %0", "a condition has type"),
        ("%1 = struct_extract %0, #Int.size", "has no member `size`"),
        (
            "%1 = enum $Optional<Int>, #Optional.none!enumelt, %0",
            "has no payload",
        ),
        (
            "%1 = function_ref @use : $@convention(thin) (@owned C) -> ()",
            "declared with another type",
        ),
        (
            "apply undef() : $@convention(thin) () -> @error any Error",
            "needs `try_apply`",
        ),
    ] {
        rejects("(Int) -> ()", &with_int(line), message);
    }
}

#[test]
fn a_callee_keeps_its_type_through_copies() {
    let body = |called_as: &str| {
        format!(
            "bb0(%0 : @guaranteed $@callee_guaranteed () -> Int):
             %1 = copy_value %0
             %2 = move_value %1
             %3 = begin_borrow %2
             %4 = apply %3() : $@callee_guaranteed () -> {called_as}
             end_borrow %3
             destroy_value %2
             done"
        )
    };
    let header = "(@guaranteed @callee_guaranteed () -> Int) -> ()";
    accepts(header, &body("Int"));
    rejects(header, &body("Bool"), "a type that is not its own");
}

#[test]
fn a_switch_covers_each_case() {
    let body =
        "bb0(%0 : $Optional<Int>):\n switch_enum %0, case #Optional.none!enumelt: bb1\nbb1:\n done";
    rejects("(Optional<Int>) -> ()", body, "no case for `some`");
}

#[test]
fn an_entry_argument_states_its_convention() {
    rejects(
        "(@owned C) -> ()",
        "bb0(%0 : @guaranteed $C):\n done",
        "must be marked `@owned`",
    );
    rejects(
        "(@guaranteed C) -> ()",
        "bb0(%0 : $C):\n done",
        "must be marked `@guaranteed`",
    );
}

#[test]
fn instructions_belong_to_a_dialect_and_a_stage() {
    rejects(
        "plain (@owned C) -> ()",
        "bb0(%0 : $C):\n destroy_value %0\n done",
        "needs a function marked `[ossa]`",
    );
    let owned = |line: &str| format!("bb0(%0 : @owned $C):\n {line}\n destroy_value %0\n done");
    rejects(
        "(@owned C) -> ()",
        &owned("strong_retain %0"),
        "cannot be in an `[ossa]` function",
    );
    accepts("(@owned C) -> ()", &owned("extend_lifetime %0"));
    rejects(
        "canonical (@owned C) -> ()",
        &owned("extend_lifetime %0"),
        "where the function cannot return",
    );
    let copy = "bb0(%0 : @guaranteed $Token):\n %1 = copy_value %0\n destroy_value %1\n done";
    accepts("(@guaranteed Token) -> ()", copy);
    rejects("canonical (@guaranteed Token) -> ()", copy, "noncopyable");
}

#[test]
fn qualifiers_fit_the_type() {
    let load = |how: &str| format!("bb0(%0 : $*Int):\n %1 = load {how} %0\n done");
    rejects("(@inout Int) -> ()", &load("[copy]"), "must be `[trivial]`");
    rejects(
        "(@inout Int) -> ()",
        &load(""),
        "needs `[copy]`, `[take]` or `[trivial]`",
    );
    rejects(
        "(Int) -> ()",
        "bb0(%0 : $Int):\n destroy_value %0\n done",
        "needs no destroy",
    );
}

#[test]
fn a_coroutine_yields_once_and_unwinds_only_when_told_to() {
    let header = "canonical @yield_once () -> @yields Int";
    let body = "bb0:\n yield undef : $Int, resume bb1, unwind bb2\nbb1:\n done\nbb2:\n unwind";
    accepts(header, body);
    rejects(
        header,
        &body.replace("resume bb1, unwind bb2", "resume bb2, unwind bb1"),
        "must follow the unwind edge",
    );
    rejects(header, "bb0:\n done", "returns before it has yielded");
}

#[test]
fn length_costs_no_stack() {
    let blocks = 30_000;
    let mut body = "bb0(%0 : @owned $C):\n".to_string();
    for block in 1..blocks {
        body += &format!(" %s{block} = alloc_stack $C\n br bb{block}\nbb{block}:\n");
    }
    body.extend(
        (1..blocks)
            .rev()
            .map(|block| format!(" dealloc_stack %s{block}\n")),
    );
    let found = problems(&source("(@owned C) -> ()", &(body + " done"))).1;
    assert_eq!((found.len(), found[0].path.len()), (1, blocks));
}

#[test]
fn problems_past_the_limit_are_left_out() {
    let leaks =
        (0..limits::VERIFIER_PROBLEMS * 2).map(|number| format!(" %{number} = alloc_ref $C\n"));
    let body = format!("bb0:\n{} done", leaks.collect::<String>());
    assert_eq!(
        problems(&source(NOTHING, &body)).1.len(),
        limits::VERIFIER_PROBLEMS
    );
}
