//! The two kinds of number that go with an entry, as types that cannot be swapped.

/// Entries of lower priority are evicted first, and none makes room for one of lower priority.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Priority(pub u64);

/// What an entry takes of a [`WeightedCache`](super::WeightedCache)'s budget, commonly in bytes.
///
/// ```compile_fail,E0308
/// use grimoire_cache::WeightedCache;
/// use grimoire_cache::cache::{Priority, Weight};
///
/// WeightedCache::new(100).offer("key", "value", Priority(1), Weight(5));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Weight(pub u64);
