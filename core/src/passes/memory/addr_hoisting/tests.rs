use expect_test::expect;

use crate::passes::memory::testing::function;
use crate::passes::testing::{check, check_declines, check_narration};

const PASS: &str = "-opt-mode=speed -destroy-addr-hoisting";

#[test]
fn folds_into_a_load() {
    let sil = function(
        "@owned C",
        "bb0(%c : @owned $C):
          %slot = alloc_stack $C
          store %c to [init] %slot
          %x = load [copy] %slot
          %n = integer_literal $Builtin.Int1, 0
          destroy_addr %slot
          destroy_value %x
          dealloc_stack %slot",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%c : @owned $C):
          %slot = alloc_stack $C
          store %c to [init] %slot
        - %x = load [copy] %slot
        + %x = load [take] %slot
          %n = integer_literal $Builtin.Int1, 0
        - destroy_addr %slot
          destroy_value %x
          dealloc_stack %slot
          %done = tuple ()
          return %done
    "#]],
    );
    check_narration(
        PASS,
        &sil,
        expect![[r#"
        The value in `%slot` is destroyed by the `destroy_addr`, and each destroy may climb until it meets a use or a deinit barrier.
        The destroy of `%slot` climbs, and stops below the `load`, the last to need `%slot`.
        Copying out of `%slot` and then destroying it is a move, so the destroy folds into the `load`, now marked `[take]`.
    "#]],
    );
}

#[test]
fn barriers_hold_a_slot_by_the_rules_of_the_time() {
    let sil = function(
        "@owned C",
        "bb0(%c : @owned $C):
          %slot = alloc_stack $C
          store %c to [init] %slot
          call @barrier()
          destroy_addr %slot
          dealloc_stack %slot",
    );
    check_declines(PASS, &sil, "a deinit barrier");
    check(
        &format!("{PASS} -rules=before-85334"),
        &sil,
        expect![[r#"
        @f
          bb0(%c : @owned $C):
          %slot = alloc_stack $C
          store %c to [init] %slot
        + destroy_addr %slot
          apply %barrier5()
        - destroy_addr %slot
          dealloc_stack %slot
          %done = tuple ()
          return %done
    "#]],
    );
    check_declines(
        &format!("{PASS} -rules=before-60478"),
        &sil,
        "a deinit barrier",
    );
}

#[test]
fn barriers_always_hold_a_lexical_slot() {
    let sil = function(
        "@owned C",
        "bb0(%c : @owned $C):
          %slot = alloc_stack [lexical] $C
          store %c to [init] %slot
          call @barrier()
          destroy_addr %slot
          dealloc_stack %slot",
    );
    check_declines(
        &format!("{PASS} -rules=before-85334"),
        &sil,
        "a deinit barrier",
    );
}

#[test]
fn barriers_do_not_hold_an_eager_move_argument() {
    let sil = function(
        "@in C",
        "bb0(%x : @_eagerMove $*C):
          call @barrier()
          destroy_addr %x",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%x : @_eagerMove $*C):
        + destroy_addr %x
          apply %barrier3()
        - destroy_addr %x
          %done = tuple ()
          return %done
    "#]],
    );
}

#[test]
fn an_assignment_to_an_inout_splits() {
    let sil = function(
        "@inout C",
        "bb0(%x : $*C):
          %new = call @make()
          store %new to [assign] %x",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%x : $*C):
        + destroy_addr %x
          %new = apply %make3()
        - store %new to [assign] %x
        + store %new to [init] %x
          %done = tuple ()
          return %done
    "#]],
    );
    check_narration(
        PASS,
        &sil,
        expect![[r#"
        The value in `%x` is destroyed by the `store` that overwrites it, and each destroy may climb until it meets a use; for an `@inout` argument, deinit barriers do not count.
        An assignment destroys and then initializes, so the `store` splits in two, to let the destroy of `%x` climb.
        The destroy of `%x` climbs, and stops right below the definition of `%x`, with no use in between.
    "#]],
    );
}

#[test]
fn an_assignment_right_below_a_use_stays_whole() {
    let sil = function(
        "@inout C, @owned C",
        "bb0(%x : $*C, %new : @owned $C):
          read %x
          store %new to [assign] %x",
    );
    check_declines(PASS, &sil, "still destroyed by the `store`");
}

#[test]
fn splits_at_a_join_and_waits_for_a_sibling() {
    let sil = function(
        "@in C",
        "bb0(%x : $*C):
          cond_br undef, bb1, bb2
        bb1:
          read %x
          %n = integer_literal $Builtin.Int1, 0
          br bb3
        bb2:
          %m = integer_literal $Builtin.Int1, 1
          br bb3
        bb3:
          destroy_addr %x",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%x : $*C):
          cond_br undef, bb1, bb2
          bb1:
          apply undef(%x)
        + destroy_addr %x
          %n = integer_literal $Builtin.Int1, 0
          br bb3
          bb2:
        + destroy_addr %x
          %m = integer_literal $Builtin.Int1, 1
          br bb3
          bb3:
        - destroy_addr %x
          %done = tuple ()
          return %done
    "#]],
    );
    check_narration(
        PASS,
        &sil,
        expect![[r#"
        The value in `%x` is destroyed by the `destroy_addr` in `bb3`, and each destroy may climb until it meets a use or a deinit barrier.
        A destroy starts in `bb3`, and reaches the top, since nothing there holds it.
        A destroy can enter `bb1` from below, and would stop below the call to `undef` in `bb1`, the last to need `%x`.
        A destroy can enter `bb2` from below, and reaches the top, since nothing there holds it.
        No destroy of `%x` can enter `bb0`, because none reaches the top of its successor `bb1`.
        Paths join at `bb3`, so the destroy of `%x` splits: one goes up into each of `bb1` and `bb2`.
        The destroy of `%x` climbs, and stops below the call to `undef` in `bb1`, the last to need `%x`.
        The destroy of `%x` climbs, and stops at the top of its block, because another branch of `bb0` still needs `%x`.
    "#]],
    );
}

#[test]
fn merges_at_a_join() {
    let sil = function(
        "@in C",
        "bb0(%x : $*C):
          cond_br undef, bb1, bb2
        bb1:
          read %x
          br bb3
        bb2:
          read %x
          br bb3
        bb3:
          %n = integer_literal $Builtin.Int1, 0
          destroy_addr %x",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%x : $*C):
          cond_br undef, bb1, bb2
          bb1:
          apply undef(%x)
          br bb3
          bb2:
          apply undef(%x)
          br bb3
          bb3:
        + destroy_addr %x
          %n = integer_literal $Builtin.Int1, 0
        - destroy_addr %x
          %done = tuple ()
          return %done
    "#]],
    );
}

#[test]
fn stays_at_a_join_that_it_would_merge_back_to() {
    let sil = function(
        "@in C",
        "bb0(%x : $*C):
          cond_br undef, bb1, bb2
        bb1:
          read %x
          br bb3
        bb2:
          read %x
          br bb3
        bb3:
          destroy_addr %x",
    );
    check_declines(PASS, &sil, "at the top of `bb3`");
}

#[test]
fn climbs_over_an_empty_loop() {
    let sil = function(
        "@in C",
        "bb0(%x : $*C):
          read %x
          %n = integer_literal $Builtin.Int1, 0
          br bb1
        bb1:
          cond_br undef, bb2, bb3
        bb2:
          br bb1
        bb3:
          destroy_addr %x",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%x : $*C):
          apply undef(%x)
        + destroy_addr %x
          %n = integer_literal $Builtin.Int1, 0
          br bb1
          bb1:
          cond_br undef, bb2, bb3
          bb2:
          br bb1
          bb3:
        - destroy_addr %x
          %done = tuple ()
          return %done
    "#]],
    );
}

#[test]
fn does_not_enter_an_access() {
    let sil = function(
        "@in C, @inout C",
        "bb0(%x : $*C, %y : $*C):
          %access = begin_access [modify] [dynamic] %y
          read %x
          end_access %access
          destroy_addr %x",
    );
    check_declines(PASS, &sil, "inside the access");
}

#[test]
fn passes_a_whole_access() {
    let sil = function(
        "@in C, @inout C",
        "bb0(%x : $*C, %y : $*C):
          %access = begin_access [modify] [dynamic] %y
          end_access %access
          destroy_addr %x",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%x : $*C, %y : $*C):
        + destroy_addr %x
          %access = begin_access [modify] [dynamic] %y
          end_access %access
        - destroy_addr %x
          %done = tuple ()
          return %done
    "#]],
    );
}

#[test]
fn does_not_fold_into_a_read_access() {
    let sil = function(
        "@in C",
        "bb0(%x : $*C):
          %access = begin_access [read] [static] %x
          %c = load [copy] %access
          end_access %access
          destroy_addr %x
          destroy_value %c",
    );
    check_declines(PASS, &sil, "inside the access");
}

#[test]
fn folds_into_copies_of_every_field() {
    let sil = function(
        "@in Pair",
        "bb0(%x : $*Pair):
          %a = struct_element_addr %x, #Pair.a
          %b = struct_element_addr %x, #Pair.b
          %first = load [copy] %a
          %second = load [copy] %b
          destroy_addr %x
          destroy_value %first
          destroy_value %second",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%x : $*Pair):
          %a = struct_element_addr %x, #Pair.a
          %b = struct_element_addr %x, #Pair.b
        - %first = load [copy] %a
        - %second = load [copy] %b
        - destroy_addr %x
        + %first = load [take] %a
        + %second = load [take] %b
          destroy_value %first
          destroy_value %second
          %done = tuple ()
          return %done
    "#]],
    );
}

#[test]
fn does_not_fold_where_a_field_is_left() {
    let sil = function(
        "@in Pair",
        "bb0(%x : $*Pair):
          %a = struct_element_addr %x, #Pair.a
          %first = load [copy] %a
          %again = load [copy] %a
          destroy_addr %x
          destroy_value %first
          destroy_value %again",
    );
    check_declines(PASS, &sil, "stays below the `load`");
}

#[test]
fn keeps_debug_values_only_without_optimization() {
    let sil = function(
        "@in C",
        "bb0(%x : $*C):
          debug_value %x, let, name \"x\", expr op_deref
          destroy_addr %x",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%x : $*C):
        - debug_value %x, let, name "x", expr op_deref
          destroy_addr %x
          %done = tuple ()
          return %done
    "#]],
    );
    check_declines(
        &format!("{PASS} -opt-mode=none"),
        &sil,
        "below the `debug_value`",
    );
}

#[test]
fn declines_a_partial_destroy() {
    let sil = function(
        "@in Pair, @owned C",
        "bb0(%x : $*Pair, %c : @owned $C):
          %a = struct_element_addr %x, #Pair.a
          store %c to [assign] %a
          %n = integer_literal $Builtin.Int1, 0
          destroy_addr %x",
    );
    check_declines(PASS, &sil, "only a part");
}

#[test]
fn declines_a_borrow() {
    let sil = function(
        "@in C",
        "bb0(%x : $*C):
          %c = load_borrow %x
          end_borrow %c
          %n = integer_literal $Builtin.Int1, 0
          destroy_addr %x",
    );
    check_declines(PASS, &sil, "does not follow");
}

#[test]
fn declines_a_pointer_where_barriers_do_not_count() {
    let sil = function(
        "@inout C, @owned C",
        "bb0(%x : $*C, %c : @owned $C):
          %p = address_to_pointer %x to $Builtin.RawPointer
          apply undef(%p) : $(Builtin.RawPointer) -> ()
          call @barrier()
          store %c to [assign] %x",
    );
    check_declines(PASS, &sil, "receives a pointer");
}

#[test]
fn declines_a_noncopyable_value() {
    let sil = function(
        "@in File",
        "bb0(%x : $*File):
          %n = integer_literal $Builtin.Int1, 0
          destroy_addr %x",
    ) + "struct File: ~Copyable { var owner: C }";
    check_declines(PASS, &sil, "is noncopyable");
}

#[test]
fn does_not_split_a_copy_onto_itself() {
    let sil = function(
        "@inout C",
        "bb0(%x : $*C):
          %n = integer_literal $Builtin.Int1, 0
          copy_addr %x to %x
          read %x
          destroy_addr %x
          %new = call @make()
          store %new to [init] %x",
    );
    check_declines(PASS, &sil, "stays below");
}

#[test]
fn declines_a_variable_that_may_not_be_initialized() {
    let sil = function(
        "",
        "bb0:
          %slot = alloc_stack $C
          %x = mark_uninitialized [var] %slot
          destroy_addr %x
          dealloc_stack %slot",
    );
    check_declines(PASS, &sil.replace("canonical", "raw"), "not yet known");
}
