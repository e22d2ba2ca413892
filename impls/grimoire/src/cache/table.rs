//! An open-addressing table whose items stay in their slots until it grows.
//!
//! Slots come in groups of eight. An item lives in the first group with a vacancy, counting from
//! the home group of its hash, and each group that it passed counts it. A search ends where that
//! count is zero. So a removal leaves no tombstone, churn never forces a rehash, and the table
//! can have any size, not only a power of two.

use alloc::vec;
use alloc::vec::Vec;
use core::hint::black_box;
use core::ops::{Index, IndexMut};

use crate::invariant::{Checked, ensure};

pub(crate) type Slot = usize;

pub(super) const GROUP: usize = 8;
/// The room from which a table is taken not to fit the processor's nearer caches.
pub(super) const LARGE: usize = 1 << 14;

#[derive(Clone)]
pub(super) struct Table<T> {
    groups: Vec<Group>,
    slots: Vec<Option<T>>,
    len: usize,
    room: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Group {
    /// A byte for each slot: zero if it is vacant, else the `tag` of its item.
    tags: u64,
    /// The items that passed this group, by `class`. A count that reaches 255 stays there.
    passed: [u8; 8],
}

/// Five items for each group keep searches short. Six are faster once the table outgrows the
/// processor's caches. Rounding down keeps a small table from wasting a group.
fn groups_for(room: usize) -> usize {
    let load = if room < LARGE { 5 } else { 6 };
    (room / load).max(room.div_ceil(GROUP - 1))
}

const LOW_BITS: u64 = u64::MAX / 0xff;
const TOP_BITS: u64 = LOW_BITS << 7;

#[inline(always)]
fn tag(hash: u64) -> u64 {
    (hash & 0xff).max(1)
}

/// Counting in eight classes ends most failed searches at home, even if something passed it.
#[inline(always)]
fn class(hash: u64) -> usize {
    (hash >> 8) as usize % 8
}

/// The lane of the lowest bit in a mask of top bits.
#[inline(always)]
fn first_lane(mask: u64) -> usize {
    mask.trailing_zeros() as usize / 8
}

impl Group {
    /// The top bit of each lane that holds `tag`, and rarely of a lane above such a one.
    #[inline(always)]
    fn lanes_with(&self, tag: u64) -> u64 {
        let differences = self.tags ^ (tag * LOW_BITS);
        differences.wrapping_sub(LOW_BITS) & !differences & TOP_BITS
    }

    #[inline(always)]
    fn vacant_lanes(&self) -> u64 {
        self.lanes_with(0)
    }
}

impl<T> Table<T> {
    pub(super) fn with_room(room: usize) -> Self {
        let groups = vec![Group::default(); groups_for(room)];
        let slots = (0..groups.len() * GROUP).map(|_| None).collect();
        Self { groups, slots, len: 0, room }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// How many items fit before the table must grow.
    #[inline]
    pub(super) fn room(&self) -> usize {
        self.room
    }

    #[inline]
    pub(super) fn slots(&self) -> &[Option<T>] {
        &self.slots
    }

    #[inline]
    pub(super) fn slots_mut(&mut self) -> &mut [Option<T>] {
        &mut self.slots
    }

    #[inline(always)]
    pub(super) fn find(&self, hash: u64, matches: impl Fn(&T) -> bool) -> Option<Slot> {
        // Most searches end at the first tag that they try, or find none.
        let home = self.home(hash);
        let group = self.groups.get(home)?;
        let lanes = group.lanes_with(tag(hash));
        if lanes != 0 {
            let slot = home * GROUP + first_lane(lanes);
            if self.slots[slot].as_ref().is_some_and(&matches) {
                return Some(slot);
            }
        } else if group.passed[class(hash)] == 0 {
            return None;
        }
        self.search(hash, matches)
    }

    #[cold]
    #[inline(never)]
    fn search(&self, hash: u64, matches: impl Fn(&T) -> bool) -> Option<Slot> {
        let home = self.home(hash);
        let mut at = home;
        loop {
            let group = &self.groups[at];
            let mut lanes = group.lanes_with(tag(hash));
            while lanes != 0 {
                let slot = at * GROUP + first_lane(lanes);
                if self.slots[slot].as_ref().is_some_and(&matches) {
                    return Some(slot);
                }
                lanes &= lanes - 1;
            }
            if group.passed[class(hash)] == 0 {
                return None;
            }
            at = self.after(at);
            if at == home {
                return None;
            }
        }
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, hash: u64, item: T) -> Slot {
        debug_assert!(self.len < self.room);
        let mut at = self.home(hash);
        while self.groups[at].vacant_lanes() == 0 {
            let passed = &mut self.groups[at].passed[class(hash)];
            *passed = passed.saturating_add(1);
            at = self.after(at);
        }
        let lane = first_lane(self.groups[at].vacant_lanes());
        self.groups[at].tags += tag(hash) << (8 * lane);
        let slot = at * GROUP + lane;
        // The slot is vacant. Dropping its `None` would wait for memory that need only be written.
        core::mem::forget(self.slots[slot].replace(item));
        self.len += 1;
        slot
    }

    /// `hash` is the one that the item was inserted with.
    #[inline(always)]
    pub(super) fn remove(&mut self, slot: Slot, hash: u64) -> T {
        let mut at = self.home(hash);
        while at != slot / GROUP {
            let passed = &mut self.groups[at].passed[class(hash)];
            *passed -= u8::from(*passed != u8::MAX);
            at = self.after(at);
        }
        self.groups[at].tags &= !(0xff << (8 * (slot % GROUP)));
        self.len -= 1;
        self.slots[slot].take().expect("the slot is occupied")
    }

    /// Reads a slot for the sake of the processor's cache: safe Rust has no prefetch.
    #[inline(always)]
    pub(super) fn prefetch(&self, slot: Slot) {
        black_box((self.slots[slot].is_some(), self.groups[slot / GROUP].tags));
    }

    /// Moves every item to a new slot.
    pub(super) fn grow(&mut self, room: usize, hash_of: impl Fn(&T) -> u64) {
        // Hashing comes first, so that a `Hash` that panics loses no item.
        let hashes: Vec<u64> = self.slots.iter().flatten().map(hash_of).collect();
        let old = core::mem::replace(self, Self::with_room(room));
        for (item, hash) in old.slots.into_iter().flatten().zip(hashes) {
            self.insert(hash, item);
        }
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.groups.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    fn after(&self, group: usize) -> usize {
        if group + 1 == self.groups.len() { 0 } else { group + 1 }
    }

    pub(super) fn check_invariants(&self, hash_of: impl Fn(&T) -> u64) -> Checked {
        ensure(self.slots.iter().flatten().count() == self.len, "the length counts the items")?;
        let mut expected = vec![Group::default(); self.groups.len()];
        for (slot, item) in self.slots.iter().enumerate() {
            let Some(hash) = item.as_ref().map(&hash_of) else { continue };
            let mut at = self.home(hash);
            while at != slot / GROUP {
                let passed = &mut expected[at].passed[class(hash)];
                *passed = passed.saturating_add(1);
                at = self.after(at);
            }
            expected[at].tags += tag(hash) << (8 * (slot % GROUP));
        }
        for (group, expected) in self.groups.iter().zip(expected) {
            ensure(group.tags == expected.tags, "a slot has the tag of its item")?;
            let mut counts = group.passed.into_iter().zip(expected.passed);
            let exact = counts.all(|(count, expected)| count == expected || count == u8::MAX);
            ensure(exact, "a group counts the items that passed it")?;
        }
        Ok(())
    }
}

impl<T> Index<Slot> for Table<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &T {
        self.slots[slot].as_ref().expect("the slot is occupied")
    }
}

impl<T> IndexMut<Slot> for Table<T> {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        self.slots[slot].as_mut().expect("the slot is occupied")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_load_is_five_eighths_and_then_six() {
        assert_eq!(
            [0, 1, 7, 8, 1000, LARGE - 4, LARGE].map(groups_for),
            [0, 1, 1, 2, 200, 3276, 2730]
        );
    }

    #[test]
    fn removals_leave_no_trace_and_a_full_count_sticks() {
        for (items, passed) in [(20, 0), (300, u8::MAX)] {
            let mut table = Table::with_room(items);
            let slots: Vec<Slot> = (0..items).map(|item| table.insert(0x0301, item)).collect();
            assert_eq!(table.check_invariants(|_| 0x0301), Ok(()));
            assert!(table.check_invariants(|_| 0x0401).is_err());
            assert!(slots.into_iter().map(|slot| table.remove(slot, 0x0301)).eq(0..items));
            assert_eq!(
                (table.groups[0].tags, table.groups[0].passed),
                (0, [0, 0, 0, passed, 0, 0, 0, 0])
            );
        }
    }
}
