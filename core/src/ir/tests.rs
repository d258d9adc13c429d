use expect_test::{Expect, expect};

use super::{Edit, Func, Module, Opcode};
use crate::passes::testing;
use crate::syntax::Detail;

fn read(ty: &str, body: &str) -> Module {
    testing::read(&format!(
        "sil [ossa] @f : $@convention(thin) {ty} {{\n{body}\n  unreachable\n}}"
    ))
}

fn only(module: &Module) -> Func<'_> {
    module.func(module.function_named("f").unwrap())
}

/// Expects the type and ownership of each result.
fn check_inferred(ty: &str, body: &str, expected: Expect) {
    let module = read(ty, body);
    let func = only(&module);
    let results = func
        .all_insts()
        .flat_map(|inst| func.body()[inst].results.clone());
    let lines = results.map(|value| {
        format!(
            "{} {} {:?}\n",
            func.value_name(value),
            func.types().display(func.ty(value)),
            func.ownership(value)
        )
    });
    expected.assert_eq(&lines.collect::<String>());
}

/// Expects each `borrowed … from`, and whether its phi is a reborrow.
fn check_enclosing(ty: &str, body: &str, expected: Expect) {
    let module = read(ty, body);
    let func = only(&module);
    let borrowed = func
        .all_insts()
        .filter(|&inst| func.opcode(inst) == Opcode::Borrowed);
    let lines = borrowed.map(|inst| {
        let kind = if func.is_reborrow(func[inst].operand(0)) {
            "reborrow"
        } else {
            "forwarded"
        };
        format!("{kind}: {}\n", func.row_text(inst, Detail::Short))
    });
    expected.assert_eq(&lines.collect::<String>());
}

#[test]
fn results_get_types_and_ownership_from_their_operands() {
    let body = "bb0(%0 : @owned $(Pair, Int)):
          (%pair, %number) = destructure_tuple %0
          %borrow = begin_borrow %pair
          %a = struct_extract %borrow, #Pair.a
          %next = ref_element_addr %a, #C.next
          %copy = load [copy] %next
          %some = enum $Optional<C>, #Optional.some!enumelt, %a
          %none = enum $Optional<C>, #Optional.none!enumelt
          %closure = partial_apply [callee_guaranteed] undef<C>(%copy) : $@convention(thin) <T : AnyObject> (Int, @guaranteed T) -> @owned T
          %result = apply undef<C>() : $@convention(thin) <T : AnyObject> () -> @owned T";
    check_inferred(
        "(@owned (Pair, Int)) -> ()",
        body,
        expect![[r#"
        %pair Pair Owned
        %number Int None
        %borrow Pair Guaranteed
        %a C Guaranteed
        %next *C None
        %copy C Owned
        %some Optional<C> Guaranteed
        %none Optional<C> None
        %closure @callee_guaranteed (Int) -> @owned C Owned
        %result C Owned
    "#]],
    );
}

#[test]
fn undeclared_types_are_known_only_by_their_uses() {
    let body = "bb0(%0 : @owned $Mystery, %1 : $*Rect, %2 : $Size):
          (%destroyed, %unused) = destructure_struct %0
          destroy_value %destroyed
          %loaded = load [trivial] %1
          %moved = move_value [var_decl] %loaded
          %made = apply undef() : $@convention(thin) () -> Angle
          %variable = move_value [var_decl] %made";
    check_inferred(
        "(@owned Mystery, @inout Rect, Size) -> ()",
        body,
        expect![[r#"
            %destroyed _ Owned
            %unused _ Unknown
            %loaded Rect None
            %moved Rect None
            %made Angle None
            %variable Angle None
        "#]],
    );
}

#[test]
fn a_phi_without_borrowed_from_gets_what_encloses_it() {
    let body = "bb0(%0 : @owned $Pair):
          %outer = begin_borrow %0
          %field = struct_extract %outer, #Pair.a
          br bb1(%0, %outer, %field)
        bb1(%owner : @owned $Pair, %scope : @guaranteed $Pair, %part : @guaranteed $C):
          br bb2(%scope)
        bb2(%again : @guaranteed $Pair):
          end_borrow %again";
    check_enclosing(
        "(@owned Pair) -> ()",
        body,
        expect![[r#"
        forwarded: %part = borrowed %part from (%scope)
        reborrow: %scope = borrowed %scope from (%owner)
        reborrow: %again = borrowed %again from (%owner)
    "#]],
    );
}

#[test]
fn a_written_list_of_enclosing_values_is_completed() {
    let body = "bb0(%0 : @guaranteed $C, %1 : @guaranteed $C):
          cond_br undef, bb1, bb2
        bb1:
          br bb3(%0)
        bb2:
          br bb3(%1)
        bb3(%2 : @guaranteed $C):
          %3 = borrowed %2 from (%1)";
    check_enclosing(
        "(@guaranteed C, @guaranteed C) -> ()",
        body,
        expect![[r#"
        forwarded: %3 = borrowed %2 from (%1, %0)
    "#]],
    );
}

#[test]
fn ranks_stay_in_order_when_one_gap_is_split_again_and_again() {
    let mut module = read("() -> ()", &format!("bb0:\n{}", "debug_step\n".repeat(200)));
    let id = module.function_named("f").unwrap();
    let body = &mut module.function_mut(id).body;
    let insts: Vec<_> = body.all_insts().collect();
    for &inst in &insts[2..200] {
        let (from, to) = (body.after(inst), body.after(insts[0]));
        body.apply(&Edit::Move { inst, from, to });
        let ranks: Vec<_> = body.all_insts().map(|inst| body.rank(inst)).collect();
        assert!(ranks.is_sorted_by(|above, below| above < below));
    }
}
