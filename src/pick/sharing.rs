//! The race of caches that threads share, on a log or on generated work.

use std::collections::BTreeMap;

use compact_str::CompactString;
use grimoire_check::internals::{Access, Act, catching_panics};
use grimoire_common::words::count;
use indexmap::IndexSet;

use super::timing::time;
use crate::caches::Entry;
use crate::race::Settings;
use crate::race::keys::{Course, Size, hits_on_threads};
use crate::results::{Described, Point, Race};
use crate::workload::Workload;

/// The hits are counted in this many plays, or in two of a log that is longer than this.
const PLAYS: u64 = 5;
const LONG: usize = 2_000_000;
/// A longer log is not played whole on threads.
pub const MOST_EVENTS: usize = 10_000_000;
/// Up to this many threads, every number of them is raced.
const FEW_THREADS: usize = 8;

/// Each capacity on all the threads. The last, which the verdict is for, is raced on fewer too.
pub fn sizes(capacities: &[(u64, usize)], threads: usize, has_the_verdict: bool) -> Vec<Size> {
    let on = |&(capacity, entries), threads| Size { capacity, entries, threads: Some(threads) };
    let (last, others) = capacities.split_last().expect("there is a capacity");
    let fewer = (1..threads)
        .filter(|it| has_the_verdict && (threads <= FEW_THREADS || it.is_power_of_two()));
    let at_the_last = fewer.chain([threads]).map(|threads| on(last, threads));
    others.iter().map(|size| on(size, threads)).chain(at_the_last).collect()
}

/// The verdict is for the last of the workloads.
pub fn on_generated_work(
    workloads: &[(Described, Workload)],
    capacities: &[usize],
    candidates: &[Entry],
    threads: usize,
    settings: Settings<'_>,
) -> Result<Race, String> {
    let (mut courses, mut points) = (Vec::new(), Vec::new());
    let cells =
        workloads.iter().flat_map(|it| capacities.iter().map(move |&capacity| (it, capacity)));
    for ((described, workload), capacity) in cells {
        let accesses = requests(workload, capacity, settings.seed);
        let mut numbers = IndexSet::<_>::new();
        let numbered =
            accesses.iter().map(|it| Access::read(numbers.insert_full(&it.key).0 as u64));
        let (numbered, requests) = (Vec::from_iter(numbered), accesses.len() as u64);
        let point = Point { capacity: capacity as u64, requests, ..Point::default() };
        let counter = Counter { accesses: &numbered, candidates, point: &point, settings };
        points.push(Point {
            hits: counter.hits_of_lru()?.unwrap_or(0),
            ..counter.on_threads(threads)?
        });

        let is_last = points.len() == workloads.len() * capacities.len();
        let sizes = sizes(&[(capacity as u64, capacity)], threads, is_last);
        courses.push(Course { workload: described.clone(), accesses, sizes });
    }
    let mut race = time(courses, candidates, false, usize::MAX, &BTreeMap::new(), settings)?;
    let cells = race.cells.iter_mut().filter(|cell| cell.threads == Some(threads));
    cells.zip(points).for_each(|(cell, point)| cell.replay = Some(point));
    Ok(race)
}

/// A request for each step of the workload. There are enough that most of them find the cache full.
fn requests(workload: &Workload, capacity: usize, seed: u64) -> Vec<Access<CompactString>> {
    let mut calls = workload.stream(capacity, seed).next_batch(8 * capacity + 20_000);
    // The stream stores after a miss of its own cache, and a request does that for any.
    calls.dedup_by(|next, first| {
        (first.verb.act, next.verb.act) == (Act::Fetch, Act::Store) && first.key == next.key
    });
    calls[1..].iter().map(|call| Access::read(call.key.name().clone())).collect()
}

/// The point with the hits that the threads get on the whole log. `None` if the log has expiry or other
/// rules that only a replay on one thread follows: an LRU cache then gets other hits than the point's.
pub fn on_the_log(
    accesses: &[Access<u64>],
    point: &Point,
    candidates: &[Entry],
    threads: usize,
    settings: Settings<'_>,
) -> Result<Option<Point>, String> {
    let counter = Counter { accesses, candidates, point, settings };
    let is_plain = counter.hits_of_lru()? == Some(point.hits);
    is_plain.then(|| counter.on_threads(threads)).transpose()
}

/// Counts the hits from an empty cache.
struct Counter<'a> {
    accesses: &'a [Access<u64>],
    candidates: &'a [Entry],
    point: &'a Point,
    settings: Settings<'a>,
}

impl Counter<'_> {
    fn hits_of_lru(&self) -> Result<Option<u64>, String> {
        let lru = self.candidates.iter().find(|it| it.contender.model.keeps_lru_order);
        lru.map(|lru| self.hits(lru, 1, 0)).transpose()
    }

    fn on_threads(&self, threads: usize) -> Result<Point, String> {
        let plays = if self.accesses.len() > LONG { 2 } else { PLAYS };
        let mut point = Point { hits_are_from_threads: true, sample: None, ..self.point.clone() };
        for candidate in self.candidates {
            let hits = (0..plays).map(|seed| self.hits(candidate, threads, seed));
            point.hits_by_seed.insert(candidate.name().to_owned(), hits.collect::<Result<_, _>>()?);
        }
        Ok(point)
    }

    fn hits(&self, entry: &Entry, threads: usize, seed: u64) -> Result<u64, String> {
        let (name, &Point { capacity, in_bytes, requests, .. }) = (entry.name(), self.point);
        let capacity = self.point.own_capacities.get(name).copied().unwrap_or(capacity);
        (self.settings.progress)(&format!(
            "counting the hits of {name} at capacity {}",
            count(capacity)
        ));
        let way = entry.on_keys(in_bytes).and_then(|way| way.numbers.handles.as_ref());
        // A user's cache may allocate ahead, and the work could never fill more than this.
        let ample =
            if in_bytes { usize::MAX } else { 16 * self.accesses.len() + entry.least_capacity() };
        let start = way.expect("a candidate can be shared");
        let handles = || start(ample.min(capacity.try_into().unwrap_or(usize::MAX)), threads);
        let hits = catching_panics(|| hits_on_threads(handles(), self.accesses, seed));
        // A lookup that only renews an entry is no request.
        hits.map(|hits| hits.min(requests)).map_err(|how| format!("{name} broke on threads: {how}"))
    }
}
