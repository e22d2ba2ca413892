//! Estimates a long trace's hits from samples. An estimate guides a search, but is never reported.

use anyhow::Result;

use super::point::Rules;
use super::queries::Curve;
use crate::event::Op;
use crate::trace::Trace;

/// Each of the two samples of a long trace has about this many events.
const EVENTS: usize = 200_000;
const STRETCHES: usize = 4;
const SIZES_LOOKED_AT: usize = 1009;
/// A scaled-down cache needs about this many entries to behave like the full-size cache.
const LEAST_ENTRIES: u64 = 100;

/// The indexes of the events of a sample of the keys: one key in `one_in`.
///
/// On a cache `one_in` times smaller, the sample gets `one_in` times fewer misses (Waldspurger and
/// others, 2017). Hits do not scale that way, since they depend on whether the hottest keys were
/// sampled.
fn drawn(trace: &Trace, one_in: u64) -> impl Iterator<Item = usize> {
    let below = u32::MAX / one_in as u32;
    let is_drawn = move |key: u32| key.wrapping_add(1).wrapping_mul(0x9e37_79b9) <= below;
    (0..trace.len()).filter(move |&at| is_drawn(trace.events.keys[at]))
}

/// A large cache is estimated from a sample of the keys. A small cache depends only on recent
/// requests, so it is estimated from a few runs of consecutive events.
pub(super) struct Estimate<'a> {
    curve: &'a Curve<'a>,
    one_in: u64,
    sample: Subtrace,
    stretches: Subtrace,
}

/// Some of the events of a curve's trace.
struct Subtrace {
    trace: Trace,
    /// How many of these requests belong to the full trace's warm-up.
    warm_up: usize,
}

/// The index of the first request after the warm-up.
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
            sample: Subtrace::of(curve, drawn(trace, one_in))?,
            stretches: Subtrace::of(curve, stretches)?,
        }))
    }

    /// About how many entries the cache holds, judging by the mean size of the objects that it admits.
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

impl Subtrace {
    fn of(curve: &Curve<'_>, places: impl Iterator<Item = usize>) -> Result<Self> {
        let (trace, counted_from) = (curve.trace, counted_from(curve));
        let places = Vec::from_iter(places.map(|at| at as u32));
        let before = places.iter().map(|&at| at as usize).take_while(|&at| at < counted_from);
        let warm_up = before.filter(|&at| trace.events.ops.get(at) == Op::Read).count();
        Ok(Self { trace: trace.part(&places)?, warm_up })
    }

    /// The misses under each of the rules, with the capacity divided by `smaller`.
    fn misses(&self, rules: &[Rules], smaller: u64) -> Result<Vec<u64>> {
        if rules.is_empty() {
            return Ok(Vec::new());
        }
        let warm_up = self.warm_up;
        let rules = rules.iter().map(|&it| Rules { room: it.room / smaller, warm_up, ..it });
        let points =
            Curve::new(&self.trace, warm_up, &|_| {})?.replay_all(&Vec::from_iter(rules))?;
        Ok(points.iter().map(|point| point.requests - point.hits).collect())
    }
}
