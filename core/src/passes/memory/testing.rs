//! Shorthand for this folder's fixtures.

/// An `[ossa]` function that returns nothing, with `parameters` and then the lines of `body`.
/// `read %x` and `change %x` stand for calls that take a `C` `@in_guaranteed` and `@inout`.
pub fn function(parameters: &str, body: &str) -> String {
    let expand = |line: &str| match line.trim().split_once(' ') {
        Some(("read", address)) => {
            format!("apply undef({address}) : $@convention(thin) (@in_guaranteed C) -> ()\n")
        }
        Some(("change", address)) => {
            format!("apply undef({address}) : $@convention(thin) (@inout C) -> ()\n")
        }
        _ => format!("{line}\n"),
    };
    let body: String = body.lines().map(expand).collect();
    format!(
        "sil_stage canonical
sil [ossa] @f : $@convention(thin) ({parameters}) -> () {{
{body}  %done = tuple ()
  return %done
}}
"
    )
}
