//! Counts the hits of plain caches on a list of accesses, on one thread or on several.

use grimoire_check::internals::{Access, catching_panics};
use grimoire_common::threads::on_all_cores;
use grimoire_common::words::count;
use grimoire_trace::Progress;

use crate::caches::Entry;
use crate::race::keys::{hits_alone, hits_on_threads};
use crate::results::Point;

/// The hits are counted in this many plays, or in two of a list that is longer than this.
const PLAYS: u64 = 5;
const LONG: usize = 2_000_000;

/// Each play starts from an empty cache.
pub struct Counter<'a> {
    /// Played first, and not counted.
    pub warm_up: &'a [Access<u64>],
    pub accesses: &'a [Access<u64>],
    pub candidates: &'a [Entry],
    pub point: &'a Point,
    pub progress: Progress<'a>,
}

impl Counter<'_> {
    pub fn hits_of_lru(&self) -> Result<Option<u64>, String> {
        let lru = self.candidates.iter().find(|it| it.contender.model.keeps_lru_order);
        lru.map(|lru| self.hits(lru, None, 0)).transpose()
    }

    /// The point, with the hits of each candidate.
    pub fn count(&self, threads: Option<usize>) -> Result<Point, String> {
        let plays = if self.accesses.len() > LONG { 2 } else { PLAYS };
        let hits_are_from_threads = threads.is_some();
        let mut point = Point { hits_are_from_threads, sample: None, ..self.point.clone() };
        for candidate in self.candidates {
            let play = |&seed: &u64| self.hits(candidate, threads, seed);
            let hits = match threads {
                Some(_) => Vec::from_iter((0..plays).map(|seed| play(&seed))),
                None if candidate.contender.model.keeps_lru_order => vec![play(&0)],
                None => on_all_cores(&Vec::from_iter(0..plays), play),
            };
            let hits = hits.into_iter().collect::<Result<_, _>>()?;
            point.hits_by_seed.insert(candidate.name().to_owned(), hits);
        }
        Ok(point)
    }

    fn hits(&self, entry: &Entry, threads: Option<usize>, seed: u64) -> Result<u64, String> {
        let (name, &Point { capacity, in_bytes, requests, .. }) = (entry.name(), self.point);
        let capacity = self.point.own_capacities.get(name).copied().unwrap_or(capacity);
        (self.progress)(&format!("counting the hits of {name} at capacity {}", count(capacity)));
        let way = &entry.on_keys(in_bytes).expect("a candidate takes the unit").numbers;
        // A user's cache may allocate ahead, and the work could never fill more than this.
        let ample =
            if in_bytes { usize::MAX } else { 16 * self.accesses.len() + entry.least_capacity() };
        let capacity = ample.min(capacity.try_into().unwrap_or(usize::MAX));
        let parts = [self.warm_up, self.accesses];
        let hits = catching_panics(|| match threads.zip(way.handles.as_ref()) {
            Some((threads, start)) => {
                let mut handles = start(capacity, threads);
                parts.map(|part| hits_on_threads(&mut handles, part, seed))
            }
            None => {
                let mut play = (way.start)(capacity);
                parts.map(|part| hits_alone(&mut play, part, seed))
            }
        });
        // A lookup that only renews an entry is no request.
        hits.map(|[_, hits]| hits.min(requests))
            .map_err(|how| format!("{name} broke while its hits were counted: {how}"))
    }
}
