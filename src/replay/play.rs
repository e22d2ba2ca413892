//! Replays a log once on one cache, in the log's order, and counts the hits and the peak memory.

use std::sync::Arc;

use grimoire_check::internals::Pulse;
use grimoire_trace::{Event, Op};

use super::guest::UserCache;
use super::traffic::{Traffic, VALUE_BYTES};
use crate::caches::Entry;
use crate::caches::module::ModuleCache;
use crate::caches::stand_ins::{LiveValues, ValueInfo, alive, set_moment};
use crate::heap::Heap;

/// The texts of this many keys are fetched in advance, so that the CPU's cache misses overlap.
const BATCH: usize = 256;
/// A cache that has exceeded its limit replays this many more events, to show how far it overshoots.
const EVENTS_OVER_THE_LIMIT: usize = 20_000;

pub(super) struct Replay {
    pub traffic: Arc<Traffic>,
    pub capacity: u64,
    pub in_bytes: bool,
    pub warm_up: usize,
    /// The most that the cache may hold, in the unit of the capacity.
    pub limit: u64,
    /// Varies the keys that a user's cache sees. A module ignores it, and seeds its own hasher.
    pub seed: u64,
}

/// If `most_held` is over the limit, the replay ended early, and the hits cover only part of the log.
#[derive(Default)]
pub(super) struct Counts {
    pub hits: u64,
    pub hit_bytes: u64,
    pub most_held: u64,
    pub memory_bytes: u64,
}

impl Replay {
    /// Call this on a fresh thread, because the counts of live values are thread-local and must start at 0.
    pub fn run(&self, entry: &Entry, pulse: &Pulse) -> Counts {
        let (traffic, mut heap) = (&self.traffic, Heap::default());
        if let Some(filled) = traffic.module(entry, self.capacity, self.in_bytes) {
            heap.live -= filled.module.boxed_size as isize;
            return heap.count(|| self.serve_all(&mut *filled.start(), pulse));
        }
        let mut guest = UserCache::new(entry, self.capacity, traffic, self.seed, &mut heap);
        let mut counts = heap.count(|| self.serve_all(&mut guest, pulse));
        let held = guest.held(traffic);
        let heap = counts.memory_bytes.into();
        self.note(&mut counts, held, heap);
        counts
    }

    /// Updates the peaks. `heap` does not include the values that are `held`.
    #[inline]
    fn note(&self, counts: &mut Counts, held: LiveValues, heap: i128) {
        let saturated = |amount: i128| amount.clamp(0, u64::MAX.into()) as u64;
        let amount = if self.in_bytes { held.bytes } else { held.values };
        counts.most_held = counts.most_held.max(saturated(amount));
        counts.memory_bytes = counts.memory_bytes.max(saturated(heap + held.heap));
    }

    fn serve_all(&self, cache: &mut dyn ModuleCache, pulse: &Pulse) -> Counts {
        let Traffic { trace, keys, .. } = &*self.traffic;
        let (mut counts, mut requests) = (Counts::default(), 0);
        let (mut start, mut end) = (0, self.traffic.events());
        while start < end {
            let events = (start..end.min(start + BATCH)).map(|at| trace.event(at));
            let mut texts = [""; BATCH];
            for (text, event) in texts.iter_mut().zip(events.clone()) {
                *text = &keys[event.key as usize];
            }
            for (event, key) in events.zip(texts) {
                pulse.beat();
                requests += usize::from(event.op == Op::Read);
                if self.serve(cache, key, event) && requests > self.warm_up {
                    counts.hits += 1;
                    counts.hit_bytes = counts.hit_bytes.saturating_add(event.size.unwrap_or(0));
                }
                self.note(&mut counts, alive(), Heap::live_now() as i128);
            }
            if counts.most_held > self.limit {
                end = end.min(start + EVENTS_OVER_THE_LIMIT);
            }
            start += BATCH;
        }
        counts
    }

    /// Makes the calls that a service would make for the event. Returns whether the event is a read that
    /// hits.
    #[inline]
    fn serve(&self, cache: &mut dyn ModuleCache, key: &str, event: Event) -> bool {
        let len = event.size.unwrap_or(VALUE_BYTES).try_into().unwrap_or(usize::MAX);
        let new = ValueInfo { len, expiry: event.expiry() };
        let least = if self.in_bytes && self.traffic.needs_every_byte { len } else { 0 };
        set_moment(event.now(), new.expiry);
        match event.op {
            Op::Read if event.fills && least == 0 => {
                return cache.get_or_load(key, new).is_some();
            }
            Op::Read => match cache.get(key).filter(|held| held.len >= least) {
                None if event.fills => cache.insert(key, new),
                found => return found.is_some(),
            },
            Op::Delete => cache.remove(key),
            _ => {
                let held = event.needs_a_look().then(|| cache.get(key)).flatten();
                if let Some(expiry) = event.expiry_over(held.map(|held| held.expiry)) {
                    let value = held.filter(|_| event.op == Op::Expire).unwrap_or(new);
                    set_moment(event.now(), expiry);
                    cache.insert(key, ValueInfo { expiry, ..value });
                }
            }
        }
        false
    }
}
