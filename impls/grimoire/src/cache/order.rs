//! Finds the entry to evict, without being told of hits.
//!
//! Entries rank by priority, then by stamp. A hit, a pin and a removal can only raise a rank, so
//! an old rank is still a lower bound, and none of them needs to come here. The invariant is:
//!
//! > Every unpinned entry is *covered*, by a ticket in the queue or by the tree's bid for its
//! > group of slots, and the cover ranks no higher than the entry.
//!
//! So if the lowest cover is still true of its entry, that entry is the lowest of all. If not,
//! the cover is mended and the next is tried. Each mending is paid for by the call that outdated
//! the cover, which makes an eviction O(log n), amortised.
//!
//! The tree alone would do. The queue is the O(1) way for entries that arrive at one priority
//! and leave without a hit, as most victims of a plain LRU cache do.

use alloc::collections::VecDeque;
use alloc::vec;
use core::hint::select_unpredictable;

use super::entry::{Clock, Entry, Stamp};
use super::table::{GROUP, LARGE, Slot, Table};
use super::tree::{Bid, Tree};
use crate::invariant::{Checked, ensure};

const PREFETCH_EVERY: usize = 16;
const PREFETCH_AHEAD: usize = 24;

type Entries<K, V> = Table<Entry<K, V>>;

#[derive(Clone)]
pub(super) struct Order {
    clock: Clock,
    /// Oldest first, all issued at `queue_priority`, and no more than the table has room for.
    queue: VecDeque<Ticket>,
    queue_priority: u64,
    until_prefetch: usize,
    /// A leaf for each group of slots.
    tree: Tree,
}

#[derive(Clone, Copy)]
struct Ticket {
    stamp: Stamp,
    slot: Slot,
}

impl Order {
    pub(super) fn new() -> Self {
        let (clock, queue, tree) = Default::default();
        Self { clock, queue, queue_priority: 0, until_prefetch: 0, tree }
    }

    /// Records a use.
    #[inline(always)]
    pub(super) fn touch<K, V>(&mut self, entry: &mut Entry<K, V>) {
        entry.stamp = self.clock.tick().with_pin_of(entry.stamp);
    }

    /// Covers an entry whose rank may have fallen, or that has lost its ticket.
    #[inline]
    pub(super) fn cover<K, V>(&mut self, slot: Slot, entry: &Entry<K, V>) {
        self.tree.offer(slot / GROUP, bid(slot, Some(entry)));
    }

    /// The stamp for an entry about to be inserted, which says whether it will be queued.
    #[inline(always)]
    pub(super) fn stamp_new<K, V>(&mut self, priority: u64, table: &mut Entries<K, V>) -> Stamp {
        if priority != self.queue_priority {
            // The queue serves the lowest priority in use, since that is where victims are.
            if priority > self.queue_priority && !self.queue.is_empty() {
                return self.clock.tick();
            }
            while !self.queue.is_empty() {
                self.retire_ticket(table);
            }
            self.queue_priority = priority;
        }
        if self.queue.len() == table.room() {
            self.retire_ticket(table);
        }
        self.clock.tick().queued()
    }

    #[inline(always)]
    pub(super) fn inserted(&mut self, slot: Slot, priority: u64, stamp: Stamp) {
        if stamp.is_queued() {
            self.queue.push_back(Ticket { stamp, slot });
        } else {
            self.tree.offer(slot / GROUP, Bid { priority, stamp: stamp.bits(), slot });
        }
    }

    /// The slot of the unpinned entry of lowest rank.
    #[inline(always)]
    pub(super) fn lowest<K, V>(&mut self, table: &mut Entries<K, V>) -> Option<Slot> {
        loop {
            let from_tree = self.tree.lowest();
            let from_queue = self.queue.front().map(|&ticket| self.bid_of(ticket));
            match from_queue.filter(|ticket| ticket.rank() < from_tree.rank()) {
                Some(ticket) if is_current(ticket, table) => return Some(ticket.slot),
                Some(_) => self.retire_ticket(table),
                None if from_tree.slot == Bid::NONE.slot => return None,
                None if is_current(from_tree, table) => return Some(from_tree.slot),
                None => self.rescan(from_tree.slot / GROUP, table),
            }
        }
    }

    /// Drops the cover of the entry that `lowest` named and that has now left the table.
    #[inline(always)]
    pub(super) fn evicted<K, V>(&mut self, slot: Slot, stamp: Stamp, table: &Entries<K, V>) {
        if stamp.is_queued() {
            self.queue.pop_front();
            if table.room() >= LARGE {
                match self.until_prefetch.checked_sub(1) {
                    Some(left) => self.until_prefetch = left,
                    None => self.prefetch(table),
                }
            }
        } else {
            self.rescan(slot / GROUP, table);
        }
    }

    /// Covers every entry anew, after they have changed slots.
    pub(super) fn rebuild<K, V>(&mut self, table: &mut Entries<K, V>) {
        for entry in table.slots_mut().iter_mut().flatten() {
            if entry.stamp.is_queued() {
                entry.stamp = entry.stamp.plain();
            }
        }
        self.queue = VecDeque::with_capacity(table.room());
        self.tree = Tree::new((0..table.slots().len() / GROUP).map(|at| group_bid(at, table)));
    }

    /// Takes the oldest ticket out, and hands its entry over to the tree.
    fn retire_ticket<K, V>(&mut self, table: &mut Entries<K, V>) {
        let Some(Ticket { stamp, slot }) = self.queue.pop_front() else { return };
        let Some(entry) = &mut table.slots_mut()[slot] else { return };
        if entry.stamp == stamp {
            entry.stamp = stamp.plain();
        }
        self.cover(slot, entry);
    }

    /// Fetches the next victims together, so that their cache misses overlap.
    #[inline(never)]
    fn prefetch<K, V>(&mut self, table: &Entries<K, V>) {
        self.until_prefetch = PREFETCH_EVERY;
        self.queue.iter().take(PREFETCH_AHEAD).for_each(|ticket| table.prefetch(ticket.slot));
    }

    fn rescan<K, V>(&mut self, group: usize, table: &Entries<K, V>) {
        self.tree.set(group, group_bid(group, table));
    }

    #[inline(always)]
    fn bid_of(&self, Ticket { stamp, slot }: Ticket) -> Bid {
        Bid { priority: self.queue_priority, stamp: stamp.bits(), slot }
    }

    pub(super) fn check_invariants<K, V>(&self, table: &Entries<K, V>) -> Checked {
        self.tree.check_invariants()?;
        ensure(self.queue.len() <= table.room(), "the queue is no longer than the table's room")?;
        let stamps = self.queue.iter().map(|ticket| ticket.stamp.bits());
        ensure(stamps.is_sorted(), "the queue runs from old to new")?;

        let mut tickets = vec![Bid::NONE; table.slots().len()];
        for &ticket in &self.queue {
            tickets[ticket.slot] = self.bid_of(ticket);
        }
        for ((slot, entry), ticket) in table.slots().iter().enumerate().zip(tickets) {
            let Some(entry) = entry else { continue };
            if entry.stamp.is_queued() {
                let exact = Bid { priority: entry.priority, stamp: entry.stamp.bits(), slot };
                ensure(ticket == exact, "a queued entry has its ticket")?;
            }
            let cover = ticket.min(self.tree.leaf(slot / GROUP));
            ensure(cover.rank() <= bid(slot, Some(entry)).rank(), "an unpinned entry is covered")?;
        }
        Ok(())
    }
}

/// What a slot bids in the tree: nothing if it is vacant, pinned or queued. Without a branch,
/// since a rescan would guess wrong at every other slot.
#[inline(always)]
fn bid<K, V>(slot: Slot, entry: Option<&Entry<K, V>>) -> Bid {
    let stamp = entry.map_or(0, |entry| entry.stamp.bits());
    let priority = entry.map_or(&0, |entry| &entry.priority);
    let bids = Stamp::is_plain(stamp);
    Bid {
        priority: *select_unpredictable(bids, priority, &Bid::NONE.priority),
        stamp: select_unpredictable(bids, stamp, Bid::NONE.stamp),
        slot,
    }
}

#[inline(always)]
fn group_bid<K, V>(group: usize, table: &Entries<K, V>) -> Bid {
    let first = group * GROUP;
    let slots = (first..).zip(&table.slots()[first..][..GROUP]);
    slots.fold(Bid::NONE, |lowest, (slot, entry)| lowest.min(bid(slot, entry.as_ref())))
}

/// A change of priority is a use, so the stamp alone tells whether a bid is still true.
#[inline(always)]
fn is_current<K, V>(bid: Bid, table: &Entries<K, V>) -> bool {
    table.slots()[bid.slot].as_ref().is_some_and(|entry| entry.stamp.bits() == bid.stamp)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cache;

    /// Full, and with its table at its final size.
    fn churned(priority_of: fn(u64) -> u64) -> Cache<u64, ()> {
        let mut cache = Cache::new(40);
        (0..100).for_each(|key| drop(cache.insert(key, (), priority_of(key))));
        cache
    }

    #[test]
    fn the_queue_serves_new_entries_of_the_lowest_priority() {
        let mut cache = churned(|_| 5);
        assert_eq!(
            (cache.order.queue.len(), cache.order.tree.lowest().rank()),
            (40, Bid::NONE.rank())
        );
        for (key, priority, queue) in [(100, 6, (5, 39)), (101, 4, (4, 1)), (102, 5, (4, 1))] {
            cache.remove(&(key - 10));
            cache.insert(key, (), priority).unwrap();
            let queued =
                cache.table.slots().iter().flatten().filter(|entry| entry.stamp.is_queued());
            assert_eq!((cache.order.queue_priority, queued.count()), queue);
        }
    }

    #[test]
    fn the_self_check_sees_damage() {
        let mut cache = churned(|_| 1);
        cache.order.queue.pop_back();
        assert_eq!(cache.check_invariants(), Err("a queued entry has its ticket"));

        let mut cache = churned(|key| key);
        let leaves = cache.table.slots().len() / GROUP;
        cache.order.tree = Tree::new(core::iter::repeat_n(Bid::NONE, leaves));
        assert_eq!(cache.check_invariants(), Err("an unpinned entry is covered"));
    }
}
