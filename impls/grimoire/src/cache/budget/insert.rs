//! The one way into a [`BudgetCache`].

use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};

use super::{BudgetCache, Claim, Need, Policy, Weighed};
use crate::cache::index::Hash32;
use crate::cache::record::Position;
use crate::cache::{Cost, Evicted, Reason, Refused, Weight};

impl<K: Hash + Eq, V, P: Policy, S: BuildHasher> BudgetCache<K, V, P, S> {
    /// As [`put_weighted`](Self::put_weighted), with a weight of 1. So the budget is a number of entries.
    #[inline]
    pub fn put(&mut self, key: K, value: V) -> bool {
        self.put_weighted(key, value, Weight(1))
    }

    /// Stores a value, and tells whether it was stored. The entries that it evicts are dropped. A use.
    /// O(log n), and as much again for each entry that it evicts.
    ///
    /// A value is refused if it weighs more than the budget, or if the policy would rather keep the
    /// entries that would have to go. No other entry is evicted then, but the key's old value is
    /// dropped, since it is outdated.
    #[inline]
    pub fn put_weighted(&mut self, key: K, value: V, weight: Weight) -> bool {
        self.insert(self.search(&key), (key, value), weight, P::USUAL_TERMS, drop).is_ok()
    }

    /// As [`put_weighted`](Self::put_weighted), for entries that differ in what a miss costs. The other
    /// puts give a cost of 1.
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
        P: Policy<Terms = Cost>,
    {
        self.insert(self.search(&key), (key, value), weight, cost, drop).is_ok()
    }

    /// Returns the entry's position, and the key's old value.
    #[inline(always)]
    pub(in crate::cache) fn insert(
        &mut self,
        found: Result<Position, Hash32>,
        (key, value): (K, V),
        Weight(weight): Weight,
        terms: P::Terms,
        evicted: impl FnMut(Evicted<K, V>),
    ) -> Result<(Position, Option<V>), Refused<K, V>> {
        if weight > self.budget {
            drop(found.map(|outdated| self.take(outdated)));
            return Err(Refused { key, value, reason: Reason::TooHeavy });
        }
        let (claim, note) = self.policy.claim(&mut self.store, found, Weight(weight), terms);
        let item = (key, Weighed { value, weight, note });
        match found {
            Ok(own) => self.renew(own, item, claim, evicted),
            Err(hash) => Ok((self.add(hash, item, claim, evicted)?, None)),
        }
    }

    fn renew(
        &mut self,
        own: Position,
        item: (K, Weighed<V, P>),
        claim: Claim<P>,
        evicted: impl FnMut(Evicted<K, V>),
    ) -> Result<(Position, Option<V>), Refused<K, V>> {
        let (hash, rest) = (self.store.hash(own), self.budget - item.1.weight);
        let (position, old) = if self.total_weight - self.store.value(own).weight <= rest {
            (own, self.replace(own, hash, item, claim))
        } else {
            // The old entry leaves first, so that it is not among the evicted.
            let old = self.take(own);
            // A victim's drop may panic, so it waits until the key is back.
            let mut victims = Vec::new();
            let added = self.add(hash, item, claim, |victim| victims.push(victim));
            victims.into_iter().for_each(evicted);
            match added {
                Ok(position) => (position, old),
                Err(refused) => {
                    drop(old);
                    return Err(refused);
                }
            }
        };
        // Before the result is built: what is being returned leaks if a drop panics.
        let Evicted { key, value, .. } = old;
        drop(key);
        Ok((position, Some(value)))
    }

    /// The key must not be held. The new entry takes the place of its last victim.
    #[inline(always)]
    fn add(
        &mut self,
        hash: Hash32,
        item: (K, Weighed<V, P>),
        claim: Claim<P>,
        mut evicted: impl FnMut(Evicted<K, V>),
    ) -> Result<Position, Refused<K, V>> {
        let rest = self.budget - item.1.weight;
        if self.total_weight <= rest {
            return Ok(self.append(hash, item, claim));
        }
        let need = Need { hash, excess: self.total_weight - rest, rest };
        if let Err(reason) = self.policy.admit(&mut self.store, claim, need) {
            return Err(Refused { key: item.0, value: item.1.value, reason });
        }
        loop {
            let victim = self.policy.victim(&mut self.store).expect("the entry was admitted");
            if self.total_weight - self.store.value(victim).weight <= rest {
                evicted(self.replace(victim, hash, item, claim));
                return Ok(victim);
            }
            evicted(self.take(victim));
        }
    }

    #[inline(never)]
    fn append(&mut self, hash: Hash32, item: (K, Weighed<V, P>), claim: Claim<P>) -> Position {
        let weight = item.1.weight;
        self.total_weight += weight;
        let (len, total, budget) = (self.len() + 1, self.total_weight, self.budget);
        let position =
            self.store.push(hash, item, claim, || super::expected_len(len, total, budget));
        self.policy.entered(position, claim, Weight(weight));
        position
    }

    #[inline(always)]
    fn replace(
        &mut self,
        position: Position,
        hash: Hash32,
        item: (K, Weighed<V, P>),
        claim: Claim<P>,
    ) -> Evicted<K, V> {
        let (priority, weight) = (P::priority(&self.store, position), item.1.weight);
        self.policy.leaving(&mut self.store, position);
        let (key, old) = self.store.replace(position, hash, item, claim);
        self.total_weight = self.total_weight - old.weight + weight;
        self.policy.entered(position, claim, Weight(weight));
        Evicted { key, value: old.value, priority }
    }
}

/// A [`put`](BudgetCache::put) of each pair.
impl<K: Hash + Eq, V, P: Policy, S: BuildHasher> Extend<(K, V)> for BudgetCache<K, V, P, S> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, pairs: I) {
        for (key, value) in pairs {
            self.put(key, value);
        }
    }
}
