//! The quick_cache crate, on one thread.

use grimoire_check::LabHasher;
use quick_cache::unsync::Cache;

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
    QuickCache: Cache<K, u64, Weighter<W>, LabHasher>, Any from 0, |cache, key, value, capacity|
    new => Cache::with((capacity as u64).min(1 << 60), Weighter(W::default()), HASHER, Default::default());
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
