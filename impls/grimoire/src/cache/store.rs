//! The engine: items, their index and their order, kept in step.
//!
//! > Item `i`, the index's address `i` and the order's record `i` are of the same entry.
//!
//! The items are dense, so an empty place costs a few bytes however large the values are.
//! Nothing here calls a hasher or drops an item in the middle of a change, so a panic in a
//! user's code finds the store whole.

use alloc::vec::Vec;

use super::index::{Glance, Hash32, Index, fit};
use super::order::Order;
use super::outcome::{Evicted, Reason};
use super::record::{Keeper, Position};
use crate::invariant::{Checked, ensure};

/// Well within what 32 bits can name, as a position and as a slot of the index.
pub(super) const MAX_LEN: usize = 1_750_000_000;

pub(crate) struct Store<K, V> {
    pub(super) items: Vec<(K, V)>,
    pub(super) order: Order,
    index: Index,
    /// How many entries fit without an allocation.
    room: usize,
    /// The room grows no further. It is at least the capacity.
    most_room: usize,
    pub(super) capacity: usize,
}

/// The place of an evicted entry. Its address and record are already the new entry's, so the item
/// must be overwritten before anything can panic.
pub(crate) struct Vacated<'a, K, V> {
    pub(crate) position: Position,
    pub(crate) item: &'a mut (K, V),
    /// The evicted entry's.
    priority: u64,
}

impl<K, V> Vacated<'_, K, V> {
    #[inline(always)]
    pub(crate) fn fill(self, item: (K, V)) -> Evicted<K, V> {
        let (key, value) = core::mem::replace(self.item, item);
        Evicted { key, value, priority: self.priority }
    }
}

impl<K, V> Store<K, V> {
    pub(super) fn new(capacity: usize) -> Self {
        let (items, order, index) = Default::default();
        Self { items, order, index, room: 0, most_room: capacity, capacity }
    }

    #[inline(always)]
    pub(crate) fn find(&self, hash: Hash32, matches: impl Fn(&K) -> bool) -> Option<Position> {
        match self.index.table.glance(hash) {
            Glance::Likely(position) if matches(&self.items[position as usize].0) => Some(position),
            Glance::Absent => None,
            _ => self.search(hash, matches),
        }
    }

    /// As `find`, followed by a change, which should be a closure that is always inlined. If the two
    /// ways to a position joined before the change, it would have to load and check the item again.
    #[inline(always)]
    pub(crate) fn find_and<'a, T>(
        &'a mut self,
        hash: Hash32,
        matches: impl Fn(&K) -> bool,
        change: impl FnOnce(&'a mut Self, Position) -> T,
    ) -> Option<T> {
        match self.index.table.glance(hash) {
            Glance::Likely(position) if matches(&self.items[position as usize].0) => {
                Some(change(self, position))
            }
            Glance::Absent => None,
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
    pub(crate) fn priority(&self, position: Position) -> u64 {
        self.order.priority(position)
    }

    pub(super) fn hash(&self, position: Position) -> Hash32 {
        self.index.addresses[position as usize].hash
    }

    #[inline]
    pub(crate) fn is_pinned(&self, position: Position) -> bool {
        self.order.records[position as usize].stamp.is(Keeper::Pin)
    }

    #[inline]
    pub(crate) fn set_pinned(&mut self, position: Position, pinned: bool) {
        self.order.set_pinned(position, pinned);
    }

    /// The value. A use.
    #[inline(always)]
    pub(crate) fn touch(&mut self, position: Position) -> &mut V {
        // First, so that it shares the bounds check of the search.
        let (_, value) = &mut self.items[position as usize];
        self.order.touch(position);
        value
    }

    #[inline]
    pub(super) fn candidate(&self) -> Option<Position> {
        self.order.candidate().map(|(position, _)| position)
    }

    /// A use. Returns the old value.
    #[inline]
    pub(crate) fn replace(&mut self, position: Position, value: V, priority: u64) -> V {
        if priority == self.priority(position) {
            self.order.touch(position);
        } else {
            self.order.use_at_priority(position, priority);
        }
        core::mem::replace(self.value_mut(position), value)
    }

    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.items.len() >= self.capacity
    }

    /// Gives the candidate's place to a new entry, whose key must not be held.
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

    /// The key must not be held. Returns its position.
    pub(crate) fn push(&mut self, hash: Hash32, item: (K, V), priority: u64) -> Position {
        let len = self.items.len();
        debug_assert!(len < self.capacity);
        if len == self.room {
            self.reserve(1);
        }
        self.items.push(item);
        self.index.push(hash);
        self.order.push(priority);
        len as Position
    }

    /// The last entry moves to the position.
    pub(crate) fn remove(&mut self, position: Position) -> Evicted<K, V> {
        let priority = self.priority(position);
        self.order.swap_remove(position);
        self.index.swap_remove(position);
        let (key, value) = self.items.swap_remove(position as usize);
        Evicted { key, value, priority }
    }

    #[cold]
    pub(crate) fn reserve(&mut self, additional: usize) {
        let room = self.items.len().saturating_add(additional).min(self.capacity);
        assert!(room <= MAX_LEN, "a cache holds at most {MAX_LEN} entries");
        if room > self.room {
            // At least double, so that many small steps do not each cost O(n).
            self.set_room(
                room.max(self.room.saturating_mul(2)).max(4).min(self.most_room).min(MAX_LEN),
            );
        }
    }

    /// A capacity that moves in small steps must not have the storage rebuilt at each.
    pub(super) fn set_capacity(&mut self, capacity: usize) {
        if capacity <= self.room / 2 {
            self.capacity = capacity;
            self.shrink_to(capacity);
        } else if capacity != self.capacity {
            self.capacity = capacity;
            self.most_room = capacity.max(self.room + self.room / 4);
        }
    }

    /// Room doubles, so storage that was shrunk to fit is not this empty after it next grows.
    pub(super) fn is_mostly_empty(&self) -> bool {
        self.items.len() <= self.room / 4
    }

    pub(super) fn shrink_to(&mut self, room: usize) {
        if room < self.room {
            self.set_room(room);
            self.most_room = self.capacity;
        }
    }

    fn set_room(&mut self, room: usize) {
        fit(&mut self.items, room);
        self.order.set_room(room);
        self.index.set_room(room);
        self.room = room;
    }

    pub(super) fn check_invariants(&self, hash_of: impl Fn(&K) -> Hash32) -> Checked {
        let fit = self.items.len() <= self.room.min(self.capacity);
        ensure(fit, "the entries fit the room and the capacity")?;
        let hashes = self.items.iter().map(|(key, _)| hash_of(key));
        let kept = self.index.addresses.iter().map(|address| address.hash);
        ensure(hashes.eq(kept), "a record has its key's hash")?;
        ensure(self.order.records.len() == self.items.len(), "each entry has a record")?;
        self.index.check_invariants()?;
        self.order.check_invariants()
    }
}

/// A clone has its original's room, so it too allocates nothing once it has been full.
impl<K: Clone, V: Clone> Clone for Store<K, V> {
    fn clone(&self) -> Self {
        let (items, index, order) = (self.items.clone(), self.index.clone(), self.order.clone());
        let mut clone = Self { items, index, order, ..*self };
        fit(&mut clone.items, self.room);
        fit(&mut clone.index.addresses, self.room);
        fit(&mut clone.order.records, self.room);
        clone
    }
}
