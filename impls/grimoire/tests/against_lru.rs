//! Tests that a `Cache` with a single priority gives the same results as the lru crate, in every method
//! that both have.

use grimoire_cache::Cache;
use lru::LruCache;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

fn step(ours: &mut Cache<u32, u32>, lru: &mut LruCache<u32, u32>, rng: &mut Pcg64Mcg, size: u32) {
    let (key, value) = (rng.random_range(0..2 * size), rng.random());
    let maybe = || if value % 2 == 0 { Ok(value) } else { Err(()) };
    let is_rare = rng.random_ratio(1, size + 20);
    match rng.random_range(0..22) {
        0 => assert_eq!(ours.remove(&key), lru.pop(&key)),
        1 => assert_eq!(ours.remove_entry(&key), lru.pop_entry(&key)),
        2 => assert_eq!(ours.pop_candidate().map(|old| (old.key, old.value)), lru.pop_lru()),
        3 => assert_eq!(ours.peek(&key), lru.peek(&key)),
        4 => assert_eq!(ours.peek_mut(&key), lru.peek_mut(&key)),
        5 => assert_eq!(ours.contains_key(&key), lru.contains(&key)),
        6 => assert_eq!(ours.get(&key), lru.get(&key)),
        7 => assert_eq!(ours.get_mut(&key), lru.get_mut(&key)),
        8 => assert_eq!(ours.get(&key).is_some(), lru.promote(&key)),
        9..12 => assert_eq!(ours.put(key, value), lru.put(key, value)),
        12 => assert_eq!(
            ours.get_or_insert_with(key, 0, || value).unwrap(),
            lru.get_or_insert_mut(key, || value)
        ),
        13 => assert_eq!(
            ours.get_or_insert_ref_with(&key, 0, || value).unwrap(),
            lru.get_or_insert_mut_ref(&key, || value)
        ),
        14 => assert_eq!(
            ours.try_get_or_insert_with(key, 0, maybe).map(Result::unwrap),
            lru.try_get_or_insert_mut(key, maybe)
        ),
        15 => assert_eq!(
            ours.try_get_or_insert_ref_with(&key, 0, maybe).map(Result::unwrap),
            lru.try_get_or_insert_mut_ref(&key, maybe)
        ),
        16 if is_rare => {
            let capacity = rng.random_range(1..=size as usize);
            ours.resize(capacity);
            lru.resize(capacity.try_into().unwrap());
        }
        17 if is_rare => {
            ours.retain(|key, _| key % 5 != value % 5);
            lru.retain(|key, _| key % 5 != value % 5);
        }
        18 if is_rare => {
            ours.iter_mut().chain(lru.iter_mut()).for_each(|(key, value)| *value ^= key);
            assert!(ours.eviction_order().eq(lru.iter().rev()));
        }
        19 if is_rare && value % 4 == 0 => _ = (ours.clear(), lru.clear()),
        _ => assert_eq!(ours.push(key, value), lru.push(key, value)),
    }
    assert_eq!((ours.len(), ours.capacity()), (lru.len(), lru.cap().get()));
    assert_eq!((ours.is_empty(), ours.peek_candidate()), (lru.is_empty(), lru.peek_lru()));
}

#[test]
fn every_shared_method_agrees() {
    let mut rng = Pcg64Mcg::seed_from_u64(2);
    for size in [1, 2, 7, 64, 300, 17_000] {
        let mut ours = Cache::new(size as usize);
        let mut lru = LruCache::new((size as usize).try_into().unwrap());
        (0..20_000 + 8 * size).for_each(|_| step(&mut ours, &mut lru, &mut rng, size));
        assert_eq!(ours.check_invariants(), Ok(()));
        let [mut ours, mut lru] = [Vec::from_iter(ours), Vec::from_iter(lru)];
        ours.sort_unstable();
        lru.sort_unstable();
        assert_eq!(ours, lru);
    }
}
