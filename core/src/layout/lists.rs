//! Many short lists of indices in two allocations.

use std::ops::{Index, IndexMut};

pub struct Lists {
    /// Where each list starts in `members`, and then where the last one ends.
    starts: Vec<usize>,
    members: Vec<usize>,
}

impl Lists {
    /// Takes pairs of a list and a member. Each list keeps their order.
    pub fn group(
        count: usize,
        pairs: impl DoubleEndedIterator<Item = (usize, usize)> + Clone,
    ) -> Lists {
        let mut starts = vec![0; count + 1];
        for (list, _) in pairs.clone() {
            starts[list] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut members = vec![0; total];
        for (list, member) in pairs.rev() {
            starts[list] -= 1;
            members[starts[list]] = member;
        }
        Lists { starts, members }
    }
}

impl Index<usize> for Lists {
    type Output = [usize];

    #[inline(always)]
    fn index(&self, list: usize) -> &[usize] {
        &self.members[self.starts[list]..self.starts[list + 1]]
    }
}

impl IndexMut<usize> for Lists {
    fn index_mut(&mut self, list: usize) -> &mut [usize] {
        &mut self.members[self.starts[list]..self.starts[list + 1]]
    }
}
