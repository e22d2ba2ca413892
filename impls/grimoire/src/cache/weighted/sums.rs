//! The entries' weights, added up so that a refusal need not look at any entry.

use alloc::collections::BTreeMap;
use alloc::collections::btree_map::Entry;

use crate::cache::Priority;

/// What one entry adds to the sums.
#[derive(Clone, Copy)]
pub(super) struct Load {
    pub(super) weight: u64,
    /// `None` if it is pinned.
    pub(super) priority: Option<u64>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Sums {
    pub(super) pinned: u64,
    /// Of the unpinned entries of priority 0, so that a plain LRU cache never touches the map.
    lowest: u64,
    /// Of the other unpinned entries, by priority. No sum here is 0.
    higher: BTreeMap<u64, u64>,
}

impl Sums {
    #[inline]
    pub(super) fn add(&mut self, Load { weight, priority }: Load) {
        match priority {
            Some(0) => self.lowest += weight,
            None => self.pinned += weight,
            Some(_) if weight == 0 => {}
            Some(priority) => *self.higher.entry(priority).or_default() += weight,
        }
    }

    #[inline]
    pub(super) fn subtract(&mut self, Load { weight, priority }: Load) {
        match priority {
            Some(0) => self.lowest -= weight,
            None => self.pinned -= weight,
            Some(priority) => match self.higher.entry(priority) {
                Entry::Occupied(sum) if *sum.get() == weight => _ = sum.remove(),
                entry => _ = entry.and_modify(|sum| *sum -= weight),
            },
        }
    }

    /// Whether the unpinned entries up to a priority weigh this much. It reads only as many sums as
    /// it needs.
    #[inline]
    pub(super) fn can_free(&self, weight: u64, Priority(up_to): Priority) -> bool {
        let mut sum = self.lowest;
        sum >= weight
            || self.higher.range(..=up_to).any(|(_, more)| {
                sum += more;
                sum >= weight
            })
    }
}
