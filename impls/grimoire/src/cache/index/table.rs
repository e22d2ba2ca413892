//! An open-addressing hash table that stores the entries' positions.
//!
//! A hash selects a *home* group, and a position is stored in the first group from there that has a free place.
//!
//! > Invariant: if a stored position overflowed from a full group, that group either has a mark with
//! > the position's tag or counts the position in `unmarked`.
//!
//! So a search can stop at the first group from which no entry with its tag can have overflowed.
//! Removing an entry also removes its marks and counts, so the table has no tombstones and never needs
//! cleaning up.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::group::{FirstProbe, Group, Hash32};
use crate::cache::record::Position;
use crate::cache::stepped::lay_out;
use crate::invariant::{Checked, ensure};

/// The most groups that a 32-bit slot number can address. The largest possible cache fills them to 60%.
const MAX_GROUPS: u64 = 1 << 28;

/// The table slot in which a position is stored. With the address, an entry can be removed or moved
/// without a search and without calling the hasher.
#[derive(Clone, Copy)]
pub(in crate::cache) struct Address {
    pub(in crate::cache) hash: Hash32,
    /// The group's index, with the place within the group in the four low bits.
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
    /// The overflows that do not fit in a group's 16-bit count. Only a hasher that collides on purpose
    /// causes so many.
    unmarked_beyond: BTreeMap<usize, u32>,
}

impl Table {
    /// Initialises one more step of a new table for `room` positions, and returns whether the table is
    /// ready. With `room` positions stored, the groups are a little under half full.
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

    /// Probes only the home group. This needs no loop, and is enough for nearly all lookups.
    #[inline(always)]
    pub(in crate::cache) fn first_probe(&self, hash: Hash32) -> FirstProbe {
        #[cfg(test)]
        tests::PROBES.set(tests::PROBES.get() + 1);
        self.groups.get(self.home(hash)).map_or(FirstProbe::Absent, |group| group.first_probe(hash))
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
            // In a tiny table every group may have overflowed, so the search also stops when it is back
            // at the home group.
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

    /// Removes the marks that an entry left between its home group and `end`. Marks with the same tag
    /// are interchangeable.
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

    /// Updates the stored position of an entry that has moved.
    #[inline]
    pub(super) fn repoint(&mut self, address: Address, position: Position) {
        let (group, place) = address.group_and_place();
        self.groups[group].positions[place] = position;
    }

    /// Removes every entry from a copy of the table. Each entry must be found before its removal, and
    /// the copy must end up empty.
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
            ensure(found.is_some(), "a group records each entry that overflowed")?;
            rest.free(address);
        }
        let is_clear = rest.groups.iter().all(Group::is_clear) && rest.unmarked_beyond.is_empty();
        ensure(is_clear, "the index has no stale slots or marks")
    }
}

#[cfg(test)]
mod tests;
