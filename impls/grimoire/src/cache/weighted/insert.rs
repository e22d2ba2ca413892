//! The ways into a [`WeightedCache`].

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};

use super::sums::Load;
use super::{Weighed, WeightedCache, without_weight};
use crate::cache::index::Hash32;
use crate::cache::record::Position;
use crate::cache::{Displaced, Evicted, Priority, Reason, Refused, Weight};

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
        Weight(weight): Weight,
        Priority(priority): Priority,
    ) -> Result<Displaced<K, V>, Refused<K, V>> {
        let found = self.cache.search(&key);
        if let Err(reason) = self.admits(weight, priority, found.ok()) {
            if let Ok(outdated) = found {
                self.take(outdated);
            }
            return Err(Refused { key, value, reason });
        }
        let (item, mut evicted) = ((key, Weighed { value, weight }), Vec::new());
        let replaced = self.store(found, item, priority, |old| evicted.push(old));
        Ok(Displaced { replaced, evicted })
    }

    /// [`offer`](Self::offer) for those with no priorities. It drops whatever is displaced or
    /// refused, and tells whether the value was stored. If it was not, the key is no longer held,
    /// even if it was pinned.
    ///
    /// A new key gets priority 0, and a held one keeps its own. So **in a cache that is full of
    /// higher priorities, no new key is stored.**
    #[inline]
    pub fn put(&mut self, key: K, value: V, weight: u64) -> bool {
        let found = self.cache.search(&key);
        let priority = found.map_or(0, |own| self.cache.store.priority(own));
        let is_admitted = self.admits(weight, priority, found.ok()).is_ok();
        if is_admitted {
            self.store(found, (key, Weighed { value, weight }), priority, drop);
        } else if let Ok(outdated) = found {
            self.take(outdated);
        }
        is_admitted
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
        Priority(priority): Priority,
        make: impl FnOnce() -> (V, Weight),
    ) -> Result<&mut V, Refused<K, V>> {
        let hash = match self.cache.search(&key) {
            Ok(position) => return Ok(&mut self.cache.store.touch(position).value),
            Err(hash) => hash,
        };
        let (value, Weight(weight)) = make();
        if let Err(reason) = self.admits(weight, priority, None) {
            return Err(Refused { key, value, reason });
        }
        let position = self.add(hash, (key, Weighed { value, weight }), priority, drop);
        Ok(&mut self.cache.store.value_mut(position).value)
    }

    /// Whether evictions can make room for an entry, which replaces the one at `own`, if any.
    #[inline]
    fn admits(&self, weight: u64, priority: u64, own: Option<Position>) -> Result<(), Reason> {
        let room = self.budget.checked_sub(weight).ok_or(Reason::TooHeavy)?;
        let own = own.map_or(Load::default(), |own| self.load_at(own));
        if self.sums.pinned - own.priority.map_or(own.weight, |_| 0) > room {
            return Err(Reason::AllPinned);
        }
        let excess = (self.sums.total - own.weight).saturating_sub(room);
        self.sums
            .can_free(excess, Priority(priority), own)
            .then_some(())
            .ok_or(Reason::PriorityTooLow)
    }

    /// The item must be admitted. Returns the key's old value.
    #[inline]
    fn store(
        &mut self,
        found: Result<Position, Hash32>,
        item: (K, Weighed<V>),
        priority: u64,
        evicted: impl FnMut(Evicted<K, V>),
    ) -> Option<V> {
        let own = match found {
            Ok(own) => own,
            Err(hash) => {
                self.add(hash, item, priority, evicted);
                return None;
            }
        };
        // The old entry leaves first, so that it is not among the evicted.
        let (hash, was_pinned) = (self.cache.store.hash(own), self.cache.store.is_pinned(own));
        let Evicted { key: old_key, value, .. } = self.take(own);
        // A victim's drop may panic, so it waits until the key is back with its pin.
        let mut victims = Vec::new();
        let position = self.add(hash, item, priority, |victim| victims.push(victim));
        self.set_pinned(position, was_pinned);
        victims.into_iter().for_each(evicted);
        // Before the result is built: what is being returned leaks if a drop panics.
        drop(old_key);
        Some(value)
    }

    /// The item must be admitted, and its key not held. It takes the place of its last victim.
    #[inline]
    fn add(
        &mut self,
        hash: Hash32,
        item: (K, Weighed<V>),
        priority: u64,
        mut evicted: impl FnMut(Evicted<K, V>),
    ) -> Position {
        let new = Load { weight: item.1.weight, priority: Some(priority) };
        let room = self.budget - new.weight;
        while self.sums.total > room {
            let position = self.cache.store.candidate().expect("the item was admitted");
            let victim = self.load_at(position);
            if self.sums.total - victim.weight > room {
                evicted(self.take(position));
                continue;
            }
            let vacated =
                self.cache.store.evict_for(hash, priority).expect("the item was admitted");
            let last = vacated.fill(item);
            self.sums.subtract(victim);
            self.sums.add(new);
            evicted(without_weight(last));
            return position;
        }
        let position = self.cache.store.push(hash, item, priority);
        self.sums.add(new);
        position
    }
}
