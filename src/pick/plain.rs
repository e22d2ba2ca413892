//! The part of `pick` that measures plain (key-value) caches. Each cache is replayed on the whole log or
//! workload for its hits and memory, and is then timed on a sample.

use std::collections::BTreeMap;
use std::sync::Arc;

use grimoire_common::threads::on_all_cores;
use grimoire_trace::{Progress, Trace};

use super::question::stored;
use super::recording::Recording;
use super::work::Cells;
use crate::caches::Entry;
use crate::race::Settings;
use crate::race::keys::{self, ReplayedCell};
use crate::replay::{Outcome, Replays, Traffic};
use crate::results::{Point, Race, Served};
use crate::verdict::choice::{ALIKE, Choice};

/// How many events one cache may replay in a search for a capacity: in a full run, and with `--quick`.
const EFFORT: (usize, usize) = (40_000_000, 10_000_000);
/// The most replays of one cache at one capacity: without a target, and with a target.
const MAX_REPLAYS: (usize, usize) = (5, 15);
/// The chart also shows these multiples of the verdict's capacity, as many as the effort allows.
const OTHER_SIZES: [f64; 6] = [0.5, 2.0, 0.25, 0.0625, 4.0, 16.0];
/// A cache that threads can share takes about this many times as long to replay.
const COST_OF_SHARING: usize = 4;

type ByName<T> = BTreeMap<String, T>;

pub(super) struct Plain<'a> {
    pub candidates: &'a [Entry],
    pub threads: Option<usize>,
    pub quick: bool,
    pub progress: Progress<'a>,
}

impl<'a> Plain<'a> {
    fn traffic(&self, trace: &Arc<Trace>, max_size: Option<u64>) -> Arc<Traffic> {
        Arc::new(Traffic { threads: self.threads, ..Traffic::new(trace, max_size) })
    }

    fn replays(&self, traffic: &'a Arc<Traffic>, point: &Point, max_replays: usize) -> Replays<'a> {
        let effort = if self.quick { EFFORT.1 } else { EFFORT.0 };
        let plays = (effort / 10 / traffic.events()).clamp(1, max_replays);
        let Point { in_bytes, requests, .. } = *point;
        Replays { traffic, in_bytes, requests, plays, effort, progress: self.progress }
    }

    pub fn generated(&self, cells: &Cells, seed: u64) -> Outcome<Vec<ReplayedCell>> {
        let mut replayed = Vec::new();
        for (described, workload) in &cells.workloads {
            for &entries in &cells.capacities {
                let keys = workload.stream(entries, seed).next_keys(8 * entries + 20_000);
                let trace = Arc::new(Trace::of_reads(keys.iter().map(|key| key.as_bytes())));
                let whole = self.traffic(&trace, None);
                let requests = (keys.len() - workload.warm_up_steps(entries)) as u64;
                let mut point = Point { capacity: entries as u64, requests, ..Point::default() };
                point.candidates = self.within(&whole, &point)?;
                let lru = self.candidates.iter().find(|it| it.is_lru());
                let lru = lru.and_then(|it| point.candidates.get(it.name()));
                point.hits = lru.map_or(0, Served::fewest_hits);
                let (workload, timed) = (described.clone(), Arc::clone(&whole));
                replayed.push(ReplayedCell { workload, whole, timed, point, entries });
            }
        }
        Ok(replayed)
    }

    pub fn on_a_log(&self, log: &Recording) -> Outcome<Vec<ReplayedCell>> {
        let traffic = |trace| self.traffic(trace, log.question.max_size);
        let traffics = [&log.trace, &log.timed].map(traffic);
        let least = self.candidates.iter().map(Entry::least_capacity).max().unwrap_or(0) as u64;
        let cell = |of_lru: &grimoire_trace::Point| {
            let ([whole, timed], mut point) = (traffics.clone(), stored(of_lru));
            point.candidates = match log.question.target {
                Some(target) => self.reaching(&whole, &point, target),
                None => self.within(&whole, &point),
            }?;
            let entries = timed.keys.len().min(of_lru.peak_entries as usize);
            Ok(ReplayedCell { workload: log.described.clone(), whole, timed, point, entries })
        };
        log.points.iter().filter(|point| point.capacity >= least).map(cell).collect()
    }

    /// Times the candidates. The verdict is for the last cell, so only that cell stores each module's
    /// text.
    pub fn race(&self, mut replayed: Vec<ReplayedCell>, settings: Settings<'_>) -> Outcome<Race> {
        let ReplayedCell { whole, point, .. } = replayed.last_mut().expect("there is a capacity");
        if point.candidates.values().all(|served| served.falls_short) {
            return Err(
                "no candidate cache reaches the target hit ratio or stays within the capacity"
                    .to_owned(),
            );
        }
        for entry in self.candidates {
            let Some(served) = point.candidates.get_mut(entry.name()) else { continue };
            let module = whole.module(entry, served.capacity, point.in_bytes).zip(entry.package());
            served.module = module.map(|(module, package)| module.text(&package));
        }
        keys::run(self.candidates, replayed, settings)
    }

    /// Replays each candidate at the point's capacity, and leaves out those that cannot be kept within it.
    fn within(&self, traffic: &Arc<Traffic>, point: &Point) -> Outcome<ByName<Served>> {
        let replays = self.replays(traffic, point, MAX_REPLAYS.0);
        // Start with the last caches of the registry, which take longest to replay.
        let served = on_all_cores(&Vec::from_iter(self.candidates.iter().rev()), |entry| {
            Ok(replays.within(entry, point.capacity)?.map(|it| (entry.name().to_owned(), it)))
        });
        served.into_iter().filter_map(Result::transpose).collect()
    }

    /// Finds the capacity at which each candidate reaches the target. LRU caches reach it at the `point`.
    /// The search for each other cache starts from the best capacity so far.
    fn reaching(&self, log: &Arc<Traffic>, point: &Point, target: u64) -> Outcome<ByName<Served>> {
        let replays = self.replays(log, point, MAX_REPLAYS.1);
        let wanted = point.requests.saturating_mul(target).div_ceil(1_000_000);
        let sized = |entry: &Entry, leader: Option<&Served>| -> Outcome<_> {
            let guess = leader.map_or(point.capacity, |it| it.capacity);
            let memory = leader.and_then(|it| it.memory_bytes);
            let memory = memory.map_or(u64::MAX, |it| (ALIKE * it as f64) as u64);
            Ok((entry.name().to_owned(), replays.reaching(entry, wanted, guess, memory)?))
        };
        let (lru, others): (Vec<_>, Vec<_>) = self.candidates.iter().partition(|it| it.is_lru());
        let all = on_all_cores(&lru, |entry| sized(entry, None));
        let mut all = all.into_iter().collect::<Outcome<ByName<_>>>()?;
        for entry in others {
            let leader = all.values().filter(|it| !it.falls_short).min_by_key(|it| it.memory_bytes);
            all.extend([sized(entry, leader)?]);
        }
        Ok(all)
    }

    /// Replays at more capacities, for the chart. The winner goes first, then one LRU cache, then the other
    /// policies, until the effort is spent.
    pub fn other_sizes(&self, log: &Arc<Traffic>, choice: &Choice) -> Outcome<ByName<Vec<Served>>> {
        let replays = self.replays(log, choice.point, 1);
        let entry = |name| self.candidates.iter().find(|it| it.name() == name).expect("it raced");
        let shown = choice.candidates.iter().map(|it| (entry(it.contender), it.served.capacity));
        let mut shown = Vec::from_iter(shown);
        shown[1..].sort_by_key(|(entry, _)| !entry.is_lru());
        shown.dedup_by(|(one, _), (other, _)| one.is_lru() && other.is_lru());
        let mut effort = 2 * replays.effort;
        let lines = Vec::from_iter(shown.into_iter().map(|(entry, capacity)| {
            let cost = log.events() * if entry.is_shared() { COST_OF_SHARING } else { 1 };
            let factors = &OTHER_SIZES[..OTHER_SIZES.len().min(effort / cost)];
            effort -= factors.len() * cost;
            (entry, factors.iter().map(move |factor| (capacity as f64 * factor) as u64))
        }));
        let lines = on_all_cores(&lines, |(entry, capacities)| {
            let capacities = capacities.clone().filter(|&it| it >= entry.least_capacity() as u64);
            let line = capacities.filter(|&it| it > 0).map(|capacity| replays.at(entry, capacity));
            Ok((entry.name().to_owned(), line.collect::<Outcome<_>>()?))
        });
        lines.into_iter().collect()
    }
}
