//! Replays a trace on a `Store`, applies the rules for sizes and expiry, and counts hits and misses.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::point::{Point, Rules};
use super::stores::Store;
use crate::event::{Event, FOREVER, Micros, Op, Outcome};
use crate::options::Server;
use crate::trace::Trace;

/// One value for each key. If a trace does not need it, it allocates nothing and always gives the
/// default.
struct ByKey<T> {
    values: Vec<T>,
    default: T,
}

impl<T: Copy> ByKey<T> {
    fn new(trace: &Trace, is_needed: bool, default: T) -> Self {
        Self { values: vec![default; if is_needed { trace.distinct } else { 0 }], default }
    }

    fn get(&self, key: u32) -> T {
        self.values.get(key as usize).copied().unwrap_or(self.default)
    }

    /// Returns the old value.
    fn set(&mut self, key: u32, value: T) -> T {
        self.values.get_mut(key as usize).map_or(self.default, |old| std::mem::replace(old, value))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Absent,
    Held,
    Evicted,
    /// The entry had expired, and the server freed its memory.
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
    /// For a server that frees expired entries by itself: every expiry time that was set, with its key.
    deadlines: Option<BinaryHeap<Reverse<(Micros, u32)>>>,
    /// Whether a read that is larger than the held copy misses.
    needs_every_byte: bool,
    held_entries: u64,
    held_bytes: u128,
    /// The counts since the end of the warm-up. The peaks cover the whole replay.
    point: Point,
}

impl Rules {
    /// Replays the trace on an empty `store`, and returns the hits. Pass the trace that these rules
    /// came from.
    pub fn hits(self, trace: &Trace, store: impl Store) -> u64 {
        run(trace, store, self, |_, _| {}).hits
    }
}

/// Replays the trace. After each read, `watch` is called with that read and the counts so far.
pub(super) fn run(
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
        charges: ByKey::new(trace, !trace.events.charges.is_all_default(), u64::MAX),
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

    /// Returns whether the read hits.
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
        // A read larger than the cached size has hit, so the entry must really be that large.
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
        // A lookup refreshes recency, so do not look up an expired entry.
        let is_held =
            event.needs_a_look() && !self.is_past_expiry(event) && self.store.find(event.key);
        match event.expiry_over(is_held.then(|| self.expiries.get(event.key))) {
            Some(expiry) if event.op == Op::Expire => self.set_expiry(event.key, expiry),
            Some(expiry) => self.store(event, expiry),
            None => {}
        }
    }

    /// Inserts the entry. Any old copy is removed, even if the new one is refused.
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
            // An evicted key stays `Evicted`, since more capacity would help, unless it can never be
            // admitted.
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
