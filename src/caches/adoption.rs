//! Every constructor that a verdict prints is compiled here, and makes a cache that keeps a value.

use std::sync::Arc;

use super::built_in;

/// Runs each block, and gives the text of its lines.
macro_rules! compiled {
    ($($name:literal $in_bytes:literal { $($lines:tt)* } $check:expr;)*) => {
        [$({
            #[allow(unused_mut)]
            { $($lines)* assert!($check, $name); }
            ($name, $in_bytes, stringify!($($lines)*))
        }),*]
    };
}

#[test]
#[rustfmt::skip]
fn every_constructor_to_paste_is_one_that_compiles_and_works() {
    let (key, bytes, shared) = (String::new, || vec![0_u8; 9], || Arc::<[u8]>::from([0; 9]));
    let compiled = compiled! {
        "Cache" false { let mut cache = grimoire_cache::Cache::new(99); } cache.put(1, 1).is_none();
        "WeightedCache" true { let mut cache = grimoire_cache::WeightedCache::new(99); } cache.put(1, 1, 99);
        "GdsfCache" true { let mut cache = grimoire_cache::GdsfCache::new(99); } cache.put(1, 1, grimoire_cache::cache::Weight(99));
        "lru" false {
            let mut cache = lru::LruCache::sparse(std::num::NonZeroUsize::new(99).unwrap());
        } cache.put(1, 1).is_none();
        "schnellru" false {
            let hasher = foldhash::fast::RandomState::default();
            let mut cache = schnellru::LruMap::with_hasher(schnellru::ByLength::new(99), hasher);
        } cache.insert(1, 1);
        "hashlink" false { let mut cache = hashlink::LruCache::new(99); } cache.insert(1, 1).is_none();
        "clru" false {
            let hasher = foldhash::fast::RandomState::default();
            let config = clru::CLruCacheConfig::new(std::num::NonZeroUsize::new(99).unwrap());
            let mut cache = clru::CLruCache::with_config(config.with_hasher(hasher));
        } cache.put(1, 1).is_none();
        "clru" true {
            struct BySize;
            impl clru::WeightScale<String, Vec<u8>> for BySize {
                fn weight(&self, _: &String, value: &Vec<u8>) -> usize { value.len().saturating_sub(1) }
            }
            let hasher = foldhash::fast::RandomState::default();
            let config = clru::CLruCacheConfig::new(std::num::NonZeroUsize::new(99).unwrap());
            let mut cache = clru::CLruCache::with_config(config.with_hasher(hasher).with_scale(BySize));
        } cache.put_with_weight(key(), bytes()).is_ok();
        "quick_cache" false {
            let mut cache = quick_cache::unsync::Cache::new(99);
        } { cache.insert(1, 1); cache.len() == 1 };
        "quick_cache" true {
            #[derive(Clone)] struct BySize;
            impl quick_cache::Weighter<String, Vec<u8>> for BySize {
                fn weight(&self, _: &String, value: &Vec<u8>) -> u64 { value.len().max(1) as u64 }
            }
            let mut cache = quick_cache::unsync::Cache::with_weighter(99, BySize);
        } { cache.insert(key(), bytes()); cache.weight() == 9 };
        "Cache-mutex" false {
            let cache = grimoire_cache::Cache::new(99);
            let cache = std::sync::Arc::new(std::sync::Mutex::new(cache));
        } cache.lock().unwrap().put(1, 1).is_none();
        "WeightedCache-mutex" true {
            let cache = grimoire_cache::WeightedCache::new(99);
            let cache = std::sync::Arc::new(std::sync::Mutex::new(cache));
        } cache.lock().unwrap().put(1, 1, 99);
        "GdsfCache-mutex" true {
            let cache = grimoire_cache::GdsfCache::new(99);
            let cache = std::sync::Arc::new(std::sync::Mutex::new(cache));
        } cache.lock().unwrap().put(1, 1, grimoire_cache::cache::Weight(99));
        "lru-mutex" false {
            let cache = lru::LruCache::sparse(std::num::NonZeroUsize::new(99).unwrap());
            let cache = std::sync::Arc::new(std::sync::Mutex::new(cache));
        } cache.lock().unwrap().put(1, 1).is_none();
        "quick_cache-sync" false {
            let cache = std::sync::Arc::new(quick_cache::sync::Cache::new(99));
        } { cache.insert(1, 1); cache.len() == 1 };
        "quick_cache-sync" true {
            #[derive(Clone)] struct BySize;
            impl quick_cache::Weighter<String, std::sync::Arc<[u8]>> for BySize {
                fn weight(&self, _: &String, value: &std::sync::Arc<[u8]>) -> u64 { value.len().max(1) as u64 }
            }
            let cache = std::sync::Arc::new(quick_cache::sync::Cache::with_weighter(0, 99, BySize));
        } { cache.insert(key(), shared()); cache.weight() == 9 };
        "moka" false {
            let hasher = foldhash::fast::RandomState::default();
            let cache = moka::sync::Cache::builder().max_capacity(99).build_with_hasher(hasher);
        } { cache.insert(1, 1); cache.contains_key(&1) };
        "moka" true {
            let hasher = foldhash::fast::RandomState::default();
            let weigher = |_: &String, value: &std::sync::Arc<[u8]>| value.len().try_into().unwrap_or(u32::MAX);
            let cache = moka::sync::Cache::builder().max_capacity(99).weigher(weigher).build_with_hasher(hasher);
        } { cache.insert(key(), shared()); cache.contains_key("") };
    };

    let code = |text: &str| {
        let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        String::from_iter(lines.flat_map(str::split_whitespace))
    };
    for entry in built_in() {
        let Some(listing) = entry.listing else { continue };
        for in_bytes in [false, true].into_iter().filter(|&it| entry.is_candidate(it)) {
            let found = compiled.iter().find(|it| (it.0, it.1) == (listing.name, in_bytes));
            assert_eq!(found.map(|it| code(it.2)), Some(code(&(listing.adoption)(99, in_bytes))));
        }
    }
}
