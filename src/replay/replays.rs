//! Plays a cache as often as chance calls for, and gives up on one that hangs.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use grimoire_check::internals::{catching_panics, watched};
use grimoire_common::words::count;
use grimoire_trace::Progress;

use super::play::{Play, Played};
use super::traffic::Traffic;
use crate::caches::Entry;
use crate::results::Served;

/// A call that takes longer has hung.
const PATIENCE: Duration = Duration::from_secs(10);

/// The error says which cache broke.
pub type Outcome<T> = Result<T, String>;

/// Replays caches on one log.
///
/// A cache that threads can share must not be replayed twice at once: moka leaves what it drops to any
/// thread that uses a moka, and a replay counts the heap of its own thread.
#[derive(Clone, Copy)]
pub struct Replays<'a> {
    pub traffic: &'a Arc<Traffic>,
    pub in_bytes: bool,
    /// How many requests are counted. Those before them warm the cache up.
    pub requests: u64,
    /// How often a cache is played, to see how far chance moves its hits and its memory.
    pub plays: usize,
    /// About how many events a search may play before it settles for a rougher answer.
    pub effort: usize,
    pub progress: Progress<'a>,
}

impl Replays<'_> {
    /// Whatever it comes to hold.
    pub fn at(&self, entry: &Entry, capacity: u64) -> Outcome<Served> {
        self.serve(entry, capacity, u64::MAX, 0)
    }

    /// It gives up on a cache that holds more than `limit`, and plays no more after one that gets
    /// fewer hits than are `wanted`.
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
            let played =
                self.watch(Play { traffic, capacity, in_bytes, warm_up, limit, seed }, entry)?;
            served.hits.push(played.hits);
            served.most_held = served.most_held.max(played.most_held);
            // Whether a hash table doubles can hang on its seed, and a user must have room for either.
            served.memory_bytes = served.memory_bytes.max(Some(played.memory_bytes));
            served.falls_short = played.hits < wanted;
            hit_bytes += u128::from(played.hit_bytes);
            if served.falls_short || served.most_held > limit {
                break;
            }
        }
        let hit_bytes = (hit_bytes / served.hits.len() as u128) as u64;
        // An LRU cache gets the same hits from every seed.
        served.hits.truncate(if entry.is_lru() { 1 } else { self.plays });
        Ok(Served { hit_bytes: self.traffic.trace.has_sizes().then_some(hit_bytes), ..served })
    }

    /// On a thread of its own, which has counted nothing else and can be given up.
    fn watch(&self, play: Play, entry: &Entry) -> Outcome<Played> {
        let (name, capacity, shown) = (entry.name(), count(play.capacity), Cell::new(None));
        let patience = |event: usize| {
            let percent = 100 * event / self.traffic.events();
            if shown.replace(Some(percent)) != Some(percent) {
                (self.progress)(&format!("replaying {name} at capacity {capacity}: {percent}%"));
            }
            PATIENCE
        };
        let entry = entry.clone();
        let outcome = watched(patience, move |pulse| catching_panics(|| play.of(&entry, pulse)));
        let hung = |event: usize| Err(format!("event {event} did not return within {PATIENCE:?}"));
        let outcome = outcome.unwrap_or_else(|stalled| hung(stalled.step));
        outcome.map_err(|how| format!("{name} broke on the trace: {how}"))
    }
}
