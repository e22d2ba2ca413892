use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::queries::round_capacities;
use crate::tests::{QUIETLY, point_at, read, read_bytes};
use crate::{Capacity, Curve, Sizing, Trace};

fn random_trace(seed: u64) -> Trace {
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let (len, keys) = (rng.random_range(20..5000), rng.random_range(1..60_u32));
    let lines =
        (0..len).map(|_| format!("{}\n", rng.random_range(0..keys).min(rng.random_range(0..keys))));
    read("t", &lines.collect::<String>(), "").unwrap()
}

/// A slow and simple version of Belady's policy, which scans ahead at every eviction.
fn plain_optimum(keys: &[u32], capacity: usize, warm_up: usize) -> u64 {
    let (mut held, mut hits) = (Vec::new(), 0);
    for (now, key) in keys.iter().enumerate() {
        if held.contains(key) {
            hits += u64::from(now >= warm_up);
            continue;
        }
        if held.len() == capacity {
            held.sort_by_cached_key(|held| {
                let next = keys[now..].iter().position(|next| next == held);
                next.filter(|next| now + next >= warm_up).unwrap_or(usize::MAX)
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
        let replayed = Vec::from_iter(
            every
                .iter()
                .map(|&capacity| curve.replay_with_powers(curve.rules(capacity), |_, _| {})),
        );
        assert_eq!(curve.at(&every).unwrap(), replayed);
        let store = grimoire_cache::WeightedCache::new(1);
        assert_eq!(curve.rules_at(&replayed[1]).unwrap().hits(&trace, store), replayed[1].hits);
        let share = 300_000 + 20_000 * seed;
        let least = replayed.iter().find(|it| it.hits * 1_000_000 >= share * it.requests);
        let sizing = curve.reaching(share).unwrap();
        assert_eq!(sizing.is_reached.then_some(&sizing.point), least);

        let mut points = curve.whole().unwrap();
        assert!(points.iter().all(|point| *point == replayed[point.capacity as usize]));
        curve.add_headroom(&mut points).unwrap();
        for point in points {
            let optimum = plain_optimum(&trace.events.keys, point.capacity as usize, warm_up);
            assert_eq!(point.optimal_hits, Some(optimum));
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
        let reaching = |share| match curve.reaching(share).unwrap() {
            Sizing { is_reached: true, point, .. } => Ok(point.capacity),
            Sizing { point, .. } => Err(point.hits),
        };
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
    let point = point_at(&trace, Capacity::Bytes(10));
    assert_eq!((point.hits, point.bytes, point.hit_bytes), (2, Some(40), Some(12)));
    assert_eq!((point.evictions, point.refusals), (2, 1));
}

#[test]
fn round_capacities_run_from_one_entry_to_every_key() {
    assert_eq!((round_capacities(1), round_capacities(10)), (vec![1], vec![1, 2, 5, 10]));
    assert_eq!(round_capacities(30_000)[..5], [1, 10, 50, 100, 200]);
}

#[test]
fn a_target_is_found_where_a_larger_cache_gets_fewer_hits() {
    let trace = read("t.csv", "key,charges\na,1\nb,1\na,9\na,1\na,1\na,1\n", "").unwrap();
    let sizing = Curve::new(&trace, 0, QUIETLY).unwrap().reaching(500_000).unwrap();
    assert_eq!((sizing.is_reached, sizing.point.capacity, sizing.step), (true, 1, None));

    // From 100 bytes, the large objects get in and push out the small one.
    let text: String = (0..50).map(|at| format!("small,10\nlarge{at},100\n")).collect();
    let trace = read("t.csv", &text, "--key 1 --size 2 --no-header").unwrap();
    let curve = Curve::new(&trace, 0, QUIETLY).unwrap();
    assert_eq!(curve.reaching_in_bytes(490_000).unwrap().point.capacity, 10);
    let points = curve.at(&[Capacity::Bytes(100), Capacity::Bytes(110)]).unwrap();
    let limit = curve.best_size_limit(&points).unwrap().unwrap();
    assert_eq!((limit.max_size, limit.without.hits, limit.with.hits), (64, 0, 49));
    assert!(curve.best_size_limit(&points[1..]).unwrap().is_none());
}

#[test]
fn after_a_warm_up_no_choice_of_victims_beats_the_optimum() {
    fn best(keys: &[u32], now: usize, held: [u32; 2], warm_up: usize) -> u64 {
        let Some(&key) = keys.get(now) else { return 0 };
        let then = |held| best(keys, now + 1, held, warm_up);
        if held.contains(&key) {
            u64::from(now >= warm_up) + then(held)
        } else {
            then([key, held[0]]).max(then([key, held[1]]))
        }
    }
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    let random =
        (0..200).map(|_| (0..12).map(|_| format!("{}\n", rng.random_range(0..4))).collect());
    for text in ["a\nb\nc\nd\nb\na\n".to_owned()].into_iter().chain(random) {
        let trace = read("t", &text, "").unwrap();
        let curve = Curve::new(&trace, 5, QUIETLY).unwrap();
        let mut points = curve.at(&[Capacity::Entries(2)]).unwrap();
        curve.add_headroom(&mut points).unwrap();
        let most = best(&trace.events.keys, 0, [u32::MAX; 2], 5);
        assert_eq!(points[0].optimal_hits, Some(most), "{text}");
    }
}

#[test]
fn on_a_long_trace_an_estimate_leads_to_an_exact_answer() {
    let (mut rng, zipf) = (Pcg64Mcg::seed_from_u64(1), rand_distr::Zipf::new(3000.0, 0.8).unwrap());
    let records = (0..400_000_u32).flat_map(|at| {
        let key = rng.sample(zipf) as u32;
        [at / 100, key, 0, 10 << (key % 8), 0, 0].map(u32::to_le_bytes)
    });
    let bytes = Vec::from_iter(records.flatten());
    let open =
        |flags| read_bytes("t", &bytes, &format!("--format oracle-general {flags}")).unwrap();
    let (sized, expiring) = (open(""), open("--ttl 100s"));
    let [sized, expiring] = [&sized, &expiring].map(|it| Curve::new(it, 0, QUIETLY).unwrap());
    for share in [100_000, 600_000] {
        let (wanted, entries) = (share * 4 / 10, expiring.reaching(share).unwrap().point);
        let less = expiring.at(&[Capacity::Entries(entries.capacity * 998 / 1000)]).unwrap()[0];
        assert!((less.hits + 1..=entries.hits).contains(&wanted), "{entries:?}");
        let budget = sized.reaching_in_bytes(share).unwrap().point;
        let less = sized.at(&[Capacity::Bytes(budget.capacity * 998 / 1000)]).unwrap()[0];
        assert!((less.hits + 1..=budget.hits).contains(&wanted), "{budget:?}");
    }
    assert!(!sized.reaching_in_bytes(999_000).unwrap().is_reached);
}

#[test]
fn on_a_long_trace_a_budget_is_found_below_the_size_of_objects_that_would_flush_it() {
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    let records = (0..400_000_u32).flat_map(|at| {
        let (key, size) = if at % 500 == 0 {
            (at + 50_000, 4_500_000)
        } else {
            (rng.random_range(0..50_000), 100)
        };
        [0, key, 0, size, 0, 0].map(u32::to_le_bytes)
    });
    let trace =
        read_bytes("t", &Vec::from_iter(records.flatten()), "--format oracle-general").unwrap();
    let curve = Curve::new(&trace, 0, QUIETLY).unwrap();
    let peak = curve.at(&[Capacity::Bytes(4_499_999)]).unwrap()[0];
    let found = curve.reaching_in_bytes(peak.hits * 1_000_000 / peak.requests).unwrap().point;
    assert!((4_400_000..4_500_000).contains(&found.capacity), "{found:?}");
}
