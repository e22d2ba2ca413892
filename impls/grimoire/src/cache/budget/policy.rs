//! What tells one cache with a budget from another.

use crate::cache::index::Hash32;
use crate::cache::record::{Position, Records};
use crate::cache::store::Store;
use crate::cache::{Reason, Weight};
use crate::invariant::Checked;

/// A value, with what the cache keeps beside it.
#[derive(Clone)]
pub(crate) struct Weighed<V, P: Policy> {
    pub(in crate::cache) value: V,
    pub(in crate::cache) weight: u64,
    pub(in crate::cache) note: P::Note,
}

/// The entries of a cache with the policy `P`.
pub(crate) type Entries<K, V, P> = Store<K, Weighed<V, P>, <P as Policy>::Order>;

pub(crate) type Claim<P> = <<P as Policy>::Order as Records>::Claim;

/// What a new entry needs, in a cache that is too full for it.
#[derive(Clone, Copy)]
pub(crate) struct Need {
    pub(in crate::cache) hash: Hash32,
    /// How much weight must go.
    pub(in crate::cache) excess: u64,
    /// How much weight can stay.
    pub(in crate::cache) rest: u64,
}

/// Decides what is stored and what is evicted. It never takes an entry out itself.
pub(crate) trait Policy: Clone + Default + 'static {
    type Order: Records;
    /// What it keeps beside each value.
    type Note: Copy;
    /// What a caller may say of an entry, besides its weight.
    type Terms;
    /// Those of a plain `put`.
    const USUAL_TERMS: Self::Terms;

    /// Records a use, and returns the value.
    fn touch<'a, K, V>(
        &mut self,
        entries: &'a mut Entries<K, V, Self>,
        position: Position,
    ) -> &'a mut V;

    /// Rates a value that is about to be stored. `found` is its key's position, or else its hash.
    fn claim<K, V>(
        &mut self,
        entries: &mut Entries<K, V, Self>,
        found: Result<Position, Hash32>,
        weight: Weight,
        terms: Self::Terms,
    ) -> (Claim<Self>, Self::Note);

    /// Decides whether a new entry is worth all the evictions that it needs, before any is made.
    fn admit<K, V>(
        &mut self,
        entries: &mut Entries<K, V, Self>,
        claim: Claim<Self>,
        need: Need,
    ) -> Result<(), Reason>;

    /// The entry to evict. The caller must evict it.
    fn candidate<K, V>(&mut self, entries: &mut Entries<K, V, Self>) -> Option<Position>;

    /// As `candidate`, to make room for the entry that was just admitted.
    #[inline(always)]
    fn victim<K, V>(&mut self, entries: &mut Entries<K, V, Self>) -> Option<Position> {
        self.candidate(entries)
    }

    /// Follows the storing of a value.
    #[inline(always)]
    fn entered(&mut self, _: Position, _: Claim<Self>, _: Weight) {}

    /// Comes before a value is replaced or taken out.
    #[inline(always)]
    fn leaving<K, V>(&mut self, _: &mut Entries<K, V, Self>, _: Position) {}

    /// The priority that the caller gave an entry.
    #[inline(always)]
    fn priority<K, V>(_: &Entries<K, V, Self>, _: Position) -> u64 {
        0
    }

    /// The weight that cannot be evicted.
    fn pinned_weight(&self) -> u64 {
        0
    }

    /// Follows a change of the budget.
    fn resized<K, V>(&mut self, _: &mut Entries<K, V, Self>, _old: u64, _new: u64) {}

    fn check_invariants<K, V>(&self, _: &Entries<K, V, Self>) -> Checked {
        Ok(())
    }
}
