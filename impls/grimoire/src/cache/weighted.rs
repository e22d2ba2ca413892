//! A cache that is bounded by the sum of its entries' weights.

mod insert;
mod sums;
mod whole;

use core::borrow::Borrow;
use core::hash::{BuildHasher, Hash};

use self::sums::{Load, Sums};
use super::record::Position;
use super::{Cache, Evicted};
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
/// use grimoire_cache::cache::{Priority, Weight};
///
/// let mut files = WeightedCache::new(1000);
/// files.offer("a.css", "…", Weight(400), Priority(0))?;
/// files.offer("b.js", "…", Weight(400), Priority(0))?;
/// let displaced = files.offer("c.png", "…", Weight(900), Priority(0))?;
/// assert_eq!((displaced.evicted.len(), files.total_weight()), (2, 900));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct WeightedCache<K, V, S = DefaultHashBuilder> {
    /// It never evicts by itself.
    pub(super) cache: Cache<K, Weighed<V>, S>,
    budget: u64,
    /// Their total never exceeds the budget.
    sums: Sums,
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
        Self { cache: Cache::with_hasher(usize::MAX, hasher), budget, sums: Sums::default() }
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
        self.sums.total
    }

    #[inline]
    fn load_at(&self, position: Position) -> Load {
        let store = &self.cache.store;
        let priority = (!store.is_pinned(position)).then(|| store.priority(position));
        Load { weight: store.value(position).weight, priority }
    }

    /// Changes an entry's pin or priority.
    fn reclassify(
        &mut self,
        position: Position,
        change: impl FnOnce(&mut Cache<K, Weighed<V>, S>),
    ) {
        self.sums.subtract(self.load_at(position));
        change(&mut self.cache);
        self.sums.add(self.load_at(position));
    }

    pub(super) fn set_pinned(&mut self, position: Position, pinned: bool) {
        self.reclassify(position, |cache| cache.store.set_pinned(position, pinned));
    }

    #[inline]
    fn take(&mut self, position: Position) -> Evicted<K, V> {
        self.sums.subtract(self.load_at(position));
        without_weight(self.cache.store.remove(position))
    }
}

fn without_weight<K, V>(Evicted { key, value, priority }: Evicted<K, Weighed<V>>) -> Evicted<K, V> {
    Evicted { key, value: value.value, priority }
}

impl<K: Hash + Eq, V, S: BuildHasher> WeightedCache<K, V, S> {
    /// The value of a key. A use. O(log n).
    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.get_mut(key).map(|value| &*value)
    }

    /// The value of a key, to change. Its weight stays. A use. O(log n).
    #[inline]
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

    /// The value of a key, to change. Its weight stays. Not a use. O(1).
    pub fn peek_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.cache.peek_mut(key).map(|held| &mut held.value)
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
        let Ok(position) = self.cache.search(key) else { return false };
        self.reclassify(position, |cache| cache.store.order.set_priority(position, priority));
        true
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
        let Evicted { key, value, .. } = self.take(self.cache.search(key).ok()?);
        Some((key, value))
    }

    /// Checks the private structure, for tests and fuzzers. O(n log n).
    ///
    /// # Errors
    /// The invariant that does not hold: a bug here, or a key that changed its hash.
    pub fn check_invariants(&self) -> Result<(), &'static str> {
        let loads = (0..self.len() as Position).map(|position| self.load_at(position));
        let total = loads.clone().map(|load| u128::from(load.weight)).sum::<u128>();
        ensure(total <= self.budget.into(), "the weights fit the budget")?;
        let mut sums = Sums::default();
        loads.for_each(|load| sums.add(load));
        ensure(sums == self.sums, "the sums are those of the weights")?;
        self.cache.check_invariants()
    }
}
