//! A general cache with priorities, an LRU tie-break and pinning. See [`Cache`].

mod entry;
mod iter;
mod order;
mod outcome;
mod table;
mod tree;

use core::borrow::Borrow;
use core::fmt;
use core::hash::{BuildHasher, Hash};

use self::entry::Entry;
pub use self::iter::Iter;
use self::order::Order;
pub use self::outcome::{Evicted, Inserted, Reason, Refused};
pub(crate) use self::table::Slot;
use self::table::Table;
use crate::DefaultHashBuilder;
use crate::invariant::ensure;

/// A bounded map that evicts the unpinned entry of lowest priority and, among those, the one
/// used longest ago.
///
/// A successful [`insert`](Self::insert), [`get`](Self::get) and [`get_mut`](Self::get_mut) are
/// uses. Nothing else is. With one priority and no pins, it is a plain LRU cache.
///
/// ```
/// use grimoire_cache::{Cache, cache::Inserted};
///
/// let mut pages = Cache::new(2);
/// pages.insert("index", 10, 5)?;
/// pages.insert("leaf", 20, 1)?;
/// assert_eq!(pages.get("leaf"), Some(&20));
///
/// // The leaf is more recent, but priority comes first.
/// let Inserted::Evicted(old) = pages.insert("other", 30, 1)? else { panic!() };
/// assert_eq!((old.key, old.value), ("leaf", 20));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Pauses
/// Costs are amortised. Two kinds of insert take longer than the rest: one that doubles the
/// table while the cache is still filling, and the first eviction after a long run of hits,
/// which does the ordering that those hits put off. Each can touch every entry once.
///
/// As in std's maps, a key must not change its hash or equality while it is held. If one does,
/// answers may be wrong and calls may panic.
#[derive(Clone)]
pub struct Cache<K, V, S = DefaultHashBuilder> {
    table: Table<Entry<K, V>>,
    order: Order,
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
        Self { table: Table::with_room(0), order: Order::new(), capacity, hasher }
    }

    /// How many entries are held. O(1).
    pub fn len(&self) -> usize {
        self.table.len()
    }

    /// Whether no entry is held. O(1).
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The most entries that can be held. O(1).
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Drops every entry, pinned or not, and frees the memory. O(n).
    pub fn clear(&mut self) {
        self.order = Order::new();
        self.table = Table::with_room(0);
    }

    /// Every key and value, in no particular order. Not a use. A whole pass is linear in the
    /// most entries ever held.
    pub fn iter(&self) -> Iter<'_, K, V> {
        Iter::new(&self.table)
    }
}

impl<K: Hash + Eq, V, S: BuildHasher> Cache<K, V, S> {
    /// Stores a value, and hands back whatever it displaced. O(log n).
    ///
    /// If the key is held, its value and priority are replaced and its pin stays. Otherwise a
    /// full cache evicts its lowest unpinned entry; an equal priority is enough for that.
    ///
    /// # Errors
    /// Hands the key and value back if nothing can be evicted for them.
    ///
    /// ```
    /// use grimoire_cache::{Cache, cache::{Inserted, Reason}};
    ///
    /// let mut cache = Cache::new(1);
    /// assert_eq!(cache.insert('a', 1, 5), Ok(Inserted::Stored));
    /// assert_eq!(cache.insert('a', 2, 5), Ok(Inserted::Replaced(1)));
    /// assert_eq!(cache.insert('b', 3, 4).unwrap_err().reason, Reason::PriorityTooLow);
    /// ```
    #[inline]
    pub fn insert(
        &mut self,
        key: K,
        value: V,
        priority: u64,
    ) -> Result<Inserted<K, V>, Refused<K, V>> {
        let hash = self.hash(&key);
        if let Some(slot) = self.find(hash, |held| *held == key) {
            return Ok(Inserted::Replaced(self.replace_at(slot, value, priority)));
        }
        match self.make_room(priority) {
            Ok(evicted) => {
                self.insert_new(hash, key, value, priority);
                Ok(evicted.map_or(Inserted::Stored, Inserted::Evicted))
            }
            Err(reason) => Err(Refused { key, value, reason }),
        }
    }

    /// The value of a key. A use. O(1).
    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.get_mut(key).map(|value| &*value)
    }

    /// The value of a key, to change. A use. O(1).
    #[inline]
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.slot_of(key).map(|slot| self.use_at(slot))
    }

    /// The value of a key. Not a use. O(1).
    #[inline]
    pub fn peek<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.slot_of(key).map(|slot| &self.entry_at(slot).value)
    }

    /// Keeps an entry from being evicted, and tells whether it is held. A pin is a flag, not a
    /// count. Not a use. O(1).
    ///
    /// ```
    /// use grimoire_cache::Cache;
    ///
    /// let mut cache = Cache::new(1);
    /// assert!(cache.insert("font".to_owned(), (), 0).is_ok());
    /// assert!(cache.pin("font"));
    /// assert!(cache.insert("map".to_owned(), (), 9).is_err());
    /// ```
    #[inline]
    pub fn pin<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.slot_of(key).map(|slot| self.pin_at(slot)).is_some()
    }

    /// Returns an entry to its old place in the order, and tells whether it is held. Not a use.
    /// O(log n).
    #[inline]
    pub fn unpin<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.slot_of(key).map(|slot| self.unpin_at(slot)).is_some()
    }

    /// Takes an entry out, pinned or not. O(1).
    #[inline]
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.slot_of(key).map(|slot| self.remove_at(slot).value)
    }

    /// Checks the private structure, for tests and fuzzers. O(n).
    ///
    /// # Errors
    /// The invariant that does not hold: a bug here, or a key that changed its hash.
    pub fn check_invariants(&self) -> Result<(), &'static str> {
        ensure(self.table.room() <= self.capacity, "the table grows no further than the capacity")?;
        self.table.check_invariants(|entry| self.hash(&entry.key))?;
        self.order.check_invariants(&self.table)
    }

    #[inline]
    fn slot_of<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<Slot>
    where
        K: Borrow<Q>,
    {
        self.find(self.hash(key), |held| held.borrow() == key)
    }
}

/// The steps that the public methods are made of. `Tournament` composes them too, so that it
/// looks a name up once for each call and builds a key only to store it.
impl<K: Hash, V, S: BuildHasher> Cache<K, V, S> {
    #[inline(always)]
    pub(crate) fn hash<Q: Hash + ?Sized>(&self, key: &Q) -> u64 {
        self.hasher.hash_one(key)
    }

    #[inline(always)]
    pub(crate) fn find(&self, hash: u64, matches: impl Fn(&K) -> bool) -> Option<Slot> {
        self.table.find(hash, move |entry| matches(&entry.key))
    }

    #[inline]
    pub(crate) fn entry_at(&self, slot: Slot) -> &Entry<K, V> {
        &self.table[slot]
    }

    #[inline(always)]
    pub(crate) fn use_at(&mut self, slot: Slot) -> &mut V {
        let entry = &mut self.table[slot];
        self.order.touch(entry);
        &mut entry.value
    }

    #[inline]
    pub(crate) fn replace_at(&mut self, slot: Slot, value: V, priority: u64) -> V {
        let entry = &mut self.table[slot];
        entry.priority = priority;
        self.order.touch(entry);
        self.order.cover(slot, entry);
        core::mem::replace(&mut entry.value, value)
    }

    #[inline]
    pub(crate) fn pin_at(&mut self, slot: Slot) {
        let entry = &mut self.table[slot];
        entry.stamp = entry.stamp.pinned();
    }

    #[inline]
    pub(crate) fn unpin_at(&mut self, slot: Slot) {
        let entry = &mut self.table[slot];
        if entry.stamp.is_pinned() {
            entry.stamp = entry.stamp.plain();
            self.order.cover(slot, entry);
        }
    }

    #[inline(always)]
    pub(crate) fn remove_at(&mut self, slot: Slot) -> Entry<K, V> {
        let hash = self.hash(&self.table[slot].key);
        self.table.remove(slot, hash)
    }

    /// Makes room for one new entry, by growing or else by evicting.
    #[inline(always)]
    pub(crate) fn make_room(&mut self, priority: u64) -> Result<Option<Evicted<K, V>>, Reason> {
        if self.len() < self.capacity {
            if self.len() == self.table.room() {
                self.grow();
            }
            return Ok(None);
        }
        let slot = self.order.lowest(&mut self.table).ok_or(Reason::AllPinned)?;
        if self.table[slot].priority > priority {
            return Err(Reason::PriorityTooLow);
        }
        let Entry { key, value, priority, stamp } = self.remove_at(slot);
        self.order.evicted(slot, stamp, &self.table);
        Ok(Some(Evicted { key, value, priority }))
    }

    /// There must be room, and the key must not be held.
    #[inline(always)]
    pub(crate) fn insert_new(&mut self, hash: u64, key: K, value: V, priority: u64) {
        let stamp = self.order.stamp_new(priority, &mut self.table);
        let slot = self.table.insert(hash, Entry { key, value, priority, stamp });
        self.order.inserted(slot, priority, stamp);
    }

    #[cold]
    fn grow(&mut self) {
        let room = self.len().saturating_mul(2).max(4).min(self.capacity);
        self.table.grow(room, |entry| self.hasher.hash_one(&entry.key));
        self.order.rebuild(&mut self.table);
    }
}

impl<K: fmt::Debug, V: fmt::Debug, S> fmt::Debug for Cache<K, V, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

impl<'a, K, V, S> IntoIterator for &'a Cache<K, V, S> {
    type Item = (&'a K, &'a V);
    type IntoIter = Iter<'a, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
