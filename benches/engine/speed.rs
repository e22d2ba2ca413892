//! `Tournament` and `Cache` against the published crates.

use std::hash::{BuildHasher, Hash};

use grimoire_check::roster::{RECOMMENDED, roster};
use grimoire_check::script::Call;
use grimoire_check::words::count;
use grimoire_lab::LabHasher;
use grimoire_lab::bench_support::*;
use indicatif::ProgressBar;

use crate::SETTINGS;

const CAPACITIES: [usize; 6] = [20, 1000, 15_000, 65_536, 200_000, 500_000];
const PLAIN: [Recipe; 3] = [Recipe::Hits, Recipe::Zipf, Recipe::Scan];

pub fn report() {
    let (plain, ranked) = (tournament(&PLAIN), tournament(&[Recipe::Levels, Recipe::Distinct]));
    let numbers = cache(&PLAIN, &CAPACITIES, on_keys(), |name| LabHasher::default().hash_one(name));
    let urls = cache(&PLAIN, &CAPACITIES, on_keys(), |name| {
        format!("https://example.com/assets/images/{name}.png")
    });
    let races = [
        ("Tournament", &plain, &["schnellru", "lru", "hashlink"][..]),
        ("Tournament", &ranked, &["priority-queue"]),
        ("Cache, u64 keys", &numbers, &["schnellru", "lru", "hashlink"]),
        ("Cache, URLs", &urls, &["schnellru", "lru", "hashlink"]),
    ];
    let (mut means, mut cells) = (Vec::new(), Vec::new());
    for (ours, study, rivals) in races {
        let scales = Scales::new(study, Goal::Throughput);
        for rival in rivals {
            let lead = scales.overall(rival, &study.twin_of).expect("both ran");
            let interval = format!("{:.2} to {:.2}", lead.low, lead.high);
            means.push(vec![
                ours.to_owned(),
                rival.to_string(),
                format!("{:.2}", lead.value),
                interval,
            ]);
        }
        for workload in &study.workloads {
            let leads = study.cells_of(&workload.name).into_iter().map(|cell| {
                let lead = |rival: &&str| scales.over(&[cell], rival, &study.twin_of, RISK);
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
    Described::new(&recipe.name(), recipe.about())
}

fn tournament(recipes: &[Recipe]) -> Study {
    let ours = Vec::from_iter(roster().into_iter().filter(|it| it.name() == RECOMMENDED));
    let workloads =
        Vec::from_iter(recipes.iter().map(|&it| (described(it), Workload::Generated(it))));
    let trial = grimoire_trial(&ours, &workloads, &CAPACITIES, SETTINGS);
    trial.run(SETTINGS, &ProgressBar::hidden()).expect("all agree")
}

/// A recipe's requests, on other keys.
struct Rekeyed<K>(Stream, fn(&str) -> K);

impl<K> Feed<(Op, K)> for Rekeyed<K> {
    fn next_batch(&mut self, steps: usize) -> Vec<(Op, K)> {
        let mut calls = self.0.next_batch(steps);
        // A miss is a cast and then a prepare, and a cache on keys makes the second by itself.
        calls.dedup_by(|next, cast| {
            matches!(next, Call::Prepare { .. }) && next.name() == cast.name()
        });
        calls.iter().filter_map(|call| Some((Op::Read, self.1(call.name()?)))).collect()
    }
}

/// The first of the field runs twice.
pub fn cache<K: Hash + Eq + Clone + 'static>(
    recipes: &[Recipe],
    capacities: &[usize],
    field: Vec<Entrant<(Op, K)>>,
    key: fn(&str) -> K,
) -> Study {
    let mut trial = Trial::new(&field, 0, recipes.iter().copied().map(described).collect());
    for (&recipe, &capacity) in
        recipes.iter().flat_map(|it| capacities.iter().map(move |n| (it, n)))
    {
        let workload = Workload::Generated(recipe);
        let schedule = schedule(workload.warm_up_steps(capacity), None, capacity, SETTINGS);
        let feed = Box::new(move |instance| -> Box<dyn Feed<_>> {
            Box::new(Rekeyed(workload.stream(capacity, instance), key))
        });
        trial.add(
            &recipe.name(),
            capacity as u64,
            Course { field: field.clone(), schedule, feed, spells: capacity },
        );
    }
    trial.run(SETTINGS, &ProgressBar::hidden()).expect("all agree")
}
