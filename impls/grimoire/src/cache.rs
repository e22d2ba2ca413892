//! Caches for keys and values of any type. [`Cache`] and [`WeightedCache`] evict by priority and then
//! in LRU order, and let you pin entries. [`LearningCache`] and [`GdsfCache`] rank the entries
//! themselves, to get a higher hit ratio.
//!
//! # The stored form
//! With the `serde` feature, a `Cache` or a `WeightedCache` can be saved, and the restored cache evicts
//! exactly as the original would have. The format does not depend on the cache's internals or on its
//! hasher, and every later release will be able to read it. In JSON it looks like this:
//!
//! ```json
//! {"version": 1, "capacity": 2, "entries": [{"key": "a", "value": 7, "priority": 0, "pinned": false}]}
//! ```
//!
//! The fields are always in that order, and the entries are listed from the least recently used to the
//! most recently used. A [`WeightedCache`] has `budget` in place of `capacity`, and `weight` as each
//! entry's last field. `version` is a `u32`, and the other numbers are `u64`. Restoring fails if the
//! version is unknown, if a key appears twice, or if the entries exceed the capacity or budget.

mod budget;
mod gdsf;
mod index;
mod insert;
mod iter;
mod learning;
mod lru_list;
mod numbers;
mod order;
mod outcome;
mod record;
#[cfg(feature = "serde")]
mod saved;
mod stepped;
mod store;
mod tree;
mod weighted;
mod whole;

use core::borrow::Borrow;
use core::hash::{BuildHasher, Hash, Hasher};

pub use self::budget::BudgetCache;
pub use self::gdsf::{Gdsf, GdsfCache};
pub(crate) use self::index::Hash32;
pub use self::iter::{
    EvictionOrder, IntoIter, Iter, IterMut, WeightedIntoIter, WeightedIter, WeightedIterMut,
};
pub use self::learning::{Learning, LearningCache};
pub use self::numbers::{Cost, Priority, Weight};
use self::order::Placement;
pub use self::outcome::{Displaced, Evicted, Inserted, Reason, Refused};
pub(crate) use self::record::Position;
use self::store::Store;
pub(crate) use self::store::Vacated;
pub use self::weighted::{Priorities, WeightedCache};
use crate::DefaultHashBuilder;
use crate::invariant::ensure;

/// A bounded map that evicts the unpinned entry of lowest priority, and the least recently used among
/// entries of equal priority.
///
/// Storing a value counts as a *use* of the entry, and so does every lookup method whose name starts
/// with `get`. No other method changes how recently an entry was used. If all entries have the same
/// priority and none is pinned, this is a plain LRU cache.
///
/// ```
/// use grimoire_cache::Cache;
/// use grimoire_cache::cache::{Inserted, Priority};
///
/// let mut pages = Cache::new(2);
/// pages.offer("index", 10, Priority(5))?;
/// pages.offer("leaf", 20, Priority(1))?;
/// assert_eq!(pages.get("leaf"), Some(&20));
///
/// // "leaf" was used more recently than "index", but is evicted for its lower priority.
/// let Inserted::Evicted(old) = pages.offer("other", 30, Priority(1))? else { panic!() };
/// assert_eq!((old.key, old.value), ("leaf", 20));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # With priorities, a full cache can refuse an insert
/// An entry is never evicted for a new entry of lower priority, however long it has been unused.
/// [`put`](Self::put) inserts at priority 0 and does not report a refusal. So use `put` only if no
/// entry has a priority or a pin, and use [`offer`](Self::offer) otherwise.
///
/// # Costs
/// The time given for each method is for the worst case, is not amortised, and counts a hash lookup as
/// O(1). A method that is marked O(log n) takes O(1) time in a plain LRU cache. The storage grows
/// incrementally, so no insert copies or rehashes all the entries. An insert may still allocate a large
/// block or free one. [`reserve`](Self::reserve) does all that work in advance.
///
/// Storing more than 1,750,000,000 entries panics.
///
/// As in std's maps, a key's hash and equality must not change while the key is in the cache. If they
/// do, calls may return wrong results or panic.
#[derive(Clone)]
pub struct Cache<K, V, S = DefaultHashBuilder> {
    pub(crate) store: Store<K, V>,
    capacity: usize,
    hasher: S,
}

impl<K, V> Cache<K, V> {
    /// Creates an empty cache for at most `capacity` entries. Nothing is allocated in advance. O(1).
    pub fn new(capacity: usize) -> Self {
        Self::with_hasher(capacity, DefaultHashBuilder::default())
    }
}

impl<K, V, S> Cache<K, V, S> {
    /// Works like [`new`](Self::new), but uses the given hasher.
    pub fn with_hasher(capacity: usize, hasher: S) -> Self {
        Self { store: Store::new(), capacity, hasher }
    }

    /// Returns the number of entries. O(1).
    pub fn len(&self) -> usize {
        self.store.items.len()
    }

    /// Returns whether the cache has no entries. O(1).
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Returns the maximum number of entries. O(1).
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.len() >= self.capacity
    }

    /// Adds an entry and returns its position. The cache must not be full, and must not contain the key.
    #[inline(never)]
    pub(crate) fn append(&mut self, hash: Hash32, item: (K, V), priority: u64) -> Position {
        self.store.push(hash, item, Placement::unpinned(priority), || self.capacity)
    }
}

impl<K: Hash + Eq, V, S: BuildHasher> Cache<K, V, S> {
    /// Returns a key's value. This counts as a use of the entry. O(log n).
    #[inline(always)]
    pub fn get<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.get_mut(key).map(|value| &*value)
    }

    /// Returns a mutable reference to a key's value. This counts as a use of the entry. O(log n).
    #[inline(always)]
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.store.find_and(
            self.hash(key),
            move |held| held.borrow() == key,
            #[inline(always)]
            |store, position| store.touch(position),
        )
    }

    /// Returns a key's value. This does not count as a use of the entry. O(1).
    #[inline]
    pub fn peek<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        Some(self.store.value(self.search(key).ok()?))
    }

    /// Returns a mutable reference to a key's value. This does not count as a use of the entry. O(1).
    #[inline]
    pub fn peek_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        Some(self.store.value_mut(self.search(key).ok()?))
    }

    /// Returns whether the key is in the cache. This does not count as a use of the entry. O(1).
    #[inline]
    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.search(key).is_ok()
    }

    /// Returns a key's priority. This does not count as a use of the entry. O(1).
    #[inline]
    pub fn priority<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<u64>
    where
        K: Borrow<Q>,
    {
        Some(self.store.priority(self.search(key).ok()?))
    }

    /// Changes an entry's priority, and returns whether the key is in the cache. This does not count as
    /// a use, so the entry keeps the time of its last use. O(log n).
    #[inline]
    pub fn set_priority<Q: Hash + Eq + ?Sized>(&mut self, key: &Q, priority: u64) -> bool
    where
        K: Borrow<Q>,
    {
        self.search(key).map(|position| self.store.order.set_priority(position, priority)).is_ok()
    }

    /// Returns whether a key is pinned. This does not count as a use of the entry. O(1).
    #[inline]
    pub fn is_pinned<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<bool>
    where
        K: Borrow<Q>,
    {
        Some(self.store.is_pinned(self.search(key).ok()?))
    }

    /// Protects an entry from eviction, and returns whether the key is in the cache. Pins are not
    /// counted, so one `unpin` undoes any number of `pin` calls. This does not count as a use of the
    /// entry. O(log n).
    ///
    /// ```
    /// # use grimoire_cache::cache::Priority;
    /// use grimoire_cache::Cache;
    ///
    /// let mut cache = Cache::new(1);
    /// assert!(cache.offer("font".to_owned(), (), Priority(0)).is_ok());
    /// assert!(cache.pin("font"));
    /// assert!(cache.offer("map".to_owned(), (), Priority(9)).is_err());
    /// ```
    #[inline]
    pub fn pin<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.search(key).map(|position| self.store.set_pinned(position, true)).is_ok()
    }

    /// Lets a pinned entry be evicted again, and returns whether the key is in the cache. This does not
    /// count as a use, so the entry keeps the time of its last use. O(log n).
    #[inline]
    pub fn unpin<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.search(key).map(|position| self.store.set_pinned(position, false)).is_ok()
    }

    /// Removes an entry, even a pinned one, and returns its value. O(log n).
    #[inline]
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let (key, value) = self.remove_entry(key)?;
        // The key is dropped before the result is built, because a return value leaks if a drop panics.
        drop(key);
        Some(value)
    }

    /// Works like [`remove`](Self::remove), but also returns the stored key. O(log n).
    #[inline]
    pub fn remove_entry<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<(K, V)>
    where
        K: Borrow<Q>,
    {
        Some(self.store.remove(self.search(key).ok()?))
    }

    /// Checks that the internal data structures are consistent, for tests and fuzzers. O(n).
    ///
    /// # Errors
    /// Returns the invariant that is broken. The cause is a bug in this crate, or a key whose hash has changed.
    pub fn check_invariants(&self) -> Result<(), &'static str> {
        ensure(self.len() <= self.capacity, "the entries fit the capacity")?;
        self.store.check_invariants(|key| self.hash(key))
    }

    /// Returns the key's position, or the key's hash if the key is not in the cache.
    #[inline(always)]
    fn search<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Result<Position, Hash32>
    where
        K: Borrow<Q>,
    {
        let hash = self.hash(key);
        self.store.find(hash, move |held| held.borrow() == key).ok_or(hash)
    }

    #[inline(always)]
    fn hash<Q: Hash + ?Sized>(&self, key: &Q) -> Hash32 {
        Hash32::new(self.hasher.hash_one(key))
    }

    /// Gives the same result as `hash`. The compiler does not inline `hash_one` for an enum key, which
    /// would then be passed through memory.
    #[inline(always)]
    #[allow(clippy::manual_hash_one)]
    pub(crate) fn hash_inline(&self, key: &impl Hash) -> Hash32 {
        let mut state = self.hasher.build_hasher();
        key.hash(&mut state);
        Hash32::new(state.finish())
    }
}
