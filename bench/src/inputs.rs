//! Makes large inputs. The same size always gives the same input.

use std::fmt::Write;

use serde::Serialize;

/// One block of a function that is shaped like Swift's output: no critical edges, and one latch
/// for each loop. iongraph needs both, and has to be told where the loops are.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Block {
    pub width: i32,
    pub height: i32,
    pub successors: Vec<usize>,
    loop_depth: usize,
    is_header: bool,
    is_latch: bool,
}

/// About `size` blocks of nested branches and loops, with early exits to the last block.
pub fn control_flow(size: usize) -> Vec<Block> {
    let mut builder = Builder {
        blocks: Vec::new(),
        early_exits: Vec::new(),
        random: fastrand::Rng::with_seed(1),
    };
    let mut last = builder.block(&[], 0);
    while builder.blocks.len() + 1 < size {
        last = builder.statement(last, 0);
    }
    let mut exits = std::mem::take(&mut builder.early_exits);
    exits.push(last);
    builder.block(&exits, 0);
    builder.blocks
}

struct Builder {
    blocks: Vec<Block>,
    early_exits: Vec<usize>,
    random: fastrand::Rng,
}

impl Builder {
    fn block(&mut self, predecessors: &[usize], loop_depth: usize) -> usize {
        let index = self.blocks.len();
        for &predecessor in predecessors {
            self.blocks[predecessor].successors.push(index);
        }
        let (width, height) = (self.random.i32(150..700), 26 + 20 * self.random.i32(1..15));
        self.blocks.push(Block {
            width,
            height,
            loop_depth,
            ..Block::default()
        });
        index
    }

    /// Returns the block in which control goes on.
    fn statement(&mut self, from: usize, nesting: usize) -> usize {
        let depth = self.blocks[from].loop_depth;
        match self.random.u8(..10) {
            0..2 if nesting == 0 => {
                let exit = self.block(&[from], depth);
                self.early_exits.push(exit);
                self.block(&[from], depth)
            }
            2..4 => {
                let header = self.block(&[from], depth + 1);
                let body = self.arm(header, nesting);
                let latch = self.block(&[body], depth + 1);
                self.blocks[header].is_header = true;
                self.blocks[latch].is_latch = true;
                self.blocks[latch].successors.push(header);
                self.block(&[header], depth)
            }
            _ => {
                let arms = [self.arm(from, nesting), self.arm(from, nesting)];
                self.block(&arms, depth)
            }
        }
    }

    fn arm(&mut self, from: usize, nesting: usize) -> usize {
        let start = self.block(&[from], self.blocks[from].loop_depth);
        if nesting < 3 && self.random.u8(..3) == 0 {
            self.statement(start, nesting + 1)
        } else {
            start
        }
    }
}

/// Valid OSSA that Swift 6.0 reads too. Every block has copies, and a box or a stack slot.
pub fn module(functions: usize, blocks_each: usize) -> impl Iterator<Item = String> {
    let prelude = "sil_stage canonical\n\nimport Builtin\n\nclass Node {}\n\n\
                   sil [ossa] @use : $@convention(thin) (@guaranteed Node) -> ()\n\n";
    let blocks = control_flow(blocks_each);
    [prelude.to_owned()]
        .into_iter()
        .chain((0..functions).map(move |index| function(index, &blocks)))
}

fn function(index: usize, blocks: &[Block]) -> String {
    let signature = "$@convention(thin) (@guaranteed Node) -> ()";
    let mut text = format!(
        "sil [ossa] @f{index} : $@convention(thin) (@guaranteed Node, Builtin.Int1) -> () {{\n"
    );
    for (n, block) in blocks.iter().enumerate() {
        let label = match n {
            0 => format!(
                "bb0(%node : @guaranteed $Node, %flag : $Builtin.Int1):\n  %use = function_ref @use : {signature}"
            ),
            _ => format!("bb{n}:"),
        };
        let (open, close) = match n % 3 {
            0 => (
                format!(
                    "%box{n} = alloc_box ${{ var Node }}\n  %slot{n} = project_box %box{n} : ${{ var Node }}, 0"
                ),
                format!("destroy_value %box{n} : ${{ var Node }}"),
            ),
            _ => (
                format!("%slot{n} = alloc_stack $Node"),
                format!("destroy_addr %slot{n} : $*Node\n  dealloc_stack %slot{n} : $*Node"),
            ),
        };
        let terminator = match block.successors[..] {
            [] => "%unit = tuple ()\n  return %unit : $()".to_owned(),
            [next] => format!("br bb{next}"),
            [yes, no, ..] => format!("cond_br %flag, bb{yes}, bb{no}"),
        };
        let _ = write!(
            text,
            "{label}
  {open}
  %stored{n} = copy_value %node : $Node
  store %stored{n} to [init] %slot{n} : $*Node
  %loaded{n} = load [copy] %slot{n} : $*Node
  %copy{n} = copy_value %loaded{n} : $Node
  %call{n} = apply %use(%copy{n}) : {signature}
  destroy_value %copy{n} : $Node
  destroy_value %loaded{n} : $Node
  {close}
  {terminator}\n"
        );
    }
    text + "}\n\n"
}
