mod control_flow;
mod refusals;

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
