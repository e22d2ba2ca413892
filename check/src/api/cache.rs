//! The traits that a user's adapter implements, so that the lab can check and time any cache.

use std::any::TypeId;
use std::cell::Cell;
use std::time::Duration;

use crate::models::policy::Policy;
use crate::models::promises::{Expiry, Promises, Sharing};
use crate::script::NotOffered;

/// A bounded cache with `u64` keys and values. The lab checks, fuzzes and times any cache through this trait.
///
/// Implement it on a wrapper around your cache, called the *adapter*. The five required methods are enough. The
/// optional calls return `Err(NotOffered)` by default, and each one that you implement is checked too. If your
/// cache has several methods for one call, let [`via`](crate::via) choose among them.
///
/// A call *counts as a use* if the eviction policy records it as an access. In an LRU cache, a use makes the
/// entry the most recently used.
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
    /// The eviction policy that the check expects.
    const POLICY: Policy = Policy::Lru;
    /// The smallest capacity that the check passes to `new` and `resize`.
    const LEAST_CAPACITY: usize = 1;
    /// If true, the capacity limits the total weight, and an entry weighs [`weight_of`](crate::weight_of) its
    /// value.
    const WEIGHTED: bool = false;
    /// When entries expire. If you do not implement [`advance`](Self::advance), the check has to sleep, so keep
    /// the TTL short: 20 to 100 ms is good. The check does not wait for a TTL of over two seconds.
    const EXPIRY: Expiry = Expiry::Never;

    /// Whether keys that are read often must stay cached longer than keys that were inserted once. Set it to
    /// false if your cache ignores hits on a new entry by design, as FIFO, random eviction and the original 2Q
    /// do.
    const USES_COUNT: bool = true;
    /// Whether the check may make a [`Tracked`](crate::Tracked) or a loader panic inside the cache. The cache
    /// may then lose or leak entries, but must not drop anything twice, use anything after its drop, or return
    /// a wrong value. Set it to false if your cache aborts on such a panic by design.
    const SURVIVES_PANICS: bool = true;

    /// The most entries (or weight) that the cache holds at this capacity, after `settle`. Override it if the
    /// cache holds more than its capacity, for example because each shard rounds its size up.
    fn most_held(capacity: usize) -> usize {
        capacity
    }

    /// Makes an empty cache for at most `capacity` entries. The cache may preallocate all of them.
    fn new(capacity: usize) -> Self;

    /// Inserts or replaces a value. This counts as a use, even if the key is already cached.
    fn put(&mut self, key: u64, value: u64);

    /// Looks up the value of a key. A hit counts as a use.
    fn get(&mut self, key: u64) -> Option<u64>;

    /// Removes a key, and returns its value.
    fn remove(&mut self, key: u64) -> Option<u64>;

    /// The number of entries in the cache.
    fn len(&self) -> usize;

    /// Checks the cache's internal state, for example with its own validator. It may panic instead of returning
    /// an error. The check calls it between other calls, on one thread, for about a fifth of the running time.
    fn invariants(&self) -> Result<(), String> {
        RAN_A_DEFAULT.set(Some(TypeId::of::<Self>()));
        Ok(())
    }

    /// Looks up the value of a key, without counting as a use.
    fn peek(&mut self, key: u64) -> Result<Option<u64>, NotOffered> {
        Err(NotOffered)
    }

    /// Whether a key is in the cache. This does not count as a use.
    fn contains(&mut self, key: u64) -> Result<bool, NotOffered> {
        Err(NotOffered)
    }

    /// Removes and returns the entry that would be evicted next. Under [`Policy::Any`], any entry will do.
    fn pop_oldest(&mut self) -> Result<Option<(u64, u64)>, NotOffered> {
        Err(NotOffered)
    }

    /// Sets the capacity, and evicts what no longer fits.
    fn resize(&mut self, capacity: usize) -> Result<(), NotOffered> {
        Err(NotOffered)
    }

    /// Removes every entry.
    fn clear(&mut self) -> Result<(), NotOffered> {
        Err(NotOffered)
    }

    /// Lists every key, the least recently used first. The order matters only under [`Policy::Lru`]. This does
    /// not count as a use.
    fn keys_oldest_first(&mut self) -> Result<Vec<u64>, NotOffered> {
        Err(NotOffered)
    }

    /// Clones the cache. The check continues with the clone, and drops the original.
    fn duplicate(&self) -> Result<Self, NotOffered> {
        Err(NotOffered)
    }

    /// Finishes any background work, such as pending evictions. The check calls it at random, and before it
    /// checks `len` or the capacity limit. Do not finish that work in other calls too, since that hides bugs.
    fn settle(&mut self) {
        RAN_A_DEFAULT.set(Some(TypeId::of::<Self>()));
    }

    /// Moves the cache's test clock forward. That clock must not move at any other time.
    fn advance(&mut self, time: Duration) -> Result<(), NotOffered> {
        Err(NotOffered)
    }

    /// Like `get`, but a miss calls `load`. If `load` returns a value, this inserts and returns that value.
    fn get_or_load(
        &mut self,
        key: u64,
        load: &mut dyn FnMut() -> Option<u64>,
    ) -> Result<Option<u64>, NotOffered> {
        Err(NotOffered)
    }

    /// Passes the key's current value, if any, to `change`, and stores the result as `put` does.
    fn update(
        &mut self,
        key: u64,
        change: &mut dyn FnMut(Option<u64>) -> u64,
    ) -> Result<(), NotOffered> {
        Err(NotOffered)
    }

    /// The entries that the cache has reported to its eviction listener since the last call of this method.
    fn departures(&mut self) -> Result<Vec<(u64, u64)>, NotOffered> {
        Err(NotOffered)
    }
}

/// A [`PlainCache`] that threads can share. [`check_shared`](crate::check_shared) looks for its race
/// conditions.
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
    /// Whether only one loader runs when several threads miss the same key in `get_or_load` at once.
    const LOADS_ONCE: bool = false;

    /// Another handle to the same cache, for use on another thread.
    #[must_use]
    fn handle(&self) -> Self;
}

thread_local! {
    /// The last type whose `settle` or `invariants` turned out to be the trait's default method.
    static RAN_A_DEFAULT: Cell<Option<TypeId>> = const { Cell::new(None) };
}

/// Calls `settle`, and tells whether the adapter implements it. If not, the cache must stay within its capacity
/// at all times.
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
