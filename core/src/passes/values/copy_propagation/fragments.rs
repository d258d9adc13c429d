//! Keeps a variable visible to the debugger when the struct or tuple that was its value goes.

use crate::ir::{Field, Func, Inst, InstData, Opcode};

/// For each `debug_value` of the aggregate, one for each of its parts, as Swift writes them.
pub fn debug_fragments(func: Func, aggregate: Inst) -> Vec<InstData> {
    let (types, data) = (func.types(), &func[aggregate]);
    let Some(whole) = data
        .result()
        .filter(|&whole| types.is_known(func.ty(whole)))
    else {
        return Vec::new();
    };
    let ty = types.display(func.ty(whole));
    let selectors: Vec<_> = match (data.opcode, types.declaration(func.ty(whole))) {
        (Opcode::Tuple, _) => (0..data.operands.len())
            .map(|index| format!("op_tuple_fragment:${ty}:{index}"))
            .collect(),
        (Opcode::Struct, Some(declared)) if !declared.is_opaque => {
            let fields = declared.members.iter().map(|field| types.text(field.name));
            fields
                .map(|field| format!("op_fragment:#{}.{field}", types.text(declared.name)))
                .collect()
        }
        _ => Vec::new(),
    };
    // One that already describes a part of a variable cannot take a second expression.
    let is_plain = |&debug: &Inst| {
        !func[debug]
            .fields
            .iter()
            .any(|field| matches!(*field, Field::Text(text) if types.text(text).contains("expr ")))
    };
    let fragments = func
        .users_with(whole, Opcode::DebugValue)
        .filter(is_plain)
        .flat_map(|debug| {
            data.operand_values()
                .zip(&selectors)
                .map(move |(part, selector)| {
                    let mut fragment = func[debug].duplicate();
                    (fragment.operands[0].value, fragment.operands[0].written) = (part, None);
                    let described = if fragment.types().next().is_some() {
                        String::new()
                    } else {
                        format!(", type ${ty}")
                    };
                    fragment.with(Field::Text(
                        types.symbol(&format!("{described}, expr {selector}")),
                    ))
                })
        });
    fragments.collect()
}
