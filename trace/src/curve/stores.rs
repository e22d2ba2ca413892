//! The caches that a trace is replayed on.

use std::hash::BuildHasher;

use grimoire_cache::WeightedCache;
use grimoire_cache::cache::{Priority, Weight};

/// A cache to replay a trace on. It holds only keys: the replay keeps their sizes and deadlines.
pub trait Store {
    /// Before each event, in microseconds. It is 0 unless entries expire or the server is Redis.
    fn set_time(&mut self, _now: u64) {}
    /// Whether the key is held. This is a use.
    fn find(&mut self, key: u32) -> bool;
    /// The same, but it is no use if the cache can help it.
    fn holds(&mut self, key: u32) -> bool {
        self.find(key)
    }
    /// Whether it was stored. A cache with no priorities ignores `power`, and need not tell which
    /// keys it `evicted`.
    fn insert(&mut self, key: u32, weight: u64, power: u64, evicted: impl FnMut(u32)) -> bool;
    /// Forgets the key, if it is held.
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
