//! Shares out the gap between two rows, the only place where edges run sideways.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::place::GRID;
use super::skyline::Skyline;

/// The least distance between the ends of two lines on one track, in grid cells.
const CLEARANCE: usize = 2;
const USUAL_LINES: usize = 16;

/// Hops with the same net share one horizontal line. They have a source or a target in common, so
/// the line suggests no edge that is not there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Net {
    /// From a block's port, at this x, to items that nothing else enters.
    Fan(i32),
    /// Into an item that several edges enter.
    Merge(usize),
    /// From latches round into this upward lane.
    TurnUp(usize),
    /// From this upward lane round into its header.
    TurnDown(usize),
}

/// One edge's move sideways in one channel.
pub struct Hop {
    /// The row below the channel.
    pub channel: usize,
    pub net: Net,
    pub from: i32,
    pub to: i32,
    /// Counted from the top.
    pub track: usize,
    /// Another net comes down at `to` and turns off too late, so this one must descend beside it.
    pub detours: bool,
}

impl Hop {
    /// Its two ends, each with whether it connects to the row above rather than the one below.
    fn pins(&self) -> [(i32, bool); 2] {
        [
            (self.from, !matches!(self.net, Net::TurnDown(_))),
            (self.to, matches!(self.net, Net::TurnUp(_))),
        ]
    }
}

/// One net's horizontal line.
struct Line {
    /// Its part of the channel's hops.
    members: Range<usize>,
    left: i32,
    right: i32,
    priority: (u8, i32),
    /// How many lines have yet to be placed above it.
    waiting: u32,
    /// Its part of `Tracks::later`.
    must_precede: Range<usize>,
    track: Option<usize>,
}

/// Assigns tracks, one channel after another. Most are tiny, so it keeps its buffers.
pub struct Tracks {
    lines: Vec<Line>,
    /// Where a line goes on down, and which line.
    lower_pins: Vec<(i32, usize)>,
    /// The lines that each line must be above.
    later: Vec<usize>,
    ready: BinaryHeap<Reverse<((u8, i32), usize)>>,
    skyline: Skyline,
}

impl Tracks {
    pub fn new(width: i32) -> Self {
        Tracks {
            lines: Vec::with_capacity(USUAL_LINES),
            lower_pins: Vec::with_capacity(USUAL_LINES),
            later: Vec::with_capacity(USUAL_LINES),
            ready: BinaryHeap::with_capacity(USUAL_LINES),
            skyline: Skyline::new(cell(width) + CLEARANCE),
        }
    }

    /// Sets the track of each of one channel's hops, given by index. Returns how many tracks
    /// that took.
    pub fn assign(&mut self, hops: &mut [Hop], members: &mut [usize]) -> usize {
        let Some(&first) = members.first() else {
            return 0;
        };
        if members.iter().all(|&hop| hops[hop].net == hops[first].net) {
            return 1;
        }
        members.sort_unstable_by_key(|&hop| (hops[hop].net, hop));
        self.collect_lines(hops, members);

        let Tracks {
            lines,
            later,
            ready,
            skyline,
            ..
        } = self;
        let unblocked = lines
            .iter()
            .enumerate()
            .filter(|(_, line)| line.waiting == 0);
        ready.extend(unblocked.map(|(index, line)| Reverse((line.priority, index))));
        let mut in_cycles = 0..lines.len();
        let mut track_count = 0;
        skyline.clear();
        while let Some(index) = ready
            .pop()
            .map(|Reverse((_, index))| index)
            .or_else(|| in_cycles.next())
        {
            if lines[index].track.is_some() {
                continue;
            }
            let mut track = 0;
            let span = cell(lines[index].left)..cell(lines[index].right) + CLEARANCE;
            skyline.cover(span, index, |above| {
                track = track.max(lines[above].track.map_or(0, |used| used + 1))
            });
            track_count = track_count.max(track + 1);
            let line = &mut lines[index];
            line.track = Some(track);
            for &hop in &members[line.members.clone()] {
                hops[hop].track = track;
                hops[hop].detours = line.waiting > 0;
            }
            for &later in &later[line.must_precede.clone()] {
                lines[later].waiting -= 1;
                if lines[later].waiting == 0 {
                    ready.push(Reverse((lines[later].priority, later)));
                }
            }
        }
        track_count
    }

    fn collect_lines(&mut self, hops: &[Hop], members: &[usize]) {
        let Tracks {
            lines,
            lower_pins,
            later,
            ..
        } = self;
        lines.clear();
        lower_pins.clear();
        later.clear();
        let mut start = 0;
        for net in members.chunk_by(|&a, &b| hops[a].net == hops[b].net) {
            let (mut left, mut right) = (i32::MAX, i32::MIN);
            for (x, is_upper) in net.iter().flat_map(|&hop| hops[hop].pins()) {
                (left, right) = (left.min(x), right.max(x));
                if !is_upper {
                    lower_pins.push((x, lines.len()));
                }
            }
            lines.push(Line {
                members: start..start + net.len(),
                left,
                right,
                priority: priority(&hops[net[0]], left, right),
                waiting: 0,
                must_precede: 0..0,
                track: None,
            });
            start += net.len();
        }
        lower_pins.sort_unstable();

        // A line that comes down at some x must turn off above a line that goes on down at that x.
        for upper in 0..lines.len() {
            let first = later.len();
            let pins = members[lines[upper].members.clone()]
                .iter()
                .flat_map(|&hop| hops[hop].pins());
            for (x, _) in pins.filter(|&(_, is_upper)| is_upper) {
                if let Ok(found) = lower_pins.binary_search_by_key(&x, |pin| pin.0)
                    && let lower = lower_pins[found].1
                    && lower != upper
                {
                    later.push(lower);
                    lines[lower].waiting += 1;
                }
            }
            lines[upper].must_precede = first..later.len();
        }
    }
}

fn cell(x: i32) -> usize {
    (x / GRID) as usize
}

/// Lower values take higher tracks. Turns nest, and of two lines that head the same way the one
/// that starts further along turns first; neither then crosses the other.
fn priority(hop: &Hop, left: i32, right: i32) -> (u8, i32) {
    let heads_right = match hop.net {
        Net::TurnUp(_) => return (0, right - left),
        Net::TurnDown(_) => return (3, left - right),
        Net::Fan(port) => port == left,
        Net::Merge(_) => hop.to == right,
    };
    if heads_right { (2, -left) } else { (1, right) }
}
