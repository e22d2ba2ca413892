//! Holds the replay against what the log says that the real cache did.

use anyhow::Result;

use super::answers::Curve;
use super::point::{Capacity, Point};
use crate::event::{Op, Outcome};

/// A replay is well below the real cache if it lacks more than this many hits in a hundred requests.
const WELL_BELOW: u64 = 2;

/// The real cache got clearly more hits than the replay gets with room for every key.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Shortfall {
    /// The replay with room for every key.
    pub ceiling: Point,
    /// The real cache's hits.
    pub recorded_hits: u64,
    /// Those of them that were a key's first appearance: it was held before the log began.
    pub held_first_reads: u64,
}

impl Shortfall {
    /// Whether those first reads explain half of it or more. If not, the replay's rules are stricter
    /// than the real cache's.
    pub fn is_too_short(&self) -> bool {
        2 * self.held_first_reads >= self.recorded_hits - self.ceiling.hits
    }
}

impl Curve<'_> {
    /// `None` if the log does not tell what the real cache did, or the replay can get as many hits.
    /// The `points` are those known already, which may spare a replay.
    pub fn shortfall(&self, points: &[Point]) -> Result<Option<Shortfall>> {
        let Some(recorded_hits) = self.recorded_hits else { return Ok(None) };
        let is_well_below = |point: &Point| {
            100 * recorded_hits.saturating_sub(point.hits) > WELL_BELOW * point.requests
        };
        if !points.iter().all(is_well_below) {
            return Ok(None);
        }
        let ceiling = self.under(&[self.rules(Capacity::Entries(self.trace.distinct as u64))])?[0];
        let (mut keys_seen, mut reads, mut held_first_reads) = (0, 0, 0);
        for event in self.trace.events() {
            // Keys are numbered in order of first appearance.
            let (is_first, is_read) = (event.key == keys_seen, event.op == Op::Read);
            (keys_seen, reads) = (keys_seen + u32::from(is_first), reads + usize::from(is_read));
            held_first_reads +=
                u64::from(is_first && event.outcome == Outcome::Hit && reads > self.warm_up);
        }
        Ok(is_well_below(&ceiling).then_some(Shortfall {
            ceiling,
            recorded_hits,
            held_first_reads,
        }))
    }
}
