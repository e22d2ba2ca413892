//! The storage that all the caches share: the items (keys and values), the hash index and the eviction order.
//!
//! > Invariant: item `i`, address `i` of the index and record `i` of the order belong to the same entry.
//!
//! The items are stored without gaps, so an empty slot of the hash table costs a few bytes however
//! large the values are. This module never calls a hasher or drops an item in the middle of a change,
//! so a panic in the user's code leaves the store consistent.
//!
//! The items, the index and the order each grow incrementally. The *room* is the number of entries for
//! which storage is allocated. It grows by at least an eighth, so all three finish growing before the
//! next growth starts.

use alloc::vec::Vec;

use super::index::{FirstProbe, Hash32, Index};
use super::order::Order;
use super::outcome::{Evicted, Reason};
use super::record::{Position, Records};
use super::stepped::SteppedVec;
use crate::invariant::{Checked, ensure};

/// The maximum number of entries. Both a position and a slot of the index then fit in 32 bits.
pub(super) const MAX_LEN: usize = 1_750_000_000;

/// A clone allocates as much storage as its original, so a clone of a full cache never needs to grow.
#[derive(Clone)]
pub(crate) struct Store<K, V, O = Order> {
    pub(super) items: SteppedVec<(K, V)>,
    pub(super) order: O,
    index: Index,
    /// How many entries fit without an allocation.
    room: usize,
    /// The number of entries for which `reserve` has allocated storage.
    reserved: usize,
}

/// The slot of an evicted entry. Its address and record already belong to the new entry, so the caller
/// must overwrite the item before anything can panic.
pub(crate) struct Vacated<'a, K, V> {
    pub(crate) position: Position,
    pub(crate) item: &'a mut (K, V),
    /// The priority of the evicted entry.
    priority: u64,
}

impl<K, V> Vacated<'_, K, V> {
    #[inline(always)]
    pub(crate) fn fill(self, item: (K, V)) -> Evicted<K, V> {
        let (key, value) = core::mem::replace(self.item, item);
        Evicted { key, value, priority: self.priority }
    }
}

impl<K, V, O: Records> Store<K, V, O> {
    pub(super) fn new() -> Self {
        let (items, order, index) = Default::default();
        Self { items, order, index, room: 0, reserved: 0 }
    }

    /// Returns false while the items are being moved to new storage, so that the caller takes the slow path.
    #[inline(always)]
    fn is_at(&self, position: Position, matches: impl Fn(&K) -> bool) -> bool {
        self.items.at_rest().get(position as usize).is_some_and(|(key, _)| matches(key))
    }

    #[inline(always)]
    pub(crate) fn find(&self, hash: Hash32, matches: impl Fn(&K) -> bool) -> Option<Position> {
        match self.index.table.first_probe(hash) {
            FirstProbe::Likely(position) if self.is_at(position, &matches) => Some(position),
            FirstProbe::Absent => None,
            _ => self.search(hash, matches),
        }
    }

    /// Finds a key and applies `change` to its position. `change` should be an `#[inline(always)]`
    /// closure. The fast path and the slow path each call it, because after a join of the paths it
    /// would have to load and bounds-check the item again.
    #[inline(always)]
    pub(crate) fn find_and<'a, T>(
        &'a mut self,
        hash: Hash32,
        matches: impl Fn(&K) -> bool,
        change: impl FnOnce(&'a mut Self, Position) -> T,
    ) -> Option<T> {
        match self.index.table.first_probe(hash) {
            FirstProbe::Likely(position) if self.is_at(position, &matches) => {
                Some(change(self, position))
            }
            FirstProbe::Absent => None,
            _ => self.search_and(hash, matches, change),
        }
    }

    #[cold]
    #[inline(never)]
    fn search(&self, hash: Hash32, matches: impl Fn(&K) -> bool) -> Option<Position> {
        self.index.table.search(hash, |position| matches(&self.items[position as usize].0))
    }

    #[cold]
    #[inline(never)]
    fn search_and<'a, T>(
        &'a mut self,
        hash: Hash32,
        matches: impl Fn(&K) -> bool,
        change: impl FnOnce(&'a mut Self, Position) -> T,
    ) -> Option<T> {
        self.search(hash, matches).map(|position| change(self, position))
    }

    #[inline]
    pub(crate) fn value(&self, position: Position) -> &V {
        &self.items[position as usize].1
    }

    #[inline]
    pub(crate) fn value_mut(&mut self, position: Position) -> &mut V {
        &mut self.items[position as usize].1
    }

    #[inline]
    pub(super) fn hash(&self, position: Position) -> Hash32 {
        self.index.addresses[position as usize].hash
    }

    /// Adds an entry for a new key, and returns its position. If the storage must grow, it grows
    /// towards the `expected` number of entries.
    #[inline]
    pub(crate) fn push(
        &mut self,
        hash: Hash32,
        item: (K, V),
        record: O::NewRecord,
        expected: impl FnOnce() -> usize,
    ) -> Position {
        let len = self.items.len();
        if len == self.room {
            self.grow(expected());
        }
        self.items.push(item);
        self.index.push(hash);
        self.order.push(record);
        len as Position
    }

    /// Puts another entry at a position, and returns the entry that was there.
    #[inline(always)]
    pub(super) fn replace(
        &mut self,
        position: Position,
        hash: Hash32,
        item: (K, V),
        record: O::NewRecord,
    ) -> (K, V) {
        self.order.replace(position, record);
        self.index.replace(position, hash);
        core::mem::replace(&mut self.items[position as usize], item)
    }

    /// Removes an entry, and moves the last entry to its position.
    pub(crate) fn remove(&mut self, position: Position) -> (K, V) {
        self.order.swap_remove(position);
        self.index.swap_remove(position);
        self.items.swap_remove(position as usize)
    }

    /// Clears the index and the order, and keeps their storage. The caller must take or drop the
    /// returned items.
    fn forget(&mut self) -> &mut Vec<(K, V)> {
        self.order.clear();
        self.index.clear();
        self.items.settle()
    }

    pub(super) fn clear(&mut self) {
        self.forget().clear();
    }

    pub(super) fn drain(&mut self) -> Vec<(K, V)> {
        let items = self.forget();
        core::mem::replace(items, Vec::with_capacity(items.capacity()))
    }

    pub(super) fn into_items(mut self) -> Vec<(K, V)> {
        core::mem::take(self.items.settle())
    }

    /// At most doubles the storage, in steps that are chosen to end exactly at the expected number of entries.
    #[cold]
    fn grow(&mut self, expected: usize) {
        assert!(self.room < MAX_LEN, "a cache holds at most {MAX_LEN} entries");
        let mut room = expected.min(MAX_LEN);
        while room > 2 * self.room.max(2) {
            room = room.div_ceil(2);
        }
        self.set_room(self.at_least_a_step(room));
    }

    fn at_least_a_step(&self, room: usize) -> usize {
        room.max(self.room + self.room.div_ceil(8).max(1)).min(MAX_LEN)
    }

    /// Grows the storage to at least `len` entries immediately, not incrementally.
    pub(super) fn grow_to(&mut self, len: usize) {
        assert!(len <= MAX_LEN, "a cache holds at most {MAX_LEN} entries");
        if len > self.room {
            self.set_room(self.at_least_a_step(len));
        }
        self.settle();
    }

    /// Calls `grow_to`, and records the reservation so that `expect_fewer` does not free it.
    pub(super) fn reserve(&mut self, len: usize) {
        self.grow_to(len);
        if len > self.items.len() {
            self.reserved = self.reserved.max(len);
        }
    }

    /// Frees the storage beyond the expected or reserved number of entries, but only if that frees at
    /// least half. So a capacity that is lowered in many small steps does not rebuild the storage at
    /// each step.
    pub(super) fn expect_fewer(&mut self, expected: usize) {
        let expected = expected.max(self.reserved);
        if expected <= self.room / 2 {
            self.shrink_to(expected);
        }
    }

    /// Shrinks the storage to `room` entries, which must be at least the current length.
    pub(super) fn shrink_to(&mut self, room: usize) {
        if room < self.room {
            self.set_room(room);
        }
        self.settle();
        self.reserved = self.reserved.min(room);
    }

    fn set_room(&mut self, room: usize) {
        self.items.set_room(room);
        self.order.set_room(room);
        self.index.set_room(room);
        self.room = room;
    }

    fn settle(&mut self) {
        self.items.settle();
        self.order.settle();
        self.index.settle();
    }

    pub(super) fn check_invariants(&self, hash_of: impl Fn(&K) -> Hash32) -> Checked {
        ensure(self.items.len() <= self.room, "the entries fit the allocated storage")?;
        let hashes = self.items.iter().map(|(key, _)| hash_of(key));
        let kept = self.index.addresses.iter().map(|address| address.hash);
        ensure(hashes.eq(kept), "a record has its key's hash")?;
        self.index.check_invariants()?;
        self.order.check_invariants(self.items.len())
    }
}

/// These methods are for a store whose order has priorities and pins.
impl<K, V> Store<K, V> {
    #[inline]
    pub(crate) fn priority(&self, position: Position) -> u64 {
        self.order.priority(position)
    }

    #[inline]
    pub(crate) fn is_pinned(&self, position: Position) -> bool {
        self.order.is_pinned(position)
    }

    #[inline]
    pub(crate) fn set_pinned(&mut self, position: Position, pinned: bool) {
        self.order.set_pinned(position, pinned);
    }

    /// Records a use of an entry, and returns its value.
    #[inline(always)]
    pub(crate) fn touch(&mut self, position: Position) -> &mut V {
        // The item is indexed first, so that the compiler can reuse the lookup's bounds check.
        let (_, value) = &mut self.items[position as usize];
        self.order.touch(position);
        value
    }

    #[inline]
    pub(super) fn candidate(&self) -> Option<Position> {
        self.order.candidate().map(|(position, _)| position)
    }

    /// Records a use, sets the entry's value and priority, and returns the old value.
    #[inline]
    pub(crate) fn set_value(&mut self, position: Position, value: V, priority: u64) -> V {
        self.order.use_at_priority(position, priority);
        core::mem::replace(self.value_mut(position), value)
    }

    /// Evicts the lowest-ranked entry, and gives its slot to a key that is not in the cache.
    #[inline(always)]
    pub(crate) fn evict_for(
        &mut self,
        hash: Hash32,
        priority: u64,
    ) -> Result<Vacated<'_, K, V>, Reason> {
        let (position, priority) = self.order.evict_for(priority)?;
        self.index.replace(position, hash);
        Ok(Vacated { position, item: &mut self.items[position as usize], priority })
    }
}
