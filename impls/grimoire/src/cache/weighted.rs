//! `WeightedCache`, which applies the eviction policy of `Cache` to a budget of total weight.

mod sums;

use alloc::vec::Vec;
use core::borrow::Borrow;
use core::hash::{BuildHasher, Hash};

use self::sums::{EntryWeight, WeightSums};
use super::budget::{Entries, Policy, SpaceNeeded};
use super::index::Hash32;
use super::order::{Order, Placement};
use super::record::Position;
use super::{BudgetCache, Displaced, Priority, Reason, Refused, Weight};
use crate::DefaultHashBuilder;
use crate::invariant::{Checked, ensure};

/// A cache that evicts as [`Cache`](super::Cache) does, but limits the total weight of its entries,
/// usually in bytes, and not their number. See [`BudgetCache`] for its methods.
///
/// The put methods give a new key priority 0, and an existing key keeps its priority. So **if the cache
/// is full of higher-priority entries, a put cannot store a new key.** Use
/// [`offer`](BudgetCache::offer) to give a priority.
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
pub type WeightedCache<K, V, S = DefaultHashBuilder> = BudgetCache<K, V, Priorities, S>;

/// The policy of a [`WeightedCache`].
#[derive(Clone, Default)]
pub struct Priorities(WeightSums);

#[inline(always)]
fn weight_at<K, V>(entries: &Entries<K, V, Priorities>, position: Position) -> EntryWeight {
    let priority = (!entries.is_pinned(position)).then(|| entries.priority(position));
    EntryWeight { weight: entries.value(position).weight, priority }
}

impl Policy for Priorities {
    type Order = Order;
    type Metadata = ();
    type PutOption = Option<Priority>;
    const DEFAULT_OPTION: Option<Priority> = None;

    #[inline(always)]
    fn touch<'a, K, V>(
        &mut self,
        entries: &'a mut Entries<K, V, Self>,
        position: Position,
    ) -> &'a mut V {
        &mut entries.touch(position).value
    }

    #[inline(always)]
    fn new_record<K, V>(
        &mut self,
        entries: &mut Entries<K, V, Self>,
        found: Result<Position, Hash32>,
        _: Weight,
        given: Option<Priority>,
    ) -> (Placement, ()) {
        let priority =
            given.map_or_else(|| found.map_or(0, |own| entries.priority(own)), |it| it.0);
        (Placement { priority, is_pinned: found.is_ok_and(|own| entries.is_pinned(own)) }, ())
    }

    #[inline(always)]
    fn admit<K, V>(
        &mut self,
        _: &mut Entries<K, V, Self>,
        record: Placement,
        need: SpaceNeeded,
    ) -> Result<(), Reason> {
        if self.0.pinned > need.rest {
            return Err(Reason::AllPinned);
        }
        self.0
            .can_free(need.excess, Priority(record.priority))
            .then_some(())
            .ok_or(Reason::PriorityTooLow)
    }

    #[inline(always)]
    fn candidate<K, V>(&mut self, entries: &mut Entries<K, V, Self>) -> Option<Position> {
        entries.candidate()
    }

    #[inline(always)]
    fn entered(
        &mut self,
        _: Position,
        Placement { priority, is_pinned }: Placement,
        Weight(weight): Weight,
    ) {
        self.0.add(EntryWeight { weight, priority: (!is_pinned).then_some(priority) });
    }

    #[inline(always)]
    fn leaving<K, V>(&mut self, entries: &mut Entries<K, V, Self>, position: Position) {
        self.0.subtract(weight_at(entries, position));
    }

    #[inline(always)]
    fn priority<K, V>(entries: &Entries<K, V, Self>, position: Position) -> u64 {
        entries.priority(position)
    }

    fn pinned_weight(&self) -> u64 {
        self.0.pinned
    }

    fn check_invariants<K, V>(&self, entries: &Entries<K, V, Self>) -> Checked {
        let mut sums = WeightSums::default();
        (0..entries.items.len()).for_each(|at| sums.add(weight_at(entries, at as Position)));
        ensure(sums == self.0, "the sums are those of the weights")
    }
}

impl<K: Hash + Eq, V, S: BuildHasher> WeightedCache<K, V, S> {
    /// Stores a value, evicts as many entries as needed to fit it, and returns those entries and the
    /// key's old value. This counts as a use of the entry. It takes O(log n) time, plus O(log n) for
    /// each eviction. A refusal takes at most O(p) time, where p is the number of different priorities.
    ///
    /// If the key is already in the cache, its value, weight and priority are replaced, and it stays
    /// pinned if it was.
    ///
    /// # Errors
    /// Returns the key and the value if they weigh more than the budget, or cannot fit without evicting
    /// a pinned entry or an entry of higher priority. The key's old entry is then dropped, even if it
    /// is pinned, so that the cache never serves a stale value.
    ///
    /// ```
    /// use grimoire_cache::WeightedCache;
    /// use grimoire_cache::cache::{Priority, Weight};
    ///
    /// let mut pages = WeightedCache::new(100);
    /// assert!(pages.offer("/", "short", Weight(5), Priority(1)).is_ok());
    /// assert!(pages.offer("/", "far too long", Weight(500), Priority(1)).is_err());
    /// assert_eq!(pages.get("/"), None);
    /// ```
    pub fn offer(
        &mut self,
        key: K,
        value: V,
        weight: Weight,
        priority: Priority,
    ) -> Result<Displaced<K, V>, Refused<K, V>> {
        let (found, mut evicted) = (self.search(&key), Vec::new());
        let (_, replaced) =
            self.insert(found, (key, value), weight, Some(priority), |old| evicted.push(old))?;
        Ok(Displaced { replaced, evicted })
    }

    /// Returns a key's value. On a miss, it first calls `make` for a value and a weight, and inserts
    /// them. The key is hashed and looked up only once. This counts as a use of the entry. It takes the
    /// same time as [`offer`](Self::offer).
    ///
    /// An existing key keeps its priority. Evicted entries are dropped. If `make` panics, the cache is
    /// unchanged.
    ///
    /// # Errors
    /// Returns the key and the new value if the cache cannot free enough space for them.
    ///
    /// ```
    /// use grimoire_cache::WeightedCache;
    /// use grimoire_cache::cache::{Priority, Weight};
    ///
    /// let mut pages = WeightedCache::new(100);
    /// let page = pages.get_or_insert_with("/", Priority(0), || ("home", Weight(4)));
    /// assert_eq!(page.copied(), Ok("home"));
    /// assert!(pages.get_or_insert_with("/", Priority(0), || unreachable!()).is_ok());
    /// ```
    #[inline]
    pub fn get_or_insert_with(
        &mut self,
        key: K,
        priority: Priority,
        make: impl FnOnce() -> (V, Weight),
    ) -> Result<&mut V, Refused<K, V>> {
        let found = self.search(&key);
        if let Ok(position) = found {
            return Ok(&mut self.store.touch(position).value);
        }
        let (value, weight) = make();
        let (position, _) = self.insert(found, (key, value), weight, Some(priority), drop)?;
        Ok(&mut self.store.value_mut(position).value)
    }

    /// Returns a key's priority. This does not count as a use of the entry. O(1).
    pub fn priority<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<u64>
    where
        K: Borrow<Q>,
    {
        Some(self.store.priority(self.search(key).ok()?))
    }

    /// Changes an entry's priority, as [`Cache::set_priority`](super::Cache::set_priority) does.
    pub fn set_priority<Q: Hash + Eq + ?Sized>(&mut self, key: &Q, priority: u64) -> bool
    where
        K: Borrow<Q>,
    {
        let Ok(position) = self.search(key) else { return false };
        self.reclassify(position, |order| order.set_priority(position, priority));
        true
    }

    /// Returns whether a key is pinned. This does not count as a use of the entry. O(1).
    pub fn is_pinned<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<bool>
    where
        K: Borrow<Q>,
    {
        Some(self.store.is_pinned(self.search(key).ok()?))
    }

    /// Protects an entry from eviction, as [`Cache::pin`](super::Cache::pin) does.
    pub fn pin<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.search(key).map(|position| self.set_pinned(position, true)).is_ok()
    }

    /// Lets a pinned entry be evicted again, as [`Cache::unpin`](super::Cache::unpin) does.
    pub fn unpin<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.search(key).map(|position| self.set_pinned(position, false)).is_ok()
    }

    pub(super) fn set_pinned(&mut self, position: Position, pinned: bool) {
        self.reclassify(position, |order| order.set_pinned(position, pinned));
    }

    /// Changes an entry's pin or priority, and moves its weight to the matching total.
    fn reclassify(&mut self, position: Position, change: impl FnOnce(&mut Order)) {
        self.policy.0.subtract(weight_at(&self.store, position));
        change(&mut self.store.order);
        self.policy.0.add(weight_at(&self.store, position));
    }
}
