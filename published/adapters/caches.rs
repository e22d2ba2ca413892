//! Adapters for the `caches` crate. Its newest version is also the version with the known bugs.

use caches::{Cache, ResizableCache};

use crate::adapter::*;

adapter! {
    RawLru: caches::RawLRU<K, u64>, Lru from 1, |cache, key, value, capacity|
    new => caches::RawLRU::new(capacity).unwrap();
    put => cache.put(key, value);
    get => cache.get(key);
    remove => cache.remove(key);
    len => cache.len();
    peek => cache.peek(key);
    contains => cache.contains(key);
    pop_oldest => cache.remove_lru();
    resize => cache.resize(capacity);
    clear => cache.purge();
    keys => cache.keys_lru();
    duplicate => cache.clone();
}

/// The adapters for the crate's other policies differ only in their constructors.
macro_rules! any_policy {
    ($name:ident: $type:ident from $least:literal, |$capacity:ident| $($arguments:expr),+) => {
        adapter! {
            $name: caches::$type<K, u64>, Any from $least, |cache, key, value, $capacity|
            new => caches::$type::new($($arguments),+).unwrap();
            put => cache.put(key, value);
            get => cache.get(key);
            remove => cache.remove(key);
            len => cache.len();
            peek => cache.peek(key);
            contains => cache.contains(key);
            clear => cache.purge();
        }
    };
}

any_policy!(Adaptive: AdaptiveCache from 2, |capacity| capacity);
any_policy!(TwoQueue: TwoQueueCache from 4, |capacity| capacity);
any_policy!(Segmented: SegmentedCache from 2, |capacity| capacity / 2, capacity - capacity / 2);
