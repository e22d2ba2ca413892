//! The Grimoire that keeps one linked LRU list for each power.

mod lists;

use alloc::string::String;
use alloc::vec::Vec;
use core::hash::BuildHasher;

use hashbrown::HashTable;

use self::lists::{Id, Lists};
use crate::grimoire::check_arguments;
use crate::invariant::ensure;
use crate::methods::grimoire_from_methods;
use crate::name::{Key, with_key};
use crate::{DefaultHashBuilder, Grimoire, Name, Prepared, Refusal, Spell};

/// A [`Grimoire`] that stores its spells in a slab, and links them by index into one LRU list for each power.
///
/// A cast takes O(1) amortised time. It needs one B-tree operation if it empties a list, or if it
/// relinks a bound spell that an eviction took out of its list, and that cost is charged to the earlier
/// call that caused it. Links are 32 bits wide, so storing more than 4,294,967,295 spells panics.
///
/// ```
/// use grimoire_cache::{Grimoire, Slab};
///
/// let mut book = Slab::new(8);
/// book.prepare("frost", 2, 3);
/// assert_eq!(book.cast("frost"), Some(2));
/// ```
#[derive(Clone, Debug)]
pub struct Slab<S = DefaultHashBuilder> {
    /// Finds each node of `lists` that holds a spell, by the spell's name.
    ids: HashTable<Id>,
    lists: Lists,
    capacity: usize,
    hasher: S,
}

impl<S: BuildHasher> Slab<S> {
    /// Works like [`new`](Self::new), but uses the given hasher.
    pub fn with_hasher(capacity: usize, hasher: S) -> Self {
        Self { ids: HashTable::new(), lists: Lists::default(), capacity, hasher }
    }

    #[inline(always)]
    fn find(&self, key: Key<'_>, hash: u64) -> Option<Id> {
        self.ids.find(hash, |&id| key.matches(self.lists.name(id))).copied()
    }

    #[inline(always)]
    fn id_of(&self, name: &str) -> Option<Id> {
        with_key!(name, |key| self.find(key, self.hasher.hash_one(key)))
    }

    // If this function and its callers are not inlined, an eviction is about a quarter slower.
    #[inline(always)]
    fn forget(&mut self, id: Id) -> Name {
        let name = self.lists.remove(id);
        let found = self.ids.find_entry(self.lists.hash(id), |&other| other == id);
        found.expect("a live node is in the table").remove();
        name
    }

    #[inline(always)]
    fn evict_for(&mut self, power: u64) -> Result<Prepared, Refusal> {
        let id = self.lists.candidate().ok_or(Refusal::AllBound)?;
        let spell = self.lists.spell(id);
        if spell.power > power {
            return Err(Refusal::TooWeak);
        }
        Ok(Prepared::Evicted(self.forget(id), spell))
    }

    #[inline]
    fn set_bound(&mut self, name: &str, bound: bool) -> bool {
        self.id_of(name).map(|id| self.lists.set_bound(id, bound)).is_some()
    }

    /// See [`Grimoire::try_prepare`].
    #[inline(always)]
    pub fn try_prepare(
        &mut self,
        name: &str,
        power: u64,
        charges: u64,
    ) -> Result<Prepared, Refusal> {
        with_key!(name, |key| {
            check_arguments(key, power, charges)?;
            let hash = self.hasher.hash_one(key);
            if let Some(id) = self.find(key, hash) {
                self.lists.renew(id, power, charges);
                return Ok(Prepared::Replaced);
            }
            let prepared =
                if self.len() < self.capacity { Prepared::Stored } else { self.evict_for(power)? };
            let id = self.lists.insert(key.to_name(), hash, power, charges);
            self.ids.insert_unique(hash, id, |&id| self.lists.hash(id));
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
        let id = self.id_of(name)?;
        let spell = self.lists.spell(id);
        let charges = spell.charges - 1;
        if charges == 0 {
            self.forget(id);
        } else {
            self.lists.renew(id, spell.power, charges);
        }
        Some(charges)
    }

    /// See [`Grimoire::held`].
    pub fn held(&self) -> Vec<String> {
        Name::sorted(self.ids.iter().map(|&id| self.lists.name(id)))
    }

    /// See [`Grimoire::peek`].
    pub fn peek(&self, name: &str) -> Option<Spell> {
        self.id_of(name).map(|id| self.lists.spell(id))
    }

    /// See [`Grimoire::len`].
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// See [`Grimoire::capacity`].
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// See [`Grimoire::check_invariants`].
    pub fn check_invariants(&self) -> Result<(), &'static str> {
        let live = self.lists.check_invariants(self.capacity)?;
        ensure(live == self.len(), "the table and the lists hold the same spells")
    }
}

grimoire_from_methods!(Slab);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_self_check_sees_damage() {
        let mut book = Slab::new(2);
        book.prepare("ward", 1, 1);
        book.ids.clear();
        assert_eq!(book.check_invariants(), Err("the table and the lists hold the same spells"));
    }
}
