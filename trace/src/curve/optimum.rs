//! Belady's optimal policy: every miss inserts, and evicts the key whose next request is furthest away.

use anyhow::Result;

use super::links::NEVER;
use super::point::Point;
use super::queries::Curve;

impl Curve<'_> {
    /// Sets [`Point::optimal_hits`] to the hits of Belady's optimal policy. This is done only for
    /// capacities in entries, on a trace of plain reads with no priorities, expiry or size limit.
    ///
    /// The optimal policy inserts every missed key. A cache that may decline to insert can get more hits.
    pub fn add_headroom(&self, points: &mut [Point]) -> Result<()> {
        let points = Vec::from_iter(points.iter_mut().filter(|point| !point.in_bytes));
        if points.is_empty() || !self.is_textbook() {
            return Ok(());
        }
        let next = &self.links()?.next;
        let rules = Vec::from_iter(points.iter().map(|point| self.rules(point.bound())));
        let hits = self.each(&rules, "finding the optimum", 0, |rules| {
            // If every key fits, or none does, all policies get the same hits.
            let has_choices = (1..self.trace.distinct as u64).contains(&rules.capacity);
            has_choices.then(|| optimal_hits(next, rules.capacity, rules.warm_up))
        })?;
        for (point, hits) in points.into_iter().zip(hits) {
            point.optimal_hits = hits.or(Some(point.hits));
        }
        Ok(())
    }
}

/// A cached key is represented by the index of its `next` request, so no key table is needed.
fn optimal_hits(next: &[u32], capacity: u64, warm_up: usize) -> u64 {
    if capacity == 0 {
        return 0;
    }
    // `spare` counts the slots that are empty, or hold a key that is never requested again.
    let (mut spare, mut hits) = (capacity, 0);
    let mut awaited = TimeSet::new(next.len());
    for (now, &next) in next.iter().enumerate() {
        if awaited.contains(now) {
            // The time can stay in the set: it is in the past, so it will never be the latest.
            hits += u64::from(now >= warm_up);
        } else if spare > 0 {
            spare -= 1;
        } else {
            awaited.remove_latest();
        }
        match next {
            // A hit during the warm-up is worth nothing, and a miss brings the key back anyway.
            _ if next == NEVER || (next as usize) < warm_up => spare += 1,
            next => awaited.insert(next as usize),
        }
    }
    hits
}

/// A hierarchical bitset of times. A bit in a higher level says that a word of the level below is not 0.
struct TimeSet {
    levels: Vec<Vec<u64>>,
}

impl TimeSet {
    fn new(len: usize) -> Self {
        let above = |&words: &usize| (words > 1).then(|| words.div_ceil(64));
        let sizes = std::iter::successors(Some(len.div_ceil(64)), above);
        Self { levels: sizes.map(|words| vec![0; words]).collect() }
    }

    fn contains(&self, time: usize) -> bool {
        self.levels[0][time / 64] >> (time % 64) & 1 == 1
    }

    fn insert(&mut self, mut at: usize) {
        for level in &mut self.levels {
            level[at / 64] |= 1 << (at % 64);
            at /= 64;
        }
    }

    /// The set must not be empty.
    fn remove_latest(&mut self) {
        let mut at = self
            .levels
            .iter()
            .rev()
            .fold(0, |word, level| 64 * word + level[word].ilog2() as usize);
        for level in &mut self.levels {
            level[at / 64] &= !(1 << (at % 64));
            at /= 64;
            if level[at] != 0 {
                break;
            }
        }
    }
}
