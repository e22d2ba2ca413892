//! The Grimoire that keeps its eviction order in a B-tree.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;
use core::hash::BuildHasher;

use hashbrown::HashTable;

use crate::grimoire::check_arguments;
use crate::invariant::ensure;
use crate::methods::grimoire_from_methods;
use crate::name::with_key;
use crate::{DefaultHashBuilder, Grimoire, Name, Prepared, Refusal, Spell};

/// A [`Grimoire`] made of a hash map and a B-tree. The B-tree orders the unbound spells by power and
/// then by last use.
///
/// Every call that changes a spell is O(log n).
///
/// ```
/// use grimoire_cache::{BTree, Grimoire};
///
/// let mut book = BTree::new(8);
/// book.prepare("frost", 2, 3);
/// assert_eq!(book.cast("frost"), Some(2));
/// ```
#[derive(Clone, Debug)]
pub struct BTree<S = DefaultHashBuilder> {
    entries: HashTable<Entry>,
    /// Holds every unbound spell and no other. Its first element is the next spell to evict.
    unbound: BTreeSet<Rank>,
    capacity: usize,
    clock: u64,
    hasher: S,
}

#[derive(Clone, Debug)]
struct Entry {
    name: Name,
    spell: Spell,
    last_used: u64,
    /// The hash is stored so that the table never calls the hasher, which could panic in the middle of
    /// a change.
    hash: u64,
}

/// A spell's key in the B-tree. The hash and the unique `last_used` identify the entry, so no name is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    power: u64,
    last_used: u64,
    hash: u64,
}

impl Entry {
    #[inline]
    fn rank(&self) -> Rank {
        Rank { power: self.spell.power, last_used: self.last_used, hash: self.hash }
    }

    /// Changes the entry, and updates its place in the B-tree.
    #[inline]
    fn update(&mut self, unbound: &mut BTreeSet<Rank>, change: impl FnOnce(&mut Self)) {
        if !self.spell.bound {
            unbound.remove(&self.rank());
        }
        change(self);
        if !self.spell.bound && self.spell.charges > 0 {
            unbound.insert(self.rank());
        }
    }
}

impl<S: BuildHasher> BTree<S> {
    /// Works like [`new`](Self::new), but uses the given hasher.
    pub fn with_hasher(capacity: usize, hasher: S) -> Self {
        Self { entries: HashTable::new(), unbound: BTreeSet::new(), capacity, clock: 0, hasher }
    }

    fn evict_for(&mut self, power: u64) -> Result<Prepared, Refusal> {
        let candidate = *self.unbound.first().ok_or(Refusal::AllBound)?;
        if candidate.power > power {
            return Err(Refusal::TooWeak);
        }
        self.unbound.pop_first();
        let found = self.entries.find_entry(candidate.hash, |e| e.last_used == candidate.last_used);
        let (old, _) = found.expect("an indexed spell is held").remove();
        Ok(Prepared::Evicted(old.name, old.spell))
    }

    #[inline]
    fn set_bound(&mut self, name: &str, bound: bool) -> bool {
        with_key!(name, |key| {
            let hash = self.hasher.hash_one(key);
            let Some(entry) = self.entries.find_mut(hash, |e| key.matches(&e.name)) else {
                return false;
            };
            if entry.spell.bound != bound {
                entry.update(&mut self.unbound, |entry| entry.spell.bound = bound);
            }
            true
        })
    }

    /// See [`Grimoire::try_prepare`].
    #[inline]
    pub fn try_prepare(
        &mut self,
        name: &str,
        power: u64,
        charges: u64,
    ) -> Result<Prepared, Refusal> {
        with_key!(name, |key| {
            check_arguments(key, power, charges)?;
            let hash = self.hasher.hash_one(key);
            self.clock += 1;
            let (spell, last_used) = (Spell::new(power, charges), self.clock);

            if let Some(entry) = self.entries.find_mut(hash, |e| key.matches(&e.name)) {
                entry.update(&mut self.unbound, |entry| {
                    entry.spell = Spell { bound: entry.spell.bound, ..spell };
                    entry.last_used = last_used;
                });
                return Ok(Prepared::Replaced);
            }
            let prepared =
                if self.len() < self.capacity { Prepared::Stored } else { self.evict_for(power)? };
            let entry = Entry { name: key.to_name(), spell, last_used, hash };
            self.unbound.insert(entry.rank());
            self.entries.insert_unique(hash, entry, |e| e.hash);
            Ok(prepared)
        })
    }

    /// See [`Grimoire::prepare`].
    #[inline]
    pub fn prepare(&mut self, name: &str, power: u64, charges: u64) -> bool {
        self.try_prepare(name, power, charges).is_ok()
    }

    /// See [`Grimoire::cast`].
    #[inline(always)]
    pub fn cast(&mut self, name: &str) -> Option<u64> {
        with_key!(name, |key| {
            let hash = self.hasher.hash_one(key);
            let mut found = self.entries.find_entry(hash, |e| key.matches(&e.name)).ok()?;
            self.clock += 1;
            found.get_mut().update(&mut self.unbound, |entry| {
                entry.spell.charges -= 1;
                entry.last_used = self.clock;
            });
            let charges = found.get().spell.charges;
            if charges == 0 {
                found.remove();
            }
            Some(charges)
        })
    }

    /// See [`Grimoire::held`].
    pub fn held(&self) -> Vec<String> {
        Name::sorted(self.entries.iter().map(|entry| &entry.name))
    }

    /// See [`Grimoire::peek`].
    pub fn peek(&self, name: &str) -> Option<Spell> {
        with_key!(name, |key| {
            let entry = self.entries.find(self.hasher.hash_one(key), |e| key.matches(&e.name))?;
            Some(entry.spell)
        })
    }

    /// See [`Grimoire::len`].
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// See [`Grimoire::capacity`].
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// See [`Grimoire::check_invariants`].
    pub fn check_invariants(&self) -> Result<(), &'static str> {
        let unbound = || self.entries.iter().filter(|entry| !entry.spell.bound);
        let indexed = |e: &Entry| self.unbound.contains(&e.rank());
        ensure(unbound().all(indexed), "every unbound spell is indexed")?;
        ensure(unbound().count() == self.unbound.len(), "only unbound spells are indexed")
    }
}

grimoire_from_methods!(BTree);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_self_check_sees_damage() {
        let mut book = BTree::new(2);
        book.prepare("ward", 1, 1);
        book.unbound.clear();
        assert_eq!(book.check_invariants(), Err("every unbound spell is indexed"));
    }
}
