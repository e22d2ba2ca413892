//! What other policies would get: Belady's optimum, and a cache of the caller's.

use anyhow::Result;

use super::answers::Curve;
use super::estimate::drawn;
use super::optimum;
use super::point::{Point, Rules};
use super::replay::{Detail, play_events};
use super::stores::Store;

/// A sample of the keys has at least this many events, and its cache this many entries.
const EVENTS_IN_A_SAMPLE: usize = 10_000_000;
const LEAST_SAMPLED_CAPACITY: u64 = 1000;

/// How a rival's hits are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accuracy {
    /// Every key is replayed.
    Exact,
    /// From 20 million events on, the hits at the larger capacities come from a sample of the keys.
    /// [`Point::rival_sample`] tells which.
    Estimated,
}

impl Curve<'_> {
    /// Adds the optimum, where it is known: for reads at one power, under a capacity in entries.
    ///
    /// The optimum stores every miss. A cache that may decline one can get more hits.
    pub fn add_headroom(&self, points: &mut [Point]) -> Result<()> {
        let points = Vec::from_iter(points.iter_mut().filter(|point| !point.in_bytes));
        if points.is_empty() || !self.is_textbook() {
            return Ok(());
        }
        let next = &self.links()?.next;
        let rules = Vec::from_iter(points.iter().map(|point| self.rules(point.bound())));
        let hits = self.each(&rules, "finding the optimum", 0, |rules| {
            self.has_choices(rules).then(|| optimum::hits(next, rules.capacity, rules.warm_up))
        })?;
        for (point, hits) in points.into_iter().zip(hits) {
            point.optimal_hits = hits.or(Some(point.hits));
        }
        Ok(())
    }

    /// Adds the hits of the caches that `new` makes for a capacity, unless the trace has powers or
    /// charges.
    pub fn add_rival<S: Store>(
        &self,
        points: &mut [Point],
        accuracy: Accuracy,
        new: impl Fn(u64) -> S + Sync,
    ) -> Result<()> {
        let one_in = match accuracy {
            Accuracy::Exact => 1,
            Accuracy::Estimated => (self.trace.len() / EVENTS_IN_A_SAMPLE) as u64,
        };
        self.add_sampled_rival(points, one_in, new)
    }

    pub(super) fn add_sampled_rival<S: Store>(
        &self,
        points: &mut [Point],
        one_in: u64,
        new: impl Fn(u64) -> S + Sync,
    ) -> Result<()> {
        if !self.is_plain_lru {
            return Ok(());
        }
        let rules = Vec::from_iter(points.iter().map(|point| self.rules(point.bound())));
        let sample_for = |rules: Rules| {
            let suits = !rules.in_bytes && rules.warm_up == 0 && self.has_choices(rules);
            (suits && one_in > 1 && rules.capacity / one_in >= LEAST_SAMPLED_CAPACITY)
                .then_some(one_in)
        };
        let scaled =
            |it: Rules| Rules { capacity: it.capacity / sample_for(it).unwrap_or(1), ..it };
        let played = rules.iter().filter(|&&rules| self.has_choices(rules)).map(|&it| scaled(it));
        let bytes = self.replay_bytes(&Vec::from_iter(played));
        let hits = self.each(&rules, "finding the headroom", bytes, |rules| {
            let store = self.has_choices(rules).then(|| new(scaled(rules).capacity))?;
            Some(match sample_for(rules) {
                Some(one_in) => self.sampled_hits(rules, one_in, store),
                None => rules.hits(self.trace, store),
            })
        })?;
        for ((point, hits), rules) in points.iter_mut().zip(hits).zip(rules) {
            (point.rival_hits, point.rival_sample) = (hits.or(Some(point.hits)), sample_for(rules));
        }
        Ok(())
    }

    /// Where every key fits, or none does, all policies are alike.
    fn has_choices(&self, rules: Rules) -> bool {
        rules.in_bytes || (1..self.trace.distinct as u64).contains(&rules.capacity)
    }

    fn sampled_hits(&self, rules: Rules, one_in: u64, store: impl Store) -> u64 {
        let events = drawn(self.trace, one_in).map(|at| self.trace.event(at));
        let Point { requests, hits, .. } =
            play_events(self.trace, events, store, rules, Detail::HitsOnly);
        (self.trace.requests() as u64).saturating_sub(one_in * (requests - hits))
    }
}
