//! The policy of `Cache`, under a budget.

mod sums;

use alloc::vec::Vec;
use core::borrow::Borrow;
use core::hash::{BuildHasher, Hash};

use self::sums::{Load, Sums};
use super::budget::{Entries, Need, Policy};
use super::index::Hash32;
use super::order::{Order, Standing};
use super::record::Position;
use super::{BudgetCache, Displaced, Priority, Reason, Refused, Weight};
use crate::DefaultHashBuilder;
use crate::invariant::{Checked, ensure};

/// A [`Cache`](super::Cache) with a budget, commonly in bytes, in place of a capacity. Its methods are those of
/// [`BudgetCache`].
///
/// A put gives a new key priority 0, and a held one keeps its own. So **in a cache that is full of
/// higher priorities, a put stores no new key.** Use [`offer`](BudgetCache::offer) there.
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
pub struct Priorities(Sums);

#[inline(always)]
fn load_at<K, V>(entries: &Entries<K, V, Priorities>, position: Position) -> Load {
    let priority = (!entries.is_pinned(position)).then(|| entries.priority(position));
    Load { weight: entries.value(position).weight, priority }
}

impl Policy for Priorities {
    type Order = Order;
    type Note = ();
    type Terms = Option<Priority>;
    const USUAL_TERMS: Option<Priority> = None;

    #[inline(always)]
    fn touch<'a, K, V>(
        &mut self,
        entries: &'a mut Entries<K, V, Self>,
        position: Position,
    ) -> &'a mut V {
        &mut entries.touch(position).value
    }

    #[inline(always)]
    fn claim<K, V>(
        &mut self,
        entries: &mut Entries<K, V, Self>,
        found: Result<Position, Hash32>,
        _: Weight,
        given: Option<Priority>,
    ) -> (Standing, ()) {
        let priority =
            given.map_or_else(|| found.map_or(0, |own| entries.priority(own)), |it| it.0);
        (Standing { priority, is_pinned: found.is_ok_and(|own| entries.is_pinned(own)) }, ())
    }

    #[inline(always)]
    fn admit<K, V>(
        &mut self,
        _: &mut Entries<K, V, Self>,
        claim: Standing,
        need: Need,
    ) -> Result<(), Reason> {
        if self.0.pinned > need.rest {
            return Err(Reason::AllPinned);
        }
        self.0
            .can_free(need.excess, Priority(claim.priority))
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
        Standing { priority, is_pinned }: Standing,
        Weight(weight): Weight,
    ) {
        self.0.add(Load { weight, priority: (!is_pinned).then_some(priority) });
    }

    #[inline(always)]
    fn leaving<K, V>(&mut self, entries: &mut Entries<K, V, Self>, position: Position) {
        self.0.subtract(load_at(entries, position));
    }

    #[inline(always)]
    fn priority<K, V>(entries: &Entries<K, V, Self>, position: Position) -> u64 {
        entries.priority(position)
    }

    fn pinned_weight(&self) -> u64 {
        self.0.pinned
    }

    fn check_invariants<K, V>(&self, entries: &Entries<K, V, Self>) -> Checked {
        let mut sums = Sums::default();
        (0..entries.items.len()).for_each(|at| sums.add(load_at(entries, at as Position)));
        ensure(sums == self.0, "the sums are those of the weights")
    }
}

impl<K: Hash + Eq, V, S: BuildHasher> WeightedCache<K, V, S> {
    /// Stores a value, evicts as many candidates as it needs, and hands back all that it
    /// displaced. A use. O(log n), and as much again for each entry that it evicts. A refusal is
    /// O(p) at most, for p different priorities.
    ///
    /// If the key is held, its value, weight and priority are replaced and its pin stays.
    ///
    /// # Errors
    /// Hands the key and value back if they cannot fit without evicting a pinned entry or one of
    /// higher priority. The key's old entry is then dropped, pinned or not, so that its outdated
    /// value is not served.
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

    /// The value of a key, made and inserted if it is not held, with one hash and one lookup.
    /// `make` also gives the weight. A use. It costs as [`offer`](Self::offer) does.
    ///
    /// A held key keeps its priority. The entries that are evicted are dropped. If `make` panics,
    /// nothing has changed.
    ///
    /// # Errors
    /// Hands the key and the new value back if no room can be made for them.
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

    /// The priority of a key. Not a use. O(1).
    pub fn priority<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<u64>
    where
        K: Borrow<Q>,
    {
        Some(self.store.priority(self.search(key).ok()?))
    }

    /// As [`Cache::set_priority`](super::Cache::set_priority).
    pub fn set_priority<Q: Hash + Eq + ?Sized>(&mut self, key: &Q, priority: u64) -> bool
    where
        K: Borrow<Q>,
    {
        let Ok(position) = self.search(key) else { return false };
        self.reclassify(position, |order| order.set_priority(position, priority));
        true
    }

    /// Whether a key is pinned. Not a use. O(1).
    pub fn is_pinned<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<bool>
    where
        K: Borrow<Q>,
    {
        Some(self.store.is_pinned(self.search(key).ok()?))
    }

    /// As [`Cache::pin`](super::Cache::pin).
    pub fn pin<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.search(key).map(|position| self.set_pinned(position, true)).is_ok()
    }

    /// As [`Cache::unpin`](super::Cache::unpin).
    pub fn unpin<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.search(key).map(|position| self.set_pinned(position, false)).is_ok()
    }

    pub(super) fn set_pinned(&mut self, position: Position, pinned: bool) {
        self.reclassify(position, |order| order.set_pinned(position, pinned));
    }

    /// Changes an entry's pin or priority.
    fn reclassify(&mut self, position: Position, change: impl FnOnce(&mut Order)) {
        self.policy.0.subtract(load_at(&self.store, position));
        change(&mut self.store.order);
        self.policy.0.add(load_at(&self.store, position));
    }
}
