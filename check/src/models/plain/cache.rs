//! The trait that enters any cache.

use crate::models::policy::Policy;
use crate::script::NotOffered;

/// A bounded cache of numbers: the few calls by which any cache is checked, fuzzed and raced.
///
/// Implement it on a wrapper around your cache. The five required calls are enough. The others
/// default to `Err(NotOffered)`, and each one that you add is checked too.
///
/// ```
/// use grimoire_check::{PlainCache, Plan};
///
/// struct Mine(grimoire_cache::Cache<u64, u64>);
///
/// impl PlainCache for Mine {
///     fn new(capacity: usize) -> Self { Self(grimoire_cache::Cache::new(capacity)) }
///     fn put(&mut self, key: u64, value: u64) { self.0.put(key, value); }
///     fn get(&mut self, key: u64) -> Option<u64> { self.0.get(&key).copied() }
///     fn remove(&mut self, key: u64) -> Option<u64> { self.0.remove(&key) }
///     fn len(&self) -> usize { self.0.len() }
/// }
///
/// let coverage = Plan::new().calls(10_000).check_plain::<Mine>().unwrap();
/// assert!(coverage.not_offered().any(|call| call == "peek"));
/// ```
#[allow(clippy::len_without_is_empty, unused_variables)]
pub trait PlainCache: Sized + 'static {
    /// What it is held to.
    const POLICY: Policy = Policy::Lru;
    /// The least capacity that `new` and `resize` are given.
    const LEAST_CAPACITY: usize = 1;

    /// An empty cache for at most `capacity` entries. It may allocate them ahead.
    fn new(capacity: usize) -> Self;

    /// Stores a value. This is a use, also of a key that is held.
    fn put(&mut self, key: u64, value: u64);

    /// The value of a key. This is a use.
    fn get(&mut self, key: u64) -> Option<u64>;

    /// Takes a key out, and returns its value.
    fn remove(&mut self, key: u64) -> Option<u64>;

    /// How many entries it holds.
    fn len(&self) -> usize;

    /// The value of a key. This is not a use.
    fn peek(&mut self, key: u64) -> Result<Option<u64>, NotOffered> {
        Err(NotOffered)
    }

    /// Whether a key is held. This is not a use.
    fn contains(&mut self, key: u64) -> Result<bool, NotOffered> {
        Err(NotOffered)
    }

    /// Takes out the key and value that it would evict next; under [`Policy::Any`], any of them.
    fn pop_oldest(&mut self) -> Result<Option<(u64, u64)>, NotOffered> {
        Err(NotOffered)
    }

    /// Sets the capacity, and evicts what no longer fits.
    fn resize(&mut self, capacity: usize) -> Result<(), NotOffered> {
        Err(NotOffered)
    }

    /// Takes out every entry.
    fn clear(&mut self) -> Result<(), NotOffered> {
        Err(NotOffered)
    }

    /// Every key, from the one used longest ago; under another policy than [`Policy::Lru`], in any
    /// order. This is not a use.
    fn keys_oldest_first(&mut self) -> Result<Vec<u64>, NotOffered> {
        Err(NotOffered)
    }

    /// A clone. The script goes on with the clone, and the original is dropped.
    fn duplicate(&self) -> Result<Self, NotOffered> {
        Err(NotOffered)
    }
}
