mod checking;
mod generator;
mod pipelines;
mod running;

use std::rc::Rc;

use crate::ir::Module;
use crate::passes::testing;

/// `@f`, with no arguments and no result, around these lines.
fn function(lines: &str) -> String {
    format!(
        "sil [ossa] @f : $@convention(thin) () -> () {{\nbb0:\n{lines}\n%unit = tuple ()\nreturn %unit\n}}\n"
    )
}

fn read(sil: &str) -> Rc<Module> {
    Rc::new(testing::read(sil))
}
