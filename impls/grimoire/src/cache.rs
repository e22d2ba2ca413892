//! General caches with priorities, an LRU tie-break and pinning: [`Cache`] and [`WeightedCache`].
//! [`LearningCache`] and [`GdsfCache`] choose for themselves what to keep, for more hits.
//!
//! # The stored form
//! With the `serde` feature, the first two can be saved, and a restored cache evicts exactly as the
//! original would. The form does not depend on the engine or the hasher, and every later release
//! will read it. In JSON:
//!
//! ```json
//! {"version": 1, "capacity": 2, "entries": [{"key": "a", "value": 7, "priority": 0, "pinned": false}]}
//! ```
//!
//! The fields are in that order, and the entries run from the least recently used to the most. A
//! [`WeightedCache`] has `budget` in place of `capacity`, and `weight` as each entry's last field.
//! `version` is a `u32`, and the other numbers are `u64`. Another version, a repeated key, or more
//! entries than fit is an error.

mod budget;
mod gdsf;
mod index;
mod insert;
mod iter;
mod lane;
mod learning;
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
use self::order::Standing;
pub use self::outcome::{Displaced, Evicted, Inserted, Reason, Refused};
pub(crate) use self::record::Position;
use self::store::Store;
pub(crate) use self::store::Vacated;
pub use self::weighted::{Priorities, WeightedCache};
use crate::DefaultHashBuilder;
use crate::invariant::ensure;

/// A bounded map that evicts the unpinned entry of lowest priority and, among those, the one
/// used longest ago.
///
/// Storing a value is a use, and so is a lookup whose name starts with `get`. Nothing else is.
/// With one priority and no pins, it is a plain LRU cache.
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
/// // The leaf is more recent, but priority comes first.
/// let Inserted::Evicted(old) = pages.offer("other", 30, Priority(1))? else { panic!() };
/// assert_eq!((old.key, old.value), ("leaf", 20));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # With priorities, a full cache can refuse
/// An entry never makes room for one of lower priority, however old it is. [`put`](Self::put) stores
/// at priority 0 and does not tell of a refusal. So use `put` only where no entry has a priority or a
/// pin, and otherwise [`offer`](Self::offer).
///
/// # Costs
/// Costs are for the worst case, not amortised, and count a hash lookup as O(1). What is O(log n)
/// is O(1) in a plain LRU cache. The storage grows in steps, so no insert copies or rehashes all
/// entries. It does ask the allocator for large blocks, and frees the old ones.
/// [`reserve`](Self::reserve) pays for all that ahead.
///
/// Storing more than 1,750,000,000 entries panics.
///
/// As in std's maps, a key must not change its hash or equality while it is held. If one does,
/// answers may be wrong and calls may panic.
#[derive(Clone)]
pub struct Cache<K, V, S = DefaultHashBuilder> {
    pub(crate) store: Store<K, V>,
    capacity: usize,
    hasher: S,
}

impl<K, V> Cache<K, V> {
    /// An empty cache for at most `capacity` entries. O(1): nothing is allocated ahead.
    pub fn new(capacity: usize) -> Self {
        Self::with_hasher(capacity, DefaultHashBuilder::default())
    }
}

impl<K, V, S> Cache<K, V, S> {
    /// As [`new`](Cache::new), with a hasher of your choice.
    pub fn with_hasher(capacity: usize, hasher: S) -> Self {
        Self { store: Store::new(), capacity, hasher }
    }

    /// How many entries are held. O(1).
    pub fn len(&self) -> usize {
        self.store.items.len()
    }

    /// Whether no entry is held. O(1).
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The most entries that can be held. O(1).
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.len() >= self.capacity
    }

    /// The cache must not be full, and the key not held. Returns its position.
    #[inline(never)]
    pub(crate) fn append(&mut self, hash: Hash32, item: (K, V), priority: u64) -> Position {
        self.store.push(hash, item, Standing::unpinned(priority), || self.capacity)
    }
}

impl<K: Hash + Eq, V, S: BuildHasher> Cache<K, V, S> {
    /// The value of a key. A use. O(log n).
    #[inline(always)]
    pub fn get<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.get_mut(key).map(|value| &*value)
    }

    /// The value of a key, to change. A use. O(log n).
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

    /// The value of a key. Not a use. O(1).
    #[inline]
    pub fn peek<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        Some(self.store.value(self.search(key).ok()?))
    }

    /// The value of a key, to change. Not a use. O(1).
    #[inline]
    pub fn peek_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        Some(self.store.value_mut(self.search(key).ok()?))
    }

    /// Whether a key is held. Not a use. O(1).
    #[inline]
    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.search(key).is_ok()
    }

    /// The priority of a key. Not a use. O(1).
    #[inline]
    pub fn priority<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<u64>
    where
        K: Borrow<Q>,
    {
        Some(self.store.priority(self.search(key).ok()?))
    }

    /// Changes an entry's priority, and tells whether it is held. Not a use: among its new equals,
    /// the entry is as old as it was. O(log n).
    #[inline]
    pub fn set_priority<Q: Hash + Eq + ?Sized>(&mut self, key: &Q, priority: u64) -> bool
    where
        K: Borrow<Q>,
    {
        self.search(key).map(|position| self.store.order.set_priority(position, priority)).is_ok()
    }

    /// Whether a key is pinned. Not a use. O(1).
    #[inline]
    pub fn is_pinned<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<bool>
    where
        K: Borrow<Q>,
    {
        Some(self.store.is_pinned(self.search(key).ok()?))
    }

    /// Keeps an entry from being evicted, and tells whether it is held. A pin is a flag, not a
    /// count. Not a use. O(log n).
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

    /// Returns an entry to its old place in the order, and tells whether it is held. Not a use.
    /// O(log n).
    #[inline]
    pub fn unpin<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.search(key).map(|position| self.store.set_pinned(position, false)).is_ok()
    }

    /// Takes an entry out, pinned or not. O(log n).
    #[inline]
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let (key, value) = self.remove_entry(key)?;
        // Before the result is built: what is being returned leaks if a drop panics.
        drop(key);
        Some(value)
    }

    /// As [`remove`](Self::remove), with the key that was stored. O(log n).
    #[inline]
    pub fn remove_entry<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<(K, V)>
    where
        K: Borrow<Q>,
    {
        Some(self.store.remove(self.search(key).ok()?))
    }

    /// Checks the private structure, for tests and fuzzers. O(n).
    ///
    /// # Errors
    /// The invariant that does not hold: a bug here, or a key that changed its hash.
    pub fn check_invariants(&self) -> Result<(), &'static str> {
        ensure(self.len() <= self.capacity, "the entries fit the capacity")?;
        self.store.check_invariants(|key| self.hash(key))
    }

    /// The position of a key, or else its hash.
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

    /// As `hash`. `hash_one` is not inlined for a key of several forms, which then goes through memory.
    #[inline(always)]
    #[allow(clippy::manual_hash_one)]
    pub(crate) fn hash_inline(&self, key: &impl Hash) -> Hash32 {
        let mut state = self.hasher.build_hasher();
        key.hash(&mut state);
        Hash32::new(state.finish())
    }
}
