//! The record that the eviction order keeps for each entry: its last use, and its list links or its priority.

use crate::invariant::Checked;

/// An entry's index in the parallel vectors of items, addresses and records.
pub(crate) type Position = u32;

/// A null link. It is greater than every valid position.
pub(super) const NOWHERE: Position = Position::MAX;

/// The data on which a policy bases its evictions. It has one record for each position.
pub(crate) trait Records: Clone + Default {
    /// The data from which a new record is made.
    type NewRecord: Copy;

    /// Starts an incremental move to storage for `room` records. `room` must be at least the current length.
    fn set_room(&mut self, room: usize);

    /// Finishes any incremental move immediately.
    fn settle(&mut self);

    /// Adds a record at the next position. Storage for it must already be allocated.
    fn push(&mut self, record: Self::NewRecord);

    /// Overwrites the record at a position, for a new entry or for a new value of the same key.
    fn replace(&mut self, position: Position, record: Self::NewRecord);

    /// Removes a record, and moves the last record to its position.
    fn swap_remove(&mut self, position: Position);

    /// Removes all records, and keeps the storage.
    fn clear(&mut self);

    fn check_invariants(&self, len: usize) -> Checked;
}

/// One entry's data in the eviction order. It takes 16 bytes, a quarter of a cache line.
///
/// An entry in the LRU list has the list's priority, and an entry outside the list needs no links. So
/// `older` and `newer` hold the links of a listed entry, and the priority of any other entry.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct Record {
    pub(super) stamp: Stamp,
    pub(super) older: Position,
    pub(super) newer: Position,
}

impl Record {
    #[inline]
    pub(super) fn outside_list(stamp: Stamp, priority: u64) -> Self {
        debug_assert!(!stamp.is(Location::List));
        Self { stamp, older: priority as u32, newer: (priority >> 32) as u32 }
    }

    /// The result is meaningless while the record is in the LRU list.
    #[inline]
    pub(super) fn own_priority(&self) -> u64 {
        u64::from(self.older) | u64::from(self.newer) << 32
    }
}

/// The structure that tracks an entry's place in the eviction order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Location {
    List = 0,
    Tree = 1,
    /// A pinned entry is in neither structure, since it cannot be evicted.
    Pinned = 2,
}

/// The time of an entry's last use, with its `Location` in the two low bits. No two entries have the
/// same time, so the low bits never decide a comparison.
///
/// 62 bits of time last 146 years at a billion uses a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stamp(pub(super) u64);

const TICK: u64 = 4;

impl Stamp {
    #[inline]
    pub(super) fn is(self, location: Location) -> bool {
        self.0 % TICK == location as u64
    }

    #[inline]
    pub(super) fn with(self, location: Location) -> Self {
        Self(self.0 / TICK * TICK + location as u64)
    }
}

#[derive(Clone, Default)]
pub(super) struct Clock(u64);

impl Clock {
    /// Returns a stamp that is later than all earlier stamps.
    #[inline]
    pub(super) fn tick(&mut self, location: Location) -> Stamp {
        self.0 += TICK;
        Stamp(self.0 + location as u64)
    }
}

/// An entry's position, with its sort key for eviction. The entry of lowest rank is evicted first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(Rust, packed(4))]
pub(super) struct Ranked {
    pub(super) priority: u64,
    pub(super) stamp: u64,
    pub(super) position: Position,
}

impl Ranked {
    /// Stands for no entry, and ranks above every real entry.
    pub(super) const NONE: Self = Self { priority: u64::MAX, stamp: u64::MAX, position: NOWHERE };

    #[inline]
    pub(super) fn rank(self) -> u128 {
        (u128::from(self.priority) << 64) + u128::from(self.stamp)
    }

    #[inline]
    pub(super) fn is_none(self) -> bool {
        self.position == Self::NONE.position
    }
}
