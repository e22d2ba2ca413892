//! Tells whether the table can be trusted, by holding the hits to those of the past and of LRU.

use crate::cache::{Cost, Weight};

/// Of the uses since the last lesson began.
#[derive(Clone, Copy, Default)]
struct Tally {
    misses: u32,
    missed_weight: u64,
    /// An estimate, for an LRU cache of the same budget.
    lru_hits: u32,
    /// New entries differed in their cost. A count of hits then says nothing of which cache is better.
    costs_differ: bool,
}

#[derive(Clone, Default)]
pub(super) struct Review {
    tally: Tally,
    /// The age at which that LRU cache would evict.
    pub(super) lru_age: u32,
    /// The weight of the entries when the cache was last full, or 0.
    pub(super) full_weight: u64,
    /// Of the keys that miss.
    usual_weight: f32,
    last_cost: u32,
    usual_miss_ratio: f32,
    /// The hits that were lost to LRU, less one for every hundred uses.
    debt: f32,
    /// The table is set aside, and entries go by age until the debt is paid.
    pub(super) follows_lru: bool,
}

/// What is to remain of the evidence so far.
pub(super) struct Trust {
    pub(super) share_of_counts: f32,
    pub(super) divisor_of_experience: u32,
}

impl Review {
    #[inline(always)]
    pub(super) fn note_miss(&mut self, Weight(weight): Weight, Cost(cost): Cost) {
        // A cost that is the size favours no entry, so hits are still a fair measure.
        let cost = if u64::from(cost) == weight { 1 } else { cost };
        self.tally.misses += 1;
        self.tally.missed_weight = self.tally.missed_weight.saturating_add(weight);
        self.tally.costs_differ |= core::mem::replace(&mut self.last_cost, cost) != cost;
    }

    /// How many entries that LRU cache would hold. It has no liking for light ones, so they may be fewer.
    pub(super) fn lru_len(&self, len: usize) -> f32 {
        match self.full_weight {
            0 => len as f32,
            full => (full as f32 / self.usual_weight).min(len as f32),
        }
    }

    #[inline]
    pub(super) fn note_reuses(&mut self, ages: impl Iterator<Item = u32>) {
        self.tally.lru_hits += ages.filter(|&age| age < self.lru_age).count() as u32;
    }

    /// Whether LRU is so far ahead after these uses that the next lesson should not wait.
    pub(super) fn is_urgent(&self, uses: u32) -> bool {
        self.tally.lru_hits + self.tally.misses > uses + uses / 20 + 8
    }

    /// Old evidence fades slowly. It fades fast if misses have jumped, since the work has changed, or
    /// if LRU has done better, since the table misleads.
    pub(super) fn close(&mut self, uses: u32, len: usize) -> Trust {
        let (Tally { misses, missed_weight, lru_hits, costs_differ }, uses) =
            (core::mem::take(&mut self.tally), uses as f32);
        if misses > 0 {
            self.usual_weight = missed_weight as f32 / misses as f32;
        }
        let jump = misses as f32 / uses - self.usual_miss_ratio;
        self.usual_miss_ratio += 0.3 * jump;
        let lru_lead = (lru_hits + misses) as f32 / uses - 1.0;
        self.charge(if costs_differ { 0.0 } else { lru_lead }, uses, len);
        // Chance alone moves a count by about its root.
        let is_beyond_chance = |ratio: f32, noise: f32| ratio > 0.0 && ratio * ratio * uses > noise;
        let (share_of_counts, divisor_of_experience) = if is_beyond_chance(jump - 0.1, 2.0) {
            (0.5, 8)
        } else if is_beyond_chance(lru_lead - 0.015, 0.6) {
            (0.8, 2)
        } else {
            (0.95, 1)
        };
        Trust { share_of_counts, divisor_of_experience }
    }

    /// Some work misleads the table however often it learns anew. So the cache follows LRU once it
    /// has lost more hits than LRU holds entries, beyond an allowance of one point.
    fn charge(&mut self, lru_lead: f32, uses: f32, len: usize) {
        // While the cache follows LRU, a lead is an error of the estimate, and so was that much of the debt.
        let lost = if self.follows_lru { -lru_lead } else { lru_lead };
        let limit = self.lru_len(len) + 16.0;
        self.debt = (self.debt + (lost - 0.01) * uses).clamp(-2.0 * limit, 4.0 * limit);
        self.follows_lru = self.debt > if self.follows_lru { 0.0 } else { limit };
    }
}
