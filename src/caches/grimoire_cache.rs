//! The adapters and the modules to paste for the plain (key-value) caches of our own crate, grimoire-cache.

use grimoire_cache::cache::Weight;
use grimoire_check::LabHasher;

use super::adapter::*;

const PACKAGE: &str = "grimoire-cache --path PATH/TO/CLONE/impls/grimoire";

pub const CACHE: Listing = Listing {
    name: "Cache",
    about: "our LRU cache, with all entries at the same priority",
    type_path: "grimoire_cache::Cache",
    is_for_bytes: false,
    package: PACKAGE,
};

pub const WEIGHTED_CACHE: Listing = Listing {
    name: "WeightedCache",
    about: "our LRU cache with weighted entries",
    type_path: "grimoire_cache::WeightedCache",
    is_for_bytes: true,
    package: PACKAGE,
};

pub const GDSF_CACHE: Listing = Listing {
    name: "GdsfCache",
    about: "our cache that prefers to keep small and frequently used entries",
    type_path: "grimoire_cache::GdsfCache",
    ..WEIGHTED_CACHE
};

pub const LEARNING_CACHE: Listing = Listing {
    name: "LearningCache",
    about: "our cache that learns what to keep",
    type_path: "grimoire_cache::LearningCache",
    ..CACHE
};

/// An adapter for one of our caches. They differ only in how an entry is inserted and how keys are listed.
macro_rules! ours {
    (
        $name:ident, $policy:ident, |$cache:ident, $key:ident, $value:ident| $put:expr,
        keys => $keys:expr $(, load => $load:expr)?
    ) => {
        adapter! {
            $name: grimoire_cache::$name<K, u64, LabHasher>, $policy from 0, |$cache, $key, $value, capacity|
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
            keys => $keys.map(|(key, _)| key);
            duplicate => $cache.clone();
            $(load => $load;)?
            invariants => $cache.check_invariants();
        }
    };
    ($name:ident, $policy:ident, keys => $keys:ident) => {
        ours!($name, $policy, |cache, key, value| cache.put_weighted(key, value, Weight(W::weight(value))), keys => cache.$keys());
    };
}

ours!(Cache, Lru, |cache, key, value| cache.put(key, value), keys => cache.eviction_order(), load => {
    let loaded = cache.try_get_or_insert_with(key, 0, value).ok();
    loaded.map(|it| it.map_or_else(|refused| refused.value, |held| *held))
});
ours!(WeightedCache, Lru, keys => eviction_order);
ours!(GdsfCache, AnyWhenFull, keys => eviction_order);
ours!(LearningCache, AnyWhenFull, keys => iter);

module! {
    alone => Cache
    locked => Cache-mutex
    type => grimoire_cache::Cache<String, $Entry, RandomState>
    new => let entries = Entries::with_hasher(CAPACITY, hasher);
    get => $entries.get(key).cloned()
    insert => $entries.put(key.to_owned(), $entry);
    remove => $entries.remove(key);
}

module! {
    each => WeightedCache GdsfCache LearningCache
    alone => $each
    locked => $each-mutex
    type => grimoire_cache::$each<String, $Entry, RandomState>
    new => let entries = Entries::with_hasher(CAPACITY as u64, hasher);
    get => $entries.get(key).cloned()
    insert =>
        let weight = grimoire_cache::cache::Weight($size as u64); // if bytes
        $entries.put_weighted(key.to_owned(), $entry, weight); // if bytes
        $entries.put(key.to_owned(), $entry); // if !bytes
    remove => $entries.remove(key);
}
