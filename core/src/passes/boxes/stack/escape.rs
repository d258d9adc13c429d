//! Follows a box through copies, closures and callees, looking for a use that lets it out.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::reason::{Escape, Why};
use crate::ir::{Flag, Func, FuncId, Inst, Opcode, Row, Use, Value};
use crate::passes::boxes::clone::companion;
use crate::passes::boxes::family::{contents, receiver, renames};
use crate::settings::Rules;
use crate::trace::{Cue, Editor, Entry, Role};

const WORKLIST: &str = "Values to follow";

/// Something in the function that allocates the box, or else in a `callee`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Located<T> {
    pub callee: Option<FuncId>,
    pub it: T,
}

impl<T> Located<T> {
    pub fn func<'a>(&self, home: Func<'a>) -> Func<'a> {
        self.callee.map_or(home, |id| home.module.func(id))
    }

    pub fn beside<U>(&self, it: U) -> Located<U> {
        let callee = self.callee;
        Located { callee, it }
    }
}

/// A call or `partial_apply` that hands the box itself to `receiver`.
pub struct Handover {
    pub call: Located<Inst>,
    pub receiver: FuncId,
    pub index: usize,
}

#[derive(Default)]
pub struct Walk {
    /// The box under each of its names, and the closures that hold it.
    pub holders: FxHashSet<Located<Value>>,
    pub handovers: Vec<Handover>,
    pub is_lexical: bool,
    pub is_variable: bool,
}

/// A value to follow, and the row of the function in view that leads to it.
#[derive(Clone, Copy)]
struct Item {
    value: Located<Value>,
    row: Row,
}

struct Walker<'a, 'b> {
    editor: &'a Editor<'b>,
    walk: Walk,
    pending: VecDeque<Item>,
    lexical_borrow: Option<Item>,
    /// The callee that is beside the function in view.
    shown: Option<FuncId>,
}

/// `None` where the box has to stay on the heap.
pub fn walk(editor: &Editor, boxed: Value) -> Option<Walk> {
    let (func, trace) = (editor.func(), editor.trace);
    let definition = func.defining_row(boxed)?;
    trace.mark(definition, Role::Subject);
    if contents(func.types(), func.ty(boxed)).is_none() {
        editor.step(Why::UnknownContents { boxed });
        return None;
    }
    let mut walker = Walker {
        editor,
        walk: Walk::default(),
        pending: VecDeque::new(),
        lexical_borrow: None,
        shown: None,
    };
    let (callee, it) = (None, boxed);
    walker.push(Located { callee, it }, definition);
    editor.step(Why::Starts { boxed });
    while let Some(item) = walker.pending.pop_front() {
        let (value, waiting) = (item.value, walker.pending.len());
        walker.show_visit(item);
        for operand in value.func(func).uses(value.it).rev() {
            let row = value.callee.map_or(Row::Inst(operand.user), |_| item.row);
            if let Err(escape) = walker.visit(value.beside(operand), row) {
                trace.mark(row, Role::Obstacle);
                let operand = value.beside(operand);
                editor.step(Why::Escapes {
                    boxed,
                    operand,
                    escape,
                });
                return None;
            }
        }
        if trace.is_narrating() {
            let onward = walker.pending.range(waiting..).map(|item| item.value);
            let onward = onward.collect();
            editor.step(Why::Follows { value, onward });
        }
    }

    let is_historic = editor.rules().include(Rules::Before60478);
    let borrow = walker.lexical_borrow.filter(|_| !is_historic);
    walker.walk.is_lexical = is_historic || borrow.is_some();
    trace.mark(definition, Role::Subject);
    if let Some(Item { row, .. }) = borrow {
        trace.mark(row, Role::Definition);
        trace.show(|| {
            [Cue::Follow {
                from: row,
                to: definition,
            }]
        });
    }
    editor.step(match (is_historic, borrow) {
        (true, _) => Why::AlwaysLexical { boxed },
        (false, None) => Why::NotLexical { boxed },
        (false, Some(Item { value, .. })) => Why::Lexical {
            boxed,
            borrow: value,
        },
    });
    Some(walker.walk)
}

impl Walker<'_, '_> {
    fn visit(&mut self, operand: Located<Use>, row: Row) -> Result<(), Escape> {
        use Opcode::*;
        let func = operand.func(self.editor.func());
        let data = &func[operand.it.user];
        match data.opcode {
            ProjectBox | DestroyValue | EndBorrow | DebugValue | DeallocStack | StrongRetain
            | StrongRelease => {}
            DeallocBox if operand.callee.is_none() => {}
            opcode if renames(opcode) => {
                let value = operand.beside(data.results[0]);
                self.walk.is_variable |= opcode == BeginBorrow && data.has(Flag::VarDecl);
                if opcode == BeginBorrow && data.has(Flag::Lexical) {
                    self.lexical_borrow.get_or_insert(Item { value, row });
                }
                self.push(value, row);
            }
            // Calling a closure lends it to nobody.
            opcode if opcode.is_full_apply() && operand.it.index == 0 => {}
            PartialApply if operand.it.index == 0 => {
                self.push(operand.beside(data.results[0]), row)
            }
            opcode if opcode.is_apply() => self.enter_callee(operand, row)?,
            _ => return Err(Escape::UnknownUse),
        }
        if operand.callee.is_none() {
            self.editor.trace.mark(row, Role::Use);
        }
        Ok(())
    }

    fn enter_callee(&mut self, operand: Located<Use>, row: Row) -> Result<(), Escape> {
        let func = operand.func(self.editor.func());
        let call = &func[operand.it.user];
        let (id, index, argument) = receiver(func, operand.it).ok_or(Escape::HiddenBody)?;
        let callee = func.module.func(id);
        if serialization(callee) < serialization(func) {
            return Err(Escape::NotSerialized);
        }
        if call.opcode.is_full_apply() {
            if !callee.optimizes(self.editor.settings) {
                return Err(Escape::NotOptimized);
            }
            if callee.has_attribute("always_inline")
                || callee.has_attribute("heuristic_always_inline")
            {
                return Err(Escape::AlwaysInlined);
            }
        } else {
            self.push(operand.beside(call.results[0]), row);
        }
        if func.types().is_box(func.ty(func.used_value(operand.it))) {
            // A generic parameter can stand for a box, and then it has no field to take instead.
            contents(func.types(), callee.ty(argument)).ok_or(Escape::UnknownUse)?;
            self.walk.handovers.push(Handover {
                call: operand.beside(operand.it.user),
                receiver: id,
                index,
            });
        }
        let (callee, it) = (Some(id), argument);
        self.push(Located { callee, it }, row);
        Ok(())
    }

    fn push(&mut self, value: Located<Value>, row: Row) {
        if !self.walk.holders.insert(value) {
            return;
        }
        self.pending.push_back(Item { value, row });
        self.editor.trace.show(|| {
            let func = value.func(self.editor.func());
            let tag = match (value.callee, func.types().is_box(func.ty(value.it))) {
                (Some(_), _) => format!("in {}", func.title()).into(),
                (None, true) => "box".into(),
                (None, false) => "closure".into(),
            };
            let entry = Entry {
                text: func.value_name(value.it),
                tag,
                row,
                value: value.callee.is_none().then_some(value.it),
            };
            let list = WORKLIST.into();
            [Cue::Push { list, entry }]
        });
    }

    fn show_visit(&mut self, Item { value, row }: Item) {
        let (func, trace) = (self.editor.func(), self.editor.trace);
        trace.mark(row, Role::Subject);
        trace.show(|| {
            let (list, value) = (WORKLIST.into(), value.callee.is_none().then_some(value.it));
            [Cue::Pop { list, row, value }]
        });
        if value.callee.is_some()
            && std::mem::replace(&mut self.shown, value.callee) != value.callee
        {
            trace.show(|| [Cue::Companions(vec![companion(value.func(func), "Callee")])]);
        }
    }
}

/// How widely a body is shown to other modules. It can refer only to bodies shown as widely.
fn serialization(func: Func) -> u8 {
    2 * u8::from(func.has_attribute("serialized"))
        + u8::from(func.has_attribute("serialized_for_package"))
}
