//! The entries' weights, added up so that a refusal need not look at any entry.

use alloc::collections::BTreeMap;
use alloc::collections::btree_map::Entry;

use crate::cache::Priority;

/// What one entry adds to the sums.
#[derive(Clone, Copy, Default)]
pub(super) struct Load {
    pub(super) weight: u64,
    /// `None` if it is pinned.
    pub(super) priority: Option<u64>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Sums {
    pub(super) total: u64,
    pub(super) pinned: u64,
    /// Of the unpinned entries of priority 0, so that a plain LRU cache never touches the map.
    lowest: u64,
    /// Of the other unpinned entries, by priority. No sum here is 0.
    higher: BTreeMap<u64, u64>,
}

impl Sums {
    #[inline]
    pub(super) fn add(&mut self, Load { weight, priority }: Load) {
        self.total += weight;
        match priority {
            Some(0) => self.lowest += weight,
            None => self.pinned += weight,
            Some(_) if weight == 0 => {}
            Some(priority) => *self.higher.entry(priority).or_default() += weight,
        }
    }

    #[inline]
    pub(super) fn subtract(&mut self, Load { weight, priority }: Load) {
        self.total -= weight;
        match priority {
            Some(0) => self.lowest -= weight,
            None => self.pinned -= weight,
            Some(priority) => match self.higher.entry(priority) {
                Entry::Occupied(sum) if *sum.get() == weight => _ = sum.remove(),
                entry => _ = entry.and_modify(|sum| *sum -= weight),
            },
        }
    }

    /// Whether the unpinned entries up to a priority, but for the `spared` one, weigh this much. It
    /// reads only as many sums as it needs.
    #[inline]
    pub(super) fn can_free(&self, weight: u64, Priority(up_to): Priority, spared: Load) -> bool {
        let mut sum = 0;
        let mut is_enough = |priority: u64, more: u64| {
            sum += more - if spared.priority == Some(priority) { spared.weight } else { 0 };
            sum >= weight
        };
        is_enough(0, self.lowest)
            || self.higher.range(..=up_to).any(|(&priority, &more)| is_enough(priority, more))
    }
}
