//! A cache that is bounded by the sum of its entries' weights.

use alloc::vec::Vec;
use core::borrow::Borrow;
use core::fmt;
use core::hash::{BuildHasher, Hash};

use super::record::Position;
use super::{Cache, Displaced, Evicted, Reason, Refused};
use crate::DefaultHashBuilder;
use crate::invariant::ensure;

/// A [`Cache`] with a budget, commonly in bytes, in place of a capacity. Each entry has the weight
/// that it was inserted with, and the weights never add up to more than the budget.
///
/// An entry of weight 0 is evicted in its turn like any other, but never causes an eviction.
/// Count a few bytes for the key and the bookkeeping, and the number of entries is bounded too.
///
/// ```
/// use grimoire_cache::WeightedCache;
///
/// let mut files = WeightedCache::new(1000);
/// files.put("a.css", "…", 400);
/// files.put("b.js", "…", 400);
/// let displaced = files.insert("c.png", "…", 900, 0)?;
/// assert_eq!((displaced.evicted.len(), files.total_weight()), (2, 900));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct WeightedCache<K, V, S = DefaultHashBuilder> {
    /// It never evicts by itself.
    pub(super) cache: Cache<K, Weighed<V>, S>,
    budget: u64,
    /// Of all entries, and of the pinned ones. Neither exceeds the budget.
    total: u64,
    pinned: u64,
}

#[derive(Clone)]
pub(super) struct Weighed<V> {
    pub(super) value: V,
    pub(super) weight: u64,
}

impl<K, V> WeightedCache<K, V> {
    /// An empty cache. O(1): nothing is allocated ahead.
    pub fn new(budget: u64) -> Self {
        Self::with_hasher(budget, DefaultHashBuilder::default())
    }
}

impl<K, V, S> WeightedCache<K, V, S> {
    /// As [`new`](WeightedCache::new), with a hasher of your choice.
    pub fn with_hasher(budget: u64, hasher: S) -> Self {
        Self { cache: Cache::with_hasher(usize::MAX, hasher), budget, total: 0, pinned: 0 }
    }

    /// How many entries are held. O(1).
    pub fn len(&self) -> usize {
        self.cache.len()
    }

    /// Whether no entry is held. O(1).
    pub fn is_empty(&self) -> bool {
        self.cache.is_empty()
    }

    /// The most that the weights can add up to. O(1).
    pub fn budget(&self) -> u64 {
        self.budget
    }

    /// What the weights add up to. O(1).
    pub fn total_weight(&self) -> u64 {
        self.total
    }

    /// Pays now for the growth to `additional` more entries. Not a use. O(n).
    ///
    /// # Panics
    /// If that is more than 1,750,000,000 entries.
    pub fn reserve(&mut self, additional: usize) {
        self.cache.reserve(additional);
    }

    /// Frees the storage that no entry takes. Not a use. O(n).
    pub fn shrink_to_fit(&mut self) {
        self.cache.shrink_to_fit();
    }

    /// Sets the budget, and hands back the entries that it evicted for that, in order. If the
    /// pinned entries alone weigh more, the budget becomes their weight. Not a use. O(log n) for
    /// each that goes.
    pub fn resize(&mut self, budget: u64) -> Vec<Evicted<K, V>> {
        self.budget = budget.max(self.pinned);
        self.evict_down_to(self.budget)
    }

    /// The entry that would be evicted next. Not a use. O(1).
    pub fn peek_candidate(&self) -> Option<(&K, &V)> {
        self.cache.peek_candidate().map(|(key, held)| (key, &held.value))
    }

    /// Evicts that entry. O(log n).
    pub fn pop_candidate(&mut self) -> Option<Evicted<K, V>> {
        Some(self.take(self.cache.store.order.candidate()?))
    }

    /// As [`Cache::eviction_order`].
    pub fn eviction_order(&self) -> impl Iterator<Item = (&K, &V)> + Clone {
        self.cache.eviction_order().map(|(key, held)| (key, &held.value))
    }

    /// Every key and value, in no particular order. Not a use. O(1) for each.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&K, &V)> + Clone {
        self.cache.iter().map(|(key, held)| (key, &held.value))
    }

    /// As [`Cache::retain`].
    pub fn retain(&mut self, mut keep: impl FnMut(&K, &mut V) -> bool) {
        for position in (0..self.len()).rev() {
            let (key, held) = &mut self.cache.store.items[position];
            if !keep(key, &mut held.value) {
                self.take(position as Position);
            }
        }
    }

    /// Drops every entry, pinned or not, and frees the memory. O(n).
    pub fn clear(&mut self) {
        (self.total, self.pinned) = (0, 0);
        self.cache.clear();
    }

    fn weight_at(&self, position: Position) -> u64 {
        self.cache.store.value(position).weight
    }

    /// The part of an entry's weight that counts as pinned.
    fn pinned_weight_at(&self, position: Position) -> u64 {
        if self.cache.store.is_pinned(position) { self.weight_at(position) } else { 0 }
    }

    pub(super) fn set_pinned(&mut self, position: Position, pinned: bool) {
        self.pinned -= self.pinned_weight_at(position);
        self.cache.store.set_pinned(position, pinned);
        self.pinned += self.pinned_weight_at(position);
    }

    fn take(&mut self, position: Position) -> Evicted<K, V> {
        self.pinned -= self.pinned_weight_at(position);
        self.total -= self.weight_at(position);
        let Evicted { key, value, priority } = self.cache.store.remove(position);
        Evicted { key, value: value.value, priority }
    }

    /// The pinned entries must weigh no more than `total`.
    fn evict_down_to(&mut self, total: u64) -> Vec<Evicted<K, V>> {
        core::iter::from_fn(|| (self.total > total).then(|| self.pop_candidate())?).collect()
    }

    /// Whether evictions can make room for an entry, which replaces the one at `own`, if any.
    fn admits(&self, weight: u64, priority: u64, own: Option<Position>) -> Result<(), Reason> {
        let room = self.budget.checked_sub(weight).ok_or(Reason::TooHeavy)?;
        if self.pinned - own.map_or(0, |own| self.pinned_weight_at(own)) > room {
            return Err(Reason::AllPinned);
        }
        let mut others = self.total - own.map_or(0, |own| self.weight_at(own));
        let store = &self.cache.store;
        let mut victims = store.order.victims().filter(|&victim| Some(victim) != own);
        while others > room {
            let victim = victims.next().filter(|&victim| store.priority(victim) <= priority);
            others -= self.weight_at(victim.ok_or(Reason::PriorityTooLow)?);
        }
        Ok(())
    }
}

impl<K: Hash + Eq, V, S: BuildHasher> WeightedCache<K, V, S> {
    /// Stores a value, evicts as many candidates as it needs, and hands back all that it
    /// displaced. A use. O(log² n) at most for each entry that it evicts or, if it is refused for
    /// its priority, would have evicted.
    ///
    /// If the key is held, its value, weight and priority are replaced and its pin stays.
    ///
    /// # Errors
    /// Hands the key and value back if they cannot fit without evicting a pinned entry or one of
    /// higher priority. Nothing has changed then, so a held key still has its old value.
    pub fn insert(
        &mut self,
        key: K,
        value: V,
        weight: u64,
        priority: u64,
    ) -> Result<Displaced<K, V>, Refused<K, V>> {
        let found = self.cache.search(&key);
        if let Err(reason) = self.admits(weight, priority, found.ok()) {
            return Err(Refused { key, value, reason });
        }
        // The old entry leaves first, so that it is not among the evicted.
        let was_pinned = found.is_ok_and(|own| self.cache.store.is_pinned(own));
        let hash = found.map_or_else(|hash| hash, |own| self.cache.store.hash(own));
        let old = found.ok().map(|own| self.take(own));
        let evicted = self.evict_down_to(self.budget - weight);

        let position = self.len() as Position;
        self.cache.store.insert(position, hash, (key, Weighed { value, weight }), priority);
        self.total += weight;
        self.set_pinned(position, was_pinned);
        let Some(Evicted { key: old_key, value, .. }) = old else {
            return Ok(Displaced { replaced: None, evicted });
        };
        // Before the result is built: what is being returned leaks if a drop panics.
        drop(old_key);
        Ok(Displaced { replaced: Some(value), evicted })
    }

    /// [`insert`](Self::insert) for those with no priorities. It drops whatever is displaced or
    /// refused, and tells whether the value was stored. A new key gets priority 0, and a held one
    /// keeps its own.
    pub fn put(&mut self, key: K, value: V, weight: u64) -> bool {
        let priority = self.cache.priority(&key).unwrap_or(0);
        self.insert(key, value, weight, priority).is_ok()
    }

    /// Checks the private structure, for tests and fuzzers. O(n).
    ///
    /// # Errors
    /// The invariant that does not hold: a bug here, or a key that changed its hash.
    pub fn check_invariants(&self) -> Result<(), &'static str> {
        let sum = |weight: fn(&Self, Position) -> u64| {
            (0..self.len() as Position).map(|at| u128::from(weight(self, at))).sum::<u128>()
        };
        let sums = (sum(Self::weight_at), sum(Self::pinned_weight_at));
        ensure(
            sums == (self.total.into(), self.pinned.into()),
            "the totals are the weights' sums",
        )?;
        ensure(self.total <= self.budget, "the weights fit the budget")?;
        self.cache.check_invariants()
    }

    /// The value of a key. A use. O(log n).
    pub fn get<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.get_mut(key).map(|value| &*value)
    }

    /// The value of a key, to change. Its weight stays. A use. O(log n).
    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.cache.get_mut(key).map(|held| &mut held.value)
    }

    /// The value of a key. Not a use. O(1).
    pub fn peek<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.cache.peek(key).map(|held| &held.value)
    }

    /// Whether a key is held. Not a use. O(1).
    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.cache.contains_key(key)
    }

    /// The weight of a key. Not a use. O(1).
    pub fn weight<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<u64>
    where
        K: Borrow<Q>,
    {
        self.cache.peek(key).map(|held| held.weight)
    }

    /// The priority of a key. Not a use. O(1).
    pub fn priority<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<u64>
    where
        K: Borrow<Q>,
    {
        self.cache.priority(key)
    }

    /// As [`Cache::set_priority`].
    pub fn set_priority<Q: Hash + Eq + ?Sized>(&mut self, key: &Q, priority: u64) -> bool
    where
        K: Borrow<Q>,
    {
        self.cache.set_priority(key, priority)
    }

    /// Whether a key is pinned. Not a use. O(1).
    pub fn is_pinned<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<bool>
    where
        K: Borrow<Q>,
    {
        self.cache.is_pinned(key)
    }

    /// As [`Cache::pin`].
    pub fn pin<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.cache.search(key).map(|position| self.set_pinned(position, true)).is_ok()
    }

    /// As [`Cache::unpin`].
    pub fn unpin<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.cache.search(key).map(|position| self.set_pinned(position, false)).is_ok()
    }

    /// Takes an entry out, pinned or not. O(log n).
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let Evicted { key, value, .. } = self.take(self.cache.search(key).ok()?);
        drop(key);
        Some(value)
    }
}

impl<K: fmt::Debug, V: fmt::Debug, S> fmt::Debug for WeightedCache<K, V, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
