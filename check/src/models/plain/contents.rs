//! Tracks which entries a cache may hold, and which it must hold.
//!
//! The check cannot know exactly what a cache holds if the cache chooses its own victims, or drops expired
//! entries lazily. The cache *may* hold each key that was stored, and has not been removed or reported missing
//! since. Its policy says which of those keys it *must* hold.

use std::collections::{BTreeMap, HashMap};

use crate::api::hashers::LabHasher;
use crate::judge::clock::Span;
use crate::models::promises::Promises;

/// The entries that a policy keeps for certain, until they expire.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Guarantee {
    #[default]
    Nothing,
    /// Every entry, as long as all the entries that the cache may hold fit.
    WhileAllFit,
    /// The most recently used entries, as many as fit even if every expired entry still takes space.
    Newest,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) value: u64,
    pub(super) weight: u64,
    /// When its TTL last started.
    pub(super) renewed: Span,
    /// A lookup missed the entry when it may have expired. The cache may still count it in `len`.
    pub(super) lingers: bool,
    /// It is known to have been in the cache, and cannot have been reported to the listener yet.
    pub(super) is_admitted: bool,
    /// The last count in which it was found.
    pub(super) counted_in: u64,
    /// Its place in `Contents::certain`, if it is there.
    place: u64,
}

#[derive(Default)]
pub(super) struct Contents {
    promises: Promises,
    guarantee: Guarantee,
    pub(super) capacity: usize,
    pub(super) most_held: u64,
    entries: HashMap<u64, Entry, LabHasher>,
    weight: u64,
    pub(super) admitted_weight: u64,
    /// The weights of the entries that cannot have been evicted, in order of use.
    certain: BTreeMap<u64, u64>,
    certain_weight: u64,
    last_place: u64,
    /// More was stored than fits, and background work may still evict because of that.
    has_overflow_pending: bool,
    /// Cleared entries may still take space, until background work removes them.
    pub(super) has_clear_pending: bool,
}

impl Contents {
    pub(super) fn new(promises: Promises, guarantee: Guarantee) -> Self {
        Self { promises, guarantee, ..Self::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    /// In ascending order, so that a finding repeats.
    pub(super) fn keys(&self) -> Vec<u64> {
        let mut keys = Vec::from_iter(self.entries.keys().copied());
        keys.sort_unstable();
        keys
    }

    pub(super) fn get(&self, key: u64) -> Option<Entry> {
        self.entries.get(&key).copied()
    }

    pub(super) fn may_have_expired(&self, entry: &Entry, now: Span) -> bool {
        self.promises.lifetime().is_some_and(|it| entry.renewed.may_have_expired(it, now))
    }

    pub(super) fn has_expired(&self, entry: &Entry, now: Span) -> bool {
        self.promises.lifetime().is_some_and(|it| entry.renewed.has_expired(it, now))
    }

    pub(super) fn must_hold(&self, entry: &Entry, now: Span) -> bool {
        self.certain.contains_key(&entry.place) && !self.may_have_expired(entry, now)
    }

    /// Returns the entry that it replaces.
    pub(super) fn store(&mut self, key: u64, value: u64, now: Span) -> Option<Entry> {
        let was_certain = self.get(key).is_none_or(|old| self.certain.contains_key(&old.place));
        let (old, weight) = (self.take(key), self.promises.weight(value));
        let (lingers, is_admitted) = (false, false);
        let new =
            Entry { value, weight, renewed: now, lingers, is_admitted, counted_in: 0, place: 0 };
        self.entries.insert(key, new);
        self.weight += weight;
        if was_certain || !self.has_overflow_pending {
            self.make_newest(key);
        }
        self.doubt_what_does_not_fit();
        if self.certain.contains_key(&self.entries[&key].place) {
            self.edit(key, |entry| entry.is_admitted = true);
        }
        old
    }

    /// For a hit, or for a miss on an entry that may have expired: the cache may have reordered that entry too.
    pub(super) fn touch(&mut self, key: u64) {
        if self.weight <= self.capacity as u64 && !self.has_overflow_pending
            || self.guarantee == Guarantee::Newest
        {
            self.make_newest(key);
        }
    }

    /// `change` must not alter the weight or the place.
    pub(super) fn edit(&mut self, key: u64, change: impl FnOnce(&mut Entry)) {
        if let Some(entry) = self.entries.get_mut(&key) {
            self.admitted_weight -= u64::from(entry.is_admitted) * entry.weight;
            change(entry);
            self.admitted_weight += u64::from(entry.is_admitted) * entry.weight;
        }
    }

    pub(super) fn take(&mut self, key: u64) -> Option<Entry> {
        let entry = self.entries.remove(&key)?;
        self.weight -= entry.weight;
        self.admitted_weight -= u64::from(entry.is_admitted) * entry.weight;
        self.certain_weight -= self.certain.remove(&entry.place).unwrap_or(0);
        Some(entry)
    }

    pub(super) fn resize(&mut self, capacity: usize) {
        self.capacity = capacity;
        self.most_held = (self.promises.most_held)(capacity) as u64;
        self.doubt_what_does_not_fit();
    }

    pub(super) fn settle(&mut self) {
        (self.has_overflow_pending, self.has_clear_pending) = (false, false);
    }

    fn make_newest(&mut self, key: u64) {
        let is_promised = self.guarantee != Guarantee::Nothing && !self.has_clear_pending;
        if let Some(entry) = self.entries.get_mut(&key).filter(|_| is_promised) {
            self.last_place += 1;
            let before = std::mem::replace(&mut entry.place, self.last_place);
            self.certain_weight += entry.weight - self.certain.remove(&before).unwrap_or(0);
            self.certain.insert(entry.place, entry.weight);
        }
    }

    fn doubt_what_does_not_fit(&mut self) {
        let capacity = self.capacity as u64;
        if self.guarantee == Guarantee::WhileAllFit && self.weight > capacity {
            (self.certain_weight, self.has_overflow_pending) = (0, true);
            self.certain.clear();
        }
        while self.certain_weight > capacity {
            self.certain_weight -= self.certain.pop_first().expect("it has weight").1;
        }
    }
}
