//! The race of plain caches on generated work.

use std::collections::BTreeMap;

use grimoire_check::internals::Access;
use indexmap::IndexSet;

use super::counter::Counter;
use super::timing::{sizes, time};
use super::work::Work;
use crate::caches::Entry;
use crate::race::Settings;
use crate::race::keys::Course;
use crate::results::{Point, Race};

/// The verdict is for the last of the workloads.
pub fn race<'a>(
    Work { workloads, capacities, .. }: &Work,
    candidates: &[Entry],
    threads: Option<usize>,
    settings: impl Fn() -> Settings<'a>,
) -> Result<Race, String> {
    let Settings { seed, progress, .. } = settings();
    let (mut courses, mut points) = (Vec::new(), Vec::new());
    let cells =
        workloads.iter().flat_map(|it| capacities.iter().map(move |&capacity| (it, capacity)));
    for ((described, workload), capacity) in cells {
        let keys = workload.stream(capacity, seed).next_keys(8 * capacity + 20_000);
        let mut numbers = IndexSet::<_>::new();
        let numbered =
            Vec::from_iter(keys.iter().map(|key| Access::read(numbers.insert_full(key).0 as u64)));
        let (warm_up, accesses) = numbered.split_at(workload.warm_up_steps(capacity));
        let requests = accesses.len() as u64;
        let point = &Point { capacity: capacity as u64, requests, ..Point::default() };
        let counter = Counter { warm_up, accesses, candidates, point, progress };
        points.push(Point { hits: counter.hits_of_lru()?.unwrap_or(0), ..counter.count(threads)? });

        let is_last = points.len() == workloads.len() * capacities.len();
        let sizes = sizes(&[(capacity as u64, capacity)], threads, is_last);
        let accesses = keys.into_iter().map(Access::read).collect();
        courses.push(Course { workload: described.clone(), accesses, sizes });
    }
    let mut race = time(courses, candidates, false, usize::MAX, &BTreeMap::new(), settings())?;
    let cells = race.cells.iter_mut().filter(|cell| cell.threads == threads);
    cells.zip(points).for_each(|(cell, point)| cell.replay = Some(point));
    Ok(race)
}
