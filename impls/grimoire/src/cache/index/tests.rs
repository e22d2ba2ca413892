//! The index is judged by the groups that it reads, not by a clock.

extern crate std;

use core::cell::Cell;
use core::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::*;
use crate::Cache;

std::thread_local!(pub(super) static PROBES: Cell<u64> = const { Cell::new(0) });

/// After the keys have turned over twice: the mean of the groups read for a hit and for a miss.
fn probes(len: u64, raw_hash: impl Fn(u64) -> u64) -> f64 {
    let hash = |key| Hash32::new(raw_hash(key));
    let (mut index, mut slots) = (Index::with_room(len as usize), Vec::new());
    for key in 0..3 * len {
        if let Some(old) = key.checked_sub(len) {
            index.remove(hash(old), slots[old as usize]);
        }
        slots.push(index.insert(hash(key), key as Position));
    }
    PROBES.set(0);
    for key in 2 * len..4 * len {
        let found = index.find(hash(key), |position| u64::from(position) == key);
        assert_eq!(found.is_some(), key < 3 * len);
    }
    PROBES.get() as f64 / (2 * len) as f64
}

#[test]
fn sequential_and_strided_keys_spread_under_a_thousand_seeds() {
    for seed in 0..1000 {
        for shift in [0, 12, 32] {
            let mean = probes(1000, |key| FixedState::with_seed(seed).hash_one(key << shift));
            assert!((1.0..1.3).contains(&mean), "seed {seed}, shift {shift}: {mean}");
        }
    }
}

#[test]
fn weak_hashers_spread_too() {
    const FX: u64 = 0x517c_c1b7_2722_0a95;
    for len in [1000, 20_000] {
        let within = |what, mean: f64| assert!(mean < 1.6, "{what:?} at {len}: {mean}");
        for shift in 0..=46 {
            within(("identity", shift), probes(len, |key| key << shift));
            within(("Fx", shift), probes(len, |key| (key << shift).wrapping_mul(FX)));
        }
        within(("32 bits", 0), probes(len, |key| FixedState::default().hash_one(key) >> 32));
        within(("decimal", 0), probes(len, |key| key * 1_000_000));
    }
}

#[test]
fn filling_in_iteration_order_costs_no_more() {
    let fill = |keys: Vec<u64>| {
        let mut cache = Cache::with_hasher(keys.len(), FixedState::default());
        PROBES.set(0);
        cache.extend(keys.into_iter().map(|key| (key, ())));
        (PROBES.get(), cache)
    };
    let (usual, original) = fill((0..50_000).collect());
    assert!(fill(original.keys().copied().collect()).0 <= usual + usual / 10);
}

#[test]
fn counts_fall_again_from_any_height() {
    let (mut index, hash) = (Index::with_room(30), Hash32::new(1));
    let home = index.home(hash);
    let slots = [0, 1, 2, 3, 4, 5, 6].map(|position| index.insert(hash, position));
    assert_eq!(index.check_invariants(slots.into_iter().map(|slot| (hash, slot))), Ok(()));
    (0..70_000).for_each(|_| index.count_pass(home));
    assert_eq!((index.groups[home].passed(), index.passed_beyond[&home]), (u16::MAX, 4466));
    (0..70_000).for_each(|_| index.uncount_pass(home));
    index.remove(hash, slots[6]);
    assert_eq!((index.groups[home].passed(), index.passed_beyond.len()), (0, 0));
}

#[test]
fn the_self_check_sees_damage() {
    let (mut index, hash) = (Index::with_room(30), Hash32::new(1));
    let slot = index.insert(hash, 0);
    let check = |index: &Index, len| index.check_invariants([(hash, slot)].into_iter().take(len));
    assert_eq!(check(&index, 0), Err("the index holds only the entries"));
    index.count_pass(0);
    assert_eq!(check(&index, 1), Err("a group counts the entries that passed it"));
    index.repoint(slot, 1);
    assert_eq!(check(&index, 1), Err("an entry's slot has its tag and position"));
}
