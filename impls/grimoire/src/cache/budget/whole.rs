//! What concerns a [`BudgetCache`] as a whole: its size, its order, and passes over it.

use alloc::vec::Vec;

use super::{BudgetCache, Policy, expected_len};
#[cfg(doc)]
use crate::Cache;
use crate::cache::iter::iterates_as;
use crate::cache::order::Order;
use crate::cache::record::Position;
use crate::cache::{Evicted, EvictionOrder, WeightedIntoIter, WeightedIter, WeightedIterMut};

impl<K, V, P: Policy, S> BudgetCache<K, V, P, S> {
    /// Pays now for the growth to `additional` more entries. That storage stays until
    /// [`shrink_to_fit`](Self::shrink_to_fit). Not a use. O(n).
    ///
    /// # Panics
    /// If that is more than 1,750,000,000 entries.
    pub fn reserve(&mut self, additional: usize) {
        self.store.reserve(self.len().saturating_add(additional));
    }

    /// Frees the storage that no entry takes. In an empty cache, the policy starts anew. Not a use. O(n).
    pub fn shrink_to_fit(&mut self) {
        if self.is_empty() {
            self.clear();
        }
        self.store.shrink_to(self.len());
    }

    /// Sets the budget, and hands back the entries that it evicted for that, in order. If the
    /// pinned entries alone weigh more, the budget becomes their weight. Not a use. O(log n) for
    /// each that goes, and O(n) if a smaller budget needs half the storage or less, since the rest is freed.
    /// What [`reserve`](Self::reserve) paid for stays.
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

    /// Evicts the entry that the policy values least. O(log n).
    pub fn pop_candidate(&mut self) -> Option<Evicted<K, V>> {
        let position = self.policy.candidate(&mut self.store)?;
        Some(self.take(position))
    }

    /// As [`Cache::retain`].
    pub fn retain(&mut self, mut keep: impl FnMut(&K, &mut V) -> bool) {
        for position in (0..self.len()).rev() {
            let (key, held) = &mut self.store.items[position];
            if !keep(key, &mut held.value) {
                self.take(position as Position);
            }
        }
    }

    /// As [`Cache::drain`].
    pub fn drain(&mut self) -> WeightedIntoIter<K, V, P> {
        (self.policy, self.total_weight) = (P::default(), 0);
        WeightedIntoIter(self.store.drain().into_iter())
    }

    /// As [`Cache::clear`]. The policy starts anew.
    pub fn clear(&mut self) {
        (self.policy, self.total_weight) = (P::default(), 0);
        self.store.clear();
    }

    /// Every key and value, in no particular order. Not a use. O(1) for each.
    pub fn iter(&self) -> WeightedIter<'_, K, V, P> {
        WeightedIter(self.store.items.iter())
    }

    /// As [`iter`](Self::iter), with values to change. Their weights stay. Not a use. O(n) in all.
    pub fn iter_mut(&mut self) -> WeightedIterMut<'_, K, V, P> {
        WeightedIterMut(self.store.items.settle().iter_mut())
    }

    /// Every key, in the order of [`iter`](Self::iter). Not a use. O(1) for each.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &K> + Clone {
        self.iter().map(|(key, _)| key)
    }

    /// Every value, in the order of [`iter`](Self::iter). Not a use. O(1) for each.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &V> + Clone {
        self.iter().map(|(_, value)| value)
    }
}

/// For `WeightedCache` and `GdsfCache`, which keep their entries in order.
impl<K, V, P: Policy<Order = Order>, S> BudgetCache<K, V, P, S> {
    /// The entry that would be evicted next. Not a use. O(1).
    pub fn peek_candidate(&self) -> Option<(&K, &V)> {
        let (key, held) = &self.store.items[self.store.candidate()? as usize];
        Some((key, &held.value))
    }

    /// As [`Cache::eviction_order`].
    pub fn eviction_order(&self) -> impl Iterator<Item = (&K, &V)> + Clone {
        EvictionOrder::of(&self.store).map(|(key, held)| (key, &held.value))
    }
}

iterates_as!(BudgetCache<P>: WeightedIter, WeightedIterMut, WeightedIntoIter);
