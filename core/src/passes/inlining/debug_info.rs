//! Keeps a variable visible to the debugger when the instruction that made its value goes.
//!
//! ```text
//! %1 = struct $Int (%0)           =>  debug_value %0, let, name "x", type $Int,
//! debug_value %1, let, name "x"         expr op_fragment:#Int._value
//! ```

use crate::ir::{Field, Func, Inst, InstData, Opcode, Value};
use crate::passes::boxes::clone::VARIABLE_TYPE;
use crate::trace::Editor;
use crate::types::{Type, Types};

impl InstData {
    /// When Swift clones a slot, it stops repeating the slot's type as that of its variable.
    pub(crate) fn drop_repeated_type(&mut self, types: &Types) {
        if let (Opcode::AllocStack, &[slot, .., Field::Text(label), variable]) =
            (self.opcode, &self.fields[..])
            && (slot, types.text(label)) == (variable, VARIABLE_TYPE)
        {
            self.fields.truncate(self.fields.len() - 2);
        }
    }
}

/// Describes the variables that `inst` defines by its operands, or by its constant.
pub fn salvage(editor: &mut Editor, inst: Inst) {
    let func = editor.func();
    let Some(whole) = func[inst].result() else {
        return;
    };
    let (types, ty) = (func.types(), func.ty(whole));
    let described: Vec<_> = func.users_with(whole, Opcode::DebugValue).collect();
    if described.is_empty() {
        return;
    }
    if let Some(constant) = constant(func, inst) {
        for variable in described {
            let undef = editor.undef(ty);
            let data = redescribed(
                editor.func(),
                variable,
                undef,
                Change::Constant(constant.clone()),
            );
            editor.insert(editor.func().before(variable), data);
        }
        return;
    }
    let text = |text: &str| Field::Text(types.symbol(text));
    let fragment = |index: usize| match func.opcode(inst) {
        Opcode::Struct => Some(vec![text(&format!(
            "op_fragment:#{}",
            types.field_path(ty, index)?
        ))]),
        Opcode::Tuple if types.is_known(ty) => Some(vec![
            text("op_tuple_fragment:"),
            Field::Type(ty),
            text(&format!(":{index}")),
        ]),
        _ => None,
    };
    let mut pieces = Vec::new();
    for variable in described {
        for (index, part) in func[inst].operand_values().enumerate() {
            pieces.extend(fragment(index).map(|step| {
                redescribed(func, variable, part, Change::Fragment { whole: ty, step })
            }));
        }
    }
    for data in pieces {
        editor.insert(editor.func().before(inst), data);
    }
}

fn constant(func: Func, inst: Inst) -> Option<String> {
    let data = Some(&func[inst]).filter(|data| data.opcode == Opcode::IntegerLiteral)?;
    let value: i64 = func.types().text(data.tokens().next()?).parse().ok()?;
    // Swift widens a negative number without its sign, so that `true` reads as 1.
    let name = func.types().builtin_name(func.ty(data.result()?))?;
    let bits = name
        .strip_prefix("Int")
        .and_then(|bits| bits.parse::<u32>().ok());
    Some(match bits {
        _ if value >= 0 => format!("op_constu:{value}"),
        Some(bits @ ..63) => format!("op_consts:{}", value & ((1 << bits) - 1)),
        _ => format!("op_consts:{value}"),
    })
}

/// A `debug_value` of the same variable, for another value and with another expression.
fn redescribed(func: Func, variable: Inst, value: Value, change: Change) -> InstData {
    let types = func.types();
    let text = |text: &str| Field::Text(types.symbol(text));
    let (mut name, mut steps) = (Vec::new(), None::<Vec<Field>>);
    for &field in &func[variable].fields {
        let split = if let Field::Text(part) = field {
            types.text(part).split_once(", expr ")
        } else {
            None
        };
        match (split, &mut steps) {
            (_, Some(steps)) => steps.push(field),
            (Some((before, after)), _) => {
                name.push(text(before));
                steps = Some(vec![text(after)]);
            }
            _ => name.push(field),
        }
    }
    let steps: Vec<_> = match change {
        Change::Constant(constant) => [vec![text(&constant)]].into_iter().chain(steps).collect(),
        Change::Fragment { whole, step } => {
            if !name.iter().any(|field| matches!(field, Field::Type(_))) {
                name.extend([text(VARIABLE_TYPE), Field::Type(whole)]);
            }
            steps.into_iter().chain([step]).collect()
        }
    };
    let mut data = func[variable].duplicate();
    (data.operands[0].value, data.operands[0].written) = (value, None);
    data.fields = [name, vec![text(", expr ")], steps.join(&text(":"))]
        .concat()
        .into();
    data
}

enum Change {
    /// The value is this constant.
    Constant(String),
    /// The value is only a part of what it was.
    Fragment { whole: Type, step: Vec<Field> },
}
