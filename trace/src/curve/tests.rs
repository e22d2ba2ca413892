use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::tests::{QUIETLY, read};

fn random_trace(seed: u64) -> Trace {
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let (len, keys) = (rng.random_range(20..5000), rng.random_range(1..60_u32));
    let lines =
        (0..len).map(|_| format!("{}\n", rng.random_range(0..keys).min(rng.random_range(0..keys))));
    read("t", &lines.collect::<String>(), "").unwrap()
}

/// Looks ahead at every eviction.
fn plain_optimum(keys: &[u32], capacity: usize, warm_up: usize) -> u64 {
    let (mut held, mut hits) = (Vec::new(), 0);
    for (now, key) in keys.iter().enumerate() {
        if held.contains(key) {
            hits += u64::from(now >= warm_up);
            continue;
        }
        if held.len() == capacity {
            held.sort_by_cached_key(|held| {
                keys[now..].iter().position(|next| next == held).unwrap_or(usize::MAX)
            });
            held.pop();
        }
        held.push(*key);
    }
    hits
}

#[test]
fn one_pass_equals_a_replay_and_the_optimum_its_definition() {
    for seed in 0..25 {
        let (trace, warm_up) = (random_trace(seed), seed as usize % 3 * 9);
        let curve = Curve::new(&trace, warm_up, QUIETLY).unwrap();
        let every = Vec::from_iter((0..=trace.distinct as u64).map(Capacity::Entries));
        let replayed = curve.at(&every).unwrap();
        assert!(
            curve.exact().unwrap().into_iter().map(u64::from).eq(replayed.iter().map(|p| p.hits))
        );

        let mut points = curve.whole().unwrap();
        assert!(points.iter().all(|point| *point == replayed[point.capacity as usize]));
        curve.add_headroom(&mut points).unwrap();
        for point in points {
            assert_eq!(
                point.optimal_hits,
                Some(plain_optimum(&trace.keys, point.capacity as usize, warm_up))
            );
        }
    }
}

#[test]
fn a_target_gets_the_smallest_capacity_or_the_ceiling() {
    let reads = read("t", "a\nb\nc\na\nb\nc\nc\nd\n", "").unwrap();
    let with_a_write = read(
        "t.csv",
        "get,a\nget,b\nget,c\nget,a\nget,b\nget,c\nget,c\nget,d\nset,d",
        "--op 1 --key 2 --no-header",
    );
    for trace in [reads, with_a_write.unwrap()] {
        let curve = Curve::new(&trace, 0, QUIETLY).unwrap();
        let reaching =
            |share| curve.reaching(share).unwrap().map(|p| p.capacity).map_err(|p| p.hits);
        assert_eq!(
            [125_000, 125_001, 500_000, 500_001].map(reaching),
            [Ok(1), Ok(3), Ok(3), Err(4)]
        );
    }
}

#[test]
fn bytes_bound_the_cache_and_are_counted() {
    let trace =
        read("t.csv", "key,size\na,6\nb,4\na,6\nc,3\na,6\nb,4\nd,11\n", "--size size").unwrap();
    let point = Curve::new(&trace, 0, QUIETLY).unwrap().at(&[Capacity::Bytes(10)]).unwrap()[0];
    assert_eq!((point.hits, point.bytes, point.hit_bytes), (2, Some(40), Some(12)));
    assert_eq!((point.evictions, point.refusals), (2, 1));
}

#[test]
fn a_ladder_runs_from_one_entry_to_every_key() {
    assert_eq!((ladder(1), ladder(10)), (vec![1], vec![1, 2, 5, 10]));
    assert_eq!(ladder(30_000)[..5], [1, 10, 50, 100, 200]);
}
