//! Plays a log once on one cache, in the log's order, and counts.

use std::sync::Arc;

use grimoire_check::internals::Pulse;
use grimoire_trace::{Event, Op};

use super::guest::Guest;
use super::traffic::{Traffic, VALUE_BYTES};
use crate::caches::Entry;
use crate::caches::module::Running;
use crate::caches::stand_ins::{Alive, Stored, alive, set_moment};
use crate::heap::Heap;

/// So many keys are looked up before they are needed. Their waits for memory then overlap.
const BATCH: usize = 256;
/// A cache that has gone over its limit plays this many more events, to show by how much.
const EVENTS_OVER_THE_LIMIT: usize = 20_000;

pub(super) struct Play {
    pub traffic: Arc<Traffic>,
    pub capacity: u64,
    pub in_bytes: bool,
    pub warm_up: usize,
    /// On what it holds, in the unit of the capacity.
    pub limit: u64,
    /// A user's cache gets other keys from each. A module seeds its own hasher.
    pub seed: u64,
}

/// The hits are not of the whole log if `most_held` is over the limit.
#[derive(Default)]
pub(super) struct Played {
    pub hits: u64,
    pub hit_bytes: u64,
    pub most_held: u64,
    pub memory_bytes: u64,
}

impl Play {
    /// This thread must not have played before.
    pub fn of(&self, entry: &Entry, pulse: &Pulse) -> Played {
        let (traffic, mut heap) = (&self.traffic, Heap::default());
        if let Some(filled) = traffic.module(entry, self.capacity, self.in_bytes) {
            heap.live -= filled.module.boxed_size as isize;
            return heap.count(|| self.on(&mut *filled.start(), pulse));
        }
        let mut guest = Guest::new(entry, self.capacity, traffic, self.seed, &mut heap);
        let mut played = heap.count(|| self.on(&mut guest, pulse));
        let held = guest.held(traffic);
        let heap = played.memory_bytes.into();
        self.note(&mut played, held, heap);
        played
    }

    /// `heap` is without the values that are `held`.
    #[inline]
    fn note(&self, played: &mut Played, held: Alive, heap: i128) {
        let saturated = |amount: i128| amount.clamp(0, u64::MAX.into()) as u64;
        let amount = if self.in_bytes { held.bytes } else { held.values };
        played.most_held = played.most_held.max(saturated(amount));
        played.memory_bytes = played.memory_bytes.max(saturated(heap + held.heap));
    }

    fn on(&self, cache: &mut dyn Running, pulse: &Pulse) -> Played {
        let Traffic { trace, keys, .. } = &*self.traffic;
        let (mut played, mut requests) = (Played::default(), 0);
        let (mut start, mut end) = (0, self.traffic.events());
        while start < end {
            let events = (start..end.min(start + BATCH)).map(|at| trace.event(at));
            let mut texts = [""; BATCH];
            texts
                .iter_mut()
                .zip(events.clone())
                .for_each(|(text, it)| *text = &keys[it.key as usize]);
            for (event, key) in events.zip(texts) {
                pulse.beat();
                requests += usize::from(event.op == Op::Read);
                if self.serve(cache, key, event) && requests > self.warm_up {
                    played.hits += 1;
                    played.hit_bytes = played.hit_bytes.saturating_add(event.size.unwrap_or(0));
                }
                self.note(&mut played, alive(), Heap::live_now() as i128);
            }
            if played.most_held > self.limit {
                end = end.min(start + EVENTS_OVER_THE_LIMIT);
            }
            start += BATCH;
        }
        played
    }

    /// Makes the calls that a service would. It tells whether the event is a read that hits.
    #[inline]
    fn serve(&self, cache: &mut dyn Running, key: &str, event: Event) -> bool {
        let len = event.size.unwrap_or(VALUE_BYTES).try_into().unwrap_or(usize::MAX);
        let new = Stored { len, expiry: event.expiry() };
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
                    cache.insert(key, Stored { expiry, ..value });
                }
            }
        }
        false
    }
}
