//! Counts the ages at which the keys of each class are reused, and computes eviction scores from those counts.

use alloc::vec::Vec;

use super::history::*;

/// The decaying counts are fixed-point numbers in which this value stands for one key, so small counts
/// decay evenly too.
const ONE: u32 = 16;

/// The table distinguishes ages up to this many times the number of entries.
const HORIZON: u32 = 64;

/// A class's estimate is smoothed with that of the class with fewer uses, which counts as this many keys.
const BORROWED: f32 = 4.0;

/// The counts for the keys of one class in one age bucket.
#[derive(Clone, Copy, Default)]
struct Counts {
    reused: u32,
    /// Ghosts that were displaced by other ghosts before any reuse.
    lost: u32,
    /// Entries and ghosts that the census found at this age.
    waiting: u32,
}

#[derive(Clone, Default)]
pub(super) struct ReuseTable {
    /// The counts, indexed by age bucket and class. The last row also counts all greater ages.
    rows: Vec<[Counts; CLASSES]>,
    /// The `log` of the best hit density (expected hits per request waited), indexed by class and age bucket.
    score: Vec<[u16; BUCKETS]>,
    /// The probability of a reuse in each age bucket, for the class that was estimated last.
    chances: Vec<f32>,
    /// A lower bound on `extra`. During the fallback to LRU it is at least as great as any real
    /// `extra`, so weights and costs have no effect.
    least_extra: u16,
}

impl ReuseTable {
    /// Resizes the table, which grows with the number of entries and shrinks with their storage. Call
    /// this before any other method.
    pub(super) fn fit(&mut self, len: usize, span: usize) {
        let [least, most] = [len, span.max(len)]
            .map(|len| 1 + bucket((len.max(4) as u32).saturating_mul(HORIZON).min(MAX_AGE)));
        let rows = self.rows.len().clamp(least, most);
        self.rows.reserve_exact(rows.saturating_sub(self.rows.len()));
        self.rows.resize(rows, Default::default());
        self.rows.shrink_to_fit();
        self.chances.resize(rows, 0.0);
        if self.score.is_empty() {
            self.score = [by_recency()].repeat(CLASSES);
        }
    }

    #[inline(always)]
    fn counts(&mut self, class: u8, age: u32) -> &mut Counts {
        let last = self.rows.len() - 1;
        &mut self.rows[bucket(age).min(last)][usize::from(class)]
    }

    #[inline(always)]
    pub(super) fn count_reused(&mut self, class: u8, age: u32) {
        self.counts(class, age).reused += ONE;
    }

    #[inline(always)]
    pub(super) fn count_lost(&mut self, class: u8, age: u32) {
        let lost = &mut self.counts(class, age).lost;
        *lost = lost.saturating_add(ONE);
    }

    #[inline(always)]
    pub(super) fn count_waiting(&mut self, class: u8, age: u32) {
        self.counts(class, age).waiting += 1;
    }

    /// Returns the `log` of the miss cost that an entry is expected to save, per request waited and per
    /// unit of weight.
    #[inline(always)]
    pub(super) fn score(&self, history: History, now: Time) -> u32 {
        let by_age = &self.score[usize::from(history.class)];
        u32::from(by_age[bucket(history.age(now))]) + u32::from(history.extra.max(self.least_extra))
    }

    /// Returns the age below which the census found this many keys.
    pub(super) fn age_of_newest(&self, mut keys: f32) -> u32 {
        for (age, row) in self.rows.iter().enumerate() {
            let here = row.iter().map(|it| it.waiting).sum::<u32>() as f32;
            if here > keys {
                return (width(age) * (4.0 + (age % 4) as f32 + keys / here)) as u32 - 4;
            }
            keys -= here;
        }
        MAX_AGE
    }

    /// Estimates a class's reuse probabilities, and then multiplies its counts by `kept`. The classes
    /// must be estimated in order. The census has seen one key in every `stride`.
    pub(super) fn estimate(&mut self, class: usize, gaps: &Gaps, stride: usize, kept: f32) {
        let borrowed = if follows_fewer_uses(class) { BORROWED } else { 0.0 };
        let (gap, mut at_risk) = (gaps.start_of(class), 0.0);
        for (age, (row, chance)) in self.rows.iter_mut().zip(&mut self.chances).enumerate().rev() {
            let Counts { reused, lost, waiting } = row[class];
            let [reused, lost] = [reused, lost].map(|count| count as f32 / ONE as f32);
            // This is a Kaplan-Meier estimate, in which a lost or still waiting key is censored at its
            // current age.
            let unseen = lost + waiting as f32 * stride as f32;
            at_risk += reused + unseen;
            *chance = (reused + prior(gap, age) + borrowed * *chance)
                / (at_risk - unseen / 2.0 + 1.0 + borrowed);
            let [reused, lost] = [reused, lost].map(|count| (count * kept * ONE as f32) as u32);
            row[class] = Counts { reused, lost, waiting: 0 };
        }
    }

    /// Sets the scores of the class that was just estimated.
    pub(super) fn rate(&mut self, class: usize, as_lru: bool) {
        self.least_extra = if as_lru { log(u32::MAX as f32) } else { 0 };
        match as_lru {
            true => self.score[class] = by_recency(),
            false => rate_ages(&self.chances, &mut self.score[class]),
        }
    }
}

/// Returns scores that give LRU order: the hit density halves each time the age doubles.
fn by_recency() -> [u16; BUCKETS] {
    core::array::from_fn(|age| log(0.25) - 64 * age as u16)
}

/// The prior probability of a reuse within an age bucket, which has the weight of one observed key. It
/// is high, so old entries stay until new entries prove better, and a loop or a scan does not flush the
/// cache. It is lower at ages below the key's last gap between uses.
fn prior(gap: Option<i32>, age: usize) -> f32 {
    gap.map_or(0.15, |gap| 0.3 / (1.0 + 0.2 * (gap - age as i32).max(0) as f32))
}

/// The expected hits and waiting time if a key is kept through several consecutive age buckets.
#[derive(Clone, Copy, Default)]
struct BucketRange {
    hits: f32,
    time: f32,
    /// The probability that the key has not been reused by the end of these buckets.
    left: f32,
}

/// The score of an age is the best hit density over all lengths of time for which the key could be
/// kept. So a range of buckets absorbs the next range for as long as that range has a higher hit
/// density.
fn rate_ages(chances: &[f32], score: &mut [u16; BUCKETS]) {
    let (mut runs, mut count, last) = ([BucketRange::default(); BUCKETS], 0, chances.len() - 1);
    for age in (0..=last).rev() {
        let around = chances[age.saturating_sub(1)] + chances[last.min(age + 1)];
        let hits = (0.6 * chances[age] + 0.2 * around).min(0.99);
        let mut run = BucketRange { hits, time: (1.0 - hits / 2.0) * width(age), left: 1.0 - hits };
        while let Some(next) =
            runs[..count].last().filter(|it| it.hits * run.time >= run.hits * it.time)
        {
            let (hits, time) = (run.hits + run.left * next.hits, run.time + run.left * next.time);
            (run, count) = (BucketRange { hits, time, left: run.left * next.left }, count - 1);
        }
        score[age] = log(run.hits / run.time);
        (runs[count], count) = (run, count + 1);
    }
    // Beyond the table's last row, the hit density halves each time the age doubles.
    let horizon = score[last];
    (0..).zip(&mut score[last..]).for_each(|(past, it)| *it = horizon.saturating_sub(64 * past));
}
