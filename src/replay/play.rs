//! Plays a log once on one cache, in the log's order, and counts.

use grimoire_check::internals::Pulse;
use grimoire_trace::{Event, Op};

use super::guest::Guest;
use super::traffic::Traffic;
use crate::caches::Entry;
use crate::caches::module::Running;
use crate::caches::stand_ins::{Alive, Stored, Value, alive, set_moment};
use crate::heap::Heap;

/// So many keys are looked up before they are needed. Their waits for memory then overlap.
const BATCH: usize = 256;
/// A cache that has gone over its limit plays this many more events, to show by how much.
const EVENTS_OVER_THE_LIMIT: usize = 20_000;

pub(super) struct Play<'a> {
    pub traffic: &'a Traffic,
    pub capacity: u64,
    pub in_bytes: bool,
    /// On what it holds, in the unit of the capacity.
    pub limit: u64,
    pub pulse: &'a Pulse,
}

/// The hits are not of the whole log if `most_held` is over the limit.
#[derive(Default)]
pub(super) struct Played {
    pub hits: u64,
    pub hit_bytes: u64,
    pub most_held: u64,
    pub memory_bytes: u64,
}

impl Play<'_> {
    /// This thread must not have played before. A module seeds its own hasher, and a user's cache gets
    /// other keys from each `seed`.
    pub fn of(&self, entry: &Entry, seed: u64) -> Played {
        if let Some((module, constants)) = self.traffic.module(entry, self.capacity, self.in_bytes)
        {
            return Heap::default().count(|| self.on(&mut *module.start(constants)));
        }
        let mut heap = Heap::default();
        let mut guest = Guest::new(entry, self.capacity, self.traffic, seed, &mut heap);
        let mut played = heap.count(|| self.on(&mut guest));
        let (values, keys_heap) = guest.held(self.traffic);
        self.note(&mut played.most_held, values);
        played.memory_bytes = saturated(i128::from(played.memory_bytes + keys_heap) + values.heap);
        played
    }

    fn note(&self, most_held: &mut u64, held: Alive) {
        *most_held =
            saturated(if self.in_bytes { held.bytes } else { held.values }).max(*most_held);
    }

    fn on(&self, cache: &mut dyn Running) -> Played {
        let Traffic { trace, keys, warm_up, .. } = self.traffic;
        let (mut played, mut requests, mut end) = (Played::default(), 0, self.traffic.events());
        for start in (0..end).step_by(BATCH) {
            let (places, mut texts) = (start..end.min(start + BATCH), [""; BATCH]);
            if places.is_empty() {
                break;
            }
            texts
                .iter_mut()
                .zip(places.clone())
                .for_each(|(text, at)| *text = &keys[trace.event(at).key as usize]);
            for (event, key) in places.map(|at| trace.event(at)).zip(texts) {
                self.pulse.beat();
                let found = self.serve(cache, key, event);
                requests += usize::from(event.op == Op::Read);
                if let Some(Stored { len, .. }) = found.filter(|_| requests > *warm_up) {
                    played.hits += 1;
                    played.hit_bytes =
                        played.hit_bytes.saturating_add(len.min(Traffic::size(event)) as u64);
                }
                let held = alive();
                let own = Heap::live_now() as i128 - held.values * Value::OWN_HEAP as i128;
                played.memory_bytes = played.memory_bytes.max(saturated(own.max(0) + held.heap));
                self.note(&mut played.most_held, held);
            }
            if played.most_held > self.limit {
                end = end.min(start + EVENTS_OVER_THE_LIMIT);
            }
        }
        played
    }

    /// Makes the calls that a service would. It gives what a read found.
    #[inline]
    fn serve(&self, cache: &mut dyn Running, key: &str, event: Event) -> Option<Stored> {
        let new = Stored { len: Traffic::size(event), expiry: event.expiry() };
        set_moment(event.now(), new.expiry);
        let least = if self.in_bytes && self.traffic.needs_every_byte { new.len } else { 0 };
        match event.op {
            Op::Read if event.fills && least == 0 => return cache.get_or_load(key, new),
            Op::Read => {
                match cache.get(key).filter(|held| held.len >= least) {
                    None if event.fills => cache.insert(key, new),
                    // The key does not exist, so an expired copy must not keep its room.
                    None => cache.remove(key),
                    found => return found,
                }
            }
            Op::Delete => cache.remove(key),
            _ => {
                let held = event.needs_a_look().then(|| cache.get(key)).flatten();
                if let Some(expiry) = event.expiry_over(held.map(|held| held.expiry)) {
                    let len = held.filter(|_| event.op == Op::Expire).unwrap_or(new).len;
                    set_moment(event.now(), expiry);
                    cache.insert(key, Stored { len, expiry });
                } else if held.is_none() {
                    cache.remove(key);
                }
            }
        }
        None
    }
}

#[inline]
fn saturated(amount: i128) -> u64 {
    amount.clamp(0, u64::MAX.into()) as u64
}
