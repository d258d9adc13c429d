//! Checks that a function is valid SIL.

use crate::diagnostic::Diagnostic;
use crate::ir::{FuncId, Module};

/// Every problem in one function.
pub fn verify_function(module: &Module, id: FuncId) -> Vec<Diagnostic> {
    let func = module.func(id);
    let unterminated = func.blocks().filter(|&block| {
        !func
            .last(block)
            .is_some_and(|last| func[last].is_terminator())
    });
    let errors = unterminated.map(|block| Diagnostic {
        function: Some(id),
        ..Diagnostic::error_at(
            func[block].span,
            format!(
                "`{}` does not end with a terminator",
                func.block_name(block)
            ),
        )
    });
    errors.collect()
}
