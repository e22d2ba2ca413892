//! The sizing question that `replay` and `pick` answer for a log (given capacities, or a target hit ratio),
//! and the caveats that both commands attach to their answers.

use anyhow::Result;
use grimoire_trace::{Capacity, Curve, Point, Progress, Sizing, Trace};

use crate::report::sizing;
use crate::results::Point as Stored;

#[derive(Clone, Default, PartialEq)]
pub struct Question {
    pub capacities: Vec<Capacity>,
    /// The target hit ratio, in hits per million requests.
    pub target: Option<u64>,
    /// Whether the target is to be reached with a budget in bytes.
    pub in_bytes: bool,
    pub max_size: Option<u64>,
    /// How many requests are left uncounted at the start. `None` matches the warmth of the real cache.
    pub warm_up: Option<usize>,
    pub server_capacity: Option<Capacity>,
    /// Whether to advise a size even if the replay disagrees with the hit ratio that the log records.
    pub ignores_recorded: bool,
}

impl Question {
    pub fn is_open(&self) -> bool {
        self.target.is_none() && self.capacities.is_empty()
    }

    pub fn curve<'a>(&self, trace: &'a Trace, progress: Progress<'a>) -> Result<Curve<'a>> {
        let curve = match self.warm_up {
            Some(requests) => Curve::new(trace, requests, progress),
            None => Curve::new(trace, 0, progress)?.as_warm_as_the_real_cache(),
        }?;
        self.max_size.into_iter().try_fold(curve, Curve::with_max_size)
    }

    /// Describes any disagreement between the replay and the real cache. If there is a disagreement, it
    /// becomes the headline, and no size may be advised.
    pub fn disagreement(&self, trace: &Trace, curve: &Curve<'_>) -> Result<Option<String>> {
        let found =
            if self.ignores_recorded { None } else { curve.disagreement(self.server_capacity)? };
        Ok(found.map(|found| sizing::disagreement(&found, trace)))
    }

    /// The search for the target, if there is one, and its outcome in words.
    pub fn search(&self, trace: &Trace, curve: &Curve<'_>) -> Result<Option<(Sizing, String)>> {
        let Some(target) = self.target else { return Ok(None) };
        let found =
            if self.in_bytes { curve.reaching_in_bytes(target) } else { curve.reaching(target) }?;
        let words = match !found.is_reached && curve.largest_warm(self.in_bytes)?.is_some() {
            true => sizing::log_is_too_short(target as f64 / 1e4, curve.held_first_reads()),
            false => sizing::answer(target as f64 / 1e4, &found, trace),
        };
        Ok(Some((found, words)))
    }

    /// The warnings that apply to these points, apart from the log's own notes.
    pub fn caveats(&self, trace: &Trace, curve: &Curve<'_>, points: &[Point]) -> Vec<String> {
        let is_about_bytes = self.target.is_some() || points.iter().any(|point| point.in_bytes);
        let of_sizes = trace.note_on_sizes().filter(|_| is_about_bytes).map(str::to_owned);
        let is_warmed =
            self.warm_up.is_none() && points.iter().any(|it| it.requests < trace.requests() as u64);
        let warmth = sizing::warmth(points, is_warmed, curve.held_first_reads());
        let has_outcomes = points.iter().any(|it| it.recorded_hits.is_some());
        let unchecked =
            (self.ignores_recorded && has_outcomes).then(|| sizing::UNCHECKED.to_owned());
        let policy = sizing::server_policy_warning(points, trace, curve);
        [unchecked, warmth, of_sizes, policy].into_iter().flatten().collect()
    }
}

/// Converts a point of the curve to the form that `results.json` stores.
pub fn stored(point: &Point) -> Stored {
    Stored {
        capacity: point.capacity,
        in_bytes: point.in_bytes,
        requests: point.requests,
        hits: point.hits,
        first_read_misses: Some(point.first_read_misses),
        expired_misses: Some(point.expired_misses),
        evicted_misses: Some(point.evicted_misses),
        evictions: point.evictions,
        refusals: point.refusals,
        bytes: point.bytes,
        hit_bytes: point.hit_bytes,
        optimal_hits: point.optimal_hits,
        recorded_hits: point.recorded_hits,
        too_short: point.is_too_short,
        ..Stored::default()
    }
}
