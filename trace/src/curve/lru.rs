//! A fast LRU cache for replays without priorities. Keys are small integers, so they index an array.

use super::stores::Store;

/// The cached keys form a circular doubly linked list, through a sentinel node at the end of `nodes`.
pub(super) struct Lru {
    nodes: Vec<Node>,
    /// What is left of the capacity.
    room: u64,
}

#[derive(Clone, Copy, Default)]
struct Node {
    older: u32,
    newer: u32,
    /// 0 for a key that is not held.
    weight: u64,
}

impl Lru {
    pub(super) fn new(capacity: u64, distinct: usize) -> Self {
        let (mut nodes, end) = (vec![Node::default(); distinct + 1], distinct as u32);
        nodes[distinct] = Node { older: end, newer: end, weight: 0 };
        Self { nodes, room: capacity }
    }

    fn end(&self) -> usize {
        self.nodes.len() - 1
    }

    fn push_newest(&mut self, key: u32, weight: u64) {
        let end = self.end();
        let older = std::mem::replace(&mut self.nodes[end].older, key);
        self.nodes[older as usize].newer = key;
        self.nodes[key as usize] = Node { older, newer: end as u32, weight };
        self.room -= weight;
    }
}

impl Store for Lru {
    #[inline]
    fn find(&mut self, key: u32) -> bool {
        let weight = self.nodes[key as usize].weight;
        if weight > 0 {
            self.remove(key);
            self.push_newest(key, weight);
        }
        weight > 0
    }

    fn holds(&mut self, key: u32) -> bool {
        self.nodes[key as usize].weight > 0
    }

    /// The weight must be from 1 to the capacity.
    #[inline]
    fn insert(&mut self, key: u32, weight: u64, _: u64, mut evicted: impl FnMut(u32)) -> bool {
        self.remove(key);
        while self.room < weight {
            let oldest = self.nodes[self.end()].newer;
            self.remove(oldest);
            evicted(oldest);
        }
        self.push_newest(key, weight);
        true
    }

    #[inline]
    fn remove(&mut self, key: u32) {
        let Node { older, newer, weight } = std::mem::take(&mut self.nodes[key as usize]);
        if weight > 0 {
            self.nodes[older as usize].newer = newer;
            self.nodes[newer as usize].older = older;
            self.room += weight;
        }
    }
}
