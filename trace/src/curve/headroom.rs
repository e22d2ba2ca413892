//! What other policies would get: Belady's optimum, and the quick_cache crate.

use anyhow::Result;

use super::replay::{Detail, play, play_events};
use super::{Curve, Point, Rules, optimum, stores};

/// A sample of the keys has at least this many events, and its cache this many entries.
const EVENTS_IN_A_SAMPLE: usize = 10_000_000;
const LEAST_SAMPLED_CAPACITY: u64 = 1000;

impl Curve<'_> {
    /// Adds what quick_cache gets and the optimum, where they can play the trace.
    ///
    /// The optimum stores every miss. A cache that may decline one can get more hits.
    pub fn add_headroom(&self, points: &mut [Point]) -> Result<()> {
        self.add_sampled_headroom(points, 1)
    }

    /// As [`add_headroom`](Self::add_headroom), but from 20 million events on, quick_cache's hits at
    /// the larger capacities are estimates. [`Point::quick_cache_sample`] tells which.
    pub fn add_estimated_headroom(&self, points: &mut [Point]) -> Result<()> {
        self.add_sampled_headroom(points, (self.trace.len() / EVENTS_IN_A_SAMPLE) as u64)
    }

    pub(super) fn add_sampled_headroom(&self, points: &mut [Point], one_in: u64) -> Result<()> {
        if !self.is_plain_lru {
            return Ok(());
        }
        let has_optimum = self.is_textbook() && points.iter().any(|point| !point.in_bytes);
        let links = has_optimum.then(|| self.links()).transpose()?;
        // Where every key fits, no policy has a choice to make.
        let (open, settled): (Vec<_>, Vec<_>) = points.iter_mut().partition(|point| {
            point.in_bytes || (1..self.trace.distinct as u64).contains(&point.capacity)
        });
        for point in settled {
            (point.optimal_hits, point.quick_cache_hits) =
                (links.map(|_| point.hits), Some(point.hits));
        }

        let rules = Vec::from_iter(open.iter().map(|point| self.rules(point.bound())));
        let sample_for = |rules: Rules| {
            let suits = !rules.in_bytes && rules.warm_up == 0;
            (suits && one_in > 1 && rules.capacity / one_in >= LEAST_SAMPLED_CAPACITY)
                .then_some(one_in)
        };
        let played = rules
            .iter()
            .map(|&it| Rules { capacity: it.capacity / sample_for(it).unwrap_or(1), ..it });
        let bytes = self.replay_bytes(&Vec::from_iter(played));
        let others = self.each(&rules, "finding the headroom", bytes, |rules| {
            let links = links.filter(|_| !rules.in_bytes);
            let optimal = links.map(|it| optimum::hits(&it.next, rules.capacity, rules.warm_up));
            let sample = sample_for(rules);
            (optimal, Some(self.quick_cache_hits(rules, sample)), sample)
        })?;
        for (point, others) in open.into_iter().zip(others) {
            (point.optimal_hits, point.quick_cache_hits, point.quick_cache_sample) = others;
        }
        Ok(())
    }

    /// With a `sample`, one key in that many is played on a cache as many times smaller (Waldspurger
    /// and others, 2017). It is the misses that are scaled up, since the hits depend much on whether
    /// the few hottest keys were drawn.
    fn quick_cache_hits(&self, rules: Rules, sample: Option<u64>) -> u64 {
        let trace = self.trace;
        let Some(one_in) = sample else {
            return play(trace, stores::quick(rules.capacity), rules, Detail::HitsOnly).hits;
        };
        let drawn_below = u32::MAX / one_in as u32;
        let drawn =
            (0..trace.len()).filter(|&at| trace.keys[at].wrapping_mul(0x9e37_79b9) < drawn_below);
        let (events, store) =
            (drawn.map(|at| trace.event(at)), stores::quick(rules.capacity / one_in));
        let Point { requests, hits, .. } =
            play_events(trace, events, store, rules, Detail::HitsOnly);
        (trace.requests() as u64).saturating_sub(one_in * (requests - hits))
    }
}
