//! Compares `GdsfCache` with a reference model that follows the GDSF paper: insert the entry, and then
//! evict the lowest priorities until the rest fits. If that would evict the new entry itself, the model
//! evicts no other entry.

use grimoire_cache::GdsfCache;
use grimoire_cache::cache::{Cost, Weight};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

#[derive(Clone)]
struct Entry {
    key: u64,
    weight: u64,
    cost: u32,
    uses: u32,
    priority: f64,
}

/// The reference model. Its entries are ordered from the least to the most recently used.
#[derive(Default)]
struct Model {
    entries: Vec<Entry>,
    floor: f64,
}

impl Model {
    fn remove(&mut self, key: u64) -> Option<Entry> {
        Some(self.entries.remove(self.entries.iter().position(|it| it.key == key)?))
    }

    fn enter(&mut self, key: u64, weight: u64, cost: u32, uses: u32) {
        let priority = self.floor + f64::from(uses) * f64::from(cost) / weight.max(1) as f64;
        self.entries.push(Entry { key, weight, cost, uses, priority });
    }

    fn order(&self) -> Vec<u64> {
        let mut entries = Vec::from_iter(&self.entries);
        entries.sort_by(|a, b| a.priority.total_cmp(&b.priority));
        entries.iter().map(|it| it.key).collect()
    }

    fn evict_down_to(&mut self, budget: u64) {
        let (new, others) = self.entries.split_last().map(|it| (it.0.key, it.1.to_vec())).unwrap();
        while self.entries.iter().map(|it| u128::from(it.weight)).sum::<u128>() > budget.into() {
            let victim = self.remove(self.order()[0]).unwrap();
            self.floor = self.floor.max(victim.priority);
            if victim.key == new {
                return self.entries = others;
            }
        }
    }
}

#[test]
fn it_evicts_in_the_order_of_the_policy() {
    let mut rng = Pcg64Mcg::seed_from_u64(1);
    for budget in [0, 1, 7, 100, 5000, u64::MAX].repeat(20) {
        let (mut cache, mut model) = (GdsfCache::new(budget), Model::default());
        for _ in 0..400 {
            let key = rng.random_range(0..40);
            let weight = rng.random_range(0..=budget.saturating_add(1)) >> rng.random_range(0..6);
            let cost = [1, 1, 1, 0, 9, u32::MAX][rng.random_range(0..6)];
            let old = model.remove(key);
            match rng.random_range(0..10) {
                0 => assert_eq!(cache.remove(&key), old.map(|it| it.key)),
                1..5 => {
                    assert_eq!(cache.get(&key), old.as_ref().map(|it| &it.key));
                    old.into_iter()
                        .for_each(|it| model.enter(key, it.weight, it.cost, it.uses + 1));
                }
                _ => {
                    if weight <= budget {
                        model.enter(key, weight, cost, 1 + old.map_or(0, |it| it.uses));
                        model.evict_down_to(budget);
                    }
                    let is_stored = cache.put_with_cost(key, key, Weight(weight), Cost(cost));
                    assert_eq!(is_stored, model.order().contains(&key));
                }
            }
            assert_eq!(Vec::from_iter(cache.eviction_order().map(|(&key, _)| key)), model.order());
            assert_eq!(cache.check_invariants(), Ok(()));
        }
    }
}

#[test]
fn what_was_popular_long_ago_gives_way() {
    let mut cache = GdsfCache::new(10);
    cache.put_weighted(0, (), Weight(10));
    (0..1000).for_each(|_| _ = cache.get(&0));
    assert_eq!((1..2000).find(|&key| cache.put_weighted(key, (), Weight(1))), Some(101));
}

/// If the floor rose to an expensive entry's priority, all later priorities would round to the same value.
#[test]
fn popping_a_dear_entry_costs_no_later_hits() {
    let (mut popped, mut new) = (GdsfCache::new(50 << 30), GdsfCache::new(50 << 30));
    popped.put_with_cost(0, (), Weight(1), Cost(u32::MAX));
    assert!(popped.pop_candidate().is_some());
    for key in (1..3000_u64).map(|at| at * at % 101) {
        let weight = Weight((1 + key % 7) << 30);
        assert_eq!(popped.put_weighted(key, (), weight), new.put_weighted(key, (), weight));
        assert!(popped.eviction_order().eq(new.eviction_order()));
    }
}

#[test]
fn after_a_long_refusal_a_put_that_needs_many_evictions_waits_its_turn() {
    let mut cache = GdsfCache::new(20_000);
    cache.extend((0..10_000).map(|key| (key, ())));
    cache.put_with_cost(-1, (), Weight(10_000), Cost(u32::MAX));
    assert!(!cache.put_with_cost(-2, (), Weight(15_000), Cost(100_000)));
    let tries = (1..1000).find(|_| cache.put_with_cost(-3, (), Weight(5000), Cost(100_000)));
    assert_eq!(tries, Some(10_000 / 64));
}

/// Each of these puts raises the floor as much as four billion puts of cost 1 would.
#[test]
fn it_still_tells_weights_apart_after_a_hundred_trillion_requests_and_in_a_larger_budget() {
    let mut cache = GdsfCache::new(1000);
    (0..25_000).for_each(|key| _ = cache.put_with_cost(key, (), Weight(1000), Cost(u32::MAX)));
    cache.pop_candidate();
    let mut keeps_the_lighter = |unit: u64| {
        cache.resize(1000 * unit);
        cache.put_weighted(1, (), Weight(300 * unit));
        cache.put_weighted(2, (), Weight(400 * unit));
        let order = Vec::from_iter(cache.eviction_order().map(|(&key, _)| key));
        cache.retain(|_, ()| false);
        order == [2, 1]
    };
    assert!(keeps_the_lighter(1) && keeps_the_lighter(1 << 40));
}
