//! The caches crate, whose newest version is also the one with known bugs.

use caches::{Cache, ResizableCache};
use grimoire_check::{NotOffered, PlainCache, Policy};

use crate::adapter::adapter;

adapter! {
    RawLru: caches::RawLRU<u64, u64>, Lru from 1, |cache, key, value, capacity|
    new => caches::RawLRU::new(capacity).unwrap();
    put => cache.put(key, value);
    get => cache.get(&key);
    remove => cache.remove(&key);
    len => cache.len();
    peek => cache.peek(&key);
    contains => cache.contains(&key);
    pop_oldest => cache.remove_lru();
    resize => cache.resize(capacity);
    clear => cache.purge();
    keys => cache.keys_lru().copied();
    duplicate => cache.clone();
}

adapter! {
    Adaptive: caches::AdaptiveCache<u64, u64>, Any from 2, |cache, key, value, capacity|
    new => caches::AdaptiveCache::new(capacity).unwrap();
    put => cache.put(key, value);
    get => cache.get(&key);
    remove => cache.remove(&key);
    len => cache.len();
    peek => cache.peek(&key);
    contains => cache.contains(&key);
    clear => cache.purge();
}
