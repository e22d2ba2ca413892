//! Searches among capacities for one that reaches a target, and among size limits for one that helps.

use anyhow::{Result, ensure};

use super::{Capacity, Curve, NO_SIZES, Point, Rules, reuse};
use crate::files::ensure_room;

/// A search replays about this many events, and so tries fewer capacities on a long trace.
const EVENTS_PER_SEARCH: usize = 300_000_000;
/// However long the trace, the capacities that are tried lie no further apart than this.
const WIDEST_STEP: f64 = 1.05;
/// Budgets nearer to each other than this are as good as equal.
const FINEST_STEP_IN_BYTES: f64 = 1.01;
const TRIES_AT_ONCE: usize = 8;
/// A size limit is worth naming if it gains this many hits in a hundred requests.
const WORTHWHILE_GAIN: u64 = 2;

/// What a search for a hit ratio found.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sizing {
    /// Whether any capacity reaches the target.
    pub is_reached: bool,
    /// The smallest capacity that does, or else the one with the most hits.
    pub point: Point,
    /// `None` if the answer is exact. Else hits need not rise with the capacity, and the capacities
    /// that were tried are this factor apart.
    pub step: Option<f64>,
}

/// A limit on the size of an entry that gets more hits from the same budget.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SizeLimit {
    /// In bytes.
    pub max_size: u64,
    /// What the budget gets as it is.
    pub without: Point,
    /// What it gets with the limit.
    pub with: Point,
}

impl Curve<'_> {
    /// The smallest capacity in entries that gets this many hits in a million requests.
    pub fn reaching(&self, per_million: u64) -> Result<Sizing> {
        let (wanted, distinct) = (self.wanted_hits(per_million), self.trace.distinct as u64);
        if !self.rises_with_entries() {
            return self.search_grid(Capacity::Entries, 1, distinct, 1.0, wanted);
        }
        let enough = match self.is_textbook() {
            true => {
                distinct.min(self.exact()?.partition_point(|&hits| u64::from(hits) < wanted) as u64)
            }
            false => distinct,
        };
        let mut point = self.at(&[Capacity::Entries(enough)])?[0];
        if point.hits >= wanted && !self.is_textbook() {
            point = self.bisect(Capacity::Entries, 0, point, wanted)?;
        }
        Ok(Sizing { is_reached: point.hits >= wanted, point, step: None })
    }

    /// The same for a budget in bytes. It fails if the trace has no sizes.
    pub fn reaching_in_bytes(&self, per_million: u64) -> Result<Sizing> {
        ensure!(self.trace.has_sizes(), "--in-bytes {NO_SIZES}");
        let (least, wanted) = (self.sizes.least.max(1), self.wanted_hits(per_million));
        self.search_grid(
            Capacity::Bytes,
            least,
            self.sizes.total.max(least),
            FINEST_STEP_IN_BYTES,
            wanted,
        )
    }

    fn wanted_hits(&self, per_million: u64) -> u64 {
        ((self.trace.requests() - self.warm_up) as u64)
            .saturating_mul(per_million)
            .div_ceil(1_000_000)
    }

    fn affordable_replays(&self) -> usize {
        EVENTS_PER_SEARCH / self.trace.len()
    }

    /// The hits at every capacity in entries.
    pub(super) fn exact(&self) -> Result<Vec<u32>> {
        let (keys, distinct) = (&self.trace.keys, self.trace.distinct);
        ensure_room(8 * distinct as u64 + keys.len() as u64 / 4, "the trace's curve")?;
        (self.progress)("measuring reuse distances");
        Ok(reuse::hits_by_capacity(keys, distinct, self.warm_up))
    }

    /// Tries capacities from the least up, since a larger one may fall short where a smaller does not.
    fn search_grid(
        &self,
        unit: fn(u64) -> Capacity,
        least: u64,
        most: u64,
        finest_step: f64,
        wanted: u64,
    ) -> Result<Sizing> {
        let ample = self.at(&[unit(most)])?[0];
        if ample.requests - ample.first_read_misses < wanted {
            return Ok(Sizing { is_reached: false, point: ample, step: None });
        }
        let tries = self.affordable_replays().max(1) as f64;
        let step = if (most - least) as f64 <= tries {
            1.0
        } else {
            (most as f64 / least as f64).powf(tries.recip())
        };
        let step = step.clamp(finest_step, WIDEST_STEP);
        let next = |&capacity: &u64| {
            (capacity < most).then(|| ((capacity as f64 * step) as u64).clamp(capacity + 1, most))
        };
        let grid = Vec::from_iter(std::iter::successors(Some(least), next).map(unit));

        let (mut tried, step) = (Vec::<Point>::new(), Some(step).filter(|&step| step > 1.0));
        for capacities in grid.chunks(TRIES_AT_ONCE) {
            for point in self.at(capacities)? {
                if point.hits >= wanted {
                    let too_small = tried.last().map_or(least - 1, |short| short.capacity);
                    return Ok(Sizing {
                        is_reached: true,
                        point: self.bisect(unit, too_small, point, wanted)?,
                        step,
                    });
                }
                tried.push(point);
            }
        }
        let point =
            tried.into_iter().max_by_key(|point| point.hits).expect("the grid has a capacity");
        Ok(Sizing { is_reached: false, point, step })
    }

    /// A capacity that reaches the target, while one less does not.
    fn bisect(
        &self,
        unit: fn(u64) -> Capacity,
        mut too_small: u64,
        mut enough: Point,
        wanted: u64,
    ) -> Result<Point> {
        while too_small + 1 < enough.capacity {
            match self.at(&[unit(too_small.midpoint(enough.capacity))])?[0] {
                point if point.hits >= wanted => enough = point,
                point => too_small = point.capacity,
            }
        }
        Ok(enough)
    }

    /// Among the points that are budgets in bytes, the one that gains most from a limit on the size
    /// of an entry, if that is two points of hit ratio or more. The limits tried are powers of two.
    pub fn best_size_limit(&self, points: &[Point]) -> Result<Option<SizeLimit>> {
        let is_worthwhile =
            |gain: u64, point: &Point| 100 * gain >= WORTHWHILE_GAIN * point.requests;
        let mut tries: Vec<(Rules, Point)> = Vec::new();
        for &point in points
            .iter()
            .filter(|point| point.in_bytes && is_worthwhile(point.evicted_misses, point))
        {
            let useful = self.sizes.least..self.sizes.most.min(self.max_size).min(point.capacity);
            let limits = (0..64).rev().map(|bits| 1 << bits).filter(|limit| useful.contains(limit));
            tries.extend(
                limits.map(|max_size| (Rules { max_size, ..self.rules(point.bound()) }, point)),
            );
        }
        let stride =
            tries.len().div_ceil((self.affordable_replays() / 3).max(TRIES_AT_ONCE)).max(1);
        let (rules, before): (Vec<Rules>, Vec<Point>) = tries.into_iter().step_by(stride).unzip();
        let limits = self.under(&rules)?.into_iter().zip(rules).zip(before);
        let limits = limits.map(|((with, rules), without)| SizeLimit {
            max_size: rules.max_size,
            without,
            with,
        });
        let gain = |limit: &SizeLimit| limit.with.hits.saturating_sub(limit.without.hits);
        Ok(limits
            .max_by_key(|limit| (gain(limit), limit.max_size))
            .filter(|limit| is_worthwhile(gain(limit), &limit.with)))
    }
}
