//! Sizes past which input is refused. Each is well above what compilers print.

/// Bytes of SIL in one module.
pub const SOURCE_BYTES: usize = 128 << 20;

pub fn check_source_size(bytes: usize) -> Result<(), String> {
    match bytes <= SOURCE_BYTES {
        true => Ok(()),
        false => Err(format!(
            "the text is over the size limit of {} MB",
            SOURCE_BYTES >> 20
        )),
    }
}

/// Types inside types, and declarations inside declarations. This bounds all recursion on types.
pub const NESTING: usize = 200;

/// Parts of one type. Substitution can double a type at each use.
pub const TYPE_PARTS: u32 = 100_000;

/// Syntax errors reported for one text.
pub const SYNTAX_ERRORS: usize = 100;

/// Steps recorded for one function in one pass. Later changes are gathered into one last step.
pub const TRACE_STEPS: usize = 100_000;

/// Blocks searched for the path from a closure to a later write, which only the trace needs.
pub const PATH_SEARCH: usize = 1_500;

/// Instructions of a function that is inlined. Swift stops at the same size.
pub const INLINED_CALLEE: usize = 20_000;

/// Instructions that inlining may add to a module.
pub const INLINED_MODULE: usize = 500_000;

/// Problems explained for one function. Each may take a search of the whole function.
pub const VERIFIER_PROBLEMS: usize = 100;

/// The longest lesson, in bytes of Markdown.
pub const LESSON_BYTES: usize = 256 * 1024;

#[cfg(test)]
mod tests;
