//! The methods that work on a whole [`Cache`]: resizing, clearing, iterating and the eviction order.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};

use super::iter::iterates_as;
use super::record::Position;
use super::{Cache, Evicted, EvictionOrder, IntoIter, Iter, IterMut};

impl<K, V, S> Cache<K, V, S> {
    /// Allocates storage in advance for `additional` more entries, but not beyond the capacity. After
    /// `reserve(capacity)`, no call on a single entry allocates. O(n).
    ///
    /// # Panics
    /// Panics if storage for more than 1,750,000,000 entries would be needed.
    pub fn reserve(&mut self, additional: usize) {
        self.store.reserve(self.len().saturating_add(additional).min(self.capacity));
    }

    /// Frees unused storage. O(n).
    pub fn shrink_to_fit(&mut self) {
        self.store.shrink_to(self.len());
    }

    /// Sets the capacity, and returns the entries that were evicted to fit it, in eviction order. Each
    /// eviction takes O(log n) time.
    ///
    /// If the new capacity needs at most half of the allocated storage, the call also frees the rest,
    /// which takes O(n) time. Storage from [`reserve`](Self::reserve) is kept.
    ///
    /// Pinned entries are never evicted. If more than `capacity` entries are pinned, the capacity is
    /// set to their number, so [`len`](Self::len) never exceeds [`capacity`](Self::capacity).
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

    /// Returns the entry that would be evicted next. This does not count as a use of the entry. O(1).
    pub fn peek_candidate(&self) -> Option<(&K, &V)> {
        let (key, value) = &self.store.items[self.store.candidate()? as usize];
        Some((key, value))
    }

    /// Evicts and returns the least recently used of the unpinned entries of lowest priority. O(log n).
    pub fn pop_candidate(&mut self) -> Option<Evicted<K, V>> {
        let (position, priority) = self.store.order.candidate()?;
        let (key, value) = self.store.remove(position);
        Some(Evicted { key, value, priority })
    }

    /// Iterates over the unpinned entries in the order in which they would be evicted. This does not
    /// count as a use of any entry. Each step takes at most O(log² n) time, and O(1) in a plain LRU
    /// cache.
    pub fn eviction_order(&self) -> EvictionOrder<'_, K, V> {
        EvictionOrder::of(&self.store)
    }

    /// Drops the entries for which `keep` returns false, even pinned ones. `keep` is called once for
    /// each entry, in no particular order. This does not count as a use of any entry. It takes O(n)
    /// time, plus O(log n) for each dropped entry.
    pub fn retain(&mut self, mut keep: impl FnMut(&K, &mut V) -> bool) {
        // The loop runs backwards, since a removal moves the last entry into the gap.
        for position in (0..self.len()).rev() {
            let (key, value) = &mut self.store.items[position];
            if !keep(key, value) {
                self.store.remove(position as Position);
            }
        }
    }

    /// Removes and returns all entries, even pinned ones. The cache is empty as soon as this call
    /// returns. The iterator takes over the storage of the keys and values, and the cache allocates the
    /// same amount again. O(n).
    pub fn drain(&mut self) -> IntoIter<K, V> {
        IntoIter(self.store.drain().into_iter())
    }

    /// Drops all entries, even pinned ones. The cache keeps its storage until you call
    /// [`shrink_to_fit`](Self::shrink_to_fit). O(n).
    pub fn clear(&mut self) {
        self.store.clear();
    }

    /// Iterates over all keys and values, in no particular order. This does not count as a use of any
    /// entry. O(1) per entry.
    ///
    /// The lru crate's `iter` starts at the most recently used entry, but this method does not. If you
    /// need an order, use [`eviction_order`](Self::eviction_order).
    pub fn iter(&self) -> Iter<'_, K, V> {
        Iter(self.store.items.iter())
    }

    /// Works like [`iter`](Self::iter), but the values are mutable. O(n) in total.
    pub fn iter_mut(&mut self) -> IterMut<'_, K, V> {
        IterMut(self.store.items.settle().iter_mut())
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

/// Calls [`put`](Cache::put) for each pair.
impl<K: Hash + Eq, V, S: BuildHasher> Extend<(K, V)> for Cache<K, V, S> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, pairs: I) {
        for (key, value) in pairs {
            self.put(key, value);
        }
    }
}

iterates_as!(Cache<>: Iter, IterMut, IntoIter);
