//! A trace's points as the reports have them, and the hits of plain caches at those points.

use std::sync::Arc;
use std::time::Duration;

use grimoire_check::internals::{Pulse, catching_panics, watched};
use grimoire_common::threads::on_all_cores;
use grimoire_trace::{Curve, Point as Replayed, Progress, Trace};

use super::stores::Guest;
use crate::caches::Entry;
use crate::results::Point;

/// A cache that is no LRU is replayed from this many seeds, to see how far they move its hits.
const SEEDS: u64 = 5;
/// A call that takes longer has hung.
const PATIENCE: Duration = Duration::from_secs(10);

/// Replays plain caches on the trace of a curve. An error says which of them broke.
pub struct Replays<'a> {
    pub trace: &'a Arc<Trace>,
    pub curve: &'a Curve<'a>,
    pub progress: Progress<'a>,
}

impl Replays<'_> {
    /// With the `contender_hits` of a user's caches, which take no budget in bytes.
    pub fn with_guests(&self, point: &Replayed, guests: &[Entry]) -> Result<Point, String> {
        let mut stored = stored(point);
        for guest in guests.iter().filter(|_| !point.in_bytes) {
            let hits = self.hits(guest, point, 0)?;
            stored.contender_hits.extend(hits.map(|hits| (guest.name().to_owned(), hits)));
        }
        Ok(stored)
    }

    /// With the `hits_by_seed` of the candidates.
    pub fn with_candidates(&self, point: &Replayed, candidates: &[Entry]) -> Result<Point, String> {
        let seeds = |it: &Entry| if it.contender.model.keeps_lru_order { 1 } else { SEEDS };
        let plays = Vec::from_iter(
            candidates.iter().flat_map(|it| (0..seeds(it)).map(move |seed| (it, seed))),
        );
        let all_hits = on_all_cores(&plays, |&(candidate, seed)| self.hits(candidate, point, seed));
        let mut stored = stored(point);
        for ((candidate, _), hits) in plays.iter().zip(all_hits) {
            stored.hits_by_seed.entry(candidate.name().to_owned()).or_default().extend(hits?);
        }
        Ok(stored)
    }

    fn hits(&self, entry: &Entry, point: &Replayed, seed: u64) -> Result<Option<u64>, String> {
        let (least, name) = (entry.least_capacity(), entry.name());
        let ample =
            if point.in_bytes { usize::MAX } else { self.trace.ample_capacity().max(least) };
        let capacity = ample.min(point.capacity.try_into().unwrap_or(usize::MAX));
        let rules = self.curve.rules_at(point).filter(|_| capacity >= least);
        let Some((rules, way)) = rules.zip(entry.on_keys(point.in_bytes)) else { return Ok(None) };
        let (trace, start) = (Arc::clone(self.trace), Arc::clone(&way.numbers.start));
        let replay =
            move |pulse: &Pulse| rules.hits(&trace, Guest { play: start(capacity), seed, pulse });
        (self.progress)(&format!("replaying {name} at capacity {}", point.capacity));
        let outcome = watched(|_| PATIENCE, move |pulse| catching_panics(|| replay(pulse)));
        let hung = |call: usize| Err(format!("call {call} did not return within {PATIENCE:?}"));
        outcome
            .unwrap_or_else(|stalled| hung(stalled.step))
            .map(Some)
            .map_err(|how| format!("{name} broke on the trace: {how}"))
    }
}

pub(super) fn stored(point: &Replayed) -> Point {
    Point {
        capacity: point.capacity,
        in_bytes: point.in_bytes,
        requests: point.requests,
        hits: point.hits,
        first_read_misses: Some(point.first_read_misses),
        expired_misses: Some(point.expired_misses),
        evicted_misses: Some(point.evicted_misses),
        evictions: point.evictions,
        refusals: point.refusals,
        bytes: point.bytes,
        hit_bytes: point.hit_bytes,
        optimal_hits: point.optimal_hits,
        quick_cache_hits: point.rival_hits,
        quick_cache_sample: point.rival_sample,
        recorded_hits: point.recorded_hits,
        ..Point::default()
    }
}
