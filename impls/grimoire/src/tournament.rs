//! The Grimoire that is a thin layer over `Cache`.

use alloc::string::String;
use alloc::vec::Vec;
use core::hash::BuildHasher;

use crate::cache::{Cache, Position, Reason, Vacated};
use crate::grimoire::check_arguments;
use crate::methods::grimoire_from_methods;
use crate::name::{Key, with_key};
use crate::{DefaultHashBuilder, Grimoire, Name, Prepared, Refusal, Spell};

/// A [`Grimoire`] built on a [`Cache`] that maps each name to its charges. It has a hash index, an LRU
/// list for the spells of one power, and a tournament tree for the other spells.
///
/// Every call on a spell takes O(log n) time in the worst case. Once the grimoire has been full, such a
/// call allocates memory only for a name of more than 15 letters.
///
/// ```
/// use grimoire_cache::{Grimoire, Tournament};
///
/// let mut book = Tournament::new(8);
/// book.prepare("frost", 2, 3);
/// assert_eq!(book.cast("frost"), Some(2));
/// ```
#[derive(Clone, Debug)]
pub struct Tournament<S = DefaultHashBuilder> {
    charges: Cache<Name, u64, S>,
}

/// Where `prepare` stores a spell: in its existing entry, in a free slot, or in the slot of an evicted spell.
enum Place<'a> {
    Held,
    Free,
    Taken(Vacated<'a, Name, u64>),
}

impl<S: BuildHasher> Tournament<S> {
    /// Works like [`new`](Self::new), but uses the given hasher.
    pub fn with_hasher(capacity: usize, hasher: S) -> Self {
        Self { charges: Cache::with_hasher(capacity, hasher) }
    }

    /// Allocates storage for `additional` more spells in advance, as [`Cache::reserve`] does.
    pub fn reserve(&mut self, additional: usize) {
        self.charges.reserve(additional);
    }

    #[inline(always)]
    fn find(&self, name: &str) -> Option<Position> {
        with_key!(name, |key| {
            self.charges.store.find(self.charges.hash_inline(&key), move |name| key.matches(name))
        })
    }

    #[inline]
    fn set_bound(&mut self, name: &str, bound: bool) -> bool {
        self.find(name).map(|position| self.charges.store.set_pinned(position, bound)).is_some()
    }

    #[inline(always)]
    fn place(&mut self, key: Key<'_>, power: u64, charges: u64) -> Result<Place<'_>, Refusal> {
        check_arguments(key, power, charges)?;
        let hash = self.charges.hash_inline(&key);
        let cache = &mut self.charges;
        if let Some(position) = cache.store.find(hash, move |name| key.matches(name)) {
            cache.store.set_value(position, charges, power);
            return Ok(Place::Held);
        }
        if !cache.is_full() {
            cache.append(hash, (key.to_name(), charges), power);
            return Ok(Place::Free);
        }
        cache.store.evict_for(hash, power).map(Place::Taken).map_err(|reason| match reason {
            Reason::AllPinned => Refusal::AllBound,
            _ => Refusal::TooWeak,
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
            Ok(match self.place(key, power, charges)? {
                Place::Held => Prepared::Replaced,
                Place::Free => Prepared::Stored,
                Place::Taken(vacated) => {
                    let old = vacated.fill((key.to_name(), charges));
                    Prepared::Evicted(old.key, Spell::new(old.priority, old.value))
                }
            })
        })
    }

    /// See [`Grimoire::prepare`]. If the new name and the evicted name both have 16 to 48 letters, the
    /// eviction allocates nothing.
    #[inline]
    pub fn prepare(&mut self, name: &str, power: u64, charges: u64) -> bool {
        with_key!(name, |key| {
            let Ok(place) = self.place(key, power, charges) else { return false };
            if let Place::Taken(Vacated { item, .. }) = place {
                key.write_over(&mut item.0);
                item.1 = charges;
            }
            true
        })
    }

    /// See [`Grimoire::cast`].
    #[inline(always)]
    pub fn cast(&mut self, name: &str) -> Option<u64> {
        with_key!(name, |key| {
            let hash = self.charges.hash_inline(&key);
            self.charges.store.find_and(
                hash,
                move |name| key.matches(name),
                #[inline(always)]
                |store, position| {
                    let left = store.value(position) - 1;
                    if left == 0 {
                        store.remove(position);
                    } else {
                        *store.touch(position) = left;
                    }
                    left
                },
            )
        })
    }

    /// See [`Grimoire::held`].
    pub fn held(&self) -> Vec<String> {
        Name::sorted(self.charges.keys())
    }

    /// See [`Grimoire::peek`].
    pub fn peek(&self, name: &str) -> Option<Spell> {
        let (at, store) = (self.find(name)?, &self.charges.store);
        Some(Spell {
            power: store.priority(at),
            charges: *store.value(at),
            bound: store.is_pinned(at),
        })
    }

    /// See [`Grimoire::len`].
    pub fn len(&self) -> usize {
        self.charges.len()
    }

    /// See [`Grimoire::capacity`].
    pub fn capacity(&self) -> usize {
        self.charges.capacity()
    }

    /// See [`Grimoire::check_invariants`].
    pub fn check_invariants(&self) -> Result<(), &'static str> {
        self.charges.check_invariants()
    }
}

grimoire_from_methods!(Tournament);
