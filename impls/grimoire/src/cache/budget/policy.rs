//! The `Policy` trait, which holds all that differs between the three kinds of `BudgetCache`.

use crate::cache::index::Hash32;
use crate::cache::record::{Position, Records};
use crate::cache::store::Store;
use crate::cache::{Reason, Weight};
use crate::invariant::Checked;

/// A value, with its weight and the policy's metadata.
#[derive(Clone)]
pub(crate) struct WithWeight<V, P: Policy> {
    pub(in crate::cache) value: V,
    pub(in crate::cache) weight: u64,
    pub(in crate::cache) metadata: P::Metadata,
}

/// The entries of a cache with the policy `P`.
pub(crate) type Entries<K, V, P> = Store<K, WithWeight<V, P>, <P as Policy>::Order>;

pub(crate) type NewRecord<P> = <<P as Policy>::Order as Records>::NewRecord;

/// The space that a new entry needs in a cache that is too full for it.
#[derive(Clone, Copy)]
pub(crate) struct SpaceNeeded {
    pub(in crate::cache) hash: Hash32,
    /// The weight that must be evicted.
    pub(in crate::cache) excess: u64,
    /// The most that the other entries may weigh: the budget minus the new entry's weight.
    pub(in crate::cache) rest: u64,
}

/// Decides which entries are admitted and which are evicted. The cache, not the policy, removes the entries.
pub(crate) trait Policy: Clone + Default + 'static {
    type Order: Records;
    /// The data that the policy stores beside each value.
    type Metadata: Copy;
    /// What a caller may specify for an entry besides its weight: a priority or a cost.
    type PutOption;
    /// The option that a plain `put` uses.
    const DEFAULT_OPTION: Self::PutOption;

    /// Records a use, and returns the value.
    fn touch<'a, K, V>(
        &mut self,
        entries: &'a mut Entries<K, V, Self>,
        position: Position,
    ) -> &'a mut V;

    /// Computes the record and metadata of a value that is about to be stored. `found` is the key's
    /// position, or its hash if the key is not in the cache.
    fn new_record<K, V>(
        &mut self,
        entries: &mut Entries<K, V, Self>,
        found: Result<Position, Hash32>,
        weight: Weight,
        option: Self::PutOption,
    ) -> (NewRecord<Self>, Self::Metadata);

    /// Decides whether a new entry is worth all the evictions that it needs, before any is made.
    fn admit<K, V>(
        &mut self,
        entries: &mut Entries<K, V, Self>,
        record: NewRecord<Self>,
        need: SpaceNeeded,
    ) -> Result<(), Reason>;

    /// Chooses an entry to evict. The caller must then evict that entry.
    fn candidate<K, V>(&mut self, entries: &mut Entries<K, V, Self>) -> Option<Position>;

    /// Works like `candidate`, for an eviction that frees space for the entry that was just admitted.
    #[inline(always)]
    fn victim<K, V>(&mut self, entries: &mut Entries<K, V, Self>) -> Option<Position> {
        self.candidate(entries)
    }

    /// The cache calls this after it has stored a value.
    #[inline(always)]
    fn entered(&mut self, _: Position, _: NewRecord<Self>, _: Weight) {}

    /// The cache calls this before it replaces or removes a value.
    #[inline(always)]
    fn leaving<K, V>(&mut self, _: &mut Entries<K, V, Self>, _: Position) {}

    /// The priority that the caller gave an entry.
    #[inline(always)]
    fn priority<K, V>(_: &Entries<K, V, Self>, _: Position) -> u64 {
        0
    }

    /// The total weight of the pinned entries.
    fn pinned_weight(&self) -> u64 {
        0
    }

    /// The cache calls this after its budget has changed.
    fn resized<K, V>(&mut self, _: &mut Entries<K, V, Self>, _old: u64, _new: u64) {}

    fn check_invariants<K, V>(&self, _: &Entries<K, V, Self>) -> Checked {
        Ok(())
    }
}
