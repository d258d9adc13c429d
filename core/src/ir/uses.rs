//! Each value's uses in their order of arrival, as a linked list: one leaves at no cost, however many stay.

use cranelift_entity::SecondaryMap;

use super::{Inst, Use, Value};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Link {
    operand: Use,
    older: u32,
    newer: u32,
}

/// The ends mean nothing while the list is empty.
#[derive(Clone, Copy, Default)]
struct List {
    oldest: u32,
    newest: u32,
    length: u32,
}

/// The stretch of links that an instruction's operands have.
#[derive(Clone, Copy, Default)]
struct Stretch {
    first: u32,
    length: u32,
}

#[derive(Clone, Default)]
pub(super) struct UseLists {
    links: Vec<Link>,
    lists: SecondaryMap<Value, List>,
    stretches: SecondaryMap<Inst, Stretch>,
}

impl UseLists {
    /// The newest first.
    pub fn of(&self, value: Value) -> Uses<'_> {
        Uses {
            links: &self.links,
            left: self.lists[value],
        }
    }

    /// Makes room for `count` operands of `user`. `listed` are the values of those now in a list.
    pub fn widen(&mut self, user: Inst, count: usize, listed: &mut dyn Iterator<Item = Value>) {
        let (old, first, length) = (self.stretches[user], self.links.len() as u32, count as u32);
        if length <= old.length {
            return;
        }
        self.stretches[user] = Stretch { first, length };
        self.links.extend((0..length).map(|index| Link {
            operand: Use { user, index },
            older: NONE,
            newer: NONE,
        }));
        for (index, value) in (0..).zip(listed) {
            let Link { older, newer, .. } = self.links[(old.first + index) as usize];
            self.join(value, older, first + index);
            self.join(value, first + index, newer);
        }
    }

    pub fn add(&mut self, value: Value, operand: Use) {
        let (link, list) = (self.link_of(operand), &mut self.lists[value]);
        let older = if list.length == 0 { NONE } else { list.newest };
        list.length += 1;
        self.join(value, older, link);
        self.join(value, link, NONE);
    }

    pub fn remove(&mut self, value: Value, operand: Use) {
        let Link { older, newer, .. } = self.links[self.link_of(operand) as usize];
        self.lists[value].length -= 1;
        self.join(value, older, newer);
    }

    pub fn make_room(&mut self, insts: usize, values: usize) {
        self.links.reserve(insts.saturating_sub(self.links.len()));
        self.stretches.resize(insts);
        self.lists.resize(values);
    }

    fn link_of(&self, operand: Use) -> u32 {
        self.stretches[operand.user].first + operand.index
    }

    #[inline]
    fn join(&mut self, value: Value, older: u32, newer: u32) {
        match self.links.get_mut(older as usize) {
            Some(link) => link.newer = newer,
            None => self.lists[value].oldest = newer,
        }
        match self.links.get_mut(newer as usize) {
            Some(link) => link.older = older,
            None => self.lists[value].newest = older,
        }
    }
}

pub(super) struct Uses<'a> {
    links: &'a [Link],
    left: List,
}

impl Iterator for Uses<'_> {
    type Item = Use;

    #[inline]
    fn next(&mut self) -> Option<Use> {
        self.left.length = self.left.length.checked_sub(1)?;
        let link = self.links[self.left.newest as usize];
        self.left.newest = link.older;
        Some(link.operand)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let length = self.left.length as usize;
        (length, Some(length))
    }
}

impl DoubleEndedIterator for Uses<'_> {
    fn next_back(&mut self) -> Option<Use> {
        self.left.length = self.left.length.checked_sub(1)?;
        let link = self.links[self.left.oldest as usize];
        self.left.oldest = link.newer;
        Some(link.operand)
    }
}

impl ExactSizeIterator for Uses<'_> {}

#[cfg(test)]
mod tests {
    use cranelift_entity::EntityRef;

    use super::*;

    #[test]
    fn lists_keep_their_order_as_operands_come_and_go() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut lists, mut plain) = (UseLists::default(), vec![Vec::new(); 3]);
        let mut operands = vec![Vec::<Value>::new(); 20];
        for _ in 0..2000 {
            let user = Inst::new(random.usize(..operands.len()));
            let own = &mut operands[user.index()];
            let dropped = random.bool().then(|| own.pop()).flatten();
            let index = own.len() as u32;
            let operand = Use { user, index };
            if let Some(value) = dropped {
                lists.remove(value, operand);
                plain[value.index()].retain(|&each| each != operand);
            } else {
                let value = Value::new(random.usize(..plain.len()));
                lists.widen(user, own.len() + 1, &mut own.iter().copied());
                lists.add(value, operand);
                plain[value.index()].push(operand);
                own.push(value);
            }
            for (value, uses) in plain.iter().enumerate() {
                let listed = || lists.of(Value::new(value));
                assert!(listed().rev().eq(uses.iter().copied()));
                assert!(listed().eq(uses.iter().rev().copied()));
            }
        }
    }
}
