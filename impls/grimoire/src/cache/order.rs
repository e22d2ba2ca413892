//! The order of eviction. It knows entries only by their positions.
//!
//! > Every unpinned record is kept by either the lane or the tree.
//!
//! So the candidate is the lower of the lane's oldest and the tree's root. A record can join the
//! lane only when it is used, since it must be the newest there. One that is unpinned, or given
//! another priority, keeps its age and so goes to the tree.
//!
//! A hit relinks its record at once. Relinking 16 together was no faster, and slower in small caches.

use alloc::collections::BinaryHeap;
use core::cmp::Reverse;

use super::lane::{self, Lane};
use super::outcome::Reason;
use super::record::{Bid, Clock, Keeper, Position, Record, Records};
use super::stepped::Stepped;
use super::tree::{self, Below, Tree};
use crate::invariant::{Checked, ensure};

#[derive(Clone, Default)]
pub(crate) struct Order {
    pub(super) records: Stepped<Record>,
    clock: Clock,
    lane: Lane,
    tree: Tree,
}

/// What an entry comes into the order with.
#[derive(Clone, Copy)]
pub(crate) struct Standing {
    pub(super) priority: u64,
    pub(super) is_pinned: bool,
}

impl Standing {
    #[inline]
    pub(crate) fn unpinned(priority: u64) -> Self {
        Self { priority, is_pinned: false }
    }
}

impl Records for Order {
    type Claim = Standing;

    fn set_room(&mut self, room: usize) {
        self.records.set_room(room);
        self.tree.set_room(&self.records, room);
    }

    fn settle(&mut self) {
        self.records.settle();
        while self.tree.advance(&self.records) {}
    }

    #[inline]
    fn push(&mut self, Standing { priority, is_pinned }: Standing) {
        let position = self.records.len() as Position;
        self.records.push(Record::outside_lane(self.clock.tick(Keeper::Pin), priority));
        if !is_pinned {
            self.enter(position, priority);
        }
        self.tree.advance(&self.records);
    }

    #[inline(always)]
    fn replace(&mut self, position: Position, Standing { priority, is_pinned }: Standing) {
        self.use_at_priority(position, priority);
        if is_pinned {
            self.set_pinned(position, true);
        }
    }

    fn swap_remove(&mut self, position: Position) {
        if self.records[position as usize].stamp.is(Keeper::Lane) {
            self.lane.remove(&mut self.records, position);
        }
        let removed = self.records.swap_remove(position as usize);
        let last = self.records.len() as Position;
        let moved = self.records.get(position as usize).map(|record| record.stamp);
        let moved_is = |keeper| moved.is_some_and(|stamp| stamp.is(keeper));
        if moved_is(Keeper::Lane) {
            self.lane.moved(&mut self.records, position);
        }
        if moved_is(Keeper::Tree) {
            self.tree.mend_after_rise(&self.records, last);
        }
        if moved_is(Keeper::Tree) || removed.stamp.is(Keeper::Tree) {
            self.tree.mend(&self.records, position);
        }
    }

    fn clear(&mut self) {
        self.settle();
        self.records.settle().clear();
        self.tree.clear();
        self.lane = Lane::default();
    }

    fn check_invariants(&self, len: usize) -> Checked {
        ensure(self.records.len() == len, "each entry has a record")?;
        self.lane.check_invariants(&self.records)?;
        self.tree.check_invariants(&self.records)
    }
}

impl Order {
    /// The entry to evict, and its priority.
    #[inline]
    pub(super) fn candidate(&self) -> Option<(Position, u64)> {
        let oldest = self.lane.oldest().map(|oldest| (oldest, self.lane.priority));
        let root = self.tree.bid(0);
        if root.is_none() {
            return oldest;
        }
        let oldest = oldest.filter(|&(at, _)| self.lane_bid(at).rank() < root.rank());
        oldest.or(Some((root.position, root.priority)))
    }

    #[inline]
    fn lane_bid(&self, position: Position) -> Bid {
        let stamp = self.records[position as usize].stamp.0;
        Bid { priority: self.lane.priority, stamp, position }
    }

    #[inline]
    pub(super) fn priority(&self, position: Position) -> u64 {
        let record = &self.records[position as usize];
        if record.stamp.is(Keeper::Lane) { self.lane.priority } else { record.own_priority() }
    }

    /// Records a use.
    #[inline(always)]
    pub(super) fn touch(&mut self, position: Position) {
        let records = self.records.at_rest_mut();
        match records.get_mut(position as usize) {
            Some(record) if record.stamp.is(Keeper::Lane) => {
                record.stamp = self.clock.tick(Keeper::Lane);
                self.lane.renew(records, position);
            }
            _ => self.touch_slowly(position),
        }
    }

    #[cold]
    fn touch_slowly(&mut self, position: Position) {
        let priority = self.priority(position);
        let record = &mut self.records[position as usize];
        if record.stamp.is(Keeper::Pin) {
            record.stamp = self.clock.tick(Keeper::Pin);
        } else if self.lane.takes(priority) {
            self.enter(position, priority);
        } else {
            record.stamp = self.clock.tick(Keeper::Tree);
            self.tree.mend_after_rise(&self.records, position);
        }
    }

    /// Gives the candidate's record to a new entry. Returns its position and its old priority.
    #[inline(always)]
    pub(super) fn evict_for(&mut self, priority: u64) -> Result<(Position, u64), Reason> {
        // It is one turn of the lane, if the new entry belongs there and the tree has nothing as low.
        if priority == self.lane.priority
            && priority < self.tree.bid(0).priority
            && let Some(position) = self.lane.rotate(self.records.at_rest_mut(), &mut self.clock)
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
                Record::outside_lane(self.clock.tick(Keeper::Pin), priority);
        } else {
            self.enter(position, priority);
        }
    }

    /// As `use_at_priority`, and faster where most uses raise a priority in the tree.
    #[inline]
    pub(super) fn use_and_raise(&mut self, position: Position, priority: u64) {
        match self.records.at_rest_mut().get_mut(position as usize) {
            Some(record) if record.stamp.is(Keeper::Tree) && priority >= record.own_priority() => {
                *record = Record::outside_lane(self.clock.tick(Keeper::Tree), priority);
                self.tree.mend_after_rise(&self.records, position);
            }
            _ => self.use_at_priority(position, priority),
        }
    }

    /// Makes a record the latest used, unpinned and of this priority.
    fn enter(&mut self, position: Position, priority: u64) {
        let old = self.records[position as usize].stamp;
        if old.is(Keeper::Lane) {
            self.lane.remove(&mut self.records, position);
        }
        if self.lane.takes(priority) {
            self.lane.push(&mut self.records, position, self.clock.tick(Keeper::Lane), priority);
            if old.is(Keeper::Tree) {
                self.tree.mend_after_rise(&self.records, position);
            }
            return;
        }
        let stamp = self.clock.tick(Keeper::Tree);
        self.records[position as usize] = Record::outside_lane(stamp, priority);
        self.tree.mend(&self.records, position);
        // Victims come from the lowest priority in use, so the lane should serve that. It is
        // emptied for it a step at a time.
        if let Some(oldest) = self.lane.oldest().filter(|_| priority < self.lane.priority) {
            self.hand_over(oldest, Keeper::Tree, self.lane.priority);
        }
    }

    #[inline]
    pub(super) fn is_pinned(&self, position: Position) -> bool {
        self.records[position as usize].stamp.is(Keeper::Pin)
    }

    /// Not a use.
    #[inline]
    pub(super) fn set_pinned(&mut self, position: Position, pinned: bool) {
        if self.is_pinned(position) != pinned {
            let keeper = if pinned { Keeper::Pin } else { Keeper::Tree };
            self.hand_over(position, keeper, self.priority(position));
        }
    }

    /// Not a use.
    pub(super) fn set_priority(&mut self, position: Position, priority: u64) {
        if self.is_pinned(position) {
            self.hand_over(position, Keeper::Pin, priority);
        } else if self.priority(position) != priority {
            self.hand_over(position, Keeper::Tree, priority);
        }
    }

    /// Changes a record's keeper and priority, but not its age.
    fn hand_over(&mut self, position: Position, keeper: Keeper, priority: u64) {
        let old = self.records[position as usize].stamp;
        if old.is(Keeper::Lane) {
            self.lane.remove(&mut self.records, position);
        }
        self.records[position as usize] = Record::outside_lane(old.with(keeper), priority);
        if old.is(Keeper::Tree) || keeper == Keeper::Tree {
            self.tree.mend(&self.records, position);
        }
    }

    pub(super) fn victims(&self) -> Victims<'_> {
        let mut victims =
            Victims { order: self, lane: self.lane.oldest(), open: BinaryHeap::new() };
        victims.open_node(0);
        victims
    }
}

/// The unpinned positions, in the order in which they would be evicted.
#[derive(Clone)]
pub(super) struct Victims<'a> {
    order: &'a Order,
    lane: Option<Position>,
    /// Parts of the tree that together hold all of its records that are yet to come, by rank.
    open: BinaryHeap<Reverse<(u128, Part)>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Node(usize),
    Record(Position),
}

impl Victims<'_> {
    fn open_node(&mut self, node: usize) {
        let bid = self.order.tree.bid(node);
        if !bid.is_none() {
            self.open.push(Reverse((bid.rank(), Part::Node(node))));
        }
    }
}

impl Iterator for Victims<'_> {
    type Item = Position;

    fn next(&mut self) -> Option<Position> {
        let order @ Order { records, tree, .. } = self.order;
        let in_tree = self.open.peek().map_or(u128::MAX, |lowest| lowest.0.0);
        if let Some(position) = self.lane.filter(|&at| order.lane_bid(at).rank() < in_tree) {
            self.lane = lane::after(records, position);
            return Some(position);
        }
        loop {
            match self.open.pop()?.0.1 {
                Part::Record(position) => return Some(position),
                Part::Node(node) => match tree.below(node, records) {
                    Below::Nodes(nodes) => nodes.for_each(|node| self.open_node(node)),
                    Below::Records(block) => {
                        let kept = block.filter(|&at| records[at].stamp.is(Keeper::Tree));
                        let bids = kept.map(|at| tree::bid(&records[at], at));
                        self.open
                            .extend(bids.map(|b| Reverse((b.rank(), Part::Record(b.position)))));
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

    fn in_lane(cache: &Cache<u64, ()>) -> usize {
        cache.store.order.records.iter().filter(|record| record.stamp.is(Keeper::Lane)).count()
    }

    #[test]
    fn the_lane_comes_to_serve_the_lowest_priority() {
        let mut cache = Cache::new(40);
        (0..10).for_each(|key| drop(cache.offer(key, (), Priority(9))));
        (10..100).for_each(|key| drop(cache.offer(key, (), Priority(1))));
        assert_eq!((cache.store.order.lane.priority, in_lane(&cache)), (1, 30));

        // Neither a stronger entry nor a priority that stays the same takes more from it.
        cache.offer(100, (), Priority(2)).unwrap();
        cache.set_priority(&99, 1);
        cache.unpin(&99);
        assert_eq!(in_lane(&cache), 29);

        // An entry that was pinned is back after its next use.
        assert!(cache.pin(&99) && cache.unpin(&99) && in_lane(&cache) == 28);
        assert!(cache.get(&99).is_some() && in_lane(&cache) == 29);
    }

    #[test]
    fn the_self_check_sees_damage() {
        let damaged = |damage: fn(&mut Order)| {
            let mut cache = Cache::new(40);
            (0..40).for_each(|key| drop(cache.offer(key, (), Priority(key / 20))));
            damage(&mut cache.store.order);
            cache.check_invariants().unwrap_err()
        };
        assert_eq!(
            damaged(|o| o.records[3].stamp.0 += 1),
            "the lane has only the entries that it keeps"
        );
        assert_eq!(damaged(|o| _ = o.records.settle().pop()), "each entry has a record");
        assert_eq!(damaged(|o| o.records[3].older = 7), "links run both ways");
        assert_eq!(
            damaged(|o| o.records[3].stamp = o.records[0].stamp),
            "the lane runs from old to new"
        );
        assert_eq!(damaged(|o| o.records[3].newer = NOWHERE), "the lane knows its newest");
        assert_eq!(
            damaged(|o| o.lane = Lane::default()),
            "the lane has all the entries that it keeps"
        );
        assert_eq!(damaged(|o| o.records[30].older = 0), "a node holds the lowest bid below it");
        assert_eq!(damaged(|o| o.tree = Tree::default()), "every record is under a leaf");
    }
}
