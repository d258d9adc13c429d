//! Replaces one closure by a clone that takes values, and loads those values where it is formed.

use super::closure::take_values;
use super::reason::Why;
use super::scan::Capture;
use crate::ir::{Flag, Func, Inst, InstData, Opcode, Use, Value};
use crate::passes::boxes::clone::{Form, Specialization};
use crate::passes::boxes::family::{project, uses_through};
use crate::trace::{Editor, Role};

/// Tells Swift's later dead-function pass that it may erase the original.
const DISPOSABLE: &str = "_semantics \"sil.optimizer.delete_if_unused\"";

pub fn promote(editor: &mut Editor, closure: Inst, captures: &[Capture]) {
    let func = editor.func();
    let original = captures[0].callee;
    let mut boxes: Vec<_> = (captures.iter().map(|it| (it.index, it.convention))).collect();
    boxes.sort_by_key(|&(index, _)| index);
    let is_serialized = func.has_attribute("serialized");
    let specialization = Specialization {
        original,
        form: Form::Value { is_serialized },
        boxes,
    };
    editor.trace.turn_to(Some(captures[0].boxed));
    editor.trace.mark(closure, Role::Subject);
    let on_stack = match func.is_on_stack_closure(closure) {
        true => match OnStack::of(func, closure) {
            Ok(on_stack) => Some(on_stack),
            Err(user) => {
                editor.trace.mark(user, Role::Obstacle);
                return editor.step(Why::UntracedClosure { closure, user });
            }
        },
        false => None,
    };
    if let Some(error) = specialization.obstacle(func.module) {
        return editor.step(Why::InvalidClosure { original, error });
    }

    let (clone, is_new) = specialization.declare(editor);
    if is_new {
        editor.edit_other(clone, |clone| take_values(clone, &specialization.boxes));
    }
    editor.edit_other(original, |original| {
        if !original.func().has_attribute(DISPOSABLE) {
            let attribute = original.func().types().symbol(DISPOSABLE);
            let header = original.header_mut();
            // Swift prints `[ossa]` last.
            let at = header.attributes.len().saturating_sub(1);
            header.attributes.insert(at, attribute);
        }
    });
    specialization.show(editor, clone);
    let boxes = captures.iter().map(|capture| capture.boxed).collect();
    editor.step(Why::Cloned {
        original,
        boxes,
        is_new,
    });

    let mut loaded = Vec::new();
    specialization.redirect(editor, closure, clone, |editor, boxed| {
        let value = load_above(editor, boxed, closure);
        match &on_stack {
            Some(on_stack) => on_stack.keep_alive(editor, boxed, value),
            None => destroy_at(editor, editor.func().before(closure), boxed),
        }
        loaded.push(value);
        value
    });
    editor.trace.mark(closure, Role::Subject);
    editor.step(Why::Promoted { closure, loaded });
}

fn load_above(editor: &mut Editor, boxed: Value, closure: Inst) -> Value {
    let func = editor.func();
    let definition = func.defining_row(boxed).expect("the box is allocated here");
    let field = editor.insert_value(func.after(definition), project(func.types(), boxed));
    let func = editor.func();
    let flag = match func.facts(func.ty(field)).trivial {
        Some(true) => Flag::Trivial,
        _ => Flag::Copy,
    };
    let load = InstData::new(Opcode::Load).with_flag(flag, true);
    editor.insert_value(func.before(closure), load.with_operand(field))
}

fn destroy_at(editor: &mut Editor, at: crate::ir::Position, value: Value) {
    editor.insert(at, InstData::new(Opcode::DestroyValue).with_operand(value));
}

/// A closure on the stack only borrows what it captures, so its maker keeps that alive.
struct OnStack {
    ends: Vec<Inst>,
    marks: Vec<Inst>,
}

impl OnStack {
    /// Fails with a use that takes the closure somewhere its end cannot be seen.
    fn of(func: Func, closure: Inst) -> Result<OnStack, Inst> {
        use Opcode::*;
        let forwards = |opcode| matches!(opcode, MarkDependence | MoveValue | ConvertFunction);
        let (mut ends, mut marks) = (Vec::new(), Vec::new());
        for operand in uses_through(func, func[closure].results[0], forwards) {
            match func.opcode(operand.user) {
                MarkDependence if operand.index == 0 => marks.push(operand.user),
                MoveValue | ConvertFunction => {}
                DestroyValue => ends.push(operand.user),
                MarkDependence => return Err(operand.user),
                _ if func.ends_lifetime(operand) => return Err(operand.user),
                _ => {}
            }
        }
        Ok(OnStack { ends, marks })
    }

    /// Lets `value` take the place of `boxed` as what the closure depends on.
    fn keep_alive(&self, editor: &mut Editor, boxed: Value, value: Value) {
        let is_trivial = editor.func().ownership(value) == crate::ir::Ownership::None;
        for &mark in &self.marks {
            let func = editor.func();
            if !func.is_placed(mark) || func[mark].operand(1) != boxed {
                continue;
            }
            if is_trivial {
                editor.replace_uses(func[mark].results[0], func[mark].operand(0));
                editor.remove(mark);
            } else {
                let (user, index) = (mark, 1);
                editor.set_operand(Use { user, index }, value);
            }
        }
        for &end in self.ends.iter().filter(|_| !is_trivial) {
            destroy_at(editor, editor.func().after(end), value);
        }
    }
}
