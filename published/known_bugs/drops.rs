//! Adapters for old versions of lru and moka that leak keys or values.

#[cfg(feature = "lru")]
pub use self::lru::Lru;
#[cfg(feature = "moka9")]
pub use self::moka::Moka;

#[cfg(feature = "lru")]
mod lru {
    use grimoire_check::{NotOffered, Number, PlainCache, Tracked};

    /// The version that fixes the leak of values still leaks keys, so that check uses untracked `u64`
    /// keys for `K`.
    pub struct Lru<K: Number>(lru::LruCache<K, Tracked>);

    impl<K: Number> PlainCache for Lru<K> {
        /// If a hash panics while the table rehashes, these versions free entries that are still linked.
        const SURVIVES_PANICS: bool = false;

        fn new(capacity: usize) -> Self {
            Self(lru::LruCache::new(capacity))
        }

        fn put(&mut self, key: u64, value: u64) {
            self.0.put(K::new(key), Tracked::new(value));
        }

        fn get(&mut self, key: u64) -> Option<u64> {
            self.0.get::<K>(&K::new(key)).map(Tracked::get)
        }

        fn remove(&mut self, key: u64) -> Option<u64> {
            self.0.pop::<K>(&K::new(key)).map(|value| value.get())
        }

        fn len(&self) -> usize {
            self.0.len()
        }

        fn clear(&mut self) -> Result<(), NotOffered> {
            self.0.clear();
            Ok(())
        }
    }
}

#[cfg(feature = "moka9")]
mod moka {
    use grimoire_check::{PlainCache, Policy, Tracked};
    use moka9::sync::{Cache, ConcurrentCacheExt};

    pub struct Moka(Cache<u64, Tracked>);

    impl PlainCache for Moka {
        const POLICY: Policy = Policy::Any;

        fn new(capacity: usize) -> Self {
            Self(Cache::new(capacity as u64))
        }

        // Running the pending tasks after each put hides another bug, which was fixed only in version 0.12.2.
        fn put(&mut self, key: u64, value: u64) {
            self.0.insert(key, Tracked::new(value));
            self.settle();
        }

        fn get(&mut self, key: u64) -> Option<u64> {
            self.0.get(&key).map(|value| value.get())
        }

        fn remove(&mut self, key: u64) -> Option<u64> {
            (self.get(key), self.0.invalidate(&key)).0
        }

        fn len(&self) -> usize {
            self.0.entry_count() as usize
        }

        fn settle(&mut self) {
            self.0.sync();
        }
    }
}
