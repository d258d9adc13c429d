//! Moves an instruction that has no effects down to the block where its result is needed.
//!
//! ```text
//! bb0:                            =>  bb0:
//!   %1 = struct $Int (%0)
//!   cond_br %c, bb1, bb2                cond_br %c, bb1, bb2
//! bb1:                                bb1:
//!                                       %1 = struct $Int (%0)
//!   apply %print(%1)                    apply %print(%1)
//! ```
//!
//! Legal because the new block dominates every use, and nothing can tell when such an instruction
//! runs. In OSSA the lifetimes of its operands must also allow the move; see [`lifetimes`].

mod effects;
mod lifetimes;
mod openings;
mod reason;
#[cfg(test)]
mod tests;

use smallvec::SmallVec;

use super::{Pass, Reach};
use crate::analysis::loops::Loops;
use crate::analysis::{Dominators, postorder};
use crate::ir::{Block, Func, Inst, Row};
use crate::trace::{Cue, Editor, Recorder, Role, TreeNode};
use lifetimes::Lifetimes;
use openings::Openings;
pub(super) use openings::opened_name;
use reason::{Obstacle, Sinking};

pub const PASSES: &[Pass] = &[Pass {
    flag: "code-sinking",
    summary: "Moves instructions that have no effects down toward their uses, but never into a loop.",
    reach: Reach::OwnBody,
    run,
}];

fn run(editor: &mut Editor) {
    let func = editor.func();
    if func.blocks().nth(1).is_none() {
        return;
    }
    let dominators = Dominators::of(&func);
    let mut sinker = Sinker {
        loops: Loops::of(&func, &dominators),
        dominators,
        openings: Openings::of(func),
        lifetimes: Lifetimes::default(),
        trace: editor.trace,
    };
    // Users come first, so that a whole chain sinks in one sweep.
    for block in postorder(&func) {
        let mut cursor = editor.func().last(block);
        while let Some(inst) = cursor {
            cursor = editor.func().previous(inst);
            if let Some(to) = sinker.destination(editor.func(), inst) {
                editor.move_to(inst, editor.func().start_of(to));
                editor.trace.phase("Sink");
                editor.trace.mark(inst, Role::Subject);
                editor.step(Sinking::Moves { inst, from: block });
            }
        }
    }
}

struct Sinker<'a> {
    dominators: Dominators,
    loops: Loops,
    openings: Openings,
    lifetimes: Lifetimes,
    trace: &'a Recorder,
}

impl Sinker<'_> {
    /// An instruction is a candidate if its own block does not use it.
    fn destination(&mut self, func: Func, inst: Inst) -> Option<Block> {
        let home = func.block_of(inst);
        let results = func[inst].results.iter();
        let users = results.flat_map(|&result| func.users(result));
        let users: SmallVec<[Inst; 4]> = users
            .chain(self.openings.dependents(inst))
            .map(|user| (func.block_of(user) != home).then_some(user))
            .collect::<Option<_>>()?;
        if users.is_empty() || func[inst].is_implicit {
            return None;
        }
        self.trace.turn_to(func[inst].result());
        self.trace.phase("Find the uses");
        self.trace.mark(inst, Role::Subject);
        for &user in &users {
            self.trace.mark(user, Role::Use);
        }
        let found = self.search(func, inst, &users);
        if let Err(obstacle) = found {
            self.trace.mark(inst, Role::Subject);
            if let Obstacle::OperandEnds { end, .. } = obstacle {
                self.trace.mark(end, Role::Obstacle);
            }
            self.trace.step(func, Sinking::Stays { inst, obstacle });
        }
        found.ok()
    }

    fn search(&mut self, func: Func, inst: Inst, users: &[Inst]) -> Result<Block, Obstacle> {
        effects::check(func, inst)?;
        let home = func.block_of(inst);
        let used_in = users.iter().map(|&user| func.block_of(user));
        let mut to = used_in
            .reduce(|first, second| self.dominators.common(first, second))
            .unwrap_or(home);
        self.show_tree(func, home, users, to);
        if to == home {
            return Err(Obstacle::UsesDiverge);
        }
        self.trace.step(func, Sinking::UsesMeet { inst, users, to });

        self.trace.phase("Climb out of loops");
        let wanted = self.loops.depth(home);
        while self.loops.depth(to) != wanted {
            let (from, depth) = (to, self.loops.depth(to));
            to = self.dominators.parent(from).unwrap_or(home);
            self.show_tree(func, home, users, to);

            if to == home {
                return Err(Obstacle::LoopDepth {
                    from,
                    depth,
                    wanted,
                });
            }
            let climb = Sinking::Climbs {
                inst,
                from,
                to,
                depth,
                wanted,
            };
            self.trace.step(func, climb);
        }

        self.trace.phase("Check lifetimes");
        self.lifetimes
            .check(func, &self.dominators, inst, to)
            .map(|()| to)
    }

    /// The dominator tree from `home` down to the uses, with loop depths and the block in question.
    fn show_tree(&self, func: Func, home: Block, users: &[Inst], chosen: Block) {
        self.trace.mark(Row::Label(chosen), Role::Definition);
        self.trace.show(|| {
            let used_in = users.iter().rev().map(|&user| func.block_of(user));
            let used_in: Vec<_> = used_in.take(TREE_REACH).collect();
            let mut nodes: Vec<TreeNode> = Vec::new();
            for &lowest in [home, chosen].iter().chain(&used_in) {
                let is_shown =
                    |nodes: &[TreeNode], block| nodes.iter().any(|node| node.block == block);
                let above = self.dominators.ancestors(lowest).take(if lowest == home {
                    1
                } else {
                    TREE_REACH
                });
                let branch: Vec<_> = above
                    .take_while(|&block| !is_shown(&nodes, block))
                    .collect();
                for &block in branch.iter().rev() {
                    let roles = [
                        (block == home, ", defined here"),
                        (used_in.contains(&block), ", used here"),
                        (block == chosen, ", best so far"),
                    ];
                    let roles: String = roles
                        .iter()
                        .filter(|role| role.0)
                        .map(|role| role.1)
                        .collect();
                    nodes.push(TreeNode {
                        block,
                        parent: self
                            .dominators
                            .parent(block)
                            .filter(|&parent| is_shown(&nodes, parent)),
                        note: format!("loop depth {}{roles}", self.loops.depth(block)),
                    });
                }
            }
            [Cue::Tree(nodes)]
        });
    }
}

/// A picture of the dominator tree has at most this many uses, and as many blocks above each.
const TREE_REACH: usize = 12;
