//! The plain caches of our own crate.

use grimoire_cache::cache::Weight;
use grimoire_check::LabHasher;

use super::adapter::*;

pub const PACKAGE: &str = "grimoire-cache --path PATH/TO/CLONE/impls/grimoire";

pub const CACHE: Listing = Listing {
    name: "Cache",
    about: "our cache, at one priority",
    type_path: "grimoire_cache::Cache",
    bound: Bound::Entries,
    package: PACKAGE,
    adoption: |capacity, _| format!("let mut cache = grimoire_cache::Cache::new({capacity});"),
};

pub const WEIGHTED_CACHE: Listing = Listing {
    name: "WeightedCache",
    about: "our cache with weights",
    type_path: "grimoire_cache::WeightedCache",
    bound: Bound::Bytes,
    package: PACKAGE,
    adoption: |budget, _| format!("let mut cache = grimoire_cache::WeightedCache::new({budget});"),
};

pub const GDSF_CACHE: Listing = Listing {
    name: "GdsfCache",
    about: "our cache that prefers small entries, and those that are used often",
    type_path: "grimoire_cache::GdsfCache",
    adoption: |budget, _| format!("let mut cache = grimoire_cache::GdsfCache::new({budget});"),
    ..WEIGHTED_CACHE
};

/// The two LRU caches differ only in their ways in.
macro_rules! ours {
    ($name:ident, |$cache:ident, $key:ident, $value:ident| $put:expr $(, $load:expr)?) => {
        adapter! {
            $name: grimoire_cache::$name<K, u64, LabHasher>, Lru from 0, |$cache, $key, $value, capacity|
            new => grimoire_cache::$name::with_hasher(capacity as _, HASHER);
            put => $put;
            get => $cache.get($key);
            remove => $cache.remove($key);
            len => $cache.len();
            peek => $cache.peek($key);
            contains => $cache.contains_key($key);
            pop_oldest => $cache.pop_candidate().map(|old| (old.key, old.value));
            resize => $cache.resize(capacity as _);
            clear => $cache.clear();
            keys => $cache.eviction_order().map(|(key, _)| key);
            duplicate => $cache.clone();
            $(load => $load;)?
        }
    };
}

ours!(Cache, |cache, key, value| cache.put(key, value), {
    let loaded = cache.try_get_or_insert_with(key, 0, value).ok();
    loaded.map(|it| it.map_or_else(|refused| refused.value, |held| *held))
});
ours!(WeightedCache, |cache, key, value| cache.put(key, value, W::weight(value)));

adapter! {
    GdsfCache: grimoire_cache::GdsfCache<K, u64, LabHasher>, AnyWhenFull from 0, |cache, key, value, capacity|
    new => grimoire_cache::GdsfCache::with_hasher(capacity as _, HASHER);
    put => cache.put(key, value, Weight(W::weight(value)));
    get => cache.get(key);
    remove => cache.remove(key);
    len => cache.len();
    peek => cache.peek(key);
    contains => cache.contains_key(key);
    pop_oldest => cache.pop_candidate();
    resize => cache.resize(capacity as _);
    clear => cache.clear();
    keys => cache.eviction_order().map(|(key, _)| key);
    duplicate => cache.clone();
}
