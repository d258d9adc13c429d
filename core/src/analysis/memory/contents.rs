//! What a value of some type can hold inline, as far as aliasing needs to know.

use rustc_hash::FxHashSet;

use crate::ir::Func;
use crate::limits;
use crate::types::{DeclKind, Type, TypeKind};

impl Func<'_> {
    /// Whether it holds neither a reference nor a pointer.
    pub(super) fn is_plain_data(self, ty: Type) -> bool {
        let is_pointer = |part| self.types().builtin_name(part) == Some("RawPointer");
        self.facts(ty).trivial == Some(true) && !self.may_hold(self.types().object(ty), is_pointer)
    }

    /// Whether typed memory of one type cannot be, or be a part of, memory of the other.
    pub(super) fn are_unrelated_types(self, left: Type, right: Type) -> bool {
        let [left, right] = [left, right].map(|ty| self.types().object(ty));
        let is_class = |ty| {
            self.types()
                .declaration(ty)
                .is_some_and(|it| it.kind == DeclKind::Class)
        };
        // Generic arguments could turn out to be the same.
        let is_like = |wanted: Type| {
            move |part| {
                let declared = |ty| self.types().declaration_id(ty);
                let is_tuple = |ty| matches!(self.types().kind(ty), TypeKind::Tuple(_));
                part == wanted
                    || (is_class(part) && is_class(wanted))
                    || (is_tuple(part) && is_tuple(wanted))
                    || (declared(part).is_some() && declared(part) == declared(wanted))
            }
        };
        !self.may_hold(left, is_like(right)) && !self.may_hold(right, is_like(left))
    }

    /// Whether `ty` or a part of it passes `test`, or some part is not known.
    fn may_hold(self, ty: Type, test: impl Fn(Type) -> bool) -> bool {
        let types = self.types();
        let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(part) = pending.pop() {
            if test(part) || seen.len() > limits::NESTING {
                return true;
            }
            let inner = match types.declaration(part) {
                _ if types.builtin_name(part).is_some() => Some(Vec::new()),
                Some(class) if class.kind == DeclKind::Class => Some(Vec::new()),
                Some(cases) if cases.kind == DeclKind::Enum && !cases.is_opaque => {
                    let payload = |case| types.type_of_member(part, case);
                    Some(cases.members.iter().filter_map(payload).collect())
                }
                _ => types.field_types(part),
            };
            let Some(inner) = inner else { return true };
            pending.extend(inner.into_iter().filter(|&next| seen.insert(next)));
        }
        false
    }
}
