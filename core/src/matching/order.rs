//! Questions of order: what two sequences share, and which instructions left their place.

use std::collections::BTreeMap;
use std::hash::Hash;

use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffOp};

use super::Matching;
use super::content::{Content, is_release};
use crate::ir::{Inst, Opcode};

/// Pairs items of equal keys, keeping the order of both sequences.
pub fn align<T: Copy, K: Clone + Ord + Hash>(
    old: Vec<(T, K)>,
    new: Vec<(T, K)>,
) -> impl Iterator<Item = (T, T)> {
    // A diff takes time with the square of the difference, most of which is keys that one side lacks.
    let shared = |items: &[(T, K)], others: &[(T, K)]| -> (Vec<T>, Vec<K>) {
        let keys: FxHashSet<_> = others.iter().map(|(_, key)| key).collect();
        items
            .iter()
            .filter(|(_, key)| keys.contains(key))
            .cloned()
            .unzip()
    };
    let ((old, old_keys), (new, new_keys)) = (shared(&old, &new), shared(&new, &old));
    let runs = similar::capture_diff_slices(Algorithm::Patience, &old_keys, &new_keys);
    let equal = runs
        .into_iter()
        .filter(|run| matches!(run, DiffOp::Equal { .. }));
    equal
        .flat_map(|run| run.old_range().zip(run.new_range()))
        .map(move |(was, is)| (old[was], new[is]))
}

/// When two instructions swap, either could be said to move. Passes move the ends of lifetimes.
fn inertia(side: &Content, inst: Inst) -> u64 {
    match side.func.opcode(inst) {
        opcode if is_release(opcode) || opcode == Opcode::DestroyAddr => 1,
        _ if side.has_results(inst) => 16,
        _ => 4,
    }
}

/// In each block, the heaviest run of instructions that kept their order stays; the rest moved.
pub fn mark_moves(found: &mut Matching, old: &Content, new: &Content) {
    old.insts
        .iter()
        .for_each(|&inst| found.moved[inst] = found.insts.new_of(inst).is_some());
    for block in old.func.blocks() {
        // For each rank in the new block, the heaviest run that ends there. Weights rise with ranks.
        let mut best: BTreeMap<u64, (u64, usize)> = BTreeMap::new();
        let mut links: Vec<(Inst, Option<usize>)> = Vec::new();
        for inst in old.func.insts(block) {
            let is_here = |&now: &Inst| Some(new.func.block_of(now)) == found.blocks.new_of(block);
            let Some(now) = found.insts.new_of(inst).filter(is_here) else {
                continue;
            };
            let rank = new.func.rank(now);
            let previous = best.range(..rank).next_back().map(|(_, &run)| run);
            let weight = previous.map_or(0, |(weight, _)| weight) + inertia(old, inst);
            while let Some((&lighter, _)) =
                best.range(rank..).next().filter(|(_, run)| run.0 <= weight)
            {
                best.remove(&lighter);
            }
            best.insert(rank, (weight, links.len()));
            links.push((inst, previous.map(|(_, link)| link)));
        }
        let last = best.values().next_back().map(|&(_, link)| link);
        std::iter::successors(last, |&link| links[link].1)
            .for_each(|link| found.moved[links[link].0] = false);
    }
}
