//! The Grimoire that scans a vector. It is the reference model for the other implementations.

use alloc::string::String;
use alloc::vec::Vec;

use crate::grimoire::check_arguments;
use crate::invariant::ensure;
use crate::name::{Key, with_key};
use crate::{Grimoire, Name, Prepared, Refusal, Spell};

/// A [`Grimoire`] that keeps its spells in a vector and scans it. It is the simplest implementation of
/// the rules.
///
/// The other implementations are checked against this one. Every call on a spell is O(n).
///
/// ```
/// use grimoire_cache::{Grimoire, Linear};
///
/// let mut book = Linear::new(1);
/// assert!(book.prepare("blaze", 5, 1));
/// assert!(!book.prepare("spark", 3, 4));
/// ```
#[derive(Clone, Debug)]
pub struct Linear {
    entries: Vec<Entry>,
    capacity: usize,
    clock: u64,
}

#[derive(Clone, Debug)]
struct Entry {
    name: Name,
    spell: Spell,
    last_used: u64,
}

impl Linear {
    /// Creates an empty grimoire for at most `capacity` spells.
    pub const fn new(capacity: usize) -> Self {
        Self { entries: Vec::new(), capacity, clock: 0 }
    }

    /// Iterates over all spells, in no particular order. O(n).
    pub fn spells(&self) -> impl Iterator<Item = (&Name, Spell)> {
        self.entries.iter().map(|entry| (&entry.name, entry.spell))
    }

    #[inline(always)]
    fn position(&self, key: Key<'_>) -> Option<usize> {
        self.entries.iter().position(|entry| key.matches(&entry.name))
    }

    #[inline]
    fn position_of(&self, name: &str) -> Option<usize> {
        with_key!(name, |key| self.position(key))
    }

    #[inline]
    fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    #[inline]
    fn set_bound(&mut self, name: &str, bound: bool) -> bool {
        let Some(at) = self.position_of(name) else { return false };
        self.entries[at].spell.bound = bound;
        true
    }
}

impl Grimoire for Linear {
    fn new(capacity: usize) -> Self {
        Self::new(capacity)
    }

    #[inline]
    fn try_prepare(&mut self, name: &str, power: u64, charges: u64) -> Result<Prepared, Refusal> {
        with_key!(name, |key| {
            check_arguments(key, power, charges)?;
            let (spell, last_used) = (Spell::new(power, charges), self.tick());

            if let Some(at) = self.position(key) {
                let entry = &mut self.entries[at];
                entry.spell = Spell { bound: entry.spell.bound, ..spell };
                entry.last_used = last_used;
                return Ok(Prepared::Replaced);
            }
            if self.entries.len() < self.capacity {
                self.entries.push(Entry { name: key.to_name(), spell, last_used });
                return Ok(Prepared::Stored);
            }
            let candidate = (self.entries.iter_mut())
                .filter(|entry| !entry.spell.bound)
                .min_by_key(|entry| (entry.spell.power, entry.last_used))
                .ok_or(Refusal::AllBound)?;
            if candidate.spell.power > power {
                return Err(Refusal::TooWeak);
            }
            let old =
                core::mem::replace(candidate, Entry { name: key.to_name(), spell, last_used });
            Ok(Prepared::Evicted(old.name, old.spell))
        })
    }

    #[inline]
    fn cast(&mut self, name: &str) -> Option<u64> {
        let at = self.position_of(name)?;
        self.entries[at].spell.charges -= 1;
        let charges = self.entries[at].spell.charges;
        if charges == 0 {
            self.entries.swap_remove(at);
        } else {
            self.entries[at].last_used = self.tick();
        }
        Some(charges)
    }

    #[inline]
    fn bind(&mut self, name: &str) -> bool {
        self.set_bound(name, true)
    }

    #[inline]
    fn unbind(&mut self, name: &str) -> bool {
        self.set_bound(name, false)
    }

    fn held(&self) -> Vec<String> {
        Name::sorted(self.spells().map(|(name, _)| name))
    }

    fn peek(&self, name: &str) -> Option<Spell> {
        self.position_of(name).map(|at| self.entries[at].spell)
    }

    fn len(&self) -> usize {
        self.entries.len()
    }

    fn capacity(&self) -> usize {
        self.capacity
    }

    fn check_invariants(&self) -> Result<(), &'static str> {
        ensure(self.len() <= self.capacity, "the spells fit the capacity")?;
        ensure(self.held().is_sorted_by(|a, b| a != b), "no name is held twice")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_self_check_sees_damage() {
        let mut book = Linear::new(2);
        book.prepare("ward", 1, 1);
        book.entries.push(book.entries[0].clone());
        assert_eq!(book.check_invariants(), Err("no name is held twice"));
    }
}
