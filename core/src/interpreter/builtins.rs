//! The `builtin` instruction: integer arithmetic, and the few others that ordinary code reaches.

use super::data::*;
use super::dispatch::bit_width;
use super::machine::{Caller, Current, Machine};
use super::value::{Int, Val};

impl Machine {
    pub(super) fn builtin(&mut self, at: Current) -> Flow {
        let name = at.func.builtin_name(at.inst).unwrap_or_default();
        let operands = self.operands_from(at, 0)?;
        let (operation, widths) = split_name(name);
        let value = match (operation.as_str(), operands.as_slice()) {
            ("willThrow" | "onFastPath", _) => Val::tuple(Vec::new())?,
            ("int_trap" | "unexpectedError" | "errorInMain", _) => {
                return Err(Ending::Trapped.because(format!("trap: `{name}`")));
            }
            ("int_expect" | "assumeNonNegative", [value, ..]) => value.clone(),
            // The address of constant text passes through an integer in a `StaticString`.
            ("ptrtoint" | "inttoptr", [value @ (Val::Text(_) | Val::Undef)]) => value.clone(),
            (
                "cmp_eq_RawPointer" | "cmp_ne_RawPointer",
                [Val::Uncounted(left), Val::Uncounted(right)],
            ) => ((left == right) == name.starts_with("cmp_eq")).into(),
            ("once", [Val::Address(token), Val::Function { name, .. }]) => {
                self.define(at, Val::Undef)?;
                let object = &mut self.objects[token.object];
                let is_first = object.slots.is_empty();
                object.put(token.slot, Val::Undef, false);
                return match self.defined_function(*name).filter(|_| is_first) {
                    Some(id) => self.enter(id, Vec::new(), vec![Val::Undef], Caller::Instruction),
                    None => Ok(()),
                };
            }
            _ => {
                let unknown = || unsupported(format!("the interpreter has no model of `{name}`"));
                let &[width, ..] = widths.as_slice() else {
                    return Err(unknown());
                };
                let mut integers = Vec::new();
                for operand in &operands {
                    let known = self.known_integer(operand)?;
                    integers.push(known.map(|bits| Int::wrapping(bits, width)));
                }
                // Stand-ins for undefined operands find out whether the operation is known.
                let stand_ins: Vec<_> = (integers.iter())
                    .map(|each| each.unwrap_or(Int::wrapping(1, width)))
                    .collect();
                let result = match (stand_ins.as_slice(), widths.get(1)) {
                    (&[only], Some(&to)) => convert(&operation, only, to),
                    (&[only, ..], None) if operation.starts_with("int_") => {
                        count_bits(&operation, only)
                    }
                    (&[left, right], None) => binary(&operation, left, right)?,
                    (&[left, right, _], None) => with_overflow(&operation, left, right),
                    _ => None,
                };
                let mut parts = result.ok_or_else(unknown)?;
                if integers.contains(&None) {
                    parts.fill(Val::Undef);
                }
                Val::results(parts)?
            }
        };
        self.define(at, value)
    }
}

/// `sext_Int32_Int64` is `sext`, with 32 and 64.
fn split_name(name: &str) -> (String, Vec<u32>) {
    let words = name.split('_');
    let operation: Vec<_> = words
        .clone()
        .filter(|word| bit_width(word).is_none())
        .collect();
    (operation.join("_"), words.filter_map(bit_width).collect())
}

/// An operation's results; `None` if there is no such operation.
type Results = Option<Vec<Val>>;

fn integer(bits: i128, width: u32) -> Val {
    Val::Int(Int::wrapping(bits, width))
}

fn binary(operation: &str, left: Int, right: Int) -> Flow<Results> {
    let (a, b, unsigned_a, unsigned_b) =
        (left.signed, right.signed, left.unsigned(), right.unsigned());
    if let Some(relation) = operation.strip_prefix("cmp_") {
        let order = if relation.starts_with('u') {
            unsigned_a.cmp(&unsigned_b)
        } else {
            a.cmp(&b)
        };
        let holds = match relation.trim_start_matches(['s', 'u']) {
            "eq" => order.is_eq(),
            "ne" => order.is_ne(),
            "lt" => order.is_lt(),
            "le" => order.is_le(),
            "gt" => order.is_gt(),
            "ge" => order.is_ge(),
            _ => return Ok(None),
        };
        return Ok(Some(vec![holds.into()]));
    }
    let bits = match operation.trim_end_matches("_exact") {
        "sdiv" | "srem" | "udiv" | "urem" if b == 0 => {
            return Err(Ending::Trapped.because("trap: division by zero"));
        }
        "shl" | "lshr" | "ashr" if unsigned_b >= left.width.into() => {
            return Ok(Some(vec![Val::Undef]));
        }
        "add" => a.wrapping_add(b),
        "sub" => a.wrapping_sub(b),
        "mul" => a.wrapping_mul(b),
        "sdiv" => a.wrapping_div(b),
        "srem" => a.wrapping_rem(b),
        "udiv" => (unsigned_a / unsigned_b) as i128,
        "urem" => (unsigned_a % unsigned_b) as i128,
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "shl" => a << unsigned_b,
        "lshr" => (unsigned_a >> unsigned_b) as i128,
        "ashr" => a >> unsigned_b,
        _ => return Ok(None),
    };
    Ok(Some(vec![integer(bits, left.width)]))
}

fn with_overflow(operation: &str, left: Int, right: Int) -> Results {
    let signed = |(bits, overflows): (i128, bool)| {
        (
            bits,
            overflows || Int::wrapping(bits, left.width).signed != bits,
        )
    };
    let unsigned = |(bits, overflows): (u128, bool)| {
        (
            bits as i128,
            overflows || Int::wrapping(bits as i128, left.width).unsigned() != bits,
        )
    };
    let (bits, overflows) = match operation.strip_suffix("_with_overflow")? {
        "sadd" => signed(left.signed.overflowing_add(right.signed)),
        "ssub" => signed(left.signed.overflowing_sub(right.signed)),
        "smul" => signed(left.signed.overflowing_mul(right.signed)),
        "uadd" => unsigned(left.unsigned().overflowing_add(right.unsigned())),
        "usub" => unsigned(left.unsigned().overflowing_sub(right.unsigned())),
        "umul" => unsigned(left.unsigned().overflowing_mul(right.unsigned())),
        _ => return None,
    };
    Some(vec![integer(bits, left.width), overflows.into()])
}

fn count_bits(operation: &str, int: Int) -> Results {
    let (bits, spare) = (int.unsigned(), 128 - int.width);
    let result = match operation {
        "int_ctpop" => bits.count_ones().into(),
        "int_ctlz" => (bits.leading_zeros() - spare).into(),
        "int_cttz" => bits.trailing_zeros().min(int.width).into(),
        "int_bswap" => (bits.swap_bytes() >> spare) as i128,
        _ => return None,
    };
    Some(vec![integer(result, int.width)])
}

fn convert(operation: &str, int: Int, width: u32) -> Results {
    if let Some(signs) = operation.strip_suffix("_checked_trunc") {
        let result = Int::wrapping(int.signed, width);
        let fits = match signs {
            "s_to_s" => result.signed == int.signed,
            "s_to_u" => int.signed >= 0 && result.unsigned() == int.unsigned(),
            "u_to_s" => result.signed >= 0 && result.unsigned() == int.unsigned(),
            "u_to_u" => result.unsigned() == int.unsigned(),
            _ => return None,
        };
        return Some(vec![Val::Int(result), (!fits).into()]);
    }
    let bits = match operation.trim_end_matches("OrBitCast") {
        "trunc" | "sext" | "bitcast" => int.signed,
        "zext" => int.unsigned() as i128,
        _ => return None,
    };
    Some(vec![integer(bits, width)])
}
