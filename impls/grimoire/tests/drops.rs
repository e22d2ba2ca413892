//! Tests that every key and value is dropped exactly once, even if `Hash`, `Eq`, `Clone` or `Drop` panics.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use grimoire_cache::cache::{Priority, Weight};
use grimoire_cache::{Cache, LearningCache, WeightedCache};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

thread_local! {
    static ALIVE: Cell<usize> = const { Cell::new(0) };
    /// Counts down at each call of a `Brittle` method. The call that finds it at 1 panics.
    static FUSE: Cell<u32> = const { Cell::new(0) };
}

fn burn() {
    if FUSE.replace(FUSE.get().saturating_sub(1)) == 1 {
        resume_unwind(Box::new(()));
    }
}

struct Brittle(u32);

fn brittle(number: u32) -> Brittle {
    burn();
    ALIVE.set(ALIVE.get() + 1);
    Brittle(number)
}

impl Clone for Brittle {
    fn clone(&self) -> Self {
        brittle(self.0)
    }
}

impl Drop for Brittle {
    fn drop(&mut self) {
        ALIVE.set(ALIVE.get() - 1);
        burn();
    }
}

impl Hash for Brittle {
    fn hash<H: Hasher>(&self, state: &mut H) {
        burn();
        self.0.hash(state);
    }
}

impl PartialEq for Brittle {
    fn eq(&self, other: &Self) -> bool {
        burn();
        self.0 == other.0
    }
}

impl Eq for Brittle {}

/// Makes random calls that panic at random points. `call` gets a number that selects a method, a key
/// and a small argument. `len` checks the cache's invariants and returns its length.
fn under_panics<C>(mut cache: C, call: fn(&mut C, u8, &Brittle, u64), len: fn(&C) -> usize) {
    let (mut rng, mut panics) = (Pcg64Mcg::seed_from_u64(3), 0);
    for _ in 0..30_000 {
        let (verb, key) = (rng.random_range(0..100), brittle(rng.random_range(0..40)));
        let number = rng.random_range(0..4);
        FUSE.set(rng.random_range(0..20));
        let outcome = catch_unwind(AssertUnwindSafe(|| call(&mut cache, verb, &key, number)));
        FUSE.set(0);
        panics += u32::from(outcome.is_err());
        drop(key);
        assert_eq!(ALIVE.get(), 2 * len(&cache), "verb {verb}");
    }
    drop(cache);
    assert!(ALIVE.get() == 0 && panics > 3000);
}

#[test]
fn in_a_cache() {
    let call = |cache: &mut Cache<_, _>, verb, key: &Brittle, number| match verb {
        0..20 => drop(cache.offer(key.clone(), brittle(0), Priority(number))),
        20..30 => drop(cache.put(key.clone(), brittle(0))),
        30..40 => drop(cache.push(key.clone(), brittle(0))),
        40..55 => drop(cache.get_or_insert_with(key.clone(), number, || brittle(0))),
        55..70 => drop(cache.get_or_insert_ref_with(key, number, || brittle(0))),
        70..80 => drop(cache.remove(key)),
        80..85 => drop(cache.pop_candidate()),
        85..90 => drop(cache.resize(10 + 5 * number as usize)),
        90..95 => cache.retain(|held, _| held != key),
        95..98 => *cache = cache.clone(),
        98 => drop(cache.drain().nth(3)),
        _ => cache.clear(),
    };
    under_panics(Cache::new(20), call, |cache| {
        cache.check_invariants().map(|()| cache.len()).unwrap()
    });
}

#[test]
fn in_a_weighted_cache() {
    let call = |cache: &mut WeightedCache<_, _>, verb, key: &Brittle, number| match verb {
        0..40 => drop(cache.offer(
            key.clone(),
            brittle(0),
            Weight(u64::from(verb % 9)),
            Priority(number),
        )),
        40..70 => _ = cache.put_weighted(key.clone(), brittle(0), Weight(number)),
        70..80 => drop(cache.remove(key)),
        80..85 => _ = cache.pin(key),
        85..90 => drop(cache.resize(20 + 10 * number)),
        90..99 => cache.retain(|held, _| held != key),
        _ => cache.clear(),
    };
    under_panics(WeightedCache::new(30), call, |cache| {
        cache.check_invariants().map(|()| cache.len()).unwrap()
    });
}

#[test]
fn in_a_learning_cache() {
    let call = |cache: &mut LearningCache<_, _>, verb, key: &Brittle, number| match verb {
        0..70 => _ = cache.put_weighted(key.clone(), brittle(0), Weight(u64::from(verb % 9))),
        70..80 => _ = cache.get(key),
        80..90 => drop(cache.remove(key)),
        90..99 => drop(cache.resize(20 + 10 * number)),
        _ => cache.clear(),
    };
    under_panics(LearningCache::new(30), call, |cache| {
        cache.check_invariants().map(|()| cache.len()).unwrap()
    });
}

#[test]
fn a_fill_that_panics_changes_nothing() {
    let mut cache = Cache::new(1);
    cache.put('a', 1);
    let fill = || cache.get_or_insert_with('b', 0, || resume_unwind(Box::new(()))).is_ok();
    assert!(catch_unwind(AssertUnwindSafe(fill)).is_err());
    assert_eq!(Vec::from_iter(cache), [('a', 1)]);
}

#[test]
fn a_victim_whose_drop_panics_costs_a_replaced_key_neither_its_place_nor_its_pin() {
    struct Explosive(bool);
    impl Drop for Explosive {
        fn drop(&mut self) {
            assert!(!self.0, "it went off");
        }
    }
    let mut cache = WeightedCache::new(10);
    assert!(cache.put_weighted(1, Explosive(false), Weight(4)) && cache.pin(&1));
    assert!(cache.put_weighted(2, Explosive(true), Weight(3)));
    assert!(cache.put_weighted(3, Explosive(false), Weight(3)));
    let replace = AssertUnwindSafe(|| cache.put_weighted(1, Explosive(false), Weight(9)));
    assert!(catch_unwind(replace).is_err());
    assert_eq!((cache.is_pinned(&1), cache.check_invariants()), (Some(true), Ok(())));
}
