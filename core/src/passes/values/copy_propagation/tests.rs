use expect_test::{Expect, expect};

use crate::passes::testing;
use crate::passes::values::tests::function;

const SPEED: &str = "-opt-mode=speed -copy-propagation";

fn canonical(parameters: &str, body: &str) -> String {
    format!("sil_stage canonical\n{}", function(parameters, body))
}

fn check(parameters: &str, body: &str, expected: Expect) {
    testing::check(SPEED, &canonical(parameters, body), expected);
}

const LAST_USE_CONSUMES: &str = "
    bb0:
      %v = call @make()
      %copy = copy_value %v
      call @use(%copy)
      call @take(%copy)
      destroy_value %v";

#[test]
fn a_final_consume_takes_the_original() {
    check(
        "",
        LAST_USE_CONSUMES,
        expect![[r#"
        @f
          bb0:
          %v = apply %make3()
        - %copy = copy_value %v
        - apply %use5(%copy)
        - apply %take6(%copy)
        - destroy_value %v
        + apply %use5(%v)
        + apply %take6(%v)
          %end = tuple ()
          return %end
    "#]],
    );
}

#[test]
fn narrates_the_worklist_and_then_the_rewrite() {
    testing::check_narration(
        SPEED,
        &canonical("", LAST_USE_CONSUMES),
        expect![[r#"
        `%v` is an owned value, so it starts the worklist as the root.
        `%v` leaves the worklist, with 2 uses to follow.
        The `destroy_value` ends `%v` but does not need it, so liveness does not grow.
        `%copy` is a copy of `%v`, the same object under another name, so it joins the worklist.
        `%copy` leaves the worklist, with 2 uses to follow.
        The call to `take` consumes `%copy`, so liveness reaches it; if nothing comes later, it needs no copy.
        The call to `use` uses `%copy`, so liveness reaches it.
        The copy `%copy` goes, and its uses take `%v` instead.
        The destroy of `%v` goes: the call to `take` now consumes `%v` itself.
    "#]],
    );
}

#[test]
fn an_earlier_consume_keeps_a_copy_on_its_own_path_only() {
    let body = "
        bb0:
          %v = call @make()
          %copy = copy_value %v
          cond_br undef, bb1, bb2
        bb1:
          call @take(%copy)
          br bb3
        bb2:
          destroy_value %copy
          br bb3
        bb3:
          call @take(%v)";
    check(
        "",
        body,
        expect![[r#"
        @f
          bb0:
          %v = apply %make3()
        - %copy = copy_value %v
          cond_br undef, bb1, bb2
          bb1:
        - apply %take7(%copy)
        + %13 = copy_value %v
        + apply %take7(%13)
          br bb3
          bb2:
        - destroy_value %copy
          br bb3
          bb3:
          apply %take13(%v)
          %end = tuple ()
          return %end
    "#]],
    );
}

#[test]
fn one_instruction_cannot_both_consume_and_read_the_original() {
    let body = "
        bb0:
          %v = call @make()
          %copy = copy_value %v
          apply undef(%copy, %v) : $@convention(thin) (@owned C, @guaranteed C) -> ()
          destroy_value %v";
    testing::check_declines(
        SPEED,
        &canonical("", body),
        "Each copy of `%v` feeds a consume",
    );
}

const BARRIER_BEFORE_DESTROY: &str = "
    bb0:
      %v = call @make()
      call @use(%v)
      call @barrier()
      destroy_value %v";

#[test]
fn barriers_hold_a_temporary_in_canonical_sil() {
    testing::check_declines(
        SPEED,
        &canonical("", BARRIER_BEFORE_DESTROY),
        "a deinit barrier",
    );
}

#[test]
fn barriers_hold_only_lexical_values_in_raw_sil_and_under_the_old_rules() {
    let hoisted = || {
        expect![[r#"
        @f
          bb0:
          %v = apply %make3()
          apply %use4(%v)
        + destroy_value %v
          apply %barrier5()
        - destroy_value %v
          %end = tuple ()
          return %end
    "#]]
    };
    testing::check(
        SPEED,
        &canonical("", BARRIER_BEFORE_DESTROY).replace("canonical", "raw"),
        hoisted(),
    );
    testing::check(
        &format!("{SPEED} -rules=before-85334"),
        &canonical("", BARRIER_BEFORE_DESTROY),
        hoisted(),
    );
    let argument = "\nbb0(%v : @owned $C):\ncall @barrier()\ndestroy_value %v";
    testing::check_declines(SPEED, &function("@owned C", argument), "a deinit barrier");
}

#[test]
fn onone_keeps_a_destroy_that_saves_no_copy() {
    let body = "
        bb0:
          %v = call @make()
          %unrelated = integer_literal $Builtin.Int64, 1
          debug_value %v, let, name \"v\"
          destroy_value %v";
    testing::check_declines(
        "-copy-propagation",
        &canonical("", body),
        "a debugger can still show",
    );
    check(
        "",
        body,
        expect![[r#"
        @f
          bb0:
          %v = apply %make3()
        - %unrelated = integer_literal $Builtin.Int64, 1
        - debug_value %v, let, name "v"
          destroy_value %v
        + %unrelated = integer_literal $Builtin.Int64, 1
          %end = tuple ()
          return %end
    "#]],
    );
}

#[test]
fn stays_alive_into_a_dead_end_with_an_open_borrow() {
    let body = "
        bb0:
          %v = call @make()
          %copy = copy_value %v
          %b = begin_borrow [lexical] %copy
          call @use(%b)
          cond_br undef, bb1, bb2
        bb1:
          destroy_value %v
          unreachable
        bb2:
          end_borrow %b
          destroy_value %copy
          destroy_value %v";
    check(
        "",
        body,
        expect![[r#"
        @f
          bb0:
          %v = apply %make3()
        - %copy = copy_value %v
        - %b = begin_borrow [lexical] %copy
        + %b = begin_borrow [lexical] %v
          apply %use6(%b)
          cond_br undef, bb1, bb2
          bb1:
          destroy_value %v
          unreachable
          bb2:
          end_borrow %b
        - destroy_value %copy
          destroy_value %v
          %end = tuple ()
          return %end
    "#]],
    );
}

const COPY_OF_REBORROW: &str = "
    bb0:
      %v = call @make()
      %b = begin_borrow %v
      br bb1(%v, %b)
    bb1(%owner : @owned $C, %phi : @reborrow $C):
      %r = borrowed %phi from (%owner)
      %copy = copy_value %r
      end_borrow %r
      destroy_value %owner
      call @take(%copy)";

#[test]
fn a_copy_of_a_reborrow_is_not_entered() {
    testing::check_declines(
        SPEED,
        &canonical("", COPY_OF_REBORROW),
        "so it is not entered",
    );
    let implicit = COPY_OF_REBORROW
        .replace("%r = borrowed %phi from (%owner)", "")
        .replace("%r", "%phi");
    testing::check_declines(SPEED, &canonical("", &implicit), "so it is not entered");
}

#[test]
fn the_two_traversals_part_before_77968() {
    let flags = format!("{SPEED} -rules=before-77968");
    testing::check_declines(
        &flags,
        &canonical("", COPY_OF_REBORROW),
        "The two traversals part at `%copy`",
    );
}

#[test]
fn a_guaranteed_argument_is_copied_only_to_be_consumed() {
    let body = "
        bb0(%v : @guaranteed $C):
          %copy = copy_value %v
          %some = enum $Optional<C>, #Optional.some!enumelt, %copy
          apply undef(%some) : $@convention(thin) (@guaranteed Optional<C>) -> ()
          destroy_value %some
          %given = copy_value %v
          call @use(%given)
          call @take(%given)";
    check(
        "@guaranteed C",
        body,
        expect![[r#"
        @f
          bb0(%v : @guaranteed $C):
        - %copy = copy_value %v
        - %some = enum $Optional<C>, #Optional.some, %copy
        + %some = enum $Optional<C>, #Optional.some, %v
          apply undef(%some)
        - destroy_value %some
        - %given = copy_value %v
        - apply %use8(%given)
        - apply %take9(%given)
        + apply %use8(%v)
        + %12 = copy_value %v
        + apply %take9(%12)
          %end = tuple ()
          return %end
    "#]],
    );
}

#[test]
fn a_borrow_scope_shrinks_to_its_last_barrier() {
    let body = "
        bb0(%v : @guaranteed $C):
          %b = begin_borrow [lexical] %v
          call @barrier()
          %unrelated = integer_literal $Builtin.Int64, 1
          %copy = copy_value %b
          end_borrow %b
          call @take(%copy)";
    check(
        "@guaranteed C",
        body,
        expect![[r#"
        @f
          bb0(%v : @guaranteed $C):
          %b = begin_borrow [lexical] %v
          apply %barrier4()
        + end_borrow %b
          %unrelated = integer_literal $Builtin.Int64, 1
        - %copy = copy_value %b
        - end_borrow %b
        + %copy = copy_value %v
          apply %take8(%copy)
          %end = tuple ()
          return %end
    "#]],
    );
}

#[test]
fn a_variable_is_handed_to_the_call_that_ends_its_scope() {
    let body = "
        bb0:
          %v = call @make()
          %b = begin_borrow [lexical] %v
          %copy = copy_value %b
          call @take(%copy)
          end_borrow %b
          destroy_value %v";
    check(
        "",
        body,
        expect![[r#"
        @f
          bb0:
          %v = apply %make3()
        - %b = begin_borrow [lexical] %v
        - %copy = copy_value %b
        - apply %take6(%copy)
        + %10 = move_value [lexical] %v
        + %b = begin_borrow [lexical] %10
          end_borrow %b
        - destroy_value %v
        + apply %take6(%10)
          %end = tuple ()
          return %end
    "#]],
    );
}

#[test]
fn a_move_goes_only_between_lifetimes_of_one_kind() {
    let body = "
        bb0(%argument : @owned $C):
          %same = move_value [lexical] [var_decl] %argument
          call @take(%same)
          %v = call @make()
          %variable = move_value [lexical] %v
          call @take(%variable)";
    check(
        "@owned C",
        body,
        expect![[r#"
        @f
          bb0(%argument : @owned $C):
        - %same = move_value [lexical] [var_decl] %argument
        - apply %take4(%same)
        + apply %take4(%argument)
          %v = apply %make5()
          %variable = move_value [lexical] %v
          apply %take7(%variable)
          %end = tuple ()
          return %end
    "#]],
    );
}

#[test]
fn what_is_only_made_to_be_destroyed_goes() {
    let body = "
        bb0(%slot : $*C):
          %v = load [take] %slot
          %some = enum $Optional<C>, #Optional.some!enumelt, %v
          destroy_value %some";
    check(
        "@in C",
        body,
        expect![[r#"
        @f
          bb0(%slot : $*C):
        - %v = load [take] %slot
        - %some = enum $Optional<C>, #Optional.some, %v
        - destroy_value %some
        + destroy_addr %slot
          %end = tuple ()
          return %end
    "#]],
    );
}

#[test]
fn a_reborrow_is_enclosed_by_what_it_now_borrows_from() {
    let body = "
        bb0(%v : @guaranteed $C):
          %copy = copy_value %v
          %b = begin_borrow %copy
          br bb1(%b)
        bb1(%phi : @reborrow $C):
          %r = borrowed %phi from (%copy)
          end_borrow %r
          destroy_value %copy";
    check(
        "@guaranteed C",
        body,
        expect![[r#"
        @f
          bb0(%v : @guaranteed $C):
        - %copy = copy_value %v
        - %b = begin_borrow %copy
        + %b = begin_borrow %v
          br bb1(%b)
          bb1(%phi : @reborrow $C):
        - %r = borrowed %phi from (%copy)
        + %r = borrowed %phi from (%v)
          end_borrow %r
        - destroy_value %copy
          %end = tuple ()
          return %end
    "#]],
    );
}

#[test]
fn an_unknown_instruction_keeps_every_copy() {
    let body = "
        bb0(%v : @guaranteed $C):
          %copy = copy_value %v
          from_a_later_swift %copy
          destroy_value %copy";
    testing::check_declines(
        SPEED,
        &canonical("@guaranteed C", body),
        "not known whether",
    );
}

#[test]
fn a_dead_struct_leaves_its_fields_to_the_debugger() {
    let body = "
        bb0(%a : @owned $C, %b : @owned $C):
          %pair = struct $Pair (%a, %b)
          debug_value %pair, let, name \"pair\"
          destroy_value %pair";
    check(
        "@owned C, @owned C",
        body,
        expect![[r#"
        @f
          bb0(%a : @owned $C, %b : @owned $C):
        - %pair = struct $Pair (%a, %b)
        - debug_value %pair, let, name "pair"
        - destroy_value %pair
        + debug_value %a, let, name "pair", type $Pair, expr op_fragment:#Pair.a
        + debug_value %b, let, name "pair", type $Pair, expr op_fragment:#Pair.b
        + destroy_value %a
        + destroy_value %b
          %end = tuple ()
          return %end
    "#]],
    );
}

#[test]
fn a_copy_of_a_lexical_value_has_a_turn_where_the_value_is_reborrowed() {
    let body = "
        bb0(%v : @owned $C):
          %unused = copy_value %v
          %b = begin_borrow %v
          destroy_value %unused
          br bb1(%b)
        bb1(%phi : @reborrow $C):
          end_borrow %phi
          destroy_value %v";
    check(
        "@owned C",
        body,
        expect![[r#"
        @f
          bb0(%v : @owned $C):
        - %unused = copy_value %v
          %b = begin_borrow %v
        - destroy_value %unused
          br bb1(%b)
          bb1(%phi : @reborrow $C):
          %phi = borrowed %phi from (%v)
          end_borrow %phi
          destroy_value %v
          %end = tuple ()
          return %end
    "#]],
    );
    testing::check_declines(
        SPEED,
        &canonical("@owned C", &body.replace("@owned", "@_eagerMove @owned")),
        "as a reborrow",
    );
}

#[test]
fn a_copy_abandoned_in_a_dead_end_leaks_no_other() {
    let body = "
        bb0(%v : @guaranteed $C):
          %copy = copy_value %v
          cond_br undef, bb1, bb2
        bb1:
          %abandoned = copy_value %copy
          unreachable
        bb2:
          destroy_value %copy";
    check(
        "@guaranteed C",
        body,
        expect![[r#"
        @f
          bb0(%v : @guaranteed $C):
        - %copy = copy_value %v
          cond_br undef, bb1, bb2
          bb1:
        - %abandoned = copy_value %copy
        + %abandoned = copy_value %v
          unreachable
          bb2:
        - destroy_value %copy
          %end = tuple ()
          return %end
    "#]],
    );
}

#[test]
fn an_unused_address_cast_stays() {
    let body = "
        bb0(%slot : $*C):
          %cast = unchecked_addr_cast %slot to $*C
          %v = load [copy] %cast
          destroy_value %v";
    check(
        "@inout C",
        body,
        expect![[r#"
        @f
          bb0(%slot : $*C):
          %cast = unchecked_addr_cast %slot to $*C
        - %v = load [copy] %cast
        - destroy_value %v
          %end = tuple ()
          return %end
    "#]],
    );
}

#[test]
fn unused_copies_go_right_above_an_unreachable() {
    let module = crate::passes::testing::read(
        "sil [ossa] @f : $@convention(thin) () -> () {
        bb0:
          %0 = call @make()
          %1 = copy_value %0
          %2 = copy_value %0
          unreachable
        }",
    );
    let settings = crate::passes::testing::settings("-opt-mode=speed -copy-propagation");
    let (after, _) = crate::passes::testing::run(module, &settings);
    assert!(!crate::syntax::print_module(&after).contains("copy_value"));
}
