//! The quick_cache crate, for one thread and for several.

use std::sync::Arc;

use grimoire_check::LabHasher;
use quick_cache::{sync, unsync};

use super::adapter::*;

pub const LISTING: Listing = Listing {
    name: "quick_cache",
    about: "a published crate whose policy resists scans",
    type_path: "quick_cache::unsync::Cache",
    bound: Bound::Either,
    package: "quick_cache@1.0",
    adoption: |capacity, in_bytes| {
        let new = "let mut cache = quick_cache::unsync::Cache::";
        if in_bytes {
            format!("{SCALE}\n\n{new}with_weighter({capacity}, BySize);")
        } else {
            format!("{new}new({capacity});")
        }
    },
};

pub const SYNC: Listing = Listing {
    name: "quick_cache-sync",
    about: "a published crate for threads, in shards, whose policy resists scans",
    type_path: "quick_cache::sync::Cache",
    adoption: |capacity, in_bytes| {
        let new = "let cache = std::sync::Arc::new(quick_cache::sync::Cache::";
        if in_bytes {
            let entries = expected_entries(capacity, true);
            format!(
                "{}\n\n{new}with_weighter({entries}, {capacity}, BySize));",
                SCALE.replace("Vec<u8>", "std::sync::Arc<[u8]>")
            )
        } else {
            format!("{new}new({capacity}));")
        }
    },
    ..LISTING
};

/// The `sync` cache sizes its shards by this. Under a budget in bytes it is a guess.
fn expected_entries(capacity: u64, in_bytes: bool) -> usize {
    (if in_bytes { capacity / 4096 } else { capacity }).min(u32::MAX.into()) as usize
}

const SCALE: &str = "\
#[derive(Clone)]
struct BySize;

impl quick_cache::Weighter<String, Vec<u8>> for BySize {
    fn weight(&self, _: &String, value: &Vec<u8>) -> u64 { value.len().max(1) as u64 }
}";

#[derive(Clone)]
struct Weighter<W>(W);

// The limits on a weight and on the capacity keep its sums from overflowing.
impl<K, W: Scale> quick_cache::Weighter<K, u64> for Weighter<W> {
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
    new => {
        let budget = (capacity as u64).min(1 << 60);
        let entries = expected_entries(budget, W::IS_WEIGHTED);
        Arc::new(sync::Cache::with(entries, budget, Weighter(W::default()), HASHER, Default::default()))
    };
    put => cache.insert(key, value);
    get => cache.get(key).as_ref();
    remove => cache.remove(key).map(|(_, value)| value);
    len => cache.len();
    // Each shard rounds up, and there are up to four for each core.
    most_held => capacity + 4 * std::thread::available_parallelism().map_or(1, usize::from).next_power_of_two();
}
shared!(QuickCacheSync);
