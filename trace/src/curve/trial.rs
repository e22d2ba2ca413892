//! Replays caches of other policies beside one point of the curve.

use std::sync::Arc;

use anyhow::Result;

use super::answers::Curve;
use super::estimate::{Part, drawn};
use super::lru::Lru;
use super::point::{Point, Rules};
use super::replay::{Detail, play};
use super::stores::Store;
use crate::recording::Trace;

/// The cache of a sample holds at least this many entries, or it would not behave like the whole.
const LEAST_ENTRIES: u64 = 500;

/// The whole trace, or all the events of a sample of its keys.
#[doc(hidden)]
#[derive(Clone)]
pub struct Trial {
    trace: Arc<Trace>,
    rules: Rules,
    /// It has one key in this many.
    pub one_in: u64,
    /// What LRU gets on the whole trace, and on this one.
    lru: [Point; 2],
}

impl Curve<'_> {
    /// `trace` is the curve's own. The trial has about `events` of it, unless the point's cache is too
    /// small for such a sample. `None` if the trace has powers or charges.
    #[doc(hidden)]
    pub fn trial(&self, trace: &Arc<Trace>, point: &Point, events: usize) -> Result<Option<Trial>> {
        let Some(rules) = self.rules_at(point) else { return Ok(None) };
        let one_in = ((trace.len() / events) as u64).min(point.peak_entries / LEAST_ENTRIES);
        if one_in < 2 {
            return Ok(Some(Trial {
                trace: Arc::clone(trace),
                rules,
                one_in: 1,
                lru: [*point; 2],
            }));
        }
        let Part { trace: sample, warm_up } = Part::of(self, drawn(trace, one_in))?;
        let capacity = rules.capacity / one_in;
        let rules = Rules { capacity, warm_up, ..rules };
        let lru = play(&sample, Lru::new(capacity, sample.distinct), rules, Detail::HitsOnly);
        Ok(Some(Trial { trace: Arc::new(sample), rules, one_in, lru: [*point, lru] }))
    }
}

#[allow(missing_docs)]
impl Trial {
    pub fn events(&self) -> usize {
        self.trace.len()
    }

    /// The hits, and their bytes, that a cache of this capacity gets on the whole trace. `new` is given
    /// the capacity to make it with. A sample tells only by how much it differs from LRU, since that
    /// depends far less on which keys were drawn.
    pub fn hits<S: Store>(&self, capacity: u64, new: impl FnOnce(u64) -> S) -> (u64, Option<u64>) {
        let rules = Rules { capacity: capacity / self.one_in, ..self.rules };
        let own = play(&self.trace, new(rules.capacity), rules, Detail::HitsOnly);
        let [whole, here] = self.lru;
        let scaled = |own: u64, here: u64, whole: u64, most: u64| {
            let lead = i128::from(self.one_in) * (i128::from(own) - i128::from(here));
            (i128::from(whole) + lead).clamp(0, most.into()) as u64
        };
        let bytes =
            || Some(scaled(own.hit_bytes?, here.hit_bytes?, whole.hit_bytes?, whole.bytes?));
        (scaled(own.hits, here.hits, whole.hits, whole.requests), bytes())
    }
}
