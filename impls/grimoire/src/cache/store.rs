//! The engine: items, their index and their order, kept in step.
//!
//! > Item `i` and record `i` are of the same entry, and the index finds `i` by that record's hash.
//!
//! Nothing here calls a hasher or drops an item in the middle of a change, so a panic in a
//! user's code finds the store whole.

use alloc::vec::Vec;

use super::index::{Hash32, Index};
use super::order::Order;
use super::outcome::{Evicted, Reason};
use super::record::{Keeper, Position};
use crate::invariant::{Checked, ensure};

/// A slot's 32 bits can name a place for this many.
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

/// Gives a vector storage for just `room` elements.
pub(super) fn fit<T>(vector: &mut Vec<T>, room: usize) {
    vector.shrink_to(room);
    vector.reserve_exact(room - vector.len());
}

impl<K, V> Store<K, V> {
    pub(super) fn new(capacity: usize) -> Self {
        let (items, order, index) = Default::default();
        Self { items, order, index, room: 0, most_room: capacity, capacity }
    }

    #[inline(always)]
    pub(crate) fn find(&self, hash: Hash32, matches: impl Fn(&K) -> bool) -> Option<Position> {
        self.index.find(hash, move |position| matches(&self.items[position as usize].0))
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
        self.order.records[position as usize].priority
    }

    pub(super) fn hash(&self, position: Position) -> Hash32 {
        self.order.records[position as usize].hash
    }

    #[inline]
    pub(crate) fn is_pinned(&self, position: Position) -> bool {
        self.order.records[position as usize].stamp.is(Keeper::Pin)
    }

    #[inline]
    pub(crate) fn set_pinned(&mut self, position: Position, pinned: bool) {
        self.order.set_pinned(position, pinned);
    }

    /// A use.
    #[inline(always)]
    pub(crate) fn touch(&mut self, position: Position) {
        self.order.touch(position);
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

    /// Where a new entry would go: after the last, or in the candidate's place.
    #[inline]
    pub(crate) fn place_for(&self, priority: u64) -> Result<Position, Reason> {
        if self.items.len() < self.capacity {
            return Ok(self.items.len() as Position);
        }
        let candidate = self.order.candidate().ok_or(Reason::AllPinned)?;
        if self.priority(candidate) > priority {
            Err(Reason::PriorityTooLow)
        } else {
            Ok(candidate)
        }
    }

    /// The position must be the candidate's or the one after the last, and the key must not be held.
    #[inline(always)]
    pub(crate) fn insert(
        &mut self,
        position: Position,
        hash: Hash32,
        item: (K, V),
        priority: u64,
    ) -> Option<Evicted<K, V>> {
        if position as usize >= self.order.records.len() {
            self.push(hash, item, priority);
            return None;
        }
        let (old_item, priority) = self.reuse(position, hash, priority);
        let (key, value) = core::mem::replace(old_item, item);
        Some(Evicted { key, value, priority })
    }

    /// Gives the candidate's place to a new entry. Returns the candidate's priority, and its item,
    /// which the caller must overwrite with no chance of a panic before.
    #[inline(always)]
    pub(crate) fn reuse(
        &mut self,
        position: Position,
        hash: Hash32,
        priority: u64,
    ) -> (&mut (K, V), u64) {
        let record = &mut self.order.records[position as usize];
        debug_assert!(!record.stamp.is(Keeper::Pin) && record.priority <= priority);
        let old_priority = record.priority;
        self.index.remove(record.hash, record.slot);
        (record.hash, record.slot) = (hash, self.index.insert(hash, position));
        self.order.reuse(position, priority);
        (&mut self.items[position as usize], old_priority)
    }

    pub(crate) fn push(&mut self, hash: Hash32, item: (K, V), priority: u64) {
        let len = self.items.len();
        debug_assert!(len < self.capacity);
        if len == self.room {
            self.reserve(1);
        }
        self.items.push(item);
        self.order.push(hash, self.index.insert(hash, len as Position), priority);
    }

    /// The last entry moves to the position.
    pub(crate) fn remove(&mut self, position: Position) -> Evicted<K, V> {
        let record = self.order.swap_remove(position);
        self.index.remove(record.hash, record.slot);
        if let Some(moved) = self.order.records.get(position as usize) {
            self.index.repoint(moved.slot, position);
        }
        let (key, value) = self.items.swap_remove(position as usize);
        Evicted { key, value, priority: record.priority }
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

    pub(super) fn shrink_to(&mut self, room: usize) {
        if room < self.room {
            self.set_room(room);
            self.most_room = self.capacity;
        }
    }

    fn set_room(&mut self, room: usize) {
        fit(&mut self.items, room);
        self.order.set_room(room);
        (self.index, self.room) = (Index::with_room(room), room);
        for (position, record) in (0..).zip(&mut self.order.records) {
            record.slot = self.index.insert(record.hash, position);
        }
    }

    pub(super) fn check_invariants(&self, hash_of: impl Fn(&K) -> Hash32) -> Checked {
        let records = &self.order.records;
        let fit = self.items.len() <= self.room.min(self.capacity);
        ensure(fit, "the entries fit the room and the capacity")?;
        let hashes = self.items.iter().map(|(key, _)| hash_of(key));
        ensure(hashes.eq(records.iter().map(|r| r.hash)), "a record has its key's hash")?;
        self.index.check_invariants(records.iter().map(|record| (record.hash, record.slot)))?;
        self.order.check_invariants()
    }
}

/// A clone has its original's room, so it too allocates nothing once it has been full.
impl<K: Clone, V: Clone> Clone for Store<K, V> {
    fn clone(&self) -> Self {
        let (mut items, mut order) = (self.items.clone(), self.order.clone());
        fit(&mut items, self.room);
        fit(&mut order.records, self.room);
        Self { items, order, index: self.index.clone(), ..*self }
    }
}
