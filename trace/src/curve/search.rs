//! The search for the smallest capacity that reaches a target.

use anyhow::{Result, ensure};

use super::estimate::Estimate;
use super::point::{Point, Rules};
use super::queries::{Curve, NO_SIZES};
use crate::options::Capacity;

/// A search of a short trace replays about this many events.
const EVENTS_PER_SEARCH: usize = 300_000_000;
/// Neighbouring capacities in a search differ by at most this factor.
const WIDEST_STEP: f64 = 1.05;
/// In the first pass, capacities in bytes differ by at least this factor.
const FINEST_STEP_IN_BYTES: f64 = 1.01;
/// On a long trace whose hits may dip as the capacity grows, the result is precise to one part in
/// this many.
const ROUGH_PARTS: u64 = 1000;
/// An estimated hit ratio may be too low by this many percentage points.
const ESTIMATES_ERROR: u64 = 5;
const TRIES_AT_ONCE: usize = 8;

/// The result of a search for the capacity that reaches a target hit ratio.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sizing {
    /// Whether any capacity reaches the target.
    pub is_reached: bool,
    /// An exact replay at the smallest capacity that reaches the target, or else at the one with the
    /// most hits.
    pub point: Point,
    /// `None` if the capacity is certainly the smallest. Otherwise a larger cache may get fewer hits
    /// on this trace, and the search first tried capacities that are this factor apart.
    pub step: Option<f64>,
}

impl Curve<'_> {
    /// Finds the smallest capacity in entries that gets `per_million` hits in a million requests.
    pub fn reaching(&self, per_million: u64) -> Result<Sizing> {
        let most = self.largest_warm(false)?.unwrap_or(self.trace.distinct as u64);
        let search = self.search(Capacity::Entries, 1, most, per_million);
        let sizing = match self.rises_with_entries() {
            true => search.rising()?,
            false => search.upwards(1.0)?,
        };
        self.ensure_unambiguous(&[sizing.point]).map(|()| sizing)
    }

    /// Like [`reaching`](Self::reaching), for a capacity in bytes. Fails if the trace has no sizes.
    pub fn reaching_in_bytes(&self, per_million: u64) -> Result<Sizing> {
        self.ensure_unambiguous(&[])?;
        ensure!(self.trace.has_sizes(), "--in-bytes {NO_SIZES}");
        let [least, total] = [self.sizes.least.max(1), self.sizes.total]
            .map(|it| it.saturating_add(self.trace.empty_bytes()));
        let most = self.largest_warm(true)?.unwrap_or(total);
        let search = self.search(Capacity::Bytes, least, most, per_million);
        let sizing = search.upwards(FINEST_STEP_IN_BYTES)?;
        self.ensure_unambiguous(&[sizing.point]).map(|()| sizing)
    }

    fn search(
        &self,
        unit: fn(u64) -> Capacity,
        least: u64,
        most: u64,
        per_million: u64,
    ) -> Search<'_> {
        let requests = (self.trace.requests() - self.warm_up) as u64;
        let wanted = requests.saturating_mul(per_million).div_ceil(1_000_000);
        Search { curve: self, unit, least, most: most.max(least), requests, wanted }
    }
}

struct Search<'a> {
    curve: &'a Curve<'a>,
    unit: fn(u64) -> Capacity,
    least: u64,
    /// The capacity that holds every key, or else the largest that the log is long enough to warm up.
    most: u64,
    requests: u64,
    /// The target, as a number of hits out of `requests`.
    wanted: u64,
}

/// Of the points that were tried, the smallest that reaches the target, or else the one with the most
/// hits.
#[derive(Clone, Copy)]
struct Best {
    point: Point,
    /// The next smaller point that was tried.
    below: Option<Point>,
}

impl Search<'_> {
    fn is_reached_at(&self, point: &Point) -> bool {
        self.hits(point) >= self.wanted
    }

    /// Scales the hits to `requests`. A larger cache takes longer to warm up, and so counts fewer
    /// requests.
    fn hits(&self, point: &Point) -> u64 {
        point.hits_of(self.requests)
    }

    fn rules(&self, capacities: &[u64]) -> Vec<Rules> {
        capacities.iter().map(|&capacity| self.curve.rules((self.unit)(capacity))).collect()
    }

    fn replay(&self, capacities: &[u64]) -> Result<Vec<Point>> {
        self.curve.replay_all(&self.rules(capacities))
    }

    fn grid(&self, step: f64) -> Vec<u64> {
        let next = |&capacity: &u64| {
            (capacity < self.most)
                .then(|| ((capacity as f64 * step) as u64).clamp(capacity + 1, self.most))
        };
        std::iter::successors(Some(self.least), next).collect()
    }

    /// The search for a trace whose hits never fall as the capacity grows.
    fn rising(&self) -> Result<Sizing> {
        let found = match Estimate::of(self.curve)? {
            Some(estimate) => self.around(self.guess(&estimate)?, Vec::new())?,
            None => self.best(&mut self.replay(&[self.most])?),
        };
        self.sizing(found, 1.0, false)
    }

    /// Tries capacities from the smallest up, since a larger cache may miss a target that a smaller
    /// one reaches.
    fn upwards(&self, finest_step: f64) -> Result<Sizing> {
        if let Some(estimate) = Estimate::of(self.curve)? {
            let mut best = self.around(self.guess(&estimate)?, Vec::new())?;
            for peaks in self.peaks_before(best.point, &estimate)?.chunks(2) {
                let peak = self.best(&mut self.replay(peaks)?);
                if self.is_reached_at(&peak.point) {
                    best = self.around(peak.point.capacity, vec![peak.point])?;
                    break;
                } else if self.hits(&peak.point) > self.hits(&best.point) {
                    best = peak;
                }
            }
            return self.sizing(best, WIDEST_STEP, true);
        }
        let ample = self.replay(&[self.most])?[0];
        if !self.is_reached_at(&Point { hits: ample.requests - ample.first_read_misses, ..ample }) {
            return Ok(Sizing { is_reached: false, point: ample, step: None });
        }
        let tries = (EVENTS_PER_SEARCH / self.curve.trace.len()) as f64;
        let step = match (self.most - self.least) as f64 <= tries {
            true => 1.0,
            false => (self.most as f64 / self.least as f64).powf(tries.recip()),
        };
        let (step, mut tried) = (step.clamp(finest_step, WIDEST_STEP), Vec::new());
        for capacities in self.grid(step).chunks(TRIES_AT_ONCE) {
            let points = self.replay(capacities)?;
            tried.extend(&points);
            if points.iter().any(|point| self.is_reached_at(point)) {
                break;
            }
        }
        self.sizing(self.best(&mut tried), step, false)
    }

    fn sizing(&self, best: Best, step: f64, is_rough: bool) -> Result<Sizing> {
        let is_reached = self.is_reached_at(&best.point);
        let point = if is_reached { self.narrow(best, is_rough)? } else { best.point };
        Ok(Sizing { is_reached, point, step: Some(step).filter(|&step| step > 1.0) })
    }

    fn best(&self, tried: &mut [Point]) -> Best {
        tried.sort_by_key(|point| point.capacity);
        let enough = tried.iter().position(|point| self.is_reached_at(point));
        let at = enough
            .or((0..tried.len()).max_by_key(|&at| self.hits(&tried[at])))
            .expect("one was tried");
        Best { point: tried[at], below: tried[..at].last().copied() }
    }

    /// The smallest capacity that seems to reach the target, or else to come nearest.
    fn guess(&self, estimate: &Estimate<'_>) -> Result<u64> {
        (self.curve.progress)("estimating the curve");
        let (mut best, mut best_hits) = (self.most, 0);
        for capacities in self.grid(WIDEST_STEP).chunks(4 * TRIES_AT_ONCE) {
            for (&capacity, hits) in capacities.iter().zip(estimate.hits(&self.rules(capacities))?)
            {
                if hits >= self.wanted {
                    return Ok(capacity);
                } else if hits > best_hits {
                    (best, best_hits) = (capacity, hits);
                }
            }
        }
        Ok(best)
    }

    /// Hits can drop at the capacity that first admits a large object, and an estimate does not show
    /// that. Returns, in ascending order, the capacities just below such object sizes that may reach
    /// the target: at most one for each grid step, and only those below `point` if `point` reaches
    /// the target.
    fn peaks_before(&self, point: Point, estimate: &Estimate<'_>) -> Result<Vec<u64>> {
        let Some(sizes) = self.curve.trace.events.sizes.as_ref().filter(|_| point.in_bytes) else {
            return Ok(Vec::new());
        };
        let end = if self.is_reached_at(&point) { point.capacity } else { self.most };
        let (grid, end) = (self.grid(WIDEST_STEP), end.min(self.curve.max_size));
        let mut peaks = vec![u64::MAX; grid.len()];
        for size in (0..self.curve.trace.len())
            .map(|at| sizes.get(at).saturating_add(self.curve.trace.empty_bytes()))
            .filter(|&it| it > self.least && it <= end)
        {
            let peak = &mut peaks[grid.partition_point(|&capacity| capacity < size)];
            *peak = (size - 1).min(*peak);
        }
        peaks.retain(|&peak| peak != u64::MAX);
        let rules = self.rules(&peaks);
        let least_hits = self.wanted.saturating_sub(self.requests * ESTIMATES_ERROR / 100);
        let estimated = peaks.into_iter().zip(estimate.hits(&rules)?);
        Ok(estimated.filter(|&(_, hits)| hits >= least_hits).map(|(peak, _)| peak).collect())
    }

    /// Replays ever further from a guess, two capacities at a time, until they enclose the target.
    fn around(&self, guess: u64, mut tried: Vec<Point>) -> Result<Best> {
        let scaled =
            |factor: f64| ((guess as f64 * factor).round() as u64).clamp(self.least, self.most);
        let mut reach = WIDEST_STEP;
        let mut next = [scaled(reach.powi(-2)), scaled(reach)];
        loop {
            let untried =
                next.into_iter().filter(|&it| tried.iter().all(|point| point.capacity != it));
            let mut untried = Vec::from_iter(untried);
            untried.dedup();
            tried.extend(self.replay(&untried)?);
            let best = self.best(&mut tried);
            reach = reach.powi(4);
            next = match self.is_reached_at(&best.point) {
                true if best.below.is_none() && best.point.capacity > self.least => {
                    [scaled(reach.powi(-3)), scaled(reach.recip())]
                }
                false if tried.iter().all(|point| point.capacity < self.most) => {
                    [scaled(reach), self.most]
                }
                _ => return Ok(best),
            };
        }
    }

    /// Narrows down to a capacity that reaches the target while the next smaller one does not. With
    /// `is_rough`, it stops once the gap is within one part in `ROUGH_PARTS`.
    fn narrow(&self, mut best: Best, is_rough: bool) -> Result<Point> {
        // The rounds in a row that did not halve the gap.
        let mut slow_rounds = 0;
        loop {
            let Best { below: short, point: enough } = best;
            let (low, low_hits) =
                short.map_or((self.least - 1, 0), |point| (point.capacity, self.hits(&point)));
            let gap = enough.capacity - low;
            if gap <= 1 || (is_rough && gap <= enough.capacity / ROUGH_PARTS) {
                return Ok(enough);
            }
            // Try both sides of the linear interpolation. If that stops working, split the gap in thirds.
            let share = (self.wanted - low_hits) as f64 / (self.hits(&enough) - low_hits) as f64;
            let shares =
                if slow_rounds < 2 { [share - 0.03, share + 0.03] } else { [1.0 / 3.0, 2.0 / 3.0] };
            let mut next = Vec::from(
                shares.map(|share| low + ((gap as f64 * share).round() as u64).clamp(1, gap - 1)),
            );
            next.dedup();
            let mut tried = self.replay(&next)?;
            tried.extend(short.into_iter().chain([enough]));
            best = self.best(&mut tried);
            let new_gap = best.point.capacity - best.below.map_or(low, |point| point.capacity);
            slow_rounds = if new_gap <= gap / 2 { 0 } else { slow_rounds + 1 };
        }
    }
}
