//! `Curve`: replays a trace at given capacities, or at a range of capacities, to get its hit ratios.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, bail, ensure};
use foldhash::fast::FixedState;
use grimoire_cache::WeightedCache;
use grimoire_common::threads::on_threads;
use grimoire_common::words::{count, plural};

use super::links::Links;
use super::lru::Lru;
use super::point::{Point, Rules};
use super::redis_lru::RedisLru;
use super::replay::run;
use super::size_range::SizeRange;
use super::sweep::sweep;
use super::warming::Warming;
use crate::event::{Event, Op};
use crate::files::ensure_room;
use crate::options::{Capacity, Server};
use crate::progress::Progress;
use crate::trace::Trace;

/// A replay's memory for each cached entry, allowing for growth, and at most for each key in the trace.
const REPLAY_BYTES: u64 = 130;
const REPLAY_KEY_BYTES: u64 = 41;
/// With this few keys, Redis's random sampling would make the result noisy, so exact LRU is used.
const FEW_KEYS: usize = 64;
pub(super) const NO_SIZES: &str = "needs sizes: pass --size COLUMN, or a format that has them";

/// Computes a trace's hit ratio at any capacity, by replaying the trace on a simulated cache.
///
/// The cache is LRU. If entries have powers (priorities), it evicts the least recently used entry of
/// the lowest power. Under a capacity in bytes, a read that is larger than the cached copy misses,
/// except in a server's log. A read of an expired entry misses. That entry takes up space until it is
/// read, replaced or evicted, except in Redis and memcached, which free expired entries by
/// themselves.
pub struct Curve<'a> {
    pub(super) trace: &'a Trace,
    pub(super) warm_up: usize,
    pub(super) max_size: u64,
    pub(super) reads_tell_sizes: bool,
    pub(super) progress: Progress<'a>,
    pub(super) is_plain_lru: bool,
    pub(super) sizes: SizeRange,
    pub(super) warming: Option<Warming>,
    pub(super) ceiling: OnceLock<Point>,
    pub(super) links: OnceLock<Links>,
}

impl<'a> Curve<'a> {
    /// The first `warm_up` requests are replayed but not counted. Fails if that leaves no request to
    /// count.
    pub fn new(trace: &'a Trace, warm_up: usize, progress: Progress<'a>) -> Result<Self> {
        let requests = trace.requests();
        ensure!(
            warm_up < requests,
            "--warm-up leaves none of the trace's {} to be counted",
            plural(requests, "request")
        );
        ensure_room(8 * trace.distinct as u64, "computing the hit ratio curve")?;
        let (is_plain_lru, sizes) = (trace.is_plain_lru(), SizeRange::of(trace));
        Ok(Self {
            trace,
            warm_up,
            max_size: u64::MAX,
            reads_tell_sizes: true,
            progress,
            is_plain_lru,
            sizes,
            warming: None,
            ceiling: OnceLock::new(),
            links: OnceLock::new(),
        })
    }

    /// Makes the cache refuse entries larger than `max_size` bytes. Fails if the trace has no sizes.
    pub fn with_max_size(self, max_size: u64) -> Result<Self> {
        ensure!(self.trace.has_sizes(), "--max-size {NO_SIZES}");
        Ok(Self { max_size, ceiling: OnceLock::new(), ..self })
    }

    /// Simulates a cache that looks up by key alone: a read of a cached key hits, and never changes
    /// its size.
    #[doc(hidden)]
    pub fn by_key_alone(self) -> Self {
        Self { reads_tell_sizes: false, ceiling: OnceLock::new(), ..self }
    }

    /// Whether any key has more than one size.
    #[doc(hidden)]
    pub fn do_sizes_change(&self) -> bool {
        self.sizes.changes
    }

    pub(super) fn rules(&self, capacity: Capacity) -> Rules {
        let (Capacity::Entries(number) | Capacity::Bytes(number)) = capacity;
        let in_bytes = matches!(capacity, Capacity::Bytes(_));
        let Self { max_size, warm_up, reads_tell_sizes, .. } = *self;
        let room = number.saturating_sub(self.trace.reserved(in_bytes));
        Rules {
            capacity: number,
            room,
            in_bytes,
            max_size,
            warm_up: self.warming.as_ref().and_then(|it| it.end(room, in_bytes)).unwrap_or(warm_up),
            reads_tell_sizes,
            keys_in_doubt_exist: false,
        }
    }

    /// Whether the replay uses Redis's approximate LRU.
    pub(super) fn uses_redis_lru(&self) -> bool {
        let Trace { events, distinct, meta, .. } = self.trace;
        meta.server == Server::Redis && events.clock.is_some() && *distinct > FEW_KEYS
    }

    /// Whether the trace has only reads of one power, every miss inserts its key, and nothing expires.
    fn has_only_plain_reads(&self) -> bool {
        let events = &self.trace.events;
        self.is_plain_lru
            && events.ops.is_all_default()
            && events.fills.is_all_default()
            && events.uses.is_all_default()
            && !self.uses_redis_lru()
            && !self.trace.has_expiry()
    }

    /// Whether the replay, under a capacity in entries, is textbook LRU.
    pub(super) fn is_textbook(&self) -> bool {
        self.has_only_plain_reads() && self.max_size >= self.sizes.most
    }

    /// Whether a larger capacity in entries can never get fewer hits.
    pub(super) fn rises_with_entries(&self) -> bool {
        let is_conditional = |op: &Op| matches!(op, Op::Add | Op::Replace);
        self.is_plain_lru
            && !self.trace.has_expiry()
            && self.max_size >= self.sizes.most
            && !self.trace.events.ops.values().iter().any(is_conditional)
    }

    pub(super) fn links(&self) -> Result<&Links> {
        let (keys, distinct) = (&self.trace.events.keys, self.trace.distinct);
        if self.links.get().is_none() {
            ensure_room(8 * (keys.len() + distinct) as u64, "computing the hit ratio curve")?;
            (self.progress)("indexing the requests for each key");
        }
        Ok(self.links.get_or_init(|| Links::of(keys, distinct)))
    }

    /// Replays the trace at each capacity.
    ///
    /// # Errors
    /// If a capacity is in bytes and the trace has no sizes, if memory is short, or if the result
    /// depends on [`Options::unwritten`](crate::Options::unwritten) and that option was not set.
    pub fn at(&self, capacities: &[Capacity]) -> Result<Vec<Point>> {
        let points = self.replay_all(&Vec::from_iter(capacities.iter().map(|&it| self.rules(it))));
        self.ensure_unambiguous(points.as_deref().unwrap_or_default()).and(points)
    }

    /// Replays the trace on a cache large enough for every key, so that nothing is evicted.
    pub fn ceiling(&self) -> Result<Point> {
        if let Some(&known) = self.ceiling.get() {
            return Ok(known);
        }
        let point =
            self.replay_all(&[self.rules(Capacity::Entries(self.trace.distinct as u64))])?[0];
        Ok(*self.ceiling.get_or_init(|| point))
    }

    /// Fails if a hit ratio depends, by over one percentage point, on whether the never-written keys
    /// exist. The ceiling is checked too, so that capacities in entries and in bytes raise the same
    /// error.
    pub(super) fn ensure_unambiguous(&self, points: &[Point]) -> Result<()> {
        let Some(prefixes) = &self.trace.meta.keys_in_doubt else { return Ok(()) };
        let points = &[points, &[self.ceiling()?]].concat();
        let other =
            |point: &Point| Rules { keys_in_doubt_exist: true, ..self.rules(point.bound()) };
        let pairs =
            self.replay_all(&Vec::from_iter(points.iter().map(other)))?.into_iter().zip(points);
        match pairs.max_by_key(|(held, absent)| held.hits.abs_diff(absent.hits)) {
            Some((held, absent)) if 100 * held.hits.abs_diff(absent.hits) > held.requests => {
                let ratio = |point: &Point| 100.0 * point.hits as f64 / point.requests as f64;
                bail!(
                    "the log reads keys that it never writes, and MONITOR does not show whether they \
                     exist. The most common key patterns, with their numbers of reads: {prefixes}.\n\
                     At capacity {}{}, {:.2}% of requests hit if the server had those keys before the recording; for that, pass --unwritten held\n\
                     If those keys do not exist, {:.2}% of requests hit; for that, pass --unwritten absent",
                    count(held.capacity),
                    if held.in_bytes { "B" } else { "" },
                    ratio(&held),
                    ratio(absent)
                )
            }
            _ => Ok(()),
        }
    }

    pub(super) fn replay_all(&self, rules: &[Rules]) -> Result<Vec<Point>> {
        ensure!(
            self.trace.has_sizes() || rules.iter().all(|rules| !rules.in_bytes),
            "a capacity in bytes {NO_SIZES}"
        );
        let can_sweep = self.has_only_plain_reads()
            && !self.sizes.changes
            && self.sizes.most <= u32::MAX.into();
        let points = if can_sweep {
            let links = self.links()?;
            self.each(rules, "replaying", 0, |rules| sweep(self.trace, links, rules))
        } else {
            // `Lru` needs memory for each key in the trace, but no more for each cached entry.
            let bytes = self.replay_bytes(if self.is_plain_lru { &[] } else { rules });
            self.each(rules, "replaying", bytes, |rules| self.replay(rules, |_, _| {}))
        };
        Ok(points?.into_iter().map(|point| self.with_recorded_hits(point)).collect())
    }

    pub(super) fn replay(&self, rules: Rules, watch: impl FnMut(Event, &Point)) -> Point {
        match self.is_plain_lru {
            true if self.uses_redis_lru() => {
                run(self.trace, RedisLru::new(rules.room, self.trace.distinct), rules, watch)
            }
            true => run(self.trace, Lru::new(rules.room, self.trace.distinct), rules, watch),
            false => self.replay_with_powers(rules, watch),
        }
    }

    pub(super) fn replay_with_powers(
        &self,
        rules: Rules,
        watch: impl FnMut(Event, &Point),
    ) -> Point {
        let store = WeightedCache::with_hasher(rules.room, FixedState::default());
        run(self.trace, store, rules, watch)
    }

    /// The memory that the largest of these replays takes.
    pub(super) fn replay_bytes(&self, rules: &[Rules]) -> u64 {
        let distinct = self.trace.distinct as u64;
        let entries = |rules: &Rules| rules.capacity / rules.weight(self.sizes.least.max(1));
        rules.iter().map(entries).max().unwrap_or(0).min(distinct) * REPLAY_BYTES
            + distinct * REPLAY_KEY_BYTES
    }

    /// Runs `work` for each of the rules: on all cores if each can get `bytes` of memory, or else on one.
    pub(super) fn each<T: Send>(
        &self,
        rules: &[Rules],
        doing: &str,
        bytes: u64,
        work: impl Fn(Rules) -> T + Sync,
    ) -> Result<Vec<T>> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from).min(rules.len());
        let threads =
            if cores > 1 && ensure_room(bytes * cores as u64, "").is_ok() { cores } else { 1 };
        ensure_room(bytes, "replaying the trace")?;
        let started = AtomicUsize::new(0);
        Ok(on_threads(threads, rules, |&these| {
            let number = started.fetch_add(1, Ordering::Relaxed) + 1;
            (self.progress)(&format!(
                "{doing} at capacity {}: {number} of {}",
                count(these.capacity),
                rules.len()
            ));
            work(these)
        }))
    }

    /// Replays the trace at round capacities, from one entry up to a cache that holds every key.
    pub fn whole(&self) -> Result<Vec<Point>> {
        self.at(&Vec::from_iter(
            round_capacities(self.trace.distinct as u64).into_iter().map(Capacity::Entries),
        ))
    }

    /// Replays the trace at capacities in bytes that double until every key fits. The result is empty
    /// if the trace has no sizes.
    pub fn whole_in_bytes(&self) -> Result<Vec<Point>> {
        let SizeRange { least, total, .. } = self.sizes;
        let [least, most] =
            [least.max(total >> 12), total].map(|it| it.saturating_add(self.trace.empty_bytes()));
        let doublings = (0..64).map(|bits| 1 << bits).filter(|it| (least..most).contains(it));
        self.at(&Vec::from_iter(doublings.chain((total > 0).then_some(most)).map(Capacity::Bytes)))
    }

    /// The settings of this point's replay, with which [`Rules::hits`] can replay another cache.
    /// Returns `None` if the trace has powers or charges.
    pub fn rules_at(&self, point: &Point) -> Option<Rules> {
        self.is_plain_lru.then(|| self.rules(point.bound()))
    }
}

/// Round capacities up to `distinct`: the powers of ten and, from a thousandth of `distinct` upwards,
/// also 2 and 5 times each power.
pub(super) fn round_capacities(distinct: u64) -> Vec<u64> {
    let decades =
        std::iter::successors(Some(1), |decade| Some(decade * 10).filter(|&next| next < distinct));
    let steps =
        decades.flat_map(|decade| [decade, 2 * decade, 5 * decade].map(|n| (n, n == decade)));
    let steps = steps.filter(|&(n, is_decade)| n < distinct && (is_decade || n >= distinct / 1000));
    steps.map(|(n, _)| n).chain([distinct]).collect()
}
