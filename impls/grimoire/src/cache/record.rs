//! What the order of eviction knows of an entry.

use crate::invariant::Checked;

/// An entry's place in the vectors of items, addresses and records.
pub(crate) type Position = u32;

/// Past every position.
pub(super) const NOWHERE: Position = Position::MAX;

/// What decides on evictions. It has a record for each position.
pub(crate) trait Records: Clone + Default {
    /// What a record is made from.
    type Claim: Copy;

    /// Begins a move to storage for `room` records, no fewer than there are.
    fn set_room(&mut self, room: usize);

    /// Ends any move at once.
    fn settle(&mut self);

    /// Adds a record at the next position. There must be room.
    fn push(&mut self, claim: Self::Claim);

    /// Gives a position to a new entry, or to a new value of its key.
    fn replace(&mut self, position: Position, claim: Self::Claim);

    /// Takes a record out, and moves the last one to its position.
    fn swap_remove(&mut self, position: Position);

    /// It keeps its room.
    fn clear(&mut self);

    fn check_invariants(&self, len: usize) -> Checked;
}

/// A quarter of a cache line.
///
/// An entry in the lane has the lane's priority, and one outside it has no neighbours. So the same
/// eight bytes hold the links of the one and the priority of the other.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct Record {
    pub(super) stamp: Stamp,
    pub(super) older: Position,
    pub(super) newer: Position,
}

impl Record {
    #[inline]
    pub(super) fn outside_lane(stamp: Stamp, priority: u64) -> Self {
        debug_assert!(!stamp.is(Keeper::Lane));
        Self { stamp, older: priority as u32, newer: (priority >> 32) as u32 }
    }

    /// Of no meaning while the record is in the lane.
    #[inline]
    pub(super) fn own_priority(&self) -> u64 {
        u64::from(self.older) | u64::from(self.newer) << 32
    }
}

/// What keeps an entry's place in the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keeper {
    Lane = 0,
    Tree = 1,
    /// Nothing: it cannot be evicted.
    Pin = 2,
}

/// The time of the last use, above two bits for the keeper. No two entries share a time, so those
/// bits never decide an order.
///
/// 62 bits of time last 146 years at a billion uses a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stamp(pub(super) u64);

const TICK: u64 = 4;

impl Stamp {
    #[inline]
    pub(super) fn is(self, keeper: Keeper) -> bool {
        self.0 % TICK == keeper as u64
    }

    #[inline]
    pub(super) fn with(self, keeper: Keeper) -> Self {
        Self(self.0 / TICK * TICK + keeper as u64)
    }
}

#[derive(Clone, Default)]
pub(super) struct Clock(u64);

impl Clock {
    /// A stamp later than all before it.
    #[inline]
    pub(super) fn tick(&mut self, keeper: Keeper) -> Stamp {
        self.0 += TICK;
        Stamp(self.0 + keeper as u64)
    }
}

/// An entry's claim to be evicted. The lowest rank goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(Rust, packed(4))]
pub(super) struct Bid {
    pub(super) priority: u64,
    pub(super) stamp: u64,
    pub(super) position: Position,
}

impl Bid {
    /// Above every entry's.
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
