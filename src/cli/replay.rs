use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use clap::Args;
use grimoire_trace::{Progress, Trace};
use serde_json::{Value, json};

use super::contenders::{Asked, Contenders};
use super::output::{Status, remark, say, with_progress};
use super::size_flags::SizeFlags;
use super::trace_flags::TraceFlags;
use crate::caches::{Entry, Origin, Registry};
use crate::files::{label, label_all, read_log};
use crate::pick::recording::stored;
use crate::replay::{Replays, Traffic, VALUE_BYTES};
use crate::report::units::bytes;
use crate::report::{curve, sizing};
use crate::results::Point;

/// In the search for a capacity that keeps a cache within the one that is asked.
const EFFORT: usize = 4_000_000;

#[derive(Args)]
pub(super) struct Replay {
    /// The trace, in one file or several: plain, gzip, zstd or xz
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    sizes: SizeFlags,
    /// Also show the optimum and what other policies get, as a curve does by default
    #[arg(long)]
    headroom: bool,
    /// Also show the hits of these plain caches [default: those that your own main entered]
    #[arg(long = "impl", value_name = "NAME,NAME", value_delimiter = ',')]
    implementations: Vec<String>,
    /// Print a JSON array, with an object for each capacity
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: TraceFlags,
}

/// What a replay found.
struct Findings {
    /// There are none for a target that is not reached.
    points: Vec<Point>,
    /// For a target that is reached.
    memory_bytes: Option<u64>,
    sentences: Vec<String>,
}

impl Replay {
    pub(super) fn run(self, registry: &Registry) -> Result<Status> {
        let mut named = registry.find_all(&self.implementations)?;
        if named.is_empty() {
            let is_usual = |it: &&Entry| it.origin == Origin::Guest && it.takes(false);
            named.extend(registry.listed().filter(is_usual).cloned());
        }
        if let Some(name) = named.iter().find(|it| !it.takes(false)).map(Entry::name) {
            bail!("{name} is a Grimoire, and all of those get the same hits");
        }
        let mut options = self.flags.options();
        // Other caches than the curve's need the text of every key.
        options.enough = self.needs_modules(&named).then_some(usize::MAX);
        let trace = with_progress("reading", |progress| {
            read_log(&self.files, &options, progress).map(Arc::new)
        })?;
        remark(trace.account(&label_all(&self.files, label)));
        let findings =
            with_progress("replaying", |progress| self.find(&trace, &named, registry, progress))?;
        let findings = match findings {
            Ok(findings) => findings,
            Err(broken_guest) => {
                remark(broken_guest);
                return Ok(Status::Wrong);
            }
        };
        let status = if findings.points.is_empty() { Status::Wrong } else { Status::Fine };
        if self.json { self.print_json(&findings, &trace) } else { print_tables(findings) }?;
        Ok(status)
    }

    fn has_headroom(&self) -> bool {
        self.headroom || self.sizes.question().is_open()
    }

    fn needs_modules(&self, named: &[Entry]) -> bool {
        self.has_headroom() || !named.is_empty() || self.sizes.question().target.is_some()
    }

    /// The inner error says which cache broke.
    fn find(
        &self,
        trace: &Arc<Trace>,
        named: &[Entry],
        registry: &Registry,
        progress: Progress<'_>,
    ) -> Result<Result<Findings, String>> {
        let question = self.sizes.question();
        let curve = &question.curve(trace, progress)?;
        let (mut sentences, mut memory_bytes) = (Vec::new(), None);
        let mut points = match question.search(curve)? {
            Some((found, words)) => {
                sentences.push(words);
                Vec::from_iter(found.is_reached.then_some(found.point))
            }
            None if question.is_open() => [curve.whole()?, curve.whole_in_bytes()?].concat(),
            None => curve.at(&question.capacities)?,
        };
        if !points.is_empty() {
            sentences.extend(question.caveats(trace, curve, &points)?);
        }
        let with_optimum = match self.headroom {
            true => points.len(),
            false => points.partition_point(|point| question.is_open() && !point.in_bytes),
        };
        curve.add_headroom(&mut points[..with_optimum])?;
        let size_limit = curve.best_size_limit(&points)?;

        let mut points = Vec::from_iter(points.iter().map(stored));
        let mut contenders =
            Contenders { points: &mut points, untried: Vec::new(), remarks: Vec::new() };
        let is_other =
            |it: &&Entry| !it.is_lru() && named.iter().all(|own| own.name() != it.name());
        let others = registry.listed().filter(is_other).filter(|_| self.has_headroom());
        let has_others = self.has_headroom() && trace.is_plain_lru();
        if self.needs_modules(named) && trace.is_plain_lru() {
            let traffic = Traffic::new(trace, question.warm_up, question.max_size);
            // The curve's rule, so that the columns can be compared.
            let traffic =
                &Arc::new(Traffic { needs_every_byte: trace.needs_every_byte(), ..traffic });
            let replays = Replays { traffic, in_bytes: false, plays: 1, effort: EFFORT, progress };
            if let (Some(_), [point]) = (question.target, &*contenders.points) {
                let (bytes, words) = memory(replays, registry, point)?;
                sentences.insert(1, words);
                memory_bytes = Some(bytes);
            }
            let asked = if self.headroom { Asked::ForHeadroom } else { Asked::No };
            let mut all =
                named.iter().map(|it| (it, Asked::ByName)).chain(others.map(|it| (it, asked)));
            if let Err(broken) =
                all.try_for_each(|(entry, asked)| contenders.add(replays, entry, asked))
            {
                return Ok(Err(broken));
            }
        } else if !named.is_empty() {
            contenders
                .remarks
                .push("A plain cache plays no trace with powers or charges.".to_owned());
        }
        let Contenders { untried, remarks, .. } = contenders;
        sentences.extend(curve::recorded(&points));
        sentences.extend(has_others.then(|| curve::headroom(&points, &untried)));
        sentences.extend(curve::about_the_optimum(&points[..with_optimum]));
        sentences.extend(curve::dip(&points));
        sentences.extend(size_limit.map(sizing::size_limit));
        sentences.extend(remarks);
        Ok(Ok(Findings { points, memory_bytes, sentences }))
    }

    fn print_json(&self, findings: &Findings, trace: &Trace) -> Result<()> {
        let objects = findings.points.iter().map(|point| {
            let mut object = json!(point);
            object["misses"] = (point.requests - point.hits).into();
            object["distinct_keys"] = trace.distinct().into();
            object["notes"] = [trace.notes(), &findings.sentences].concat().into();
            object["left_out"] = json!(trace.left_out());
            if self.has_headroom() {
                object["optimal_hits"] = point.optimal_hits.into();
            }
            if let Some(bytes) = findings.memory_bytes {
                object["memory_bytes"] = bytes.into();
            }
            object
        });
        findings.sentences.iter().for_each(remark);
        say(format_args!("{:#}", objects.collect::<Value>()))
    }
}

/// What our LRU cache takes at this point, and that in words.
fn memory(replays: Replays<'_>, registry: &Registry, point: &Point) -> Result<(u64, String)> {
    let name = if point.in_bytes { "WeightedCache" } else { "Cache" };
    let replays = Replays { in_bytes: point.in_bytes, ..replays };
    let served = replays.at(registry.find(name)?, point.capacity).map_err(anyhow::Error::msg)?;
    let (unknown, what) = match point.bytes {
        Some(_) => (0, "with its keys and values"),
        None => (served.most_held * VALUE_BYTES, "and then the bytes of its values"),
    };
    let memory = served.memory_bytes.unwrap_or(0).saturating_sub(unknown);
    Ok((memory, format!("A {name} of that size takes up to {}, {what}.", bytes(memory as f64))))
}

fn print_tables(Findings { points, sentences, .. }: Findings) -> Result<()> {
    let by_unit = points.chunk_by(|a, b| a.in_bytes == b.in_bytes);
    let mut parts = Vec::from_iter(by_unit.map(|points| curve::grid(points).terminal()));
    if let Some(misses) = curve::misses(&points).filter(|_| !points.is_empty()) {
        parts.extend([misses.terminal(), curve::MISSES_NOTE.to_owned()]);
    }
    say([parts, sentences].concat().join("\n\n"))
}
