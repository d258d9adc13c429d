//! Everything about one selected value.

use rustc_hash::FxHashSet;

use super::offsets::Offsets;
use super::{Callee, Ribbon, UseKind, UseView, ValueView};
use crate::analysis::{InteriorUses, Lexical, LiveRange};
use crate::ir::{Flag, Func, Opcode, OperandOwnership, Ownership, Row, Use, Value};
use crate::syntax::Detail;
use crate::table::ResultRule;
use crate::trace::Narrator;

/// How deep borrow scopes are drawn inside a live range.
const RIBBON_DEPTH: u32 = 3;

pub fn inspect(func: Func, name: &str, offsets: &Offsets) -> Option<ValueView> {
    let value = func
        .all_values()
        .find(|&value| func.value_name(value) == name)?;
    // Where the text leaves out `borrowed … from`, the uses that it shows are those of its result.
    let used = Some(func.as_used(value))
        .filter(|&used| func.shown_value(used) == value)
        .unwrap_or(value);
    let mut uses: Vec<_> = func
        .uses(used)
        .filter(|each| !func[each.user].is_implicit)
        .collect();
    uses.sort_by_key(|each| (func.block_of(each.user), func.rank(each.user)));
    let uses = uses.into_iter().map(|each| UseView {
        row: Row::Inst(each.user),
        text: func.row_text(each.user, Detail::Short),
        kind: use_kind(func, each),
        source: func[each.user]
            .span
            .written()
            .map(|span| offsets.range(span)),
    });
    let definition = func.defining_row(value)?;
    let (is_lexical, why_lexical) = lexical(func, value);
    Some(ValueView {
        value,
        name: name.into(),
        ty: func
            .types()
            .is_known(func.ty(value))
            .then(|| func.types().display(func.ty(value)).into()),
        ownership: func.ownership(value),
        why_ownership: why_ownership(func, value),
        why_lexical,
        is_lexical,
        definition,
        definition_text: func.row_text(definition, Detail::Short),
        source: func[value].span.written().map(|span| offsets.range(span)),
        callee: callee(func, value, offsets),
        uses: uses.collect(),
        ribbons: ribbons(func, value),
    })
}

fn callee(func: Func, value: Value, offsets: &Offsets) -> Option<Callee> {
    let maker = func
        .defining_inst(value)
        .or_else(|| func.producing_terminator(value));
    let call = maker.filter(|&maker| {
        func.opcode(maker).is_full_apply() || func.opcode(maker) == Opcode::PartialApply
    });
    let id = func.referenced_function(call.map_or(value, |call| func[call].operand(0)))?;
    let callee = func.module.func(id);
    Some(Callee {
        name: callee.name().into(),
        title: callee.title().into(),
        range: offsets.range(callee.function.span.written()?),
        has_body: callee.blocks().next().is_some(),
    })
}

fn use_kind(func: Func, operand: Use) -> UseKind {
    use OperandOwnership::*;
    match func.operand_ownership(operand) {
        Unknown => UseKind::Unknown,
        _ if func.ownership(func.used_value(operand)) == Ownership::None => UseKind::Reading,
        ForwardingConsume if func.is_forwarding(operand.user) => UseKind::Forwarding,
        DestroyingConsume | ForwardingConsume => UseKind::Consuming,
        GuaranteedForwarding | ForwardingUnowned => UseKind::Forwarding,
        Borrow | InteriorPointer | AnyInteriorPointer => UseKind::Borrowing,
        InstantaneousUse if func.opcode(operand.user).is_full_apply() => UseKind::Borrowing,
        EndBorrow | Reborrow => UseKind::EndsBorrow,
        PointerEscape | BitwiseEscape => UseKind::Escaping,
        NonUse | TrivialUse | InstantaneousUse | UnownedInstantaneousUse => UseKind::Reading,
    }
}

fn why_ownership(func: Func, value: Value) -> String {
    let say = Narrator { func };
    let maker = func
        .defining_inst(value)
        .or_else(|| func.producing_terminator(value));
    let made_by = maker.map_or_else(|| "each predecessor".into(), |maker| say.inst(maker));
    let forwards =
        maker.is_some_and(|maker| func.opcode(maker).description().result == ResultRule::Forwarded);
    let sources = || {
        say.list(
            func.forwarded_from(value)
                .into_iter()
                .map(|source| say.value(source)),
        )
    };
    match func.ownership(value) {
        _ if !func.function.has_ownership => "This function is not marked `[ossa]`, so it counts references with explicit retains and releases.".into(),
        _ if func.is_address(value) => "It is an address: the value in memory has a lifetime, but the address has none.".into(),
        Ownership::None if func.facts(func.ty(value)).trivial == Some(false) => "It holds no reference, although its type could, so it needs no destroy.".into(),
        Ownership::None => "Its type is trivial, so copying and destroying it do nothing.".into(),
        Ownership::Unknown => "The text does not say whether its type is trivial; declare the type to find out.".into(),
        Ownership::Unowned => "Nothing keeps it alive, so it must be copied before it is really used.".into(),
        Ownership::Owned if func.is_function_argument(value) => "The caller hands it over, so this function must consume it once on every path.".into(),
        Ownership::Owned if forwards => format!("It takes over the ownership of what {made_by} consumes, and must be consumed once on every path."),
        Ownership::Owned => format!("It is handed over by {made_by}, and must be consumed once on every path."),
        Ownership::Guaranteed if func.is_function_argument(value) => "The caller keeps it alive for the whole call, so this function must not consume it.".into(),
        Ownership::Guaranteed if func.is_reborrow(func.through_borrowed_from(value)) => {
            "It is a reborrow: it continues a borrow scope from each predecessor, and that scope must end once on every path.".into()
        }
        Ownership::Guaranteed if func.is_phi(func.through_borrowed_from(value)) => "Each predecessor passes a guaranteed value, whose borrow scope it stays inside.".into(),
        Ownership::Guaranteed if !func.forwarded_from(value).is_empty() => format!("It is made from {}, so it is valid for as long as that is.", sources()),
        Ownership::Guaranteed => format!("It is kept alive inside the scope that {made_by} opens, and is valid only until that scope ends."),
    }
}

fn lexical(func: Func, value: Value) -> (Option<bool>, String) {
    let say = Narrator { func };
    let holds = "so it stays alive past deinit barriers";
    let is_marked = func
        .defining_inst(value)
        .is_some_and(|inst| func[inst].has(Flag::Lexical));
    match func.lexical_source(value) {
        _ if is_marked => (
            Some(true),
            format!("It is marked `[lexical]`, as a variable is, {holds}."),
        ),
        Lexical::Yes(source) if source == value => (
            Some(true),
            format!("It is an argument, and not eager-move, {holds}."),
        ),
        Lexical::Yes(source) => (
            Some(true),
            format!(
                "It continues the lexical lifetime of {}, {holds}.",
                say.value(source)
            ),
        ),
        Lexical::Unknown(source) => (
            None,
            format!(
                "The type of {} is not declared, so it may or may not be eager-move.",
                say.value(source)
            ),
        ),
        Lexical::No if func.defined_by(value, Opcode::AllocStack).is_some() => {
            (Some(false), "The slot is not marked `[lexical]`.".into())
        }
        Lexical::No if func.ownership(value) == Ownership::None => {
            (Some(false), "It has no lifetime of its own.".into())
        }
        Lexical::No if func.is_function_argument(value) => (
            Some(false),
            "It is an eager-move argument, so it may die right after its last use.".into(),
        ),
        Lexical::No => (
            Some(false),
            "No variable's scope holds it, so it may die right after its last use.".into(),
        ),
    }
}

fn ribbons(func: Func, value: Value) -> Vec<Ribbon> {
    let (mut ribbons, mut pending) = (Vec::new(), std::collections::VecDeque::from([(value, 0)]));
    while let Some((value, depth)) = pending.pop_front() {
        let Some(definition) = func.defining_row(value) else {
            continue;
        };
        let mut range = LiveRange::of(
            &func,
            definition,
            InteriorUses::of(func, value)
                .uses
                .iter()
                .map(|each| each.user),
        );
        let ownership = func.ownership(value);
        if ownership == Ownership::Guaranteed && func.is_function_argument(value) {
            let lasts = func.blocks().filter_map(|block| func.last(block));
            lasts.for_each(|last| range.extend_to(&func, last));
        }
        let mut stretches = range.stretches();
        stretches
            .iter_mut()
            .for_each(|stretch| func.show_stretch(stretch));
        ribbons.push(Ribbon {
            value: func.shown_value(value),
            ownership,
            depth,
            stretches,
        });
        if depth < RIBBON_DEPTH {
            pending.extend(
                scopes_directly_inside(func, value)
                    .into_iter()
                    .map(|scope| (scope, depth + 1)),
            );
        }
    }
    ribbons
}

/// The scopes that are opened on a value, or on what is projected from it.
fn scopes_directly_inside(func: Func, value: Value) -> Vec<Value> {
    let (mut scopes, mut pending, mut seen) =
        (Vec::new(), vec![func.as_used(value)], FxHashSet::default());
    while let Some(outer) = pending.pop() {
        for operand in func.uses(outer).filter(|each| seen.insert(each.user)) {
            let result = func[operand.user].result();
            match func.opcode(operand.user) {
                Opcode::BeginBorrow | Opcode::LoadBorrow | Opcode::BeginAccess => {
                    scopes.extend(result)
                }
                Opcode::Borrowed if operand.index > 0 => scopes.extend(result),
                _ if func.operand_ownership(operand) == OperandOwnership::GuaranteedForwarding => {
                    pending.extend(func.forwarded_results(operand))
                }
                _ => pending.extend(result.filter(|&result| func.is_address(result))),
            }
        }
    }
    scopes
}
