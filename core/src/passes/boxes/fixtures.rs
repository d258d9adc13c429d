//! Shorthands for tests, in which most of the text would otherwise be types.

/// `$BOX` stands for a box of `C`, and `$FN` for the type of the last function whose header says
/// `$FN = …`. `ref @f` is a `function_ref` of that type, and `done` returns `()`.
pub fn expand(sil: &str) -> String {
    let mut function_type = String::new();
    let mut text = String::new();
    for line in sil.replace("BOX", "{ var C }").lines().map(str::trim) {
        let line = match line.split_once("$FN = ") {
            Some((header, ty)) => {
                function_type = format!("$@convention(thin) {}", ty.trim_end_matches(" {"));
                format!("{header}$@convention(thin) {ty}")
            }
            None if line == "done" => "%done = tuple ()\nreturn %done".into(),
            None if line.contains("= ref @") => {
                format!(
                    "{} : {function_type}",
                    line.replace("= ref", "= function_ref")
                )
            }
            None => line.replace("$FN", &function_type),
        };
        text += &format!("{line}\n");
    }
    text
}

/// A function that puts `%c` in `%box`, whose address is `%field`, and goes on with `rest`.
pub fn with_box(callees: &str, rest: &str) -> String {
    expand(&format!(
        "{callees}
        sil [ossa] @f : $@convention(thin) (@guaranteed C) -> () {{
        bb0(%c : @guaranteed $C):
          %box = alloc_box $BOX
          %field = project_box %box, 0
          %first = copy_value %c
          store %first to [init] %field
          {rest}
        }}"
    ))
}

/// A function `@g` whose argument `%held` is a borrowed box, at the address `%inside`.
pub fn borrower(body: &str) -> String {
    format!(
        "sil private [ossa] @g : $FN = (@guaranteed BOX) -> () {{
        bb0(%held : @guaranteed $BOX):
          %inside = project_box %held, 0
          {body}
          done
        }}"
    )
}

/// Makes `%closure` from `@g` and a copy of `%box`.
pub const CAPTURE: &str = "%g = ref @g
    %copy = copy_value %box
    %closure = partial_apply [callee_guaranteed] %g(%copy) : $FN";
