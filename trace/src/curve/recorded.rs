//! Holds the replay against what the log says that the real cache did.

use anyhow::Result;

use super::answers::Curve;
use super::point::{Point, Rules};
use crate::event::{Outcome, SECOND};
use crate::options::{Capacity, Server};

/// A cache is smaller than the real one if more requests than this in a thousand are for keys that it
/// has evicted and the real one held. memcached keeps some for far longer than LRU does, and gets the second.
const LOST_PER_THOUSAND: [u64; 2] = [5, 15];

/// At the real cache's own size, the replay is over three points from the recorded hit ratio.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Disagreement {
    /// The replay. Unless the size is known, it is of the size that suits the real cache's hits best.
    pub point: Point,
    /// Whether the real cache's size was given.
    pub is_size_known: bool,
}

impl Disagreement {
    /// The hits in a hundred requests by which the two may differ.
    pub const POINTS: u64 = 3;
}

impl Curve<'_> {
    /// Adds what the log tells of the same requests.
    pub(super) fn beside_the_real_cache(&self, point: Point) -> Point {
        let events = &self.trace.events;
        if events.outcomes.is_all_usual() {
            return point;
        }
        let warm_up = events.requests() - point.requests as usize;
        let (mut hits, mut unknown) = (0, 0);
        for outcome in events.reads().skip(warm_up).map(|at| events.outcomes.get(at)) {
            hits += u64::from(outcome == Outcome::Hit);
            unknown += u64::from(outcome == Outcome::Unknown);
        }
        // Warmth can only turn first reads into hits.
        let is_cold = self.warming.is_some() && warm_up == 0;
        Point {
            recorded_hits: (100 * unknown <= point.requests).then_some(hits),
            is_too_short: is_cold && 100 * point.first_read_misses > point.requests,
            ..point
        }
    }

    /// About how long an unused entry stays in the cache of this point.
    #[doc(hidden)]
    pub fn seconds_until_evicted(&self, point: &Point) -> f64 {
        let (first, last) = self.trace.about.span.unwrap_or_default();
        let per_request = (last - first) as f64 / SECOND as f64 / self.trace.requests() as f64;
        per_request * point.requests as f64 * point.peak_entries as f64 / point.evictions as f64
    }

    /// `None` if the replay agrees with the real cache, or the log cannot tell.
    ///
    /// Where the real cache's `own` capacity is not given, its hits show the least that it can be.
    pub fn disagreement(&self, own: Option<Capacity>) -> Result<Option<Disagreement>> {
        if self.trace.events.outcomes.is_all_usual() {
            return Ok(None);
        }
        let (own, mut found) = (own.or(self.trace.about.own_capacity), None);
        // A limit on sizes may be the real cache's, or only an idea.
        for max_size in
            [u64::MAX].into_iter().chain(Some(self.max_size).filter(|&it| it < u64::MAX))
        {
            let rules = |capacity| Rules { max_size, ..self.rules(capacity) };
            let ample = Capacity::Entries(self.trace.distinct as u64);
            let point = self.under(&[rules(own.unwrap_or(ample))])?[0];
            found = match excess(&point) {
                // Two runs of Redis lose different keys, so its hits do not show its size.
                Some(true) if own.is_none() && self.is_sampled() => None,
                Some(true) if own.is_none() => self.least_that_suits(point, rules),
                Some(false) if self.trace.about.may_hide_misses && point.evictions > 0 => None,
                Some(is_above) => (is_above || !point.is_too_short).then_some(point),
                None => None,
            };
            if found.is_none() {
                break;
            }
        }
        Ok(found.map(|point| Disagreement { point, is_size_known: own.is_some() }))
    }

    /// An LRU cache first misses keys again just after the log has shown as many as it holds.
    fn likely_capacity(&self) -> Option<u64> {
        let (events, mut seen) = (&self.trace.events, 0);
        let mut misses_again =
            events.keys.iter().zip(events.outcomes.values()).filter_map(|(&key, &outcome)| {
                seen += u32::from(key == seen);
                (key + 1 < seen && outcome == Outcome::Miss).then_some(seen.into())
            });
        misses_again.nth(10)
    }

    /// Given a point that has too many hits, looks for a smaller cache that has not, and still keeps what
    /// the real one kept. If there is none, it gives the point that shows so.
    fn least_that_suits(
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
            let point = self.beside_the_real_cache(point);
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

/// Whether the replay is well above the real cache, or well below it. `None` if it is neither.
fn excess(point: &Point) -> Option<bool> {
    let recorded = point.recorded_hits?;
    let is_far = 100 * point.hits.abs_diff(recorded) > Disagreement::POINTS * point.requests;
    is_far.then_some(point.hits > recorded)
}
