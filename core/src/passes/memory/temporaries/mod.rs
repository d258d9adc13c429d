//! Removes a temporary copy in memory, where its readers can read the original.
//!
//! ```text
//! %temp = alloc_stack $T             =>
//! copy_addr %source to [init] %temp
//! apply %read(%temp)                      apply %read(%source)
//! destroy_addr %temp
//! dealloc_stack %temp
//! ```
//!
//! Legal because only the copy writes the temporary, and nothing changes or frees the source before
//! the last read. All reads must be in the copy's block. A `load` whose only use is a `store` is a copy too.

mod overlap;
mod readers;
mod reasons;
#[cfg(test)]
mod tests;

use super::rows_after;
use crate::analysis::Lexical;
use crate::analysis::memory::Base;
use crate::ir::{Flag, Func, Inst, InstData, Opcode, Row, Value};
use crate::settings::Rules;
use crate::trace::{Cue, Editor, Recorder, Role, Stretch};
use overlap::Overlap;
use readers::Readers;
use reasons::{Obstacle, Why};

/// A stack slot that one instruction fills from other memory.
#[derive(Clone, Copy)]
struct Temporary {
    slot: Value,
    source: Value,
    /// The instruction that reads the source: the `copy_addr`, or the `load`.
    read: Inst,
    /// The instruction that fills the slot: the `copy_addr`, or the `store`.
    fill: Inst,
    /// Whether the value is moved out of the source rather than copied.
    takes: bool,
}

struct Plan {
    last_read: Inst,
    /// An `end_access` of the source that must move below the last read.
    end_access: Option<Inst>,
    /// What reuses the source before the temporary's destroy, which must then move up to the last read.
    reuse: Option<Inst>,
    stale_debug_values: Vec<Inst>,
}

pub fn run(editor: &mut Editor) {
    let func = editor.func();
    let may_copy = |&inst: &Inst| matches!(func.opcode(inst), Opcode::CopyAddr | Opcode::Store);
    for copy in func.all_insts().filter(may_copy).collect::<Vec<_>>() {
        let (func, trace) = (editor.func(), editor.trace);
        let (from, to) = (func[copy].operand(0), func[copy].operand(1));
        if from == to {
            trace.turn_to(Some(from));
            trace.phase("Rewrite");
            editor.remove(copy);
            editor.step(Why::CopiesOntoItself(from));
        } else if let Some(temporary) = Temporary::filled_by(func, copy) {
            trace.turn_to(Some(temporary.slot));
            match plan(func, temporary, editor.rules(), trace) {
                Ok(plan) => eliminate(editor, temporary, plan),
                Err(obstacle) => {
                    trace.mark(copy, Role::Subject);
                    obstacle
                        .culprit()
                        .inspect(|&inst| trace.mark(inst, Role::Obstacle));
                    editor.step(Why::Stays(temporary, obstacle));
                }
            }
        }
    }
}

impl Temporary {
    fn filled_by(func: Func, fill: Inst) -> Option<Temporary> {
        let data = &func[fill];
        let slot = data.operand(1);
        func.defined_by(slot, Opcode::AllocStack)?;
        let read = match data.opcode {
            Opcode::CopyAddr => data.has(Flag::Init).then_some(fill)?,
            _ => func.defining_inst(data.operand(0)).filter(|&load| {
                func.opcode(load) == Opcode::Load
                    && !data.has(Flag::Assign)
                    && func.uses(data.operand(0)).nth(1).is_none()
                    && func.block_of(load) == func.block_of(fill)
            })?,
        };
        Some(Temporary {
            slot,
            source: func[read].operand(0),
            read,
            fill,
            takes: func[read].has(Flag::Take),
        })
    }

    /// A ribbon from the copy down to `last`.
    fn ribbon(self, func: Func, name: String, last: Inst) -> Cue {
        let stretch = Stretch {
            block: func.block_of(self.read),
            first: Row::Inst(self.read),
            last: Some(last.into()),
        };
        Cue::Range {
            name: name.into(),
            stretches: vec![stretch],
        }
    }
}

fn plan(
    func: Func,
    temporary: Temporary,
    rules: Rules,
    trace: &Recorder,
) -> Result<Plan, Obstacle> {
    trace.phase("Find reads");
    check_lexical(func, temporary, rules)?;
    let readers = Readers::of(func, temporary)?;
    let last_read = readers.last;
    trace.mark(temporary.fill, Role::Subject);
    (readers.all.iter()).for_each(|&reader| trace.mark(reader, Role::Use));
    trace.show(|| {
        [temporary.ribbon(
            func,
            format!("{} is needed", func.value_name(temporary.slot)),
            last_read,
        )]
    });
    trace.step(func, Why::OnlyRead(temporary, last_read));

    trace.phase("Check the source");
    let overlap = Overlap::of(func, temporary, last_read);
    let change = overlap.first_change();
    let name = || format!("{} is unchanged", func.value_name(temporary.source));
    trace.show(|| [temporary.ribbon(func, name(), change.unwrap_or(last_read))]);
    change.map_or(Ok(()), |inst| Err(Obstacle::SourceChanges(inst)))?;
    overlap.check_lexical_tail()?;
    let plan = Plan {
        last_read,
        reuse: overlap.reuse_before_destroy()?,
        end_access: overlap.access_to_extend()?,
        stale_debug_values: overlap.stale(&readers.debug_values),
    };
    trace.step(func, Why::Unchanged(temporary, last_read));
    Ok(plan)
}

/// A lexical variable must live past deinit barriers, which only a lexical source promises too.
fn check_lexical(func: Func, temporary: Temporary, rules: Rules) -> Result<(), Obstacle> {
    let is_lexical = |value| func.is_marked_lexical(value) == Some(true);
    let source_is_lexical = || match func.access_base(temporary.source) {
        Base::Global(_) => true,
        Base::Stack(value) | Base::Argument(value) => is_lexical(value),
        base => (base.owner(func))
            .is_some_and(|it| matches!(func.lexical(func.reference_root(it)), Lexical::Yes(_))),
    };
    if !is_lexical(temporary.slot) {
        Ok(())
    } else if rules.include(Rules::Before60478) {
        Err(Obstacle::Lexical)
    } else if !source_is_lexical() {
        Err(Obstacle::SourceNotLexical)
    } else {
        Ok(())
    }
}

fn eliminate(editor: &mut Editor, temporary: Temporary, plan: Plan) {
    let Temporary {
        slot,
        source,
        read,
        fill,
        takes,
    } = temporary;
    let last_read = plan.last_read;
    editor.trace.phase("Rewrite");
    if let Some(end) = plan.end_access {
        editor.move_to(end, editor.func().after(last_read));
        editor.trace.mark(end, Role::Subject);
        editor.step(Why::ExtendsAccess(temporary, last_read));
    }
    plan.stale_debug_values
        .iter()
        .for_each(|&debug| editor.remove(debug));
    let mut destroys: Vec<_> = editor
        .func()
        .users_with(slot, Opcode::DestroyAddr)
        .collect();
    if let Some(reuse) = plan.reuse {
        for row in rows_after(editor.func(), last_read) {
            let at = editor.func().after(row);
            match destroys.pop() {
                Some(destroy) => editor.move_to(destroy, at),
                None => {
                    editor.insert(at, InstData::new(Opcode::DestroyAddr).with_operand(slot));
                }
            }
        }
        destroys
            .drain(..)
            .for_each(|destroy| editor.remove(destroy));
        editor.trace.mark(reuse, Role::Obstacle);
        editor.step(Why::DestroysEarly {
            temporary,
            last_read,
            reuse,
        });
    }
    // The ribbons hang on rows that are about to go.
    editor.trace.turn_to(Some(source));
    // The source keeps its value unless that was moved, so nothing may take or destroy it now.
    let gives_up_take = !takes && editor.func()[last_read].has(Flag::Take);
    if gives_up_take {
        let is_load = editor.func().opcode(last_read) == Opcode::Load;
        editor.update(last_read, |data| {
            data.with_flag(Flag::Take, false)
                .with_flag(Flag::Copy, is_load)
        });
    }
    for operand in editor
        .func()
        .uses(slot)
        .filter(|each| each.user != fill)
        .collect::<Vec<_>>()
    {
        match editor.func().opcode(operand.user) {
            Opcode::DeallocStack => editor.remove(operand.user),
            Opcode::DestroyAddr if !takes => editor.remove(operand.user),
            _ => {
                editor.set_operand(operand, source);
                editor.trace.mark(operand.user, Role::Use);
            }
        }
    }
    let (load, allocation) = (
        (read != fill).then_some(read),
        editor.func().defining_inst(slot),
    );
    [fill]
        .into_iter()
        .chain(load)
        .chain(allocation)
        .for_each(|inst| editor.remove(inst));

    editor.step(Why::Removed {
        temporary,
        last_read,
        gives_up_take,
    });
}
