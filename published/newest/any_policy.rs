//! The caches of other policies.

use grimoire_check::{NotOffered, PlainCache, Policy};

use crate::adapter::adapter;

adapter! {
    Lfu: lfu_cache::LfuCache<u64, u64>, Any from 1, |cache, key, value, capacity|
    new => lfu_cache::LfuCache::with_capacity(capacity);
    put => cache.insert(key, value);
    get => cache.get(&key);
    remove => cache.remove(&key);
    len => cache.len();
    pop_oldest => cache.pop_lfu_key_value();
    resize => cache.set_capacity(capacity);
    clear => cache.clear();
    keys => cache.keys().copied();
}

adapter! {
    MiniMoka: mini_moka::unsync::Cache<u64, u64>, Any from 1, |cache, key, value, capacity|
    new => mini_moka::unsync::Cache::new(capacity as u64);
    put => cache.insert(key, value);
    get => cache.get(&key);
    remove => (cache.get(&key).copied(), cache.invalidate(&key)).0;
    len => cache.entry_count() as usize;
    contains => cache.contains_key(&key);
    clear => cache.invalidate_all();
    keys => cache.iter().map(|(&key, _)| key);
}

adapter! {
    QuickCache: quick_cache::unsync::Cache<u64, u64>, Any from 0, |cache, key, value, capacity|
    new => quick_cache::unsync::Cache::new(capacity);
    put => cache.insert(key, value);
    get => cache.get(&key);
    remove => cache.remove(&key).map(|(_, value)| value);
    len => cache.len();
    peek => cache.peek(&key);
    contains => cache.contains_key(&key);
    resize => cache.set_capacity(capacity as u64);
    clear => cache.clear();
    keys => cache.iter().map(|(&key, _)| key);
    duplicate => cache.clone();
}

adapter! {
    Sieve: sieve_cache::SieveCache<u64, u64>, Any from 1, |cache, key, value, capacity|
    new => sieve_cache::SieveCache::new(capacity).unwrap();
    put => cache.insert(key, value);
    get => cache.get(&key);
    remove => cache.remove(&key);
    len => cache.len();
    contains => cache.contains_key(&key);
    pop_oldest => cache.evict_pair();
    clear => cache.clear();
    keys => cache.keys().copied();
}
