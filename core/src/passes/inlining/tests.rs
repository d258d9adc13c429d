use expect_test::{Expect, expect};

use crate::passes::testing::{check, check_declines, check_narration, read, run, settings};
use crate::syntax::print_function;

const INLINE: &str = "-opt-mode=speed -always-inline";

/// `@callee` has this type. In the caller, `%f` refers to it and `TYPE` stands for that type.
fn module(ty: &str, callee: &str, caller: &str) -> String {
    let ty = format!("$@convention(thin) {ty}");
    format!(
        "sil [always_inline] [ossa] @callee : {ty} {{\n{callee}\n}}
        sil [ossa] @caller : $@convention(thin) (@guaranteed C) -> () {{
        bb0(%self : @guaranteed $C):
        %f = function_ref @callee : {ty}\n{}\n return undef : $()\n}}\n",
        caller.replace("TYPE", &ty)
    )
}

fn borrowing(parameter: &str) -> String {
    module(
        "(@guaranteed C) -> ()",
        &format!("bb0(%0 : {parameter} $C):\n call @use(%0)\n return undef : $()"),
        "%c = call @make()\n apply %f(%c) : TYPE\n destroy_value %c",
    )
}

fn passing_a_slot(convention: &str) -> String {
    module(
        &format!("({convention} C) -> ()"),
        "bb0(%0 : $*C):\n call @barrier()\n return undef : $()",
        "%slot = alloc_stack $Pair
        %a = copy_value %self
        %b = copy_value %self
        %pair = struct $Pair (%a, %b)
        store %pair to [init] %slot
        %field = struct_element_addr %slot, #Pair.a
        apply %f(%field) : TYPE
        destroy_addr %slot
        dealloc_stack %slot",
    )
}

fn inlined(flags: &str, sil: &str) -> String {
    let (module, _) = run(read(sil), &settings(flags));
    print_function(module.func(module.function_named("caller").unwrap()))
}

fn check_inlined(sil: &str, expected: Expect) {
    check(INLINE, sil, expected);
}

#[test]
fn a_guaranteed_argument_gets_a_lexical_borrow() {
    check_inlined(
        &borrowing("@guaranteed"),
        expect![[r#"
        @caller
          bb0(%self : @guaranteed $C):
        - %f = function_ref @callee
          %c = apply %make8()
        - apply %f(%c)
        + %7 = begin_borrow [lexical] %c
        + %9 = apply %8(%7)
        + end_borrow %7
          destroy_value %c
          return undef
    "#]],
    );
    check_narration(
        INLINE,
        &borrowing("@guaranteed"),
        expect![[r#"
        `callee` is marked always-inline, so its body will replace this call.
        `callee` keeps its parameter alive past deinit barriers and `%c` is not lexical, so a lexical borrow holds it for the whole body.
        The body of `callee` takes the call's place.
        Nothing needs `%f` any more, so it goes.
    "#]],
    );
}

#[test]
fn an_eager_move_parameter_gets_a_plain_borrow() {
    let text = inlined(INLINE, &borrowing("@_eagerMove @guaranteed"));
    assert!(text.contains("begin_borrow %c"), "{text}");
}

#[test]
fn a_lexical_argument_needs_no_mark() {
    let sil = borrowing("@guaranteed").replace("%f(%c)", "%f(%self)");
    assert!(!inlined(INLINE, &sil).contains("begin_borrow"));
}

#[test]
fn an_owned_argument_gets_a_lexical_move() {
    let sil = module(
        "(@owned C) -> @owned C",
        "bb0(%0 : @owned $C):\n return %0",
        "%c = copy_value %self\n %r = apply %f(%c) : TYPE\n call @take(%r)",
    );
    check_inlined(
        &sil,
        expect![[r#"
        @caller
          bb0(%self : @guaranteed $C):
        - %f = function_ref @callee
          %c = copy_value %self
        - %r = apply %f(%c)
        - apply %take9(%r)
        + %7 = move_value [lexical] %c
        + apply %take9(%7)
          return undef
    "#]],
    );
}

#[test]
fn a_passed_slot_becomes_lexical_unless_it_is_inout() {
    for (convention, is_marked) in [
        ("@in_guaranteed", true),
        ("@inout_aliasable", true),
        ("@inout", false),
    ] {
        let text = inlined(INLINE, &passing_a_slot(convention));
        assert_eq!(text.contains("alloc_stack [lexical]"), is_marked, "{text}");
    }
}

#[test]
fn no_slot_is_marked_before_60478() {
    let flags = format!("-rules=before-60478 {INLINE}");
    let text = inlined(&flags, &passing_a_slot("@in_guaranteed"));
    assert!(
        !text.contains("[lexical]") && !text.contains("@callee"),
        "{text}"
    );
}

#[test]
fn arguments_that_the_body_ignores_go() {
    let sil = module(
        "(Int) -> ()",
        "bb0(%0 : $Int):\n return undef : $()",
        "%bits = integer_literal $Builtin.Int64, 1\n %n = struct $Int (%bits)\n apply %f(%n) : TYPE",
    );
    check_inlined(
        &sil,
        expect![[r#"
        @caller
          bb0(%self : @guaranteed $C):
        - %f = function_ref @callee
        - %bits = integer_literal $Builtin.Int64, 1
        - %n = struct $Int (%bits)
        - apply %f(%n)
          return undef
    "#]],
    );
}

#[test]
fn a_variable_outlives_the_argument_that_goes() {
    let sil = module(
        "((Int, Builtin.Int1)) -> ()",
        "bb0(%0 : $(Int, Builtin.Int1)):\n debug_value %0, let, name \"x\"\n return undef : $()",
        "%bits = integer_literal $Builtin.Int64, 3
        %n = struct $Int (%bits)
        %true = integer_literal $Builtin.Int1, -1
        %both = tuple (%n, %true)
        apply %f(%both) : TYPE",
    );
    check_inlined(
        &sil,
        expect![[r#"
        @caller
          bb0(%self : @guaranteed $C):
        - %f = function_ref @callee
        - %bits = integer_literal $Builtin.Int64, 3
        - %n = struct $Int (%bits)
        - %true = integer_literal $Builtin.Int1, -1
        - %both = tuple (%n, %true)
        - apply %f(%both)
        + debug_value undef, let, name "x", type $(Int, Builtin.Int1), expr op_constu:3:op_tuple_fragment:$(Int, Builtin.Int1):0:op_fragment:#Int._value
        + debug_value undef, let, name "x", type $(Int, Builtin.Int1), expr op_consts:1:op_tuple_fragment:$(Int, Builtin.Int1):1
          return undef
    "#]],
    );
}

#[test]
fn generic_arguments_take_the_form_that_values_have() {
    let body = "bb0:\n %0 = alloc_stack $Optional<T>\n %1 = metatype $@thick T.Type
        dealloc_stack %0\n return undef : $()";
    let calls = "apply %f<C>() : TYPE\n apply %f<C.Type>() : TYPE\n apply %f<(Int) -> C>() : TYPE";
    check_inlined(
        &module("<T> () -> ()", body, calls),
        expect![[r#"
        @caller
          bb0(%self : @guaranteed $C):
        - %f = function_ref @callee
        - apply %f<C>()
        - apply %f<C.Type>()
        - apply %f<(Int) -> C>()
        + %10 = alloc_stack $Optional<C>
        + %11 = metatype $@thick C.Type
        + dealloc_stack %10
        + %8 = alloc_stack $Optional<@thick C.Type>
        + %9 = metatype $@thick C.Type.Type
        + dealloc_stack %8
        + %6 = alloc_stack $Optional<@callee_guaranteed @substituted <τ_0_0, τ_0_1> (@in_guaranteed τ_0_0) -> @out τ_0_1 for <Int, C>>
        + %7 = metatype $@thick ((Int) -> C).Type
        + dealloc_stack %6
          return undef
    "#]],
    );
}

#[test]
fn a_witness_table_gives_an_associated_type() {
    let body = "bb0:\n %0 = alloc_stack $T.Part\n dealloc_stack %0\n return undef : $()";
    let sil = module("<T where T : P> () -> ()", body, "apply %f<C>() : TYPE")
        + "protocol P { associatedtype Part }
        sil_witness_table C: P module main {\n associated_type Part: Pair\n}\n";
    assert!(inlined(INLINE, &sil).contains("alloc_stack $Pair"));
}

#[test]
fn a_cast_between_classes_leaves_memory() {
    let cast = |consumption: &str| {
        let destroy = |is_left| if is_left { "destroy_addr %0" } else { "" };
        let body = format!(
            "bb0(%0 : $*T):\n %1 = alloc_stack $U
            checked_cast_addr_br {consumption} T in %0 to U in %1, bb1, bb2
            bb1:\n destroy_addr %1\n {}\n br bb3\n bb2:\n {}\n br bb3
            bb3:\n dealloc_stack %1\n return undef : $()",
            destroy(consumption == "copy_on_success"),
            destroy(consumption != "take_always"),
        );
        let caller = "%slot = alloc_stack $C\n %c = copy_value %self\n store %c to [init] %slot
            apply %f<C, D>(%slot) : TYPE\n dealloc_stack %slot";
        module("<T, U> (@in T) -> ()", &body, caller) + "class D : C {}\n"
    };
    for consumption in ["take_always", "take_on_success", "copy_on_success"] {
        let text = inlined(INLINE, &cast(consumption));
        assert!(text.contains("checked_cast_br C in"), "{text}");
    }
}

#[test]
fn each_copy_opens_a_type_of_its_own() {
    let body = r#"bb0(%0 : @guaranteed $any P):
        %1 = open_existential_ref %0 to $@opened("00000000-0000-0000-0000-000000000001", any P) Self
        return undef : $()"#;
    let calls = "%p = init_existential_ref %self : $C : $C, $any P\n apply %f(%p) : TYPE\n apply %f(%p) : TYPE";
    let sil = module("(@guaranteed any P) -> ()", body, calls) + "protocol P : AnyObject {}\n";
    let text = inlined(INLINE, &sil);
    let names: Vec<_> = text.split('"').skip(1).step_by(2).collect();
    assert!(names.len() == 2 && names[0] != names[1], "{text}");
}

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

#[test]
fn attributes_can_forbid_it() {
    let sil = borrowing("@guaranteed");
    check_declines("-always-inline", &sil, "not being optimized");
    for (old, new, reason) in [
        ("[ossa] @callee", "[Onone] [ossa] @callee", "`[Onone]`"),
        ("[ossa] @callee", "[readonly] [ossa] @callee", "only later"),
        (
            "[ossa] @callee",
            "[_semantics \"array.get_count\"] [ossa] @callee",
            "only later",
        ),
        (
            "[ossa] @caller",
            "[serialized] [ossa] @caller",
            "other modules",
        ),
    ] {
        check_declines(INLINE, &sil.replace(old, new), reason);
    }
    check_declines(
        INLINE,
        &borrowing("").replace("[ossa] @callee", "@callee"),
        "not in OSSA",
    );
}

#[test]
fn what_cannot_be_copied_faithfully_stays() {
    for (line, reason) in [
        ("an_instruction_from_the_future", "does not say enough"),
        (
            "%0 = metatype $@thick @dynamic_self C.Type",
            "dynamic `Self`",
        ),
    ] {
        let sil = module(
            "() -> ()",
            &format!("bb0:\n {line}\n return undef : $()"),
            "apply %f() : TYPE",
        );
        check_declines(INLINE, &sil, reason);
    }
}

/// Function `n` is always-inline, and calls those in `calls(n)`.
fn call_graph(functions: usize, calls: impl Fn(usize) -> Vec<usize>) -> String {
    let ty = "$@convention(thin) () -> ()";
    let function = |number| {
        let calls = calls(number).into_iter().enumerate();
        let calls = calls.map(|(at, callee)| {
            format!("%{at} = function_ref @f{callee} : {ty}\n apply %{at}() : {ty}\n")
        });
        let calls: String = calls.collect();
        format!(
            "sil [always_inline] @f{number} : {ty} {{\nbb0:\n{calls} %r = tuple ()\n return %r\n}}\n"
        )
    };
    (0..functions).map(function).collect()
}

fn narration(sil: &str, function: &str) -> String {
    let (mut optimizer, settings) = (crate::passes::Optimizer::new(read(sil)), settings(INLINE));
    let id = optimizer.module.function_named(function);
    let traces = optimizer.run(&super::PASSES[0], &settings, |each| Some(each) == id);
    traces[0]
        .1
        .iter()
        .map(|step| step.sentence.as_str())
        .collect()
}

#[test]
fn recursion_is_refused() {
    check_declines(INLINE, &call_graph(2, |_| vec![0]), "calls itself");
    let mutual = call_graph(2, |number| vec![1 - number]);
    assert!(narration(&mutual, "f0").contains("calls itself"));
}

#[test]
fn growth_stops_at_the_limit() {
    let doubling = call_graph(17, |number| {
        number.checked_sub(1).map_or(vec![], |below| vec![below; 2])
    });
    assert!(narration(&doubling, "f15").contains("past the limit of 20000"));
}

#[test]
fn an_invalid_callee_is_never_inlined() {
    let leaking = module(
        "() -> ()",
        "bb0:\n %0 = call @make()\n return undef : $()",
        "apply %f() : TYPE",
    );
    assert!(narration(&leaking, "caller").contains("the callee is not valid"));
}
