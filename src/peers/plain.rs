//! Plain caches: our two, and five published ones. None of them allocates ahead.

use std::hash::Hash;
use std::num::NonZeroUsize;

use compact_str::CompactString;
use grimoire_cache::{Cache, WeightedCache};
use grimoire_check::player::{Access, fold, serve};
use grimoire_check::roster::Role;
use grimoire_check::script::Call;
use grimoire_check::{Contender, LabHasher, NotOffered, PlainCache, Policy};

use super::Candidate;
use super::adapter::adapter;
use crate::entrant::Entrant;

const HASHER: LabHasher = LabHasher::with_seed(0);
const PUBLISHED: &str = "a published LRU crate";

type Offered<T> = Result<T, NotOffered>;

/// With `BY_SIZE` an entry weighs its value, and else 1.
#[derive(Clone)]
pub struct Scale<const BY_SIZE: bool>;

impl<const BY_SIZE: bool> Scale<BY_SIZE> {
    fn weight(value: u64) -> u64 {
        if BY_SIZE { value } else { 1 }
    }
}

impl<K, const BY_SIZE: bool> quick_cache::Weighter<K, u64> for Scale<BY_SIZE> {
    fn weight(&self, _: &K, &value: &u64) -> u64 {
        // So that its sums cannot overflow.
        Self::weight(value).min(1 << 40)
    }
}

/// clru counts 1 for each entry, and adds this.
impl<K, const BY_SIZE: bool> ::clru::WeightScale<K, u64> for Scale<BY_SIZE> {
    fn weight(&self, _: &K, &value: &u64) -> usize {
        (Self::weight(value) - 1).try_into().unwrap_or(usize::MAX)
    }
}

fn at_least_one(capacity: usize) -> NonZeroUsize {
    NonZeroUsize::new(capacity).unwrap_or(NonZeroUsize::MIN)
}

/// The optional calls of `Cache` and `WeightedCache`, which have the same names in both.
macro_rules! our_optional_calls {
    () => {
        const LEAST_CAPACITY: usize = 0;

        fn peek(&mut self, key: u64) -> Offered<Option<u64>> {
            Ok(self.0.peek(&key).copied())
        }

        fn contains(&mut self, key: u64) -> Offered<bool> {
            Ok(self.0.contains_key(&key))
        }

        fn pop_oldest(&mut self) -> Offered<Option<(u64, u64)>> {
            Ok(self.0.pop_candidate().map(|old| (old.key, old.value)))
        }

        fn resize(&mut self, capacity: usize) -> Offered<()> {
            self.0.resize(capacity as _);
            Ok(())
        }

        fn clear(&mut self) -> Offered<()> {
            self.0.clear();
            Ok(())
        }

        fn keys_oldest_first(&mut self) -> Offered<Vec<u64>> {
            Ok(self.0.eviction_order().map(|(&key, _)| key).collect())
        }

        fn duplicate(&self) -> Offered<Self> {
            Ok(Self(self.0.clone()))
        }
    };
}

adapter! {
    mod ours: "Cache", Other, "our cache, at one priority", "grimoire_cache::Cache";
    type Cache<K, u64, LabHasher>, |cache, key, value, capacity|
    new => Cache::with_hasher(capacity, HASHER);
    get => cache.get(key);
    put => cache.put(key, value);
    remove => cache.remove(key);
    { our_optional_calls!(); }
}

adapter! {
    mod weighted: "WeightedCache", Other, "our cache with weights", "grimoire_cache::WeightedCache";
    type WeightedCache<K, u64, LabHasher>, |cache, key, value, capacity|
    new => WeightedCache::with_hasher(capacity as u64, HASHER);
    get => cache.get(key);
    put => cache.put(key, value, Scale::<BY_SIZE>::weight(value));
    remove => cache.remove(key);
    { our_optional_calls!(); }
}

adapter! {
    mod lru: "lru", Published, PUBLISHED, "lru::LruCache";
    type ::lru::LruCache<K, u64, LabHasher>, |cache, key, value, capacity|
    new => {
        let mut cache = ::lru::LruCache::unbounded_with_hasher(HASHER);
        cache.resize(at_least_one(capacity));
        cache
    };
    get => cache.get(key);
    put => cache.put(key, value);
    remove => cache.pop(key);
    charges => cache.get_mut(key);
    {}
}

adapter! {
    mod schnellru: "schnellru", Published, PUBLISHED, "schnellru::LruMap";
    type ::schnellru::LruMap<K, u64, ::schnellru::ByLength, LabHasher>, |cache, key, value, capacity|
    new => {
        let limit = ::schnellru::ByLength::new(capacity.try_into().unwrap_or(u32::MAX));
        ::schnellru::LruMap::with_hasher(limit, HASHER)
    };
    get => cache.get(key);
    put => cache.insert(key, value);
    remove => cache.remove(key);
    charges => cache.get(key);
    {}
}

adapter! {
    mod hashlink: "hashlink", Published, PUBLISHED, "hashlink::LruCache";
    type ::hashlink::LruCache<K, u64, LabHasher>, |cache, key, value, capacity|
    new => ::hashlink::LruCache::with_hasher(capacity, HASHER);
    get => cache.get(key);
    put => cache.insert(key, value);
    remove => cache.remove(key);
    charges => cache.get_mut(key);
    {}
}

adapter! {
    mod clru: "clru", Published, "a published LRU crate that takes weights", "clru::CLruCache";
    type ::clru::CLruCache<K, u64, LabHasher, Scale<BY_SIZE>>, |cache, key, value, capacity|
    new => {
        let config = ::clru::CLruCacheConfig::new(at_least_one(capacity.min(usize::MAX / 2)));
        ::clru::CLruCache::with_config(config.with_hasher(HASHER).with_scale(Scale))
    };
    get => cache.get(key);
    put => cache.put_with_weight(key, value).map_err(|(refused, _)| cache.pop(&refused));
    remove => cache.pop(key);
    {}
}

adapter! {
    mod quick: "quick_cache", Published, "a published crate whose policy resists scans", "quick_cache::unsync::Cache";
    type quick_cache::unsync::Cache<K, u64, Scale<BY_SIZE>, LabHasher>, |cache, key, value, capacity|
    new => quick_cache::unsync::Cache::with((capacity as u64).min(1 << 60), Scale, HASHER, Default::default());
    get => cache.get(key);
    put => cache.insert(key, value);
    remove => cache.remove(key).map(|(_, value)| value);
    { const POLICY: Policy = Policy::Any; }
}
