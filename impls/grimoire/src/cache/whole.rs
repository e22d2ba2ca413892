//! What concerns a [`Cache`] as a whole: its size, its order, and passes over it.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};

use super::iter::iterates_as;
use super::record::Position;
use super::{Cache, Evicted, EvictionOrder, IntoIter, Iter, IterMut};

impl<K, V, S> Cache<K, V, S> {
    /// Pays now for the growth to `additional` more entries, or to the capacity if that is less.
    /// After `reserve(capacity)` no call on one entry allocates. Not a use. O(n).
    ///
    /// # Panics
    /// If that is more than 1,750,000,000 entries.
    pub fn reserve(&mut self, additional: usize) {
        self.store.reserve(self.len().saturating_add(additional).min(self.capacity));
    }

    /// Frees the storage that no entry takes. Not a use. O(n).
    pub fn shrink_to_fit(&mut self) {
        self.store.shrink_to(self.len());
    }

    /// Sets the capacity, and hands back the entries that it evicted for that, in order. Not a
    /// use. O(log n) for each of them.
    ///
    /// Only the call that takes the capacity to half the storage or less is O(n), since it frees the
    /// rest. What [`reserve`](Self::reserve) paid for stays.
    ///
    /// Pinned entries never go. If they alone are more than `capacity`, the capacity becomes
    /// their number, so [`len`](Self::len) never exceeds [`capacity`](Self::capacity).
    ///
    /// ```
    /// use grimoire_cache::Cache;
    ///
    /// let mut cache = Cache::new(3);
    /// cache.extend([('a', 1), ('b', 2), ('c', 3)]);
    /// cache.pin(&'a');
    /// let evicted: Vec<char> = cache.resize(0).into_iter().map(|entry| entry.key).collect();
    /// assert_eq!((evicted, cache.capacity()), (vec!['b', 'c'], 1));
    /// ```
    pub fn resize(&mut self, capacity: usize) -> Vec<Evicted<K, V>> {
        let excess = self.len().saturating_sub(capacity);
        let evicted = (0..excess).map_while(|_| self.pop_candidate()).collect();
        self.capacity = capacity.max(self.len());
        self.store.expect_fewer(self.capacity);
        evicted
    }

    /// The entry that would be evicted next. Not a use. O(1).
    pub fn peek_candidate(&self) -> Option<(&K, &V)> {
        let (key, value) = &self.store.items[self.store.candidate()? as usize];
        Some((key, value))
    }

    /// Evicts the unpinned entry of lowest priority and, among those, the one used longest ago.
    /// O(log n).
    pub fn pop_candidate(&mut self) -> Option<Evicted<K, V>> {
        let (position, priority) = self.store.order.candidate()?;
        let (key, value) = self.store.remove(position);
        Some(Evicted { key, value, priority })
    }

    /// The unpinned entries, in the order in which they would be evicted. Not a use. O(log² n)
    /// for each at most, and O(1) in a plain LRU cache.
    pub fn eviction_order(&self) -> EvictionOrder<'_, K, V> {
        EvictionOrder::of(&self.store)
    }

    /// Drops the entries, pinned or not, for which `keep` is false. It sees each once, in no
    /// particular order. Not a use. O(n), and O(log n) for each that goes.
    pub fn retain(&mut self, mut keep: impl FnMut(&K, &mut V) -> bool) {
        // From the back, since a removal moves the last entry.
        for position in (0..self.len()).rev() {
            let (key, value) = &mut self.store.items[position];
            if !keep(key, value) {
                self.store.remove(position as Position);
            }
        }
    }

    /// Takes every entry out, pinned or not. The cache is empty at once, and keeps its room: the
    /// iterator takes the keys' and values' storage, and the cache allocates as much again. O(n).
    pub fn drain(&mut self) -> IntoIter<K, V> {
        IntoIter(self.store.drain().into_iter())
    }

    /// Drops every entry, pinned or not. The storage stays until
    /// [`shrink_to_fit`](Self::shrink_to_fit). O(n).
    pub fn clear(&mut self) {
        self.store.clear();
    }

    /// Every key and value, in no particular order. Not a use. O(1) for each.
    ///
    /// This differs from the lru crate's `iter`, which runs from the newest entry. For an order, see
    /// [`eviction_order`](Self::eviction_order).
    pub fn iter(&self) -> Iter<'_, K, V> {
        Iter(self.store.items.iter())
    }

    /// As [`iter`](Self::iter), with values to change. Not a use. O(n) in all.
    pub fn iter_mut(&mut self) -> IterMut<'_, K, V> {
        IterMut(self.store.items.settle().iter_mut())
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

/// A [`put`](Cache::put) of each pair.
impl<K: Hash + Eq, V, S: BuildHasher> Extend<(K, V)> for Cache<K, V, S> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, pairs: I) {
        for (key, value) in pairs {
            self.put(key, value);
        }
    }
}

iterates_as!(Cache<>: Iter, IterMut, IntoIter);
