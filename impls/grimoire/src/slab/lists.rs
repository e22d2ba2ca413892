//! The nodes of a [`Slab`](super::Slab), and their eviction order.
//!
//! Binding a spell only sets a flag. A bound spell is unlinked when an eviction finds it at the old end
//! of its list, so only one eviction has to skip it. If that spell is later unbound, it goes into the
//! ordered set `released`. It is older than every spell in its list, so it need not be linked back in.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use crate::invariant::ensure;
use crate::{Name, Spell};

pub(super) type Id = u32;
const NONE: Id = Id::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct Lists {
    nodes: Vec<Node>,
    /// The first free node. The other free nodes are chained to it through `newer`.
    free: Option<Id>,
    lists: Vec<List>,
    free_lists: Vec<Id>,
    /// Maps each power to its list, for the lists that are not empty.
    by_power: BTreeMap<u64, Id>,
    /// The `Node::rank` of each unbound spell that is in no list.
    released: BTreeSet<(u64, u64, Id)>,
    clock: u64,
}

#[derive(Clone, Debug)]
struct Node {
    /// `None` while the node is free.
    name: Option<Name>,
    /// The hash is stored so that the table never calls the hasher, which could panic in the middle of
    /// a change.
    hash: u64,
    power: u64,
    charges: u64,
    last_used: u64,
    bound: bool,
    list: Id,
    older: Id,
    newer: Id,
}

#[derive(Clone, Copy, Debug)]
struct List {
    oldest: Id,
    newest: Id,
}

impl Node {
    #[inline]
    fn rank(&self, id: Id) -> (u64, u64, Id) {
        (self.power, self.last_used, id)
    }
}

impl Lists {
    #[inline]
    pub(super) fn name(&self, id: Id) -> &Name {
        self.node(id).name.as_ref().expect("the node is live")
    }

    #[inline]
    pub(super) fn hash(&self, id: Id) -> u64 {
        self.node(id).hash
    }

    #[inline]
    pub(super) fn spell(&self, id: Id) -> Spell {
        let &Node { power, charges, bound, .. } = self.node(id);
        Spell { power, charges, bound }
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, name: Name, hash: u64, power: u64, charges: u64) -> Id {
        let (list, older, newer) = (NONE, NONE, NONE);
        let name = Some(name);
        let node =
            Node { name, hash, power, charges, last_used: 0, bound: false, list, older, newer };
        let id = if let Some(id) = self.free {
            self.free = link(core::mem::replace(self.node_mut(id), node).newer);
            id
        } else {
            let id = Id::try_from(self.nodes.len()).ok().and_then(link);
            self.nodes.push(node);
            id.expect("a Slab holds fewer than 2^32 spells")
        };
        let list = self.list_for(power);
        self.push_newest(id, list);
        id
    }

    /// Records a use of a spell, and sets its power and charges.
    #[inline]
    pub(super) fn renew(&mut self, id: Id, power: u64, charges: u64) {
        let node = self.node_mut(id);
        node.charges = charges;
        let mut list = node.list;
        if list != NONE && node.power == power {
            self.unlink(id);
        } else {
            self.detach(id);
            self.node_mut(id).power = power;
            list = self.list_for(power);
        }
        self.push_newest(id, list);
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, id: Id) -> Name {
        self.detach(id);
        self.node_mut(id).newer = self.free.replace(id).unwrap_or(NONE);
        self.node_mut(id).name.take().expect("the node is live")
    }

    #[inline]
    pub(super) fn set_bound(&mut self, id: Id, bound: bool) {
        let node = &mut self.nodes[id as usize];
        node.bound = bound;
        if node.list == NONE {
            if bound {
                self.released.remove(&node.rank(id));
            } else {
                self.released.insert(node.rank(id));
            }
        }
    }

    #[inline]
    pub(super) fn candidate(&mut self) -> Option<Id> {
        let listed = self.weakest_listed().map(|id| self.node(id).rank(id));
        let ranks = listed.into_iter().chain(self.released.first().copied());
        ranks.min().map(|(_, _, id)| id)
    }

    #[inline]
    fn weakest_listed(&mut self) -> Option<Id> {
        loop {
            let (_, &list) = self.by_power.first_key_value()?;
            let id = self.lists[list as usize].oldest;
            if !self.node(id).bound {
                return Some(id);
            }
            self.detach(id);
        }
    }

    #[inline]
    fn list_for(&mut self, power: u64) -> Id {
        *self.by_power.entry(power).or_insert_with(|| {
            self.free_lists.pop().unwrap_or_else(|| {
                self.lists.push(List { oldest: NONE, newest: NONE });
                (self.lists.len() - 1) as Id
            })
        })
    }

    /// Removes a node from its list, or from `released` if it is in no list.
    #[inline]
    fn detach(&mut self, id: Id) {
        let &Node { list, power, .. } = self.node(id);
        if list == NONE {
            self.released.remove(&self.node(id).rank(id));
            return;
        }
        self.unlink(id);
        self.node_mut(id).list = NONE;
        if self.lists[list as usize].oldest == NONE {
            self.by_power.remove(&power);
            self.free_lists.push(list);
        }
    }

    #[inline]
    fn unlink(&mut self, id: Id) {
        let &Node { list, older, newer, .. } = self.node(id);
        match older {
            NONE => self.lists[list as usize].oldest = newer,
            _ => self.node_mut(older).newer = newer,
        }
        match newer {
            NONE => self.lists[list as usize].newest = older,
            _ => self.node_mut(newer).older = older,
        }
    }

    #[inline]
    fn push_newest(&mut self, id: Id, list: Id) {
        let older = core::mem::replace(&mut self.lists[list as usize].newest, id);
        match older {
            NONE => self.lists[list as usize].oldest = id,
            _ => self.node_mut(older).newer = id,
        }
        self.clock += 1;
        let node = &mut self.nodes[id as usize];
        (node.list, node.older, node.newer, node.last_used) = (list, older, NONE, self.clock);
    }

    #[inline]
    fn node(&self, id: Id) -> &Node {
        &self.nodes[id as usize]
    }

    #[inline]
    fn node_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id as usize]
    }

    /// Follows the `newer` links from `first`. The number of steps is limited, so a cycle cannot hang
    /// the caller.
    fn walk(&self, first: Option<Id>) -> impl Iterator<Item = Id> {
        core::iter::successors(first, |&id| link(self.node(id).newer)).take(self.nodes.len() + 1)
    }

    /// Returns the number of live nodes.
    pub(super) fn check_invariants(&self, capacity: usize) -> Result<usize, &'static str> {
        let mut placed = 0;
        for (&power, &list) in &self.by_power {
            let List { oldest, newest } = self.lists[list as usize];
            ensure(oldest != NONE, "an empty list is freed")?;
            let (mut older, mut last_used) = (NONE, 0);
            for id in self.walk(Some(oldest)) {
                let node = self.node(id);
                let linked = (node.power, node.list, node.older) == (power, list, older);
                ensure(linked, "a node knows its list and its neighbour")?;
                ensure(last_used <= node.last_used, "a list runs from old to new")?;
                (older, last_used, placed) = (id, node.last_used, placed + 1);
            }
            ensure(older == newest, "a list knows its newest node")?;
        }

        let live = || (0..).zip(&self.nodes).filter(|(_, node)| node.name.is_some());
        let mut unbound = 0;
        for (id, node) in live().filter(|(_, node)| node.list == NONE) {
            let released = self.released.contains(&node.rank(id));
            ensure(released != node.bound, "an unlisted spell is bound or released")?;
            (placed, unbound) = (placed + 1, unbound + usize::from(released));
        }
        ensure(unbound == self.released.len(), "only unlisted spells are released")?;
        ensure(placed == live().count(), "every spell has one place")?;
        ensure(placed + self.walk(self.free).count() == self.nodes.len(), "no node is lost")?;
        ensure(self.nodes.len().max(self.lists.len()) <= capacity, "freed storage is reused")?;
        Ok(placed)
    }
}

#[inline]
fn link(id: Id) -> Option<Id> {
    (id != NONE).then_some(id)
}
