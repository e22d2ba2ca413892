//! The total weight of the entries of each priority. With these totals, `WeightedCache` can refuse an
//! insert without visiting any entry.

use alloc::collections::BTreeMap;
use alloc::collections::btree_map::Entry;

use crate::cache::Priority;

/// What one entry adds to the sums.
#[derive(Clone, Copy)]
pub(super) struct EntryWeight {
    pub(super) weight: u64,
    /// `None` if the entry is pinned.
    pub(super) priority: Option<u64>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct WeightSums {
    pub(super) pinned: u64,
    /// The weight of the unpinned entries of priority 0. It is kept apart so that a plain LRU cache
    /// never uses the map.
    lowest: u64,
    /// The weight of the other unpinned entries, by priority. A sum that falls to 0 is removed.
    higher: BTreeMap<u64, u64>,
}

impl WeightSums {
    #[inline]
    pub(super) fn add(&mut self, EntryWeight { weight, priority }: EntryWeight) {
        match priority {
            Some(0) => self.lowest += weight,
            None => self.pinned += weight,
            Some(_) if weight == 0 => {}
            Some(priority) => *self.higher.entry(priority).or_default() += weight,
        }
    }

    #[inline]
    pub(super) fn subtract(&mut self, EntryWeight { weight, priority }: EntryWeight) {
        match priority {
            Some(0) => self.lowest -= weight,
            None => self.pinned -= weight,
            Some(priority) => match self.higher.entry(priority) {
                Entry::Occupied(sum) if *sum.get() == weight => _ = sum.remove(),
                entry => _ = entry.and_modify(|sum| *sum -= weight),
            },
        }
    }

    /// Returns whether the unpinned entries with a priority of at most `up_to` weigh at least `weight`
    /// in total.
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
