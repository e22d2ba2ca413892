//! Three data structures that keep spells in eviction order, so that faults can be planted in each.

use std::collections::BTreeSet;

use super::fault::Fault;

/// Power, last use, and slot.
pub(super) type Rank = (u64, u64, usize);

pub(super) trait Order: Clone + Default + 'static {
    fn new(fault: Option<Fault>) -> Self;
    fn insert(&mut self, rank: Rank);
    fn remove(&mut self, rank: Rank);
    /// The slot of lowest rank.
    fn lowest(&self) -> Option<usize>;
}

#[derive(Clone, Default)]
pub(super) struct Index(BTreeSet<Rank>);

impl Order for Index {
    fn new(_: Option<Fault>) -> Self {
        Self(BTreeSet::new())
    }

    fn insert(&mut self, rank: Rank) {
        self.0.insert(rank);
    }

    fn remove(&mut self, rank: Rank) {
        self.0.remove(&rank);
    }

    fn lowest(&self) -> Option<usize> {
        self.0.first().map(|rank| rank.2)
    }
}

/// A sorted ring. Node 0 is its head, and a slot's node is the next number up.
#[derive(Clone, Default)]
pub(super) struct List {
    fault: Option<Fault>,
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    rank: Rank,
    lower: usize,
    higher: usize,
}

impl Order for List {
    fn new(fault: Option<Fault>) -> Self {
        Self { fault, nodes: vec![Node::default()] }
    }

    fn insert(&mut self, rank: Rank) {
        let at = rank.2 + 1;
        self.nodes.resize(self.nodes.len().max(at + 1), Node::default());
        let walk = std::iter::successors(Some(0), |&node| Some(self.nodes[node].higher)).skip(1);
        // A damaged ring may never lead back to its head.
        let below = walk
            .take(self.nodes.len())
            .take_while(|&node| node != 0 && self.nodes[node].rank < rank);
        let lower = below.last().unwrap_or(0);
        let higher = std::mem::replace(&mut self.nodes[lower].higher, at);
        self.nodes[higher].lower = at;
        self.nodes[at] = Node { rank, lower, higher };
    }

    fn remove(&mut self, rank: Rank) {
        let Node { lower, higher, .. } = self.nodes[rank.2 + 1];
        self.nodes[lower].higher = higher;
        if self.fault != Some(Fault::MissedUnlink) || lower == 0 {
            self.nodes[higher].lower = lower;
        }
    }

    fn lowest(&self) -> Option<usize> {
        self.nodes[0].higher.checked_sub(1)
    }
}

#[derive(Clone, Default)]
pub(super) struct Heap {
    fault: Option<Fault>,
    ranks: Vec<Rank>,
}

impl Heap {
    fn sift_up(&mut self, mut at: usize) {
        while at > 0 && self.ranks[at] < self.ranks[(at - 1) / 2] {
            self.ranks.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
    }

    fn sift_down(&mut self, mut at: usize) {
        let len = self.ranks.len();
        while let Some(child) =
            (2 * at + 1..len.min(2 * at + 3)).min_by_key(|&child| self.ranks[child])
            && self.ranks[child] < self.ranks[at]
        {
            self.ranks.swap(at, child);
            at = child;
        }
    }
}

impl Order for Heap {
    fn new(fault: Option<Fault>) -> Self {
        Self { fault, ranks: Vec::new() }
    }

    fn insert(&mut self, rank: Rank) {
        self.ranks.push(rank);
        self.sift_up(self.ranks.len() - 1);
    }

    fn remove(&mut self, rank: Rank) {
        let at = self.ranks.iter().position(|&other| other == rank).expect("it was inserted");
        self.ranks.swap_remove(at);
        self.sift_down(at);
        if at < self.ranks.len() && self.fault != Some(Fault::HeapSiftsOneWay) {
            self.sift_up(at);
        }
    }

    fn lowest(&self) -> Option<usize> {
        self.ranks.first().map(|rank| rank.2)
    }
}
