//! Rewrites made by hand, some of them deliberately broken.

use expect_test::{Expect, expect};

use super::{function, read};
use crate::interpreter::*;

fn report(before: &str, after: &str) -> Report {
    check(&read(before), &read(after), "f", Bounds::default())
}

/// Lines that start with `-` are only in the first version, and those with `+` only in the second.
fn versions(diff: &str) -> [String; 2] {
    [('-', '+'), ('+', '-')].map(|(own, other)| {
        let lines = diff
            .lines()
            .map(str::trim)
            .filter(|line| !line.starts_with(other));
        lines
            .flat_map(|line| [line.trim_start_matches(own), "\n"])
            .collect()
    })
}

fn check_rewrite(diff: &str, expected: Expect) {
    let [before, after] = versions(diff);
    expected.assert_eq(&report(&before, &after).to_string());
}

#[test]
fn removing_a_copy_changes_nothing() {
    let body = "%0 = call @make()
        - %1 = copy_value %0
        call @use(%0)
        - destroy_value %1
        destroy_value %0";
    check_rewrite(&function(body), expect!["the same (1 run, all choices)"]);
}

#[test]
fn a_dropped_destroy_is_caught_on_the_one_path_that_has_it() {
    let diff = function(
        "%0 = call @make()
        cond_br undef, bb1, bb2
      bb1:
        call @take(%0)
        br bb3
      bb2:
        - destroy_value %0
        br bb3
      bb3:",
    );
    check_rewrite(
        &diff,
        expect!["different: the second version misbehaves: leak: `C#1` is never released"],
    );
    let [before, after] = versions(&diff);
    let Verdict::Different(found) = report(&before, &after).verdict else {
        panic!("the versions differ");
    };
    let module = read(&after);
    let mut replay = Machine::new(
        module.clone(),
        module.function_named("f").unwrap(),
        found.witness.script,
        FUEL,
    );
    assert_eq!(replay.run().ending, Ending::Fault(Fault::Leak));
}

fn hoisting_over(barrier: &str, flag: &str) -> String {
    function(&format!(
        "%0 = call @make()
        %1 = enum $Optional<C>, #Optional.some!enumelt, %0
        %2 = move_value {flag} %1
        %3 = alloc_stack $@sil_weak Optional<C>
        store_weak %2 to [init] %3
        + destroy_value %2
        {barrier}
        - destroy_value %2
        destroy_addr %3
        dealloc_stack %3"
    ))
}

#[test]
fn only_a_lexical_destroy_must_stay_below_a_barrier() {
    let weak_load = "%4 = load_weak %3\ndestroy_value %4";
    check_rewrite(
        &hoisting_over(weak_load, "[lexical]"),
        expect![
            "different: `C#1` now dies before a deinit barrier, though the lexical lifetime of `%2` spans that barrier"
        ],
    );
    check_rewrite(
        &hoisting_over(weak_load, ""),
        expect![[r#"
        the same except that deinits moved (1 run, all choices)
          `C#1` dies earlier: no lexical lifetime holds it, so it may die after its last use; a weak or unowned reference notices"#]],
    );
    check_rewrite(
        &hoisting_over("call @barrier()", "[lexical]"),
        expect![
            "different: `C#1` now dies before a deinit barrier, though the lexical lifetime of `%2` spans that barrier"
        ],
    );
    check_rewrite(
        &hoisting_over("call @barrier()", ""),
        expect![[r#"
        the same except that deinits moved (1 run, all choices)
          `C#1` dies earlier: no lexical lifetime holds it, so it may die after its last use"#]],
    );
}

#[test]
fn a_lexical_destroy_may_cross_a_call_that_is_no_barrier() {
    let call = "%4 = function_ref @pure : $@convention(thin) () -> ()\napply %4() : $@convention(thin) () -> ()";
    let declaration = "sil [readnone] @pure : $@convention(thin) () -> ()";
    check_rewrite(
        &(hoisting_over(call, "[lexical]") + declaration),
        expect![[r#"
        the same except that deinits moved (1 run, all choices)
          `C#1` dies earlier: it crosses no deinit barrier"#]],
    );
}

#[test]
fn what_follows_a_weak_reference_turning_nil_is_not_claimed() {
    let branch = "%4 = load_weak %3
        switch_enum %4, case #Optional.some!enumelt: bb1, case #Optional.none!enumelt: bb2
      bb1(%5 : @owned $C):
        call @take(%5)
        br bb3
      bb2:
        br bb3
      bb3:";
    check_rewrite(
        &hoisting_over(branch, ""),
        expect![[r#"
            the same only until the program notices a moved deinit (a weak or unowned reference saw a deinit move, and the runs then part)
              `C#1` dies earlier: no lexical lifetime holds it, so it may die after its last use; a weak or unowned reference notices"#]],
    );
    check_rewrite(
        &hoisting_over(branch, "[lexical]"),
        expect![
            "different: `C#1` now dies before a deinit barrier, though the lexical lifetime of `%2` spans that barrier"
        ],
    );
}

#[test]
fn a_capture_promoted_despite_a_later_store_is_caught() {
    let promoting = |call| {
        let body = format!(
            "%0 = alloc_box ${{ var C }}
            %1 = project_box %0, 0
            %2 = call @make()
            store %2 to [init] %1
            - %3 = copy_value %0
            - %4 = function_ref @boxed : $@convention(thin) (@guaranteed {{ var C }}) -> ()
            - %5 = partial_apply [callee_guaranteed] %4(%3) : $@convention(thin) (@guaranteed {{ var C }}) -> ()
            + %3 = load [copy] %1
            + %4 = function_ref @promoted : $@convention(thin) (@guaranteed C) -> ()
            + %5 = partial_apply [callee_guaranteed] %4(%3) : $@convention(thin) (@guaranteed C) -> ()
            %6 = call @make()
            store %6 to [assign] %1
            {call}
            destroy_value %5
            destroy_value %0"
        );
        function(&body)
            + "sil [ossa] @boxed : $@convention(thin) (@guaranteed { var C }) -> () {
            bb0(%0 : @guaranteed ${ var C }):
              %1 = project_box %0, 0
              %2 = load [copy] %1
              call @take(%2)
              return undef : $()
            }
            sil [ossa] @promoted : $@convention(thin) (@guaranteed C) -> () {
            bb0(%0 : @guaranteed $C):
              %1 = copy_value %0
              call @take(%1)
              return undef : $()
            }"
    };
    check_rewrite(
        &promoting("apply %5() : $@callee_guaranteed () -> ()"),
        expect!["different: `call take(C#2)` became `call take(C#1)`"],
    );
    let passed_out = "%7 = function_ref @keep : $@convention(thin) (@guaranteed @callee_guaranteed () -> ()) -> ()
        apply %7(%5) : $@convention(thin) (@guaranteed @callee_guaranteed () -> ()) -> ()";
    check_rewrite(
        &promoting(passed_out),
        expect!["different: `call take(C#2)` became `call take(C#1)`"],
    );
}

#[test]
fn only_the_old_value_of_an_inout_argument_may_die_before_a_barrier() {
    let replacing = |convention, end| {
        format!(
            "sil [ossa] @f : $@convention(thin) ({convention} C) -> () {{
            bb0(%0 : $*C):
              + destroy_addr %0
              %1 = call @make()
              - destroy_addr %0
              store %1 to [init] %0
              {end}
              return undef : $()
            }}"
        )
    };
    check_rewrite(
        &replacing("@inout", ""),
        expect![[r#"
        the same except that deinits moved (1 run, all choices)
          `C#1` dies earlier: the old value of an `@inout` argument or a `[modify]` access may die before a barrier"#]],
    );
    check_rewrite(
        &replacing("@in", "destroy_addr %0"),
        expect![
            "different: `C#1` now dies before a deinit barrier, though the lexical lifetime of `%0` spans that barrier"
        ],
    );
}

#[test]
fn a_lexical_lifetime_ends_at_its_consume() {
    let diff = "sil [ossa] @f : $@convention(thin) (@owned C) -> () {
        bb0(%0 : @owned $C):
          %1 = move_value %0
          + destroy_value %1
          call @barrier()
          - destroy_value %1
          return undef : $()
        }";
    check_rewrite(
        diff,
        expect![[r#"
        the same except that deinits moved (1 run, all choices)
          `C#1` dies earlier: a lexical lifetime ends at its consume, and nothing lexical holds it afterwards"#]],
    );
}

#[test]
fn removing_a_redundant_copy_may_bring_a_deinit_forward() {
    let diff = "sil [ossa] @f : $@convention(thin) (@owned C) -> () {
        bb0(%0 : @owned $C):
          %1 = function_ref @sink : $@convention(thin) (@owned C) -> ()
          - %2 = copy_value %0
          - %3 = apply %1(%2) : $@convention(thin) (@owned C) -> ()
          - destroy_value %0
          + %3 = apply %1(%0) : $@convention(thin) (@owned C) -> ()
          return %3
        }
        sil [ossa] @sink : $@convention(thin) (@owned C) -> () {
        bb0(%0 : @owned $C):
          destroy_value %0
          call @barrier()
          return undef : $()
        }";
    check_rewrite(
        diff,
        expect![[r#"
        the same except that deinits moved (1 run, all choices)
          `C#1` dies earlier: with a redundant copy gone, a call consumes the last reference"#]],
    );
}

#[test]
fn a_store_that_the_caller_would_see_is_compared() {
    let diff = "sil [ossa] @f : $@convention(thin) (@guaranteed Counter, Int) -> () {
        bb0(%0 : @guaranteed $Counter, %1 : $Int):
          %2 = ref_element_addr %0, #Counter.value
          - store %1 to [trivial] %2
          return undef : $()
        }
        class Counter { var value: Int }";
    check_rewrite(
        diff,
        expect!["different: `return ()` now sees other objects, or other values in memory"],
    );
}

#[test]
fn an_inlined_deinit_is_found_by_its_calls() {
    let inlining = |call| {
        function(&format!(
            "- %0 = alloc_ref $C\n+ {call}\n%1 = call @make()\n- destroy_value %0\ncall @take(%1)"
        )) + "sil [ossa] @end : $@convention(method) (@owned C) -> () {
            bb0(%0 : @owned $C):
              call @barrier()
              dealloc_ref %0
              return undef : $()
            }
            sil_vtable C { #C.deinit!deallocator: @end }"
    };

    check_rewrite(
        &inlining("call @barrier()"),
        expect![[r#"
        the same except that deinits moved (1 run, all choices)
          `C#1` dies earlier: no lexical lifetime holds it, so it may die after its last use"#]],
    );
    check_rewrite(
        &inlining(""),
        expect!["different: the deinit of `C#2` no longer runs"],
    );
    let lexical = inlining("call @barrier()").replace(
        "- %0 = alloc_ref $C",
        "- %new = alloc_ref $C\n- %0 = move_value [lexical] %new",
    );
    check_rewrite(
        &lexical,
        expect![
            "different: `C#1` now dies before a deinit barrier, though the lexical lifetime of `%0` spans that barrier"
        ],
    );
}

#[test]
fn it_says_what_it_did_not_run() {
    check_rewrite(
        &function("frobnicate"),
        expect!["not checked: cannot run `frobnicate`: OSSA Lab does not know this instruction"],
    );
    check_rewrite(
        &function("%0 = call @make()"),
        expect!["not checked: the first version misbehaves: leak: `C#1` is never released"],
    );
    let one_path = "cond_br undef, bb1, bb2\nbb2:\nfrobnicate\nunreachable\nbb1:";
    check_rewrite(
        &function(one_path),
        expect![
            "the same (1 run; 1 more not compared to the end: cannot run `frobnicate`: OSSA Lab does not know this instruction)"
        ],
    );
    let any_length = "br bb1\nbb1:\ncond_br undef, bb2, bb3\nbb2:\nbr bb1\nbb3:";
    check_rewrite(
        &function(any_length),
        expect!["the same (256 runs, not all choices)"],
    );
}

#[test]
fn a_lowered_slot_makes_no_claim_on_what_was_moved_out_of_it() {
    let body = "%0 = alloc_stack [lexical] $C
        %1 = call @make()
        store %1 to %0
        %2 = load %0
        call @take(%2)
        %3 = call @make()
        %4 = begin_access [modify] [static] %0
        store %3 to %4
        end_access %4
        destroy_addr %0
        dealloc_stack %0";
    check_rewrite(
        &function(body).replace("[ossa]", ""),
        expect!["the same (1 run, all choices)"],
    );
}

#[test]
fn a_lexical_lifetime_that_starts_from_a_weak_load_claims_nothing_before_it() {
    let variable = "%4 = load_weak %3
        %5 = move_value [lexical] %4
        call @barrier()
        destroy_value %5";
    let [before, after] = versions(&hoisting_over(variable, ""));
    assert!(matches!(
        report(&before, &after).verdict,
        Verdict::DeinitsMoved(_)
    ));
}
