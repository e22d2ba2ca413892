//! Compares the throughput of our general-purpose caches with that of published crates.

use std::hash::BuildHasher;

use compact_str::{CompactString, format_compact};
use grimoire_check::internals::{Access, serve};
use grimoire_lab::LabHasher;
use grimoire_lab::internals::*;

use crate::SETTINGS;

const CAPACITIES: [usize; 6] = [20, 1000, 15_000, 65_536, 200_000, 500_000];
const PLAIN: [Recipe; 4] = [Recipe::Ninety, Recipe::Hits, Recipe::Zipf, Recipe::Scan];
const LRU_CRATES: &[&str] = &["schnellru", "lru", "hashlink"];
/// Under a budget in bytes, an entry weighs from 1 to twice this.
const MEAN_SIZE: u64 = 500;

/// Prints one row for each of our caches and each workload, with the mean over all capacities.
pub fn report() {
    let weighted = vec![
        entrant::<_, ours::WeightedCache<_, BySize>>("WeightedCache", true),
        entrant::<_, Clru<_, BySize>>("clru", true),
        entrant::<_, QuickCache<_, BySize>>("quick_cache", false),
        entrant::<_, ours::GdsfCache<_, BySize>>("GdsfCache", false),
        entrant::<_, ours::LearningCache<_, BySize>>("LearningCache", false),
    ];
    let weighted = cache(weighted, MEAN_SIZE, sized);
    let table = [
        rows("Cache, u64 keys", &cache(lru_caches(), 1, number), LRU_CRATES),
        rows("Cache, URLs", &cache(lru_caches(), 1, url), LRU_CRATES),
        rows("LearningCache, u64 keys", &cache(learning(), 1, number), &["quick_cache"]),
        rows("LearningCache, URLs", &cache(learning(), 1, url), &["quick_cache"]),
        rows("WeightedCache", &weighted, &["clru", "quick_cache", "GdsfCache", "LearningCache"]),
    ]
    .concat();
    println!("{}", Grid::new(["our cache", "workload", "times as fast as"], table).markdown());
}

fn rows(ours: &str, race: &Race, rivals: &[&str]) -> Vec<Vec<String>> {
    let ratios = Ratios { race, goal: Goal::Throughput };
    let row = |Described { name, .. }: &Described| {
        let lead = |rival| ratios.over(&race.cells_of(name), rival, &race.twin_of, RISK);
        let leads =
            rivals.iter().map(|it| format!("{it} {:.2}", lead(it).expect("both ran").value));
        vec![ours.to_owned(), name.clone(), Vec::from_iter(leads).join(", ")]
    };
    race.workloads.iter().map(row).collect()
}

fn number(name: &str) -> Access<u64> {
    Access::read(LabHasher::default().hash_one(name))
}

fn sized(name: &str) -> Access<u64> {
    let access = number(name);
    Access { size: 1 + access.key % (2 * MEAN_SIZE), ..access }
}

fn url(name: &str) -> Access<CompactString> {
    Access::read(format_compact!("https://example.com/assets/images/{name}.png"))
}

fn entrant<K: Key, C: Keyed<K>>(name: &str, is_lru: bool) -> Entrant<Access<K>> {
    let entrant = Entrant::new(Described::new(name, ""), |capacity| {
        let mut cache = C::with_capacity(capacity);
        move |accesses: &[Access<K>]| {
            serve(&mut cache, accesses, C::fetch, C::store, |cache, key| _ = cache.take(key))
        }
    });
    Entrant { must_agree: is_lru, ..entrant }
}

fn lru_caches<K: Key>() -> Vec<Entrant<Access<K>>> {
    vec![
        entrant::<K, ours::Cache<K>>("Cache", true),
        entrant::<K, Lru<K>>("lru", true),
        entrant::<K, Schnellru<K>>("schnellru", true),
        entrant::<K, Hashlink<K>>("hashlink", true),
    ]
}

fn learning<K: Key>() -> Vec<Entrant<Access<K>>> {
    vec![
        entrant::<K, ours::LearningCache<K>>("LearningCache", false),
        entrant::<K, QuickCache<K>>("quick_cache", false),
    ]
}

/// The requests of a generated workload, with each name converted to another type of key.
struct Rekeyed<K>(Stream, fn(&str) -> Access<K>);

impl<K> Feed<Access<K>> for Rekeyed<K> {
    fn next_batch(&mut self, steps: usize) -> Vec<Access<K>> {
        self.0.next_keys(steps).iter().map(|name| self.1(name)).collect()
    }
}

/// Times all the caches in `field`. The first cache is timed twice, to measure the noise. Each cache's
/// capacity is `per_entry` times the workload's capacity in entries.
fn cache<K: Clone + Send + Sync + 'static>(
    field: Vec<Entrant<Access<K>>>,
    per_entry: u64,
    access: fn(&str) -> Access<K>,
) -> Race {
    let mut runner = Runner::new(RaceName::Keys, &field, 0, PLAIN.map(Recipe::described).into());
    for (recipe, capacity) in PLAIN.into_iter().flat_map(|it| CAPACITIES.map(|n| (it, n))) {
        let workload = Workload::Generated(recipe);
        let schedule = schedule(workload.warm_up_steps(capacity), None, capacity, SETTINGS);
        let feed = Box::new(move |instance| -> Box<dyn Feed<_>> {
            Box::new(Rekeyed(workload.stream(capacity, instance), access))
        });
        let plan = CellPlan { field: field.clone(), schedule, feed, entries: capacity };
        runner.add(&recipe.to_string(), per_entry * capacity as u64, plan);
    }
    runner.run(SETTINGS).expect("all agree")
}
