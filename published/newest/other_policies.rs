//! Adapters for an LFU cache and a SIEVE cache.

use crate::adapter::*;

adapter! {
    Lfu: lfu_cache::LfuCache<K, u64>, Any from 1, |cache, key, value, capacity|
    new => lfu_cache::LfuCache::with_capacity(capacity);
    put => cache.insert(key, value);
    get => cache.get(key);
    remove => cache.remove(key);
    len => cache.len();
    pop_oldest => cache.pop_lfu_key_value();
    resize => cache.set_capacity(capacity);
    clear => cache.clear();
    keys => cache.keys();
}

adapter! {
    SieveCache: sieve_cache::SieveCache<K, u64>, Sieve from 1, |cache, key, value, capacity|
    new => sieve_cache::SieveCache::new(capacity).unwrap();
    put => cache.insert(key, value);
    get => cache.get(key);
    remove => cache.remove(key);
    len => cache.len();
    contains => cache.contains_key(key);
    pop_oldest => cache.evict_pair();
    clear => cache.clear();
    keys => cache.keys();
}
