//! A tournament tree that finds the lowest-ranked of the records whose location is `Location::Tree`.
//!
//! > Invariant: a leaf holds the lowest-ranked entry of its block of records, and every other node
//! > holds the lowest-ranked entry among its children.
//!
//! Every change updates the tree immediately, so no work is deferred. Most changes are to a record that
//! is not the lowest in its block before or after the change, and they only read one leaf.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::hint::select_unpredictable;
use core::ops::Range;

use super::record::{Location, Position, Ranked, Record};
use super::stepped::{STEP, SteppedVec, lay_out, with_slack};
use crate::invariant::{Checked, ensure};

const BLOCK: usize = 8;
const CHILDREN: usize = 4;

/// The root is node 0, and the children of node `i` start at `CHILDREN * i + 1`.
#[derive(Clone, Default)]
pub(super) struct Tree {
    nodes: Vec<Ranked>,
    first_leaf: usize,
    successor: Option<Box<Successor>>,
}

/// A tree of another size, which is built one step at each insert. Once its nodes are allocated and
/// initialised, every update of the current tree is applied to it too.
#[derive(Clone)]
struct Successor {
    tree: Tree,
    /// How many records, counted from position 0, have been added to the new tree.
    entered: Option<usize>,
}

/// The child nodes or the records whose minimum a node holds.
pub(super) enum Below {
    Nodes(Range<usize>),
    Records(Range<usize>),
}

impl Tree {
    /// Starts to build a successor for `room` records. `room` must be at least the current number of records.
    pub(super) fn set_room(&mut self, records: &SteppedVec<Record>, room: usize) {
        let first_leaf = with_slack(room).div_ceil(BLOCK).saturating_sub(1).div_ceil(CHILDREN - 1);
        let successor = Successor { tree: Self { first_leaf, ..Self::default() }, entered: None };
        self.successor = (room > 0).then(|| Box::new(successor));
        if room == 0 {
            *self = Self::default();
        }
        self.advance(records);
    }

    /// Builds one more step of the successor, and returns whether there was a successor.
    #[inline]
    pub(super) fn advance(&mut self, records: &SteppedVec<Record>) -> bool {
        let has_entries = !self.winner(0).is_none();
        let Some(Successor { tree, entered }) = self.successor.as_deref_mut() else { return false };
        if lay_out(&mut tree.nodes, CHILDREN * tree.first_leaf + 1, Ranked::NONE) {
            let start = if has_entries { entered.unwrap_or(0) } else { records.len() };
            let end = records.len().min(start + STEP);
            (start..end).for_each(|at| tree.update(records, at as Position));
            *entered = Some(end);
            if end == records.len() {
                *self = core::mem::take(tree);
            }
        }
        true
    }

    #[cold]
    #[inline(never)]
    fn update_successor(&mut self, records: &SteppedVec<Record>, position: Position) {
        if let Some(Successor { tree, entered: Some(_) }) = self.successor.as_deref_mut() {
            tree.update(records, position);
        }
    }

    /// Empties the tree. It must have no successor.
    pub(super) fn clear(&mut self) {
        if !self.winner(0).is_none() {
            self.nodes.fill(Ranked::NONE);
        }
    }

    #[inline]
    pub(super) fn winner(&self, node: usize) -> Ranked {
        *self.nodes.get(node).unwrap_or(&Ranked::NONE)
    }

    #[inline]
    pub(super) fn below(&self, node: usize, records: &SteppedVec<Record>) -> Below {
        match node.checked_sub(self.first_leaf) {
            None => Below::Nodes(CHILDREN * node + 1..CHILDREN * (node + 1) + 1),
            Some(block) => {
                let [start, end] = [block, block + 1].map(|at| records.len().min(at * BLOCK));
                Below::Records(start..end)
            }
        }
    }

    /// Updates the tree after the record at a position was added or removed, or changed its rank or location.
    #[inline]
    pub(super) fn update(&mut self, records: &SteppedVec<Record>, position: Position) {
        let leaf = self.first_leaf + position as usize / BLOCK;
        let (winner, at) = (self.nodes[leaf], position as usize);
        let own = records.get(at).map_or(Ranked::NONE, |record| ranked(record, at));
        if winner.position == position || own.rank() < winner.rank() {
            self.climb(records, leaf, position, own);
        }
        if self.successor.is_some() {
            self.update_successor(records, position);
        }
    }

    /// A faster `update` for a record whose rank can only have risen, or that has left the tree.
    #[inline]
    pub(super) fn update_after_rise(&mut self, records: &SteppedVec<Record>, position: Position) {
        let leaf = self.first_leaf + position as usize / BLOCK;
        if self.nodes[leaf].position == position {
            self.climb(records, leaf, position, Ranked::NONE);
        }
        if self.successor.is_some() {
            self.update_successor(records, position);
        }
    }

    /// Propagates a change from a leaf towards the root. A node that held this position is recomputed
    /// from its children. Any other node is only compared with the lowest entry so far, and if that
    /// node is lower, no node above it can change.
    fn climb(
        &mut self,
        records: &SteppedVec<Record>,
        leaf: usize,
        position: Position,
        own: Ranked,
    ) {
        let had_won = self.nodes[leaf].position == position;
        let (mut node, mut best) = (leaf, if had_won { self.contest(leaf, records) } else { own });
        self.nodes[node] = best;
        while let Some(place) = node.checked_sub(1) {
            node = place / CHILDREN;
            let winner = self.nodes[node];
            if winner.position == position {
                // Only the siblings are loaded, so the loads need not wait for the store to the level below.
                let children = &self.nodes[CHILDREN * node + 1..][..CHILDREN];
                let [a, b, c] = [1, 2, 3].map(|step| children[(place + step) % CHILDREN]);
                best = lower(best, lower(a, lower(b, c)));
            } else if winner.rank() < best.rank() {
                return;
            }
            self.nodes[node] = best;
        }
    }

    #[inline(always)]
    fn contest(&self, node: usize, records: &SteppedVec<Record>) -> Ranked {
        match self.below(node, records) {
            Below::Nodes(nodes) => self.nodes[nodes].iter().copied().fold(Ranked::NONE, lower),
            Below::Records(block) => {
                match records.at_rest().get(block.start..block.start + BLOCK) {
                    // With a constant length, the loop unrolls.
                    Some(whole) => (0..BLOCK)
                        .map(|at| ranked(&whole[at], block.start + at))
                        .fold(Ranked::NONE, lower),
                    None => block.map(|at| ranked(&records[at], at)).fold(Ranked::NONE, lower),
                }
            }
        }
    }

    pub(super) fn check_invariants(&self, records: &SteppedVec<Record>) -> Checked {
        let leaves = self.nodes.len() - self.first_leaf;
        ensure(records.len() <= leaves * BLOCK, "every record is under a leaf")?;
        let is_right = |node: usize| self.nodes[node] == self.contest(node, records);
        ensure((0..self.nodes.len()).all(is_right), "a tree node holds the lowest rank below it")
    }
}

/// This function and `lower` avoid branches, since a branch would be mispredicted for about half of the
/// records.
#[inline]
pub(super) fn ranked(record: &Record, at: usize) -> Ranked {
    let is_kept = record.stamp.is(Location::Tree);
    Ranked {
        priority: select_unpredictable(is_kept, record.own_priority(), Ranked::NONE.priority),
        stamp: select_unpredictable(is_kept, record.stamp.0, Ranked::NONE.stamp),
        position: at as Position,
    }
}

/// Returns `first` on a tie, so a record that is not in the tree never replaces `Ranked::NONE`.
#[inline]
fn lower(first: Ranked, second: Ranked) -> Ranked {
    let wins = second.rank() < first.rank();
    Ranked {
        priority: select_unpredictable(wins, second.priority, first.priority),
        stamp: select_unpredictable(wins, second.stamp, first.stamp),
        position: select_unpredictable(wins, second.position, first.position),
    }
}
