use super::*;

const MAY_THROW: &str = "bb0(%0 : @guaranteed $C):
    cond_br undef, bb1, bb2
    bb1:\n %1 = copy_value %0\n return %1
    bb2:\n throw undef : $any Error";
const THROWING: &str = "(@guaranteed C) -> (@owned C, @error any Error)";

#[test]
fn a_throw_branches_to_the_error_block() {
    let caller = "%c = call @make()
        try_apply %f(%c) : TYPE, normal bb1, error bb2
        bb1(%r : @owned $C):\n call @take(%r)\n br bb3
        bb2(%e : @owned $any Error):\n destroy_value %e\n br bb3
        bb3:\n destroy_value %c";
    check_inlined(
        &module(THROWING, MAY_THROW, caller),
        expect![[r#"
        @caller
          bb0(%self : @guaranteed $C):
        - %f = function_ref @callee
          %c = apply %make12()
        - try_apply %f(%c), normal bb1, error bb2
        - bb1(%r : @owned $C):
        - apply %take15(%r)
        + %14 = begin_borrow [lexical] %c
        + cond_br undef, bb4, bb5
        + bb4:
        + %15 = copy_value %14
        + end_borrow %14
        + apply %take15(%15)
          br bb3
        - bb2(%e : @owned $any Error):
        - destroy_value %e
        + bb5:
        + end_borrow %14
        + destroy_value undef
          br bb3
          bb3:
          destroy_value %c
          return undef
    "#]],
    );
}

#[test]
fn a_throw_from_a_nothrow_call_is_unreachable() {
    let caller = "%r = apply [nothrow] %f(%self) : TYPE\n call @take(%r)";
    check_inlined(
        &module(THROWING, MAY_THROW, caller),
        expect![[r#"
        @caller
          bb0(%self : @guaranteed $C):
        - %f = function_ref @callee
        - %r = apply [nothrow] %f(%self)
        - apply %take13(%r)
        + cond_br undef, bb2, bb3
        + bb2:
        + %6 = copy_value %self
        + apply %take13(%6)
          return undef
        + bb3:
        + unreachable
    "#]],
    );
}

#[test]
fn what_follows_a_callee_that_never_returns_goes() {
    let sil = module(
        "() -> @owned C",
        "bb0:\n unreachable",
        "%r = apply %f() : TYPE\n call @take(%r)",
    );
    check_inlined(
        &sil,
        expect![[r#"
        @caller
          bb0(%self : @guaranteed $C):
        - %f = function_ref @callee
        - %r = apply %f()
        - apply %take8(%r)
        - return undef
        + unreachable
    "#]],
    );
}

fn coroutine(caller: &str) -> String {
    let body = "bb0:
        %slot = alloc_stack $Int
        %0 = call @make()
        yield %0, resume bb1, unwind bb2
        bb1:\n call @take(%0)\n dealloc_stack %slot\n return undef : $()
        bb2:\n destroy_value %0\n dealloc_stack %slot\n unwind";
    let caller = format!("(%c, %token) = begin_apply %f() : TYPE\n{caller}");
    module("@yield_once () -> @yields @guaranteed C", body, &caller)
}

#[test]
fn the_callers_code_runs_where_a_coroutine_yields() {
    let caller = "call @use(%c)\n cond_br undef, bb1, bb2
        bb1:\n end_apply %token as $()\n br bb3\n bb2:\n abort_apply %token\n br bb3\n bb3:";
    check_inlined(
        &coroutine(caller),
        expect![[r#"
        @caller
          bb0(%self : @guaranteed $C):
        - %f = function_ref @callee
        - (%c, %token) = begin_apply %f()
        - apply %use18(%c)
        + %11 = alloc_stack $Int
        + %13 = apply %12()
        + %14 = begin_borrow %13
        + apply %use18(%14)
          cond_br undef, bb1, bb2
          bb1:
        - end_apply %token as $()
        + end_borrow %14
        + %16 = apply %15(%13)
        + dealloc_stack %11
          br bb3
          bb2:
        - abort_apply %token
        + end_borrow %14
        + destroy_value %13
        + dealloc_stack %11
          br bb3
          bb3:
          return undef
    "#]],
    );
}

#[test]
fn stack_nesting_is_repaired_after_a_coroutine() {
    let caller = "%mine = alloc_stack $C\n end_apply %token as $()\n dealloc_stack %mine";
    check_inlined(
        &coroutine(caller),
        expect![[r#"
            @caller
              bb0(%self : @guaranteed $C):
            - %f = function_ref @callee
            - (%c, %token) = begin_apply %f()
            + %7 = alloc_stack $Int
            + %9 = apply %8()
            + %10 = begin_borrow %9
              %mine = alloc_stack $C
            - end_apply %token as $()
            + end_borrow %10
            + %12 = apply %11(%9)
              dealloc_stack %mine
            + dealloc_stack %7
              return undef
        "#]],
    );
}

#[test]
fn a_coroutine_that_is_resumed_in_two_places_stays() {
    let caller = "cond_br undef, bb1, bb2
        bb1:\n end_apply %token as $()\n br bb3\n bb2:\n end_apply %token as $()\n br bb3\n bb3:";
    check_declines(INLINE, &coroutine(caller), "more than one `end_apply`");
}

#[test]
fn a_guaranteed_phi_names_the_callers_scope() {
    let body = "bb0(%0 : @_eagerMove @guaranteed $C):
        cond_br undef, bb1, bb2\n bb1:\n br bb3(%0)\n bb2:\n br bb3(%0)
        bb3(%1 : @guaranteed $C):\n %2 = borrowed %1 from (%0)\n call @use(%2)\n return undef : $()";
    let caller = "%cast = unchecked_ref_cast %self to $C\n apply %f(%cast) : TYPE";
    let text = inlined(INLINE, &module("(@guaranteed C) -> ()", body, caller));
    assert!(text.contains("from (%self"), "{text}");
}

fn without_ownership(sil: &str) -> String {
    sil.replace("[ossa] @caller", "@caller")
        .replace("%self : @guaranteed", "%self :")
}

#[test]
fn ownership_is_lowered_for_a_caller_that_has_none() {
    let body = "bb0(%0 : @guaranteed $C, %1 : $*Pair):
        %pair = load [copy] %1
        (%a, %b) = destructure_struct %pair
        %borrow = begin_borrow %a
        %field = ref_element_addr %borrow, #C.next
        store %b to [assign] %field
        end_borrow %borrow
        %some = enum $Optional<C>, #Optional.some!enumelt, %a
        switch_enum %some, case #Optional.none!enumelt: bb1, default bb2
        bb1:\n unreachable
        bb2(%same : @owned $Optional<C>):\n destroy_value %same\n return undef : $()";
    let sil = module(
        "(@guaranteed C, @inout Pair) -> ()",
        body,
        "apply %f(%self, undef) : TYPE",
    );
    check_inlined(
        &without_ownership(&sil),
        expect![[r#"
        @caller
          bb0(%self : $C):
        - %f = function_ref @callee
        - apply %f(%self, undef)
        + %4 = load undef
        + retain_value %4
        + %5 = struct_extract %4, #Pair.a
        + %6 = struct_extract %4, #Pair.b
        + %7 = ref_element_addr %5, #C.next
        + %8 = load %7
        + store %6 to %7
        + strong_release %8
        + %9 = enum $Optional<C>, #Optional.some, %5
        + switch_enum %9, case #Optional.none: bb2, default bb3
        + bb2:
        + unreachable
        + bb3:
        + release_value %9
          return undef
    "#]],
    );
}

#[test]
fn a_call_that_becomes_direct_is_inlined_too() {
    let inner = "@convention(thin) () -> ()";
    let sil = module(
        &format!("({inner}) -> ()"),
        &format!("bb0(%0 : ${inner}):\n apply %0() : ${inner}\n return undef : $()"),
        &format!("%g = function_ref @inner : ${inner}\n apply %f(%g) : TYPE"),
    ) + &format!(
        "sil [always_inline] [ossa] @inner : ${inner} {{\nbb0:\n call @barrier()\n return undef : $()\n}}\n"
    );
    check_inlined(
        &sil,
        expect![[r#"
        @caller
          bb0(%self : @guaranteed $C):
        - %f = function_ref @callee
        - %g = function_ref @inner
        - apply %f(%g)
        + %7 = apply %6()
          return undef
    "#]],
    );
}
