//! What `pick` measures on, and at which capacities.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use grimoire_check::Contender;
use grimoire_check::panics::catching_panics;
use grimoire_check::script::{Call, Dialect};
use grimoire_check::words::{count, plural};

use crate::files::{ensure_room, file_name, label};
use crate::measure::grimoires::{CAPACITIES, QUICK_CAPACITIES};
use crate::results::{Described, Point};
use crate::workload::{Recipe, Workload};
use grimoire_trace::{Curve, Options, Progress, Trace};
use strum::VariantArray;

/// A generated workload fills the grimoire, in every contender at once.
const MAX_GENERATED_CAPACITY: usize = 1 << 24;
const MAX_CAPACITIES: usize = 64;
/// Heap for each spell of each instance, with long names and growth, and rounded up.
const BYTES_PER_SPELL: u64 = 150;
/// The instances beside the contenders' own: the twin, four crates, and the two that write calls.
const OTHER_INSTANCES: u64 = 7;
/// How many events of a trace are read for its curve, and how many are timed at four capacities.
const TRACE_PARTS: (usize, usize) = (10_000_000, 600_000);
const QUICK_TRACE_PARTS: (usize, usize) = (1_000_000, 60_000);
/// A trace is timed where it gets these shares of the most hits that it can.
const TELLING_SHARES: [f64; 4] = [0.25, 0.5, 0.75, 0.95];

pub struct Work {
    pub workloads: Vec<(Described, Workload)>,
    /// Ascending.
    pub capacities: Vec<usize>,
    /// All that was read of a trace, and its curve.
    read: Option<(Trace, Vec<grimoire_trace::Point>)>,
}

/// The `given` capacities, or else the `usual` ones.
fn capacities(given: &[usize], usual: impl FnOnce() -> Vec<usize>) -> Result<Vec<usize>> {
    ensure!(given.len() <= MAX_CAPACITIES, "more than the limit of {MAX_CAPACITIES} capacities");
    let mut capacities = if given.is_empty() { usual() } else { given.to_vec() };
    capacities.sort_unstable();
    capacities.dedup();
    Ok(capacities)
}

impl Work {
    /// No `recipes` stands for the standard ones.
    pub fn generated(
        recipes: &[Recipe],
        given: &[usize],
        contenders: &[Contender],
        quick: bool,
    ) -> Result<Self> {
        if let Some(capacity) = given.iter().find(|n| !(1..=MAX_GENERATED_CAPACITY).contains(n)) {
            bail!(
                "the generated workloads take a capacity from 1 to the limit of {MAX_GENERATED_CAPACITY}, not {capacity}"
            );
        }
        let mut capacities =
            capacities(given, || if quick { QUICK_CAPACITIES.into() } else { CAPACITIES.into() })?;
        capacities
            .retain(|&capacity| contenders.iter().any(|contender| contender.runs_at(capacity)));
        let Some(&largest) = capacities.last() else {
            bail!("every chosen contender is too slow for these capacities");
        };
        let instances =
            contenders.iter().filter(|c| c.runs_at(largest)).count() as u64 + OTHER_INSTANCES;
        ensure_room(
            largest as u64 * instances * BYTES_PER_SPELL,
            format!("capacity {}", count(largest)),
        )?;

        let chosen = if recipes.is_empty() { &Recipe::STANDARD } else { recipes };
        let workloads = Recipe::VARIANTS.iter().copied().filter(|it| chosen.contains(it));
        let workloads = workloads
            .map(|it| (Described::new(&it.to_string(), it.about()), Workload::Generated(it)));
        Ok(Self { workloads: workloads.collect(), capacities, read: None })
    }

    /// With `given` capacities, each replaces the number in every `new`.
    pub fn script(path: &Path, calls: Vec<Call>, given: &[usize]) -> Result<Self> {
        calls.iter().try_for_each(|call| Dialect::Grimoire.admits(call)).map_err(|cause| {
            anyhow!("{}: pick times the scripts of Grimoires only: {cause}", label(path))
        })?;
        let own =
            calls.iter().filter_map(|call| if let Call::New(n) = call { Some(*n) } else { None });
        let capacities = capacities(given, || Vec::from_iter(own.max()))?;
        let about = format!("A script of {}.", plural(calls.len(), "call"));
        let script = Workload::Script { calls: calls.into(), resize: !given.is_empty() };
        Ok(Self {
            workloads: vec![(Described::new(&file_name(path), &about), script)],
            capacities,
            read: None,
        })
    }

    /// Also returns the account of what was read.
    pub fn trace(
        path: &Path,
        mut options: Options,
        given: &[usize],
        quick: bool,
        progress: Progress<'_>,
    ) -> Result<(Self, String)> {
        let (read, timed) = if quick { QUICK_TRACE_PARTS } else { TRACE_PARTS };
        options.enough = Some(read);
        let trace = Trace::open(path, &options, progress)?;
        let questions = Curve::new(&trace, 0, progress)?;
        let mut curve = questions.whole()?;
        questions.add_headroom(&mut curve)?;

        let part =
            trace.first(timed * TELLING_SHARES.len() / given.len().max(TELLING_SHARES.len()));
        let capacities = capacities(given, || telling_capacities(&curve, part.distinct()))?;
        let (mut about, mut account) = (format!("A trace: {trace}."), trace.account(&label(path)));
        if part.events().len() < trace.events().len() {
            let (requests, keys) =
                (plural(part.requests(), "request"), plural(part.distinct(), "distinct key"));
            let extent = format!("Its first {requests}, with {keys}, are timed.");
            (about, account) = (format!("{about} {extent}"), format!("{account}\n{extent}"));
        }
        let workloads =
            vec![(Described::new(&file_name(path), &about), Workload::Trace(Arc::new(part)))];
        Ok((Self { workloads, capacities, read: Some((trace, curve)) }, account))
    }

    /// Empty unless the work is a trace.
    pub fn curve(
        &self,
        guests: &[Contender],
        progress: Progress<'_>,
    ) -> Result<Vec<Point>, String> {
        let Some((trace, points)) = &self.read else { return Ok(Vec::new()) };
        let curve = Curve::new(trace, 0, progress).map_err(|error| error.to_string())?;
        with_guests(&curve, points, guests)
    }
}

/// With room for all the keys that are timed, nothing would ever be evicted.
fn telling_capacities(curve: &[grimoire_trace::Point], timed_keys: usize) -> Vec<usize> {
    let evicting =
        &curve[..curve.partition_point(|point| point.capacity < timed_keys as u64).max(1)];
    let most = evicting.iter().map(|point| point.hits).max().unwrap_or(0) as f64;
    let reaching = |share| evicting.iter().find(|point| point.hits as f64 >= share * most);
    let points = TELLING_SHARES.into_iter().filter_map(reaching).filter(|_| most > 0.0);
    let largest = evicting.last().filter(|_| most == 0.0);
    points.chain(largest).map(|point| point.capacity as usize).collect()
}

/// A curve as `results.json` and the reports have it, with the hits of the `guests` beside ours. The
/// error says which of them broke.
pub fn with_guests(
    curve: &Curve<'_>,
    points: &[grimoire_trace::Point],
    guests: &[Contender],
) -> Result<Vec<Point>, String> {
    let stored = |point: &grimoire_trace::Point| {
        let mut contender_hits = BTreeMap::new();
        for guest in guests {
            let hits = catching_panics(|| curve.hits_of(guest, point))
                .map_err(|how| format!("{} broke on the trace: {how}", guest.name()))?;
            contender_hits.extend(hits.map(|hits| (guest.name().to_owned(), hits)));
        }
        Ok(Point {
            capacity: point.capacity,
            in_bytes: point.in_bytes,
            requests: point.requests,
            hits: point.hits,
            first_read_misses: Some(point.first_read_misses),
            expired_misses: Some(point.expired_misses),
            evicted_misses: Some(point.evicted_misses),
            evictions: point.evictions,
            refusals: point.refusals,
            bytes: point.bytes,
            hit_bytes: point.hit_bytes,
            optimal_hits: point.optimal_hits,
            quick_cache_hits: point.quick_cache_hits,
            contender_hits,
        })
    };
    points.iter().map(stored).collect()
}
