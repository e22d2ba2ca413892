//! Tests what grimoire-cache promises about allocations and memory, by counting them with an allocator.

use grimoire_cache::cache::Weight;
use grimoire_cache::{Cache, GdsfCache, LearningCache, Tournament, WeightedCache};
use grimoire_check::internals::name_of;
use grimoire_lab::CountingAllocator;
use grimoire_lab::internals::Heap;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// The most allocations that resizing the storage makes: five vectors, and four boxes for the move in
/// progress.
const A_REBUILD: u64 = 9;

fn any_calls(book: &mut Tournament, capacity: u64) {
    for step in 0..20 * capacity {
        let name = name_of(step * step % (3 * capacity + 1));
        _ = match step % 7 {
            0 => book.bind(&name),
            1 | 2 => book.unbind(&name),
            3 => book.cast(&name).is_some(),
            _ => book.prepare(&name, 1 + step % 5, 1 + step % 2),
        };
    }
}

#[test]
fn once_full_or_reserved_nothing_is_allocated_nor_in_a_clone() {
    for capacity in [1, 9, 1000] {
        let mut full = Tournament::new(capacity as usize);
        assert!((0..capacity).all(|key| full.prepare(&name_of(key), 1, 1)));
        full.cast(&name_of(0));
        let mut reserved = Tournament::new(capacity as usize);
        reserved.reserve(usize::MAX);
        for mut book in [full.clone(), full, reserved] {
            let mut heap = Heap::default();
            heap.count(|| any_calls(&mut book, capacity));
            assert_eq!(heap.allocations, 0);
        }
    }
}

#[test]
fn storage_doubles_and_is_given_back() {
    let (mut heap, mut cache) = (Heap::default(), Cache::new(usize::MAX));
    heap.count(|| cache.extend((0..10_000_u64).map(|key| (key, key))));
    // 13 sizes, of which the smallest are built at once.
    assert_eq!(heap.allocations, 107);
    let grown = heap.live;
    heap.count(|| cache.shrink_to_fit());
    let (fitted, allocations) = (heap.live, heap.allocations);
    heap.count(|| (cache.shrink_to_fit(), cache.reserve(0)));
    assert_eq!(heap.allocations, allocations);
    // 16 bytes of key and value, 16 of record, 8 of address, 12 of index, under 4 of tree, and a few
    // spare slots for the entries that come while the storage next grows.
    assert_eq!(fitted / 10_000, 56);
    heap.count(|| drop(cache.resize(1000)));
    assert!(fitted < grown && heap.live < fitted / 9);
    heap.count(|| (cache.clear(), cache.shrink_to_fit()));
    assert_eq!(heap.live, 0);
}

#[test]
fn a_capacity_that_moves_by_one_seldom_has_the_storage_rebuilt() {
    let (mut heap, mut cache) = (Heap::default(), Cache::new(10_000));
    cache.extend((0..10_000_u64).map(|key| (key, key)));
    for (capacity, key) in (9000..10_000).rev().chain(9000..12_000).zip(10_000..) {
        let evicted = heap.count(|| (cache.resize(capacity), cache.put(key, key)).0);
        heap.allocations -= evicted.len() as u64;
    }
    assert!(cache.len() == 11_999 && heap.allocations <= 2 * A_REBUILD, "{}", heap.allocations);

    let before = heap.live;
    heap.count(|| (1000..12_000).rev().for_each(|capacity| drop(cache.resize(capacity))));
    assert!(before - heap.live > 55 * 10_000, "small steps down free the storage too");
}

#[test]
fn a_smaller_budget_gives_the_storage_back_and_small_steps_seldom_rebuild_it() {
    let (mut heap, mut cache) = (Heap::default(), WeightedCache::new(10_000));
    heap.count(|| (0..10_000_u64).for_each(|key| _ = cache.put(key, key)));
    let grown = heap.allocations;
    for budget in (10..10_000).rev() {
        let evicted = heap.count(|| cache.resize(budget).len());
        heap.allocations -= evicted as u64;
    }
    assert!(heap.live < 4000 && heap.allocations - grown < 10 * A_REBUILD, "{heap:?}");
}

#[test]
fn what_was_reserved_stays_through_a_resize_a_clear_and_a_drain() {
    macro_rules! keeps_its_storage {
        ($($type:ident),*) => {$(
            let (mut heap, mut cache) = (Heap::default(), $type::new(100_000));
            cache.reserve(100_000);
            cache.extend((0..100_000_u64).map(|key| (key, key)));
            cache.drain();
            cache.extend([(0, 0)]);
            heap.count(|| (cache.resize(10), cache.resize(99_999), cache.clear()));
            heap.count(|| cache.extend((0..200_000).map(|key| (key, key))));
            // A `LearningCache` makes its tables anew.
            assert!(heap.peak < 50_000, "{}: {heap:?}", stringify!($type));
        )*};
    }
    keeps_its_storage!(Cache, WeightedCache, GdsfCache, LearningCache);

    let (mut heap, mut cache) = (Heap::default(), WeightedCache::new(1000));
    cache.reserve(100_000);
    cache.put_weighted(0, 0, Weight(900));
    heap.count(|| cache.resize(999));
    assert_eq!((heap.live, heap.allocations), (0, 0));
}

#[test]
fn a_learning_cache_keeps_at_most_64_bytes_for_an_entry() {
    let bytes_and_len = |budget: u64, weight: fn(u64) -> u64| {
        let mut heap = Heap::default();
        let mut cache = heap.count(|| LearningCache::new(budget));
        assert_eq!(heap.live, 0);
        heap.count(|| {
            (0..300_000).for_each(|key| _ = cache.put_weighted(key, key, Weight(weight(key))))
        });
        (heap.live as usize + size_of_val(&cache), cache.len())
    };
    assert!(bytes_and_len(100, |_| 1).0 < 32_000);
    for (bytes, len) in [
        bytes_and_len(4097, |_| 1),
        bytes_and_len(33_000, |_| 1),
        bytes_and_len(5_000_000, |key| 1 + key * key % 997),
    ] {
        assert!(bytes < (16 + 64) * len, "{bytes} for {len}");
    }
}

#[test]
fn the_tables_of_a_learning_cache_shrink_with_it() {
    let (mut heap, mut cache) = (Heap::default(), LearningCache::new(100_000));
    for budget in [100_000, 100] {
        heap.count(|| drop(cache.resize(budget)));
        heap.count(|| cache.extend((0..200_000_u64).map(|key| (key, key))));
    }
    assert!(heap.live < 25_000, "{heap:?}");
    heap.count(|| (drop(cache.resize(0)), cache.shrink_to_fit()));
    assert_eq!(heap.live, 0);
}
