//! The trait that enters any cache.

use std::any::TypeId;
use std::cell::Cell;
use std::time::Duration;

use crate::models::policy::Policy;
use crate::models::promises::{Expiry, Promises, Sharing};
use crate::script::NotOffered;

/// A bounded cache of numbers: the few calls by which any cache is checked, fuzzed and raced.
///
/// Implement it on a wrapper around your cache. The five required calls are enough. The others
/// default to `Err(NotOffered)`, and each one that you add is checked too. Where your cache has several
/// methods for one call, let [`via`](crate::via) choose among them.
///
/// ```
/// use grimoire_check::{PlainCache, Plan, via};
///
/// struct Mine(grimoire_cache::Cache<u64, u64>);
///
/// impl PlainCache for Mine {
///     fn new(capacity: usize) -> Self { Self(grimoire_cache::Cache::new(capacity)) }
///     fn put(&mut self, key: u64, value: u64) { self.0.put(key, value); }
///     fn get(&mut self, key: u64) -> Option<u64> {
///         match via(&["get", "get_mut"]) {
///             "get" => self.0.get(&key).copied(),
///             _ => self.0.get_mut(&key).copied(),
///         }
///     }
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
    /// If so, the capacity is a budget, and an entry weighs [`weight_of`](crate::weight_of) its value.
    const WEIGHTED: bool = false;
    /// When its entries expire. Without [`advance`](Self::advance) the check sleeps, so keep the time
    /// short: 20 to 100 ms is good, and over two seconds is not waited for.
    const EXPIRY: Expiry = Expiry::Never;

    /// Whether keys in steady use must outlast keys that were put once. Set it to false for a cache
    /// that ignores gets of a new entry by design, as FIFO, random eviction and the original 2Q do.
    const USES_COUNT: bool = true;
    /// Whether a script may make a [`Tracked`](crate::Tracked) or a loader panic. The cache may then lose
    /// or leak entries, but must drop nothing twice, use nothing after its drop, and serve no wrong
    /// value. Set it to false for a cache that aborts then by design.
    const SURVIVES_PANICS: bool = true;

    /// The most that it holds at a capacity once it is settled, as when shards round up.
    fn most_held(capacity: usize) -> usize {
        capacity
    }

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

    /// The cache's own validator, and whatever else you can check of its state. It is called between
    /// calls, on one thread, and gets about a fifth of the time. It may panic instead of returning an error.
    fn invariants(&self) -> Result<(), String> {
        RAN_A_DEFAULT.set(Some(TypeId::of::<Self>()));
        Ok(())
    }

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

    /// Finishes work in the background. It is called at random, and before a count or a bound is
    /// judged. Do not settle in other calls as well: that hides bugs.
    fn settle(&mut self) {
        RAN_A_DEFAULT.set(Some(TypeId::of::<Self>()));
    }

    /// Moves the cache's clock, which stands still otherwise.
    fn advance(&mut self, time: Duration) -> Result<(), NotOffered> {
        Err(NotOffered)
    }

    /// As `get`. On a miss it calls `load`, and stores and returns what that gives, if anything.
    fn get_or_load(
        &mut self,
        key: u64,
        load: &mut dyn FnMut() -> Option<u64>,
    ) -> Result<Option<u64>, NotOffered> {
        Err(NotOffered)
    }

    /// Shows `change` the key's value, if it has one, and stores what that returns, as `put` does.
    fn update(
        &mut self,
        key: u64,
        change: &mut dyn FnMut(Option<u64>) -> u64,
    ) -> Result<(), NotOffered> {
        Err(NotOffered)
    }

    /// The keys and values that its listener has heard leave since this was last called.
    fn departures(&mut self) -> Result<Vec<(u64, u64)>, NotOffered> {
        Err(NotOffered)
    }
}

/// A [`PlainCache`] that threads can share. [`check_shared`](crate::check_shared) looks for its races.
///
/// ```
/// use std::sync::{Arc, Mutex};
/// use grimoire_check::{PlainCache, Plan, SharedCache};
///
/// struct Mine(Arc<Mutex<grimoire_cache::Cache<u64, u64>>>);
///
/// impl PlainCache for Mine {
///     fn new(capacity: usize) -> Self { Self(Arc::new(grimoire_cache::Cache::new(capacity).into())) }
///     fn put(&mut self, key: u64, value: u64) { self.0.lock().unwrap().put(key, value); }
///     fn get(&mut self, key: u64) -> Option<u64> { self.0.lock().unwrap().get(&key).copied() }
///     fn remove(&mut self, key: u64) -> Option<u64> { self.0.lock().unwrap().remove(&key) }
///     fn len(&self) -> usize { self.0.lock().unwrap().len() }
/// }
///
/// impl SharedCache for Mine {
///     fn handle(&self) -> Self { Self(Arc::clone(&self.0)) }
/// }
///
/// Plan::new().calls(10_000).check_shared::<Mine>().unwrap();
/// ```
pub trait SharedCache: PlainCache + Send {
    /// Whether threads that miss one key together in `get_or_load` run one loader.
    const LOADS_ONCE: bool = false;

    /// The same cache, for another thread.
    #[must_use]
    fn handle(&self) -> Self;
}

thread_local! {
    /// The type whose `settle` or `invariants` last turned out to be the default.
    static RAN_A_DEFAULT: Cell<Option<TypeId>> = const { Cell::new(None) };
}

/// Calls `settle`, and tells whether the cache has one. One that has none is held to its bounds at
/// all times.
pub(crate) fn settle<C: PlainCache>(cache: &mut C) -> Result<(), NotOffered> {
    cache.settle();
    if RAN_A_DEFAULT.take() == Some(TypeId::of::<C>()) { Err(NotOffered) } else { Ok(()) }
}

/// `None` if the cache has no validator.
pub(crate) fn invariants<C: PlainCache>(cache: &C) -> Option<Result<(), String>> {
    Some(cache.invariants()).filter(|_| RAN_A_DEFAULT.take() != Some(TypeId::of::<C>()))
}

pub(crate) fn promises<C: PlainCache>() -> Promises {
    Promises {
        is_weighted: C::WEIGHTED,
        expiry: C::EXPIRY,
        most_held: &C::most_held,
        uses_count: C::USES_COUNT,
        survives_panics: C::SURVIVES_PANICS && cfg!(panic = "unwind"),
        has_choices: true,
        ..Promises::NONE
    }
}

pub(crate) fn sharing<C: SharedCache>() -> Sharing {
    let keeps_what_fits = C::POLICY != Policy::Any && C::EXPIRY == Expiry::Never && !C::WEIGHTED;
    Sharing { loads_once: C::LOADS_ONCE, keeps_what_fits, keeps_count: true }
}
