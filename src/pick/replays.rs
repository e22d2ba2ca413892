//! A trace's points as the reports have them, and the hits of plain caches at those points.

use std::sync::Arc;
use std::time::Duration;

use grimoire_check::internals::{Pulse, catching_panics, watched};
use grimoire_common::threads::on_all_cores;
use grimoire_common::words::count;
use grimoire_trace::{Curve, Point as Replayed, Progress, Trace, Trial};

use super::least::least_capacity;
use super::stores::Guest;
use crate::caches::Entry;
use crate::results::Point;

/// A cache that is no LRU is replayed from this many seeds, to see how far they move its hits. It gets
/// two where the trace is too long for that, and the cache too small for a sample.
const SEEDS: u64 = 5;
/// A call that takes longer has hung.
const PATIENCE: Duration = Duration::from_secs(10);
/// A rival on the curve is given about this many events.
const EVENTS_FOR_A_RIVAL: usize = 400_000;
/// The same where the user has asked for it, whatever it takes.
const EVENTS_FOR_A_NAMED_RIVAL: usize = 10_000_000;

/// Replays plain caches on the trace of a curve. An error says which of them broke.
pub struct Replays<'a> {
    pub trace: &'a Arc<Trace>,
    pub curve: &'a Curve<'a>,
    pub progress: Progress<'a>,
}

/// What one candidate gets.
struct Tally {
    /// `None` if it does not reach the target, or there is none.
    own_capacity: Option<u64>,
    /// For each seed.
    hits: Vec<u64>,
    hit_bytes: Option<u64>,
}

impl Replays<'_> {
    /// With the `contender_hits` of a user's caches, which take no budget in bytes.
    pub fn with_guests(&self, point: &Replayed, guests: &[Entry]) -> Result<Point, String> {
        let mut stored = stored(point);
        let Some(trial) = self.trial(point, usize::MAX)? else { return Ok(stored) };
        for guest in guests.iter().filter(|it| !point.in_bytes && accepts(it, point)) {
            let (hits, _) = self.hits(guest, &trial, point, point.capacity, 0)?;
            stored.contender_hits.insert(guest.name().to_owned(), hits);
        }
        Ok(stored)
    }

    /// Adds the `rival_hits` of those `rivals` that suit each point, unless that takes over `most_events`.
    /// There is no such limit if the user has asked for them.
    pub fn add_rivals(
        &self,
        (replayed, points): (&[Replayed], &mut [Point]),
        rivals: &[Entry],
        most_events: Option<usize>,
    ) -> Result<(), String> {
        let events =
            if most_events.is_none() { EVENTS_FOR_A_NAMED_RIVAL } else { EVENTS_FOR_A_RIVAL };
        let found = on_all_cores(replayed, |point| {
            let is_known = |it: &Entry| it.name() == "quick_cache" && point.rival_hits.is_some();
            let suits = |it: &&Entry| {
                it.is_candidate(point.in_bytes) && accepts(it, point) && !is_known(it)
            };
            let rivals = Vec::from_iter(rivals.iter().filter(suits));
            // Where nothing is evicted, all policies are alike.
            let has_choices = point.evictions > 0 && !rivals.is_empty();
            let trial = if has_choices { self.trial(point, events)? } else { None };
            let trial = trial.filter(|trial| most_events.is_none_or(|most| trial.events() <= most));
            let hits = rivals.iter().filter(|_| trial.is_some() || !has_choices).map(|rival| {
                let played =
                    trial.as_ref().map(|trial| self.hits(rival, trial, point, point.capacity, 0));
                Ok((rival.name().to_owned(), played.transpose()?.map_or(point.hits, |it| it.0)))
            });
            Ok::<_, String>((hits.collect::<Result<Vec<_>, String>>()?, trial.map(|it| it.one_in)))
        });
        for (point, found) in points.iter_mut().zip(found).filter(|_| self.trace.is_plain_lru()) {
            let (hits, one_in) = found?;
            point.rival_hits.extend(hits);
            point.sample = point.sample.or(one_in.filter(|&it| it > 1));
        }
        Ok(())
    }

    /// With the `hits_by_seed` of the candidates, from about so many `events` of the trace, or all. With a
    /// `target`, in hits for a million requests, each gets the least capacity that reaches it.
    pub fn with_candidates(
        &self,
        point: &Replayed,
        candidates: &[Entry],
        target: Option<u64>,
        events: Option<usize>,
    ) -> Result<Point, String> {
        let trial =
            self.trial(point, events.unwrap_or(usize::MAX))?.expect("the trace has candidates");
        let wanted = target.map(|it| point.requests.saturating_mul(it).div_ceil(1_000_000));
        let seeds = if events.is_some_and(|it| trial.events() > 2 * it) { 2 } else { SEEDS };
        let tally = |candidate: &Entry| self.tally(candidate, &trial, point, wanted, seeds);
        let mut stored = Point { sample: Some(trial.one_in).filter(|&it| it > 1), ..stored(point) };
        for (candidate, tally) in candidates.iter().zip(on_all_cores(candidates, tally)) {
            let (Tally { own_capacity, hits, hit_bytes }, name) =
                (tally?, || candidate.name().to_owned());
            stored.hits_by_seed.insert(name(), hits);
            stored.own_capacities.extend(own_capacity.map(|it| (name(), it)));
            stored.own_hit_bytes.extend(hit_bytes.map(|it| (name(), it)));
        }
        Ok(stored)
    }

    fn tally(
        &self,
        entry: &Entry,
        trial: &Trial,
        point: &Replayed,
        wanted: Option<u64>,
        seeds: u64,
    ) -> Result<Tally, String> {
        let is_lru = entry.contender.model.keeps_lru_order;
        let at = |capacity, seeds| {
            let plays = (0..seeds).map(|seed| self.hits(entry, trial, point, capacity, seed));
            let (hits, bytes): (Vec<_>, Vec<_>) = plays.collect::<Result<_, _>>()?;
            let hit_bytes = bytes.into_iter().map(|it| Some(it? / seeds)).sum();
            Ok::<_, String>(Tally { own_capacity: wanted.and(Some(capacity)), hits, hit_bytes })
        };
        let Some(wanted) = wanted.filter(|_| !is_lru) else {
            return at(point.capacity, if is_lru { 1 } else { seeds });
        };
        let reaches = |tally: &Tally| tally.hits.iter().all(|&hits| hits >= wanted);
        let least = entry.least_capacity().max(1) as u64;
        let mut capacity =
            least_capacity(least, point.capacity, |it| Ok::<_, String>(reaches(&at(it, 1)?)))?;
        // One seed may have been lucky.
        for percent in [1, 1, 2, 4, 8, 16, 32] {
            let Some(found) = capacity else { break };
            match at(found, seeds)? {
                tally if reaches(&tally) => return Ok(tally),
                _ => capacity = found.checked_add((found / 100 * percent).max(percent)),
            }
        }
        Ok(Tally { own_capacity: None, ..at(point.capacity, seeds)? })
    }

    fn trial(&self, point: &Replayed, events: usize) -> Result<Option<Trial>, String> {
        self.curve.trial(self.trace, point, events).map_err(|error| error.to_string())
    }

    /// The hits and their bytes. The capacity is in the unit of the point.
    fn hits(
        &self,
        entry: &Entry,
        trial: &Trial,
        point: &Replayed,
        capacity: u64,
        seed: u64,
    ) -> Result<(u64, Option<u64>), String> {
        let (least, name, trial) = (entry.least_capacity(), entry.name(), trial.clone());
        let ample = if point.in_bytes { usize::MAX } else { self.trace.ample_capacity() };
        let start =
            Arc::clone(&entry.on_keys(point.in_bytes).expect("it takes the unit").numbers.start);
        let replay = move |pulse: &Pulse| {
            trial.hits(capacity, |capacity| {
                let capacity = ample.min(capacity.try_into().unwrap_or(usize::MAX)).max(least);
                Guest { play: start(capacity), seed, pulse }
            })
        };
        (self.progress)(&format!("replaying {name} at capacity {}", count(capacity)));
        let outcome = watched(|_| PATIENCE, move |pulse| catching_panics(|| replay(pulse)));
        let hung = |call: usize| Err(format!("call {call} did not return within {PATIENCE:?}"));
        let outcome = outcome.unwrap_or_else(|stalled| hung(stalled.step));
        outcome.map_err(|how| format!("{name} broke on the trace: {how}"))
    }
}

fn accepts(entry: &Entry, point: &Replayed) -> bool {
    entry.least_capacity() as u64 <= point.capacity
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
