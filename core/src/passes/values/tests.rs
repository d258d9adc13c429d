//! Mandatory destroy hoisting, and the climb that both passes share.

use expect_test::{Expect, expect};

use crate::passes::testing;

const HOIST: &str = "-mandatory-destroy-hoisting";

/// An `[ossa]` function around `body`, whose last block lacks only its return.
pub fn function(parameters: &str, body: &str) -> String {
    format!(
        "sil [ossa] @f : $@convention(thin) ({parameters}) -> () {{{body}\n%end = tuple ()\nreturn %end\n}}\n"
    )
}

fn check(parameters: &str, body: &str, expected: Expect) {
    testing::check(HOIST, &function(parameters, body), expected);
}

fn declines(parameters: &str, body: &str, reason: &str) {
    testing::check_declines(HOIST, &function(parameters, body), reason);
}

#[test]
fn passes_a_barrier_and_stops_at_the_last_use() {
    let body = "
        bb0:
          %v = call @make()
          call @use(%v)
          call @barrier()
          destroy_value %v";
    check(
        "",
        body,
        expect![[r#"
        @f
          bb0:
          %v = apply %make2()
          apply %use3(%v)
        + destroy_value %v
          apply %barrier4()
        - destroy_value %v
          %end = tuple ()
          return %end
    "#]],
    );
}

#[test]
fn splits_at_a_join_and_merges_at_a_branch() {
    let body = "
        bb0:
          %v = call @make()
          call @use(%v)
          cond_br undef, bb1, bb2
        bb1:
          call @barrier()
          br bb3
        bb2:
          br bb3
        bb3:
          call @barrier()
          destroy_value %v";
    testing::check_narration(
        HOIST,
        &function("", body),
        expect![[r#"
        `%v` is not lexical, so it has to live only as far as its last use on each path.
        Nothing above it in `bb3` needs `%v`, so its destroy climbs to the top.
        Paths join at `bb3`, so the destroy of `%v` splits: one goes up into each of `bb1` and `bb2`.
        Nothing above it in `bb1` needs `%v`, so its destroy climbs to the top.
        No branch needs `%v` now, so the destroys in `bb1` and `bb2` merge into one in `bb0`.
        The destroy of `%v` stops below the call to `use` in `bb0`, the last to need `%v`.
    "#]],
    );
}

#[test]
fn stays_below_a_loop_that_uses_the_value_and_leaps_one_that_does_not() {
    let body = "
        bb0:
          %used = call @make()
          %idle = call @make()
          br bb1
        bb1:
          call @use(%used)
          cond_br undef, bb2, bb3
        bb2:
          br bb1
        bb3:
          call @barrier()
          destroy_value %used
          destroy_value %idle";
    check(
        "",
        body,
        expect![[r#"
        @f
          bb0:
          %used = apply %make2()
          %idle = apply %make3()
        + destroy_value %idle
          br bb1
          bb1:
          apply %use6(%used)
          cond_br undef, bb2, bb3
          bb2:
          br bb1
          bb3:
        + destroy_value %used
          apply %barrier11()
        - destroy_value %used
        - destroy_value %idle
          %end = tuple ()
          return %end
    "#]],
    );
}

#[test]
fn waits_for_borrows_and_the_addresses_inside_them() {
    let body = "
        bb0:
          %v = call @make()
          %b = begin_borrow %v
          %field = ref_element_addr %b, #C.next
          %next = load [copy] %field
          end_borrow %b
          call @take(%next)
          destroy_value %v";
    check(
        "",
        body,
        expect![[r#"
        @f
          bb0:
          %v = apply %make2()
          %b = begin_borrow %v
          %field = ref_element_addr %b, #C.next
          %next = load [copy] %field
          end_borrow %b
        + destroy_value %v
          apply %take7(%next)
        - destroy_value %v
          %end = tuple ()
          return %end
    "#]],
    );
}

#[test]
fn does_not_enter_an_access_even_through_another() {
    let body = "
        bb0(%a : $*C, %b : $*C):
          %v = call @make()
          %first = begin_access [read] [dynamic] %a
          call @use(%v)
          %second = begin_access [read] [dynamic] %b
          end_access %first
          end_access %second
          %third = begin_access [read] [dynamic] %a
          end_access %third
          destroy_value %v";
    check(
        "@inout C, @inout C",
        body,
        expect![[r#"
        @f
          bb0(%a : $*C, %b : $*C):
          %v = apply %make2()
          %first = begin_access [read] [dynamic] %a
          apply %use4(%v)
          %second = begin_access [read] [dynamic] %b
          end_access %first
          end_access %second
        + destroy_value %v
          %third = begin_access [read] [dynamic] %a
          end_access %third
        - destroy_value %v
          %end = tuple ()
          return %end
    "#]],
    );
}

#[test]
fn adds_no_destroy_to_a_dead_end_that_had_none() {
    let body = "
        bb0:
          %v = call @make()
          cond_br undef, bb1, bb2
        bb1:
          unreachable
        bb2:
          call @use(%v)
          call @barrier()
          destroy_value %v";
    check(
        "",
        body,
        expect![[r#"
        @f
          bb0:
          %v = apply %make2()
          cond_br undef, bb1, bb2
          bb1:
          unreachable
          bb2:
          apply %use7(%v)
        + destroy_value %v
          apply %barrier8()
        - destroy_value %v
          %end = tuple ()
          return %end
    "#]],
    );
}

#[test]
fn hoists_an_eager_move_argument() {
    let body = "
        bb0(%text : @owned $String, %c : @_eagerMove @owned $C):
          call @barrier()
          destroy_value %text
          destroy_value %c";
    check(
        "@owned String, @owned C",
        body,
        expect![[r#"
        @f
          bb0(%text : @owned $String, %c : @_eagerMove @owned $C):
        + destroy_value %c
        + destroy_value %text
          apply %barrier2()
        - destroy_value %text
        - destroy_value %c
          %end = tuple ()
          return %end
    "#]],
    );
}

#[test]
fn leaves_lexical_values_and_what_takes_over_from_them() {
    let ending = |definition: &str| {
        format!("\nbb0(%0 : @owned $C):\n{definition}\ncall @barrier()\ndestroy_value %v")
    };
    declines(
        "@owned C",
        &ending("%v = move_value [lexical] %0"),
        "`%v` is lexical",
    );
    declines(
        "@owned C",
        &ending("%v = move_value %0"),
        "takes over from the lexical `%0`",
    );
    declines(
        "@owned C",
        &ending("%v = enum $Optional<C>, #Optional.some!enumelt, %0"),
        "takes over from the lexical `%0`",
    );
}

#[test]
fn leaves_what_it_cannot_prove() {
    let made = |ty: &str| {
        format!(
            "\nbb0:\n%v = apply undef() : $@convention(thin) () -> @owned {ty}\ncall @barrier()\ndestroy_value %v"
        )
    };
    declines(
        "",
        &made("Stranger"),
        "`Stranger`, the type of `%v`, is not declared",
    );
    let noncopyable = format!(
        "struct File : ~Copyable {{}}\n{}",
        function("", &made("File"))
    );
    testing::check_declines(HOIST, &noncopyable, "is noncopyable");
    let escaping = "
        bb0:
          %v = call @make()
          %raw = unchecked_bitwise_cast %v to $Builtin.NativeObject
          call @barrier()
          destroy_value %v";
    declines("", escaping, "cannot follow");
    declines(
        "",
        &escaping.replace("unchecked_bitwise_cast", "from_a_later_swift"),
        "cannot follow",
    );
}

#[test]
fn leaves_a_function_of_another_module() {
    let local = function(
        "",
        "\nbb0:\n%v = call @make()\ncall @barrier()\ndestroy_value %v",
    );
    testing::check_declines(
        HOIST,
        &local.replace("sil [ossa]", "sil public_external [ossa]"),
        "another module",
    );
}

#[test]
fn skips_an_invalid_function_and_says_so() {
    let module = testing::read(&function("", "\nbb0:\n%leaked = call @make()"));
    let (mut optimizer, settings) = (
        crate::passes::Optimizer::new(module),
        testing::settings(HOIST),
    );
    let traces = optimizer.run(&super::PASSES[0], &settings, |_| true);
    assert!(
        traces[0].1[0]
            .sentence
            .starts_with("The pass skips this function because it is not valid")
    );
}

#[test]
fn keeps_the_destroy_when_a_part_of_unknown_type_is_used_after_it() {
    let body = "
        bb0(%0 : @guaranteed $Stranger):
          %v = copy_value %0
          %b = begin_borrow %v
          %part = struct_extract %b, #Stranger.flag
          end_borrow %b
          destroy_value %v
          %bit = struct_extract %part, #Bool._value";
    declines("@guaranteed Stranger", body, "used below its destroy");
}
