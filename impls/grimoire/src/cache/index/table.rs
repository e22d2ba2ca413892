//! A hash table of positions.
//!
//! A position is stored in the first group with a free place, from its hash's *home* group on.
//! The invariant is:
//!
//! > For each stored position that went past a group when it was full, the group has either a mark
//! > with its tag or one in its count of the unmarked.
//!
//! So a search ends at the first group that nothing of its tag has passed. Removal undoes all
//! that, which leaves no tombstones and nothing to clean up.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::group::{Glance, Group, Hash32};
use crate::cache::record::Position;
use crate::cache::stepped::lay_out;
use crate::invariant::{Checked, ensure};

/// As many as a slot can name. The largest cache fills them to 60%.
const MAX_GROUPS: u64 = 1 << 28;

/// Where a position is stored. With this, an entry leaves or moves without a search, and without a
/// call to the hasher.
#[derive(Clone, Copy)]
pub(in crate::cache) struct Address {
    pub(in crate::cache) hash: Hash32,
    /// A group, above four bits for the place in it.
    slot: u32,
}

impl Address {
    #[inline]
    fn new(hash: Hash32, group: usize, place: usize) -> Self {
        Self { hash, slot: (16 * group + place) as u32 }
    }

    #[inline]
    fn group_and_place(self) -> (usize, usize) {
        (self.slot as usize / 16, self.slot as usize % 16)
    }
}

#[derive(Clone, Default)]
pub(in crate::cache) struct Table {
    groups: Vec<Group>,
    /// What a group's count cannot hold. Only a hasher that collides on purpose gets here.
    unmarked_beyond: BTreeMap<usize, u32>,
}

impl Table {
    /// Takes a new table a step towards being ready for `room` positions, and tells whether it is.
    /// Groups are a little under half full at that many.
    pub(super) fn lay_out(&mut self, room: usize) -> bool {
        let groups = (3 * room as u64).div_ceil(16).min(MAX_GROUPS) as usize;
        lay_out(&mut self.groups, groups, Group::default())
    }

    #[inline(always)]
    fn home(&self, hash: Hash32) -> usize {
        ((u64::from(hash.0) * self.groups.len() as u64) >> 32) as usize
    }

    #[inline]
    fn after(&self, group: usize) -> usize {
        if group + 1 == self.groups.len() { 0 } else { group + 1 }
    }

    /// It settles nearly all lookups, and has no loop.
    #[inline(always)]
    pub(in crate::cache) fn glance(&self, hash: Hash32) -> Glance {
        #[cfg(test)]
        tests::PROBES.set(tests::PROBES.get() + 1);
        self.groups.get(self.home(hash)).map_or(Glance::Absent, |group| group.glance(hash))
    }

    /// The table must have a group.
    #[inline]
    pub(in crate::cache) fn search(
        &self,
        hash: Hash32,
        is_it: impl Fn(Position) -> bool,
    ) -> Option<Position> {
        let home = self.home(hash);
        let mut at = home;
        loop {
            #[cfg(test)]
            tests::PROBES.set(tests::PROBES.get() + 1);
            let group = &self.groups[at];
            let found =
                group.places_of(hash).map(|place| group.positions[place]).find(|&it| is_it(it));
            at = self.after(at);
            // In a tiny table, every group may have been passed.
            if found.is_some() || !group.may_be_passed_by(hash) || at == home {
                return found;
            }
        }
    }

    /// There must be a free place.
    #[inline(always)]
    pub(super) fn store(&mut self, hash: Hash32, position: Position) -> Address {
        #[cfg(test)]
        tests::PROBES.set(tests::PROBES.get() + 1);
        let home = self.home(hash);
        match self.groups[home].store(hash, position) {
            Some(place) => Address::new(hash, home, place),
            None => self.store_further(hash, position),
        }
    }

    #[cold]
    fn store_further(&mut self, hash: Hash32, position: Position) -> Address {
        let mut at = self.home(hash);
        loop {
            if let Some(place) = self.groups[at].store(hash, position) {
                return Address::new(hash, at, place);
            }
            self.note_pass(at, hash);
            at = self.after(at);
        }
    }

    fn note_pass(&mut self, at: usize, hash: Hash32) {
        let group = &mut self.groups[at];
        if !group.add_mark(hash) {
            match group.unmarked.checked_add(1) {
                Some(unmarked) => group.unmarked = unmarked,
                None => *self.unmarked_beyond.entry(at).or_default() += 1,
            }
        }
    }

    #[inline(always)]
    pub(super) fn free(&mut self, address: Address) {
        let (home, (group, place)) = (self.home(address.hash), address.group_and_place());
        self.groups[group].free(place);
        if group != home {
            self.forget_passes(address.hash, group);
        }
    }

    /// Entries of one tag can stand in for each other, so any mark of that tag will do.
    #[cold]
    fn forget_passes(&mut self, hash: Hash32, end: usize) {
        let mut at = self.home(hash);
        while at != end {
            if !self.groups[at].remove_mark(hash) {
                match self.unmarked_beyond.get_mut(&at) {
                    Some(1) => _ = self.unmarked_beyond.remove(&at),
                    Some(beyond) => *beyond -= 1,
                    None => self.groups[at].unmarked -= 1,
                }
            }
            at = self.after(at);
        }
    }

    /// For an entry that has moved.
    #[inline]
    pub(super) fn repoint(&mut self, address: Address, position: Position) {
        let (group, place) = address.group_and_place();
        self.groups[group].positions[place] = position;
    }

    /// Takes every entry out of a copy. Each must be found until then, and nothing be left after.
    pub(super) fn check_invariants(&self, addresses: &[Address]) -> Checked {
        let mut rest = self.clone();
        for (position, &address) in (0..).zip(addresses) {
            let (at, place) = address.group_and_place();
            let group = &rest.groups[at];
            let has_tag = group.places_of(address.hash).any(|it| it == place);
            ensure(
                has_tag && group.positions[place] == position,
                "an address has its tag and position",
            )?;
            let found = rest.search(address.hash, |it| it == position);
            ensure(found.is_some(), "a group notes each entry that passed it")?;
            rest.free(address);
        }
        let is_clear = rest.groups.iter().all(Group::is_clear) && rest.unmarked_beyond.is_empty();
        ensure(is_clear, "nothing is left but the entries")
    }
}

#[cfg(test)]
mod tests;
