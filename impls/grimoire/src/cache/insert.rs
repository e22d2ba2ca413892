//! The ways into a [`Cache`].

use alloc::borrow::ToOwned;
use core::borrow::Borrow;
use core::convert::Infallible;
use core::hash::{BuildHasher, Hash};

use super::index::Hash32;
use super::record::Position;
use super::{Cache, Evicted, Inserted, Priority, Refused, Vacated};

/// A value, or the entry that the cache did not take.
type Filled<'a, K, V> = Result<&'a mut V, Refused<K, V>>;

impl<K: Hash + Eq, V, S: BuildHasher> Cache<K, V, S> {
    /// Stores a value, and hands back whatever it displaced. A use. O(log n).
    ///
    /// If the key is held, its value and priority are replaced and its pin stays. Otherwise a
    /// full cache evicts its lowest unpinned entry; an equal priority is enough for that.
    ///
    /// # Errors
    /// Hands the key and value back if nothing can be evicted for them.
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
                // Before the result is built: what is being returned leaks if a drop panics.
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

    /// [`offer`](Self::offer) for those with no priorities and no pins: returns the key's old value, and
    /// drops whatever else is displaced. A use. O(log n), and O(1) in a plain LRU cache.
    ///
    /// A new key gets priority 0, and a held one keeps its own. So **in a cache that is full of
    /// higher priorities or pins, a new key is not stored, and nothing tells you.** A held key always
    /// gets its new value.
    ///
    /// ```
    /// let mut cache = grimoire_cache::Cache::new(1);
    /// assert_eq!((cache.put('a', 1), cache.put('a', 2), cache.put('b', 3)), (None, Some(1), None));
    /// assert!(!cache.contains_key(&'a'));
    /// ```
    // Not in a debug build, where each call would add many copies of the value to the caller's stack.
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

    /// As [`put`](Self::put), but returns any pair that is displaced: the key with its old value,
    /// an evicted entry, or the given pair if it was refused.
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

    /// The value of a key, made and inserted if it is not held, with one hash and one lookup.
    /// A use. O(log n).
    ///
    /// A held key keeps its priority. An entry that is evicted is dropped. If `make` panics,
    /// nothing has changed.
    ///
    /// # Errors
    /// Hands the key and the new value back if nothing can be evicted for them.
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

    /// As [`get_or_insert_with`](Self::get_or_insert_with), where making the value can fail.
    ///
    /// # Errors
    /// The outer one is `make`'s, after which nothing has changed. The inner one is a refusal.
    #[inline]
    pub fn try_get_or_insert_with<E>(
        &mut self,
        key: K,
        priority: u64,
        make: impl FnOnce() -> Result<V, E>,
    ) -> Result<Result<&mut V, Refused<K, V>>, E> {
        self.fill(self.search(&key), priority, || Ok((key, make()?)))
    }

    /// As [`get_or_insert_with`](Self::get_or_insert_with), from a borrowed key that is copied
    /// only on a miss.
    ///
    /// # Errors
    /// Hands the key and the new value back if nothing can be evicted for them.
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

    /// As [`try_get_or_insert_with`](Self::try_get_or_insert_with), from a borrowed key that is
    /// copied only on a miss.
    ///
    /// # Errors
    /// The outer one is `make`'s, after which nothing has changed. The inner one is a refusal.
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

    /// The key must not be held. An evicted entry goes to a closure, since as part of the result it
    /// would be copied through memory even to be dropped.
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
