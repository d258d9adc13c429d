use expect_test::expect;

use crate::passes::memory::testing::function;
use crate::passes::testing::{check, check_declines, check_narration};

const PASS: &str = "-temp-rvalue-elimination";

#[test]
fn readers_read_the_source() {
    let sil = function(
        "@in_guaranteed C",
        "bb0(%x : $*C):
          %t = alloc_stack $C
          copy_addr %x to [init] %t
          read %t
          destroy_addr %t
          dealloc_stack %t",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%x : $*C):
        - %t = alloc_stack $C
        - copy_addr %x to [init] %t
        - apply undef(%t)
        - destroy_addr %t
        - dealloc_stack %t
        + apply undef(%x)
          %done = tuple ()
          return %done
    "#]],
    );
    check_narration(
        PASS,
        &sil,
        expect![[r#"
        The slot `%t` holds a copy of `%x` and is only read, for the last time by the call to `undef`.
        Nothing can change `%x` between the copy and the call to `undef`, so it can stand in for `%t`.
        The slot `%t` and its copy are removed, and its readers read `%x` itself.
    "#]],
    );
}

#[test]
fn a_load_and_store_are_a_copy() {
    let sil = function(
        "@inout C",
        "bb0(%x : $*C):
          %v = load [copy] %x
          %t = alloc_stack $C
          store %v to [init] %t
          read %t
          destroy_addr %t
          dealloc_stack %t",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%x : $*C):
        - %v = load [copy] %x
        - %t = alloc_stack $C
        - store %v to [init] %t
        - apply undef(%t)
        - destroy_addr %t
        - dealloc_stack %t
        + apply undef(%x)
          %done = tuple ()
          return %done
    "#]],
    );
}

#[test]
fn a_take_from_the_copy_becomes_a_copy() {
    let sil = function(
        "@inout C",
        "bb0(%x : $*C):
          %t = alloc_stack $C
          copy_addr %x to [init] %t
          %v = load [take] %t
          dealloc_stack %t
          destroy_value %v",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%x : $*C):
        - %t = alloc_stack $C
        - copy_addr %x to [init] %t
        - %v = load [take] %t
        - dealloc_stack %t
        + %v = load [copy] %x
          destroy_value %v
          %done = tuple ()
          return %done
    "#]],
    );
}

#[test]
fn a_moved_value_is_consumed_from_the_source() {
    let sil = function(
        "@in C",
        "bb0(%x : $*C):
          %t = alloc_stack $C
          copy_addr [take] %x to [init] %t
          apply undef(%t) : $(@in C) -> ()
          dealloc_stack %t",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%x : $*C):
        - %t = alloc_stack $C
        - copy_addr [take] %x to [init] %t
        - apply undef(%t)
        - dealloc_stack %t
        + apply undef(%x)
          %done = tuple ()
          return %done
    "#]],
    );
}

#[test]
fn a_copy_is_not_consumed_from_the_source() {
    let sil = function(
        "@inout C",
        "bb0(%x : $*C):
          %t = alloc_stack $C
          copy_addr %x to [init] %t
          apply undef(%t) : $(@in C) -> ()
          dealloc_stack %t",
    );
    check_declines(PASS, &sil, "consumes its value");
}

#[test]
fn a_moved_value_dies_before_the_source_is_reused() {
    let sil = function(
        "@inout C, @owned C",
        "bb0(%x : $*C, %c : @owned $C):
          %t = alloc_stack $C
          copy_addr [take] %x to [init] %t
          read %t
          store %c to [init] %x
          destroy_addr %t
          dealloc_stack %t",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%x : $*C, %c : @owned $C):
        - %t = alloc_stack $C
        - copy_addr [take] %x to [init] %t
        - apply undef(%t)
        + apply undef(%x)
        + destroy_addr %x
          store %c to [init] %x
        - destroy_addr %t
        - dealloc_stack %t
          %done = tuple ()
          return %done
    "#]],
    );
}

#[test]
fn a_moved_value_does_not_die_before_a_barrier() {
    let sil = function(
        "@inout C, @owned C",
        "bb0(%x : $*C, %c : @owned $C):
          %t = alloc_stack $C
          copy_addr [take] %x to [init] %t
          store %c to [init] %x
          call @barrier()
          destroy_addr %t
          dealloc_stack %t",
    );
    check_declines(PASS, &sil, "cannot move above");
}

#[test]
fn a_read_access_is_extended() {
    let sil = function(
        "@inout C",
        "bb0(%x : $*C):
          %t = alloc_stack $C
          %a = begin_access [read] [static] %x
          copy_addr %a to [init] %t
          end_access %a
          read %t
          destroy_addr %t
          dealloc_stack %t",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%x : $*C):
        - %t = alloc_stack $C
          %a = begin_access [read] [static] %x
        - copy_addr %a to [init] %t
        + apply undef(%a)
          end_access %a
        - apply undef(%t)
        - destroy_addr %t
        - dealloc_stack %t
          %done = tuple ()
          return %done
    "#]],
    );
}

#[test]
fn an_access_is_not_extended_over_another() {
    let sil = function(
        "@inout C, @inout C",
        "bb0(%x : $*C, %y : $*C):
          %t = alloc_stack $C
          %a = begin_access [read] [static] %x
          copy_addr %a to [init] %t
          end_access %a
          %b = begin_access [read] [static] %y
          read %t
          end_access %b
          destroy_addr %t
          dealloc_stack %t",
    );
    check_declines(PASS, &sil, "cannot be extended");
}

#[test]
fn a_copy_back_goes_too() {
    let sil = function(
        "@inout C",
        "bb0(%x : $*C):
          %t = alloc_stack $C
          copy_addr %x to [init] %t
          copy_addr [take] %t to %x
          dealloc_stack %t",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%x : $*C):
        - %t = alloc_stack $C
        - copy_addr %x to [init] %t
        - copy_addr [take] %t to %x
        - dealloc_stack %t
          %done = tuple ()
          return %done
    "#]],
    );
}

#[test]
fn a_debug_value_does_not_outlive_the_source() {
    let sil = function(
        "@in C",
        "bb0(%x : $*C):
          %t = alloc_stack $C
          copy_addr %x to [init] %t
          read %t
          destroy_addr %x
          debug_value %t, let, name \"t\", expr op_deref
          destroy_addr %t
          dealloc_stack %t",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%x : $*C):
        - %t = alloc_stack $C
        - copy_addr %x to [init] %t
        - apply undef(%t)
        + apply undef(%x)
          destroy_addr %x
        - debug_value %t, let, name "t", expr op_deref
        - destroy_addr %t
        - dealloc_stack %t
          %done = tuple ()
          return %done
    "#]],
    );
}

#[test]
fn a_lexical_copy_of_a_guaranteed_argument() {
    let sil = function(
        "@in_guaranteed C",
        "bb0(%x : $*C):
          %t = alloc_stack [lexical] $C
          copy_addr %x to [init] %t
          read %t
          destroy_addr %t
          dealloc_stack %t",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%x : $*C):
        - %t = alloc_stack [lexical] $C
        - copy_addr %x to [init] %t
        - apply undef(%t)
        - destroy_addr %t
        - dealloc_stack %t
        + apply undef(%x)
          %done = tuple ()
          return %done
    "#]],
    );
    check_declines(
        &format!("{PASS} -rules=before-60478"),
        &sil,
        "never remove a lexical",
    );
}

#[test]
fn a_lexical_copy_needs_a_lexical_source() {
    let sil = function(
        "@in_guaranteed C",
        "bb0(%x : @_eagerMove $*C):
          %t = alloc_stack [lexical] $C
          copy_addr %x to [init] %t
          read %t
          destroy_addr %t
          dealloc_stack %t",
    );
    check_declines(PASS, &sil, "it is lexical and `%x` is not");
}

#[test]
fn a_lexical_copy_outlives_a_source_that_changes_above_a_barrier() {
    let sil = function(
        "@inout C",
        "bb0(%x : $*C):
          %new = call @make()
          %t = alloc_stack [lexical] $C
          copy_addr %x to [init] %t
          store %new to [assign] %x
          call @barrier()
          destroy_addr %t
          dealloc_stack %t",
    );
    check_declines(PASS, &sil, "could then die before a deinit barrier");
}

#[test]
fn declines_a_changed_source() {
    let sil = function(
        "@inout C",
        "bb0(%x : $*C):
          %t = alloc_stack $C
          copy_addr %x to [init] %t
          change %x
          read %t
          destroy_addr %t
          dealloc_stack %t",
    );
    check_declines(PASS, &sil, "may change `%x`");
}

#[test]
fn declines_a_changed_copy() {
    let sil = function(
        "@inout C",
        "bb0(%x : $*C):
          %t = alloc_stack $C
          copy_addr %x to [init] %t
          change %t
          destroy_addr %t
          dealloc_stack %t",
    );
    check_declines(PASS, &sil, "may write to it");
}

#[test]
fn declines_a_read_in_another_block() {
    let sil = function(
        "@in_guaranteed C",
        "bb0(%x : $*C):
          %t = alloc_stack $C
          copy_addr %x to [init] %t
          br bb1
        bb1:
          read %t
          destroy_addr %t
          dealloc_stack %t",
    );
    check_declines(PASS, &sil, "only within the block");
}

#[test]
fn declines_a_take_of_one_field() {
    let sil = function(
        "@in Pair",
        "bb0(%x : $*Pair):
          %t = alloc_stack $Pair
          copy_addr [take] %x to [init] %t
          %a = struct_element_addr %t, #Pair.a
          %b = struct_element_addr %t, #Pair.b
          destroy_addr %a
          destroy_addr %b
          dealloc_stack %t",
    );
    check_declines(PASS, &sil, "only a part");
}

#[test]
fn declines_a_borrow_that_outlasts_the_source() {
    let sil = function(
        "@inout C",
        "bb0(%x : $*C):
          %t = alloc_stack $C
          copy_addr %x to [init] %t
          %b = load_borrow %t
          change %x
          end_borrow %b
          destroy_addr %t
          dealloc_stack %t",
    );
    check_declines(PASS, &sil, "may change `%x`");
}

#[test]
fn declines_a_property_whose_borrow_ends() {
    let sil = function(
        "@owned C",
        "bb0(%c : @owned $C):
          %b = begin_borrow %c
          %x = ref_element_addr %b, #C.next
          %t = alloc_stack $C
          copy_addr %x to [init] %t
          end_borrow %b
          %v = load [copy] %t
          destroy_value %v
          destroy_value %c
          destroy_addr %t
          dealloc_stack %t",
    );
    check_declines(PASS, &sil, "ends a scope");
}
