use alloc::string::String;
use alloc::vec::Vec;
use core::hash::BuildHasher;

use crate::cache::{Cache, Reason, Slot};
use crate::grimoire::check_arguments;
use crate::name::with_key;
use crate::{DefaultHashBuilder, Grimoire, Name, Prepared, Refusal, Spell};

/// A [`Cache`] of charges by name: a hash table, with a lazy tournament tree over its slots.
///
/// A cast is a lookup and a timestamp. The order is mended only when a prepare needs the
/// candidate, which is O(log n) amortised; [`Cache`] tells where the pauses are.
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

impl Tournament {
    /// An empty grimoire for at most `capacity` spells.
    pub fn new(capacity: usize) -> Self {
        Grimoire::new(capacity)
    }
}

impl<S: BuildHasher> Tournament<S> {
    /// As [`new`](Tournament::new), with a hasher of your choice.
    pub fn with_hasher(capacity: usize, hasher: S) -> Self {
        Self { charges: Cache::with_hasher(capacity, hasher) }
    }

    #[inline(always)]
    fn find(&self, name: &str) -> Option<Slot> {
        with_key!(name, |key| {
            self.charges.find(self.charges.hash(&key), move |name| key.matches(name))
        })
    }
}

impl<S: BuildHasher + Default> Grimoire for Tournament<S> {
    fn new(capacity: usize) -> Self {
        Self::with_hasher(capacity, S::default())
    }

    #[inline]
    fn try_prepare(&mut self, name: &str, power: u64, charges: u64) -> Result<Prepared, Refusal> {
        with_key!(name, |key| {
            check_arguments(key, power, charges)?;
            let hash = self.charges.hash(&key);
            if let Some(slot) = self.charges.find(hash, move |name| key.matches(name)) {
                self.charges.replace_at(slot, charges, power);
                return Ok(Prepared::Replaced);
            }
            match self.charges.make_room(power) {
                Ok(evicted) => {
                    self.charges.insert_new(hash, key.to_name(), charges, power);
                    Ok(evicted.map_or(Prepared::Stored, |old| {
                        Prepared::Evicted(old.key, Spell::new(old.priority, old.value))
                    }))
                }
                Err(Reason::AllPinned) => Err(Refusal::AllBound),
                Err(Reason::PriorityTooLow) => Err(Refusal::TooWeak),
            }
        })
    }

    #[inline]
    fn cast(&mut self, name: &str) -> Option<u64> {
        let slot = self.find(name)?;
        let charges = self.charges.use_at(slot);
        *charges -= 1;
        let left = *charges;
        if left == 0 {
            self.charges.remove_at(slot);
        }
        Some(left)
    }

    #[inline]
    fn bind(&mut self, name: &str) -> bool {
        self.find(name).map(|slot| self.charges.pin_at(slot)).is_some()
    }

    #[inline]
    fn unbind(&mut self, name: &str) -> bool {
        self.find(name).map(|slot| self.charges.unpin_at(slot)).is_some()
    }

    fn held(&self) -> Vec<String> {
        Name::sorted(self.charges.iter().map(|(name, _)| name))
    }

    fn peek(&self, name: &str) -> Option<Spell> {
        let entry = self.charges.entry_at(self.find(name)?);
        Some(Spell { power: entry.priority, charges: entry.value, bound: entry.stamp.is_pinned() })
    }

    fn len(&self) -> usize {
        self.charges.len()
    }

    fn capacity(&self) -> usize {
        self.charges.capacity()
    }

    fn check_invariants(&self) -> Result<(), &'static str> {
        self.charges.check_invariants()
    }
}
