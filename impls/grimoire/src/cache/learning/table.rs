//! Counts at what ages the keys of each class are used again, and turns that into their worth.

use alloc::vec::Vec;

use super::history::*;

/// One key, in the counts that fade. The fractions let small counts fade evenly.
const ONE: u32 = 16;

/// Ages are told apart up to this many times the number of entries.
const HORIZON: u32 = 64;

/// How many keys' evidence the class with fewer uses counts for.
const BORROWED: f32 = 4.0;

/// Of the keys of one class, at the ages of one bucket.
#[derive(Clone, Copy, Default)]
struct Counts {
    reused: u32,
    /// Ghosts that made way for others.
    lost: u32,
    /// Entries and ghosts, as the census found them.
    waiting: u32,
}

#[derive(Clone, Default)]
pub(super) struct Table {
    /// By age and class. The last row also has all greater ages.
    rows: Vec<[Counts; CLASSES]>,
    /// By class and age, the `log` of the most hits for each use waited that a key can still bring.
    worth: Vec<[u16; BUCKETS]>,
    /// By age, the chance of a use in the class that was studied last.
    chances: Vec<f32>,
    /// While entries go by age alone, it is as great as any real `extra`, so weights do not count.
    least_extra: u16,
}

impl Table {
    /// Grows with the number of entries, and shrinks with their storage. It must come before any other call.
    pub(super) fn fit(&mut self, len: usize, span: usize) {
        let [least, most] = [len, span.max(len)]
            .map(|len| 1 + bucket((len.max(4) as u32).saturating_mul(HORIZON).min(MAX_AGE)));
        let rows = self.rows.len().clamp(least, most);
        self.rows.reserve_exact(rows.saturating_sub(self.rows.len()));
        self.rows.resize(rows, Default::default());
        self.rows.shrink_to_fit();
        self.chances.resize(rows, 0.0);
        if self.worth.is_empty() {
            self.worth = [by_recency()].repeat(CLASSES);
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

    /// The `log` of what an entry can still save, for each use waited and each unit of weight.
    #[inline(always)]
    pub(super) fn worth(&self, history: History, now: Time) -> u32 {
        let by_age = &self.worth[usize::from(history.class)];
        u32::from(by_age[bucket(history.age(now))]) + u32::from(history.extra.max(self.least_extra))
    }

    /// The age within which this many keys of the census were used.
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

    /// Works out the chances of a class, and then keeps only a share of its counts. The classes must
    /// be studied in order. The census has seen one key in `stride`.
    pub(super) fn study(&mut self, class: usize, gaps: &Gaps, stride: usize, kept: f32) {
        let borrowed = if follows_fewer_uses(class) { BORROWED } else { 0.0 };
        let (gap, mut at_risk) = (gaps.start_of(class), 0.0);
        for (age, (row, chance)) in self.rows.iter_mut().zip(&mut self.chances).enumerate().rev() {
            let Counts { reused, lost, waiting } = row[class];
            let [reused, lost] = [reused, lost].map(|count| count as f32 / ONE as f32);
            // After Kaplan and Meier: a key that is out of sight has survived its age so far.
            let unseen = lost + waiting as f32 * stride as f32;
            at_risk += reused + unseen;
            *chance = (reused + hope(gap, age) + borrowed * *chance)
                / (at_risk - unseen / 2.0 + 1.0 + borrowed);
            let [reused, lost] = [reused, lost].map(|count| (count * kept * ONE as f32) as u32);
            row[class] = Counts { reused, lost, waiting: 0 };
        }
    }

    /// Sets the worth of the class that was just studied.
    pub(super) fn rate(&mut self, class: usize, as_lru: bool) {
        self.least_extra = if as_lru { log(u32::MAX as f32) } else { 0 };
        match as_lru {
            true => self.worth[class] = by_recency(),
            false => rate_ages(&self.chances, &mut self.worth[class]),
        }
    }
}

/// The worth halves as the age doubles.
fn by_recency() -> [u16; BUCKETS] {
    core::array::from_fn(|age| log(0.25) - 64 * age as u16)
}

/// The chance of a use within a bucket, before any evidence. It counts for one key. It is high, so
/// old entries stay until new ones are shown to be better, and a loop or a scan does not flush them.
/// It is lower at ages below the key's last gap.
fn hope(gap: Option<i32>, age: usize) -> f32 {
    gap.map_or(0.15, |gap| 0.3 / (1.0 + 0.2 * (gap - age as i32).max(0) as f32))
}

/// What comes of keeping a key through some buckets in a row.
#[derive(Clone, Copy, Default)]
struct Run {
    hits: f32,
    time: f32,
    /// The chance that the key is still waiting after it.
    left: f32,
}

/// The worth of an age is that of the best time to wait from it. So a run takes in the next for as
/// long as that has more hits for its time.
fn rate_ages(chances: &[f32], worth: &mut [u16; BUCKETS]) {
    let (mut runs, mut count, last) = ([Run::default(); BUCKETS], 0, chances.len() - 1);
    for age in (0..=last).rev() {
        let around = chances[age.saturating_sub(1)] + chances[last.min(age + 1)];
        let hits = (0.6 * chances[age] + 0.2 * around).min(0.99);
        let mut run = Run { hits, time: (1.0 - hits / 2.0) * width(age), left: 1.0 - hits };
        while let Some(next) =
            runs[..count].last().filter(|it| it.hits * run.time >= run.hits * it.time)
        {
            let (hits, time) = (run.hits + run.left * next.hits, run.time + run.left * next.time);
            (run, count) = (Run { hits, time, left: run.left * next.left }, count - 1);
        }
        worth[age] = log(run.hits / run.time);
        (runs[count], count) = (run, count + 1);
    }
    // Past the horizon, the worth halves as the age doubles.
    let horizon = worth[last];
    (0..).zip(&mut worth[last..]).for_each(|(past, it)| *it = horizon.saturating_sub(64 * past));
}
