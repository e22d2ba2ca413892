//! A trace's hit ratios: at given capacities, as a curve, or at the size that reaches a target.

mod optimum;
mod replay;
mod reuse;
#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};
use grimoire_check::Contender;
use grimoire_check::threads::on_threads;
use grimoire_check::words::{count, plural};

use self::optimum::Future;
use crate::files::ensure_room;
use crate::{Progress, Trace};

/// What a replay takes for each entry, with its growth.
const REPLAY_BYTES: u64 = 160;

/// How large a cache is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Capacity {
    /// The most entries that it holds.
    Entries(u64),
    /// The most that its entries' sizes add up to.
    Bytes(u64),
}

impl Capacity {
    /// The number, and whether it is of bytes.
    fn parts(self) -> (u64, bool) {
        match self {
            Self::Entries(entries) => (entries, false),
            Self::Bytes(bytes) => (bytes, true),
        }
    }
}

/// What happens at one capacity, from an empty cache.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// In entries or in bytes.
    pub capacity: u64,
    /// Whether the capacity is in bytes.
    pub in_bytes: bool,
    /// The reads that were counted.
    pub requests: u64,
    /// The reads that found their key.
    pub hits: u64,
    /// The entries that made room for others.
    pub evictions: u64,
    /// The entries that were not stored.
    pub refusals: u64,
    /// The sizes of all requests, if the trace has sizes.
    pub bytes: Option<u64>,
    /// The sizes of the hits.
    pub hit_bytes: Option<u64>,
    /// The hits of Belady's optimum, after [`Curve::add_headroom`].
    pub optimal_hits: Option<u64>,
    /// The hits of the quick_cache crate, after [`Curve::add_headroom`].
    pub quick_cache_hits: Option<u64>,
}

impl Point {
    fn bound(self) -> Capacity {
        if self.in_bytes {
            Capacity::Bytes(self.capacity)
        } else {
            Capacity::Entries(self.capacity)
        }
    }
}

/// The questions that can be asked of a trace.
pub struct Curve<'a> {
    trace: &'a Trace,
    /// How many requests are played but not counted.
    warm_up: usize,
    progress: Progress<'a>,
}

impl<'a> Curve<'a> {
    /// The first `warm_up` requests are played but not counted. It fails if that leaves none.
    pub fn new(trace: &'a Trace, warm_up: usize, progress: Progress<'a>) -> Result<Self> {
        let requests = trace.requests();
        ensure!(
            warm_up < requests,
            "--warm-up leaves none of the trace's {}",
            plural(requests, "request")
        );
        Ok(Self { trace, warm_up, progress })
    }

    /// Whether there is nothing but reads at one power, so that theory applies.
    fn has_only_plain_reads(&self) -> bool {
        self.trace.is_plain_lru() && self.trace.ops.is_empty()
    }

    /// Replays the trace at each capacity.
    pub fn at(&self, capacities: &[Capacity]) -> Result<Vec<Point>> {
        let has_bytes = capacities.iter().any(|capacity| capacity.parts().1);
        ensure!(
            !has_bytes || self.trace.has_sizes(),
            "a capacity in bytes needs sizes: pass --size COLUMN, or a format that has them"
        );
        self.each(capacities, "replaying", |capacity| {
            replay::ours(self.trace, capacity, self.warm_up)
        })
    }

    /// On all cores if memory allows, and else on one.
    fn each<T: Send>(
        &self,
        capacities: &[Capacity],
        doing: &str,
        work: impl Fn(Capacity) -> T + Sync,
    ) -> Result<Vec<T>> {
        let entries = |capacity: &Capacity| match *capacity {
            Capacity::Entries(entries) => entries.min(self.trace.distinct as u64),
            Capacity::Bytes(_) => self.trace.distinct as u64,
        };
        let one = capacities.iter().map(entries).max().unwrap_or(0) * REPLAY_BYTES;
        let cores =
            std::thread::available_parallelism().map_or(1, usize::from).min(capacities.len());
        let threads =
            if cores > 1 && ensure_room(one * cores as u64, "").is_ok() { cores } else { 1 };
        ensure_room(one, "replaying the trace")?;
        Ok(on_threads(threads, capacities, |&capacity| {
            (self.progress)(&format!("{doing} at capacity {}", count(capacity.parts().0)));
            work(capacity)
        }))
    }

    /// From a cache of one entry to one that holds every key.
    pub fn whole(&self) -> Result<Vec<Point>> {
        let ladder = ladder(self.trace.distinct as u64);
        // Reuse distances tell nothing of bytes.
        if !self.has_only_plain_reads() || self.trace.has_sizes() {
            return self.at(&Vec::from_iter(ladder.into_iter().map(Capacity::Entries)));
        }
        let (hits, requests) = (self.exact()?, (self.trace.len() - self.warm_up) as u64);
        let warm_keys =
            self.trace.keys[..self.warm_up].iter().max().map_or(0, |&last| u64::from(last) + 1);
        let points = ladder.into_iter().map(|capacity| {
            let hits = u64::from(hits[capacity as usize]);
            // Every miss evicts, but for those that fill the cache.
            let evictions = requests - hits - capacity.saturating_sub(warm_keys);
            Point { capacity, requests, hits, evictions, ..Point::default() }
        });
        Ok(points.collect())
    }

    fn exact(&self) -> Result<Vec<u32>> {
        let Trace { keys, distinct, .. } = self.trace;
        ensure_room(8 * *distinct as u64 + keys.len() as u64 / 4, "the trace's curve")?;
        (self.progress)("measuring reuse distances");
        Ok(reuse::hits_by_capacity(keys, *distinct, self.warm_up))
    }

    /// The smallest capacity at which this many hits in a million requests are reached, or else
    /// the point at which every key fits.
    pub fn reaching(&self, per_million: u64) -> Result<Result<Point, Point>> {
        let requests = (self.trace.requests() - self.warm_up) as u64;
        let (wanted, distinct) =
            ((requests * per_million).div_ceil(1_000_000), self.trace.distinct as u64);
        let at = |entries| anyhow::Ok(self.at(&[Capacity::Entries(entries)])?[0]);
        let mut best = if self.has_only_plain_reads() {
            at(distinct
                .min(self.exact()?.partition_point(|&hits| u64::from(hits) < wanted) as u64))?
        } else {
            at(distinct)?
        };
        if best.hits < wanted {
            return Ok(Err(best));
        }
        let mut too_small = if self.has_only_plain_reads() { best.capacity } else { 0 };
        while too_small + 1 < best.capacity {
            match at(too_small.midpoint(best.capacity))? {
                point if point.hits >= wanted => best = point,
                point => too_small = point.capacity,
            }
        }
        Ok(Ok(best))
    }

    /// The hits of a plain contender, or `None` if it cannot play the trace at this capacity.
    #[doc(hidden)]
    pub fn hits_of(&self, contender: &Contender, point: &Point) -> Option<u64> {
        let least = contender.dialect().least_capacity();
        let can_play =
            self.trace.is_plain_lru() && !point.in_bytes && point.capacity >= least as u64;
        (self.progress)(&format!(
            "replaying {} at capacity {}",
            contender.name(),
            count(point.capacity)
        ));
        let capacity = (point.capacity as usize).min(self.trace.ample_capacity().max(least));
        can_play.then(|| replay::plain_hits(self.trace, contender, capacity, self.warm_up))
    }

    /// Adds what quick_cache gets and the optimum, where they can play the trace.
    pub fn add_headroom(&self, points: &mut [Point]) -> Result<()> {
        if !self.trace.is_plain_lru() {
            return Ok(());
        }
        let Trace { keys, distinct, .. } = self.trace;
        let has_optimum = self.has_only_plain_reads() && points.iter().any(|point| !point.in_bytes);
        ensure_room(4 * (keys.len() + distinct) as u64 * u64::from(has_optimum), "the optimum")?;
        let future = has_optimum.then(|| Future::of(keys, *distinct));
        // Where every key fits, no policy has a choice to make.
        let (open, settled): (Vec<_>, Vec<_>) = points
            .iter_mut()
            .partition(|point| point.in_bytes || (1..*distinct as u64).contains(&point.capacity));
        for point in settled {
            (point.optimal_hits, point.quick_cache_hits) =
                (has_optimum.then_some(point.hits), Some(point.hits));
        }
        let capacities: Vec<Capacity> = open.iter().map(|point| point.bound()).collect();
        let others = self.each(&capacities, "finding the headroom", |capacity| {
            let (limit, in_bytes) = capacity.parts();
            let optimal =
                future.as_ref().filter(|_| !in_bytes).map(|it| it.hits(limit, self.warm_up));
            (optimal, Some(replay::quick_cache_hits(self.trace, capacity, self.warm_up)))
        })?;
        for (point, hits) in open.into_iter().zip(others) {
            (point.optimal_hits, point.quick_cache_hits) = hits;
        }
        Ok(())
    }
}

/// Round capacities up to `distinct`: three in each of the top three decades, one in the others.
fn ladder(distinct: u64) -> Vec<u64> {
    let decades =
        std::iter::successors(Some(1), |decade| Some(decade * 10).filter(|&next| next < distinct));
    let steps =
        decades.flat_map(|decade| [decade, 2 * decade, 5 * decade].map(|n| (n, n == decade)));
    let steps = steps.filter(|&(n, is_decade)| n < distinct && (is_decade || n >= distinct / 1000));
    steps.map(|(n, _)| n).chain([distinct]).collect()
}
