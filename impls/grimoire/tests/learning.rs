//! Tests the hit ratio of `LearningCache`, mostly on workloads that are designed to mislead it.

use std::hash::{BuildHasherDefault, Hasher};

use grimoire_cache::cache::{Cost, Weight};
use grimoire_cache::{LearningCache, WeightedCache};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// An identity hasher. Unlike foldhash, it gives the same hashes on every platform.
#[derive(Default)]
struct Identity(u64);

impl Hasher for Identity {
    fn write(&mut self, _: &[u8]) {
        unreachable!("the keys are u64");
    }

    fn write_u64(&mut self, key: u64) {
        self.0 = key;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

fn learning(budget: u64) -> LearningCache<u64, (), BuildHasherDefault<Identity>> {
    LearningCache::with_hasher(budget, BuildHasherDefault::default())
}

/// Generates the keys of each phase in turn, for a cache of `n` entries. No two phases share a key.
fn work(phases: &[&str], phase_len: u64, n: u64) -> Vec<u64> {
    let (mut rng, mut keys) = (Pcg64Mcg::seed_from_u64(1), Vec::new());
    for (number, &phase) in (0_u64..).zip(phases) {
        keys.extend((0..phase_len).map(|at| {
            let mut below = |end: u64| rng.random_range(0..end.max(1));
            let key = match phase {
                "scan" => at,
                "loop" => at % (3 * n / 2),
                "zigzag" => (at % (4 * n)).abs_diff(2 * n),
                "twice" => at / 2 + at % 2 * (n / 3),
                "bursts" => at / 5 + below(n / 5 + 2),
                "slide" => at / 4 + below(3 * n / 4),
                "sets" => at / (8 * n) * n + below(9 * n / 10),
                "skewed" => (0..3).fold(20 * n, |end, _| below(end)),
                "drift" => at / 20 + (0..3).fold(8 * n, |end, _| below(end)),
                _ => unreachable!(),
            };
            number << 32 | key
        }));
    }
    keys
}

/// The weights and costs of a workload's entries. A cache for `n` entries gets a budget of `n * unit`.
#[derive(Clone, Copy)]
struct Sizes {
    unit: u64,
    weight: fn(u64) -> u64,
    size_is_cost: bool,
}

const EVEN: Sizes = Sizes { unit: 1, weight: |_| 1, size_is_cost: false };
const MIXED: Sizes = Sizes {
    unit: 1050,
    weight: |key| 100 + (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % 1900,
    size_is_cost: false,
};

/// Returns the hit ratio of `LearningCache` minus that of LRU, in percentage points.
fn lead_over_lru(keys: &[u64], n: u64, sizes: Sizes) -> f64 {
    let (mut ours, mut lru) = (learning(n * sizes.unit), WeightedCache::new(n * sizes.unit));
    let lead = keys.iter().map(|&key| {
        let weight = Weight((sizes.weight)(key));
        let cost = Cost(if sizes.size_is_cost { weight.0 as u32 } else { 1 });
        let (hit, lru_hit) = (ours.get(&key).is_some(), lru.contains_key(&key));
        _ = (hit || ours.put_with_cost(key, (), weight, cost), lru.put_weighted(key, (), weight));
        i32::from(hit) - i32::from(lru_hit)
    });
    100.0 * f64::from(lead.sum::<i32>()) / keys.len() as f64
}

/// Returns how many cases are more than 3 points behind LRU, and the largest loss. `docs/figures.md`
/// quotes what this prints.
fn losses(name: &str, sizes: Sizes) -> (usize, f64) {
    let mut leads = Vec::new();
    for n in [1, 2, 4, 20, 200, 2000] {
        let total = 30_000.max(100 * n);
        for first in ["scan", "loop", "skewed", "zigzag"] {
            for second in ["zigzag", "twice", "bursts", "slide", "sets", "drift"] {
                for phase_len in [3 * n, 10 * n, total / 2] {
                    let phases = [first, second].repeat((total / phase_len / 2) as usize);
                    let lead = lead_over_lru(&work(&phases, phase_len, n), n, sizes);
                    leads.push((lead, format!("{first} and {second}, {phase_len} each, in {n}")));
                }
            }
        }
    }
    leads.sort_by(|a, b| a.0.total_cmp(&b.0));
    let far_behind = leads.partition_point(|it| it.0 < -3.0);
    println!(
        "{name}: {far_behind} of {} are over 3 points behind: {:.1?}",
        leads.len(),
        &leads[..far_behind.min(20)]
    );
    (far_behind, -leads[0].0)
}

#[test]
fn it_is_seldom_far_behind_lru() {
    for (name, sizes, most, worst) in [
        ("even", EVEN, 16, 7.0),
        ("mixed", MIXED, 20, 13.0),
        ("size as cost", Sizes { size_is_cost: true, ..MIXED }, 18, 12.0),
    ] {
        let (count, loss) = losses(name, sizes);
        assert!(count <= most && loss < worst, "{name}");
    }
}

#[test]
fn it_mostly_follows_a_change_of_size() {
    let weight = |key: u64| [100, 10_000][(key >> 32) as usize % 2];
    let (count, loss) = losses("small, then large", Sizes { unit: 10_000, weight, ..EVEN });
    assert!(count <= 90 && loss < 25.0);
}

#[test]
fn it_is_far_ahead_of_lru_on_loops_and_skewed_keys() {
    for n in [20, 200, 2000] {
        // No cache can hit more than two thirds of this loop.
        let lead = |phase| lead_over_lru(&work(&[phase], 80_000, n), n, EVEN);
        assert!(lead("loop") > 58.0 && lead("skewed") > 6.0, "{n}");
    }
}

#[test]
fn it_keeps_what_is_light_or_dear() {
    for (weight, cost) in [(20, 1), (1, 0)] {
        let (mut cache, mut rng) = (learning(100), Pcg64Mcg::seed_from_u64(1));
        for key in (0..20_000).map(|_| rng.random_range(0..200)) {
            let (weight, cost) = if key < 80 { (1, 1) } else { (weight, cost) };
            _ = cache.get(&key).is_some()
                || cache.put_with_cost(key, (), Weight(weight), Cost(cost));
        }
        assert!((0..80).filter(|key| cache.contains_key(key)).count() >= 78);
    }
}

#[test]
fn a_new_value_after_a_hit_is_no_second_request() {
    let (mut reading, mut refreshing) = (learning(50), learning(50));
    for key in work(&["skewed"], 30_000, 50) {
        let hit = reading.get(&key).is_some();
        assert_eq!(refreshing.get(&key).is_some(), hit);
        assert_eq!(refreshing.put(key, ()), hit || reading.put(key, ()));
    }
}

/// The checksum changes whenever the policy changes, but must be the same on every platform.
#[test]
fn its_answers_are_the_same_on_every_platform() {
    let mut cache = learning(1000);
    let checksum =
        work(&["skewed", "loop", "sets"], 30_000, 200).into_iter().fold(0_u64, |sum, key| {
            let answer =
                cache.get(&key).is_some() || cache.put_weighted(key, (), Weight(1 + key % 9));
            sum.wrapping_mul(31).wrapping_add(u64::from(answer) + cache.total_weight())
        });
    assert_eq!(checksum, 5_845_810_675_444_901_809);
}
