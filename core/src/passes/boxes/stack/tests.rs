use expect_test::expect;

use crate::passes::boxes::fixtures::{CAPTURE, borrower, expand, with_box};
use crate::passes::testing::{check, check_declines, check_narration, read, run, settings};
use crate::passes::{Optimizer, find};
use crate::syntax::print_module;

const PASS: &str = "-opt-mode=speed -allocbox-to-stack";
const MANDATORY: &str = "-opt-mode=speed -mandatory-allocbox-to-stack";
const END: &str = "destroy_value %box\n done";
const CALL: &str = "%g = ref @g\n apply %g(%box) : $FN\n destroy_value %box\n done";

fn output(flags: &str, sil: &str) -> String {
    print_module(&run(read(sil), &settings(flags)).0)
}

#[test]
fn a_box_that_stays_in_its_function_becomes_a_slot() {
    check(
        PASS,
        &with_box("", END),
        expect![[r#"
            @f
              bb0(%c : @guaranteed $C):
            - %box = alloc_box ${ var C }
            - %field = project_box %box, 0
            + %box = alloc_stack $C
              %first = copy_value %c
            - store %first to [init] %field
            - destroy_value %box
            + store %first to [init] %box
            + destroy_addr %box
            + dealloc_stack %box
              %done = tuple ()
              return %done
        "#]],
    );
}

#[test]
fn a_lexical_borrow_is_found_through_copies_borrows_and_marks() {
    let sil = expand(
        "sil [ossa] @f : $@convention(thin) (@owned C) -> () {
        bb0(%c : @owned $C):
          %box = alloc_box $BOX, var, name \"x\"
          %marked = mark_uninitialized [var] %box
          %plain = begin_borrow %marked
          %copy = copy_value %plain
          %scope = begin_borrow [lexical] [var_decl] %copy
          %field = project_box %scope, 0
          assign %c to %field
          end_borrow %scope
          destroy_value %copy
          end_borrow %plain
          destroy_value %marked
          done
        }",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
            @f
              bb0(%c : @owned $C):
            - %box = alloc_box ${ var C }, var, name "x"
            - %marked = mark_uninitialized [var] %box
            - %plain = begin_borrow %marked
            - %copy = copy_value %plain
            - %scope = begin_borrow [lexical] [var_decl] %copy
            - %field = project_box %scope, 0
            - assign %c to %field
            - end_borrow %scope
            - destroy_value %copy
            - end_borrow %plain
            - destroy_value %marked
            + %box = alloc_stack [lexical] [var_decl] $C, var, name "x", type $C
            + %14 = mark_uninitialized [var] %box
            + assign %c to %14
            + destroy_addr %14
            + dealloc_stack %box
              %done = tuple ()
              return %done
        "#]],
    );
    check_narration(
        PASS,
        &sil,
        expect![[r#"
            The box `%box` can move to the stack if no reference to it escapes, so the pass follows them all.
            The uses of `%box` pass the box on to `%marked`.
            The uses of `%marked` pass the box on to `%plain`.
            The uses of `%plain` pass the box on to `%copy`.
            The uses of `%copy` pass the box on to `%scope`.
            No use of `%scope` passes the box on.
            Nothing lets `%box` escape; its slot will be `[lexical]`, because `%scope` is a `begin_borrow [lexical]` that it reaches.
            The last reference to `%box` goes at the `destroy_value`, so its slot is needed until then.
            `%box` is now a stack slot, and needs no reference counting; a `destroy_addr` ends its contents where the box would have.
        "#]],
    );
}

#[test]
fn before_60478_every_slot_is_lexical() {
    let sil = with_box("", END);
    assert!(!output(PASS, &sil).contains("[lexical]"));
    assert!(output(&format!("{PASS} -rules=before-60478"), &sil).contains("alloc_stack [lexical]"));
}

#[test]
fn the_slot_outlives_a_closure_that_outlives_the_box() {
    let rest = format!(
        "{CAPTURE}\n destroy_value %box
        apply %closure() : $@callee_guaranteed () -> ()\n destroy_value %closure\n done"
    );
    check(
        PASS,
        &with_box(&borrower(""), &rest),
        expect![[r#"
            @f
              bb0(%c : @guaranteed $C):
            - %box = alloc_box ${ var C }
            - %field = project_box %box, 0
            + %box = alloc_stack $C
              %first = copy_value %c
            - store %first to [init] %field
            - %g = function_ref @g
            - %copy = copy_value %box
            - %closure = partial_apply [callee_guaranteed] %g(%copy)
            - destroy_value %box
            + store %first to [init] %box
            + %13 = function_ref @$s1gTf0s_n
            + %closure = partial_apply [callee_guaranteed] %13(%box)
              apply %closure()
              destroy_value %closure
            + destroy_addr %box
            + dealloc_stack %box
              %done = tuple ()
              return %done
            @$s1gTf0s_n
            + bb0(%held : $*C):
            + %done = tuple ()
            + return %done
        "#]],
    );
}

#[test]
fn one_call_that_consumes_two_boxes_ends_both_slots() {
    let callee = "sil private [ossa] @g : $FN = (@owned BOX, @owned BOX) -> () {
        bb0(%a : @owned $BOX, %b : @owned $BOX):\n destroy_value %a\n destroy_value %b\n done\n }";
    let rest = "%other = alloc_box $BOX\n %inside = project_box %other, 0
        %second = copy_value %c\n store %second to [init] %inside
        %g = ref @g\n apply %g(%box, %other) : $FN\n done";
    check(
        PASS,
        &with_box(callee, rest),
        expect![[r#"
            @f
              bb0(%c : @guaranteed $C):
            - %box = alloc_box ${ var C }
            - %field = project_box %box, 0
            + %box = alloc_stack $C
              %first = copy_value %c
            - store %first to [init] %field
            - %other = alloc_box ${ var C }
            - %inside = project_box %other, 0
            + store %first to [init] %box
            + %other = alloc_stack $C
              %second = copy_value %c
            - store %second to [init] %inside
            - %g = function_ref @g
            - apply %g(%box, %other)
            + store %second to [init] %other
            + %13 = function_ref @$s1gTf0ss_n
            + apply %13(%box, %other)
            + destroy_addr %other
            + dealloc_stack %other
            + destroy_addr %box
            + dealloc_stack %box
              %done = tuple ()
              return %done
            @$s1gTf0ss_n
            + bb0(%a : $*C, %b : $*C):
            + %done = tuple ()
            + return %done
        "#]],
    );
}

#[test]
fn a_call_that_can_throw_ends_the_slot_on_both_paths() {
    let callee = "sil private [ossa] @g : $FN = (@owned BOX) -> @error any Error {
        bb0(%a : @owned $BOX):\n destroy_value %a\n done\n }";
    let rest = "%g = ref @g\n try_apply %g(%box) : $FN, normal bb1, error bb2
        bb1(%none : $()):\n br bb3
        bb2(%error : @owned $any Error):\n destroy_value %error\n br bb3\n bb3:\n done";
    assert_eq!(
        output(PASS, &with_box(callee, rest))
            .matches("destroy_addr")
            .count(),
        2
    );
}

#[test]
fn a_coroutine_that_consumes_the_box_keeps_the_slot_until_it_ends() {
    let callee = "sil private [ossa] @g : $FN = @yield_once (@owned BOX) -> @yields @inout C {
        bb0(%a : @owned $BOX):\n %inside = project_box %a, 0
        yield %inside, resume bb1, unwind bb2
        bb1:\n destroy_value %a\n done\n bb2:\n destroy_value %a\n unwind\n }";
    let rest = "%g = ref @g\n (%yielded, %token) = begin_apply %g(%box) : $FN
        end_apply %token as $()\n done";
    let text = output(PASS, &with_box(callee, rest));
    assert!(text.find("end_apply").unwrap() < text.find("destroy_addr").unwrap());
}

#[test]
fn a_recursive_callee_calls_its_own_clone() {
    let callee = borrower("%again = ref @g\n apply %again(%held) : $FN");
    check(
        PASS,
        &with_box(&callee, CALL),
        expect![[r#"
            @f
              bb0(%c : @guaranteed $C):
            - %box = alloc_box ${ var C }
            - %field = project_box %box, 0
            + %box = alloc_stack $C
              %first = copy_value %c
            - store %first to [init] %field
            - %g = function_ref @g
            - apply %g(%box)
            - destroy_value %box
            + store %first to [init] %box
            + %10 = function_ref @$s1gTf0s_n
            + apply %10(%box)
            + destroy_addr %box
            + dealloc_stack %box
              %done = tuple ()
              return %done
            @$s1gTf0s_n
            + bb0(%held : $*C):
            + %6 = function_ref @$s1gTf0s_n
            + apply %6(%held)
            + %done = tuple ()
            + return %done
        "#]],
    );
}

#[test]
fn only_the_mandatory_pass_erases_originals_and_makes_accesses_static() {
    let callee = borrower("%access = begin_access [read] [dynamic] %inside\n end_access %access");
    let sil = with_box(&callee, CALL);
    let (optional, mandatory) = (output(PASS, &sil), output(MANDATORY, &sil));
    assert!(optional.contains("@g :") && !optional.contains("[static]"));
    assert!(!mandatory.contains("@g :") && mandatory.contains("[static]"));
    assert!(output(MANDATORY, &sil.replace("sil private", "sil")).contains("@g :"));
}

#[test]
fn marks_of_a_noncopyable_variable_become_one() {
    let access = |n| {
        format!(
            "%access{n} = begin_access [read] [static] %field
            %mark{n} = mark_unresolved_non_copyable_value [no_consume_or_assign] %access{n}
            end_access %access{n}\n"
        )
    };
    check(
        MANDATORY,
        &with_box("", &(access(1) + &access(2) + END)),
        expect![[r#"
            @f
              bb0(%c : @guaranteed $C):
            - %box = alloc_box ${ var C }
            - %field = project_box %box, 0
            + %box = alloc_stack $C
            + %14 = mark_unresolved_non_copyable_value [consumable_and_assignable] %box
              %first = copy_value %c
            - store %first to [init] %field
            - %access1 = begin_access [read] [static] %field
            - %mark1 = mark_unresolved_non_copyable_value [no_consume_or_assign] %access1
            + store %first to [init] %14
            + %access1 = begin_access [read] [static] %14
              end_access %access1
            - %access2 = begin_access [read] [static] %field
            - %mark2 = mark_unresolved_non_copyable_value [no_consume_or_assign] %access2
            + %access2 = begin_access [read] [static] %14
              end_access %access2
            - destroy_value %box
            + destroy_addr %14
            + dealloc_stack %box
              %done = tuple ()
              return %done
        "#]],
    );
}

#[test]
fn a_path_to_a_trap_does_not_destroy_the_contents() {
    let rest =
        format!("cond_br undef, bb1, bb2\n bb1:\n destroy_value %box\n unreachable\n bb2:\n {END}");
    assert_eq!(
        output(PASS, &with_box("", &rest))
            .matches("destroy_addr")
            .count(),
        1
    );
}

#[test]
fn an_endless_loop_frees_its_slot_each_time() {
    let sil = expand(
        "sil [ossa] @f : $@convention(thin) () -> () {
        bb0:\n br bb1\n bb1:\n %box = alloc_box ${ var Int }\n destroy_value %box\n br bb1\n }",
    );
    assert!(output(PASS, &sil).contains("dealloc_stack"));
}

#[test]
fn a_box_that_an_endless_loop_leaks_stays() {
    let sil = expand(
        "sil @f : $@convention(thin) () -> () {
        bb0:\n br bb1\n bb1:\n %box = alloc_box ${ var Int }\n br bb1\n }",
    );
    check_declines(PASS, &sil, "has no last release");
}

#[test]
fn an_older_slot_waits_for_the_new_one_on_every_path() {
    let sil = expand(
        "sil [ossa] @f : $@convention(thin) () -> () {
        bb0:
          %older = alloc_stack $Int
          %box = alloc_box ${ var Int }
          dealloc_stack %older
          cond_br undef, bb1, bb2
        bb1:\n destroy_value %box\n br bb3
        bb2:\n destroy_value %box\n br bb3
        bb3:\n done\n }",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
            @f
              bb0:
              %older = alloc_stack $Int
            - %box = alloc_box ${ var Int }
            - dealloc_stack %older
            + %box = alloc_stack $Int
              cond_br undef, bb1, bb2
              bb1:
            - destroy_value %box
            + dealloc_stack %box
            + dealloc_stack %older
              br bb3
              bb2:
            - destroy_value %box
            + dealloc_stack %box
            + dealloc_stack %older
              br bb3
              bb3:
              %done = tuple ()
              return %done
        "#]],
    );
}

#[test]
fn nothing_is_freed_where_paths_to_a_trap_disagree_on_the_stack() {
    let sil = expand(
        "sil [ossa] @f : $@convention(thin) () -> () {
        bb0:\n %older = alloc_stack $Int\n cond_br undef, bb1, bb2
        bb1:\n %box = alloc_box ${ var Int }\n destroy_value %box\n br bb3
        bb2:\n br bb3
        bb3:\n dealloc_stack %older\n unreachable\n }",
    );
    assert!(!output(PASS, &sil).contains("dealloc_stack"));
}

#[test]
fn a_closure_that_gets_away_keeps_the_box() {
    let rest = format!(
        "{CAPTURE}\n %slot = alloc_stack $@callee_guaranteed () -> ()
        store %closure to [init] %slot\n destroy_addr %slot\n dealloc_stack %slot\n {END}"
    );
    let sil = with_box(&borrower(""), &rest);
    check_declines(
        PASS,
        &sil,
        "puts the closure `%closure` that holds it in memory",
    );
}

#[test]
fn an_escape_inside_a_callee_keeps_the_box() {
    let callee = borrower("%object = unchecked_ref_cast %held to $Builtin.NativeObject");
    check_declines(
        PASS,
        &with_box(&callee, CALL),
        "the `unchecked_ref_cast` in `g`",
    );
}

#[test]
fn some_callees_are_not_entered() {
    let declared = with_box("sil @g : $FN = (@guaranteed BOX) -> ()", CALL);
    check_declines(PASS, &declared, "is not known here");
    let sil = with_box(&borrower(""), CALL);
    check_declines(
        "-opt-mode=none -allocbox-to-stack",
        &sil,
        "without optimization",
    );
    check_declines(
        PASS,
        &sil.replace("private", "[always_inline]"),
        "to be inlined",
    );
    check_declines(
        PASS,
        &sil.replace("[ossa] @f", "[serialized] [ossa] @f"),
        "serialized",
    );
}

#[test]
fn only_the_mandatory_pass_runs_on_an_unoptimized_function() {
    let sil = with_box("", END).replace("[ossa] @f", "[Onone] [ossa] @f");
    check_declines(PASS, &sil, "`[Onone]`");
    assert!(output(MANDATORY, &sil).contains("alloc_stack"));
}

#[test]
fn a_clone_may_not_take_over_a_box_that_stays_on_the_heap() {
    let sil = expand(
        "sil [ossa] @g : $FN = (@owned { var Int }, @owned { var Int }) -> () {
        bb0(%a : @owned ${ var Int }, %b : @owned ${ var Int }):
          destroy_value %a\n destroy_value %b\n done\n }
        sil [ossa] @f : $@convention(thin) (@owned { var Int }, @owned { var Int }) -> () {
        bb0(%left : @owned ${ var Int }, %right : @owned ${ var Int }):
          %g = ref @g
          %one = alloc_box ${ var Int }
          apply %g(%one, %right) : $FN
          %two = alloc_box ${ var Int }
          apply %g(%left, %two) : $FN
          done\n }",
    );
    check_declines(PASS, &sil, "would also take the address in `%right`");
}

#[test]
fn a_box_that_one_path_never_releases_stays() {
    let sil = expand(
        "sil @f : $@convention(thin) () -> () {
        bb0:\n %box = alloc_box ${ var Int }\n cond_br undef, bb1, bb2
        bb1:\n strong_release %box\n br bb3\n bb2:\n br bb3\n bb3:\n done\n }",
    );
    check_declines(PASS, &sil, "the path through `bb2` has no last release");
}

#[test]
fn a_box_that_would_be_an_invalid_slot_stays_and_the_others_move() {
    let rest = format!(
        "%empty = alloc_box $BOX\n %g = ref @g\n apply %g(%empty) : $FN\n destroy_value %empty\n {END}"
    );
    let text = output(MANDATORY, &with_box(&borrower(""), &rest));
    assert!(text.contains("%empty = alloc_box") && text.contains("%box = alloc_stack"));
    assert!(text.contains("@g :") && !text.contains("Tf0"));
}

#[test]
fn a_box_of_two_fields_stays() {
    let sil = expand(
        "sil [ossa] @f : $@convention(thin) () -> () {
        bb0:\n %box = alloc_box ${ var Int, var Int }\n dealloc_box %box\n done\n }",
    );
    check_declines(PASS, &sil, "exactly one value");
}

#[test]
fn an_invalid_callee_is_not_cloned() {
    let sil = with_box(&borrower("bb1:"), CALL);
    let mut optimizer = Optimizer::new(read(&sil));
    let traces = optimizer.run(find("allocbox-to-stack").unwrap(), &settings(PASS), |_| {
        true
    });
    let mut steps = traces.iter().flat_map(|(_, steps)| steps);
    assert!(steps.any(|step| {
        step.sentence
            .contains("would have to be cloned, and is not valid")
    }));
    assert!(!print_module(&optimizer.module).contains("alloc_stack"));
}
