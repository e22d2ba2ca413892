//! Tests of the hash index. They measure its cost by counting the groups that it reads, not by timing it.

extern crate std;

use core::cell::Cell;
use core::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::*;
use crate::Cache;

std::thread_local!(pub(super) static PROBES: Cell<u64> = const { Cell::new(0) });

fn with_room(room: usize) -> Table {
    let mut table = Table::default();
    while !table.lay_out(room) {}
    table
}

/// Builds a table whose keys have all been replaced twice. It holds the keys from `2 * len` to
/// `3 * len`, and each key's position equals the key.
fn churned(len: u64, hash: impl Fn(u64) -> Hash32) -> Table {
    let (mut table, mut addresses) = (with_room(len as usize), Vec::new());
    for key in 0..3 * len {
        addresses.push(table.store(hash(key), key as Position));
        if let Some(old) = key.checked_sub(len) {
            table.free(addresses[old as usize]);
        }
    }
    table
}

/// Returns the mean cost of a lookup, over hits and misses: the groups read plus the wrong keys compared.
fn probes(len: u64, raw_hash: impl Fn(u64) -> u64) -> f64 {
    let hash = |key| Hash32::new(raw_hash(key));
    let table = churned(len, hash);
    PROBES.set(0);
    for key in 2 * len..4 * len {
        let found = table.search(hash(key), |position| {
            let is_it = u64::from(position) == key;
            PROBES.set(PROBES.get() + u64::from(!is_it));
            is_it
        });
        assert_eq!(found.is_some(), key < 3 * len);
    }
    PROBES.get() as f64 / (2 * len) as f64
}

#[test]
fn the_first_probe_decides_nearly_all_hits_and_misses() {
    let (len, hash) = (20_000, |key| Hash32::new(FixedState::default().hash_one(key)));
    let table = churned(len, hash);
    let is_found = |&key: &u64| matches!(table.first_probe(hash(key)), FirstProbe::Likely(at) if u64::from(at) == key);
    let is_absent = |&key: &u64| matches!(table.first_probe(hash(key)), FirstProbe::Absent);
    let settled = [(2 * len..3 * len).filter(is_found).count(), (0..len).filter(is_absent).count()];
    assert!(settled.iter().all(|&count| count as f64 > 0.97 * len as f64), "{settled:?}");
}

#[test]
fn sequential_and_strided_keys_spread_under_a_thousand_seeds() {
    for seed in 0..1000 {
        for shift in [0, 12, 32] {
            let mean = probes(1000, |key| FixedState::with_seed(seed).hash_one(key << shift));
            assert!((1.0..1.25).contains(&mean), "seed {seed}, shift {shift}: {mean}");
        }
    }
}

#[test]
fn weak_hashers_spread_too() {
    const FX: u64 = 0x517c_c1b7_2722_0a95;
    for len in [100, 1000, 20_000] {
        let within = |what, mean: f64| assert!(mean < 1.25, "{what:?} at {len}: {mean}");
        for shift in 0..=46 {
            within(("identity", shift), probes(len, |key| key << shift));
            within(("Fx", shift), probes(len, |key| (key << shift).wrapping_mul(FX)));
        }
        within(("32 bits", 0), probes(len, |key| FixedState::default().hash_one(key) >> 32));
        within(("big-endian", 0), probes(len, u64::swap_bytes));
        within(("decimal", 0), probes(len, |key| key * 1_000_000));
    }
}

/// If the hash mixer is too close to linear, about one stride in a few hundred makes the keys cluster.
#[test]
fn no_stride_is_unlucky() {
    for stride in 1..3000 {
        let mean = probes(100, |key| key * stride);
        assert!(mean < 1.25, "stride {stride}: {mean}");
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
fn no_put_rebuilds_the_index() {
    let mut cache = Cache::with_hasher(20_000, FixedState::default());
    for key in 0..100_000_u64 {
        PROBES.set(0);
        match key {
            30_000..50_000 => drop(cache.resize(cache.capacity() + 1)),
            50_000 => cache.clear(),
            _ => {}
        }
        cache.put(key, ());
        assert!(PROBES.get() < 80, "{key}");
    }
}

/// Hashes this small are their own tags, and have their home in the first group.
fn filled(tags: impl Iterator<Item = u32>) -> (Table, Vec<Address>) {
    let mut table = with_room(30);
    let addresses =
        (0..).zip(tags).map(|(position, tag)| table.store(Hash32(tag), position)).collect();
    (table, addresses)
}

#[test]
fn a_miss_ends_at_a_passed_group_until_its_marks_run_out() {
    let is_settled =
        |len, tag| matches!(filled(0..len).0.first_probe(Hash32(tag)), FirstProbe::Absent);
    assert!(is_settled(16, 99));
    assert!(!is_settled(16, 15));
    assert!(!is_settled(17, 99));
}

#[test]
fn entries_of_one_tag_leave_in_any_order() {
    for first in 0..20 {
        let (mut table, mut addresses) = filled((0..20).map(|at| at % 3));
        while !addresses.is_empty() {
            let at = first % addresses.len();
            table.free(addresses.swap_remove(at));
            addresses.get(at).inspect(|&&moved| table.repoint(moved, at as Position));
            assert_eq!(table.check_invariants(&addresses), Ok(()));
        }
    }
}

#[test]
fn a_search_wraps_round_and_ends_though_every_group_was_passed() {
    let (mut table, mut strays) = (with_room(16), Vec::new());
    for hash in [0x0000_0007, 0x6000_0007, 0xf000_0007].map(Hash32) {
        // Fills the home group until an entry overflows, and keeps only that entry.
        let mut at_home = Vec::new();
        let stray = loop {
            match table.store(hash, strays.len() as Position) {
                address if address.group_and_place().0 == table.home(hash) => at_home.push(address),
                stray => break stray,
            }
        };
        strays.push(stray);
        at_home.into_iter().for_each(|address| table.free(address));
    }
    assert_eq!(Vec::from_iter(strays.iter().map(|it| it.group_and_place().0)), [1, 2, 0]);
    assert_eq!(table.search(Hash32(7), |_| false), None);
    assert_eq!(table.check_invariants(&strays), Ok(()));
}

#[test]
fn counts_fall_again_from_any_height() {
    let (mut table, addresses) = filled(0..16);
    (0..70_000).for_each(|_| table.note_pass(0, Hash32(99)));
    assert_eq!((table.groups[0].unmarked, table.unmarked_beyond[&0]), (u16::MAX, 4465));
    (0..70_000).for_each(|_| table.forget_passes(Hash32(99), 1));
    assert_eq!(table.check_invariants(&addresses), Ok(()));
}

#[test]
fn the_self_check_sees_damage() {
    let damaged = |damage: fn(&mut Table, &mut Vec<Address>)| {
        let (mut table, mut addresses) = filled(0..12);
        damage(&mut table, &mut addresses);
        table.check_invariants(&addresses).unwrap_err()
    };
    let left_over = "the index has no stale slots or marks";
    assert_eq!(damaged(|_, addresses| _ = addresses.pop()), left_over);
    assert_eq!(damaged(|table, _| table.note_pass(0, Hash32(99))), left_over);
    assert_eq!(damaged(|table, _| table.groups[3].unmarked = 1), left_over);
    assert_eq!(damaged(|table, _| _ = table.unmarked_beyond.insert(3, 1)), left_over);
    let misplaced = "an address has its tag and position";
    assert_eq!(damaged(|table, addresses| table.repoint(addresses[0], 1)), misplaced);
    assert_eq!(damaged(|_, addresses| addresses[0].hash = Hash32(99)), misplaced);
    let unnoted = damaged(|table, _| table.forget_passes(Hash32(11), 1));
    assert_eq!(unnoted, "a group records each entry that overflowed");
}
