//! Checks whether the learned scores still work, by comparing the hit ratio with its recent average and
//! with an estimate for LRU.

use crate::cache::{Cost, Weight};

/// The counts for the requests since the last training round began.
#[derive(Clone, Copy, Default)]
struct RoundCounts {
    misses: u32,
    missed_weight: u64,
    /// The estimated hits of an LRU cache with the same budget.
    lru_hits: u32,
    /// Whether new entries had different costs. If so, the number of hits does not show which cache is better.
    costs_differ: bool,
}

#[derive(Clone, Default)]
pub(super) struct Monitor {
    counts: RoundCounts,
    /// The age at which an LRU cache with the same budget would evict an entry.
    pub(super) lru_age: u32,
    /// The weight of the entries when the cache was last full, or 0.
    pub(super) full_weight: u64,
    /// The mean weight of the keys that missed.
    usual_weight: f32,
    last_cost: u32,
    usual_miss_ratio: f32,
    /// How many more hits LRU would have had, minus an allowance of one hit per hundred requests.
    debt: f32,
    /// Whether the cache ignores the learned scores and evicts by age. It does so until `debt` falls to 0.
    pub(super) follows_lru: bool,
}

/// How much of the evidence gathered so far the next round keeps.
pub(super) struct Decay {
    pub(super) share_of_counts: f32,
    pub(super) divisor_of_experience: u32,
}

impl Monitor {
    #[inline(always)]
    pub(super) fn note_miss(&mut self, Weight(weight): Weight, Cost(cost): Cost) {
        // If the cost equals the weight, the policy favours no entry, so the number of hits is still a
        // fair measure.
        let cost = if u64::from(cost) == weight { 1 } else { cost };
        self.counts.misses += 1;
        self.counts.missed_weight = self.counts.missed_weight.saturating_add(weight);
        self.counts.costs_differ |= core::mem::replace(&mut self.last_cost, cost) != cost;
    }

    /// Estimates how many entries an LRU cache would hold. LRU does not prefer light entries, so it may
    /// hold fewer than `len`.
    pub(super) fn lru_len(&self, len: usize) -> f32 {
        match self.full_weight {
            0 => len as f32,
            full => (full as f32 / self.usual_weight).min(len as f32),
        }
    }

    #[inline]
    pub(super) fn note_reuses(&mut self, ages: impl Iterator<Item = u32>) {
        self.counts.lru_hits += ages.filter(|&age| age < self.lru_age).count() as u32;
    }

    /// Returns whether LRU is so far ahead after `uses` requests that the next round should start now.
    pub(super) fn is_urgent(&self, uses: u32) -> bool {
        self.counts.lru_hits + self.counts.misses > uses + uses / 20 + 8
    }

    /// Ends a round's counts, and decides how fast old evidence decays. It decays fast if the miss
    /// ratio has jumped, which means that the workload has changed, or if LRU has done better.
    pub(super) fn close(&mut self, uses: u32, len: usize) -> Decay {
        let (RoundCounts { misses, missed_weight, lru_hits, costs_differ }, uses) =
            (core::mem::take(&mut self.counts), uses as f32);
        if misses > 0 {
            self.usual_weight = missed_weight as f32 / misses as f32;
        }
        let jump = misses as f32 / uses - self.usual_miss_ratio;
        self.usual_miss_ratio += 0.3 * jump;
        let lru_lead = (lru_hits + misses) as f32 / uses - 1.0;
        self.charge(if costs_differ { 0.0 } else { lru_lead }, uses, len);
        // Random noise changes a count by about its square root.
        let is_beyond_chance = |ratio: f32, noise: f32| ratio > 0.0 && ratio * ratio * uses > noise;
        let (share_of_counts, divisor_of_experience) = if is_beyond_chance(jump - 0.1, 2.0) {
            (0.5, 8)
        } else if is_beyond_chance(lru_lead - 0.015, 0.6) {
            (0.8, 2)
        } else {
            (0.95, 1)
        };
        Decay { share_of_counts, divisor_of_experience }
    }

    /// Some workloads mislead the table however often it is retrained. So the cache falls back to LRU
    /// order once it has lost more hits than an LRU cache holds entries, beyond an allowance of one
    /// percentage point.
    fn charge(&mut self, lru_lead: f32, uses: f32, len: usize) {
        // While the cache evicts in LRU order, any lead of LRU is an estimation error. The same error
        // inflated the debt, so it is subtracted.
        let lost = if self.follows_lru { -lru_lead } else { lru_lead };
        let limit = self.lru_len(len) + 16.0;
        self.debt = (self.debt + (lost - 0.01) * uses).clamp(-2.0 * limit, 4.0 * limit);
        self.follows_lru = self.debt > if self.follows_lru { 0.0 } else { limit };
    }
}
