//! The insert methods of [`Cache`].

use alloc::borrow::ToOwned;
use core::borrow::Borrow;
use core::convert::Infallible;
use core::hash::{BuildHasher, Hash};

use super::index::Hash32;
use super::record::Position;
use super::{Cache, Evicted, Inserted, Priority, Refused, Vacated};

/// The cached value, or the entry that the cache refused.
type Filled<'a, K, V> = Result<&'a mut V, Refused<K, V>>;

impl<K: Hash + Eq, V, S: BuildHasher> Cache<K, V, S> {
    /// Stores a value, and returns the old value or the evicted entry, if any. This counts as a use of
    /// the entry. O(log n).
    ///
    /// If the key is already in the cache, its value and priority are replaced, and it stays pinned if
    /// it was. Otherwise, a full cache evicts its unpinned entry of lowest priority, provided that this
    /// priority is not higher than the new entry's.
    ///
    /// # Errors
    /// Returns the key and the value if the cache is full and no entry may be evicted for them.
    ///
    /// ```
    /// use grimoire_cache::Cache;
    /// use grimoire_cache::cache::{Inserted, Priority, Reason};
    ///
    /// let mut cache = Cache::new(1);
    /// assert_eq!(cache.offer('a', 1, Priority(5)), Ok(Inserted::Stored));
    /// assert_eq!(cache.offer('a', 2, Priority(5)), Ok(Inserted::Replaced(1)));
    /// assert_eq!(cache.offer('b', 3, Priority(4)).unwrap_err().reason, Reason::PriorityTooLow);
    /// ```
    #[inline]
    pub fn offer(
        &mut self,
        key: K,
        value: V,
        Priority(priority): Priority,
    ) -> Result<Inserted<K, V>, Refused<K, V>> {
        Ok(match self.search(&key) {
            Ok(position) => {
                // The key is dropped before the result is built, because a return value leaks if a drop panics.
                drop(key);
                Inserted::Replaced(self.store.set_value(position, value, priority))
            }
            Err(hash) => {
                let mut evicted = None;
                self.add(hash, (key, value), priority, |old| evicted = Some(old))?;
                evicted.map_or(Inserted::Stored, Inserted::Evicted)
            }
        })
    }

    /// Stores a value and returns the key's old value, for a cache that uses no priorities or pins. An
    /// evicted entry is dropped. This counts as a use of the entry. It takes O(log n) time, and O(1) in
    /// a plain LRU cache.
    ///
    /// A new key gets priority 0, and an existing key keeps its priority. So **if the cache is full of
    /// pinned or higher-priority entries, a new key is silently not stored.** Use
    /// [`offer`](Self::offer) to learn of that. An existing key always gets its new value.
    ///
    /// ```
    /// let mut cache = grimoire_cache::Cache::new(1);
    /// assert_eq!((cache.put('a', 1), cache.put('a', 2), cache.put('b', 3)), (None, Some(1), None));
    /// assert!(!cache.contains_key(&'a'));
    /// ```
    // A debug build must not inline this, since each call would put many copies of the value on the
    // caller's stack.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put(&mut self, key: K, value: V) -> Option<V> {
        match self.search(&key) {
            Ok(position) => {
                drop(key);
                Some(self.replace_value(position, value))
            }
            Err(hash) => {
                drop(self.add(hash, (key, value), 0, drop));
                None
            }
        }
    }

    /// Works like [`put`](Self::put), but returns the pair that is not in the cache afterwards: the key
    /// with its old value, an evicted entry, or the given pair if the cache refused it.
    #[inline]
    pub fn push(&mut self, key: K, value: V) -> Option<(K, V)> {
        match self.search(&key) {
            Ok(position) => Some((key, self.replace_value(position, value))),
            Err(hash) => {
                let mut evicted = None;
                match self.add(hash, (key, value), 0, |old| evicted = Some((old.key, old.value))) {
                    Ok(_) => evicted,
                    Err(refused) => Some((refused.key, refused.value)),
                }
            }
        }
    }

    /// Returns a key's value. On a miss, it first calls `make` and inserts the result. The key is
    /// hashed and looked up only once. This counts as a use of the entry. O(log n).
    ///
    /// An existing key keeps its priority. An evicted entry is dropped. If `make` panics, the cache is
    /// unchanged.
    ///
    /// # Errors
    /// Returns the key and the new value if the cache is full and no entry may be evicted for them.
    ///
    /// ```
    /// let mut squares = grimoire_cache::Cache::new(100);
    /// assert_eq!(squares.get_or_insert_with(7, 0, || 49).copied(), Ok(49));
    /// assert_eq!(squares.get_or_insert_with(7, 0, || unreachable!()).copied(), Ok(49));
    /// ```
    #[inline]
    pub fn get_or_insert_with(
        &mut self,
        key: K,
        priority: u64,
        make: impl FnOnce() -> V,
    ) -> Result<&mut V, Refused<K, V>> {
        let Ok(filled) = self.try_get_or_insert_with(key, priority, || Ok::<V, Infallible>(make()));
        filled
    }

    /// Works like [`get_or_insert_with`](Self::get_or_insert_with), but `make` may fail.
    ///
    /// # Errors
    /// The outer error comes from `make`, and leaves the cache unchanged. The inner error means that
    /// the cache refused the new entry.
    #[inline]
    pub fn try_get_or_insert_with<E>(
        &mut self,
        key: K,
        priority: u64,
        make: impl FnOnce() -> Result<V, E>,
    ) -> Result<Result<&mut V, Refused<K, V>>, E> {
        self.fill(self.search(&key), priority, || Ok((key, make()?)))
    }

    /// Works like [`get_or_insert_with`](Self::get_or_insert_with), but takes a borrowed key and clones
    /// it only on a miss.
    ///
    /// # Errors
    /// Returns the key and the new value if the cache is full and no entry may be evicted for them.
    #[inline]
    pub fn get_or_insert_ref_with<Q: Hash + Eq + ToOwned<Owned = K> + ?Sized>(
        &mut self,
        key: &Q,
        priority: u64,
        make: impl FnOnce() -> V,
    ) -> Result<&mut V, Refused<K, V>>
    where
        K: Borrow<Q>,
    {
        let make = || Ok::<V, Infallible>(make());
        let Ok(filled) = self.try_get_or_insert_ref_with(key, priority, make);
        filled
    }

    /// Works like [`try_get_or_insert_with`](Self::try_get_or_insert_with), but takes a borrowed key
    /// and clones it only on a miss.
    ///
    /// # Errors
    /// The outer error comes from `make`, and leaves the cache unchanged. The inner error means that
    /// the cache refused the new entry.
    ///
    /// ```
    /// let mut ports = grimoire_cache::Cache::<String, u16>::new(100);
    /// assert_eq!(*ports.try_get_or_insert_ref_with("80", 0, || "80".parse())??, 80);
    /// assert!(ports.try_get_or_insert_ref_with("web", 0, || "web".parse()).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn try_get_or_insert_ref_with<Q: Hash + Eq + ToOwned<Owned = K> + ?Sized, E>(
        &mut self,
        key: &Q,
        priority: u64,
        make: impl FnOnce() -> Result<V, E>,
    ) -> Result<Result<&mut V, Refused<K, V>>, E>
    where
        K: Borrow<Q>,
    {
        self.fill(self.search(key), priority, || make().map(|value| (key.to_owned(), value)))
    }

    #[inline]
    fn fill<E>(
        &mut self,
        found: Result<Position, Hash32>,
        priority: u64,
        make: impl FnOnce() -> Result<(K, V), E>,
    ) -> Result<Filled<'_, K, V>, E> {
        let hash = match found {
            Ok(position) => return Ok(Ok(self.store.touch(position))),
            Err(hash) => hash,
        };
        let position = self.add(hash, make()?, priority, drop);
        Ok(position.map(|position| self.store.value_mut(position)))
    }

    #[inline]
    fn replace_value(&mut self, position: Position, value: V) -> V {
        core::mem::replace(self.store.touch(position), value)
    }

    /// Inserts a key that is not in the cache. An evicted entry is passed to a closure, because
    /// returning it would copy it through memory even if the caller only drops it.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        hash: Hash32,
        (key, value): (K, V),
        priority: u64,
        evicted: impl FnOnce(Evicted<K, V>),
    ) -> Result<Position, Refused<K, V>> {
        if !self.is_full() {
            return Ok(self.append(hash, (key, value), priority));
        }
        match self.store.evict_for(hash, priority) {
            Ok(vacated @ Vacated { position, .. }) => {
                evicted(vacated.fill((key, value)));
                Ok(position)
            }
            Err(reason) => Err(Refused { key, value, reason }),
        }
    }
}
