//! What is on top at each position, as ranges are laid over one another.

use std::collections::BTreeMap;
use std::ops::Range;

/// Looking under a range and then covering it takes logarithmic time, amortized.
#[derive(Default)]
pub struct Skyline<Position> {
    /// Each value holds up to the next key.
    steps: BTreeMap<Position, Option<usize>>,
}

impl<Position: Ord + Copy> Skyline<Position> {
    /// The ranges must ascend without overlap.
    pub fn of(ranges: impl Iterator<Item = (Range<Position>, usize)>) -> Self {
        let mut steps = Vec::new();
        for (range, value) in ranges {
            steps.pop_if(|(end, _)| *end == range.start);
            steps.extend([(range.start, Some(value)), (range.end, None)]);
        }
        Skyline {
            steps: steps.into_iter().collect(),
        }
    }

    pub fn under(&self, range: Range<Position>) -> impl Iterator<Item = usize> {
        let mut covered = false;
        let steps = self.steps.range(..range.end).rev();
        steps
            .take_while(move |&(&at, _)| !std::mem::replace(&mut covered, at <= range.start))
            .filter_map(|(_, &value)| value)
    }

    pub fn cover(&mut self, range: Range<Position>, value: usize) {
        let after = self
            .steps
            .range(..=range.end)
            .next_back()
            .and_then(|(_, &value)| value);
        self.steps
            .extract_if(range.clone(), |_, _| true)
            .for_each(drop);
        self.steps.insert(range.start, Some(value));
        self.steps.insert(range.end, after);
    }
}
