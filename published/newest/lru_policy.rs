//! Adapters for the crates that promise exact LRU order.

use cached::{Cached as _, CachedPeek};

use crate::adapter::*;

adapter! {
    Cached: cached::LruCache<K, u64>, Lru from 1, |cache, key, value, capacity|
    new => cached::LruCache::new(capacity);
    put => cache.cache_set(key, value);
    get => cache.cache_get(key);
    remove => cache.cache_remove(key);
    len => cache.cache_size();
    peek => cache.cache_peek(key);
    resize => cache.set_max_size(capacity);
    clear => cache.cache_clear();
    keys => cache.key_order().into_iter().rev();
    duplicate => cache.clone();
}

adapter! {
    Intrusive: intrusive_lru_cache::LRUCache<K, u64>, Lru from 1, |cache, key, value, capacity|
    new => intrusive_lru_cache::LRUCache::new(capacity);
    put => cache.insert(key, value);
    get => cache.get(key);
    remove => cache.remove(key);
    len => cache.len();
    peek => cache.peek(key);
    contains => cache.contains(key);
    pop_oldest => cache.pop();
    resize => cache.resize(capacity);
    clear => cache.clear();
    duplicate => cache.clone();
}

// This crate's `contains_key` deliberately updates recency, so the adapter omits it.
adapter! {
    LruCache: lru_cache::LruCache<K, u64>, Lru from 0, |cache, key, value, capacity|
    new => lru_cache::LruCache::new(capacity);
    put => cache.insert(key, value);
    get => cache.get_mut(key);
    remove => cache.remove(key);
    len => cache.len();
    pop_oldest => cache.remove_lru();
    resize => cache.set_capacity(capacity);
    clear => cache.clear();
    keys => cache.iter().map(|(key, _)| key);
    duplicate => cache.clone();
}

// This crate's iteration deliberately updates recency, so the adapter omits it.
adapter! {
    LruTimeCache: lru_time_cache::LruCache<K, u64>, Lru from 1, |cache, key, value, capacity|
    new => lru_time_cache::LruCache::with_capacity(capacity);
    put => cache.insert(key, value);
    get => cache.get(key);
    remove => cache.remove(key);
    len => cache.len();
    peek => cache.peek(key);
    contains => cache.contains_key(key);
    clear => cache.clear();
    duplicate => cache.clone();
}
