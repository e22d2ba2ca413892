//! A cache that is bounded by the sum of its entries' weights.

#![expect(private_bounds, reason = "the policies are a closed set")]

mod insert;
mod policy;
mod whole;

use core::borrow::Borrow;
use core::hash::{BuildHasher, Hash};

pub(super) use self::policy::{Claim, Entries, Need, Policy, Weighed};
use super::Evicted;
use super::index::Hash32;
use super::record::Position;
use super::store::Store;
use crate::DefaultHashBuilder;
use crate::invariant::ensure;

/// A cache with a budget, commonly in bytes. Each entry has the weight that it was stored with, and
/// the weights never add up to more than the budget.
///
/// Use it by one of these names, which differ in the policy `P`:
///
/// | | evicts |
/// |---|---|
/// | [`LearningCache`](super::LearningCache) | what it has learned to expect the fewest hits from |
/// | [`GdsfCache`](super::GdsfCache) | large entries that are seldom used |
/// | [`WeightedCache`](super::WeightedCache) | by your priorities and pins, and then the least recently used |
///
/// An entry of weight 0 is evicted in its turn like any other, but never causes an eviction.
/// Count a few bytes for the key and the bookkeeping, and the number of entries is bounded too.
///
/// Costs and limits are as for [`Cache`](super::Cache).
#[derive(Clone)]
pub struct BudgetCache<K, V, P: Policy, S = DefaultHashBuilder> {
    pub(super) store: Entries<K, V, P>,
    pub(super) policy: P,
    budget: u64,
    total_weight: u64,
    hasher: S,
}

/// How many entries fill a budget, if `len` of them weigh `total`.
fn expected_len(len: usize, total: u64, budget: u64) -> usize {
    let expected = (len as u128 * u128::from(budget)).checked_div(total.into());
    expected.unwrap_or(budget.max(len as u64).into()).try_into().unwrap_or(usize::MAX)
}

impl<K, V, P: Policy> BudgetCache<K, V, P> {
    /// An empty cache. O(1): nothing is allocated ahead.
    pub fn new(budget: u64) -> Self {
        Self::with_hasher(budget, DefaultHashBuilder::default())
    }
}

impl<K, V, P: Policy, S> BudgetCache<K, V, P, S> {
    /// As [`new`](BudgetCache::new), with a hasher of your choice.
    pub fn with_hasher(budget: u64, hasher: S) -> Self {
        Self { store: Store::new(), policy: P::default(), budget, total_weight: 0, hasher }
    }

    /// How many entries are held. O(1).
    pub fn len(&self) -> usize {
        self.store.items.len()
    }

    /// Whether no entry is held. O(1).
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The most that the weights can add up to. O(1).
    pub fn budget(&self) -> u64 {
        self.budget
    }

    /// What the weights add up to. O(1).
    pub fn total_weight(&self) -> u64 {
        self.total_weight
    }

    #[inline]
    fn take(&mut self, position: Position) -> Evicted<K, V> {
        let priority = P::priority(&self.store, position);
        self.policy.leaving(&mut self.store, position);
        let (key, Weighed { value, weight, .. }) = self.store.remove(position);
        self.total_weight -= weight;
        Evicted { key, value, priority }
    }
}

impl<K: Hash + Eq, V, P: Policy, S: BuildHasher> BudgetCache<K, V, P, S> {
    /// The value of a key. A use. O(log n).
    #[inline(always)]
    pub fn get<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.get_mut(key).map(|value| &*value)
    }

    /// The value of a key, to change. Its weight stays. A use. O(log n).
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

    /// The value of a key. Not a use. O(1).
    pub fn peek<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        Some(&self.store.value(self.search(key).ok()?).value)
    }

    /// The value of a key, to change. Its weight stays. Not a use. O(1).
    pub fn peek_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        Some(&mut self.store.value_mut(self.search(key).ok()?).value)
    }

    /// Whether a key is held. Not a use. O(1).
    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.search(key).is_ok()
    }

    /// The weight of a key. Not a use. O(1).
    pub fn weight<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<u64>
    where
        K: Borrow<Q>,
    {
        Some(self.store.value(self.search(key).ok()?).weight)
    }

    /// Takes an entry out, pinned or not. O(log n).
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let (key, value) = self.remove_entry(key)?;
        // Before the result is built: what is being returned leaks if a drop panics.
        drop(key);
        Some(value)
    }

    /// As [`remove`](Self::remove), with the key that was stored. O(log n).
    pub fn remove_entry<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<(K, V)>
    where
        K: Borrow<Q>,
    {
        let Evicted { key, value, .. } = self.take(self.search(key).ok()?);
        Some((key, value))
    }

    /// Checks the private structure, for tests and fuzzers. O(n log n).
    ///
    /// # Errors
    /// The invariant that does not hold: a bug here, or a key that changed its hash.
    pub fn check_invariants(&self) -> Result<(), &'static str> {
        let total = self.store.items.iter().map(|(_, held)| u128::from(held.weight)).sum::<u128>();
        ensure(total == self.total_weight.into(), "the total is that of the weights")?;
        ensure(self.total_weight <= self.budget, "the weights fit the budget")?;
        self.store.check_invariants(|key| self.hash(key))?;
        self.policy.check_invariants(&self.store)
    }

    /// The position of a key, or else its hash.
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
