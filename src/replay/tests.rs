//! Tests that replays agree with the LRU curve, count memory correctly, and find the right capacities.

use std::sync::Arc;

use grimoire_check::Contender;
use grimoire_trace::{Capacity, Curve, Options, Trace};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::caches::lru::Lru;
use crate::caches::{Entry, Origin, Registry};

fn read(text: &[u8], name: &str) -> Arc<Trace> {
    let mut options = Options::default();
    options.enough = Some(usize::MAX);
    Arc::new(Trace::read(name, text, &options, &|_| {}).unwrap())
}

fn registry() -> Registry {
    Registry::with([Entry::new(Origin::Guest, Contender::plain::<Lru>("mine", ""))]).unwrap()
}

fn replays(traffic: &Arc<Traffic>, in_bytes: bool) -> Replays<'_> {
    let requests = traffic.trace.requests() as u64;
    Replays { traffic, in_bytes, requests, plays: 2, effort: 1_000_000, progress: &|_| {} }
}

/// Popular keys among others that come once.
fn popular(requests: u32) -> Arc<Traffic> {
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    let key = |at| {
        if at % 3 == 0 { at + 1_000_000 } else { rng.random_range(1..99) * rng.random_range(1..99) }
    };
    let text = String::from_iter((0..requests).map(key).map(|key| format!("k{key}\n")));
    Arc::new(Traffic::new(&read(text.as_bytes(), "t"), None))
}

#[test]
fn the_curve_of_lru_equals_the_replay_of_every_lru_cache() {
    let registry = registry();
    for seed in 0..48 {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let [has_writes, sizes_change, has_ttls, by_key_alone] =
            [0, 1, 2, 3].map(|bit| seed >> bit & 1 == 1);
        let (warm_up, max_size) = (rng.random_range(0..3) * 20, rng.random_bool(0.5).then_some(20));
        let row = |time| {
            let key = rng.random_range(0..25);
            let ops = ["get", "get", "get", "set", "del"];
            let op = ops[rng.random_range(0..if has_writes { 5 } else { 1 })];
            let size = if sizes_change { rng.random_range(0..30) } else { key * 7 % 31 };
            format!("{time},k{key},{op},{size},{}\n", u32::from(has_ttls) * rng.random_range(0..40))
        };
        let text = "time_s,key,op,size,ttl\n".to_owned() + &String::from_iter((0..400).map(row));
        let trace = read(text.as_bytes(), "t.csv");
        let curve = Curve::new(&trace, warm_up, &|_| {}).unwrap();
        let curve = curve.with_max_size(max_size.unwrap_or(99)).unwrap();
        let curve = if by_key_alone { curve.by_key_alone() } else { curve };
        let mut traffic = Traffic::new(&trace, max_size);
        traffic.needs_every_byte = !by_key_alone;
        let traffic = Arc::new(traffic);

        let capacities =
            [Capacity::Entries(1), Capacity::Entries(9), Capacity::Bytes(25), Capacity::Bytes(150)];
        for point in curve.at(&capacities).unwrap() {
            let replays = Replays { requests: point.requests, ..replays(&traffic, point.in_bytes) };
            let expected = (point.capacity, point.hits, point.hit_bytes);
            for entry in registry.listed().filter(|it| it.is_lru() && it.takes(point.in_bytes)) {
                let served = replays.within(entry, point.capacity).unwrap().unwrap();
                let found = (served.capacity, served.hits[0], served.hit_bytes);
                assert_eq!(found, expected, "{}, seed {seed}", entry.name());
            }
        }
    }
}

#[test]
fn memory_is_what_is_held_at_once_and_not_a_mean_size_times_the_capacity() {
    let rows = (0..2000).map(|at| format!("large,1000000\nsmall{},8\n", at % 500));
    let text = "key,size\n".to_owned() + &String::from_iter(rows);
    let traffic = Arc::new(Traffic::new(&read(text.as_bytes(), "t.csv"), None));
    for name in ["Cache", "lru", "mine"] {
        let served = replays(&traffic, false).at(registry().find(name).unwrap(), 400).unwrap();
        // Each small entry has 8 bytes of key, 24 of value and 40 of pointers, plus the cache's overhead.
        let memory = served.memory_bytes.unwrap();
        assert!((1_028_000..1_070_000).contains(&memory), "{name}: {memory}");
        assert_eq!(served.most_held, 400);
    }
}

#[cfg(feature = "moka")]
#[test]
fn a_cache_that_holds_too_much_gets_less_room_or_is_left_out() {
    let (traffic, registry) = (popular(8000), registry());
    let (replays, moka) = (replays(&traffic, false), registry.find("moka").unwrap());
    assert!(replays.at(moka, 1000).unwrap().most_held > 1050);
    let served = replays.within(moka, 1000).unwrap().unwrap();
    assert!(served.most_held <= 1000 && served.capacity > 500, "{served:?}");
    assert!(replays.within(moka, 20).unwrap().is_none());
}

#[test]
fn the_least_capacity_for_a_target_is_found_from_any_guess() {
    let (traffic, registry) = (popular(8000), registry());
    let (close, gdsf) = (replays(&traffic, false), registry.find("GdsfCache").unwrap());
    let wanted = close.at(gdsf, 700).unwrap().hits[0];
    for (replays, guess) in [(close, 20), (close, 90_000), (Replays { effort: 0, ..close }, 3000)] {
        let served = replays.reaching(gdsf, wanted, guess, u64::MAX).unwrap();
        assert!(served.fewest_hits() >= wanted, "{served:?}");
        assert!((670..730).contains(&served.capacity), "{served:?}");
    }
    assert!(close.reaching(gdsf, 8000, 700, u64::MAX).unwrap().falls_short);

    // On a long log, the search stops once a cache misses the target with as much memory as the leader.
    let leader = close.at(gdsf, 300).unwrap().memory_bytes.unwrap();
    let beaten = Replays { effort: 0, ..close }.reaching(gdsf, wanted, 300, leader).unwrap();
    assert!(beaten.falls_short && beaten.capacity < 310, "{beaten:?}");
}

#[test]
fn keys_that_are_not_utf_8_stay_apart() {
    let traffic = Traffic::new(&read(b"a\xfe\na\xff\na\\xff\n", "t"), None);
    assert_eq!(traffic.keys, [r"a\xfe", r"a\xff", r"a\\xff"]);
}
