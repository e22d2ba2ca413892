//! The O(1) way through the cache, for the entries of one priority.
//!
//! > The lane is a list of exactly the records that `Keeper::Lane` keeps. Their stamps rise
//! > from `oldest` to `newest`.
//!
//! The list ends in `NOWHERE`, which is past every record. So one comparison is both the test for
//! an end and the bounds check.

use super::record::{Clock, Keeper, NOWHERE, Position, Record, Stamp};
use super::stepped::Stepped;
use crate::invariant::{Checked, ensure};

#[derive(Clone)]
pub(super) struct Lane {
    oldest: Position,
    newest: Position,
    /// That of every member. Of no meaning while there is none.
    pub(super) priority: u64,
}

impl Default for Lane {
    fn default() -> Self {
        Self { oldest: NOWHERE, newest: NOWHERE, priority: 0 }
    }
}

impl Lane {
    #[inline]
    pub(super) fn oldest(&self) -> Option<Position> {
        somewhere(self.oldest)
    }

    /// An empty lane takes any priority.
    #[inline]
    pub(super) fn takes(&self, priority: u64) -> bool {
        priority == self.priority || self.oldest == NOWHERE
    }

    /// The stamp must be the latest.
    #[inline]
    pub(super) fn push(
        &mut self,
        records: &mut Stepped<Record>,
        position: Position,
        stamp: Stamp,
        priority: u64,
    ) {
        debug_assert!(stamp.is(Keeper::Lane) && self.takes(priority));
        records[position as usize] = Record { stamp, older: self.newest, newer: NOWHERE };
        self.priority = priority;
        self.set_newer(records, self.newest, position);
        self.newest = position;
    }

    #[inline]
    pub(super) fn remove(&mut self, records: &mut Stepped<Record>, position: Position) {
        let Record { older, newer, .. } = records[position as usize];
        self.set_newer(records, older, newer);
        self.set_older(records, newer, older);
    }

    /// Makes a member the newest.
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

    /// As `renew` of the oldest member, with a new stamp. It does nothing unless there are two.
    #[inline(always)]
    pub(super) fn rotate(&mut self, records: &mut [Record], clock: &mut Clock) -> Option<Position> {
        let (oldest, newest) = (self.oldest, self.newest);
        let next = records.get(oldest as usize)?.newer;
        records.get_mut(next as usize)?.older = NOWHERE;
        records[oldest as usize] =
            Record { stamp: clock.tick(Keeper::Lane), older: newest, newer: NOWHERE };
        records[newest as usize].newer = oldest;
        (self.oldest, self.newest) = (next, oldest);
        Some(oldest)
    }

    /// For a member that has come to this position from another.
    #[inline]
    pub(super) fn moved(&mut self, records: &mut Stepped<Record>, position: Position) {
        let Record { older, newer, .. } = records[position as usize];
        self.set_newer(records, older, position);
        self.set_older(records, newer, position);
    }

    #[inline(always)]
    fn set_newer(&mut self, records: &mut Stepped<Record>, of: Position, newer: Position) {
        match records.get_mut(of as usize) {
            Some(record) => record.newer = newer,
            None => self.oldest = newer,
        }
    }

    #[inline(always)]
    fn set_older(&mut self, records: &mut Stepped<Record>, of: Position, older: Position) {
        match records.get_mut(of as usize) {
            Some(record) => record.older = older,
            None => self.newest = older,
        }
    }

    pub(super) fn check_invariants(&self, records: &Stepped<Record>) -> Checked {
        let (mut len, mut stamp, mut older) = (0, None, NOWHERE);
        for position in core::iter::successors(self.oldest(), |&at| after(records, at)) {
            let record = &records[position as usize];
            ensure(record.stamp.is(Keeper::Lane), "the lane has only the entries that it keeps")?;
            ensure(record.older == older, "links run both ways")?;
            ensure(Some(record.stamp) > stamp, "the lane runs from old to new")?;
            (len, stamp, older) = (len + 1, Some(record.stamp), position);
        }
        ensure(older == self.newest, "the lane knows its newest")?;
        let kept = records.iter().filter(|record| record.stamp.is(Keeper::Lane));
        ensure(kept.count() == len, "the lane has all the entries that it keeps")
    }
}

/// The member after this one, unless this is the newest.
pub(super) fn after(records: &Stepped<Record>, position: Position) -> Option<Position> {
    somewhere(records[position as usize].newer)
}

#[inline]
fn somewhere(position: Position) -> Option<Position> {
    (position != NOWHERE).then_some(position)
}
