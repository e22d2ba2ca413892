//! Tests what the comparison with the reference model does not cover: formatting, iterators, hashers
//! and limits.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::fast::FixedState;
use grimoire_cache::cache::{Priority, Reason, Weight};
use grimoire_cache::{BTree, Cache, Slab, Tournament, WeightedCache};

#[test]
fn a_refused_entry_comes_back_with_the_reason() {
    let mut cache = Cache::new(1);
    cache.offer("a".to_owned(), 1, Priority(5)).unwrap();
    let refused = cache.offer("b".to_owned(), 2, Priority(4)).unwrap_err();
    assert_eq!((&*refused.key, refused.value, refused.reason), ("b", 2, Reason::PriorityTooLow));
    assert_eq!(refused.to_string(), "the cache is full of entries of higher priority");
}

#[test]
fn iteration_visits_each_entry_once_until_cleared() {
    let mut cache = Cache::new(100);
    (0..50).for_each(|key| drop(cache.offer(key, key * 2, Priority(0))));
    let mut entries: Vec<_> = cache.iter().map(|(&key, &value)| (key, value)).collect();
    entries.sort_unstable();
    assert_eq!(entries, (0..50).map(|key| (key, key * 2)).collect::<Vec<_>>());
    assert_eq!((cache.iter().skip(1).len(), cache.is_empty()), (49, false));

    cache.clear();
    assert_eq!((cache.iter().next(), cache.is_empty(), cache.capacity()), (None, true, 100));
    cache.offer(1, 2, Priority(0)).unwrap();
    assert_eq!(format!("{cache:?} {:?}", cache.iter()), "{1: 2} [(1, 2)]");
    assert_eq!(format!("{:?}", cache.eviction_order()), "[(1, 2)]");
    assert_eq!((cache.keys().next(), cache.values().next()), (Some(&1), Some(&2)));
    assert_eq!((&mut cache).into_iter().next(), Some((&1, &mut 2)));
}

/// A hasher whose seed can be changed while a cache uses it. It does not implement `Default`.
#[derive(Clone)]
struct Fickle(Rc<Cell<u64>>);

impl BuildHasher for Fickle {
    type Hasher = <FixedState as BuildHasher>::Hasher;

    fn build_hasher(&self) -> Self::Hasher {
        FixedState::with_seed(self.0.get()).build_hasher()
    }
}

#[test]
fn the_self_check_sees_keys_that_changed_their_hash() {
    let hasher = Fickle(Rc::default());
    let mut book = Tournament::with_hasher(9, hasher.clone());
    assert!(["a", "b", "c"].iter().all(|name| book.prepare(name, 1, 1)));
    assert_eq!(book.check_invariants(), Ok(()));
    hasher.0.set(1);
    assert_eq!(book.check_invariants(), Err("a record has its key's hash"));
}

#[test]
fn a_hasher_needs_no_default() {
    macro_rules! plays {
        ($($type:ident),*) => {$(
            let mut book = $type::with_hasher(1, Fickle(Rc::default()));
            assert!(book.is_empty() && book.prepare("a", 1, 2) && book.bind("a") && !book.is_empty());
            assert_eq!((book.prepare("b", 1, 1), book.cast("a")), (false, Some(1)));
        )*};
    }
    plays!(BTree, Slab, Tournament);
}

#[test]
#[should_panic = "at most 1750000000 entries"]
fn reserving_beyond_the_positions_is_refused_before_anything_is_allocated() {
    Cache::<u8, u8>::new(usize::MAX).reserve(usize::MAX);
}

#[test]
fn a_weighted_cache_is_walked_and_emptied_as_a_cache_is() {
    let mut cache = WeightedCache::new(10);
    assert!(cache.put_weighted('a', 1, Weight(4)) && cache.put_weighted('b', 2, Weight(4)));
    for (_, value) in &mut cache {
        *value *= 10;
    }
    assert!(cache.keys().zip(cache.values()).eq(&cache));
    assert_eq!(format!("{:?}", cache.iter().clone()), "[('a', 10), ('b', 20)]");
    assert_eq!(format!("{cache:?}"), "{'a': 10, 'b': 20}");
    assert_eq!(Vec::from_iter(cache), [('a', 10), ('b', 20)]);
}
