//! The engine: items, their index and their order, kept in step.
//!
//! > Item `i`, the index's address `i` and the order's record `i` are of the same entry.
//!
//! The items are dense, so an empty place costs a few bytes however large the values are.
//! Nothing here calls a hasher or drops an item in the middle of a change, so a panic in a
//! user's code finds the store whole.
//!
//! Each part grows in steps of its own. The room grows by an eighth at least, which leaves them all
//! the time to finish before the next growth.

use alloc::vec::Vec;

use super::index::{Glance, Hash32, Index};
use super::order::Order;
use super::outcome::{Evicted, Reason};
use super::record::{Position, Records};
use super::stepped::Stepped;
use crate::invariant::{Checked, ensure};

/// Well within what 32 bits can name, as a position and as a slot of the index.
pub(super) const MAX_LEN: usize = 1_750_000_000;

/// A clone has its original's room, so it too allocates nothing once it has been full.
#[derive(Clone)]
pub(crate) struct Store<K, V, O = Order> {
    pub(super) items: Stepped<(K, V)>,
    pub(super) order: O,
    index: Index,
    /// How many entries fit without an allocation.
    room: usize,
    /// How many entries `reserve` has paid for.
    reserved: usize,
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

impl<K, V, O: Records> Store<K, V, O> {
    pub(super) fn new() -> Self {
        let (items, order, index) = Default::default();
        Self { items, order, index, room: 0, reserved: 0 }
    }

    /// False during a move, so that the caller takes the slow way.
    #[inline(always)]
    fn is_at(&self, position: Position, matches: impl Fn(&K) -> bool) -> bool {
        self.items.at_rest().get(position as usize).is_some_and(|(key, _)| matches(key))
    }

    #[inline(always)]
    pub(crate) fn find(&self, hash: Hash32, matches: impl Fn(&K) -> bool) -> Option<Position> {
        match self.index.table.glance(hash) {
            Glance::Likely(position) if self.is_at(position, &matches) => Some(position),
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
            Glance::Likely(position) if self.is_at(position, &matches) => {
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
    pub(super) fn hash(&self, position: Position) -> Hash32 {
        self.index.addresses[position as usize].hash
    }

    /// Adds an entry whose key is not held, and returns its position. If the storage must grow, it
    /// aims at the `expected` number of entries.
    #[inline]
    pub(crate) fn push(
        &mut self,
        hash: Hash32,
        item: (K, V),
        claim: O::Claim,
        expected: impl FnOnce() -> usize,
    ) -> Position {
        let len = self.items.len();
        if len == self.room {
            self.grow(expected());
        }
        self.items.push(item);
        self.index.push(hash);
        self.order.push(claim);
        len as Position
    }

    /// Gives a position to another entry, and returns the one that had it.
    #[inline(always)]
    pub(super) fn replace(
        &mut self,
        position: Position,
        hash: Hash32,
        item: (K, V),
        claim: O::Claim,
    ) -> (K, V) {
        self.order.replace(position, claim);
        self.index.replace(position, hash);
        core::mem::replace(&mut self.items[position as usize], item)
    }

    /// The last entry moves to the position.
    pub(crate) fn remove(&mut self, position: Position) -> (K, V) {
        self.order.swap_remove(position);
        self.index.swap_remove(position);
        self.items.swap_remove(position as usize)
    }

    /// Empties all but the items, which the caller must take or drop. The room stays.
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

    /// The room at most doubles, and lands on the expected number if it can.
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

    /// Grows at once, to room for `len` entries.
    pub(super) fn grow_to(&mut self, len: usize) {
        assert!(len <= MAX_LEN, "a cache holds at most {MAX_LEN} entries");
        if len > self.room {
            self.set_room(self.at_least_a_step(len));
        }
        self.settle();
    }

    /// As `grow_to`. If that is room for more entries, `expect_fewer` leaves it.
    pub(super) fn reserve(&mut self, len: usize) {
        self.grow_to(len);
        if len > self.items.len() {
            self.reserved = self.reserved.max(len);
        }
    }

    /// Frees the storage beyond the expected or reserved number of entries, if that is half or more.
    /// So a limit that falls in small steps does not have the storage rebuilt at each.
    pub(super) fn expect_fewer(&mut self, expected: usize) {
        let expected = expected.max(self.reserved);
        if expected <= self.room / 2 {
            self.shrink_to(expected);
        }
    }

    /// No fewer than there are.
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
        ensure(self.items.len() <= self.room, "the entries fit the room")?;
        let hashes = self.items.iter().map(|(key, _)| hash_of(key));
        let kept = self.index.addresses.iter().map(|address| address.hash);
        ensure(hashes.eq(kept), "a record has its key's hash")?;
        self.index.check_invariants()?;
        self.order.check_invariants(self.items.len())
    }
}

/// With priorities and pins.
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
    pub(crate) fn set_value(&mut self, position: Position, value: V, priority: u64) -> V {
        self.order.use_at_priority(position, priority);
        core::mem::replace(self.value_mut(position), value)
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
}
