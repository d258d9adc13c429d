//! Owned values, borrows and other scopes.

use expect_test::expect;

use super::{accepts, apply, check, problems, rejects, source, with_operand_types};

const OWNED: &str = "(@owned C) -> ()";
const GUARANTEED: &str = "(@guaranteed C) -> ()";

#[test]
fn a_leak_on_one_path() {
    let body = "bb0(%0 : @owned $C):
          cond_br undef, bb1, bb2
        bb1:
          call @take(%0)
          br bb3
        bb2:
          br bb3
        bb3:
          done";
    check(
        OWNED,
        body,
        expect![[r#"
        Error: `%0` leaks: it is not consumed on every path
          bb0(%0 : @owned $C): | owned from here
          apply %take5(%0) | consumed here, on another path
          return %unit | not yet consumed when the function leaves here
          path: bb0 bb2 bb3
          repair: Add `destroy_value %0` in `bb2`
    "#]],
    );
}

#[test]
fn a_repair_keeps_the_dialect() {
    let text = source(OWNED, "bb0(%0 : @owned $C):\n  fix_lifetime %0\n  done");
    for (text, added) in [
        (with_operand_types(&text), "destroy_value %0 : $C\n"),
        (text, "destroy_value %0\n"),
    ] {
        let repair = problems(&text).1[0].repair.clone().expect("a repair");
        assert!(apply(&text, &repair).contains(added));
    }
}

#[test]
fn a_leak_around_a_loop() {
    let body = "bb0:
          br bb1
        bb1:
          %0 = call @make()
          cond_br undef, bb2, bb3
        bb2:
          br bb1
        bb3:
          destroy_value %0
          done";
    check(
        "() -> ()",
        body,
        expect![[r#"
        Error: `%0` leaks: it is not consumed before the loop comes round again
          %0 = apply %make5() | owned from here
          path: bb1 bb2 bb1
          repair: Add `destroy_value %0` in `bb2`
    "#]],
    );
}

#[test]
fn all_errors_come_at_once() {
    let body = "bb0(%0 : @owned $C):
          %1 = copy_value %0
          %2 = copy_value %0
          call @take(%0)
          call @take(%0)
          destroy_value %1
          call @use(%1)
          done";
    check(
        OWNED,
        body,
        expect![[r#"
        Error: `%2` leaks: it is never consumed
          %2 = copy_value %0 | owned from here
          return %unit | not yet consumed when the function leaves here
          repair: Add `destroy_value %2` in `bb0`
        Error: `%0` is consumed twice
          apply %take6(%0) | consumed again here
          apply %take5(%0) | consumed here
          bb0(%0 : @owned $C): | owned from here
          repair: Consume a copy of `%0`
        Error: `%1` is used after it is consumed
          apply %use8(%1) | used here
          destroy_value %1 | consumed here
          %1 = copy_value %0 | owned from here
          repair: Move `destroy_value %1` below the last use
    "#]],
    );
}

#[test]
fn a_consume_in_a_loop() {
    let body = "bb0(%0 : @owned $C):
          br bb1
        bb1:
          call @take(%0)
          cond_br undef, bb2, bb3
        bb2:
          br bb1
        bb3:
          done";
    check(
        OWNED,
        body,
        expect![[r#"
        Error: `%0` is consumed in a loop, but begins outside it
          apply %take5(%0) | consumed here each time round
          bb0(%0 : @owned $C): | owned from here
          path: bb0 bb1 bb2 bb1
          repair: Consume a copy of `%0`, and destroy `%0` after its last use
    "#]],
    );
}

#[test]
fn one_instruction_cannot_consume_a_value_twice_or_also_use_it() {
    let pair = "bb0(%0 : @owned $C):
          %1 = struct $Pair (%0, %0)
          destroy_value %1
          done";
    check(
        OWNED,
        pair,
        expect![[r#"
        Error: `%0` is consumed twice
          %1 = struct $Pair (%0, %0) | consumed again here
          %1 = struct $Pair (%0, %0) | consumed here
          bb0(%0 : @owned $C): | owned from here
          repair: Consume a copy of `%0`
    "#]],
    );
    let call = "bb0(%0 : @owned $C):
          apply undef(%0, %0) : $@convention(thin) (@owned C, @guaranteed C) -> ()
          done";
    check(
        OWNED,
        call,
        expect![[r#"
            Error: `%0` is consumed by an instruction that also uses it
              apply undef(%0, %0) | must stay alive all through this
              apply undef(%0, %0) | consumed here
              bb0(%0 : @owned $C): | owned from here
              repair: Consume a copy of `%0`, and destroy `%0` after its last use
        "#]],
    );
}

#[test]
fn a_noncopyable_value_gets_no_copy_as_repair() {
    let body = "bb0(%0 : @owned $Token):
          %1 = move_value %0
          destroy_value %1
          destroy_value %0
          done";
    check(
        "(@owned Token) -> ()",
        body,
        expect![[r#"
        Error: `%0` is consumed twice
          destroy_value %0 | consumed again here
          %1 = move_value %0 | consumed here
          bb0(%0 : @owned $Token): | owned from here
    "#]],
    );
}

#[test]
fn dead_ends_may_leak_but_not_consume_twice() {
    let body = |dead_end: &str| {
        format!(
            "bb0(%0 : @owned $C):
              %1 = copy_value %0
              destroy_value %1
              cond_br undef, bb1, bb2
            bb1:
              {dead_end}
              unreachable
            bb2:
              destroy_value %0
              done"
        )
    };
    accepts(OWNED, &body("%2 = begin_borrow %0"));
    rejects(OWNED, &body("destroy_value %1"), "`%1` is consumed twice");
    rejects(
        OWNED,
        &body("destroy_value %0\n fix_lifetime %0"),
        "used after",
    );
    check(
        OWNED,
        &body("fix_lifetime %1"),
        expect![[r#"
        Warning: `%1` is used after it is consumed
          fix_lifetime %1 | used here
          destroy_value %1 | consumed here
          %1 = copy_value %0 | owned from here
          path: bb0 bb1
          repair: Move `destroy_value %1` below the last use
    "#]],
    );
}

#[test]
fn operands_need_the_right_ownership() {
    let body = "bb0(%0 : @guaranteed $C, %1 : @owned $Pair, %2 : @unowned $C):
          call @take(%0)
          %3 = struct_extract %1, #Pair.a
          call @use(%2)
          end_borrow %0
          destroy_value %1
          done";
    check(
        "(@guaranteed C, @owned Pair, C) -> ()",
        body,
        expect![[r#"
        Error: `apply` cannot consume `%0`, which is guaranteed: only an owned value can be consumed
          apply %take3(%0) | used here
          bb0(%0 : @guaranteed $C, %1 : @owned $Pair, %2 : @unowned $C): | guaranteed from here
          repair: Consume a copy of `%0`
        Error: `struct_extract` cannot take `%1`, which is owned: this use needs it borrowed first
          %3 = struct_extract %1, #Pair.a | used here
          bb0(%0 : @guaranteed $C, %1 : @owned $Pair, %2 : @unowned $C): | owned from here
        Error: `apply` cannot take `%2`, which is unowned: nothing keeps it alive; copy it first
          apply %use5(%2) | used here
          bb0(%0 : @guaranteed $C, %1 : @owned $Pair, %2 : @unowned $C): | unowned from here
        Error: `end_borrow` cannot end `%0`, which is guaranteed: its scope is the caller's to end
          end_borrow %0 | used here
          bb0(%0 : @guaranteed $C, %1 : @owned $Pair, %2 : @unowned $C): | guaranteed from here
          repair: Remove the `end_borrow`
    "#]],
    );
}

#[test]
fn the_wrong_kind_of_end_is_one_error() {
    rejects(
        OWNED,
        "bb0(%0 : @owned $C):\n end_borrow %0\n done",
        "cannot end `%0`",
    );
    let body = "bb0(%0 : @guaranteed $C):\n %1 = begin_borrow %0\n destroy_value %1\n done";
    check(
        GUARANTEED,
        body,
        expect![[r#"
        Error: `destroy_value` cannot consume `%1`, which is guaranteed: only an owned value can be consumed
          destroy_value %1 | used here
          %1 = begin_borrow %0 | guaranteed from here
          repair: Change `destroy_value` to `end_borrow`
    "#]],
    );
}

#[test]
fn an_owner_outlives_its_borrows() {
    let body = "bb0(%0 : @owned $C):
          %1 = begin_borrow %0
          destroy_value %0
          end_borrow %1
          done";
    check(
        OWNED,
        body,
        expect![[r#"
        Error: `%0` is consumed while `%1` still borrows from it
          end_borrow %1 | `%1` lasts until here
          destroy_value %0 | consumed here
          %1 = begin_borrow %0 | depends on `%0`
          bb0(%0 : @owned $C): | owned from here
          repair: Move `destroy_value %0` below the last use
    "#]],
    );
}

#[test]
fn forwarded_values_and_interior_pointers_stay_inside_the_borrow() {
    let body = "bb0(%0 : @guaranteed $Pair):
          %1 = begin_borrow %0
          %2 = struct_extract %1, #Pair.a
          %3 = ref_element_addr %2, #C.next
          end_borrow %1
          %4 = load [copy] %3
          destroy_value %4
          done";
    check(
        "(@guaranteed Pair) -> ()",
        body,
        expect![[r#"
        Error: `%3` is used after the borrow `%1`, which it comes from, is ended
          %4 = load [copy] %3 | used here
          end_borrow %1 | ended here
          %3 = ref_element_addr %2, #C.next | depends on `%1`
          %1 = begin_borrow %0 | the borrow begins here
          repair: Move `end_borrow %1` below the last use
    "#]],
    );
}

#[test]
fn a_switch_forwards_a_borrow() {
    let body = "bb0(%0 : @guaranteed $Optional<C>):
          %1 = begin_borrow %0
          switch_enum %1, case #Optional.some!enumelt: bb1, case #Optional.none!enumelt: bb2
        bb1(%2 : @guaranteed $C):
          end_borrow %1
          fix_lifetime %2
          done
        bb2:
          unreachable";
    let header = "(@guaranteed Optional<C>) -> ()";
    rejects(header, body, "`%2` is used after the borrow `%1`");
    rejects(
        header,
        &body.replace("%2 : @guaranteed", "%2 : @owned"),
        "must be marked `@guaranteed`",
    );
}

#[test]
fn a_reborrow_keeps_borrowing_from_the_owner_that_travels_with_it() {
    let body = |ends: &str| {
        format!(
            "bb0(%0 : @owned $C):
              %1 = begin_borrow %0
              br bb1(%0, %1)
            bb1(%owner : @owned $C, %borrow : @guaranteed $C):
              {ends}
              done"
        )
    };
    accepts(OWNED, &body("end_borrow %borrow\n destroy_value %owner"));
    check(
        OWNED,
        &body("destroy_value %owner\n end_borrow %borrow"),
        expect![[r#"
            Error: `%owner` is consumed while `%borrow` still borrows from it
              end_borrow %borrow | `%borrow` lasts until here
              destroy_value %owner | consumed here
              bb1(%owner : @owned $C, %borrow : @guaranteed $C): | depends on `%owner`
              bb1(%owner : @owned $C, %borrow : @guaranteed $C): | owned from here
              repair: Move `destroy_value %owner` below the last use
        "#]],
    );
}

#[test]
fn nested_reborrows_end_from_the_inside() {
    let body = "bb0(%0 : @guaranteed $C):
          %1 = begin_borrow %0
          %2 = begin_borrow %1
          br bb1(%2, %1)
        bb1(%3 : @reborrow $C, %4 : @reborrow $C):
          %inner = borrowed %3 from (%4)
          %outer = borrowed %4 from (%0)
          end_borrow %outer
          end_borrow %inner
          done";
    rejects(
        GUARANTEED,
        body,
        "`%outer` is ended while `%inner` still borrows",
    );
    rejects(
        GUARANTEED,
        &body.replace("from (%4)", "from ()"),
        "`%outer` is ended while",
    );
    rejects(
        GUARANTEED,
        &body.replace("end_borrow %outer", "end_borrow %4"),
        "only be used through",
    );
}

#[test]
fn a_forwarding_phi_lies_in_the_scope_that_it_comes_from() {
    let body = "bb0(%0 : @guaranteed $Pair):
          %1 = begin_borrow %0
          %2 = struct_extract %1, #Pair.a
          br bb1(%2)
        bb1(%3 : @guaranteed $C):
          end_borrow %1
          fix_lifetime %3
          done";
    rejects(
        "(@guaranteed Pair) -> ()",
        body,
        "`%3` is used after the borrow `%1`",
    );
}

#[test]
fn a_closure_on_the_stack_borrows_its_captures() {
    let body = "bb0(%0 : @owned $C):
          %1 = partial_apply [callee_guaranteed] [on_stack] undef(%0) : $@convention(thin) (@guaranteed C) -> ()
          destroy_value %0
          destroy_value %1
          done";
    rejects(OWNED, body, "`%0` is consumed while `%1` still borrows");
}

#[test]
fn a_coroutine_borrows_its_arguments_and_lends_its_yields() {
    let body = |rest: &str| {
        format!(
            "bb0(%0 : @owned $C):
              (%1, %token) = begin_apply undef(%0) : $@yield_once @convention(thin) (@guaranteed C) -> @yields @guaranteed C
              {rest}
              done"
        )
    };
    accepts(
        OWNED,
        &body("fix_lifetime %1\n end_apply %token\n destroy_value %0"),
    );
    rejects(
        OWNED,
        &body("destroy_value %0\n end_apply %token"),
        "still borrows",
    );
    rejects(
        OWNED,
        &body("end_apply %token\n fix_lifetime %1\n destroy_value %0"),
        "after the coroutine",
    );
    rejects(
        OWNED,
        &body("destroy_value %0"),
        "the coroutine `%token` is never ended",
    );
}

#[test]
fn an_access_ends_once_even_without_ownership() {
    let body = |ends: &str| {
        format!("bb0(%0 : $*Int):\n %1 = begin_access [read] [static] %0\n {ends}\n done")
    };
    let header = "plain (@inout Int) -> ()";
    rejects(header, &body(""), "the access `%1` is never ended");
    rejects(
        header,
        &body("end_access %1\n end_access %1"),
        "ended twice",
    );
    rejects(
        header,
        &body("end_access %0"),
        "needs the scope of a `begin_access`",
    );
    check(
        header,
        &body("end_access %1\n %2 = load %1"),
        expect![[r#"
        Warning: the access `%1` is used after it is ended
          %2 = load %1 | used here
          end_access %1 | ended here
          %1 = begin_access [read] [static] %0 | the access begins here
          repair: Move `end_access %1` below the last use
    "#]],
    );
}

#[test]
fn nothing_is_claimed_about_what_is_unknown() {
    accepts(OWNED, "bb0(%0 : @owned $C):\n hand_over_somehow %0\n done");
    let fields =
        "bb0(%0 : @owned $Mystery):\n (%1, %2) = destructure_struct %0\n destroy_value %1\n done";
    accepts("(@owned Mystery) -> ()", fields);
    accepts("(Alias) -> Int", "bb0(%0 : $Alias):\n return %0");
}

#[test]
fn a_function_can_opt_out_of_ownership_checks() {
    let text = source(OWNED, "bb0(%0 : @owned $C):\n done");
    let opted_out = text.replace(
        "[ossa]",
        "[ossa] [_semantics \"verify.ownership.sil.never\"]",
    );
    assert_eq!(
        (problems(&text).1.len(), problems(&opted_out).1.len()),
        (1, 0)
    );
}

#[test]
fn a_lexical_borrow_of_a_box_comes_from_a_variable() {
    let body = |step: &str| {
        format!(
            "bb0(%0 : @owned ${{ var Int }}):
              %1 = {step} %0
              %2 = begin_borrow [lexical] %1
              unreachable"
        )
    };
    accepts("(@owned { var Int }) -> ()", &body("copy_value"));
    rejects(
        "(@owned { var Int }) -> ()",
        &body("move_value"),
        "must come from an `alloc_box`",
    );
}
