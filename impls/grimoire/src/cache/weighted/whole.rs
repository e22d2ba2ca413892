//! What concerns a [`WeightedCache`] as a whole: its size, its order, and passes over it.

use alloc::vec::Vec;

use super::WeightedCache;
use super::sums::Sums;
#[cfg(doc)]
use crate::Cache;
use crate::cache::iter::iterates_as;
use crate::cache::record::Position;
use crate::cache::{Evicted, WeightedIntoIter, WeightedIter, WeightedIterMut};

impl<K, V, S> WeightedCache<K, V, S> {
    /// Pays now for the growth to `additional` more entries. Not a use. O(n).
    ///
    /// # Panics
    /// If that is more than 1,750,000,000 entries.
    pub fn reserve(&mut self, additional: usize) {
        self.cache.reserve(additional);
    }

    /// Frees the storage that no entry takes. Not a use. O(n).
    pub fn shrink_to_fit(&mut self) {
        self.cache.shrink_to_fit();
    }

    /// Sets the budget, and hands back the entries that it evicted for that, in order. If the
    /// pinned entries alone weigh more, the budget becomes their weight. Not a use. O(log n) for
    /// each that goes, and O(n) if a smaller budget leaves most of the storage empty, which is freed.
    pub fn resize(&mut self, budget: u64) -> Vec<Evicted<K, V>> {
        // A small step in a cache that was emptied in other ways would only have the storage grow again.
        let is_tight = budget < self.budget && self.sums.total >= budget / 2;
        let is_the_cause = is_tight || budget < self.budget / 2;
        self.budget = budget.max(self.sums.pinned);
        let evicted = core::iter::from_fn(|| {
            (self.sums.total > self.budget).then(|| self.pop_candidate())?
        })
        .collect();
        if is_the_cause && self.cache.store.is_mostly_empty() {
            self.shrink_to_fit();
        }
        evicted
    }

    /// The entry that would be evicted next. Not a use. O(1).
    pub fn peek_candidate(&self) -> Option<(&K, &V)> {
        self.cache.peek_candidate().map(|(key, held)| (key, &held.value))
    }

    /// Evicts that entry. O(log n).
    pub fn pop_candidate(&mut self) -> Option<Evicted<K, V>> {
        Some(self.take(self.cache.store.candidate()?))
    }

    /// As [`Cache::eviction_order`].
    pub fn eviction_order(&self) -> impl Iterator<Item = (&K, &V)> + Clone {
        self.cache.eviction_order().map(|(key, held)| (key, &held.value))
    }

    /// As [`Cache::retain`].
    pub fn retain(&mut self, mut keep: impl FnMut(&K, &mut V) -> bool) {
        for position in (0..self.len()).rev() {
            let (key, held) = &mut self.cache.store.items[position];
            if !keep(key, &mut held.value) {
                self.take(position as Position);
            }
        }
    }

    /// As [`Cache::drain`].
    pub fn drain(&mut self) -> WeightedIntoIter<K, V> {
        self.sums = Sums::default();
        WeightedIntoIter(self.cache.drain().0)
    }

    /// Drops every entry, pinned or not, and frees the memory. O(n).
    pub fn clear(&mut self) {
        self.drain();
    }

    /// Every key and value, in no particular order. Not a use. O(1) for each.
    pub fn iter(&self) -> WeightedIter<'_, K, V> {
        WeightedIter(self.cache.store.items.iter())
    }

    /// As [`iter`](Self::iter), with values to change. Their weights stay. Not a use. O(1) for each.
    pub fn iter_mut(&mut self) -> WeightedIterMut<'_, K, V> {
        WeightedIterMut(self.cache.store.items.iter_mut())
    }

    /// Every key, in the order of [`iter`](Self::iter). Not a use. O(1) for each.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &K> + Clone {
        self.cache.keys()
    }

    /// Every value, in the order of [`iter`](Self::iter). Not a use. O(1) for each.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &V> + Clone {
        self.cache.values().map(|held| &held.value)
    }
}

iterates_as!(WeightedCache: WeightedIter, WeightedIterMut, WeightedIntoIter);
