//! Tests the guarantees that `WeightedCache`, `GdsfCache` and `LearningCache` share.

use std::collections::BTreeMap;

use foldhash::fast::FixedState;
use grimoire_cache::cache::{Cost, Priority, Weight};
use grimoire_cache::{GdsfCache, LearningCache, WeightedCache};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

macro_rules! evicts_only_for_room {
    ($name:ident, $type:ident, $put:ident, $terms:ident) => {
        #[test]
        fn $name() {
            let (mut rng, mut refusals) = (Pcg64Mcg::seed_from_u64(1), 0);
            for budget in [0, 1, 7, 100, 5000, u64::MAX].repeat(4) {
                let mut cache = $type::with_hasher(budget, FixedState::default());
                let mut held = BTreeMap::<u16, (u32, u64)>::new();
                for value in 0..1500 {
                    let (key, verb) = (rng.random_range(0..150), rng.random_range(0..100));
                    let weight =
                        rng.random_range(0..=budget.saturating_add(1)) >> rng.random_range(0..12);
                    let mut may_evict = false;
                    match verb {
                        0..30 => assert_eq!(cache.get(&key), held.get(&key).map(|it| &it.0)),
                        30..33 => assert_eq!(cache.remove(&key), held.remove(&key).map(|it| it.0)),
                        33 => _ = cache.pop_candidate().map(|old| held.remove(&old.key)),
                        34 => {
                            let evicted = cache.resize(budget >> (key % 3));
                            evicted.iter().for_each(|old| {
                                assert_eq!(held.remove(&old.key).unwrap().0, old.value)
                            });
                        }
                        35 if key < 20 => _ = (cache.clear(), held.clear()),
                        35 => cache = cache.clone(),
                        _ => {
                            held.remove(&key);
                            let rest = held.values().map(|it| it.1).sum::<u64>();
                            let fits = weight <= cache.budget() - rest;
                            let terms = $terms([0, 1, 1, 9, !0][verb % 5]);
                            _ = cache.$put(key, value, Weight(weight), terms);
                            if cache.contains_key(&key) {
                                held.insert(key, (value, weight));
                                may_evict = !fits;
                            } else {
                                assert!(!fits);
                                refusals += u32::from(weight <= cache.budget());
                            }
                        }
                    }
                    held.retain(|key, _| !may_evict || cache.contains_key(key));
                    let found =
                        cache.iter().map(|(&key, &it)| (key, (it, cache.weight(&key).unwrap())));
                    assert_eq!(BTreeMap::from_iter(found), held);
                    assert_eq!(cache.check_invariants(), Ok(()));
                }
            }
            assert!(refusals > 100, "{refusals}");
        }
    };
}

evicts_only_for_room!(a_weighted_cache_evicts_only_for_room, WeightedCache, offer, Priority);
evicts_only_for_room!(a_gdsf_cache_evicts_only_for_room, GdsfCache, put_with_cost, Cost);
evicts_only_for_room!(a_learning_cache_evicts_only_for_room, LearningCache, put_with_cost, Cost);

#[test]
fn a_put_that_is_refused_for_one_dear_entry_spares_all_the_cheap_ones() {
    macro_rules! refuses {
        ($type:ident) => {
            let mut cache = $type::with_hasher(200_000, FixedState::default());
            cache.extend((0..100_000).map(|key| (key, ())));
            assert!(cache.put_with_cost(-1, (), Weight(100_000), Cost(u32::MAX)));
            assert!(!cache.put_with_cost(-2, (), Weight(150_000), Cost(1_000_000)));
            assert_eq!(cache.len(), 100_001);
        };
    }
    refuses!(GdsfCache);
    refuses!(LearningCache);
}

/// Compares a cache that has reserved its storage with a cache that grows incrementally between calls
/// of all kinds.
#[test]
fn growth_changes_no_answer() {
    macro_rules! agree {
        ($type:ident, |$cache:ident, $key:ident, $number:ident| $change:expr) => {
            let mut rng = Pcg64Mcg::seed_from_u64(2);
            let [mut growing, mut reserved] =
                [(); 2].map(|()| $type::with_hasher(0, FixedState::default()));
            reserved.reserve(20_000);
            for step in 0..60_000_u64 {
                let (verb, $key, $number) = (
                    rng.random_range(0..8),
                    rng.random_range(0..=step / 2),
                    rng.random_range(0..4),
                );
                let answers = [&mut growing, &mut reserved].map(|$cache| match verb {
                    0 => $cache.get(&$key).copied(),
                    1 => $cache.remove(&$key),
                    2 => $cache.resize(step / 8).first().map(|old| old.key),
                    3 if $number == 0 => $cache.pop_candidate().map(|old| old.key),
                    3 | 4 => $change.then_some(0),
                    _ => $cache.put($key, step).then_some(0),
                });
                assert_eq!(answers[0], answers[1]);
                if step % 101 == 0 {
                    growing = growing.clone();
                    assert!(growing.iter().eq(&reserved) && growing.check_invariants().is_ok());
                }
            }
            assert!(growing.len() > 4000);
        };
    }
    agree!(WeightedCache, |cache, key, number| cache.set_priority(&key, number));
    agree!(GdsfCache, |cache, key, number| cache.put_weighted(key, 0, Weight(number)));
    agree!(LearningCache, |cache, key, number| cache.put_weighted(key, 0, Weight(number)));
}
