//! The insert methods of [`BudgetCache`], which all go through the private `insert`.

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};

use super::{BudgetCache, NewRecord, Policy, SpaceNeeded, WithWeight};
use crate::cache::index::Hash32;
use crate::cache::record::Position;
use crate::cache::{Cost, Evicted, Reason, Refused, Weight};

impl<K: Hash + Eq, V, P: Policy, S: BuildHasher> BudgetCache<K, V, P, S> {
    /// Calls [`put_weighted`](Self::put_weighted) with a weight of 1, so that the budget counts entries.
    #[inline]
    pub fn put(&mut self, key: K, value: V) -> bool {
        self.put_weighted(key, value, Weight(1))
    }

    /// Stores a value, drops any entries that are evicted for it, and returns whether the value was
    /// stored. This counts as a use of the entry. It takes O(log n) time, plus O(log n) for each
    /// eviction.
    ///
    /// The cache refuses a value that weighs more than the budget, or that the policy ranks below the
    /// entries it would have to evict. A refused put evicts no other key, but it does drop the same
    /// key's old value, which is now stale.
    #[inline]
    pub fn put_weighted(&mut self, key: K, value: V, weight: Weight) -> bool {
        self.insert(self.search(&key), (key, value), weight, P::DEFAULT_OPTION, drop).is_ok()
    }

    /// Works like [`put_weighted`](Self::put_weighted), but also tells the policy what a miss on this
    /// entry costs. The other put methods use a cost of 1.
    ///
    /// ```
    /// use grimoire_cache::LearningCache;
    /// use grimoire_cache::cache::{Cost, Weight};
    ///
    /// let mut answers = LearningCache::new(100);
    /// answers.put_with_cost("slow query", "…", Weight(100), Cost(5000));
    /// assert!(!answers.put_with_cost("quick query", "…", Weight(10), Cost(2)));
    /// ```
    #[inline]
    pub fn put_with_cost(&mut self, key: K, value: V, weight: Weight, cost: Cost) -> bool
    where
        P: Policy<PutOption = Cost>,
    {
        self.insert(self.search(&key), (key, value), weight, cost, drop).is_ok()
    }

    /// Stores an entry, and returns its position and the key's old value.
    #[inline(always)]
    pub(in crate::cache) fn insert(
        &mut self,
        found: Result<Position, Hash32>,
        (key, value): (K, V),
        Weight(weight): Weight,
        option: P::PutOption,
        evicted: impl FnMut(Evicted<K, V>),
    ) -> Result<(Position, Option<V>), Refused<K, V>> {
        if weight > self.budget {
            drop(found.map(|outdated| self.take(outdated)));
            return Err(Refused { key, value, reason: Reason::TooHeavy });
        }
        let (record, metadata) =
            self.policy.new_record(&mut self.store, found, Weight(weight), option);
        let item = (key, WithWeight { value, weight, metadata });
        match found {
            Ok(own) => self.renew(own, item, record, evicted),
            Err(hash) => Ok((self.add(hash, item, record, evicted)?, None)),
        }
    }

    fn renew(
        &mut self,
        own: Position,
        item: (K, WithWeight<V, P>),
        record: NewRecord<P>,
        evicted: impl FnMut(Evicted<K, V>),
    ) -> Result<(Position, Option<V>), Refused<K, V>> {
        let (hash, rest) = (self.store.hash(own), self.budget - item.1.weight);
        let (position, old) = if self.total_weight - self.store.value(own).weight <= rest {
            (own, self.replace(own, hash, item, record))
        } else {
            // The old entry is removed first, so that it is not reported as evicted.
            let old = self.take(own);
            // Dropping a victim may panic, so the victims are kept until the key has been inserted again.
            let mut victims = Vec::new();
            let added = self.add(hash, item, record, |victim| victims.push(victim));
            victims.into_iter().for_each(evicted);
            match added {
                Ok(position) => (position, old),
                Err(refused) => {
                    drop(old);
                    return Err(refused);
                }
            }
        };
        // The key is dropped before the result is built, because a return value leaks if a drop panics.
        let Evicted { key, value, .. } = old;
        drop(key);
        Ok((position, Some(value)))
    }

    /// Inserts a key that is not in the cache. The new entry reuses the position of the last entry
    /// evicted for it.
    #[inline(always)]
    fn add(
        &mut self,
        hash: Hash32,
        item: (K, WithWeight<V, P>),
        record: NewRecord<P>,
        mut evicted: impl FnMut(Evicted<K, V>),
    ) -> Result<Position, Refused<K, V>> {
        let rest = self.budget - item.1.weight;
        if self.total_weight <= rest {
            return Ok(self.append(hash, item, record));
        }
        let need = SpaceNeeded { hash, excess: self.total_weight - rest, rest };
        if let Err(reason) = self.policy.admit(&mut self.store, record, need) {
            return Err(Refused { key: item.0, value: item.1.value, reason });
        }
        loop {
            let victim = self.policy.victim(&mut self.store).expect("the entry was admitted");
            if self.total_weight - self.store.value(victim).weight <= rest {
                evicted(self.replace(victim, hash, item, record));
                return Ok(victim);
            }
            evicted(self.take(victim));
        }
    }

    #[inline(never)]
    fn append(
        &mut self,
        hash: Hash32,
        item: (K, WithWeight<V, P>),
        record: NewRecord<P>,
    ) -> Position {
        let weight = item.1.weight;
        self.total_weight += weight;
        let (len, total, budget) = (self.len() + 1, self.total_weight, self.budget);
        let position =
            self.store.push(hash, item, record, || super::expected_len(len, total, budget));
        self.policy.entered(position, record, Weight(weight));
        position
    }

    #[inline(always)]
    fn replace(
        &mut self,
        position: Position,
        hash: Hash32,
        item: (K, WithWeight<V, P>),
        record: NewRecord<P>,
    ) -> Evicted<K, V> {
        let (priority, weight) = (P::priority(&self.store, position), item.1.weight);
        self.policy.leaving(&mut self.store, position);
        let (key, old) = self.store.replace(position, hash, item, record);
        self.total_weight = self.total_weight - old.weight + weight;
        self.policy.entered(position, record, Weight(weight));
        Evicted { key, value: old.value, priority }
    }
}

/// Calls [`put`](BudgetCache::put) for each pair.
impl<K: Hash + Eq, V, P: Policy, S: BuildHasher> Extend<(K, V)> for BudgetCache<K, V, P, S> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, pairs: I) {
        for (key, value) in pairs {
            self.put(key, value);
        }
    }
}
