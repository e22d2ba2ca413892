//! A trace's hit ratios: at given capacities, as a curve, or at the size that reaches a target.

mod headroom;
mod links;
#[cfg(test)]
mod model;
mod optimum;
mod point;
mod replay;
mod reuse;
mod search;
mod stores;
mod sweep;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use grimoire_cache::{Cache, WeightedCache};
use grimoire_check::script::Call;
use grimoire_check::threads::on_threads;
use grimoire_check::words::{count, plural};
use grimoire_check::{Contender, LabHasher};

use self::links::Links;
use self::point::Rules;
pub use self::point::{Capacity, Point};
use self::replay::{Detail, play};
pub use self::search::{SizeLimit, Sizing};
use self::stores::Guest;
use crate::files::ensure_room;
use crate::{Op, Progress, Trace};

/// What `Cache` takes for each entry beside its key and value, rounded up.
const BOOKKEEPING_BYTES: u64 = 40;
/// What a replay takes for each entry, with its growth, and at most for each key.
const REPLAY_BYTES: u64 = 130;
const REPLAY_KEY_BYTES: u64 = 25;
const NO_SIZES: &str = "needs sizes: pass --size COLUMN, or a format that has them";

/// The questions that can be asked of a trace.
///
/// The answers are those of a cache that evicts the entry of lowest power and, among those, the one
/// used longest ago. Under a budget in bytes, a read hits only if it is no larger than the held copy.
/// An entry that has expired misses, and takes room until it is read, replaced or evicted.
pub struct Curve<'a> {
    trace: &'a Trace,
    warm_up: usize,
    max_size: u64,
    progress: Progress<'a>,
    is_plain_lru: bool,
    sizes: SizeRange,
    links: OnceLock<Links>,
}

/// What is known of a trace's sizes. It is all 0 if there are none.
#[derive(Default)]
struct SizeRange {
    /// Of those above 0.
    least: u64,
    most: u64,
    /// The sum of each key's largest size: a budget with room for everything.
    total: u64,
    changes: bool,
}

impl SizeRange {
    fn of(trace: &Trace) -> Self {
        let Some(sizes) = &trace.sizes else { return Self::default() };
        let (mut range, mut largest) =
            (Self { least: u64::MAX, ..Self::default() }, Vec::with_capacity(trace.distinct));
        for (at, &key) in trace.keys.iter().enumerate() {
            let size = sizes.get(at);
            range.least = range.least.min(if size == 0 { u64::MAX } else { size });
            match largest.get_mut(key as usize) {
                Some(known) => {
                    range.changes |= *known != size;
                    *known = size.max(*known);
                }
                None => largest.push(size),
            }
        }
        range.most = largest.iter().copied().max().unwrap_or(0);
        range.total = largest.into_iter().fold(0, u64::saturating_add);
        Self { least: range.least.min(range.most), ..range }
    }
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
        ensure_room(8 * trace.distinct as u64, "the trace's curve")?;
        let (is_plain_lru, sizes) = (trace.is_plain_lru(), SizeRange::of(trace));
        Ok(Self {
            trace,
            warm_up,
            max_size: u64::MAX,
            progress,
            is_plain_lru,
            sizes,
            links: OnceLock::new(),
        })
    }

    /// Stores no entry that is larger. It fails if the trace has no sizes.
    pub fn with_max_size(self, max_size: u64) -> Result<Self> {
        ensure!(self.trace.has_sizes(), "--max-size {NO_SIZES}");
        Ok(Self { max_size, ..self })
    }

    fn rules(&self, capacity: Capacity) -> Rules {
        let (Capacity::Entries(number) | Capacity::Bytes(number)) = capacity;
        let in_bytes = matches!(capacity, Capacity::Bytes(_));
        Rules { capacity: number, in_bytes, max_size: self.max_size, warm_up: self.warm_up }
    }

    /// Whether there is nothing but reads at one power, and nothing expires.
    fn has_only_plain_reads(&self) -> bool {
        self.is_plain_lru && self.trace.ops.is_all_usual() && !self.trace.has_expiry()
    }

    /// Whether, under a capacity in entries, it is the LRU cache of the textbooks.
    fn is_textbook(&self) -> bool {
        self.has_only_plain_reads() && self.max_size >= self.sizes.most
    }

    /// Whether a larger capacity in entries can never get fewer hits.
    fn rises_with_entries(&self) -> bool {
        let is_conditional = |op: &Op| matches!(op, Op::Add | Op::Replace);
        self.is_plain_lru
            && !self.trace.has_expiry()
            && self.max_size >= self.sizes.most
            && !self.trace.ops.values().iter().any(is_conditional)
    }

    fn links(&self) -> Result<&Links> {
        let Trace { keys, distinct, .. } = self.trace;
        if self.links.get().is_none() {
            ensure_room(8 * (keys.len() + distinct) as u64, "the trace's curve")?;
            (self.progress)("linking the requests for each key");
        }
        Ok(self.links.get_or_init(|| Links::of(keys, *distinct)))
    }

    /// Replays the trace at each capacity.
    pub fn at(&self, capacities: &[Capacity]) -> Result<Vec<Point>> {
        self.under(&Vec::from_iter(capacities.iter().map(|&capacity| self.rules(capacity))))
    }

    fn under(&self, rules: &[Rules]) -> Result<Vec<Point>> {
        ensure!(
            self.trace.has_sizes() || rules.iter().all(|rules| !rules.in_bytes),
            "a capacity in bytes {NO_SIZES}"
        );
        if self.has_only_plain_reads() && !self.sizes.changes && self.sizes.most <= u32::MAX.into()
        {
            let links = self.links()?;
            return self
                .each(rules, "replaying", 0, |rules| sweep::sweep(self.trace, links, rules));
        }
        self.each(rules, "replaying", self.replay_bytes(rules), |rules| self.replay(rules))
    }

    fn replay(&self, rules: Rules) -> Point {
        let (hasher, entries) =
            (LabHasher::default(), rules.capacity.try_into().unwrap_or(usize::MAX));
        match rules.in_bytes {
            true => play(
                self.trace,
                WeightedCache::with_hasher(rules.capacity, hasher),
                rules,
                Detail::Everything,
            ),
            false => {
                play(self.trace, Cache::with_hasher(entries, hasher), rules, Detail::Everything)
            }
        }
    }

    /// The memory that the largest of these replays takes.
    fn replay_bytes(&self, rules: &[Rules]) -> u64 {
        let distinct = self.trace.distinct as u64;
        let entries = |rules: &Rules| rules.capacity / rules.weight(self.sizes.least.max(1));
        rules.iter().map(entries).max().unwrap_or(0).min(distinct) * REPLAY_BYTES
            + distinct * REPLAY_KEY_BYTES
    }

    /// On all cores if each can have `bytes` of memory, and else on one.
    fn each<T: Send>(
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

    /// From a cache of one entry to one that holds every key.
    pub fn whole(&self) -> Result<Vec<Point>> {
        self.at(&Vec::from_iter(
            ladder(self.trace.distinct as u64).into_iter().map(Capacity::Entries),
        ))
    }

    /// Budgets that double, up to one that holds every key. There are none if the trace has no sizes.
    pub fn whole_in_bytes(&self) -> Result<Vec<Point>> {
        let SizeRange { least, total, .. } = self.sizes;
        let doublings = (0..64)
            .map(|bits| 1 << bits)
            .filter(|budget| (least.max(total >> 12)..total).contains(budget));
        self.at(&Vec::from_iter(doublings.chain((total > 0).then_some(total)).map(Capacity::Bytes)))
    }

    /// A replay on a plain contender, which gives its hits. It is to be called with this curve's
    /// trace, and counts its calls. `None` if the contender cannot play the trace at this capacity.
    #[doc(hidden)]
    pub fn replay_on(
        &self,
        contender: &Contender,
        point: &Point,
        seed: u64,
    ) -> Option<impl FnOnce(&Trace, &AtomicUsize) -> u64 + Send + use<>> {
        let (least, contender) = (contender.dialect().least_capacity(), contender.clone());
        let rules = self.rules(point.bound());
        let ample =
            if point.in_bytes { usize::MAX } else { self.trace.ample_capacity().max(least) };
        let capacity = ample.min(point.capacity.try_into().unwrap_or(usize::MAX));
        (self.is_plain_lru && capacity >= least).then_some(
            move |trace: &Trace, calls: &AtomicUsize| {
                let mut player = contender.start();
                player.answer(&Call::New(capacity));
                play(trace, Guest { player, seed, calls }, rules, Detail::HitsOnly).hits
            },
        )
    }

    /// The bytes that a `Cache` takes for the keys and bookkeeping of this many entries, beside their
    /// values. Text keys count as `String`s of the mean length.
    pub fn overhead(&self, entries: u64) -> u64 {
        let Trace { distinct, key_bytes, has_numeric_keys, .. } = *self.trace;
        let handles = if has_numeric_keys { 0 } else { size_of::<String>() as u64 };
        entries * (BOOKKEEPING_BYTES + handles)
            + (key_bytes as f64 * (entries as f64 / distinct as f64)) as u64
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
