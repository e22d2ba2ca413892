//! Chooses a warm-up for the replay, which starts empty, if the real cache was warm when the log began.

use anyhow::Result;

use super::queries::Curve;
use super::warming::{Warming, held};
use crate::event::{FOREVER, Op, Outcome};
use crate::files::ensure_room;
use crate::options::Capacity;

/// The real cache counts as warm if this many first reads hit, or the first reads of 1% of the keys.
const HELD_FIRST_READS: u64 = 100;
/// At least 1/`LEAST_PART` of the log must remain after the warm-up, and at least as many requests
/// as the cache has entries.
const LEAST_PART: usize = 10;
const CHECKPOINTS: usize = 4096;

impl Curve<'_> {
    /// How many keys hit in the real cache on their first appearance in the log. Such hits show a
    /// warm cache.
    pub fn held_first_reads(&self) -> u64 {
        let (events, mut seen, mut held) = (&self.trace.events, 0, 0);
        for (&key, &outcome) in events.keys.iter().zip(events.outcomes.values()) {
            // Keys are numbered in order of first appearance.
            held += u64::from(key == seen && outcome == Outcome::Hit);
            seen += u32::from(key == seen);
        }
        held
    }

    /// If the real cache was warm when the log began, makes each replay count requests only once its
    /// own cache is full, or the longest TTL has passed. If neither happens in time, the point [is
    /// too short](crate::Point::is_too_short).
    pub fn as_warm_as_the_real_cache(self) -> Result<Self> {
        let (trace, distinct) = (self.trace, self.trace.distinct as u64);
        if self.warm_up > 0
            || self.held_first_reads() < HELD_FIRST_READS.min(distinct.div_ceil(100))
        {
            return Ok(self);
        }
        ensure_room(self.replay_bytes(&[]), "replaying the trace")?;
        let (requests, mut checkpoints, mut expired_by) = (trace.requests(), Vec::new(), None);
        let (step, latest) =
            (requests.div_ceil(CHECKPOINTS), requests - requests.div_ceil(LEAST_PART));
        // The TTL of a key that the log never writes is unknown.
        let stores = trace.events().take_while(|_| trace.has_expiry());
        let ttls = stores.filter(|it| it.fills && it.op != Op::Delete).map(|it| it.ttl());
        let endless = ttls.clone().filter(|&ttl| ttl == FOREVER).count();
        let longest = ttls.filter(|&ttl| ttl != FOREVER).max().filter(|_| endless < requests / 10);
        // The entries inserted at the start all expire together, so the log must span a second TTL.
        let (start, end) = (trace.event(0).now(), trace.event(trace.len() - 1).now());
        let longest = longest.filter(|&ttl| ttl <= end.saturating_sub(start) / 2);
        let expiry = start.saturating_add(longest.unwrap_or(FOREVER));
        self.replay(self.rules(Capacity::Entries(distinct)), |read, point| {
            let played = point.requests as usize;
            if played <= latest && expired_by.is_none() {
                let has_enough_left = point.peak_entries as usize <= requests - played;
                checkpoints
                    .extend((has_enough_left && played.is_multiple_of(step)).then_some(*point));
                expired_by = (read.now() >= expiry).then_some(played);
            }
        });
        Ok(Self {
            warming: Some(Warming { checkpoints, expired_by }),
            ceiling: Default::default(),
            ..self
        })
    }

    /// If the log is too short to warm up some capacities, the largest capacity that it does warm up.
    pub fn largest_warm(&self, in_bytes: bool) -> Result<Option<u64>> {
        let Some(Warming { checkpoints, .. }) = &self.warming else { return Ok(None) };
        let room = checkpoints.last().map_or(0, |last| held(last, in_bytes));
        Ok(self
            .ceiling()?
            .is_too_short
            .then_some(room.saturating_add(self.trace.reserved(in_bytes))))
    }
}
