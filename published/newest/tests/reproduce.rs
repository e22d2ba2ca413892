//! Reproduces the bugs that the checker found in these crates, without using any of the lab's code.
//! Each test passes as long as the crate still has the bug that docs/published-caches.md describes. The
//! tests with threads need two cores.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use caches::Cache;
use mini_moka::sync::ConcurrentCacheExt;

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

#[test]
fn foyer_holds_one_entry_for_each_shard_after_a_clear() {
    let cache: foyer_memory::Cache<u64, ()> = foyer_memory::CacheBuilder::new(1000).build();
    let fill = || {
        (0..10_000).for_each(|key| drop(cache.insert(key, ())));
        (0..10_000).filter(|key| cache.contains(key)).count()
    };
    assert_eq!(fill(), 1000);
    cache.clear();
    assert_eq!(fill(), 8);
}

#[test]
fn mini_moka_holds_nothing_once_all_has_expired() {
    let builder = mini_moka::unsync::Cache::builder().max_capacity(10);
    let mut cache = builder.time_to_live(Duration::from_millis(500)).build();
    (0..10).for_each(|key| cache.insert(key, ()));
    std::thread::sleep(Duration::from_millis(600));
    for key in 10..100 {
        cache.insert(key, ());
        assert_eq!(cache.get(&key), None);
    }
}

#[test]
fn mini_moka_counts_an_entry_that_it_has_lost() {
    let cache = mini_moka::sync::Cache::new(2);
    cache.insert(1, ());
    [2, 3, 3, 1].iter().for_each(|key| _ = cache.get(key));
    cache.invalidate(&1);
    [2, 4, 3, 2].into_iter().for_each(|key| cache.insert(key, ()));
    [2, 4].iter().for_each(|key| _ = cache.get(key));
    cache.sync();
    assert!(cache.entry_count() > cache.iter().count() as u64);
}

#[test]
fn moka_stays_over_its_budget_if_a_replaced_entry_is_removed_before_it_settles() {
    let cache = moka::sync::Cache::builder().max_capacity(3).weigher(|_, &weight| weight).build();
    cache.insert(1, 1);
    cache.insert(2, 1);
    cache.run_pending_tasks();
    cache.insert(1, 3);
    cache.remove(&1);
    cache.insert(1, 3);
    (0..10).for_each(|_| cache.run_pending_tasks());
    assert_eq!((cache.get(&1), cache.get(&2), cache.weighted_size()), (Some(3), Some(1), 3));
}

#[test]
fn caches_adaptive_holds_more_than_its_capacity() {
    let mut cache = caches::AdaptiveCache::new(2).unwrap();
    for key in [1, 1, 2, 3, 4, 3, 5, 2] {
        cache.put(key, ());
    }
    assert_eq!(cache.len(), 3);
}

#[test]
fn tinyufo_holds_more_than_its_capacity_after_a_removal() {
    let cache = tinyufo::TinyUfo::new(1, 1);
    cache.put(1, (), 1);
    cache.remove(&1);
    [1, 1, 1, 2].into_iter().for_each(|key| drop(cache.put(key, (), 1)));
    cache.remove(&1);
    [3, 4].into_iter().for_each(|key| drop(cache.put(key, (), 1)));
    assert_eq!((1..=4).filter_map(|key| cache.get(&key)).count(), 2);
}

#[test]
fn moka_serves_an_entry_after_a_clear_if_another_thread_clears_too() {
    let (cache, is_done) = (moka::sync::Cache::new(100), AtomicBool::new(false));
    let is_served = |value| {
        cache.insert(1, value);
        cache.invalidate_all();
        (0..4).any(|_| cache.get(&1).is_some())
    };
    let was_served = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Relaxed) {
                cache.invalidate_all();
            }
        });
        let was_served = (0..10_000_000).any(is_served);
        is_done.store(true, Relaxed);
        was_served
    });
    assert!(was_served && !(0..100_000).any(is_served));
}

/// Runs the two closures on two threads, starting at the same moment.
fn together<T: Send>(one: impl Fn() -> T + Sync, other: impl Fn() -> T + Sync) -> [T; 2] {
    let ready = AtomicUsize::new(0);
    let start = || {
        ready.fetch_add(1, Relaxed);
        while ready.load(Relaxed) < 2 {
            std::hint::spin_loop()
        }
    };
    std::thread::scope(|scope| {
        let second = scope.spawn(|| (start(), other()).1);
        [(start(), one()).1, second.join().unwrap()]
    })
}

#[test]
fn mini_moka_counts_an_entry_that_was_removed_while_it_was_put() {
    let miscounts = |_| {
        let cache = mini_moka::sync::Cache::new(1000);
        let keys = || 0..100;
        together(
            || keys().for_each(|key| cache.insert(key, ())),
            || keys().for_each(|key| (0..9).for_each(|_| cache.invalidate(&key))),
        );
        cache.sync();
        cache.entry_count() > cache.iter().count() as u64
    };
    assert!((0..100_000).any(miscounts));
}

#[test]
fn tinyufo_gives_one_value_to_two_removals() {
    let is_given_twice = |_| {
        let cache = tinyufo::TinyUfo::new(1000, 1000);
        (0..100).for_each(|key| drop(cache.put(key, (), 1)));
        let remove_all = || (0..100).filter_map(|key| cache.remove(&key)).count();
        together(remove_all, remove_all).iter().sum::<usize>() > 100
    };
    assert!((0..100_000).any(is_given_twice));
}

#[test]
fn size_lru_evicts_nothing_for_a_value_that_has_grown() {
    let mut cache = size_lru::Lhd::new(10_000);
    for size in [1, 9000] {
        (0..50).for_each(|key| cache.set(key, (), size));
    }
    assert!(cache.size() > 45 * 10_000);
}

#[test]
#[cfg(all(unix, not(debug_assertions)))]
fn schnellru_crashes_after_a_hash_has_panicked_while_it_grew() {
    use std::os::unix::process::ExitStatusExt;
    let mut test = std::process::Command::new(std::env::current_exe().unwrap());
    let status = test.args(["--ignored", "crash_schnellru"]).output().unwrap().status;
    assert!(status.signal().is_some(), "{status}");
}

#[test]
#[ignore = "it crashes"]
fn crash_schnellru() {
    static HASHES: AtomicUsize = AtomicUsize::new(0);
    #[derive(PartialEq)]
    struct Key(u64);
    impl std::hash::Hash for Key {
        fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
            assert_ne!(HASHES.fetch_add(1, Relaxed), 5);
            hasher.write_u64(self.0);
        }
    }
    let mut cache = schnellru::LruMap::new(schnellru::ByLength::new(16));
    for key in [1, 2, 3, 4, 4] {
        _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| cache.insert(Key(key), ())));
    }
}
