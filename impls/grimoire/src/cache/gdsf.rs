//! A cache that keeps what gets the most hits for its weight.
//!
//! > No entry's priority is below the floor.
//!
//! A priority is a positive `f64`, whose bits order as it does. It cannot overflow, and rounding
//! never reverses an order. The floor rises by about one `cost / budget` a request, which is the
//! least that any entry stands above it. So its 53 bits last for about 2^53 requests, whatever the weights.
//!
//! On the trace cloudPhysicsIO, its hit ratios are those of the GDSF of libCacheSim 0.3.5, to 0.01 points.

mod whole;

use core::borrow::Borrow;
use core::hash::{BuildHasher, Hash};

use super::record::Position;
use super::{Cache, Cost, Weight};
use crate::DefaultHashBuilder;
use crate::invariant::ensure;

/// A cache with a budget, commonly in bytes, that prefers small entries and those that are used
/// often. Where sizes differ, it gets far more hits than an LRU cache, and may serve fewer bytes.
///
/// The policy is Greedy-Dual-Size-Frequency (Cherkasova, 1998). At each use, an entry gets the
/// priority `floor + uses × cost / weight`. The entry of lowest priority goes first, and the floor
/// rises to that priority, so what is no longer used sinks. **A new entry that would itself be the
/// lowest is not stored.** That raises the floor too.
///
/// ```
/// use grimoire_cache::GdsfCache;
/// use grimoire_cache::cache::Weight;
///
/// let mut files = GdsfCache::new(1000);
/// files.put("icon.png", "…", Weight(100));
/// files.put("video.mp4", "…", Weight(800));
/// files.put("app.js", "…", Weight(300));
/// // The icon is older, but the video takes eight times its room.
/// assert!(files.contains_key("icon.png") && !files.contains_key("video.mp4"));
/// ```
///
/// Costs are as for [`Cache`]: for the worst case, except while the storage grows.
#[derive(Clone)]
pub struct GdsfCache<K, V, S = DefaultHashBuilder> {
    /// It never evicts by itself.
    cache: Cache<K, Rated<V>, S>,
    budget: u64,
    total_weight: u64,
    floor: f64,
    /// Since the floor was last 0. The smaller the budget, the faster the floor has risen.
    least_budget: u64,
}

#[derive(Clone)]
struct Rated<V> {
    value: V,
    weight: u64,
    cost: u32,
    uses: u32,
}

impl<V> Rated<V> {
    #[inline]
    fn priority(&self, floor: f64) -> f64 {
        floor + f64::from(self.uses) * f64::from(self.cost) / self.weight.max(1) as f64
    }
}

impl<K, V> GdsfCache<K, V> {
    /// An empty cache. O(1): nothing is allocated ahead.
    pub fn new(budget: u64) -> Self {
        Self::with_hasher(budget, DefaultHashBuilder::default())
    }
}

impl<K, V, S> GdsfCache<K, V, S> {
    /// As [`new`](GdsfCache::new), with a hasher of your choice.
    pub fn with_hasher(budget: u64, hasher: S) -> Self {
        let cache = Cache::with_hasher(usize::MAX, hasher);
        Self { cache, budget, total_weight: 0, floor: 0.0, least_budget: budget }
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
        self.total_weight
    }

    #[inline]
    fn priority_at(&self, position: Position) -> f64 {
        f64::from_bits(self.cache.store.priority(position))
    }

    #[inline]
    fn take(&mut self, position: Position) -> (K, Rated<V>) {
        let old = self.cache.store.remove(position);
        self.total_weight -= old.value.weight;
        (old.key, old.value)
    }

    /// A use.
    #[inline]
    fn touch(&mut self, position: Position) -> &mut V {
        let store = &mut self.cache.store;
        let held = store.value_mut(position);
        held.uses = held.uses.saturating_add(1);
        let priority = held.priority(self.floor);
        store.order.use_at_priority(position, priority.to_bits());
        &mut store.value_mut(position).value
    }
}

impl<K: Hash + Eq, V, S: BuildHasher> GdsfCache<K, V, S> {
    /// Stores a value at a [`Cost`] of 1, and tells whether it was stored. If it was not, the key is no
    /// longer held. A use. O(log n), and as much again for each entry that it evicts.
    ///
    /// It is not stored if it weighs more than the budget, or if there is no room for it once all of
    /// lower priority have gone. An entry of weight 0 takes no room, and is rated as one of weight 1.
    #[inline]
    pub fn put(&mut self, key: K, value: V, weight: Weight) -> bool {
        self.put_with_cost(key, value, weight, Cost(1))
    }

    /// As [`put`](Self::put), for entries that differ in what a miss costs.
    ///
    /// ```
    /// use grimoire_cache::GdsfCache;
    /// use grimoire_cache::cache::{Cost, Weight};
    ///
    /// let mut answers = GdsfCache::new(100);
    /// answers.put_with_cost("slow query", "…", Weight(100), Cost(500));
    /// assert!(!answers.put_with_cost("quick query", "…", Weight(10), Cost(2)));
    /// ```
    pub fn put_with_cost(
        &mut self,
        key: K,
        value: V,
        Weight(weight): Weight,
        Cost(cost): Cost,
    ) -> bool {
        let (hash, uses) = match self.cache.search(&key) {
            Ok(own) => (self.cache.store.hash(own), self.take(own).1.uses.saturating_add(1)),
            Err(hash) => (hash, 1),
        };
        let Some(room) = self.budget.checked_sub(weight) else { return false };
        let new = Rated { value, weight, cost, uses };
        let priority = new.priority(self.floor);
        while self.total_weight > room {
            let victim = self.cache.store.candidate().expect("something has that weight");
            self.floor = self.priority_at(victim).min(priority);
            if self.priority_at(victim) > priority {
                return false;
            }
            let rest = self.total_weight - self.cache.store.value(victim).weight;
            if rest <= room {
                // It takes the place of its last victim.
                self.total_weight = rest + weight;
                let vacated = self.cache.store.evict_for(hash, priority.to_bits());
                vacated.expect("the victim is no higher").fill((key, new));
                return true;
            }
            self.take(victim);
        }
        self.cache.store.push(hash, (key, new), priority.to_bits());
        self.total_weight += weight;
        true
    }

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
        let position = self.cache.search(key).ok()?;
        Some(self.touch(position))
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

    /// Takes an entry out, and forgets its uses. O(log n).
    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let (key, held) = self.take(self.cache.search(key).ok()?);
        // Before the result is built: what is being returned leaks if a drop panics.
        drop(key);
        Some(held.value)
    }

    /// Checks the private structure, for tests and fuzzers. O(n).
    ///
    /// # Errors
    /// The invariant that does not hold: a bug here, or a key that changed its hash.
    pub fn check_invariants(&self) -> Result<(), &'static str> {
        let total = self.cache.values().map(|held| u128::from(held.weight)).sum::<u128>();
        ensure(total == self.total_weight.into(), "the total is that of the weights")?;
        ensure(self.total_weight <= self.budget, "the weights fit the budget")?;
        let lowest = self.cache.store.candidate().map(|position| self.priority_at(position));
        ensure(lowest.is_none_or(|it| it >= self.floor), "no priority is below the floor")?;
        self.cache.check_invariants()
    }
}
