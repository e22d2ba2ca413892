//! The adapter and the module to paste for the schnellru crate.

use grimoire_check::LabHasher;
use schnellru::{ByLength, LruMap};

use super::adapter::*;

pub const LISTING: Listing = Listing {
    name: "schnellru",
    about: "a published LRU crate",
    type_path: "schnellru::LruMap",
    is_for_bytes: false,
    package: "schnellru@0.2 --no-default-features",
};

adapter! {
    Schnellru: LruMap<K, u64, ByLength, LabHasher>, Lru from 0, |cache, key, value, capacity|
    new => LruMap::with_hasher(ByLength::new(capacity.try_into().unwrap_or(u32::MAX)), HASHER);
    put => cache.insert(key, value);
    get => cache.get(key);
    remove => cache.remove(key);
    len => cache.len();
    get_mut => cache.get(key);
    peek => cache.peek(&K::new(*key));
    pop_oldest => cache.pop_oldest();
    clear => cache.clear();
    keys => cache.iter().rev().map(|(key, _)| key);
}

module! {
    alone => schnellru
    type => schnellru::LruMap<String, $Entry, schnellru::ByLength, RandomState>
    new =>
        let limit = schnellru::ByLength::new(CAPACITY.try_into().unwrap_or(u32::MAX));
        let entries = Entries::with_hasher(limit, hasher);
    get => $entries.get(key).cloned()
    insert => $entries.insert(key.to_owned(), $entry);
    remove => $entries.remove(key);
}
