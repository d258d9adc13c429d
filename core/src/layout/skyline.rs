//! What is on top at each position, as ranges are laid over one another.

use std::ops::Range;

const WORD: usize = u64::BITS as usize;

/// Stores only the positions where the top changes, and finds them a word of positions at a time.
pub struct Skyline {
    is_step: Vec<u64>,
    /// At each step, what is on top from there to the next step.
    tops: Vec<Option<u32>>,
}

impl Skyline {
    /// Ranges may end at `length` at the most.
    pub fn new(length: usize) -> Self {
        let mut skyline = Skyline {
            is_step: vec![0; length / WORD + 1],
            tops: vec![None; length + 1],
        };
        skyline.clear();
        skyline
    }

    pub fn clear(&mut self) {
        self.is_step.fill(0);
        self.set(0, None);
    }

    /// Puts `top` over the range, and shows `on_covered` each thing that it hides.
    #[inline(always)]
    pub fn cover(&mut self, range: Range<usize>, top: usize, mut on_covered: impl FnMut(usize)) {
        let beyond = self.tops[self.step_at_or_before(range.end)];
        self.set(range.end, beyond);
        let mut step = range.end;
        while step > range.start {
            step = self.step_at_or_before(step - 1);
            if let Some(covered) = self.tops[step] {
                on_covered(covered as usize);
            }
            if step > range.start {
                self.is_step[step / WORD] &= !(1 << (step % WORD));
            }
        }
        self.set(range.start, Some(top as u32));
    }

    #[inline(always)]
    fn set(&mut self, position: usize, top: Option<u32>) {
        self.is_step[position / WORD] |= 1 << (position % WORD);
        self.tops[position] = top;
    }

    #[inline(always)]
    fn step_at_or_before(&self, position: usize) -> usize {
        let mut word = position / WORD;
        let mut steps = self.is_step[word] & (u64::MAX >> (WORD - 1 - position % WORD));
        while steps == 0 {
            word -= 1;
            steps = self.is_step[word];
        }
        word * WORD + steps.ilog2() as usize
    }
}
