//! The kinds of number that go with an entry, as types that cannot be swapped.

/// Entries of lower priority are evicted first, and none makes room for one of lower priority.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Priority(pub u64);

/// What an entry takes of a [`BudgetCache`](super::BudgetCache)'s budget, commonly in bytes.
///
/// ```compile_fail,E0308
/// use grimoire_cache::WeightedCache;
/// use grimoire_cache::cache::{Priority, Weight};
///
/// WeightedCache::new(100).offer("key", "value", Priority(1), Weight(5));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Weight(pub u64);

/// What a miss of an entry costs, in any unit that is the same for all entries of a cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cost(pub u32);
