//! Destroys a non-lexical value right after its last use, at `-Onone` as at `-O`.
//!
//! ```text
//! %1 = apply %make()          %1 = apply %make()
//! apply %use(%1)         =>   apply %use(%1)
//! apply %barrier()            destroy_value %1
//! destroy_value %1            apply %barrier()
//! ```
//!
//! Legal because the language promises a temporary no more than its uses. It is the one pass that
//! takes a destroy past deinit barriers, so both kinds of build run deinits at the same points.

use super::climb::{Landing, climb};
use super::lifetime::{Hold, Lifetime};
use crate::analysis::{InteriorUses, Landmarks, Lexical, LiveRange};
use crate::ir::{Func, Inst, InstData, Opcode, Ownership, Value};
use crate::trace::{Cue, Editor, Narrator, Reason, Recorder, Role};

pub fn run(editor: &mut Editor) {
    let func = editor.func();
    if !func.function.has_ownership {
        return editor.step(super::NoOwnership);
    }
    if func.is_external() {
        return editor.step(Why::External);
    }
    let is_destroyed = |&value: &Value| {
        func.users_with(value, Opcode::DestroyValue)
            .next()
            .is_some()
    };
    let candidates: Vec<_> = func
        .all_values()
        .filter(|&value| func.ownership(value) == Ownership::Owned)
        .filter(is_destroyed)
        .collect();
    let accesses = Landmarks::of_accesses(func);
    for value in candidates {
        let (func, trace) = (editor.func(), editor.trace);
        trace.turn_to(Some(value));
        trace.phase("Find the last uses");
        let mut destroys: Vec<_> = func.users_with(value, Opcode::DestroyValue).collect();
        destroys.sort_by_key(|&destroy| func.block_of(destroy));
        match plan(func, value, &destroys, accesses.as_ref(), trace) {
            Ok(landings) => {
                let is_debugged = !editor.optimizes()
                    && func.users_with(value, Opcode::DebugValue).next().is_some();
                trace.phase("Hoist");
                let ending = InstData::new(Opcode::DestroyValue).with_operand(value);
                if climb(editor, ending, &destroys, &landings) && is_debugged {
                    editor.step(Why::NamedVariable(value));
                }
            }
            Err(why) => {
                destroys
                    .iter()
                    .for_each(|&destroy| trace.mark(destroy, Role::Subject));
                editor.step(why);
            }
        }
    }
}

fn plan(
    func: Func,
    value: Value,
    destroys: &[Inst],
    accesses: Option<&Landmarks>,
    trace: &Recorder,
) -> Result<Vec<Landing>, Why> {
    let definition = func.defining_row(value).ok_or(Why::Noncopyable(value))?;
    let users = users_if_eligible(func, value, trace)?;
    let mut lifetime = Lifetime::new(func, definition);
    let consumes = func.uses(value).filter(|&each| func.ends_lifetime(each));
    consumes
        .filter(|each| func.opcode(each.user) != Opcode::DestroyValue)
        .for_each(|each| lifetime.set_hold(each.user, Hold::Consume(each.user)));
    for &user in &users {
        lifetime.hold(func, user, Hold::Use(user));
    }
    // A part of unknown type counts as borrowed, and so can seem to outlast the value.
    if destroys
        .iter()
        .any(|&destroy| lifetime.needed.contains(&func, destroy))
    {
        return Err(Why::UsedPastDestroy(value));
    }
    if let Some(accesses) = accesses {
        lifetime.cover_open_accesses(func, destroys, accesses);
    }
    let whole = LiveRange::of(&func, definition, func.users(value));
    let landings = Landing::all(func, &lifetime, &whole);

    trace.show(|| [lifetime.cue()]);
    let is_in_place = |landing: &Landing| {
        func.after(landing.below)
            .before
            .is_some_and(|next| destroys.contains(&next))
    };
    if trace.is_narrating() && !landings.iter().all(is_in_place) {
        trace.mark(definition, Role::Definition);
        trace.show(|| {
            users.iter().map(|&user| Cue::Mark {
                row: user.into(),
                role: Role::Use,
            })
        });
        trace.step(
            func,
            Why::Needed {
                value,
                uses: users.len(),
            },
        );
    }
    Ok(landings)
}

/// What needs the value, its own destroys aside.
fn users_if_eligible(func: Func, value: Value, trace: &Recorder) -> Result<Vec<Inst>, Why> {
    match func.is_copyable(value) {
        Some(true) => {}
        Some(false) => return Err(Why::Noncopyable(value)),
        None => return Err(Why::UnknownType(value)),
    }
    match func.lexical_origin(value) {
        Lexical::No => {}
        Lexical::Unknown(source) => return Err(Why::UnknownType(source)),
        Lexical::Yes(source) => {
            func.defining_row(source)
                .into_iter()
                .for_each(|row| trace.mark(row, Role::Obstacle));
            return Err(Why::Lexical { value, source });
        }
    }
    let interior = InteriorUses::of(func, value);
    if let Some(escape) = interior.escape {
        trace.mark(escape.user, Role::Obstacle);
        return Err(Why::Escapes {
            value,
            through: escape.user,
        });
    }
    let others = interior.uses.into_iter().filter(|&each| {
        func.opcode(each.user) != Opcode::DestroyValue || func.used_value(each) != value
    });
    Ok(others.map(|each| each.user).collect())
}

enum Why {
    External,
    NamedVariable(Value),
    UsedPastDestroy(Value),
    Noncopyable(Value),
    UnknownType(Value),
    Lexical { value: Value, source: Value },
    Escapes { value: Value, through: Inst },
    Needed { value: Value, uses: usize },
}

impl Reason for Why {
    fn sentence(&self, say: Narrator) -> String {
        match *self {
            Why::External => "This body comes from another module, where its lifetimes were already fixed, so the pass leaves it.".into(),
            Why::Noncopyable(value) => format!("{} is noncopyable: the language fixes when its deinit runs, so its destroy stays.", say.value(value)),
            Why::NamedVariable(value) => format!("{} is a variable: `sil-opt` hoists it as shown, but `swiftc -Onone`, which also sees the source, would keep it for the debugger.", say.value(value)),
 Why::UsedPastDestroy(value) => format!("Something made from {} is used below its destroy, so the pass cannot tell where its last use is, and leaves it.", say.value(value)),
Why::UnknownType(value) => super::unknown_type(say, value),
            Why::Lexical { value, source } if value == source && say.func.is_function_argument(value) => {
                format!("{} is an argument, and so lexical: it lives as long as the source code says, and its destroy stays.", say.value(value))
            }
            Why::Lexical { value, source } if value == source => {
                format!("{} is lexical: it lives as long as its variable does, so its destroy stays.", say.value(value))
            }
            Why::Lexical { value, source } => {
                format!("{} takes over from the lexical {}, so its destroy stays.", say.value(value), say.value(source))
            }
            Why::Escapes { value, through } => {
                format!("{} may leave something depending on {} that the pass cannot follow, so its destroy stays.", say.inst_in_block(through), say.value(value))
            }
            Why::Needed { value, uses: 0 } => format!("{} is not lexical and nothing uses it, so it may die at once.", say.value(value)),
            Why::Needed { value, .. } => format!("{} is not lexical, so it has to live only as far as its last use on each path.", say.value(value)),
        }
    }

    fn declines(&self) -> bool {
        !matches!(self, Why::Needed { .. } | Why::NamedVariable(_))
    }
}
