//! The one measurement: a cache, a capacity and a whole log in; hits and memory out.

mod guest;
mod play;
mod search;
#[cfg(all(test, feature = "logs"))]
mod tests;
mod traffic;

use std::sync::Arc;
use std::time::Duration;

use grimoire_check::internals::{catching_panics, watched};
use grimoire_common::words::count;
use grimoire_trace::Progress;

pub use self::traffic::{Traffic, VALUE_BYTES};
use crate::caches::Entry;
use crate::results::Served;

/// A call that takes longer has hung.
const PATIENCE: Duration = Duration::from_secs(10);
/// A cache that is no LRU is played up to this often, to see how far chance moves its hits.
pub const MOST_PLAYS: usize = 5;

/// Replays caches on one log. An error says which of them broke.
///
/// Different caches may be replayed side by side, but not one cache twice: moka leaves what it drops to
/// any thread that uses a moka, and a replay counts the heap of its own thread.
#[derive(Clone, Copy)]
pub struct Replays<'a> {
    pub traffic: &'a Arc<Traffic>,
    pub in_bytes: bool,
    pub plays: usize,
    /// About how many events a search may play before it settles for a rougher answer.
    pub effort: usize,
    pub progress: Progress<'a>,
}

impl Replays<'_> {
    /// Whatever it comes to hold.
    pub fn at(&self, entry: &Entry, capacity: u64) -> Result<Served, String> {
        self.serve(entry, capacity, u64::MAX, 0)
    }

    /// It gives up on a cache that holds more than `limit`, and plays no more after one that gets
    /// fewer hits than are `wanted`.
    fn serve(
        &self,
        entry: &Entry,
        capacity: u64,
        limit: u64,
        wanted: u64,
    ) -> Result<Served, String> {
        let mut served = Served { capacity, ..Served::default() };
        let mut hit_bytes = 0;
        for seed in 0..if entry.is_lru() { 1 } else { self.plays as u64 } {
            let played = self.play(entry, capacity, limit, seed)?;
            served.hits.push(played.hits);
            served.most_held = served.most_held.max(played.most_held);
            served.memory_bytes = served.memory_bytes.max(Some(played.memory_bytes));
            served.falls_short = played.hits < wanted;
            hit_bytes += u128::from(played.hit_bytes);
            if served.falls_short || served.most_held > limit {
                break;
            }
        }
        let hit_bytes = (hit_bytes / served.hits.len() as u128) as u64;
        Ok(Served { hit_bytes: self.traffic.trace.has_sizes().then_some(hit_bytes), ..served })
    }

    /// On a thread of its own, which has counted nothing else and can be given up.
    fn play(
        &self,
        entry: &Entry,
        capacity: u64,
        limit: u64,
        seed: u64,
    ) -> Result<play::Played, String> {
        let (name, events) = (entry.name(), self.traffic.events());
        let patience = |event: usize| {
            let (capacity, percent) = (count(capacity), 100 * event / events);
            (self.progress)(&format!("replaying {name} at capacity {capacity}: {percent}%"));
            PATIENCE
        };
        let (traffic, entry, in_bytes) = (Arc::clone(self.traffic), entry.clone(), self.in_bytes);
        let outcome = watched(patience, move |pulse| {
            let play = play::Play { traffic: &traffic, capacity, in_bytes, limit, pulse };
            catching_panics(|| play.of(&entry, seed))
        });
        let hung = |event: usize| Err(format!("event {event} did not return within {PATIENCE:?}"));
        let outcome = outcome.unwrap_or_else(|stalled| hung(stalled.step));
        outcome.map_err(|how| format!("{name} broke on the trace: {how}"))
    }
}
