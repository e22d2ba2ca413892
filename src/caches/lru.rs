//! The adapter and the module to paste for the lru crate.

use grimoire_check::LabHasher;

use super::adapter::*;

pub const LISTING: Listing = Listing {
    name: "lru",
    about: "a published LRU crate",
    type_path: "lru::LruCache",
    is_for_bytes: false,
    package: "lru@0.19",
};

adapter! {
    Lru: lru::LruCache<K, u64, LabHasher>, Lru from 1, |cache, key, value, capacity|
    new => {
        let mut cache = lru::LruCache::unbounded_with_hasher(HASHER);
        cache.resize(capacity.max(1).try_into().unwrap());
        cache
    };
    put => cache.put(key, value);
    get => cache.get(key);
    remove => cache.pop(key);
    len => cache.len();
    get_mut => cache.get_mut(key);
    peek => cache.peek(key);
    contains => cache.contains(key);
    pop_oldest => cache.pop_lru();
    resize => cache.resize(capacity.try_into().unwrap());
    clear => cache.clear();
    keys => cache.iter().rev().map(|(key, _)| key);
    duplicate => cache.clone();
    load => cache.try_get_or_insert(key, value).ok().copied();
}

module! {
    alone => lru
    locked => lru-mutex
    type => lru::LruCache<String, $Entry, RandomState>
    new =>
        // `with_hasher` would allocate the whole capacity in advance.
        let mut entries = Entries::unbounded_with_hasher(hasher);
        entries.resize(CAPACITY.try_into().expect("it is not 0"));
    get => $entries.get(key).cloned()
    insert => $entries.put(key.to_owned(), $entry);
    remove => $entries.pop(key);
}
