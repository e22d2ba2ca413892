//! Replays a cache several times, since random seeds can change its hits and memory, and reports a cache
//! that panics or hangs.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use grimoire_check::internals::{catching_panics, watched};
use grimoire_common::words::count;
use grimoire_trace::Progress;

use super::play::{Counts, Replay};
use super::traffic::Traffic;
use crate::caches::Entry;
use crate::results::Served;

/// A call that takes longer than this counts as hung.
const CALL_TIMEOUT: Duration = Duration::from_secs(10);

/// The error says which cache panicked or hung.
pub type Outcome<T> = Result<T, String>;

/// Replays caches on one log.
///
/// Never run two replays of a thread-safe cache at once. moka may free a dropped value on any thread that
/// uses moka, while a replay counts only the heap of its own thread.
#[derive(Clone, Copy)]
pub struct Replays<'a> {
    pub traffic: &'a Arc<Traffic>,
    pub in_bytes: bool,
    /// How many requests are counted. Those before them warm the cache up.
    pub requests: u64,
    /// How many times each cache is replayed, to see how much its hits and memory vary with the seed.
    pub plays: usize,
    /// About how many events a search may replay before it settles for a rougher answer.
    pub effort: usize,
    pub progress: Progress<'a>,
}

impl Replays<'_> {
    /// Replays the cache at this capacity, even if it then holds more than the capacity.
    pub fn at(&self, entry: &Entry, capacity: u64) -> Outcome<Served> {
        self.serve(entry, capacity, u64::MAX, 0)
    }

    /// Stops early if the cache holds more than `limit`, or if a replay gets fewer hits than are `wanted`.
    pub(super) fn serve(
        &self,
        entry: &Entry,
        capacity: u64,
        limit: u64,
        wanted: u64,
    ) -> Outcome<Served> {
        let (mut served, mut hit_bytes) = (Served { capacity, ..Served::default() }, 0);
        let warm_up = self.traffic.trace.requests() - self.requests as usize;
        for seed in 0..self.plays as u64 {
            let (traffic, in_bytes) = (Arc::clone(self.traffic), self.in_bytes);
            let counts =
                self.watch(Replay { traffic, capacity, in_bytes, warm_up, limit, seed }, entry)?;
            served.hits.push(counts.hits);
            served.most_held = served.most_held.max(counts.most_held);
            // Whether a hash table doubles can depend on its seed, and a user needs enough memory for
            // either case.
            served.memory_bytes = served.memory_bytes.max(Some(counts.memory_bytes));
            served.falls_short = counts.hits < wanted;
            hit_bytes += u128::from(counts.hit_bytes);
            if served.falls_short || served.most_held > limit {
                break;
            }
        }
        let hit_bytes = (hit_bytes / served.hits.len() as u128) as u64;
        // An LRU cache gets the same hits from every seed.
        served.hits.truncate(if entry.is_lru() { 1 } else { self.plays });
        Ok(Served { hit_bytes: self.traffic.trace.has_sizes().then_some(hit_bytes), ..served })
    }

    /// Runs one replay on a fresh thread, whose counters start at 0 and which can be abandoned if it hangs.
    fn watch(&self, play: Replay, entry: &Entry) -> Outcome<Counts> {
        let (name, capacity, shown) = (entry.name(), count(play.capacity), Cell::new(None));
        let timeout = |event: usize| {
            let percent = 100 * event / self.traffic.events();
            if shown.replace(Some(percent)) != Some(percent) {
                (self.progress)(&format!("replaying {name} at capacity {capacity}: {percent}%"));
            }
            CALL_TIMEOUT
        };
        let entry = entry.clone();
        let outcome = watched(timeout, move |pulse| catching_panics(|| play.run(&entry, pulse)));
        let hung = |event: usize| {
            Err(format!("the call for event {event} did not return within {CALL_TIMEOUT:?}"))
        };
        let outcome = outcome.unwrap_or_else(|stalled| hung(stalled.step));
        outcome.map_err(|how| format!("{name} failed while the log was replayed: {how}"))
    }
}
