//! Schedules the training rounds in which `LearningCache` updates its scores.
//!
//! A round first takes a *census*, which counts the cached keys and ghosts by class and age. It then
//! estimates the reuse probabilities of each class. Each request does one small step of the round, so
//! no single call is slow.

use super::histories::Histories;
use super::history::{CLASSES, Gaps, History, MAX_AGE, Time};
use super::monitor::Monitor;
use super::table::ReuseTable;
use crate::cache::{Cost, Weight};

/// Rounds are at most this many requests apart. So no count overflows, and even with the widest stride
/// the census visits every key within `MAX_AGE` requests.
const LONGEST_INTERVAL: u32 = 1 << 23;
const WIDEST_STRIDE: usize = 127;

/// How many positions one step of the census visits.
const CENSUS_STEP: usize = 32;

/// Reuses are counted in batches of this size. If each were counted at once, it would stall on
/// computing the address of its counter.
const BATCH: usize = 32;

#[derive(Clone, Copy, Default)]
enum Stage {
    #[default]
    Idle,
    Census {
        from: usize,
    },
    Estimate {
        class: usize,
    },
}

#[derive(Clone, Default)]
pub(super) struct Trainer {
    pub(super) now: Time,
    /// The next training step runs at the first request after this time.
    idle_until: Time,
    stage: Stage,
    table: ReuseTable,
    gaps: Gaps,
    /// The first `uncounted` elements are the class and age of reuses that are not yet in the table.
    batch: [(u8, u32); BATCH],
    uncounted: usize,
    monitor: Monitor,
    /// The time at which the last round began.
    since: Time,
    /// How many requests the table's counts are based on. The fewer they are, the sooner the next round starts.
    experience: u32,
    /// Rounds begin at least this many requests apart, which keeps their cost per request low.
    least_interval: u32,
    /// The share of the old counts that this round keeps.
    kept: f32,
    /// The census visits every `stride`th position. It starts at `offset`, which advances by one in each round.
    stride: usize,
    offset: usize,
}

impl Trainer {
    /// Advances the clock, and runs a training step if one is due. Call this before each request.
    #[inline(always)]
    pub(super) fn tick(&mut self, histories: &mut Histories) {
        let is_due = self.now == self.idle_until;
        self.now = self.now.wrapping_add(1);
        if is_due {
            self.step(histories);
        }
    }

    /// Returns the history after this use.
    #[inline(always)]
    pub(super) fn note_reuse(&mut self, history: History) -> History {
        let used = history.used(self.now, &self.gaps);
        // Subtracting 1 gives the age that `score` last saw while the key waited for this use.
        self.batch[self.uncounted % BATCH] = (history.class, history.age(self.now).wrapping_sub(1));
        self.uncounted += 1;
        if self.uncounted == BATCH {
            self.count_batch();
        }
        used
    }

    #[cold]
    #[inline(never)]
    fn count_batch(&mut self) {
        let batch = &self.batch[..core::mem::take(&mut self.uncounted)];
        self.monitor.note_reuses(batch.iter().map(|&(_, age)| age));
        batch.iter().for_each(|&(class, age)| self.table.count_reused(class, age));
        let uses = self.now.wrapping_sub(self.since);
        if matches!(self.stage, Stage::Idle)
            && uses > self.least_interval
            && self.monitor.is_urgent(uses)
        {
            self.idle_until = self.now;
        }
    }

    #[inline(always)]
    pub(super) fn note_loss(&mut self, ghost: History) {
        self.table.count_lost(ghost.class, ghost.age(self.now));
    }

    #[inline(always)]
    pub(super) fn note_miss(&mut self, weight: Weight, cost: Cost) {
        self.monitor.note_miss(weight, cost);
    }

    #[inline(always)]
    pub(super) fn note_full(&mut self, total_weight: u64) {
        self.monitor.full_weight = total_weight;
    }

    #[inline(always)]
    pub(super) fn score(&self, history: History) -> u32 {
        self.table.score(history, self.now)
    }

    #[cold]
    #[inline(never)]
    fn step(&mut self, histories: &mut Histories) {
        let (len, span) = (histories.held.len(), histories.span());
        self.idle_until = self.now;
        self.stage = match self.stage {
            Stage::Idle => {
                self.begin(len, span);
                Stage::Census { from: self.offset }
            }
            Stage::Census { from } if from < span => {
                let end = from + CENSUS_STEP * self.stride;
                (from..end).step_by(self.stride).for_each(|at| self.count_at(histories, at));
                Stage::Census { from: end }
            }
            Stage::Census { .. } => {
                let seen = self.monitor.lru_len(len) / self.stride as f32;
                self.monitor.lru_age = self.table.age_of_newest(seen);
                Stage::Estimate { class: 0 }
            }
            Stage::Estimate { class } if class < CLASSES => {
                self.table.estimate(class, &self.gaps, self.stride, self.kept);
                self.table.rate(class, self.monitor.follows_lru);
                Stage::Estimate { class: class + 1 }
            }
            Stage::Estimate { .. } => {
                let spent = self.now.wrapping_sub(self.since);
                self.idle_until = self.now.wrapping_add(self.interval(span).saturating_sub(spent));
                Stage::Idle
            }
        };
    }

    fn begin(&mut self, len: usize, span: usize) {
        self.table.fit(len, span);
        self.gaps = Gaps::new(len);
        self.count_batch();
        let uses = self.now.wrapping_sub(core::mem::replace(&mut self.since, self.now));
        let decay = self.monitor.close(uses, len);
        self.kept = decay.share_of_counts;
        self.experience = self.experience.saturating_add(uses) / decay.divisor_of_experience;
        self.least_interval = (span as u32 / 2).clamp(64, LONGEST_INTERVAL);
        self.stride = (span / 2048).min(WIDEST_STRIDE) | 1;
        self.offset = (self.offset + 1) % self.stride;
    }

    fn count_at(&mut self, histories: &mut Histories, at: usize) {
        let ghosts = histories.ghosts.get_mut(at).into_iter().flatten();
        for history in ghosts.chain(histories.held.get_mut(at)).filter(|it| it.uses > 0) {
            history.last_use = self.now.wrapping_sub(history.age(self.now).min(MAX_AGE));
            self.table.count_waiting(history.class, history.age(self.now));
        }
    }

    /// Returns the number of requests from the start of one round to the start of the next.
    fn interval(&self, span: usize) -> u32 {
        let when_settled = (span as u32).saturating_mul(256).min(32_768);
        (self.experience / 8).min(when_settled).max(self.least_interval)
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use foldhash::fast::FixedState;

    use super::*;
    use crate::LearningCache;

    type Cache = LearningCache<u32, (), FixedState>;

    fn hits(cache: &mut Cache) -> Vec<bool> {
        let keys = (0..20_000_u32).map(|at| at * at % 1009 % (1 + at % 300));
        let request = |key| {
            let is_hit = cache.get(&key).is_some();
            if !is_hit {
                cache.put(key, ());
            }
            is_hit
        };
        keys.map(request).collect()
    }

    #[test]
    fn the_clock_wraps_without_a_trace() {
        let [mut new, mut old] = [(); 2].map(|()| Cache::with_hasher(50, FixedState::default()));
        let (trainer, late) = (&mut old.policy.trainer, Time::MAX - 10_000);
        (trainer.now, trainer.idle_until, trainer.since) = (late, late, late);
        assert_eq!(hits(&mut new), hits(&mut old));
    }

    #[test]
    fn an_idle_key_never_grows_young_again() {
        let mut cache = Cache::with_hasher(5000, FixedState::default());
        cache.extend((0..5000).map(|key| (key, ())));
        for _ in 0..1000 {
            // This simulates the longest interval between rounds, filled with hits on one key.
            let trainer = &mut cache.policy.trainer;
            trainer.now = trainer.now.wrapping_add(LONGEST_INTERVAL);
            trainer.idle_until = trainer.now;
            (0..200).for_each(|_| _ = cache.get(&0));
        }
        let ages = cache.store.order.held.iter().skip(1).map(|it| it.age(cache.policy.trainer.now));
        assert!(
            ages.into_iter().all(|age| (MAX_AGE..MAX_AGE + 10 * LONGEST_INTERVAL).contains(&age))
        );
    }
}
