//! The adapter and the module to paste for the clru crate.

use clru::{CLruCache, CLruCacheConfig, WeightScale};
use grimoire_check::LabHasher;

use super::adapter::*;

pub const LISTING: Listing = Listing {
    name: "clru",
    about: "a published LRU crate that takes weights",
    type_path: "clru::CLruCache",
    is_for_bytes: true,
    package: "clru@0.6",
};

struct Weighter<W>(W);

impl<K, W: WeightRule> WeightScale<K, u64> for Weighter<W> {
    fn weight(&self, _: &K, &value: &u64) -> usize {
        (W::weight(value) - 1).try_into().unwrap_or(usize::MAX)
    }
}

adapter! {
    Clru: CLruCache<K, u64, LabHasher, Weighter<W>>, Lru from 1, |cache, key, value, capacity|
    new => {
        let config = CLruCacheConfig::new(capacity.clamp(1, usize::MAX / 2).try_into().unwrap());
        CLruCache::with_config(config.with_hasher(HASHER).with_scale(Weighter(W::default())))
    };
    // When clru refuses a key's new value, it keeps the old value, so the key is removed here.
    put => cache.put_with_weight(key, value).map_err(|(refused, _)| cache.pop(&refused));
    get => cache.get(key);
    remove => cache.pop(key);
    len => cache.len();
    peek => cache.peek(key);
    contains => cache.contains(key);
    pop_oldest => cache.pop_back();
    resize => cache.resize(capacity.try_into().unwrap());
    clear => cache.clear();
    keys => cache.iter().rev().map(|(key, _)| key);
}

module! {
    alone => clru
    type =>
        clru::CLruCache<String, $Entry, RandomState> // if !bytes
        clru::CLruCache<String, $Entry, RandomState, BySize> // if bytes
    items =>
        struct BySize; // if bytes

        impl clru::WeightScale<String, $Entry> for BySize { // if bytes
            // clru adds 1 to the weight of each entry. // if bytes
            fn weight(&self, _key: &String, $entry: &$Entry) -> usize { // if bytes
                $size - 1 // if bytes
            } // if bytes
        } // if bytes
    new =>
        let capacity = CAPACITY.try_into().expect("it is not 0");
        let config = clru::CLruCacheConfig::new(capacity).with_hasher(hasher);
        let entries = Entries::with_config(config); // if !bytes
        let entries = Entries::with_config(config.with_scale(BySize)); // if bytes
    get => $entries.get(key).cloned()
    insert =>
        $entries.put(key.to_owned(), $entry); // if !bytes
        // clru refuses only a value that is larger than the whole capacity. // if bytes
        let _ = $entries.put_with_weight(key.to_owned(), $entry); // if bytes
    remove => $entries.pop(key);
}
