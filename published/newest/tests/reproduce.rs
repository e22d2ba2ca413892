//! What the checker found in these versions, with no code of the lab. Each test passes while the
//! crate behaves as docs/published-caches.md says.

use caches::Cache;

#[test]
#[should_panic(expected = "called `Option::unwrap()` on a `None` value")]
fn caches_adaptive_panics_when_an_evicted_key_returns() {
    let mut cache = caches::AdaptiveCache::new(2).unwrap();
    for key in [1, 2, 3, 4, 1] {
        cache.put(key, ());
    }
}

#[test]
fn caches_raw_lru_loses_its_order_in_some_clones() {
    let order_of_a_clone = |_| {
        let mut cache = caches::RawLRU::new(2).unwrap();
        cache.put(1, ());
        cache.put(2, ());
        Vec::from_iter(cache.clone().keys_lru().copied())
    };
    assert!((0..100).map(order_of_a_clone).any(|order| order == [2, 1]));
}

#[test]
#[should_panic(expected = "called `Option::unwrap()` on a `None` value")]
fn clru_panics_in_a_resize_after_removals() {
    let two = 2.try_into().unwrap();
    let mut cache = clru::CLruCache::new(two);
    cache.put(1, ());
    cache.put(2, ());
    cache.pop(&1);
    cache.pop(&2);
    cache.put(3, ());
    cache.resize(two);
}

#[test]
fn mini_moka_still_counts_an_invalidated_entry() {
    let mut cache = mini_moka::unsync::Cache::new(1);
    cache.insert(1, ());
    cache.invalidate(&1);
    assert_eq!((cache.entry_count(), cache.iter().count()), (1, 0));
}

#[test]
#[should_panic(expected = "index out of bounds")]
fn sieve_cache_panics_in_an_eviction_after_removals() {
    let mut cache = sieve_cache::SieveCache::new(3).unwrap();
    cache.insert(1, ());
    cache.insert(2, ());
    cache.evict_pair();
    for key in [2, 3, 1, 4] {
        cache.insert(key, ());
    }
    cache.remove(&2);
    cache.remove(&1);
    cache.evict_pair();
}

#[test]
fn sieve_cache_evicts_new_entries_while_an_old_one_that_is_never_read_stays() {
    let mut cache = sieve_cache::SieveCache::new(3).unwrap();
    (1..=1000).for_each(|key| _ = cache.insert(key, ()));
    assert!(cache.contains_key(&2) && !cache.contains_key(&998));
}
