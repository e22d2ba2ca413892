//! The adapters and the modules to paste for the quick_cache crate's single-threaded and thread-safe
//! caches.

use std::sync::Arc;

use grimoire_check::LabHasher;
use quick_cache::{sync, unsync};

use super::adapter::*;

pub const LISTING: Listing = Listing {
    name: "quick_cache",
    about: "a published crate whose policy resists scans",
    type_path: "quick_cache::unsync::Cache",
    is_for_bytes: false,
    package: "quick_cache@1.0",
};

pub const SYNC: Listing = Listing {
    name: "quick_cache-sync",
    about: "a published thread-safe, sharded crate, whose policy resists scans",
    type_path: "quick_cache::sync::Cache",
    ..LISTING
};

#[derive(Clone)]
struct Weighter<W>(W);

// The limits on a weight and on the capacity keep quick_cache's sums from overflowing.
impl<K, W: WeightRule> quick_cache::Weighter<K, u64> for Weighter<W> {
    fn weight(&self, _: &K, &value: &u64) -> u64 {
        W::weight(value).min(1 << 40)
    }
}

adapter! {
    QuickCache: unsync::Cache<K, u64, Weighter<W>, LabHasher>, Any from 0, |cache, key, value, capacity|
    new => unsync::Cache::with((capacity as u64).min(1 << 60), Weighter(W::default()), HASHER, Default::default());
    put => cache.insert(key, value);
    get => cache.get(key);
    remove => cache.remove(key).map(|(_, value)| value);
    len => cache.len();
    peek => cache.peek(key);
    contains => cache.contains_key(key);
    resize => cache.set_capacity(capacity as u64);
    clear => cache.clear();
    keys => cache.iter().map(|(key, _)| key);
    duplicate => cache.clone();
}

adapter! {
    QuickCacheSync: Arc<sync::Cache<K, u64, Weighter<W>, LabHasher>>, Any from 0, |cache, key, value, capacity|
    new => Arc::new(sync::Cache::with(capacity, (capacity as u64).min(1 << 60), Weighter(W::default()), HASHER, Default::default()));
    put => cache.insert(key, value);
    get => cache.get(key).as_ref();
    remove => cache.remove(key).map(|(_, value)| value);
    len => cache.len();
    // Each shard rounds its capacity up, and there are up to four shards for each core.
    most_held => capacity + 4 * std::thread::available_parallelism().map_or(1, usize::from).next_power_of_two();
}
shared!(QuickCacheSync);

module! {
    alone => quick_cache
    shared => quick_cache-sync
    uses => use quick_cache::UnitWeighter; // if !bytes
    constants =>
        /// More shards let more threads use the cache at once, but lower the hit ratio. // if shared
        const SHARDS: usize = {shards}; // if shared
    type =>
        quick_cache::unsync::Cache<String, $Entry, BySize, RandomState> // if bytes !shared
        quick_cache::sync::Cache<String, $Entry, BySize, RandomState> // if bytes shared
        quick_cache::unsync::Cache<String, $Entry, UnitWeighter, RandomState> // if !bytes !shared
        quick_cache::sync::Cache<String, $Entry, UnitWeighter, RandomState> // if !bytes shared
    items =>
        #[derive(Clone)] // if bytes
        struct BySize; // if bytes

        impl quick_cache::Weighter<String, $Entry> for BySize { // if bytes
            fn weight(&self, _key: &String, $entry: &$Entry) -> u64 { // if bytes
                $size as u64 // if bytes
            } // if bytes
        } // if bytes
    new =>
        let options = quick_cache::OptionsBuilder::new()
            .weight_capacity(CAPACITY as u64)
            .shards(SHARDS) // if shared
            .build()
            .expect("the capacity is set");
        let entries = Entries::with_options(options, BySize, hasher, Default::default()); // if bytes
        let entries = Entries::with_options(options, UnitWeighter, hasher, Default::default()); // if !bytes
    get =>
        $entries.get(key).cloned() // if !shared
        $entries.get(key) // if shared
    insert => $entries.insert(key.to_owned(), $entry);
    remove => $entries.remove(key);
}
