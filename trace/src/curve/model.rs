//! A simple reference model of the size and expiry rules, which is compared with the replay on random
//! logs.

use std::collections::HashMap;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::tests::{QUIETLY, read};
use crate::{Capacity, Curve};

struct Line {
    time: u64,
    key: u64,
    op: &'static str,
    size: u64,
    ttl: u64,
}

struct Entry {
    key: u64,
    size: u64,
    expires: u64,
}

#[derive(Debug, Default, PartialEq)]
struct Counts {
    hits: u64,
    hit_bytes: u64,
    first: u64,
    expired: u64,
    evictions: u64,
    peak_bytes: u64,
}

fn model(log: &[Line], capacity: Capacity, max_size: u64, usual_ttl: Option<u64>) -> Counts {
    let (mut held, mut counts, mut log) =
        (Vec::<Entry>::new(), Counts::default(), Vec::from_iter(log));
    if usual_ttl.is_some() || log.iter().any(|line| line.ttl > 0) {
        log.sort_by_key(|line| line.time);
    }
    let mut last_ttls: HashMap<u64, Option<u64>> = HashMap::new();
    for &Line { time: now, key, op, size, ttl } in log {
        let (is_new, given) = (!last_ttls.contains_key(&key), (ttl > 0).then_some(ttl));
        let last_ttl = last_ttls.entry(key).or_default();
        *last_ttl = given.or(*last_ttl);

        let old = held.iter().position(|entry| entry.key == key).map(|at| held.remove(at));
        let is_expired = old.as_ref().is_some_and(|old| now >= old.expires);
        let serves = |old: &Entry| size <= old.size || matches!(capacity, Capacity::Entries(_));
        match old.filter(|old| op == "get" && !is_expired && serves(old)) {
            Some(old) => {
                (counts.hits, counts.hit_bytes) = (counts.hits + 1, counts.hit_bytes + size);
                held.push(Entry {
                    size: if size <= max_size { size.max(old.size) } else { old.size },
                    ..old
                });
            }
            None if op == "del" => {}
            None => {
                counts.first += u64::from(op == "get" && is_new);
                counts.expired += u64::from(op == "get" && is_expired);
                let ttl = if op == "get" { *last_ttl } else { given }.or(usual_ttl);
                let fits = match capacity {
                    Capacity::Entries(entries) => entries > 0,
                    Capacity::Bytes(bytes) => size > 0 && size <= bytes,
                };
                if fits && size <= max_size {
                    held.push(Entry { key, size, expires: ttl.map_or(u64::MAX, |ttl| now + ttl) });
                }
            }
        }
        let bytes = |held: &[Entry]| held.iter().map(|entry| entry.size).sum::<u64>();
        while match capacity {
            Capacity::Entries(entries) => held.len() as u64 > entries,
            Capacity::Bytes(budget) => bytes(&held) > budget,
        } {
            held.remove(0);
            counts.evictions += 1;
        }
        counts.peak_bytes = counts.peak_bytes.max(bytes(&held));
    }
    counts
}

#[test]
fn the_replay_agrees_with_the_model_on_random_logs() {
    for seed in 0..400 {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        // A quarter of the logs are plain reads of fixed sizes, which take the fast path in `sweep.rs`.
        let [has_writes, sizes_change, has_ttls, has_usual_ttl] =
            [(); 4].map(|()| seed % 4 > 0 && rng.random());
        let (keys, max_size) = (rng.random_range(1..30), if rng.random() { 20 } else { u64::MAX });
        let line = |at: u64| {
            let key = rng.random_range(0..keys);
            let op = ["get", "get", "get", "set", "del"]
                [if has_writes && at > 0 { rng.random_range(0..5) } else { 0 }];
            let size = if sizes_change { rng.random_range(0..30) } else { key * 7 % 31 };
            let ttl = if has_ttls && rng.random_ratio(1, 3) { rng.random_range(1..40) } else { 0 };
            Line { time: at + rng.random_range(0..5), key, op, size, ttl }
        };
        let log = Vec::from_iter((0..300).map(line));
        let text: String = log
            .iter()
            .map(|Line { time, key, op, size, ttl }| format!("{time},{key},{op},{size},{ttl}\n"))
            .collect();
        let flags =
            "--no-header --time 1 --key 2 --op 3 --size 4 --ttl-column 5 --time-unit s".to_owned();
        let trace =
            read("t.csv", &text, &(flags + if has_usual_ttl { " --ttl 25s" } else { "" })).unwrap();

        let capacities = [0, 1, 5, 40]
            .map(Capacity::Entries)
            .into_iter()
            .chain([0, 1, 25, 100, 900].map(Capacity::Bytes));
        let curve = Curve::new(&trace, 0, QUIETLY).unwrap().with_max_size(max_size).unwrap();
        for capacity in capacities {
            let point = curve.at(&[capacity]).unwrap()[0];
            let counts = Counts {
                hits: point.hits,
                hit_bytes: point.hit_bytes.unwrap(),
                first: point.first_read_misses,
                expired: point.expired_misses,
                evictions: point.evictions,
                peak_bytes: point.peak_bytes.unwrap(),
            };
            let expected = model(&log, capacity, max_size, has_usual_ttl.then_some(25));
            assert_eq!(counts, expected, "seed {seed}, {capacity:?}");
            let with_powers = curve.replay_with_powers(curve.rules(capacity), |_, _| {});
            assert_eq!(point, with_powers, "seed {seed}");
        }
    }
}
