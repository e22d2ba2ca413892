//! An LRU cache with weights, expiry, a listener and loading, for the tests. Its *habits* are design
//! differences that must pass, and its *faults* are bugs that must be found.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use grimoire_check::{Expiry, NotOffered, PlainCache, Policy, Tracked, weight_of};

// What it is, as bits.
pub const WEIGHS: u32 = 1;
pub const EXPIRES: u32 = 1 << 1;
pub const RENEWS: u32 = 1 << 2;
pub const REAL_CLOCK: u32 = 1 << 3;
pub const ANY: u32 = 1 << 4;
pub const ANY_WHEN_FULL: u32 = 1 << 5;
// Its habits.
pub const PURGES_AT_ONCE: u32 = 1 << 6;
pub const NEVER_PURGES: u32 = 1 << 7;
pub const SERVES_AT_THE_INSTANT: u32 = 1 << 8;
pub const HEARS_EVERYTHING: u32 = 1 << 9;
pub const EVICTS_LATE: u32 = 1 << 10;
pub const DROPS_IN_BATCHES: u32 = 1 << 11;
pub const ROUNDS_UP: u32 = 1 << 12;

pub const SOUND: u8 = 0;
pub const CLEAR_KEEPS_WEIGHT: u8 = 1;
pub const EXPIRY_KEEPS_WEIGHT: u8 = 2;
pub const HOLDS_ONE: u8 = 3;
pub const REMOVE_TAKES_A_NEIGHBOUR: u8 = 4;
pub const COUNTS_THE_OLD_VALUE_TOO: u8 = 5;
pub const PUT_AGAIN_KEEPS_WEIGHT: u8 = 6;
pub const TOO_HEAVY_KEEPS_OLD_VALUE: u8 = 7;
pub const GET_RENEWS: u8 = 8;
pub const PUT_AGAIN_DOES_NOT_RENEW: u8 = 9;
pub const PEEK_IGNORES_TIME: u8 = 10;
pub const EVICTS_THE_NEWEST_AFTER_AN_EXPIRY: u8 = 11;
pub const CLEAR_LEAKS: u8 = 12;
pub const FAILED_LOAD_KEEPS_KEY: u8 = 13;
pub const EXPIRY_IS_UNHEARD: u8 = 14;
pub const RESIZE_IS_UNHEARD: u8 = 15;
pub const FAILED_LOAD_IS_HEARD: u8 = 16;
pub const HEARS_THE_NEWCOMER: u8 = 17;
pub const HIT_LOADS: u8 = 18;
pub const FAILED_LOAD_STORES: u8 = 19;
pub const LOAD_STORES_NOTHING: u8 = 20;
pub const DECLARES_NOTHING: u8 = 21;
pub const REMOVE_DROPS_TWICE: u8 = 22;

struct Entry {
    key: Tracked,
    value: Tracked,
    weight: usize,
    renewed: Duration,
}

pub struct Toy<const IS: u32, const FAULT: u8 = SOUND> {
    /// The oldest first.
    entries: VecDeque<Entry>,
    capacity: usize,
    weight: usize,
    start: Instant,
    waited: Duration,
    heard: Vec<(u64, u64)>,
    garbage: Vec<Tracked>,
    has_seen_expiry: bool,
}

impl<const IS: u32, const FAULT: u8> Toy<IS, FAULT> {
    const LIFETIME: Duration = Duration::from_millis(if Self::is(REAL_CLOCK) { 2 } else { 60_000 });

    const fn is(what: u32) -> bool {
        IS & what != 0
    }

    const fn declares(what: u32) -> bool {
        Self::is(what) && FAULT != DECLARES_NOTHING
    }

    fn now(&self) -> Duration {
        if Self::is(REAL_CLOCK) { self.start.elapsed() } else { self.waited }
    }

    fn has_expired(&self, at: usize) -> bool {
        let (now, end) = (self.now(), self.entries[at].renewed + Self::LIFETIME);
        Self::is(EXPIRES) && (now > end || (now == end && !Self::is(SERVES_AT_THE_INSTANT)))
    }

    fn place(&self, key: u64) -> Option<usize> {
        self.entries.iter().rposition(|entry| entry.key.get() == key)
    }

    fn take(&mut self, at: usize, is_heard: bool) -> u64 {
        let Entry { key, value, weight, .. } = self.entries.remove(at).unwrap();
        self.weight -= weight;
        self.heard
            .extend((is_heard || Self::is(HEARS_EVERYTHING)).then(|| (key.get(), value.get())));
        if Self::is(DROPS_IN_BATCHES) {
            self.garbage.truncate(self.garbage.len() % 2000);
            self.garbage.push(key);
        }
        value.get()
    }

    fn expire(&mut self, at: usize) {
        self.weight += if FAULT == EXPIRY_KEEPS_WEIGHT { self.entries[at].weight } else { 0 };
        self.take(at, FAULT != EXPIRY_IS_UNHEARD);
        self.has_seen_expiry = true;
    }

    fn find(&mut self, key: u64) -> Option<usize> {
        let at = self.place(key)?;
        let has_expired = self.has_expired(at);
        if has_expired && !Self::is(NEVER_PURGES) {
            self.expire(at);
        }
        (!has_expired).then_some(at)
    }

    fn evict(&mut self, is_heard: bool) {
        let room = if FAULT == HOLDS_ONE { 1 } else { Self::rounded(self.capacity) };
        while self.weight > room && !self.entries.is_empty() {
            let is_confused = FAULT == EVICTS_THE_NEWEST_AFTER_AN_EXPIRY && self.has_seen_expiry;
            let newest = self.entries.len() - 1;
            if FAULT == HEARS_THE_NEWCOMER {
                self.heard.push((self.entries[newest].key.get(), self.entries[newest].value.get()));
            }
            self.take(if is_confused { newest.saturating_sub(1) } else { 0 }, is_heard);
        }
    }

    fn rounded(capacity: usize) -> usize {
        if Self::is(ROUNDS_UP) { capacity.next_multiple_of(8) } else { capacity }
    }
}

impl<const IS: u32, const FAULT: u8> PlainCache for Toy<IS, FAULT> {
    const POLICY: Policy = match (Self::is(ANY), Self::is(ANY_WHEN_FULL)) {
        (true, _) => Policy::Any,
        (_, true) => Policy::AnyWhenFull,
        _ => Policy::Lru,
    };
    const WEIGHTED: bool = Self::is(WEIGHS);
    const EXPIRY: Expiry = match (Self::declares(EXPIRES), Self::is(RENEWS)) {
        (false, _) => Expiry::Never,
        (_, false) => Expiry::AfterWrite(Self::LIFETIME),
        (_, true) => Expiry::AfterUse(Self::LIFETIME),
    };

    fn most_held(capacity: usize) -> usize {
        if Self::declares(ROUNDS_UP) { Self::rounded(capacity) } else { capacity }
    }

    fn new(capacity: usize) -> Self {
        let (entries, heard, garbage) = Default::default();
        let (start, waited) = (Instant::now(), Duration::ZERO);
        Self { entries, capacity, weight: 0, start, waited, heard, garbage, has_seen_expiry: false }
    }

    fn put(&mut self, key: u64, value: u64) {
        let mut weight = if Self::is(WEIGHS) { weight_of(value) as usize } else { 1 };
        let (mut renewed, mut old_weight) = (self.now(), 0);
        let is_too_heavy = weight > self.capacity;
        if is_too_heavy && FAULT == TOO_HEAVY_KEEPS_OLD_VALUE {
            return;
        }
        if let Some(at) = self.place(key) {
            match FAULT {
                COUNTS_THE_OLD_VALUE_TOO => old_weight = self.entries[at].weight,
                PUT_AGAIN_KEEPS_WEIGHT => weight = self.entries[at].weight,
                PUT_AGAIN_DOES_NOT_RENEW => renewed = self.entries[at].renewed,
                _ => {}
            }
            self.take(at, false);
        }
        if !is_too_heavy {
            let (key, value) = (Tracked::new(key), Tracked::new(value));
            self.entries.push_back(Entry { key, value, weight, renewed });
            self.weight += weight + old_weight;
        }
        if !Self::is(EVICTS_LATE) || self.entries.len() > self.capacity + 64 {
            self.evict(true);
        }
        self.weight -= if is_too_heavy { 0 } else { old_weight };
    }

    fn get(&mut self, key: u64) -> Option<u64> {
        let at = self.find(key)?;
        let mut entry = self.entries.remove(at)?;
        if Self::is(RENEWS) || FAULT == GET_RENEWS {
            entry.renewed = self.now();
        }
        self.entries.push_back(entry);
        Some(self.entries.back()?.value.get())
    }

    fn remove(&mut self, key: u64) -> Option<u64> {
        let at = self.place(key)?;
        if FAULT == REMOVE_DROPS_TWICE {
            #[allow(unsafe_code, reason = "a Tracked owns no memory, so this does no harm")]
            drop(unsafe { std::ptr::read(&self.entries[at].value) });
        }
        let value = self.take(at, false);
        if FAULT == REMOVE_TAKES_A_NEIGHBOUR && self.entries.len() == 2 {
            self.take(0, true);
        }
        Some(value)
    }

    fn len(&self) -> usize {
        self.entries.len()
    }

    fn peek(&mut self, key: u64) -> Result<Option<u64>, NotOffered> {
        let at = if FAULT == PEEK_IGNORES_TIME { self.place(key) } else { self.find(key) };
        Ok(at.map(|at| self.entries[at].value.get()))
    }

    fn resize(&mut self, capacity: usize) -> Result<(), NotOffered> {
        self.capacity = capacity;
        self.evict(FAULT != RESIZE_IS_UNHEARD);
        Ok(())
    }

    fn clear(&mut self) -> Result<(), NotOffered> {
        let weight = self.weight;
        if FAULT == CLEAR_LEAKS {
            std::mem::forget(self.entries.front().map(|entry| entry.value.clone()));
        }
        (0..self.len()).for_each(|_| _ = self.take(0, false));
        self.weight = if FAULT == CLEAR_KEEPS_WEIGHT { weight } else { self.weight };
        Ok(())
    }

    fn keys_oldest_first(&mut self) -> Result<Vec<u64>, NotOffered> {
        Ok(self.entries.iter().map(|entry| entry.key.get()).collect())
    }

    fn settle(&mut self) {
        if FAULT != DECLARES_NOTHING {
            self.evict(true);
        }
    }

    fn advance(&mut self, time: Duration) -> Result<(), NotOffered> {
        if Self::is(REAL_CLOCK) {
            return Err(NotOffered);
        }
        self.waited += time;
        for at in (0..self.len()).rev().filter(|_| Self::is(PURGES_AT_ONCE)) {
            if self.has_expired(at) {
                self.expire(at);
            }
        }
        Ok(())
    }

    fn get_or_load(
        &mut self,
        key: u64,
        load: &mut dyn FnMut() -> Option<u64>,
    ) -> Result<Option<u64>, NotOffered> {
        let expired = self.place(key).filter(|&at| self.has_expired(at));
        let expired = expired.map(|at| (key, self.entries[at].value.get()));
        if let Some(value) = self.get(key) {
            _ = (FAULT == HIT_LOADS).then(load);
            return Ok(Some(value));
        }
        let loaded = load();
        match (loaded, FAULT) {
            (Some(_), LOAD_STORES_NOTHING) => {}
            (Some(value), _) => self.put(key, value),
            (None, FAILED_LOAD_KEEPS_KEY) => self.garbage.push(Tracked::new(key)),
            (None, FAILED_LOAD_IS_HEARD) => self.heard.extend(expired),
            (None, FAILED_LOAD_STORES) => self.put(key, 1),
            (None, _) => {}
        }
        Ok(loaded)
    }

    fn update(
        &mut self,
        key: u64,
        change: &mut dyn FnMut(Option<u64>) -> u64,
    ) -> Result<(), NotOffered> {
        let value = change(self.get(key));
        self.put(key, value);
        Ok(())
    }

    fn departures(&mut self) -> Result<Vec<(u64, u64)>, NotOffered> {
        Ok(std::mem::take(&mut self.heard))
    }
}
