//! When the cache learns.
//!
//! A lesson is a census of the keys that are waiting for their next use, and then a study of each
//! class. It takes a small step at each use, so no call does much of it.

use super::histories::Histories;
use super::history::{CLASSES, Gaps, History, MAX_AGE, Time};
use super::review::Review;
use super::table::Table;
use crate::cache::{Cost, Weight};

/// Lessons are at most this many uses apart. So no count overflows, and with the widest stride the
/// census still sees every key within `MAX_AGE`.
const LONGEST_INTERVAL: u32 = 1 << 23;
const WIDEST_STRIDE: usize = 127;

/// How many places a step of the census looks at.
const CENSUS_STEP: usize = 32;

/// Reuses are counted this many at a time. One by one, each would wait for the address of its count.
const BATCH: usize = 32;

#[derive(Clone, Copy, Default)]
enum Stage {
    #[default]
    Rest,
    Census {
        from: usize,
    },
    Study {
        class: usize,
    },
}

#[derive(Clone, Default)]
pub(super) struct Lessons {
    pub(super) now: Time,
    /// The last time before the next step.
    rest_until: Time,
    stage: Stage,
    table: Table,
    gaps: Gaps,
    /// The first `uncounted` are the class and age of reuses.
    batch: [(u8, u32); BATCH],
    uncounted: usize,
    review: Review,
    /// When the last lesson began.
    since: Time,
    /// How many uses the table rests on. The fewer, the sooner comes the next lesson.
    experience: u32,
    /// Lessons begin at least this many uses apart, so that each use bears little of their cost.
    least_interval: u32,
    /// The share of the counts that this lesson keeps.
    kept: f32,
    /// The census looks at one place in this many, and begins one place further each time.
    stride: usize,
    offset: usize,
}

impl Lessons {
    /// Must come before each use.
    #[inline(always)]
    pub(super) fn tick(&mut self, histories: &mut Histories) {
        let is_due = self.now == self.rest_until;
        self.now = self.now.wrapping_add(1);
        if is_due {
            self.step(histories);
        }
    }

    /// Returns the history after this use.
    #[inline(always)]
    pub(super) fn note_reuse(&mut self, history: History) -> History {
        let used = history.used(self.now, &self.gaps);
        // The age that it had while it waited for this use, as `worth` saw it.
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
        self.review.note_reuses(batch.iter().map(|&(_, age)| age));
        batch.iter().for_each(|&(class, age)| self.table.count_reused(class, age));
        let uses = self.now.wrapping_sub(self.since);
        if matches!(self.stage, Stage::Rest)
            && uses > self.least_interval
            && self.review.is_urgent(uses)
        {
            self.rest_until = self.now;
        }
    }

    #[inline(always)]
    pub(super) fn note_loss(&mut self, ghost: History) {
        self.table.count_lost(ghost.class, ghost.age(self.now));
    }

    #[inline(always)]
    pub(super) fn note_miss(&mut self, weight: Weight, cost: Cost) {
        self.review.note_miss(weight, cost);
    }

    #[inline(always)]
    pub(super) fn note_full(&mut self, total_weight: u64) {
        self.review.full_weight = total_weight;
    }

    #[inline(always)]
    pub(super) fn worth(&self, history: History) -> u32 {
        self.table.worth(history, self.now)
    }

    #[cold]
    #[inline(never)]
    fn step(&mut self, histories: &mut Histories) {
        let (len, span) = (histories.held.len(), histories.span());
        self.rest_until = self.now;
        self.stage = match self.stage {
            Stage::Rest => {
                self.begin(len, span);
                Stage::Census { from: self.offset }
            }
            Stage::Census { from } if from < span => {
                let end = from + CENSUS_STEP * self.stride;
                (from..end).step_by(self.stride).for_each(|at| self.count_at(histories, at));
                Stage::Census { from: end }
            }
            Stage::Census { .. } => {
                let seen = self.review.lru_len(len) / self.stride as f32;
                self.review.lru_age = self.table.age_of_newest(seen);
                Stage::Study { class: 0 }
            }
            Stage::Study { class } if class < CLASSES => {
                self.table.study(class, &self.gaps, self.stride, self.kept);
                self.table.rate(class, self.review.follows_lru);
                Stage::Study { class: class + 1 }
            }
            Stage::Study { .. } => {
                let spent = self.now.wrapping_sub(self.since);
                self.rest_until = self.now.wrapping_add(self.interval(span).saturating_sub(spent));
                Stage::Rest
            }
        };
    }

    fn begin(&mut self, len: usize, span: usize) {
        self.table.fit(len, span);
        self.gaps = Gaps::new(len);
        self.count_batch();
        let uses = self.now.wrapping_sub(core::mem::replace(&mut self.since, self.now));
        let trust = self.review.close(uses, len);
        self.kept = trust.share_of_counts;
        self.experience = self.experience.saturating_add(uses) / trust.divisor_of_experience;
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

    /// From the start of one lesson to the next, in uses.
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
        let (lessons, late) = (&mut old.policy.lessons, Time::MAX - 10_000);
        (lessons.now, lessons.rest_until, lessons.since) = (late, late, late);
        assert_eq!(hits(&mut new), hits(&mut old));
    }

    #[test]
    fn an_idle_key_never_grows_young_again() {
        let mut cache = Cache::with_hasher(5000, FixedState::default());
        cache.extend((0..5000).map(|key| (key, ())));
        for _ in 0..1000 {
            // As if the longest rest had passed in hits of one key.
            let lessons = &mut cache.policy.lessons;
            lessons.now = lessons.now.wrapping_add(LONGEST_INTERVAL);
            lessons.rest_until = lessons.now;
            (0..200).for_each(|_| _ = cache.get(&0));
        }
        let ages = cache.store.order.held.iter().skip(1).map(|it| it.age(cache.policy.lessons.now));
        assert!(
            ages.into_iter().all(|age| (MAX_AGE..MAX_AGE + 10 * LONGEST_INTERVAL).contains(&age))
        );
    }
}
