//! Adapters for cached, lru and lfu_cache. Each compiles with both the buggy version and the fixed version.

#[cfg(feature = "cached0")]
use cached0::Cached;

use crate::adapter::*;

#[cfg(feature = "cached0")]
adapter! {
    SizedCache: cached0::SizedCache<K, u64>, Lru from 1, |cache, key, value, capacity|
    new => cached0::SizedCache::with_size(capacity);
    // In this crate, a put of an existing key deliberately does not update its recency, so the adapter
    // adds a get.
    put => (cache.cache_set(key.clone(), value), cache.cache_get(&key));
    get => cache.cache_get(key);
    remove => cache.cache_remove(key);
    len => cache.cache_size();
    clear => cache.cache_clear();
    keys => Vec::from_iter(cache.key_order()).into_iter().rev();
    duplicate => cache.clone();
}

#[cfg(feature = "lru")]
adapter! {
    Lru: lru::LruCache<K, u64>, Lru from 0, |cache, key, value, capacity|
    new => lru::LruCache::new(capacity);
    put => cache.put(key, value);
    get => cache.get(key);
    remove => cache.pop(key);
    len => cache.len();
    peek => cache.peek::<K>(&K::new(*key));
    contains => cache.contains::<K>(&K::new(*key));
    pop_oldest => cache.pop_lru();
    resize => cache.resize(capacity);
    clear => cache.clear();
}

// lfu_cache 1.2.1 has two bugs, and the check stops at the first. So this adapter omits `resize`, and
// the next adapter avoids `len` by counting the keys itself.
#[cfg(feature = "lfu_cache")]
adapter! {
    Lfu: lfu_cache::LfuCache<K, u64>, Any from 1, |cache, key, value, capacity|
    new => lfu_cache::LfuCache::with_capacity(capacity);
    put => cache.insert(key, value);
    get => cache.get(key);
    remove => cache.remove(key);
    len => cache.len();
}

#[cfg(feature = "lfu_cache")]
adapter! {
    ResizedLfu: lfu_cache::LfuCache<K, u64>, Any from 1, |cache, key, value, capacity|
    new => lfu_cache::LfuCache::with_capacity(capacity);
    put => cache.insert(key, value);
    get => cache.get(key);
    remove => cache.remove(key);
    len => cache.keys().count();
    resize => cache.set_capacity(capacity);
}
