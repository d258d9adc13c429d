use expect_test::expect;

use crate::passes::memory::testing::function;
use crate::passes::testing::{check, check_declines, check_narration};

const PASS: &str = "-destroy-hoisting";

#[test]
fn passes_a_barrier_while_a_copy_lives() {
    let sil = function(
        "",
        "bb0:
          %c = call @make()
          %copy = copy_value %c
          call @use(%c)
          call @barrier()
          destroy_value %c
          call @take(%copy)",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0:
          %c = apply %make3()
          %copy = copy_value %c
          apply %use5(%c)
        + destroy_value %c
          apply %barrier6()
        - destroy_value %c
          apply %take8(%copy)
          %done = tuple ()
          return %done
    "#]],
    );
    check_narration(
        PASS,
        &sil,
        expect![[r#"
        At the `destroy_value`, a copy of `%c` is still alive in `%copy`, so no deinit can run there, and barriers need not hold the destroy.
        The destroy of `%c` climbs, and stops below the call to `use`, the last to need `%c`.
    "#]],
    );
}

#[test]
fn follows_a_copy_into_an_aggregate() {
    let sil = function(
        "",
        "bb0:
          %c = call @make()
          %copy = copy_value %c
          %some = enum $Optional<C>, #Optional.some!enumelt, %copy
          call @barrier()
          destroy_value %c
          destroy_value %some",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0:
          %c = apply %make3()
          %copy = copy_value %c
        + destroy_value %c
          %some = enum $Optional<C>, #Optional.some, %copy
          apply %barrier6()
        - destroy_value %c
          destroy_value %some
          %done = tuple ()
          return %done
    "#]],
    );
}

#[test]
fn moves_only_the_destroys_that_are_covered() {
    let sil = function(
        "",
        "bb0:
          %c = call @make()
          %copy = copy_value %c
          cond_br undef, bb1, bb2
        bb1:
          call @barrier()
          destroy_value %c
          call @take(%copy)
          br bb3
        bb2:
          call @take(%copy)
          call @barrier()
          destroy_value %c
          br bb3
        bb3:",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0:
          %c = apply %make3()
          %copy = copy_value %c
          cond_br undef, bb1, bb2
          bb1:
        + destroy_value %c
          apply %barrier7()
        - destroy_value %c
          apply %take9(%copy)
          br bb3
          bb2:
          apply %take12(%copy)
          apply %barrier13()
          destroy_value %c
          br bb3
          bb3:
          %done = tuple ()
          return %done
    "#]],
    );
}

#[test]
fn a_copy_in_memory_counts() {
    let sil = function(
        "@inout C",
        "bb0(%x : $*C):
          %c = call @make()
          %copy = copy_value %c
          store %copy to [assign] %x
          call @barrier()
          destroy_value %c",
    );
    check(
        PASS,
        &sil,
        expect![[r#"
        @f
          bb0(%x : $*C):
          %c = apply %make3()
          %copy = copy_value %c
        + destroy_value %c
          store %copy to [assign] %x
          apply %barrier6()
        - destroy_value %c
          %done = tuple ()
          return %done
    "#]],
    );
}

#[test]
fn declines_memory_that_may_change() {
    let sil = function(
        "@inout C",
        "bb0(%x : $*C):
          %c = call @make()
          %copy = copy_value %c
          store %copy to [assign] %x
          change %x
          destroy_value %c",
    );
    check_declines(PASS, &sil, "may remove the copy");
}

#[test]
fn declines_a_copy_that_dies_first() {
    let sil = function(
        "",
        "bb0:
          %c = call @make()
          %copy = copy_value %c
          call @take(%copy)
          call @barrier()
          destroy_value %c",
    );
    check_declines(PASS, &sil, "no copy is known to outlive it");
}

#[test]
fn declines_one_field_of_a_copy() {
    let sil = function(
        "@owned Pair",
        "bb0(%p : @_eagerMove @owned $Pair):
          %copy = copy_value %p
          (%a, %b) = destructure_struct %copy
          destroy_value %a
          destroy_value %p
          destroy_value %b",
    );
    check_declines(PASS, &sil, "no copy is known to outlive it");
}

#[test]
fn a_lexical_value_needs_a_lexical_copy() {
    let sil = function(
        "@owned C",
        "bb0(%c : @owned $C):
          %copy = copy_value %c
          call @barrier()
          destroy_value %c
          call @take(%copy)",
    );
    check_declines(PASS, &sil, "it is lexical");
}

#[test]
fn declines_an_escaped_pointer() {
    let sil = function(
        "",
        "bb0:
          %c = call @make()
          %copy = copy_value %c
          %u = unchecked_bitwise_cast %c to $Optional<C>
          call @barrier()
          destroy_value %c
          call @take(%copy)",
    );
    check_declines(PASS, &sil, "lets out a pointer");
}

#[test]
fn an_inout_argument_does_not_keep_a_lexical_value_alive() {
    let sil = function(
        "@owned C, @inout C",
        "bb0(%c : @owned $C, %x : $*C):
          %copy = copy_value %c
          store %copy to [assign] %x
          %new = call @make()
          destroy_value %c
          store %new to [assign] %x",
    );
    check_declines(PASS, &sil, "could die earlier");
}

#[test]
fn a_lexical_neighbour_in_a_tuple_does_not_keep_a_lexical_value_alive() {
    let sil = function(
        "@owned C, @owned C",
        "bb0(%c : @owned $C, %other : @owned $C):
          %copy = copy_value %c
          %both = tuple (%copy : $C, %other : $C)
          %new = call @make()
          destroy_value %c
          destroy_value %both
          destroy_value %new",
    );
    check_declines(PASS, &sil, "could die earlier");
}
