//! What concerns a [`GdsfCache`] as a whole: its size, its order, and passes over it.

use alloc::vec::Vec;
use core::fmt;

use super::GdsfCache;
#[cfg(doc)]
use crate::Cache;
use crate::cache::record::Position;

impl<K, V, S> GdsfCache<K, V, S> {
    /// As [`Cache::reserve`], for `additional` more entries.
    pub fn reserve(&mut self, additional: usize) {
        self.cache.reserve(additional);
    }

    /// Frees the storage that no entry takes. Not a use. O(n).
    pub fn shrink_to_fit(&mut self) {
        self.cache.shrink_to_fit();
    }

    /// Sets the budget, and hands back the entries that it evicted for that, in order. Not a use.
    /// O(log n) for each that goes. It is O(n log n) if the budget has grown to over twice its least
    /// since that last happened. It frees no storage: call [`shrink_to_fit`](Self::shrink_to_fit) for that.
    pub fn resize(&mut self, budget: u64) -> Vec<(K, V)> {
        (self.budget, self.least_budget) = (budget, budget.min(self.least_budget));
        let evict = || (self.total_weight > budget).then(|| self.pop_candidate())?;
        let evicted = core::iter::from_fn(evict).collect();
        if budget / 2 > self.least_budget {
            self.lower_to_the_ground();
        }
        evicted
    }

    /// A larger budget admits heavier entries, which a high floor would round to nothing.
    fn lower_to_the_ground(&mut self) {
        for position in 0..self.len() as Position {
            let priority = self.priority_at(position) - self.floor;
            self.cache.store.order.set_priority(position, priority.to_bits());
        }
        (self.floor, self.least_budget) = (0.0, self.budget);
    }

    /// Evicts the entry of lowest priority. O(log n).
    pub fn pop_candidate(&mut self) -> Option<(K, V)> {
        let position = self.cache.store.candidate()?;
        self.floor = self.priority_at(position);
        let (key, held) = self.take(position);
        Some((key, held.value))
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

    /// Drops every entry, and frees the memory. O(n).
    pub fn clear(&mut self) {
        (self.total_weight, self.floor, self.least_budget) = (0, 0.0, self.budget);
        self.cache.clear();
    }

    /// Every key and value, in no particular order. Not a use. O(1) for each.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&K, &V)> + Clone {
        self.cache.iter().map(|(key, held)| (key, &held.value))
    }
}

impl<K: fmt::Debug, V: fmt::Debug, S> fmt::Debug for GdsfCache<K, V, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
