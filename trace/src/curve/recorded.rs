//! Compares the replay with the hits that the log records for the real cache.

use anyhow::Result;

use super::point::{Point, Rules};
use super::queries::Curve;
use crate::event::{Outcome, SECOND};
use crate::options::{Capacity, Server};

/// A simulated cache counts as smaller than the real one if more than this many requests in 1,000 are
/// for keys that only the real cache kept. The second figure is for memcached, which keeps some keys
/// far longer than LRU.
const LOST_PER_THOUSAND: [u64; 2] = [5, 15];

/// At the real cache's capacity, the replay's hit ratio is over three percentage points from the log's.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Disagreement {
    /// The replay's result. If the real capacity is unknown, this is at the capacity that best fits
    /// the log.
    pub point: Point,
    /// Whether the real cache's size was given.
    pub is_size_known: bool,
}

impl Disagreement {
    /// By how many percentage points the two hit ratios may differ and still agree.
    pub const POINTS: u64 = 3;
}

impl Curve<'_> {
    /// Adds the hits that the log records for the same requests.
    pub(super) fn with_recorded_hits(&self, point: Point) -> Point {
        let events = &self.trace.events;
        if events.outcomes.is_all_default() {
            return point;
        }
        let warm_up = events.requests() - point.requests as usize;
        let (mut hits, mut unknown) = (0, 0);
        for outcome in events.reads().skip(warm_up).map(|at| events.outcomes.get(at)) {
            hits += u64::from(outcome == Outcome::Hit);
            unknown += u64::from(outcome == Outcome::Unknown);
        }
        // A cold start loses hits only on first reads, so it matters only if there are many.
        let is_cold = self.warming.is_some() && warm_up == 0;
        Point {
            recorded_hits: (100 * unknown <= point.requests).then_some(hits),
            is_too_short: is_cold && 100 * point.first_read_misses > point.requests,
            ..point
        }
    }

    /// About how many seconds an unused entry stays in the cache, at this point's capacity.
    #[doc(hidden)]
    pub fn seconds_until_evicted(&self, point: &Point) -> f64 {
        let (first, last) = self.trace.meta.span.unwrap_or_default();
        let per_request = (last - first) as f64 / SECOND as f64 / self.trace.requests() as f64;
        per_request * point.requests as f64 * point.peak_entries as f64 / point.evictions as f64
    }

    /// Compares the replay with the log's recorded hits. Returns `None` if they agree, or the log
    /// cannot tell.
    ///
    /// `own` is the real cache's capacity. Without it, the smallest capacity that explains the hits
    /// is used.
    pub fn disagreement(&self, own: Option<Capacity>) -> Result<Option<Disagreement>> {
        if self.trace.events.outcomes.is_all_default() {
            return Ok(None);
        }
        let (own, mut found) = (own.or(self.trace.meta.own_capacity), None);
        // The real cache may or may not have had the `--max-size` limit, so agreement either way is
        // enough.
        for max_size in
            [u64::MAX].into_iter().chain(Some(self.max_size).filter(|&it| it < u64::MAX))
        {
            let rules = |capacity| Rules { max_size, ..self.rules(capacity) };
            let ample = Capacity::Entries(self.trace.distinct as u64);
            let point = self.replay_all(&[rules(own.unwrap_or(ample))])?[0];
            found = match excess(&point) {
                // Redis evicts at random, so the keys that hit do not reveal its capacity.
                Some(true) if own.is_none() && self.uses_redis_lru() => None,
                Some(true) if own.is_none() => self.smallest_matching(point, rules),
                Some(false) if self.trace.meta.may_hide_misses && point.evictions > 0 => None,
                Some(is_above) => (is_above || !point.is_too_short).then_some(point),
                None => None,
            };
            if found.is_none() {
                break;
            }
        }
        Ok(found.map(|point| Disagreement { point, is_size_known: own.is_some() }))
    }

    /// Guesses the real capacity. An LRU cache starts to miss on known keys just after it has filled up.
    fn likely_capacity(&self) -> Option<u64> {
        let (events, mut seen) = (&self.trace.events, 0);
        let mut misses_again =
            events.keys.iter().zip(events.outcomes.values()).filter_map(|(&key, &outcome)| {
                seen += u32::from(key == seen);
                (key + 1 < seen && outcome == Outcome::Miss).then_some(seen.into())
            });
        misses_again.nth(10)
    }

    /// Given a point with too many hits, searches for a smaller cache that matches the recorded hit
    /// ratio and still keeps what the real cache kept. Returns `None` on success, or else the point
    /// that disagrees.
    fn smallest_matching(
        &self,
        mut too_good: Point,
        rules: impl Fn(Capacity) -> Rules,
    ) -> Option<Point> {
        let most_lost = LOST_PER_THOUSAND[usize::from(self.trace.server() == Server::Memcached)];
        let (mut too_small, mut guess) = (0, self.likely_capacity());
        while too_good.capacity - too_small > 1 {
            let middle = guess.take().filter(|it| (1..too_good.capacity).contains(it));
            let middle = middle.unwrap_or(((too_small + 1) * too_good.capacity).isqrt());
            let (rules, mut evicted, mut lost) = (rules(Capacity::Entries(middle)), 0, 0);
            let point = self.replay(rules, |read, point| {
                // The counts start again after the warm-up.
                lost = if point.requests == 1 { 0 } else { lost };
                let was_evicted = std::mem::replace(&mut evicted, point.evicted_misses) < evicted;
                lost += u64::from(
                    was_evicted && matches!(read.outcome, Outcome::Hit | Outcome::Expired),
                );
            });
            let point = self.with_recorded_hits(point);
            match (excess(&point) == Some(true), 1000 * lost > most_lost * point.requests) {
                (false, false) => return None,
                (false, true) => too_small = middle,
                (true, false) => too_good = point,
                (true, true) => return Some(point),
            }
        }
        Some(too_good)
    }
}

/// `Some(true)` if the replay has far more hits than the log records, and `Some(false)` if far fewer.
fn excess(point: &Point) -> Option<bool> {
    let recorded = point.recorded_hits?;
    let is_far = 100 * point.hits.abs_diff(recorded) > Disagreement::POINTS * point.requests;
    is_far.then_some(point.hits > recorded)
}
