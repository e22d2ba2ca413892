//! The methods that work on a whole [`BudgetCache`]: resizing, clearing, iterating and the eviction order.

use alloc::vec::Vec;

use super::{BudgetCache, Policy, expected_len};
#[cfg(doc)]
use crate::Cache;
use crate::cache::iter::iterates_as;
use crate::cache::order::Order;
use crate::cache::record::Position;
use crate::cache::{Evicted, EvictionOrder, WeightedIntoIter, WeightedIter, WeightedIterMut};

impl<K, V, P: Policy, S> BudgetCache<K, V, P, S> {
    /// Allocates storage for `additional` more entries in advance. The cache keeps that storage until
    /// you call [`shrink_to_fit`](Self::shrink_to_fit). O(n).
    ///
    /// # Panics
    /// Panics if storage for more than 1,750,000,000 entries would be needed.
    pub fn reserve(&mut self, additional: usize) {
        self.store.reserve(self.len().saturating_add(additional));
    }

    /// Frees unused storage. If the cache is empty, this also resets what the policy has learned. O(n).
    pub fn shrink_to_fit(&mut self) {
        if self.is_empty() {
            self.clear();
        }
        self.store.shrink_to(self.len());
    }

    /// Sets the budget, and returns the entries that were evicted to fit it, in eviction order. If the
    /// pinned entries alone weigh more than `budget`, the budget is set to their total weight.
    ///
    /// Each eviction takes O(log n) time. If the smaller budget needs at most half of the storage, the
    /// call also frees the rest, which takes O(n). Storage from [`reserve`](Self::reserve) is kept.
    pub fn resize(&mut self, budget: u64) -> Vec<Evicted<K, V>> {
        let old = core::mem::replace(&mut self.budget, budget.max(self.policy.pinned_weight()));
        let evict = || (self.total_weight > self.budget).then(|| self.pop_candidate())?;
        let evicted = core::iter::from_fn(evict).collect();
        if self.budget < old {
            self.store.expect_fewer(expected_len(self.len(), self.total_weight, self.budget));
        }
        self.policy.resized(&mut self.store, old, self.budget);
        evicted
    }

    /// Evicts and returns the entry that the policy would evict next. O(log n).
    pub fn pop_candidate(&mut self) -> Option<Evicted<K, V>> {
        let position = self.policy.candidate(&mut self.store)?;
        Some(self.take(position))
    }

    /// Drops the entries for which `keep` returns false, as [`Cache::retain`] does.
    pub fn retain(&mut self, mut keep: impl FnMut(&K, &mut V) -> bool) {
        for position in (0..self.len()).rev() {
            let (key, held) = &mut self.store.items[position];
            if !keep(key, &mut held.value) {
                self.take(position as Position);
            }
        }
    }

    /// Removes and returns all entries, as [`Cache::drain`] does, and resets the policy.
    pub fn drain(&mut self) -> WeightedIntoIter<K, V, P> {
        (self.policy, self.total_weight) = (P::default(), 0);
        WeightedIntoIter(self.store.drain().into_iter())
    }

    /// Drops all entries, as [`Cache::clear`] does, and resets the policy.
    pub fn clear(&mut self) {
        (self.policy, self.total_weight) = (P::default(), 0);
        self.store.clear();
    }

    /// Iterates over all keys and values, in no particular order. This does not count as a use of any
    /// entry. O(1) per entry.
    pub fn iter(&self) -> WeightedIter<'_, K, V, P> {
        WeightedIter(self.store.items.iter())
    }

    /// Works like [`iter`](Self::iter), but the values are mutable. Changing a value does not change
    /// its weight. O(n) in total.
    pub fn iter_mut(&mut self) -> WeightedIterMut<'_, K, V, P> {
        WeightedIterMut(self.store.items.settle().iter_mut())
    }

    /// Iterates over all keys, in the same order as [`iter`](Self::iter).
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &K> + Clone {
        self.iter().map(|(key, _)| key)
    }

    /// Iterates over all values, in the same order as [`iter`](Self::iter).
    pub fn values(&self) -> impl ExactSizeIterator<Item = &V> + Clone {
        self.iter().map(|(_, value)| value)
    }
}

/// Only `WeightedCache` and `GdsfCache` have these methods, since they keep their entries in eviction order.
impl<K, V, P: Policy<Order = Order>, S> BudgetCache<K, V, P, S> {
    /// Returns the entry that would be evicted next. This does not count as a use of the entry. O(1).
    pub fn peek_candidate(&self) -> Option<(&K, &V)> {
        let (key, held) = &self.store.items[self.store.candidate()? as usize];
        Some((key, &held.value))
    }

    /// Iterates over the unpinned entries in eviction order, as [`Cache::eviction_order`] does.
    pub fn eviction_order(&self) -> impl Iterator<Item = (&K, &V)> + Clone {
        EvictionOrder::of(&self.store).map(|(key, held)| (key, &held.value))
    }
}

iterates_as!(BudgetCache<P>: WeightedIter, WeightedIterMut, WeightedIntoIter);
