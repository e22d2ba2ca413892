//! Plays a trace on a real cache, by the rules for sizes and expiry, and counts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::point::{Point, Rules};
use super::stores::Store;
use crate::event::{Event, FOREVER, Micros, Op, Outcome};
use crate::options::Server;
use crate::recording::Trace;

/// A number for each key. It takes no memory, and reads as its `usual` value, where a trace has no
/// use for it.
struct ByKey<T> {
    values: Vec<T>,
    usual: T,
}

impl<T: Copy> ByKey<T> {
    fn new(trace: &Trace, is_needed: bool, usual: T) -> Self {
        Self { values: vec![usual; if is_needed { trace.distinct } else { 0 }], usual }
    }

    fn get(&self, key: u32) -> T {
        self.values.get(key as usize).copied().unwrap_or(self.usual)
    }

    /// Returns the old value.
    fn set(&mut self, key: u32, value: T) -> T {
        self.values.get_mut(key as usize).map_or(self.usual, |old| std::mem::replace(old, value))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Absent,
    Held,
    Evicted,
    /// It had expired, and the server took its room back.
    Reclaimed,
}

/// What a lookup finds.
#[derive(Clone, Copy, PartialEq)]
enum Found {
    Nothing,
    Expired,
    Live,
}

struct Replay<S> {
    store: S,
    rules: Rules,
    states: ByKey<State>,
    /// 0 for a key that is not held.
    sizes: ByKey<u64>,
    expiries: ByKey<Micros>,
    charges: ByKey<u64>,
    /// For a server that frees expired entries unasked: every time at which a key was set to expire.
    deadlines: Option<BinaryHeap<Reverse<(Micros, u32)>>>,
    /// Whether a read that is larger than the held copy misses.
    needs_every_byte: bool,
    held_entries: u64,
    held_bytes: u128,
    /// Counts from the end of the warm-up, but for the peaks.
    point: Point,
}

impl Rules {
    /// The hits of a store that starts empty. The trace is that of the curve which gave these rules.
    pub fn hits(self, trace: &Trace, store: impl Store) -> u64 {
        play(trace, store, self, |_, _| {}).hits
    }
}

/// After each read, `watch` gets it and the counts so far.
pub(super) fn play(
    trace: &Trace,
    store: impl Store,
    rules: Rules,
    mut watch: impl FnMut(Event, &Point),
) -> Point {
    let mut replay = Replay {
        store,
        rules,
        states: ByKey::new(trace, true, State::Absent),
        sizes: ByKey::new(trace, trace.has_sizes(), 0),
        expiries: ByKey::new(trace, trace.has_expiry(), FOREVER),
        charges: ByKey::new(trace, !trace.events.charges.is_all_usual(), u64::MAX),
        deadlines: matches!(trace.server(), Server::Redis | Server::Memcached)
            .then(BinaryHeap::new),
        needs_every_byte: rules.in_bytes && rules.reads_tell_sizes && trace.needs_every_byte(),
        held_entries: 0,
        held_bytes: 0,
        point: rules.empty_point(trace),
    };
    let (mut reads, mut keys_seen) = (0, 0);
    let payloads = trace.events.payloads.as_ref();
    for at in 0..trace.len() {
        let event = trace.event(at);
        // Keys are numbered in order of first appearance.
        let is_first = event.key == keys_seen;
        keys_seen += u32::from(is_first);
        replay.store.set_time(event.now());
        match event.op {
            Op::Read => {
                let is_hit = replay.read(event, is_first);
                let sent = payloads.map_or(event.size.unwrap_or(0), |sizes| sizes.get(at));
                replay.point.add_request(sent, is_hit);
                watch(event, &replay.point);
            }
            Op::Delete => replay.forget(event.key),
            _ => replay.write(event),
        }
        reads += usize::from(event.op == Op::Read);
        if event.op == Op::Read && reads == rules.warm_up {
            let Point { peak_entries, peak_bytes, .. } = replay.point;
            replay.point = Point { peak_entries, peak_bytes, ..rules.empty_point(trace) };
        }
    }
    replay.point
}

impl<S: Store> Replay<S> {
    fn is_past_expiry(&self, event: Event) -> bool {
        event.now() >= self.expiries.get(event.key)
    }

    #[inline(always)]
    fn find(&mut self, event: Event) -> Found {
        match if event.is_use { self.store.find(event.key) } else { self.store.holds(event.key) } {
            false if self.states.get(event.key) == State::Reclaimed => Found::Expired,
            false => Found::Nothing,
            true if self.is_past_expiry(event) => Found::Expired,
            true => Found::Live,
        }
    }

    /// Whether it hits.
    #[inline(always)]
    fn read(&mut self, event: Event, is_first: bool) -> bool {
        let (key, size, found) = (event.key, event.size.unwrap_or(0), self.find(event));
        let is_hit = found == Found::Live && !(self.needs_every_byte && size > self.sizes.get(key));
        if !is_hit {
            self.point.first_read_misses += u64::from(is_first);
            self.point.expired_misses += u64::from(found == Found::Expired);
            self.point.evicted_misses +=
                u64::from(self.states.get(key) == State::Evicted && !self.is_past_expiry(event));
            let may_exist = self.rules.keys_in_doubt_exist && event.outcome == Outcome::Unknown;
            match event.fills || may_exist {
                true => self.store(event, event.expiry()),
                false if found == Found::Nothing => {}
                false => self.forget(key),
            }
            return false;
        }
        // A larger read has hit, so the entry must be that large.
        if self.rules.reads_tell_sizes && size > self.sizes.get(key) && self.rules.admits(size) {
            match self.rules.in_bytes {
                true => self.store(event, self.expiries.get(key)),
                false => self.account(key, State::Held, size),
            }
        }
        let charges = self.charges.get(key) - 1;
        self.charges.set(key, charges);
        if charges == 0 {
            self.forget(key);
        }
        true
    }

    fn write(&mut self, event: Event) {
        // Looking is a use, which must not keep an expired entry from eviction.
        let is_held =
            event.needs_a_look() && !self.is_past_expiry(event) && self.store.find(event.key);
        match event.expiry_over(is_held.then(|| self.expiries.get(event.key))) {
            Some(expiry) if event.op == Op::Expire => self.set_expiry(event.key, expiry),
            Some(expiry) => self.store(event, expiry),
            None => {}
        }
    }

    /// The old copy goes, even if the new one is not stored.
    #[inline(always)]
    fn store(&mut self, event: Event, expiry: Micros) {
        if self.deadlines.is_some() {
            self.reclaim(event.now());
        }
        let Event { key, size, power, charges, .. } = event;
        let (size, mut victims) = (size.unwrap_or(0), SmallVec::<[u32; 4]>::new());
        let is_stored = self.rules.admits(size)
            && self
                .store
                .insert(key, self.rules.weight(size), power, |victim| victims.push(victim));
        if !is_stored {
            self.point.refusals += 1;
            // One that was evicted is still missing for lack of room, unless it can never be stored.
            if self.states.get(key) != State::Evicted || !self.rules.admits(size) {
                self.forget(key);
            }
            return;
        }
        self.point.evictions += victims.len() as u64;
        victims.into_iter().for_each(|victim| self.account(victim, State::Evicted, 0));
        self.account(key, State::Held, size);
        self.set_expiry(key, expiry);
        self.charges.set(key, charges);
    }

    fn set_expiry(&mut self, key: u32, expiry: Micros) {
        self.expiries.set(key, expiry);
        if let Some(deadlines) = self.deadlines.as_mut().filter(|_| expiry != FOREVER) {
            deadlines.push(Reverse((expiry, key)));
        }
    }

    fn reclaim(&mut self, now: Micros) {
        while let Some(deadlines) = &mut self.deadlines
            && let Some(&Reverse((_, key))) = deadlines.peek().filter(|next| next.0.0 <= now)
        {
            deadlines.pop();
            if self.states.get(key) == State::Held && self.expiries.get(key) <= now {
                self.store.remove(key);
                self.account(key, State::Reclaimed, 0);
            }
        }
    }

    fn forget(&mut self, key: u32) {
        self.store.remove(key);
        self.account(key, State::Absent, 0);
    }

    /// Keeps the totals and their peaks in step with a key's state.
    fn account(&mut self, key: u32, state: State, size: u64) {
        self.held_entries += u64::from(state == State::Held);
        self.held_entries -= u64::from(self.states.set(key, state) == State::Held);
        self.held_bytes += u128::from(size);
        self.held_bytes -= u128::from(self.sizes.set(key, size));
        self.point.note_peaks(self.held_entries, self.held_bytes);
    }
}
