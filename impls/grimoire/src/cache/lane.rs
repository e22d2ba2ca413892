//! The O(1) way through the cache, for the entries of one priority.
//!
//! > The lane is a ring of exactly the records that `Keeper::Lane` keeps. All have its priority,
//! > and their stamps rise from `oldest` on.

use core::hint::select_unpredictable;

use super::record::{Keeper, Position, Record};
use crate::invariant::{Checked, ensure};

#[derive(Clone, Default)]
pub(super) struct Lane {
    pub(super) oldest: Option<Position>,
    /// Of no meaning while the lane is empty.
    pub(super) priority: u64,
}

impl Lane {
    /// An empty lane takes any priority.
    #[inline]
    pub(super) fn takes(&self, priority: u64) -> bool {
        priority == self.priority || self.oldest.is_none()
    }

    /// The record must be the latest used.
    #[inline]
    pub(super) fn push(&mut self, records: &mut [Record], position: Position) {
        let record = &mut records[position as usize];
        debug_assert!(record.stamp.is(Keeper::Lane) && self.takes(record.priority));
        match self.oldest {
            Some(oldest) => link_before(records, position, oldest),
            None => {
                (record.older, record.newer) = (position, position);
                *self = Self { oldest: Some(position), priority: record.priority };
            }
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, records: &mut [Record], position: Position) {
        let newer = unlink(records, position);
        if self.oldest == Some(position) {
            self.oldest = (newer != position).then_some(newer);
        }
    }

    /// Makes a member the newest.
    #[inline(always)]
    pub(super) fn renew(&mut self, records: &mut [Record], position: Position) {
        let Some(oldest) = &mut self.oldest else { return };
        let newer = unlink(records, position);
        *oldest = select_unpredictable(*oldest == position, newer, *oldest);
        link_before(records, position, *oldest);
    }

    /// For a member that was at `from`.
    #[inline]
    pub(super) fn moved(&mut self, records: &mut [Record], from: Position, to: Position) {
        let Record { older, newer, .. } = records[to as usize];
        let now = |position| if position == from { to } else { position };
        records[now(older) as usize].newer = to;
        records[now(newer) as usize].older = to;
        self.oldest = self.oldest.map(now);
    }

    /// The member after this one, unless this is the newest.
    pub(super) fn after(&self, records: &[Record], position: Position) -> Option<Position> {
        Some(records[position as usize].newer).filter(|&newer| Some(newer) != self.oldest)
    }

    pub(super) fn check_invariants(&self, records: &[Record]) -> Checked {
        let (mut len, mut stamp) = (0, None);
        for position in core::iter::successors(self.oldest, |&at| self.after(records, at)) {
            let record = &records[position as usize];
            let belongs = record.stamp.is(Keeper::Lane) && record.priority == self.priority;
            ensure(belongs, "the lane's entries have its priority")?;
            ensure(records[record.newer as usize].older == position, "links run both ways")?;
            ensure(Some(record.stamp) > stamp, "the lane runs from old to new")?;
            (len, stamp) = (len + 1, Some(record.stamp));
        }
        let kept = records.iter().filter(|record| record.stamp.is(Keeper::Lane));
        ensure(kept.count() == len, "the lane has all the entries that it keeps")
    }
}

/// Returns the next newer.
#[inline]
fn unlink(records: &mut [Record], position: Position) -> Position {
    let Record { older, newer, .. } = records[position as usize];
    records[older as usize].newer = newer;
    records[newer as usize].older = older;
    newer
}

#[inline]
fn link_before(records: &mut [Record], position: Position, newer: Position) {
    let older = core::mem::replace(&mut records[newer as usize].older, position);
    records[older as usize].newer = position;
    let record = &mut records[position as usize];
    (record.older, record.newer) = (older, newer);
}
