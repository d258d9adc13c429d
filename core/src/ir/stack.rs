//! What goes on the stack, and must leave it newest first.

use super::{Flag, Func, Inst, Opcode, Value};

impl Func<'_> {
    /// The result that stands for what an instruction puts on the stack, and that a later one frees.
    #[inline]
    pub fn stack_allocation(self, inst: Inst) -> Option<Value> {
        let data = &self[inst];
        let allocates = match self.opcode(inst) {
            Opcode::AllocStack => !data.has(Flag::NonNested),
            Opcode::AllocPack | Opcode::AllocPackMetadata => true,
            Opcode::AllocRef | Opcode::AllocRefDynamic => data.has(Flag::Stack),
            // With ownership, the closure's lifetime stands in for its place on the stack.
            Opcode::PartialApply => data.has(Flag::OnStack) && !self.function.has_ownership,
            Opcode::BeginApply => self.coroutine_token(inst) != data.results.last().copied(),
            Opcode::Builtin => matches!(
                self.builtin_name(inst),
                Some("stackAlloc" | "unprotectedStackAlloc")
            ),
            _ => return None,
        };
        data.results.last().copied().filter(|_| allocates)
    }

    /// The allocation that an instruction takes off the stack.
    #[inline]
    pub fn stack_deallocation(self, inst: Inst) -> Option<Value> {
        use Opcode::*;
        let frees = match self.opcode(inst) {
            DeallocStack | DeallocStackRef | DeallocPack | DeallocPackMetadata => true,
            Builtin => self.builtin_name(inst) == Some("stackDealloc"),
            _ => return None,
        };
        let operand = self[inst].operand_values().next().filter(|_| frees);
        let unmoved = |&value: &Value| Some(self.defined_by(value, MoveValue)?.operand(0));
        // In a function that is not valid, moves can form a cycle.
        let freed = std::iter::successors(operand, unmoved)
            .take(self.value_capacity())
            .last()?;
        let slot = self.defined_by(freed, AllocStack);
        (!slot.is_some_and(|slot| slot.has(Flag::NonNested))).then_some(freed)
    }
}
