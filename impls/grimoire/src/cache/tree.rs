//! A tournament among the records that `Keeper::Tree` keeps.
//!
//! > A leaf holds the lowest bid of its block of records, and every other node the lowest of its
//! > children.
//!
//! It is mended at every change, so no work is left for later. Most changes concern a record
//! that wins nothing, before or after, and cost one look at its leaf.

use alloc::vec;
use alloc::vec::Vec;
use core::hint::select_unpredictable;
use core::ops::Range;

use super::record::{Bid, Keeper, Position, Record};
use crate::invariant::{Checked, ensure};

const BLOCK: usize = 8;
const CHILDREN: usize = 4;

/// The root is node 0, and the children of node `i` start at `CHILDREN * i + 1`.
#[derive(Clone, Default)]
pub(super) struct Tree {
    nodes: Vec<Bid>,
    first_leaf: usize,
}

/// What a node is the lowest of.
pub(super) enum Below {
    Nodes(Range<usize>),
    Records(Range<usize>),
}

impl Tree {
    /// For these records, with leaves for `room`.
    pub(super) fn new(records: &[Record], room: usize) -> Self {
        let Some(more_leaves) = room.div_ceil(BLOCK).checked_sub(1) else { return Self::default() };
        let first_leaf = more_leaves.div_ceil(CHILDREN - 1);
        let mut tree = Self { nodes: vec![Bid::NONE; CHILDREN * first_leaf + 1], first_leaf };
        for node in (0..tree.nodes.len()).rev() {
            tree.nodes[node] = tree.contest(node, records);
        }
        tree
    }

    #[inline]
    pub(super) fn bid(&self, node: usize) -> Bid {
        *self.nodes.get(node).unwrap_or(&Bid::NONE)
    }

    #[inline]
    pub(super) fn below(&self, node: usize, records: &[Record]) -> Below {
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
    pub(super) fn mend(&mut self, records: &[Record], position: Position) {
        let leaf = self.first_leaf + position as usize / BLOCK;
        let (winner, at) = (self.nodes[leaf], position as usize);
        let own = records.get(at).map_or(Bid::NONE, |record| bid(record, at));
        if winner.position == position || own.rank() < winner.rank() {
            self.climb(records, leaf, position, own);
        }
    }

    /// As `mend`, where the rank can only have risen or the record has gone.
    #[inline]
    pub(super) fn mend_after_rise(&mut self, records: &[Record], position: Position) {
        let leaf = self.first_leaf + position as usize / BLOCK;
        if self.nodes[leaf].position == position {
            self.climb(records, leaf, position, Bid::NONE);
        }
    }

    /// Where the position had won, the contest is held again. Elsewhere the best bid so far need
    /// only face the winner, and once it loses nothing above can change.
    fn climb(&mut self, records: &[Record], leaf: usize, position: Position, own: Bid) {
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
    fn contest(&self, node: usize, records: &[Record]) -> Bid {
        match self.below(node, records) {
            Below::Nodes(nodes) => self.nodes[nodes].iter().copied().fold(Bid::NONE, lower),
            Below::Records(block) => match records[block.start..].first_chunk::<BLOCK>() {
                // With a constant length, the loop unrolls.
                Some(whole) => {
                    (0..BLOCK).map(|at| bid(&whole[at], block.start + at)).fold(Bid::NONE, lower)
                }
                None => block.map(|at| bid(&records[at], at)).fold(Bid::NONE, lower),
            },
        }
    }

    pub(super) fn check_invariants(&self, records: &[Record]) -> Checked {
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
