//! `Tournament` and `Cache` against the published crates.

use std::hash::{BuildHasher, Hash};

use grimoire_check::player::Access;
use grimoire_check::roster::{Role, roster};
use grimoire_check::script::Call;
use grimoire_check::words::count;
use grimoire_lab::LabHasher;
use grimoire_lab::internals::*;

use crate::SETTINGS;

const CAPACITIES: [usize; 6] = [20, 1000, 15_000, 65_536, 200_000, 500_000];
const PLAIN: [Recipe; 3] = [Recipe::Hits, Recipe::Zipf, Recipe::Scan];

pub fn report() {
    let (plain, ranked) = (tournament(&PLAIN), tournament(&[Recipe::Levels, Recipe::Distinct]));
    let numbers = cache(
        &PLAIN,
        &CAPACITIES,
        Vec::from_iter(candidates::<String>(false).iter().map(|it| Entrant::from(&it.played))),
        |name| LabHasher::default().hash_one(name),
    );
    let urls = cache(
        &PLAIN,
        &CAPACITIES,
        candidates(false).into_iter().flat_map(|it| it.on_texts).collect(),
        |name| format!("https://example.com/assets/images/{name}.png"),
    );
    let races = [
        ("Tournament", &plain, &["schnellru", "lru", "hashlink"][..]),
        ("Tournament", &ranked, &["priority-queue"]),
        ("Cache, u64 keys", &numbers, &["schnellru", "lru", "hashlink"]),
        ("Cache, URLs", &urls, &["schnellru", "lru", "hashlink"]),
    ];
    let (mut means, mut cells) = (Vec::new(), Vec::new());
    for (ours, benchmark, rivals) in races {
        let ratios = Ratios { benchmark, goal: Goal::Throughput };
        for rival in rivals {
            let lead = ratios.overall(rival, &benchmark.twin_of).expect("both ran");
            let interval = format!("{:.2} to {:.2}", lead.low, lead.high);
            means.push(vec![
                ours.to_owned(),
                rival.to_string(),
                format!("{:.2}", lead.value),
                interval,
            ]);
        }
        for workload in &benchmark.workloads {
            let leads = benchmark.cells_of(&workload.name).into_iter().map(|cell| {
                let lead = |rival: &&str| ratios.over(&[cell], rival, &benchmark.twin_of, RISK);
                let least = rivals.iter().filter_map(lead).map(|lead| lead.value).reduce(f64::min);
                format!("{:.2}", least.expect("a rival ran"))
            });
            cells.push([ours.to_owned(), workload.name.clone()].into_iter().chain(leads).collect());
        }
    }
    println!("{}", Grid::new(["ours", "against", "as fast", "interval"], means).markdown());
    let header = ["against the cell's best crate", "workload"].map(String::from);
    println!("{}", Grid::new(header.into_iter().chain(CAPACITIES.map(count)), cells).markdown());
}

fn described(recipe: Recipe) -> Described {
    Described::new(&recipe.to_string(), recipe.about())
}

fn tournament(recipes: &[Recipe]) -> Benchmark {
    let ours = Vec::from_iter(roster().into_iter().filter(|it| it.role() == Role::Recommended));
    let workloads =
        Vec::from_iter(recipes.iter().map(|&it| (described(it), Workload::Generated(it))));
    grimoire_benchmark(&ours, &workloads, &CAPACITIES, SETTINGS).expect("all agree")
}

/// A recipe's requests, on other keys.
struct Rekeyed<K>(Stream, fn(&str) -> K);

impl<K> Feed<Access<K>> for Rekeyed<K> {
    fn next_batch(&mut self, steps: usize) -> Vec<Access<K>> {
        let mut calls = self.0.next_batch(steps);
        // A miss is a cast and then a prepare, and a cache on keys makes the second by itself.
        calls.dedup_by(|next, cast| {
            matches!(next, Call::Prepare { .. }) && next.name() == cast.name()
        });
        calls.iter().filter_map(|call| Some(Access::read(self.1(call.name()?)))).collect()
    }
}

/// The first of the field runs twice.
pub fn cache<K: Hash + Eq + Clone + 'static>(
    recipes: &[Recipe],
    capacities: &[usize],
    field: Vec<Entrant<Access<K>>>,
    key: fn(&str) -> K,
) -> Benchmark {
    let mut runner = Runner::new(&field, 0, recipes.iter().copied().map(described).collect());
    for (&recipe, &capacity) in
        recipes.iter().flat_map(|it| capacities.iter().map(move |n| (it, n)))
    {
        let workload = Workload::Generated(recipe);
        let schedule = schedule(workload.warm_up_steps(capacity), None, capacity, SETTINGS);
        let feed = Box::new(move |instance| -> Box<dyn Feed<_>> {
            Box::new(Rekeyed(workload.stream(capacity, instance), key))
        });
        runner.add(
            &recipe.to_string(),
            capacity as u64,
            CellPlan { field: field.clone(), schedule, feed, spells: capacity },
        );
    }
    runner.run(SETTINGS).expect("all agree")
}
