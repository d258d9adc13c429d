//! Values as text, and the machine's state as a picture.

use cranelift_entity::EntityRef;

use super::data::*;
use super::heap::{Life, Object};
use super::machine::{Caller, Frame, Machine};
use super::value::{Node, Shape, SlotName, Val};
use crate::ir::Value;
use crate::types::TypeKind;

const SHOWN_FRAMES: usize = 50;
const SHOWN_OBJECTS: usize = 200;

/// How a description refers to an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Display,
    /// By its key, which other versions of the program share.
    Key,
    /// By its key, and what the program has stored in it.
    Contents,
    Type,
}

impl Machine {
    pub(super) fn describe(&self, value: &Val) -> String {
        self.describe_as(value, Naming::Display)
    }

    pub(super) fn describe_all(&self, values: &[Val], naming: Naming) -> String {
        let texts = values.iter().map(|value| self.describe_as(value, naming));
        texts.collect::<Vec<_>>().join(", ")
    }

    pub(super) fn describe_as(&self, value: &Val, naming: Naming) -> String {
        let types = &self.module.types;
        let shows = naming == Naming::Display;
        match value {
            Val::Empty => "empty".into(),
            Val::Undef => "undef".into(),
            Val::Int(int) if int.width == 1 => (int.signed != 0).to_string(),
            Val::Int(int) => int.signed.to_string(),
            Val::Node(node) => self.describe_node(node, naming),
            Val::Strong(id) | Val::Uncounted(id) => self.describe_object(*id, naming),
            Val::Weak(Some(id)) if self.objects[*id].life == Life::Alive && shows => {
                format!("weak {}", self.objects[*id].name)
            }
            Val::Weak(_) if shows => "weak nil".into(),
            Val::Weak(_) => "weak".into(),
            Val::Address(address) if shows => match address.slot {
                SlotName::Index(0) => format!("&{}", self.objects[address.object].name),
                slot => format!(
                    "&{}.{}",
                    self.objects[address.object].name,
                    self.slot_name(slot)
                ),
            },
            Val::Address(_) => "pointer".into(),
            Val::Function { name, .. } if shows => format!("@{}", types.text(*name)),
            // Passes clone functions and turn closures into plain functions.
            Val::Function { .. } => "closure".into(),
            Val::Metatype(ty) => format!("{}.self", types.display(*ty)),
            Val::Text(text) => types.text(*text).into(),
        }
    }

    fn describe_node(&self, node: &Node, naming: Naming) -> String {
        let types = &self.module.types;
        let parts = || self.describe_all(&node.parts, naming);
        let name = match *types.kind(node.ty) {
            TypeKind::Named { name, .. } => types.text(name),
            _ => "",
        };
        match (node.shape, node.parts.as_slice()) {
            (Shape::Fields, [Val::Int(int)]) if name.starts_with("UInt") => {
                int.unsigned().to_string()
            }
            (Shape::Fields, [_]) if name.starts_with("Int") || name == "Bool" => parts(),
            (Shape::Fields, _) => format!("{name}({})", parts()),
            (Shape::Case(case), []) => format!(".{}", types.text(case)),
            (Shape::Case(case), _) => format!(".{}({})", types.text(case), parts()),
            (Shape::Existential, _) => parts(),
        }
    }

    fn describe_object(&self, id: ObjectId, naming: Naming) -> String {
        let object = &self.objects[id];
        match (naming, object.kind) {
            (Naming::Display, _) => object.name.to_string(),
            (_, ObjectKind::Closure) => "closure".into(),
            (Naming::Contents | Naming::Type, ObjectKind::Box) => self.stored_in(object),
            (_, ObjectKind::Box) => "box".into(),
            (Naming::Type, _) => self.module.types.display(object.ty).into(),
            (Naming::Key, _) => format!("{:?}", object.key),
            (Naming::Contents, _) => format!("{:?}{}", object.key, self.stored_in(object)),
        }
    }

    /// What the program has stored, but for what it is in the middle of changing.
    pub(super) fn stored_in(&self, object: &Object) -> String {
        let is_changing =
            |name| (object.accesses.iter()).any(|open| open.modifies && open.slot == name);
        let mut stored: Vec<_> = (object.slots.iter())
            .filter(|&(&name, slot)| slot.is_written && !is_changing(name))
            .map(|(&name, slot)| {
                let value = self.describe_as(&slot.value, Naming::Key);
                format!("{}={value};", self.slot_name(name))
            })
            .collect();
        stored.sort_unstable();
        stored.concat()
    }

    pub(super) fn slot_name(&self, slot: SlotName) -> String {
        match slot {
            SlotName::Property(member) => self.module.types.member_name(member).into(),
            SlotName::Index(index) => index.to_string(),
        }
    }

    /// The call stack and the memory as they are now.
    pub fn snapshot(&self) -> Snapshot {
        let frames = self.frames.iter().rev().take(SHOWN_FRAMES).enumerate();
        let live: Vec<_> = (self.objects.iter())
            .filter(|(_, object)| object.life != Life::Freed)
            .collect();
        let hidden_objects = live.len().saturating_sub(SHOWN_OBJECTS);
        Snapshot {
            step: self.steps,
            frames: frames
                .map(|(depth, frame)| self.frame_view(frame, depth == 0))
                .collect(),
            objects: live[hidden_objects..]
                .iter()
                .map(|&(id, object)| self.object_view(id, object))
                .collect(),
            hidden_frames: self.frames.len().saturating_sub(SHOWN_FRAMES),
            hidden_objects,
        }
    }

    /// Also one that is freed, which a snapshot's edges may still lead to.
    pub fn view_of(&self, id: ObjectId) -> ObjectView {
        self.object_view(id, &self.objects[id])
    }

    fn frame_view(&self, frame: &Frame, is_innermost: bool) -> FrameView {
        let func = self.module.func(frame.function);
        let next = frame
            .next
            .filter(|_| is_innermost && self.outcome().is_none());
        let values = frame
            .values
            .iter()
            .enumerate()
            .filter_map(|(index, known)| {
                let value = Value::new(index);
                let known = known.as_ref()?;
                Some((value, self.field_view(func.value_name(value), known)))
            });
        FrameView {
            at: Location {
                function: frame.function,
                inst: next.unwrap_or(frame.current),
            },
            title: func.title().into(),
            deinit_of: match &frame.caller {
                Caller::Release(name) => Some(name.to_string()),
                _ => None,
            },
            values: values.collect(),
        }
    }

    fn object_view(&self, id: ObjectId, object: &Object) -> ObjectView {
        let slots = object.slots.iter();
        ObjectView {
            id,
            key: object.key,
            kind: object.kind,
            name: object.name.to_string(),
            count: object.count,
            is_made_up: object.invented.is_some(),
            is_freed: object.life == Life::Freed,
            is_deinitializing: object.life == Life::Deinitializing,
            fields: slots
                .map(|(&name, slot)| self.field_view(self.slot_name(name), &slot.value))
                .collect(),
        }
    }

    fn field_view(&self, name: String, value: &Val) -> FieldView {
        let mut edges = Vec::new();
        value.for_each_leaf(&mut |leaf| {
            let edge = match leaf {
                Val::Strong(id) => (EdgeKind::Strong, *id),
                Val::Weak(Some(id)) if self.objects[*id].life == Life::Alive => {
                    (EdgeKind::Weak, *id)
                }
                Val::Uncounted(id) => (EdgeKind::Uncounted, *id),
                Val::Address(address) => (EdgeKind::Address, address.object),
                _ => return,
            };
            edges.push(edge);
        });
        FieldView {
            name,
            text: self.describe(value),
            edges,
        }
    }
}
