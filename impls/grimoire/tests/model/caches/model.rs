//! The reference model: a vector of entries, ordered by last use. It models a `Cache` by giving every
//! entry weight 1.

use grimoire_cache::cache::Reason;

/// The key, value and priority of an evicted entry.
pub(super) type Gone = (u16, u32, u64);

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Eq, Ord)]
pub(super) struct Entry {
    pub(super) key: u16,
    pub(super) value: u32,
    pub(super) priority: u64,
    pub(super) pinned: bool,
    pub(super) weight: u64,
}

#[derive(Clone)]
pub(super) struct Model {
    pub(super) entries: Vec<Entry>,
    pub(super) limit: u64,
}

impl Model {
    pub(super) fn peek(&mut self, key: u16) -> Option<&mut Entry> {
        self.entries.iter_mut().find(|entry| entry.key == key)
    }

    pub(super) fn get(&mut self, key: u16) -> Option<&mut Entry> {
        let entry = self.remove(key)?;
        self.entries.push(entry);
        self.entries.last_mut()
    }

    pub(super) fn remove(&mut self, key: u16) -> Option<Entry> {
        let at = self.entries.iter().position(|entry| entry.key == key)?;
        Some(self.entries.remove(at))
    }

    pub(super) fn eviction_order(&self) -> Vec<u16> {
        let mut unpinned: Vec<_> = self.entries.iter().filter(|entry| !entry.pinned).collect();
        unpinned.sort_by_key(|entry| entry.priority);
        unpinned.into_iter().map(|entry| entry.key).collect()
    }

    pub(super) fn pop_candidate(&mut self) -> Option<Gone> {
        let unpinned = self.entries.iter().filter(|entry| !entry.pinned);
        let Entry { key, value, priority, .. } = *unpinned.min_by_key(|entry| entry.priority)?;
        self.remove(key);
        Some((key, value, priority))
    }

    fn weight(&self, counts: fn(&Entry) -> bool) -> u128 {
        self.entries.iter().filter(|entry| counts(entry)).map(|e| u128::from(e.weight)).sum()
    }

    fn evict_down_to(&mut self, total: u64) -> Vec<Gone> {
        let next = || (self.weight(|_| true) > total.into()).then(|| self.pop_candidate())?;
        std::iter::from_fn(next).collect()
    }

    pub(super) fn resize(&mut self, limit: u64) -> Vec<Gone> {
        self.limit = limit.max(self.weight(|entry| entry.pinned) as u64);
        self.evict_down_to(self.limit)
    }

    /// Returns the old value and the evicted entries. It works on a copy, which it keeps only if the
    /// insert is allowed.
    pub(super) fn insert(&mut self, new: Entry) -> Result<(Option<u32>, Vec<Gone>), Reason> {
        let room = self.limit.checked_sub(new.weight).ok_or(Reason::TooHeavy)?;
        let mut trial = self.clone();
        let old = trial.remove(new.key);
        let evicted = trial.evict_down_to(room);
        if trial.weight(|_| true) > room.into() {
            return Err(Reason::AllPinned);
        } else if evicted.iter().any(|&(.., priority)| priority > new.priority) {
            return Err(Reason::PriorityTooLow);
        }
        trial.entries.push(Entry { pinned: old.is_some_and(|old| old.pinned), ..new });
        *self = trial;
        Ok((old.map(|old| old.value), evicted))
    }

    /// Works like `insert`, but a refusal also removes the key's old value.
    pub(super) fn offer(&mut self, new: Entry) -> Result<(Option<u32>, Vec<Gone>), Reason> {
        self.insert(new).inspect_err(|_| _ = self.remove(new.key))
    }

    /// Returns the cached value, or else inserts and returns the new value.
    pub(super) fn fill(&mut self, new: Entry) -> Result<u32, Reason> {
        match self.get(new.key) {
            Some(held) => Ok(held.value),
            None => self.insert(new).map(|_| new.value),
        }
    }

    /// Works like `offer`, but an existing key keeps its priority and a new key gets priority 0.
    pub(super) fn put(&mut self, new: Entry) -> Result<(Option<u32>, Vec<Gone>), Reason> {
        let priority = self.peek(new.key).map_or(0, |held| held.priority);
        self.offer(Entry { priority, ..new })
    }
}
