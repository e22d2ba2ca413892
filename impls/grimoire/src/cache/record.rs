//! All that the engine knows of an entry, apart from its key and value.

use super::index::{Hash32, Slot};

/// An entry's place in the vectors of items and of records.
pub(crate) type Position = u32;

/// Past every position.
pub(super) const NOWHERE: Position = Position::MAX;

/// Half a cache line.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Record {
    pub(super) priority: u64,
    pub(super) stamp: Stamp,
    /// Its neighbours, while it is in the lane.
    pub(super) older: Position,
    pub(super) newer: Position,
    /// With these, an entry leaves or moves without a search, and without a call to the hasher.
    pub(super) hash: Hash32,
    pub(super) slot: Slot,
}

/// What keeps an entry's place in the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keeper {
    Tree = 0,
    Lane = 1,
    /// Nothing: it cannot be evicted.
    Pin = 2,
}

/// The time of the last use, above two bits for the keeper. No two entries share a time, so those
/// bits never decide an order.
///
/// 62 bits of time last 146 years at a billion uses a second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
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
    pub(super) fn of(record: &Record, position: Position) -> Self {
        Self { priority: record.priority, stamp: record.stamp.0, position }
    }

    #[inline]
    pub(super) fn rank(self) -> u128 {
        (u128::from(self.priority) << 64) + u128::from(self.stamp)
    }

    #[inline]
    pub(super) fn is_none(self) -> bool {
        self.position == Self::NONE.position
    }
}
