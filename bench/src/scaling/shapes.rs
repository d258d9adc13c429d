//! Modules that grow in one direction each. The same size always gives the same text.

use crate::inputs;

pub struct Shape {
    pub name: &'static str,
    /// The middle one of the three sizes that are compared.
    pub size: usize,
    /// Whether every pass has something to change in it.
    pub has_all_work: bool,
    functions: fn(usize) -> String,
}

pub const SHAPES: &[Shape] = &[
    full("more functions", 400, |size| {
        each(size, |n| function(n, &work(0)))
    }),
    full("one longer function", 400, branches_and_loops),
    full("one long block", 400, |size| {
        function(0, &(each(size, |n| open(n) + &close(n)) + &work(size)))
    }),
    full("many values live in one block", 400, |size| {
        let closing: String = (0..size).rev().map(close).collect();
        function(0, &(each(size, open) + &closing + &work(size)))
    }),
    full("long lifetimes", 2000, |size| {
        function(0, &(open(0) + &each(size, diamond) + &close(0)))
    }),
    full("nested loops", 400, nested_loops),
    full("one large switch", 400, switch),
    partial("one value with many uses", 2000, many_uses),
    partial("a chain of copies", 4000, copies),
    partial("many reborrows in one block", 4000, reborrows),
    partial("a chain of calls", 2000, calls),
];

const fn full(name: &'static str, size: usize, functions: fn(usize) -> String) -> Shape {
    Shape {
        name,
        size,
        has_all_work: true,
        functions,
    }
}

const fn partial(name: &'static str, size: usize, functions: fn(usize) -> String) -> Shape {
    Shape {
        has_all_work: false,
        ..full(name, size, functions)
    }
}

const USE: &str = "$@convention(thin) (@guaranteed Node) -> ()";
const READ: &str = "$@convention(thin) (@in_guaranteed Node) -> ()";
const MAKE: &str = "$@convention(thin) () -> @owned Node";
const CLOSURE: &str = "$@convention(thin) (@guaranteed { var Node }) -> ()";
const RETURN: &str = "  %done = tuple ()\n  return %done\n}\n";

impl Shape {
    /// The functions that a run can start from are named `f0`, `f1` and so on.
    pub fn text(&self, size: usize) -> String {
        format!(
            "sil_stage canonical
import Builtin
class Node {{}}
sil @use : {USE}
sil @read : {READ}
sil @make : {MAKE}
sil [always_inline] [ossa] @small : {USE} {{
bb0(%node : @guaranteed $Node):
  %use = function_ref @use : {USE}
  apply %use(%node) : {USE}
{RETURN}sil private [ossa] @closure : {CLOSURE} {{
bb0(%box : @closureCapture @guaranteed ${{ var Node }}):
  %inside = project_box %box, 0
  %node = load [copy] %inside
  destroy_value %node
{RETURN}{}",
            (self.functions)(size)
        )
    }

    /// A compiler log that prints each function after a pass.
    pub fn log(&self, size: usize) -> String {
        let header = "\n*** SIL function after  #1, stage Early, pass 0: DCE (dce)\nsil ";
        self.text(size).replace("\nsil ", header)
    }
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

fn function(number: usize, body: &str) -> String {
    format!(
        "sil [ossa] @f{number} : $@convention(thin) (@guaranteed Node, Builtin.Int1, @inout Node) -> () {{
bb0(%node : @guaranteed $Node, %flag : $Builtin.Int1, %variable : $*Node):
  %use = function_ref @use : {USE}
  %read = function_ref @read : {READ}
  %make = function_ref @make : {MAKE}
{body}{RETURN}"
    )
}

/// Starts the lifetimes that give each pass but code sinking something to change.
fn open(n: usize) -> String {
    format!(
        "  %value{n} = apply %make() : {MAKE}
  %copy{n} = copy_value %value{n}
  %kept{n} = move_value %copy{n}
  apply %use(%value{n}) : {USE}
  %slot{n} = alloc_stack $Node
  %stored{n} = copy_value %node
  store %stored{n} to [init] %slot{n}
  %temporary{n} = alloc_stack $Node
  copy_addr %slot{n} to [init] %temporary{n}
  apply %read(%temporary{n}) : {READ}
  %box{n} = alloc_box ${{ var Node }}
  %inside{n} = project_box %box{n}, 0
  %boxed{n} = copy_value %node
  store %boxed{n} to [init] %inside{n}
  %body{n} = function_ref @closure : {CLOSURE}
  %shared{n} = copy_value %box{n}
  %closure{n} = partial_apply [callee_guaranteed] %body{n}(%shared{n}) : {CLOSURE}
  apply %closure{n}() : $@callee_guaranteed () -> ()
  %small{n} = function_ref @small : {USE}
  apply %small{n}(%node) : {USE}
"
    )
}

fn close(n: usize) -> String {
    format!(
        "  destroy_value %closure{n}
  destroy_value %box{n}
  destroy_addr %temporary{n}
  dealloc_stack %temporary{n}
  destroy_addr %slot{n}
  dealloc_stack %slot{n}
  destroy_value %value{n}
  destroy_value %kept{n}
"
    )
}

/// With a literal that can sink into one arm.
fn diamond(n: usize) -> String {
    format!(
        "  %never{n} = integer_literal $Builtin.Int1, 0
  cond_br %flag, yes{n}, no{n}
yes{n}:
  cond_fail %never{n}, \"never\"
  br join{n}
no{n}:
  br join{n}
join{n}:
"
    )
}

fn work(n: usize) -> String {
    open(n) + &diamond(n) + &close(n)
}

fn branches_and_loops(size: usize) -> String {
    let blocks = inputs::control_flow(size);
    let block = |n: usize| {
        let terminator = match blocks[n].successors[..] {
            [] => String::new(),
            [next] => format!("  br block{next}\n"),
            [yes, no, ..] => format!("  cond_br %flag, block{yes}, block{no}\n"),
        };
        format!("block{n}:\n{}{terminator}", work(n))
    };
    function(0, &format!("  br block0\n{}", each(blocks.len(), block)))
}

fn nested_loops(size: usize) -> String {
    let enter = |n| format!("  br header{n}\nheader{n}:\n{}", work(n));
    let leave = |n| {
        let n = size - 1 - n;
        format!("  cond_br %flag, latch{n}, exit{n}\nlatch{n}:\n  br header{n}\nexit{n}:\n")
    };
    let nest = each(size, enter) + &each(size, leave);
    function(0, &(open(size) + &nest + &close(size)))
}

fn switch(size: usize) -> String {
    let literals = each(size, |n| {
        format!("  %number{n} = integer_literal $Builtin.Int64, {n}\n")
    });
    let cases = list(size, |n| format!("case %number{n}: arm{n}"));
    let arms = each(size, |n| format!("arm{n}:\n{}  br end\n", work(n)));
    let switch = format!("{literals}  switch_value %number0, {cases}\n{arms}end:\n");
    function(0, &(open(size) + &switch + &close(size)))
}

/// `body` uses `%owner`.
fn with_owner(body: String) -> String {
    let body = format!("  %owner = apply %make() : {MAKE}\n{body}  destroy_value %owner\n");
    function(0, &body)
}

fn many_uses(size: usize) -> String {
    with_owner(each(size, |n| {
        format!(
            "  %stored{n} = copy_value %owner
  store %stored{n} to [assign] %variable
  %borrow{n} = begin_borrow [lexical] %owner
  %copy{n} = copy_value %borrow{n}
  apply %use(%copy{n}) : {USE}
  destroy_value %copy{n}
  end_borrow %borrow{n}
{}",
            diamond(n)
        )
    }))
}

fn copies(size: usize) -> String {
    let chain = each(size, |n| {
        let next = n + 1;
        format!("  %{next} = copy_value %{n}\n  apply %use(%{n}) : {USE}\n  destroy_value %{n}\n")
    });
    with_owner(format!(
        "  %0 = copy_value %owner\n{chain}  destroy_value %{size}\n"
    ))
}

fn reborrows(size: usize) -> String {
    with_owner(format!(
        "{}  br next({})\nnext({}):\n{}{}",
        each(size, |n| format!("  %borrow{n} = begin_borrow %owner\n")),
        list(size, |n| format!("%borrow{n}")),
        list(size, |n| format!("%phi{n} : @reborrow $Node")),
        each(size, |n| format!(
            "  %{n} = borrowed %phi{n} from (%owner)\n"
        )),
        each(size, |n| format!("  end_borrow %{n}\n")),
    ))
}

fn calls(size: usize) -> String {
    let call = |callee: &str| {
        format!(
            "  %callee = function_ref @{callee} : {USE}\n  %result = apply %callee(%node) : {USE}\n"
        )
    };
    let link = |n| {
        let callee = match n + 1 {
            next if next < size => format!("link{next}"),
            _ => "use".into(),
        };
        format!(
            "sil [always_inline] [ossa] @link{n} : {USE} {{\nbb0(%node : @guaranteed $Node):\n{}  return %result\n}}\n",
            call(&callee)
        )
    };
    function(0, &call("link0")) + &each(size, link)
}
