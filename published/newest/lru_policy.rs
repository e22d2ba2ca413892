//! The caches that promise the exact order of LRU.

use cached::{Cached as _, CachedPeek};
use grimoire_check::{NotOffered, PlainCache, Policy};

use crate::adapter::adapter;

adapter! {
    Cached: cached::LruCache<u64, u64>, Lru from 1, |cache, key, value, capacity|
    new => cached::LruCache::new(capacity);
    put => cache.cache_set(key, value);
    get => cache.cache_get(&key);
    remove => cache.cache_remove(&key);
    len => cache.cache_size();
    peek => cache.cache_peek(&key);
    resize => cache.set_max_size(capacity);
    clear => cache.cache_clear();
    keys => cache.key_order().into_iter().rev();
    duplicate => cache.clone();
}

adapter! {
    Clru: clru::CLruCache<u64, u64>, Lru from 1, |cache, key, value, capacity|
    new => clru::CLruCache::new(capacity.try_into().unwrap());
    put => cache.put(key, value);
    get => cache.get(&key);
    remove => cache.pop(&key);
    len => cache.len();
    peek => cache.peek(&key);
    contains => cache.contains(&key);
    pop_oldest => cache.pop_back();
    resize => cache.resize(capacity.try_into().unwrap());
    clear => cache.clear();
    keys => cache.iter().rev().map(|(&key, _)| key);
}

adapter! {
    Intrusive: intrusive_lru_cache::LRUCache<u64, u64>, Lru from 1, |cache, key, value, capacity|
    new => intrusive_lru_cache::LRUCache::new(capacity);
    put => cache.insert(key, value);
    get => cache.get(&key);
    remove => cache.remove(&key);
    len => cache.len();
    peek => cache.peek(&key);
    contains => cache.contains(&key);
    pop_oldest => cache.pop();
    resize => cache.resize(capacity);
    clear => cache.clear();
    duplicate => cache.clone();
}

adapter! {
    Lru: lru::LruCache<u64, u64>, Lru from 1, |cache, key, value, capacity|
    new => lru::LruCache::new(capacity.try_into().unwrap());
    put => cache.put(key, value);
    get => cache.get(&key);
    remove => cache.pop(&key);
    len => cache.len();
    peek => cache.peek(&key);
    contains => cache.contains(&key);
    pop_oldest => cache.pop_lru();
    resize => cache.resize(capacity.try_into().unwrap());
    clear => cache.clear();
    keys => cache.iter().rev().map(|(&key, _)| key);
    duplicate => cache.clone();
}

// Its `contains_key` is a use, by design.
adapter! {
    LruCache: lru_cache::LruCache<u64, u64>, Lru from 0, |cache, key, value, capacity|
    new => lru_cache::LruCache::new(capacity);
    put => cache.insert(key, value);
    get => cache.get_mut(&key);
    remove => cache.remove(&key);
    len => cache.len();
    pop_oldest => cache.remove_lru();
    resize => cache.set_capacity(capacity);
    clear => cache.clear();
    keys => cache.iter().map(|(&key, _)| key);
    duplicate => cache.clone();
}

// Its iteration is a use, by design.
adapter! {
    LruTimeCache: lru_time_cache::LruCache<u64, u64>, Lru from 1, |cache, key, value, capacity|
    new => lru_time_cache::LruCache::with_capacity(capacity);
    put => cache.insert(key, value);
    get => cache.get(&key);
    remove => cache.remove(&key);
    len => cache.len();
    peek => cache.peek(&key);
    contains => cache.contains_key(&key);
    clear => cache.clear();
    duplicate => cache.clone();
}

adapter! {
    Schnellru: schnellru::LruMap<u64, u64>, Lru from 0, |cache, key, value, capacity|
    new => schnellru::LruMap::new(schnellru::ByLength::new(capacity as u32));
    put => cache.insert(key, value);
    get => cache.get(&key);
    remove => cache.remove(&key);
    len => cache.len();
    peek => cache.peek(&key);
    pop_oldest => cache.pop_oldest();
    clear => cache.clear();
    keys => cache.iter().rev().map(|(&key, _)| key);
}
