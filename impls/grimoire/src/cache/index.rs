//! Finds an entry's position from its hash.
//!
//! A position is stored in the first group with a free place, from its hash's *home* group on.
//! The invariant is:
//!
//! > A group's `passed` is the number of stored positions that went past it when it was full.
//!
//! So a search ends at the first group that nothing has passed. Removal undoes the counts, which
//! leaves no tombstones and nothing to clean up.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use super::record::Position;
use crate::invariant::{Checked, ensure};

const PLACES: usize = 6;
/// The lowest and the highest bit of each place's tag.
const LOW_BITS: u64 = 0x0101_0101_0101;
const HIGH_BITS: u64 = 0x8080_8080_8080;
/// One, in the count above the tags.
const ONE_PASSED: u64 = 1 << 48;

/// A user's hash, mixed so that every bit of it counts. Its high bits choose the home group, and
/// its low bits are the tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hash32(u32);

impl Hash32 {
    /// One multiplication would leave keys of some strides in clumps under an identity hasher.
    #[inline]
    pub(super) fn new(raw: u64) -> Self {
        let product = u128::from(raw) * 0x9e37_79b9_7f4a_7c15;
        let folded = (product >> 64) as u64 ^ product as u64;
        Self((folded.wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32)
    }

    /// Never 0, which marks a free place.
    #[inline]
    fn tag(self) -> u64 {
        u64::from(self.0 as u8 | 0x80)
    }
}

/// Where a position is stored: a group, above three bits for the place in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Slot(u32);

impl Slot {
    #[inline]
    fn split(self) -> (usize, usize) {
        (self.0 as usize / 8, self.0 as usize % 8)
    }
}

/// Half a cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Group {
    /// Six tags of a byte each, then 16 bits of `passed`.
    tags: u64,
    positions: [Position; PLACES],
}

impl Group {
    /// The high bit of each tag that equals `tag`, and rarely of one that is next to it in value.
    #[inline]
    fn matching(&self, tag: u64) -> u64 {
        let differences = self.tags ^ (LOW_BITS * tag);
        differences.wrapping_sub(LOW_BITS) & !differences & HIGH_BITS
    }

    #[inline]
    fn free(&self) -> u64 {
        !self.tags & HIGH_BITS
    }

    #[inline]
    fn passed(&self) -> u16 {
        (self.tags / ONE_PASSED) as u16
    }
}

/// The place of the lowest high bit.
#[inline]
fn first_place(bits: u64) -> usize {
    bits.trailing_zeros() as usize / 8
}

#[derive(Clone, Default)]
pub(super) struct Index {
    groups: Vec<Group>,
    /// What `passed` cannot hold, by group. Only a hasher that collides on purpose gets here.
    passed_beyond: BTreeMap<usize, u32>,
}

impl Index {
    /// Groups are a little under half full at `room` positions, and one in fifty is passed.
    pub(super) fn with_room(room: usize) -> Self {
        let groups = (3 * room as u64).div_ceil(8) as usize;
        Self { groups: vec![Group::default(); groups], passed_beyond: BTreeMap::new() }
    }

    #[inline]
    fn home(&self, hash: Hash32) -> usize {
        ((u64::from(hash.0) * self.groups.len() as u64) >> 32) as usize
    }

    #[inline]
    fn after(&self, group: usize) -> usize {
        if group + 1 == self.groups.len() { 0 } else { group + 1 }
    }

    /// Nearly all searches end at the first match in the home group, or at its lack. With
    /// the loops for the rest out of line, these stay in registers.
    #[inline(always)]
    pub(super) fn find(&self, hash: Hash32, is_it: impl Fn(Position) -> bool) -> Option<Position> {
        #[cfg(test)]
        tests::PROBES.set(tests::PROBES.get() + 1);
        let group = self.groups.get(self.home(hash))?;
        let matches = group.matching(hash.tag());
        if matches != 0 {
            let position = group.positions[first_place(matches)];
            if is_it(position) {
                return Some(position);
            }
        } else if group.passed() == 0 {
            return None;
        }
        self.find_further(hash, is_it)
    }

    #[cold]
    #[inline(never)]
    fn find_further(&self, hash: Hash32, is_it: impl Fn(Position) -> bool) -> Option<Position> {
        let home = self.home(hash);
        let mut at = home;
        loop {
            #[cfg(test)]
            tests::PROBES.set(tests::PROBES.get() + u64::from(at != home));
            let group = &self.groups[at];
            let mut matches = group.matching(hash.tag());
            while matches != 0 {
                let position = group.positions[first_place(matches)];
                if is_it(position) {
                    return Some(position);
                }
                matches &= matches - 1;
            }
            if group.passed() == 0 {
                return None;
            }
            at = self.after(at);
            // In a tiny table, every group may have been passed.
            if at == home {
                return None;
            }
        }
    }

    /// There must be room.
    #[inline(always)]
    pub(super) fn insert(&mut self, hash: Hash32, position: Position) -> Slot {
        let mut at = self.home(hash);
        while self.groups[at].free() == 0 {
            self.count_pass(at);
            at = self.after(at);
        }
        let group = &mut self.groups[at];
        let place = first_place(group.free());
        group.tags += hash.tag() << (8 * place);
        group.positions[place] = position;
        Slot((8 * at + place) as u32)
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, hash: Hash32, slot: Slot) {
        let (group, place) = slot.split();
        debug_assert_eq!((self.groups[group].tags >> (8 * place)) & 0xff, hash.tag());
        self.groups[group].tags &= !(0xff << (8 * place));
        let mut at = self.home(hash);
        while at != group {
            self.uncount_pass(at);
            at = self.after(at);
        }
    }

    /// For an entry that has moved.
    #[inline]
    pub(super) fn repoint(&mut self, slot: Slot, position: Position) {
        let (group, place) = slot.split();
        self.groups[group].positions[place] = position;
    }

    #[cold]
    fn count_pass(&mut self, group: usize) {
        match self.groups[group].passed() {
            u16::MAX => *self.passed_beyond.entry(group).or_default() += 1,
            _ => self.groups[group].tags += ONE_PASSED,
        }
    }

    #[cold]
    fn uncount_pass(&mut self, group: usize) {
        match self.passed_beyond.get_mut(&group) {
            Some(1) => _ = self.passed_beyond.remove(&group),
            Some(beyond) => *beyond -= 1,
            None => self.groups[group].tags -= ONE_PASSED,
        }
    }

    /// `entries` are in the order of their positions.
    pub(super) fn check_invariants(
        &self,
        entries: impl Iterator<Item = (Hash32, Slot)>,
    ) -> Checked {
        let (mut passed, mut len) = (vec![0; self.groups.len()], 0);
        for (position, (hash, slot)) in (0..).zip(entries) {
            let (at, place) = slot.split();
            let Group { tags, positions } = self.groups[at];
            let stored = ((tags >> (8 * place)) & 0xff, positions[place]);
            ensure(stored == (hash.tag(), position), "an entry's slot has its tag and position")?;
            let mut group = self.home(hash);
            while group != at {
                passed[group] += 1;
                group = self.after(group);
            }
            len += 1;
        }
        let taken = self.groups.iter().map(|group| (group.tags & HIGH_BITS).count_ones());
        ensure(taken.sum::<u32>() == len, "the index holds only the entries")?;
        let counts = self.groups.iter().enumerate().map(|(at, group)| {
            u32::from(group.passed()) + self.passed_beyond.get(&at).unwrap_or(&0)
        });
        ensure(counts.eq(passed), "a group counts the entries that passed it")
    }
}

#[cfg(test)]
mod tests;
