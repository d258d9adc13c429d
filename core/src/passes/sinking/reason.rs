//! The sentences of code sinking.

use crate::ir::{Block, Inst, Value};
use crate::trace::{Narrator, Reason};

pub enum Sinking<'a> {
    UsesMeet {
        inst: Inst,
        users: &'a [Inst],
        to: Block,
    },
    Climbs {
        inst: Inst,
        from: Block,
        to: Block,
        depth: u32,
        wanted: u32,
    },
    Moves {
        inst: Inst,
        from: Block,
    },
    Stays {
        inst: Inst,
        obstacle: Obstacle,
    },
}

#[derive(Clone, Copy)]
pub enum Obstacle {
    Unknown,
    SideEffects,
    Reads,
    MayTrap,
    OnStack,
    Marker,
    UsesDiverge,
    LoopDepth {
        from: Block,
        depth: u32,
        wanted: u32,
    },
    OperandEnds {
        value: Value,
        end: Inst,
        to: Block,
    },
    WouldRepeat {
        to: Block,
    },
    WouldLeak {
        value: Value,
        through: Block,
        to: Block,
    },
}

impl Reason for Sinking<'_> {
    fn sentence(&self, say: Narrator) -> String {
        let func = say.func;
        let name =
            |inst: Inst| say.list(func[inst].results.iter().map(|&result| say.value(result)));
        let subject = |inst| format!("{} that makes {}", say.inst(inst), name(inst));
        match *self {
            Sinking::UsesMeet { inst, users, to } => {
                let mut blocks: Vec<_> = users.iter().map(|&user| func.block_of(user)).collect();
                blocks.sort_unstable();
                blocks.dedup();
                let (value, home) = (name(inst), say.block(func.block_of(inst)));
                let used = say.blocks(&blocks);
                match blocks.len() {
                    1 => format!("{home} makes {value}, but only {used} needs it."),
                    _ => format!(
                        "{home} makes {value} for {used}, and the lowest block that dominates those is {}.",
                        say.block(to)
                    ),
                }
            }
            Sinking::Climbs {
                inst,
                from,
                to,
                depth,
                wanted,
            } => format!(
                "{} is at loop depth {depth} and {} is made at depth {wanted}, so the search climbs the dominator tree to {}.",
                say.block(from),
                name(inst),
                say.block(to)
            ),
            Sinking::Moves { inst, from } => format!(
                "{} has no effects, so it sinks from {} to the top of {}.",
                subject(inst),
                say.block(from),
                say.block(func.block_of(inst))
            ),
            Sinking::Stays { inst, obstacle } => format!(
                "{} stays in {}: {}.",
                subject(inst),
                say.block(func.block_of(inst)),
                obstacle.clause(say)
            ),
        }
    }

    fn declines(&self) -> bool {
        matches!(self, Sinking::Stays { .. })
    }
}

impl Obstacle {
    fn clause(self, say: Narrator) -> String {
        match self {
            Obstacle::Unknown => "it is an unknown instruction, so it may do anything".into(),
            Obstacle::SideEffects => "it has side effects, which must keep their order".into(),
            Obstacle::Reads => "it reads memory, which may hold something else later".into(),
            Obstacle::MayTrap => "it may trap, and must do so on every path".into(),
            Obstacle::OnStack => "stack allocations must keep their nesting".into(),
            Obstacle::Marker => "what it says holds from this point on".into(),
            Obstacle::UsesDiverge => {
                "its uses are on different branches, and no lower block dominates them all".into()
            }
            Obstacle::LoopDepth {
                from,
                depth,
                wanted,
            } if depth > wanted => format!(
                "{} is at loop depth {depth}, not {wanted}, so there it would run on every turn of a loop",
                say.block(from)
            ),
            Obstacle::LoopDepth {
                from,
                depth,
                wanted,
            } => format!(
                "{} is at loop depth {depth}, and this pass keeps an instruction at its own depth of {wanted}",
                say.block(from)
            ),
            Obstacle::OperandEnds { value, end, to } => format!(
                "it needs {} alive, and {} may end that lifetime before {}",
                say.value(value),
                say.inst_in_block(end),
                say.block(to)
            ),
            Obstacle::WouldRepeat { to } => format!(
                "it must run only once, and {} lies on a cycle",
                say.block(to)
            ),
            Obstacle::WouldLeak { value, through, to } => format!(
                "it consumes {}, which would leak on the path through {} that misses {}",
                say.value(value),
                say.block(through),
                say.block(to)
            ),
        }
    }
}
