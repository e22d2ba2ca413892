//! Each serves the version with the bug and the version that mends it.

#[cfg(feature = "cached0")]
use cached0::Cached;

use crate::adapter::*;

#[cfg(feature = "cached0")]
adapter! {
    SizedCache: cached0::SizedCache<K, u64>, Lru from 1, |cache, key, value, capacity|
    new => cached0::SizedCache::with_size(capacity);
    // A put of a held key is no use, by design.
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

// One version has two bugs, and the check stops at the first. So this adapter has no `resize`, and
// the next counts the keys itself.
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
