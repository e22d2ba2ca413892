//! A cache that is bounded by the sum of its entries' weights.

#![expect(private_bounds, reason = "the policies are a closed set")]

mod insert;
mod policy;
mod whole;

use core::borrow::Borrow;
use core::hash::{BuildHasher, Hash};

pub(super) use self::policy::{Entries, NewRecord, Policy, SpaceNeeded, WithWeight};
use super::Evicted;
use super::index::Hash32;
use super::record::Position;
use super::store::Store;
use crate::DefaultHashBuilder;
use crate::invariant::ensure;

/// A cache whose capacity is a *budget* of total weight, usually in bytes. Each entry keeps the weight
/// that it was inserted with, and the weights never add up to more than the budget.
///
/// Use this type through one of three aliases, which differ in the eviction policy `P`:
///
/// | | evicts |
/// |---|---|
/// | [`LearningCache`](super::LearningCache) | the entries from which it has learned to expect the fewest hits |
/// | [`GdsfCache`](super::GdsfCache) | large entries that are seldom used |
/// | [`WeightedCache`](super::WeightedCache) | the unpinned entries of lowest priority, in LRU order |
///
/// An entry of weight 0 can be evicted like any other entry, but inserting it never causes an eviction.
/// To bound the number of entries too, add a few bytes to each weight for the key and the bookkeeping.
///
/// The notes on costs and limits at [`Cache`](super::Cache#costs) apply to this type too.
#[derive(Clone)]
pub struct BudgetCache<K, V, P: Policy, S = DefaultHashBuilder> {
    pub(super) store: Entries<K, V, P>,
    pub(super) policy: P,
    budget: u64,
    total_weight: u64,
    hasher: S,
}

/// Estimates how many entries will fill the budget, given that `len` entries weigh `total`.
fn expected_len(len: usize, total: u64, budget: u64) -> usize {
    let expected = (len as u128 * u128::from(budget)).checked_div(total.into());
    expected.unwrap_or(budget.max(len as u64).into()).try_into().unwrap_or(usize::MAX)
}

impl<K, V, P: Policy> BudgetCache<K, V, P> {
    /// Creates an empty cache. Nothing is allocated in advance. O(1).
    pub fn new(budget: u64) -> Self {
        Self::with_hasher(budget, DefaultHashBuilder::default())
    }
}

impl<K, V, P: Policy, S> BudgetCache<K, V, P, S> {
    /// Works like [`new`](Self::new), but uses the given hasher.
    pub fn with_hasher(budget: u64, hasher: S) -> Self {
        Self { store: Store::new(), policy: P::default(), budget, total_weight: 0, hasher }
    }

    /// Returns the number of entries. O(1).
    pub fn len(&self) -> usize {
        self.store.items.len()
    }

    /// Returns whether the cache has no entries. O(1).
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Returns the maximum total weight of the entries. O(1).
    pub fn budget(&self) -> u64 {
        self.budget
    }

    /// Returns the current total weight of the entries. O(1).
    pub fn total_weight(&self) -> u64 {
        self.total_weight
    }

    #[inline]
    fn take(&mut self, position: Position) -> Evicted<K, V> {
        let priority = P::priority(&self.store, position);
        self.policy.leaving(&mut self.store, position);
        let (key, WithWeight { value, weight, .. }) = self.store.remove(position);
        self.total_weight -= weight;
        Evicted { key, value, priority }
    }
}

impl<K: Hash + Eq, V, P: Policy, S: BuildHasher> BudgetCache<K, V, P, S> {
    /// Returns a key's value. This counts as a use of the entry. O(log n).
    #[inline(always)]
    pub fn get<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.get_mut(key).map(|value| &*value)
    }

    /// Returns a mutable reference to a key's value. Changing the value does not change its weight.
    /// This counts as a use of the entry. O(log n).
    #[inline(always)]
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        let (hash, policy) = (self.hash(key), &mut self.policy);
        self.store.find_and(
            hash,
            move |held| held.borrow() == key,
            #[inline(always)]
            |entries, position| policy.touch(entries, position),
        )
    }

    /// Returns a key's value. This does not count as a use of the entry. O(1).
    pub fn peek<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        Some(&self.store.value(self.search(key).ok()?).value)
    }

    /// Works like [`get_mut`](Self::get_mut), but does not count as a use of the entry. O(1).
    pub fn peek_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        Some(&mut self.store.value_mut(self.search(key).ok()?).value)
    }

    /// Returns whether the key is in the cache. This does not count as a use of the entry. O(1).
    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.search(key).is_ok()
    }

    /// Returns a key's weight. This does not count as a use of the entry. O(1).
    pub fn weight<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<u64>
    where
        K: Borrow<Q>,
    {
        Some(self.store.value(self.search(key).ok()?).weight)
    }

    /// Removes an entry, even a pinned one, and returns its value. O(log n).
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let (key, value) = self.remove_entry(key)?;
        // The key is dropped before the result is built, because a return value leaks if a drop panics.
        drop(key);
        Some(value)
    }

    /// Works like [`remove`](Self::remove), but also returns the stored key. O(log n).
    pub fn remove_entry<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<(K, V)>
    where
        K: Borrow<Q>,
    {
        let Evicted { key, value, .. } = self.take(self.search(key).ok()?);
        Some((key, value))
    }

    /// Checks that the internal data structures are consistent, for tests and fuzzers. O(n log n).
    ///
    /// # Errors
    /// Returns the invariant that is broken. The cause is a bug in this crate, or a key whose hash has changed.
    pub fn check_invariants(&self) -> Result<(), &'static str> {
        let total = self.store.items.iter().map(|(_, held)| u128::from(held.weight)).sum::<u128>();
        ensure(total == self.total_weight.into(), "the total is that of the weights")?;
        ensure(self.total_weight <= self.budget, "the weights fit the budget")?;
        self.store.check_invariants(|key| self.hash(key))?;
        self.policy.check_invariants(&self.store)
    }

    /// Returns the key's position, or the key's hash if the key is not in the cache.
    #[inline(always)]
    pub(super) fn search<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Result<Position, Hash32>
    where
        K: Borrow<Q>,
    {
        let hash = self.hash(key);
        self.store.find(hash, move |held| held.borrow() == key).ok_or(hash)
    }

    #[inline(always)]
    fn hash<Q: Hash + ?Sized>(&self, key: &Q) -> Hash32 {
        Hash32::new(self.hasher.hash_one(key))
    }
}
