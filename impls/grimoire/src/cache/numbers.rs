//! Newtypes for an entry's priority, weight and cost, so that a caller cannot swap them by mistake.

/// An entry's priority. Entries of lower priority are evicted first, and an entry is never evicted for
/// a new entry of lower priority.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Priority(pub u64);

/// How much of a [`BudgetCache`](super::BudgetCache)'s budget an entry takes up, usually its size in bytes.
///
/// ```compile_fail,E0308
/// use grimoire_cache::WeightedCache;
/// use grimoire_cache::cache::{Priority, Weight};
///
/// WeightedCache::new(100).offer("key", "value", Priority(1), Weight(5));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Weight(pub u64);

/// The cost of a miss on an entry, such as the time to load it. Use the same unit for all entries of a cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cost(pub u32);
