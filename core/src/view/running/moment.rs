//! The call stack and the heap after one step.

use std::collections::BTreeMap;

use super::{HeapObject, Moment, Program, Spot, StackFrame, narrate};
use crate::analysis::LiveRange;
use crate::interpreter::{Ending, FrameView, Location, Machine, ObjectId, Snapshot};
use crate::ir::{Module, Opcode, Ownership, Row, Value};

const SHOWN_FRAMES: usize = 8;
const SHOWN_VALUES: usize = 12;
const SHOWN_OBJECTS: usize = 40;

/// `machine` stands one step before `step`, or at the start.
pub fn at(program: &Program, mut machine: Machine, step: u64) -> Moment {
    let module = &*program.module;
    let earlier = machine.snapshot();
    machine.seek(step);
    let now = machine.snapshot();
    let spot = |at: Location| Spot {
        function: at.function,
        row: module.func(at.function).shown_row(Row::Inst(at.inst)),
    };
    let entry = module.func(program.function).entry();
    let start = Spot {
        function: program.function,
        row: Row::Label(entry.expect("a program has a body")),
    };
    let ran = earlier
        .frames
        .first()
        .filter(|_| step > 0)
        .map(|frame| frame.at);
    let trouble = machine
        .outcome()
        .filter(|outcome| outcome.ending != Ending::Finished);
    let shown = now.frames.iter().take(SHOWN_FRAMES).enumerate().rev();
    let frames: Vec<_> = shown
        .map(|(depth, frame)| stack_frame(module, frame, depth == 0, spot(frame.at)))
        .collect();
    let mut objects = heap(&machine, &earlier, &now, &frames);
    let hidden_objects = objects.len().saturating_sub(SHOWN_OBJECTS);
    objects.drain(..hidden_objects);
    Moment {
        step,
        sentence: narrate::step(module, &machine, ran, &earlier, &now),
        at: trouble
            .and_then(|outcome| outcome.at)
            .or(ran)
            .map_or(start, spot),
        ending: trouble.map(|outcome| outcome.ending),
        related: (trouble.iter().flat_map(|outcome| &outcome.related))
            .map(|(note, at)| (note.clone(), spot(*at)))
            .collect(),
        hidden_frames: now.hidden_frames + now.frames.len() - frames.len(),
        hidden_objects: now.hidden_objects + hidden_objects,
        frames,
        objects,
    }
}

/// The innermost frame stands before its instruction, and the others in the middle of theirs.
fn stack_frame(module: &Module, frame: &FrameView, is_innermost: bool, at: Spot) -> StackFrame {
    let (func, inst) = (module.func(frame.at.function), frame.at.inst);
    let passed = match is_innermost {
        true => func.row_above(func.before(inst)),
        false => Row::Inst(inst),
    };
    let is_wanted = |value: Value| {
        if func.is_function_argument(value) && func.ownership(value) == Ownership::Guaranteed {
            return true;
        }
        let is_plumbing = func.defined_by(value, Opcode::FunctionRef).is_some();
        let definition = func
            .defining_row(value)
            .filter(|&row| row != Row::Inst(inst));
        definition.filter(|_| !is_plumbing).is_some_and(|row| {
            LiveRange::of(func.body(), row, func.users(value)).is_live_after(func.body(), passed)
        })
    };
    let mut values: Vec<_> = (frame.values.iter())
        .filter(|&&(value, _)| is_wanted(value))
        .map(|(value, view)| (func.ownership(*value), view.clone()))
        .collect();
    let hidden_values = values.len().saturating_sub(SHOWN_VALUES);
    if hidden_values > 0 {
        values.sort_by_key(|(_, view)| view.edges.is_empty());
        values.truncate(SHOWN_VALUES);
    }
    StackFrame {
        title: match &frame.deinit_of {
            Some(object) => format!("deinit of {object}"),
            None => frame.title.clone(),
        },
        at,
        values,
        hidden_values,
    }
}

/// The oldest first.
fn heap(
    machine: &Machine,
    earlier: &Snapshot,
    now: &Snapshot,
    frames: &[StackFrame],
) -> Vec<HeapObject> {
    let mut views: BTreeMap<ObjectId, _> = now
        .objects
        .iter()
        .map(|view| (view.id, view.clone()))
        .collect();
    let in_frames = frames
        .iter()
        .flat_map(|frame| &frame.values)
        .map(|(_, view)| view);
    let references = in_frames.chain(now.objects.iter().flat_map(|object| &object.fields));
    let referred = references.flat_map(|field| &field.edges).map(|&(_, id)| id);
    for id in referred.chain(earlier.objects.iter().map(|view| view.id)) {
        let view = machine.view_of(id);
        if view.is_freed {
            views.insert(id, view);
        }
    }
    let objects = views.into_values().map(|view| HeapObject {
        is_touched: match earlier.objects.iter().find(|old| old.id == view.id) {
            Some(old) => *old != view,
            None => !view.is_freed,
        },
        view,
    });
    objects.collect()
}
