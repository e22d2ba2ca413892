//! What `Cache` promises beyond the rules that it shares with a Grimoire.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use foldhash::fast::FixedState;
use grimoire_cache::cache::{Inserted, Reason};
use grimoire_cache::{Cache, Grimoire, Tournament};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

#[test]
fn at_equal_priorities_it_answers_as_lru_does() {
    let mut rng = Pcg64Mcg::seed_from_u64(2);
    for capacity in [1, 2, 7, 64, 300, 17_000] {
        let mut ours = Cache::new(capacity);
        let mut theirs = lru::LruCache::new(capacity.try_into().unwrap());
        for value in 0..20_000 + 8 * capacity {
            let key = rng.random_range(0..2 * capacity);
            match rng.random_range(0..10) {
                0 => assert_eq!(ours.remove(&key), theirs.pop(&key)),
                1 => assert_eq!(ours.peek(&key), theirs.peek(&key)),
                2 => assert_eq!(ours.get_mut(&key), theirs.get_mut(&key)),
                3..6 => assert_eq!(ours.get(&key), theirs.get(&key)),
                _ => {
                    let displaced = match ours.insert(key, value, 0).unwrap() {
                        Inserted::Replaced(old) => Some((key, old)),
                        Inserted::Evicted(old) => Some((old.key, old.value)),
                        _ => None,
                    };
                    assert_eq!(displaced, theirs.push(key, value));
                }
            }
            assert_eq!(ours.len(), theirs.len());
        }
        assert_eq!(ours.check_invariants(), Ok(()));
    }
}

#[test]
fn every_key_and_value_is_dropped_exactly_once() {
    let mut rng = Pcg64Mcg::seed_from_u64(3);
    let token = Rc::new(());
    let mut cache = Cache::new(40);
    for step in 1..5000 {
        let key = (rng.random_range(0..90), Rc::clone(&token));
        match rng.random_range(0..6) {
            _ if step % 1000 == 0 => cache.clear(),
            0 => drop(cache.remove(&key)),
            1 => cache = cache.clone(),
            _ => drop(cache.insert(key.clone(), Rc::clone(&token), rng.random_range(0..3))),
        }
        drop(key);
        assert_eq!(Rc::strong_count(&token), 1 + 2 * cache.len());
    }
    drop(cache);
    assert_eq!(Rc::strong_count(&token), 1);
}

#[test]
fn a_refused_entry_comes_back_with_the_reason() {
    let mut cache = Cache::new(1);
    cache.insert("a".to_owned(), 1, 5).unwrap();
    let refused = cache.insert("b".to_owned(), 2, 4).unwrap_err();
    assert_eq!((&*refused.key, refused.value, refused.reason), ("b", 2, Reason::PriorityTooLow));
    assert_eq!(refused.to_string(), "the cache is full of entries of higher priority");

    assert!(cache.pin("a") && !cache.pin("b"));
    assert_eq!(cache.insert("b".to_owned(), 2, 9).unwrap_err().reason, Reason::AllPinned);
    assert!(cache.unpin("a") && !cache.unpin("b"));
    assert!(
        matches!(cache.insert("b".to_owned(), 2, 9), Ok(Inserted::Evicted(e)) if e.priority == 5)
    );
}

#[test]
fn iteration_visits_each_entry_once_until_cleared() {
    let mut cache = Cache::new(100);
    (0..50).for_each(|key| drop(cache.insert(key, key * 2, 0)));
    let mut entries: Vec<_> = cache.iter().map(|(&key, &value)| (key, value)).collect();
    entries.sort_unstable();
    assert_eq!(entries, (0..50).map(|key| (key, key * 2)).collect::<Vec<_>>());
    assert_eq!((cache.iter().skip(1).len(), cache.is_empty()), (49, false));

    cache.clear();
    assert_eq!((cache.iter().next(), cache.is_empty(), cache.capacity()), (None, true, 100));
    cache.insert(1, 2, 0).unwrap();
    assert_eq!(format!("{cache:?} {:?}", cache.iter()), "{1: 2} [(1, 2)]");
}

#[derive(PartialEq, Eq)]
struct Brittle(u32, Rc<Cell<bool>>);

impl Hash for Brittle {
    fn hash<H: Hasher>(&self, state: &mut H) {
        assert!(!self.1.get(), "this key refuses to be hashed");
        self.0.hash(state);
    }
}

#[test]
fn a_hash_that_panics_during_growth_or_eviction_loses_nothing() {
    for capacity in [4, 100] {
        let (mut cache, broken) = (Cache::new(capacity), Rc::new(Cell::new(false)));
        (0..4).for_each(|key| drop(cache.insert(Brittle(key, Rc::clone(&broken)), (), 0)));
        broken.set(true);
        let insert = AssertUnwindSafe(|| cache.insert(Brittle(9, Rc::default()), (), 0).is_ok());
        assert!(catch_unwind(insert).is_err());
        broken.set(false);
        assert_eq!((cache.len(), cache.check_invariants()), (4, Ok(())));
    }
}

/// A hasher that can be made to change its mind.
#[derive(Clone, Default)]
struct Fickle(Rc<Cell<u64>>);

impl BuildHasher for Fickle {
    type Hasher = <FixedState as BuildHasher>::Hasher;

    fn build_hasher(&self) -> Self::Hasher {
        FixedState::with_seed(self.0.get()).build_hasher()
    }
}

#[test]
fn the_self_check_sees_keys_that_changed_their_hash() {
    let hasher = Fickle::default();
    let mut book = Tournament::with_hasher(9, hasher.clone());
    assert!(["a", "b", "c"].iter().all(|name| book.prepare(name, 1, 1)));
    assert_eq!(book.check_invariants(), Ok(()));
    hasher.0.set(1);
    assert_eq!(book.check_invariants(), Err("a slot has the tag of its item"));
}
