//! The clru crate.

use clru::{CLruCache, CLruCacheConfig, WeightScale};
use grimoire_check::LabHasher;

use super::adapter::*;

pub const LISTING: Listing = Listing {
    name: "clru",
    about: "a published LRU crate that takes weights",
    type_path: "clru::CLruCache",
    bound: Bound::Bytes,
    package: "clru@0.6",
    adoption: |capacity, in_bytes| {
        let capacity = format!("std::num::NonZeroUsize::new({capacity}).unwrap()");
        let (scale, with_scale) = if in_bytes {
            (format!("{SCALE}\n\n"), ".with_scale(BySize)")
        } else {
            Default::default()
        };
        format!(
            "{scale}{PASTED_HASHER}\nlet config = clru::CLruCacheConfig::new({capacity});\n\
             let mut cache = clru::CLruCache::with_config(config.with_hasher(hasher){with_scale});"
        )
    },
};

const SCALE: &str = "\
struct BySize;

impl clru::WeightScale<String, Vec<u8>> for BySize {
    // clru adds 1 for each entry.
    fn weight(&self, _: &String, value: &Vec<u8>) -> usize { value.len().saturating_sub(1) }
}";

struct Weighter<W>(W);

impl<K, W: Scale> WeightScale<K, u64> for Weighter<W> {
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
    // It keeps the old value of a key whose new one it refuses.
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
