//! `Store`: the trait that a cache implements so that a trace can be replayed on it.

use std::hash::BuildHasher;

use grimoire_cache::WeightedCache;
use grimoire_cache::cache::{Priority, Weight};

/// A cache to replay a trace on. It holds only keys: the replay tracks their sizes and expiry times.
pub trait Store {
    /// Called before each event, with its time in microseconds. That is 0 unless entries expire or
    /// the server is Redis.
    fn set_time(&mut self, _now: u64) {}
    /// Looks the key up, and returns whether it is cached. The lookup counts as an access for eviction.
    fn find(&mut self, key: u32) -> bool;
    /// Like `find`, but does not count as an access, if the cache supports that.
    fn holds(&mut self, key: u32) -> bool {
        self.find(key)
    }
    /// Inserts the key, and returns whether the cache admitted it. A cache without priorities ignores
    /// `power`, and need not report its victims to `evicted`.
    fn insert(&mut self, key: u32, weight: u64, power: u64, evicted: impl FnMut(u32)) -> bool;
    /// Removes the key, if it is cached.
    fn remove(&mut self, key: u32);
}

impl<S: BuildHasher> Store for WeightedCache<u32, (), S> {
    fn find(&mut self, key: u32) -> bool {
        self.get(&key).is_some()
    }

    fn insert(&mut self, key: u32, weight: u64, power: u64, evicted: impl FnMut(u32)) -> bool {
        let displaced = self.offer(key, (), Weight(weight), Priority(power));
        displaced
            .map(|displaced| displaced.evicted.iter().map(|old| old.key).for_each(evicted))
            .is_ok()
    }

    fn remove(&mut self, key: u32) {
        WeightedCache::remove(self, &key);
    }
}
