//! The eviction order, by priority and then by recency. It identifies entries only by their positions.
//!
//! > Invariant: every unpinned record is either in the LRU list or in the tournament tree.
//!
//! So the next entry to evict is the list's oldest entry or the tree's root, whichever ranks lower. A
//! record can join the list only when it is used, since it must be the newest there. A record that is
//! unpinned or given another priority keeps the time of its last use, and so goes into the tree.
//!
//! A hit relinks its record immediately. Relinking in batches of 16 was measured to be no faster, and
//! slower in small caches.

use alloc::collections::BinaryHeap;
use core::cmp::Reverse;

use super::lru_list::{self, LruList};
use super::outcome::Reason;
use super::record::{Clock, Location, Position, Ranked, Record, Records};
use super::stepped::SteppedVec;
use super::tree::{self, Below, Tree};
use crate::invariant::{Checked, ensure};

#[derive(Clone, Default)]
pub(crate) struct Order {
    pub(super) records: SteppedVec<Record>,
    clock: Clock,
    list: LruList,
    tree: Tree,
}

/// The priority and pin with which an entry is added to the order.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub(super) priority: u64,
    pub(super) is_pinned: bool,
}

impl Placement {
    #[inline]
    pub(crate) fn unpinned(priority: u64) -> Self {
        Self { priority, is_pinned: false }
    }
}

impl Records for Order {
    type NewRecord = Placement;

    fn set_room(&mut self, room: usize) {
        self.records.set_room(room);
        self.tree.set_room(&self.records, room);
    }

    fn settle(&mut self) {
        self.records.settle();
        while self.tree.advance(&self.records) {}
    }

    #[inline]
    fn push(&mut self, Placement { priority, is_pinned }: Placement) {
        let position = self.records.len() as Position;
        self.records.push(Record::outside_list(self.clock.tick(Location::Pinned), priority));
        if !is_pinned {
            self.enter(position, priority);
        }
        self.tree.advance(&self.records);
    }

    #[inline(always)]
    fn replace(&mut self, position: Position, Placement { priority, is_pinned }: Placement) {
        self.use_at_priority(position, priority);
        if is_pinned {
            self.set_pinned(position, true);
        }
    }

    fn swap_remove(&mut self, position: Position) {
        if self.records[position as usize].stamp.is(Location::List) {
            self.list.remove(&mut self.records, position);
        }
        let removed = self.records.swap_remove(position as usize);
        let last = self.records.len() as Position;
        let moved = self.records.get(position as usize).map(|record| record.stamp);
        let moved_is = |location| moved.is_some_and(|stamp| stamp.is(location));
        if moved_is(Location::List) {
            self.list.moved(&mut self.records, position);
        }
        if moved_is(Location::Tree) {
            self.tree.update_after_rise(&self.records, last);
        }
        if moved_is(Location::Tree) || removed.stamp.is(Location::Tree) {
            self.tree.update(&self.records, position);
        }
    }

    fn clear(&mut self) {
        self.settle();
        self.records.settle().clear();
        self.tree.clear();
        self.list = LruList::default();
    }

    fn check_invariants(&self, len: usize) -> Checked {
        ensure(self.records.len() == len, "each entry has a record")?;
        self.list.check_invariants(&self.records)?;
        self.tree.check_invariants(&self.records)
    }
}

impl Order {
    /// Returns the position and the priority of the next entry to evict.
    #[inline]
    pub(super) fn candidate(&self) -> Option<(Position, u64)> {
        let oldest = self.list.oldest().map(|oldest| (oldest, self.list.priority));
        let root = self.tree.winner(0);
        if root.is_none() {
            return oldest;
        }
        let oldest = oldest.filter(|&(at, _)| self.ranked_in_list(at).rank() < root.rank());
        oldest.or(Some((root.position, root.priority)))
    }

    #[inline]
    fn ranked_in_list(&self, position: Position) -> Ranked {
        let stamp = self.records[position as usize].stamp.0;
        Ranked { priority: self.list.priority, stamp, position }
    }

    #[inline]
    pub(super) fn priority(&self, position: Position) -> u64 {
        let record = &self.records[position as usize];
        if record.stamp.is(Location::List) { self.list.priority } else { record.own_priority() }
    }

    /// Records a use.
    #[inline(always)]
    pub(super) fn touch(&mut self, position: Position) {
        let records = self.records.at_rest_mut();
        match records.get_mut(position as usize) {
            Some(record) if record.stamp.is(Location::List) => {
                record.stamp = self.clock.tick(Location::List);
                self.list.renew(records, position);
            }
            _ => self.touch_slowly(position),
        }
    }

    #[cold]
    fn touch_slowly(&mut self, position: Position) {
        let priority = self.priority(position);
        let record = &mut self.records[position as usize];
        if record.stamp.is(Location::Pinned) {
            record.stamp = self.clock.tick(Location::Pinned);
        } else if self.list.takes(priority) {
            self.enter(position, priority);
        } else {
            record.stamp = self.clock.tick(Location::Tree);
            self.tree.update_after_rise(&self.records, position);
        }
    }

    /// Reuses the record of the next entry to evict for a new entry. Returns the position and the
    /// evicted entry's priority.
    #[inline(always)]
    pub(super) fn evict_for(&mut self, priority: u64) -> Result<(Position, u64), Reason> {
        // Rotating the list is enough if the new entry has the list's priority and every entry in the
        // tree has a higher one.
        if priority == self.list.priority
            && priority < self.tree.winner(0).priority
            && let Some(position) = self.list.rotate(self.records.at_rest_mut(), &mut self.clock)
        {
            return Ok((position, priority));
        }
        self.evict_by_rank(priority)
    }

    #[cold]
    fn evict_by_rank(&mut self, priority: u64) -> Result<(Position, u64), Reason> {
        let (position, lowest) = self.candidate().ok_or(Reason::AllPinned)?;
        if lowest > priority {
            return Err(Reason::PriorityTooLow);
        }
        self.enter(position, priority);
        Ok((position, lowest))
    }

    /// Records a use, after which the entry has this priority.
    #[inline(always)]
    pub(super) fn use_at_priority(&mut self, position: Position, priority: u64) {
        if priority == self.priority(position) {
            self.touch(position);
        } else if self.is_pinned(position) {
            self.records[position as usize] =
                Record::outside_list(self.clock.tick(Location::Pinned), priority);
        } else {
            self.enter(position, priority);
        }
    }

    /// Has the same effect as `use_at_priority`, but is faster if most uses raise the priority of an
    /// entry in the tree.
    #[inline]
    pub(super) fn use_and_raise(&mut self, position: Position, priority: u64) {
        match self.records.at_rest_mut().get_mut(position as usize) {
            Some(record)
                if record.stamp.is(Location::Tree) && priority >= record.own_priority() =>
            {
                *record = Record::outside_list(self.clock.tick(Location::Tree), priority);
                self.tree.update_after_rise(&self.records, position);
            }
            _ => self.use_at_priority(position, priority),
        }
    }

    /// Marks a record as the most recently used, unpins it and sets its priority.
    fn enter(&mut self, position: Position, priority: u64) {
        let old = self.records[position as usize].stamp;
        if old.is(Location::List) {
            self.list.remove(&mut self.records, position);
        }
        if self.list.takes(priority) {
            self.list.push(&mut self.records, position, self.clock.tick(Location::List), priority);
            if old.is(Location::Tree) {
                self.tree.update_after_rise(&self.records, position);
            }
            return;
        }
        let stamp = self.clock.tick(Location::Tree);
        self.records[position as usize] = Record::outside_list(stamp, priority);
        self.tree.update(&self.records, position);
        // Evictions take the lowest priority, so the list should hold that priority. Each call that
        // brings a lower priority moves one list entry to the tree, until the list is empty and can
        // change its priority.
        if let Some(oldest) = self.list.oldest().filter(|_| priority < self.list.priority) {
            self.relocate(oldest, Location::Tree, self.list.priority);
        }
    }

    #[inline]
    pub(super) fn is_pinned(&self, position: Position) -> bool {
        self.records[position as usize].stamp.is(Location::Pinned)
    }

    /// This does not count as a use of the entry.
    #[inline]
    pub(super) fn set_pinned(&mut self, position: Position, pinned: bool) {
        if self.is_pinned(position) != pinned {
            let location = if pinned { Location::Pinned } else { Location::Tree };
            self.relocate(position, location, self.priority(position));
        }
    }

    /// This does not count as a use of the entry.
    pub(super) fn set_priority(&mut self, position: Position, priority: u64) {
        if self.is_pinned(position) {
            self.relocate(position, Location::Pinned, priority);
        } else if self.priority(position) != priority {
            self.relocate(position, Location::Tree, priority);
        }
    }

    /// Changes a record's location and priority, but not the time of its last use.
    fn relocate(&mut self, position: Position, location: Location, priority: u64) {
        let old = self.records[position as usize].stamp;
        if old.is(Location::List) {
            self.list.remove(&mut self.records, position);
        }
        self.records[position as usize] = Record::outside_list(old.with(location), priority);
        if old.is(Location::Tree) || location == Location::Tree {
            self.tree.update(&self.records, position);
        }
    }

    pub(super) fn victims(&self) -> Victims<'_> {
        let mut victims =
            Victims { order: self, list: self.list.oldest(), open: BinaryHeap::new() };
        victims.open_node(0);
        victims
    }
}

/// The unpinned positions, in the order in which they would be evicted.
#[derive(Clone)]
pub(super) struct Victims<'a> {
    order: &'a Order,
    list: Option<Position>,
    /// A min-heap of the subtrees and records of the tree that the iterator has not yet yielded.
    open: BinaryHeap<Reverse<(u128, Part)>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Node(usize),
    Record(Position),
}

impl Victims<'_> {
    fn open_node(&mut self, node: usize) {
        let entry = self.order.tree.winner(node);
        if !entry.is_none() {
            self.open.push(Reverse((entry.rank(), Part::Node(node))));
        }
    }
}

impl Iterator for Victims<'_> {
    type Item = Position;

    fn next(&mut self) -> Option<Position> {
        let order @ Order { records, tree, .. } = self.order;
        let in_tree = self.open.peek().map_or(u128::MAX, |lowest| lowest.0.0);
        if let Some(position) = self.list.filter(|&at| order.ranked_in_list(at).rank() < in_tree) {
            self.list = lru_list::after(records, position);
            return Some(position);
        }
        loop {
            match self.open.pop()?.0.1 {
                Part::Record(position) => return Some(position),
                Part::Node(node) => match tree.below(node, records) {
                    Below::Nodes(nodes) => nodes.for_each(|node| self.open_node(node)),
                    Below::Records(block) => {
                        let kept = block.filter(|&at| records[at].stamp.is(Location::Tree));
                        let entries = kept.map(|at| tree::ranked(&records[at], at));
                        self.open
                            .extend(entries.map(|b| Reverse((b.rank(), Part::Record(b.position)))));
                    }
                },
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cache;
    use crate::cache::Priority;
    use crate::cache::record::NOWHERE;

    fn in_list(cache: &Cache<u64, ()>) -> usize {
        cache.store.order.records.iter().filter(|record| record.stamp.is(Location::List)).count()
    }

    #[test]
    fn the_list_comes_to_hold_the_lowest_priority() {
        let mut cache = Cache::new(40);
        (0..10).for_each(|key| drop(cache.offer(key, (), Priority(9))));
        (10..100).for_each(|key| drop(cache.offer(key, (), Priority(1))));
        assert_eq!((cache.store.order.list.priority, in_list(&cache)), (1, 30));

        // Only the entry that is evicted for key 100 leaves the list. Calls that change nothing move no entry.
        cache.offer(100, (), Priority(2)).unwrap();
        cache.set_priority(&99, 1);
        cache.unpin(&99);
        assert_eq!(in_list(&cache), 29);

        // An entry that was pinned and unpinned rejoins the list at its next use.
        assert!(cache.pin(&99) && cache.unpin(&99) && in_list(&cache) == 28);
        assert!(cache.get(&99).is_some() && in_list(&cache) == 29);
    }

    #[test]
    fn the_self_check_sees_damage() {
        let reports = |damage: fn(&mut Order), invariant| {
            let mut cache = Cache::new(40);
            (0..40).for_each(|key| drop(cache.offer(key, (), Priority(key / 20))));
            damage(&mut cache.store.order);
            assert_eq!(cache.check_invariants(), Err(invariant));
        };
        reports(|o| o.records[3].stamp.0 += 1, "each LRU list entry is marked as listed");
        reports(|o| _ = o.records.settle().pop(), "each entry has a record");
        reports(|o| o.records[3].older = 7, "the LRU list's links agree in both directions");
        reports(|o| o.records[3].stamp = o.records[0].stamp, "the LRU list runs from old to new");
        reports(|o| o.records[3].newer = NOWHERE, "the LRU list ends at its newest entry");
        reports(|o| o.list = LruList::default(), "each entry marked as listed is in the LRU list");
        reports(|o| o.records[30].older = 0, "a tree node holds the lowest rank below it");
        reports(|o| o.tree = Tree::default(), "every record is under a leaf");
    }
}
