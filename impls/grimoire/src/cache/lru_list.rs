//! A doubly linked LRU list for entries of a single priority. It makes their hits and evictions O(1).
//!
//! > Invariant: the list holds exactly the records whose location is `Location::List`, and their stamps
//! > increase from `oldest` to `newest`.
//!
//! Both ends of the list link to `NOWHERE`, which is greater than any valid position. So one comparison
//! serves as both the end-of-list test and the bounds check.

use super::record::{Clock, Location, NOWHERE, Position, Record, Stamp};
use super::stepped::SteppedVec;
use crate::invariant::{Checked, ensure};

#[derive(Clone)]
pub(super) struct LruList {
    oldest: Position,
    newest: Position,
    /// The priority that all entries in the list share. It is meaningless while the list is empty.
    pub(super) priority: u64,
}

impl Default for LruList {
    fn default() -> Self {
        Self { oldest: NOWHERE, newest: NOWHERE, priority: 0 }
    }
}

impl LruList {
    #[inline]
    pub(super) fn oldest(&self) -> Option<Position> {
        somewhere(self.oldest)
    }

    /// Returns whether an entry of this priority may join the list. An empty list accepts any priority.
    #[inline]
    pub(super) fn takes(&self, priority: u64) -> bool {
        priority == self.priority || self.oldest == NOWHERE
    }

    /// Appends an entry as the newest. Its stamp must be later than all other stamps.
    #[inline]
    pub(super) fn push(
        &mut self,
        records: &mut SteppedVec<Record>,
        position: Position,
        stamp: Stamp,
        priority: u64,
    ) {
        debug_assert!(stamp.is(Location::List) && self.takes(priority));
        records[position as usize] = Record { stamp, older: self.newest, newer: NOWHERE };
        self.priority = priority;
        self.set_newer(records, self.newest, position);
        self.newest = position;
    }

    #[inline]
    pub(super) fn remove(&mut self, records: &mut SteppedVec<Record>, position: Position) {
        let Record { older, newer, .. } = records[position as usize];
        self.set_newer(records, older, newer);
        self.set_older(records, newer, older);
    }

    /// Moves an entry of the list to the newest end.
    #[inline(always)]
    pub(super) fn renew(&mut self, records: &mut [Record], position: Position) {
        let (len, record) = (records.len(), &mut records[position as usize]);
        let (older, newer, newest) = (record.older, record.newer, self.newest);
        if (newer as usize) < len {
            (record.older, record.newer, self.newest) = (newest, NOWHERE, position);
            records[newer as usize].older = older;
            records[newest as usize].newer = position;
            match records.get_mut(older as usize) {
                Some(record) => record.newer = newer,
                None => self.oldest = newer,
            }
        }
    }

    /// Moves the oldest entry to the newest end, gives it a new stamp and returns its position. It does
    /// nothing if the list has fewer than two entries.
    #[inline(always)]
    pub(super) fn rotate(&mut self, records: &mut [Record], clock: &mut Clock) -> Option<Position> {
        let (oldest, newest) = (self.oldest, self.newest);
        let next = records.get(oldest as usize)?.newer;
        records.get_mut(next as usize)?.older = NOWHERE;
        records[oldest as usize] =
            Record { stamp: clock.tick(Location::List), older: newest, newer: NOWHERE };
        records[newest as usize].newer = oldest;
        (self.oldest, self.newest) = (next, oldest);
        Some(oldest)
    }

    /// Repairs the neighbours' links after an entry's record has been moved to `position`.
    #[inline]
    pub(super) fn moved(&mut self, records: &mut SteppedVec<Record>, position: Position) {
        let Record { older, newer, .. } = records[position as usize];
        self.set_newer(records, older, position);
        self.set_older(records, newer, position);
    }

    #[inline(always)]
    fn set_newer(&mut self, records: &mut SteppedVec<Record>, of: Position, newer: Position) {
        match records.get_mut(of as usize) {
            Some(record) => record.newer = newer,
            None => self.oldest = newer,
        }
    }

    #[inline(always)]
    fn set_older(&mut self, records: &mut SteppedVec<Record>, of: Position, older: Position) {
        match records.get_mut(of as usize) {
            Some(record) => record.older = older,
            None => self.newest = older,
        }
    }

    pub(super) fn check_invariants(&self, records: &SteppedVec<Record>) -> Checked {
        let (mut len, mut stamp, mut older) = (0, None, NOWHERE);
        for position in core::iter::successors(self.oldest(), |&at| after(records, at)) {
            let record = &records[position as usize];
            ensure(record.stamp.is(Location::List), "each LRU list entry is marked as listed")?;
            ensure(record.older == older, "the LRU list's links agree in both directions")?;
            ensure(Some(record.stamp) > stamp, "the LRU list runs from old to new")?;
            (len, stamp, older) = (len + 1, Some(record.stamp), position);
        }
        ensure(older == self.newest, "the LRU list ends at its newest entry")?;
        let kept = records.iter().filter(|record| record.stamp.is(Location::List));
        ensure(kept.count() == len, "each entry marked as listed is in the LRU list")
    }
}

/// Returns the next newer entry in the list, if there is one.
pub(super) fn after(records: &SteppedVec<Record>, position: Position) -> Option<Position> {
    somewhere(records[position as usize].newer)
}

#[inline]
fn somewhere(position: Position) -> Option<Position> {
    (position != NOWHERE).then_some(position)
}
