//! A tournament among the records that `Keeper::Tree` keeps.
//!
//! > A leaf holds the lowest bid of its block of records, and every other node the lowest of its
//! > children.
//!
//! It is mended at every change, so no work is left for later. Most changes concern a record
//! that wins nothing, before or after, and cost one look at its leaf.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::hint::select_unpredictable;
use core::ops::Range;

use super::record::{Bid, Keeper, Position, Record};
use super::stepped::{STEP, Stepped, lay_out, with_slack};
use crate::invariant::{Checked, ensure};

const BLOCK: usize = 8;
const CHILDREN: usize = 4;

/// The root is node 0, and the children of node `i` start at `CHILDREN * i + 1`.
#[derive(Clone, Default)]
pub(super) struct Tree {
    nodes: Vec<Bid>,
    first_leaf: usize,
    successor: Option<Box<Successor>>,
}

/// A tree with more room, built a step at each new record. Once its nodes are laid out, it is
/// mended with the tree that serves.
#[derive(Clone)]
struct Successor {
    tree: Tree,
    /// How many of the first records have made their bids.
    entered: Option<usize>,
}

/// What a node is the lowest of.
pub(super) enum Below {
    Nodes(Range<usize>),
    Records(Range<usize>),
}

impl Tree {
    /// Begins a successor for `room` records, no fewer than there are.
    pub(super) fn set_room(&mut self, records: &Stepped<Record>, room: usize) {
        let first_leaf = with_slack(room).div_ceil(BLOCK).saturating_sub(1).div_ceil(CHILDREN - 1);
        let successor = Successor { tree: Self { first_leaf, ..Self::default() }, entered: None };
        self.successor = (room > 0).then(|| Box::new(successor));
        if room == 0 {
            *self = Self::default();
        }
        self.advance(records);
    }

    /// Takes any growth a step further, and tells whether there was any.
    #[inline]
    pub(super) fn advance(&mut self, records: &Stepped<Record>) -> bool {
        let has_bids = !self.bid(0).is_none();
        let Some(Successor { tree, entered }) = self.successor.as_deref_mut() else { return false };
        if lay_out(&mut tree.nodes, CHILDREN * tree.first_leaf + 1, Bid::NONE) {
            let start = if has_bids { entered.unwrap_or(0) } else { records.len() };
            let end = records.len().min(start + STEP);
            (start..end).for_each(|at| tree.mend(records, at as Position));
            *entered = Some(end);
            if end == records.len() {
                *self = core::mem::take(tree);
            }
        }
        true
    }

    #[cold]
    #[inline(never)]
    fn mend_successor(&mut self, records: &Stepped<Record>, position: Position) {
        if let Some(Successor { tree, entered: Some(_) }) = self.successor.as_deref_mut() {
            tree.mend(records, position);
        }
    }

    /// For no records. There must be no successor.
    pub(super) fn clear(&mut self) {
        if !self.bid(0).is_none() {
            self.nodes.fill(Bid::NONE);
        }
    }

    #[inline]
    pub(super) fn bid(&self, node: usize) -> Bid {
        *self.nodes.get(node).unwrap_or(&Bid::NONE)
    }

    #[inline]
    pub(super) fn below(&self, node: usize, records: &Stepped<Record>) -> Below {
        match node.checked_sub(self.first_leaf) {
            None => Below::Nodes(CHILDREN * node + 1..CHILDREN * (node + 1) + 1),
            Some(block) => {
                let [start, end] = [block, block + 1].map(|at| records.len().min(at * BLOCK));
                Below::Records(start..end)
            }
        }
    }

    /// Follows any change at one position: of rank, of keeper, or of whether it has a record.
    #[inline]
    pub(super) fn mend(&mut self, records: &Stepped<Record>, position: Position) {
        let leaf = self.first_leaf + position as usize / BLOCK;
        let (winner, at) = (self.nodes[leaf], position as usize);
        let own = records.get(at).map_or(Bid::NONE, |record| bid(record, at));
        if winner.position == position || own.rank() < winner.rank() {
            self.climb(records, leaf, position, own);
        }
        if self.successor.is_some() {
            self.mend_successor(records, position);
        }
    }

    /// As `mend`, where the rank can only have risen or the record has gone.
    #[inline]
    pub(super) fn mend_after_rise(&mut self, records: &Stepped<Record>, position: Position) {
        let leaf = self.first_leaf + position as usize / BLOCK;
        if self.nodes[leaf].position == position {
            self.climb(records, leaf, position, Bid::NONE);
        }
        if self.successor.is_some() {
            self.mend_successor(records, position);
        }
    }

    /// Where the position had won, the contest is held again. Elsewhere the best bid so far need
    /// only face the winner, and once it loses nothing above can change.
    fn climb(&mut self, records: &Stepped<Record>, leaf: usize, position: Position, own: Bid) {
        let had_won = self.nodes[leaf].position == position;
        let (mut node, mut best) = (leaf, if had_won { self.contest(leaf, records) } else { own });
        self.nodes[node] = best;
        while let Some(place) = node.checked_sub(1) {
            node = place / CHILDREN;
            let winner = self.nodes[node];
            if winner.position == position {
                // Only the siblings are read, so a level need not wait for the one below.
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
    fn contest(&self, node: usize, records: &Stepped<Record>) -> Bid {
        match self.below(node, records) {
            Below::Nodes(nodes) => self.nodes[nodes].iter().copied().fold(Bid::NONE, lower),
            Below::Records(block) => {
                match records.at_rest().get(block.start..block.start + BLOCK) {
                    // With a constant length, the loop unrolls.
                    Some(whole) => (0..BLOCK)
                        .map(|at| bid(&whole[at], block.start + at))
                        .fold(Bid::NONE, lower),
                    None => block.map(|at| bid(&records[at], at)).fold(Bid::NONE, lower),
                }
            }
        }
    }

    pub(super) fn check_invariants(&self, records: &Stepped<Record>) -> Checked {
        let leaves = self.nodes.len() - self.first_leaf;
        ensure(records.len() <= leaves * BLOCK, "every record is under a leaf")?;
        let is_right = |node: usize| self.nodes[node] == self.contest(node, records);
        ensure((0..self.nodes.len()).all(is_right), "a node holds the lowest bid below it")
    }
}

/// This and `lower` have no branch, since one would be guessed wrong at every other record.
#[inline]
pub(super) fn bid(record: &Record, at: usize) -> Bid {
    let is_kept = record.stamp.is(Keeper::Tree);
    Bid {
        priority: select_unpredictable(is_kept, record.own_priority(), Bid::NONE.priority),
        stamp: select_unpredictable(is_kept, record.stamp.0, Bid::NONE.stamp),
        position: at as Position,
    }
}

/// The first, of equals. So a record that bids nothing never displaces `Bid::NONE`.
#[inline]
fn lower(first: Bid, second: Bid) -> Bid {
    let wins = second.rank() < first.rank();
    Bid {
        priority: select_unpredictable(wins, second.priority, first.priority),
        stamp: select_unpredictable(wins, second.stamp, first.stamp),
        position: select_unpredictable(wins, second.position, first.position),
    }
}
