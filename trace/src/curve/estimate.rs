//! Quick guesses at a long trace's hits. They tell a search where to look, and are never its answer.

use anyhow::Result;

use super::answers::Curve;
use super::point::Rules;
use crate::event::Op;
use crate::recording::Trace;

/// Each of the two short traces that stand in for a long one has about this many events.
const EVENTS: usize = 200_000;
const STRETCHES: usize = 4;
const SIZES_LOOKED_AT: usize = 1009;
/// A sample's cache needs about this many entries to behave like the whole.
const LEAST_ENTRIES: u64 = 100;

/// The places of the events of one key in `one_in`.
///
/// On a cache as many times smaller, they miss as many times less (Waldspurger and others, 2017).
/// The hits do not scale, since they depend much on whether the few hottest keys were drawn.
fn drawn(trace: &Trace, one_in: u64) -> impl Iterator<Item = usize> {
    let below = u32::MAX / one_in as u32;
    let is_drawn = move |key: u32| key.wrapping_add(1).wrapping_mul(0x9e37_79b9) <= below;
    (0..trace.len()).filter(move |&at| is_drawn(trace.events.keys[at]))
}

/// A sample of the keys stands in for a large cache. A small one remembers little, so a few
/// stretches of the trace do.
pub(super) struct Estimate<'a> {
    curve: &'a Curve<'a>,
    one_in: u64,
    sample: Part,
    stretches: Part,
}

/// Some of the events of a curve's trace.
struct Part {
    trace: Trace,
    /// Those of its requests that belong to the curve's warm-up.
    warm_up: usize,
}

/// The place of the first request after the warm-up.
fn counted_from(curve: &Curve<'_>) -> usize {
    curve.trace.events.reads().nth(curve.warm_up).unwrap_or(0)
}

impl<'a> Estimate<'a> {
    /// `None` for a trace that is short enough to replay many times.
    pub(super) fn of(curve: &'a Curve<'a>) -> Result<Option<Self>> {
        let trace = curve.trace;
        let one_in = (trace.len() / EVENTS) as u64;
        if one_in < 2 {
            return Ok(None);
        }
        let counted_from = counted_from(curve);
        let apart = (trace.len() - counted_from).div_ceil(STRETCHES);
        let starts = (counted_from..trace.len()).step_by(apart);
        let stretches =
            starts.flat_map(|at| at..trace.len().min(at + apart.min(EVENTS / STRETCHES)));
        Ok(Some(Self {
            curve,
            one_in,
            sample: Part::of(curve, drawn(trace, one_in))?,
            stretches: Part::of(curve, stretches)?,
        }))
    }

    /// About how many entries a cache holds. Objects that it refuses have no say in that.
    fn entries(&self, rules: Rules) -> u64 {
        let trace = self.curve.trace;
        let places = (0..trace.len()).step_by(trace.len() / SIZES_LOOKED_AT);
        let sizes =
            places.map(|at| trace.event(at).size.unwrap_or(0)).filter(|&size| rules.admits(size));
        let (count, sum) = sizes
            .fold((0.0, 0.0), |(count, sum), size| (count + 1.0, sum + rules.weight(size) as f64));
        (rules.room as f64 * count / f64::max(sum, 1.0)) as u64
    }

    /// About how many hits the whole trace gets under each of the rules.
    pub(super) fn hits(&self, rules: &[Rules]) -> Result<Vec<u64>> {
        let (Curve { trace, warm_up, .. }, one_in) = (self.curve, self.one_in);
        let requests = (trace.requests() - warm_up) as u64;
        let has_sample = self.sample.trace.requests() > self.sample.warm_up;
        let is_large = |rules: &Rules| has_sample && self.entries(*rules) / one_in >= LEAST_ENTRIES;
        let (large, small): (Vec<Rules>, Vec<Rules>) = rules.iter().partition(|it| is_large(it));
        let mut large = self.sample.misses(&large, one_in)?.into_iter().map(|it| it * one_in);
        let stretch_requests = self.stretches.trace.requests() as u64;
        let mut small = self
            .stretches
            .misses(&small, 1)?
            .into_iter()
            .map(|it| it * requests / stretch_requests);
        let misses =
            rules.iter().filter_map(|it| if is_large(it) { large.next() } else { small.next() });
        Ok(misses.map(|misses| requests.saturating_sub(misses)).collect())
    }
}

impl Part {
    fn of(curve: &Curve<'_>, places: impl Iterator<Item = usize>) -> Result<Self> {
        let (trace, counted_from) = (curve.trace, counted_from(curve));
        let places = Vec::from_iter(places.map(|at| at as u32));
        let before = places.iter().map(|&at| at as usize).take_while(|&at| at < counted_from);
        let warm_up = before.filter(|&at| trace.events.ops.get(at) == Op::Read).count();
        Ok(Self { trace: trace.part(&places)?, warm_up })
    }

    /// On caches that are `smaller` by this factor.
    fn misses(&self, rules: &[Rules], smaller: u64) -> Result<Vec<u64>> {
        if rules.is_empty() {
            return Ok(Vec::new());
        }
        let warm_up = self.warm_up;
        let rules = rules.iter().map(|&it| Rules { room: it.room / smaller, warm_up, ..it });
        let points = Curve::new(&self.trace, warm_up, &|_| {})?.under(&Vec::from_iter(rules))?;
        Ok(points.iter().map(|point| point.requests - point.hits).collect())
    }
}
