//! A tournament tree: a bid for each leaf, and the lowest of all at the root.

use alloc::vec::Vec;
use core::hint::select_unpredictable;

use super::table::Slot;
use crate::invariant::{Checked, ensure};

/// The priority and stamp that the entry in a slot had when it was last looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bid {
    pub(super) priority: u64,
    pub(super) stamp: u64,
    pub(super) slot: Slot,
}

impl Bid {
    /// Above every real bid, since no stamp has both flags. Its rank never wins a match.
    pub(super) const NONE: Self = Self { priority: u64::MAX, stamp: u64::MAX, slot: Slot::MAX };

    #[inline(always)]
    pub(super) fn rank(self) -> u128 {
        (u128::from(self.priority) << 64) + u128::from(self.stamp)
    }

    /// Without a branch: which bid is lower is a coin toss.
    #[inline(always)]
    pub(super) fn min(self, other: Self) -> Self {
        let lower = other.rank() < self.rank();
        Self {
            priority: select_unpredictable(lower, other.priority, self.priority),
            stamp: select_unpredictable(lower, other.stamp, self.stamp),
            slot: select_unpredictable(lower, other.slot, self.slot),
        }
    }
}

/// Node `i` holds the lower of nodes `2i` and `2i + 1`. The root is node 1, and the second half
/// of the nodes are the leaves.
#[derive(Clone, Default)]
pub(super) struct Tree {
    nodes: Vec<Bid>,
}

impl Tree {
    pub(super) fn new(leaves: impl ExactSizeIterator<Item = Bid>) -> Self {
        let inner = leaves.len();
        let mut nodes: Vec<Bid> = core::iter::repeat_n(Bid::NONE, inner).chain(leaves).collect();
        for at in (1..inner).rev() {
            nodes[at] = nodes[2 * at].min(nodes[2 * at + 1]);
        }
        Self { nodes }
    }

    #[inline(always)]
    pub(super) fn lowest(&self) -> Bid {
        self.nodes.get(1).copied().unwrap_or(Bid::NONE)
    }

    pub(super) fn leaf(&self, leaf: usize) -> Bid {
        self.nodes[self.node_of(leaf)]
    }

    /// Gives a leaf this bid if it is lower than the one it has.
    #[inline]
    pub(super) fn offer(&mut self, leaf: usize, bid: Bid) {
        let mut at = self.node_of(leaf);
        while at != 0 && bid.rank() < self.nodes[at].rank() {
            self.nodes[at] = bid;
            at /= 2;
        }
    }

    /// Gives a leaf this bid, and replays its matches up to the root.
    #[inline]
    pub(super) fn set(&mut self, leaf: usize, mut bid: Bid) {
        let mut at = self.node_of(leaf);
        while at != 1 {
            self.nodes[at] = bid;
            bid = bid.min(self.nodes[at ^ 1]);
            at /= 2;
        }
        self.nodes[1] = bid;
    }

    #[inline(always)]
    fn node_of(&self, leaf: usize) -> usize {
        self.nodes.len() / 2 + leaf
    }

    pub(super) fn check_invariants(&self) -> Checked {
        let mut inner = 1..self.node_of(0);
        let played =
            inner.all(|at| self.nodes[at] == self.nodes[2 * at].min(self.nodes[2 * at + 1]));
        ensure(played, "a node holds the lower of its children")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_self_check_sees_damage_at_every_inner_node() {
        let tree = Tree::new((0..4).map(|slot| Bid { priority: 1, stamp: slot as u64, slot }));
        assert_eq!(tree.check_invariants(), Ok(()));
        for at in 1..4 {
            let mut damaged = tree.clone();
            damaged.nodes[at] = Bid::NONE;
            assert!(damaged.check_invariants().is_err());
        }
    }
}
