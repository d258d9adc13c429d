//! Shares out the gap between two rows, the only place where edges run sideways.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::Indices;
use super::skyline::Skyline;

/// The least distance between the ends of two lines on one track.
const CLEARANCE: i32 = 12;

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

/// One edge's passage through one channel.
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

/// Sets the track of each of one channel's hops, given by index and grouped by net. Returns how
/// many tracks that took.
pub fn assign_tracks(hops: &mut [Hop], members: &[usize]) -> usize {
    let mut bent = members
        .iter()
        .map(|&hop| &hops[hop])
        .filter(|hop| hop.from != hop.to);
    let Some(first) = bent.next() else { return 0 };
    // A straight hop has its x to itself, unless it shares a port with a bent one.
    if bent.all(|hop| hop.net == first.net) {
        return 1;
    }

    let nets: Vec<&[usize]> = members
        .chunk_by(|&a, &b| hops[a].net == hops[b].net)
        .collect();
    let mut upper_pins = Vec::new();
    let mut lower_pins = Vec::new();
    for (net, members) in nets.iter().enumerate() {
        for (x, is_upper) in members.iter().flat_map(|&hop| hops[hop].pins()) {
            if is_upper {
                &mut upper_pins
            } else {
                &mut lower_pins
            }
            .push((x, net));
        }
    }
    for pins in [&mut upper_pins, &mut lower_pins] {
        pins.sort_unstable();
        pins.dedup();
    }
    // A net that comes down at some x must turn off above a net that goes on down at that x.
    let mut must_precede = vec![Indices::new(); nets.len()];
    let mut waiting = vec![0u32; nets.len()];
    for &(x, upper) in &upper_pins {
        if let Ok(found) = lower_pins.binary_search_by_key(&x, |pin| pin.0)
            && lower_pins[found].1 != upper
        {
            must_precede[upper].push(lower_pins[found].1);
            waiting[lower_pins[found].1] += 1;
        }
    }

    let priorities: Vec<_> = nets.iter().map(|members| priority(hops, members)).collect();
    let entry = |net: usize| Reverse((priorities[net], net));
    let mut ready: BinaryHeap<_> = (0..nets.len())
        .filter(|&net| waiting[net] == 0)
        .map(entry)
        .collect();
    let mut is_placed = vec![false; nets.len()];
    let mut in_cycles = 0..nets.len();
    let mut skyline = Skyline::default();
    let mut track_count = 0;
    while let Some(net) = ready
        .pop()
        .map(|Reverse((_, net))| net)
        .or_else(|| in_cycles.next())
    {
        if std::mem::replace(&mut is_placed[net], true) {
            continue;
        }
        let (left, right) = extent(hops, nets[net]);
        if left < right {
            let span = left..right + CLEARANCE;
            let track = skyline
                .under(span.clone())
                .max()
                .map_or(0, |above| above + 1);
            skyline.cover(span, track);
            track_count = track_count.max(track + 1);
            for &hop in nets[net] {
                hops[hop].track = track;
                hops[hop].detours = waiting[net] > 0;
            }
        }
        for &later in &must_precede[net] {
            waiting[later] -= 1;
            if waiting[later] == 0 {
                ready.push(entry(later));
            }
        }
    }
    track_count
}

fn extent(hops: &[Hop], members: &[usize]) -> (i32, i32) {
    let ends = members
        .iter()
        .flat_map(|&hop| [hops[hop].from, hops[hop].to]);
    ends.fold((i32::MAX, i32::MIN), |(left, right), x| {
        (left.min(x), right.max(x))
    })
}

/// Lower values take higher tracks. Turns nest, and of two lines that head the same way the one
/// that starts further along turns first; neither then crosses the other.
fn priority(hops: &[Hop], members: &[usize]) -> (u8, i32) {
    let (left, right) = extent(hops, members);
    let hop = &hops[members[0]];
    let heads_right = match hop.net {
        Net::TurnUp(_) => return (0, right - left),
        Net::TurnDown(_) => return (3, left - right),
        Net::Fan(port) => port == left,
        Net::Merge(_) => hop.to == right,
    };
    if heads_right { (2, -left) } else { (1, right) }
}
