//! Searches for a maximum entry size that raises the hit ratio at the same capacity in bytes.

use std::cmp::Reverse;

use anyhow::Result;

use super::estimate::Estimate;
use super::point::{Point, Rules};
use super::queries::Curve;

/// A size limit is reported only if it raises the hit ratio by this many percentage points.
const WORTHWHILE_GAIN: u64 = 2;
/// On a long trace, only this many of the most promising limits are replayed.
const CONFIRMED_LIMITS: usize = 2;

/// A maximum entry size that raises the hit ratio at the same capacity in bytes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SizeLimit {
    /// The size of the largest entry to admit, in bytes.
    pub max_size: u64,
    /// The result without the limit.
    pub without: Point,
    /// The result with the limit.
    pub with: Point,
}

impl Curve<'_> {
    /// Finds the maximum entry size that helps most at any of the points whose capacity is in bytes.
    /// Only powers of two are tried. Returns `None` unless the hit ratio gains two percentage points
    /// or more.
    pub fn best_size_limit(&self, points: &[Point]) -> Result<Option<SizeLimit>> {
        let is_worthwhile =
            |gain: u64, point: &Point| 100 * gain >= WORTHWHILE_GAIN * point.requests;
        let mut tries: Vec<(Rules, Point)> = Vec::new();
        for &point in points.iter().filter(|it| it.in_bytes && is_worthwhile(it.evicted_misses, it))
        {
            let useful = self.sizes.least..self.sizes.most.min(self.max_size).min(point.capacity);
            let limits = (0..64).rev().map(|bits| 1 << bits).filter(|limit| useful.contains(limit));
            tries.extend(
                limits.map(|max_size| (Rules { max_size, ..self.rules(point.bound()) }, point)),
            );
        }
        if tries.len() > CONFIRMED_LIMITS
            && let Some(estimate) = Estimate::of(self)?
        {
            let hits = estimate.hits(&Vec::from_iter(tries.iter().map(|&(rules, _)| rules)))?;
            let mut ranked = Vec::from_iter(hits.into_iter().zip(tries));
            let requests = (self.trace.requests() - self.warm_up) as u64;
            ranked
                .sort_by_key(|&(hits, (_, it))| Reverse(hits as i64 - it.hits_of(requests) as i64));
            tries = ranked.into_iter().take(CONFIRMED_LIMITS).map(|(_, it)| it).collect();
        }
        let limited = self.replay_all(&Vec::from_iter(tries.iter().map(|&(rules, _)| rules)))?;
        let limits = tries.into_iter().zip(limited);
        let limits = limits.map(|((Rules { max_size, .. }, without), with)| SizeLimit {
            max_size,
            without,
            with,
        });
        let gain = |limit: &SizeLimit| limit.with.hits.saturating_sub(limit.without.hits);
        Ok(limits
            .max_by_key(|limit| (gain(limit), limit.max_size))
            .filter(|limit| is_worthwhile(gain(limit), &limit.with)))
    }
}
