//! The adapter and the module to paste for the hashlink crate. The adapter also fits the other versions of
//! hashlink that `published/` checks.

use grimoire_check::LabHasher;

use super::adapter::*;

pub const LISTING: Listing = Listing {
    name: "hashlink",
    about: "a published LRU crate",
    type_path: "hashlink::LruCache",
    is_for_bytes: false,
    package: "hashlink@0.12",
};

adapter! {
    Hashlink: hashlink::LruCache<K, u64, LabHasher>, Lru from 0, |cache, key, value, capacity|
    new => hashlink::LruCache::with_hasher(capacity, HASHER);
    put => cache.insert(key, value);
    get => cache.get(key);
    remove => cache.remove(key);
    len => cache.len();
    get_mut => cache.get_mut(key);
    peek => cache.peek(key);
    contains => cache.contains_key(key);
    pop_oldest => cache.remove_lru();
    resize => cache.set_capacity(capacity);
    clear => cache.clear();
    keys => cache.iter().map(|(key, _)| key);
    duplicate => cache.clone();
}

module! {
    alone => hashlink
    type => hashlink::LruCache<String, $Entry, RandomState>
    new => let entries = Entries::with_hasher(CAPACITY, hasher);
    get => $entries.get(key).cloned()
    insert => $entries.insert(key.to_owned(), $entry);
    remove => $entries.remove(key);
}
