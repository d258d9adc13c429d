use ossa::ir::Inst;
use ossa::layout::Route;
use ossa::trace::{Entry, Stretch};

use super::*;

fn block(index: u32) -> Block {
    Block::from_u32(index)
}

fn inst(index: u32) -> Slot {
    Slot {
        row: Row::Inst(Inst::from_u32(index)),
        line: 0,
    }
}

fn at(block_index: u32, index: u32) -> Place {
    Place {
        block: block(block_index),
        index,
    }
}

fn step(edits: Vec<RowEdit>, cues: Vec<Cue>) -> StepView {
    StepView {
        sentence: String::new(),
        phase: "".into(),
        outcome: Outcome::Rewrites,
        subject: None,
        edits,
        cues,
    }
}

/// Blocks 0 and 1 join in block 2, where instruction 3 climbs, then splits between the two.
pub(crate) fn join() -> StageView {
    let view = |index: u32, x, y, insts: &[u32]| BlockView {
        name: format!("bb{index}"),
        rect: Rect {
            x,
            y,
            width: 100,
            height: 90,
        },
        rows: [Slot {
            row: Row::Label(block(index)),
            line: 0,
        }]
        .into_iter()
        .chain(insts.iter().map(|&index| inst(index)))
        .collect(),
    };
    let edge = |from, x| EdgeView {
        from: block(from),
        to: block(2),
        label: String::new(),
        route: Route {
            points: vec![Point { x, y: 90 }, Point { x, y: 200 }].into(),
            ..Route::default()
        },
    };
    let entry = |index| Entry {
        text: String::new(),
        tag: "".into(),
        row: inst(index).row,
        value: None,
    };
    let push = |index| Cue::Push {
        list: "Worklist".into(),
        entry: entry(index),
    };
    let range = |last| Cue::Range {
        name: "live".into(),
        stretches: vec![Stretch {
            block: block(2),
            first: inst(2).row,
            last,
        }],
    };
    let split = RowEdit::Insert {
        slot: inst(5),
        at: at(1, 1),
        twin: Some(inst(3).row),
    };
    StageView {
        function: "f".into(),
        changed_by: vec![true],
        width: 300,
        height: 300,
        blocks: vec![
            view(0, 0, 0, &[0]),
            view(1, 200, 0, &[1]),
            view(2, 100, 200, &[2, 3, 4]),
        ],
        edges: vec![edge(0, 50), edge(1, 250)],
        values: Vec::new(),
        lines: vec![
            Line {
                tokens: Default::default(),
                successors: Vec::new(),
                source: None,
                is_deinit_barrier: false
            };
            2
        ],
        steps: vec![
            step(
                vec![RowEdit::Move {
                    from: at(2, 2),
                    to: at(2, 1),
                }],
                vec![push(2), push(3), range(None)],
            ),
            step(
                vec![
                    RowEdit::Move {
                        from: at(2, 1),
                        to: at(0, 1),
                    },
                    split,
                ],
                vec![
                    Cue::Pop {
                        list: "Worklist".into(),
                        row: inst(3).row,
                        value: None,
                    },
                    range(Some(inst(4).row)),
                ],
            ),
            step(
                vec![
                    RowEdit::Remove {
                        slot: inst(2),
                        at: at(2, 1),
                        twin: None,
                    },
                    RowEdit::Retext {
                        at: at(2, 1),
                        old: 0,
                        new: 1,
                    },
                ],
                vec![Cue::Reset],
            ),
        ],
        problems_before: Vec::new(),
        problems_after: Vec::new(),
    }
}

#[test]
fn a_step_looks_the_same_from_wherever_it_is_reached() {
    for from in 0..=3 {
        for to in 0..=3 {
            assert_eq!(
                Frame::new(join(), Some(from)).go_to(Some(to)).listing,
                Frame::new(join(), Some(to)).listing
            );
        }
    }
    let result = Frame::new(join(), None);
    assert_eq!(
        result.listing.rows(block(2))[1..],
        [Slot { line: 1, ..inst(4) }]
    );
    assert_eq!(result.go_to(Some(0)).listing, result.recording.before);
    assert_eq!(result.go_to(Some(99)).step, Some(3));
}

#[test]
fn changes_count_only_once_their_step_is_done() {
    let changes = |step| [2, 3, 4].map(|index| Frame::new(join(), step).change(inst(index).row));
    assert_eq!(changes(Some(0)), [None; 3]);
    assert_eq!(
        changes(None),
        [Change::Removed, Change::Moved, Change::Rewritten].map(Some)
    );
    assert_eq!(
        Frame::new(join(), None).change(inst(5).row),
        Some(Change::Added)
    );
}

#[test]
fn a_split_sets_out_from_its_twin_and_merges_back_the_same_way() {
    let forward = Frame::new(join(), Some(1)).go_to(Some(2));
    let split = forward
        .motion
        .as_ref()
        .unwrap()
        .travel(inst(5).row)
        .unwrap();
    let heights: Vec<i32> = split.path.iter().map(|point| point.y).collect();
    assert_eq!(
        (split.kind, heights),
        (TravelKind::Arrives, vec![220, 190, 80, 20])
    );
    assert_eq!(
        forward
            .motion
            .as_ref()
            .unwrap()
            .shift(inst(1).row, at(1, 2)),
        -1
    );

    let back = forward.go_to(Some(1)).motion.unwrap();
    let merge = back.travel(inst(5).row).unwrap();
    assert_eq!(merge.kind, TravelKind::Merges);
    assert!(merge.path.iter().eq(split.path.iter().rev()));
}

#[test]
fn the_board_keeps_cues_until_a_reset() {
    let board = Frame::new(join(), Some(2)).board;
    assert_eq!(
        board.lists["Worklist"]
            .iter()
            .map(|entry| entry.row)
            .collect::<Vec<_>>(),
        [inst(2).row]
    );
    assert_eq!(board.popped[0].1.row, inst(3).row);
    assert_eq!(
        board.ranges["live"]
            .in_block(block(2))
            .iter()
            .map(|stretch| stretch.last)
            .collect::<Vec<_>>(),
        [Some(inst(4).row)]
    );
    assert!(Frame::new(join(), Some(3)).board.lists.is_empty());
}
