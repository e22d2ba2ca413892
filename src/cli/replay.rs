use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use clap::Args;
use grimoire_common::threads::on_all_cores;
use grimoire_trace::{Progress, Trace};
use serde_json::{Value, json};

use super::output::{Status, remark, say, with_progress};
use super::size_flags::SizeFlags;
use super::trace_flags::TraceFlags;
use crate::caches::{Entry, Origin, Registry};
use crate::files::{label, label_all, read_log};
use crate::pick::recording::stored;
use crate::replay::{Replays, Traffic};
use crate::report::{curve, sizing};
use crate::results::Point;

/// Unasked, another policy plays at most this many events over all the capacities, or that many if
/// threads can share it.
const EVENTS_UNASKED: (usize, usize) = (20_000_000, 2_000_000);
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
        options.enough = (self.has_headroom() || !named.is_empty()).then_some(usize::MAX);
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
                memory_bytes = found.is_reached.then(|| sizing::memory_bytes(curve, &found.point));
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
        let is_other_policy = |it: &&Entry| {
            let is_usual = points.iter().any(|point| it.is_usual(point.in_bytes, false));
            is_usual && !it.is_lru() && named.iter().all(|named| named.name() != it.name())
        };
        let others = registry.listed().filter(is_other_policy).filter(|_| self.has_headroom());
        let others = Vec::from_iter(others.filter(|_| trace.is_plain_lru()));
        let untried = match self.add_contenders(trace, &mut points, named, &others, progress) {
            Ok(untried) => untried,
            Err(broken) => return Ok(Err(broken)),
        };
        sentences.extend(curve::recorded(&points));
        sentences.extend(others.first().map(|_| curve::headroom(&points, &untried)));
        sentences.extend(curve::about_the_optimum(&points[..with_optimum]));
        sentences.extend(curve::dip(&points));
        sentences.extend(size_limit.map(sizing::size_limit));
        for entry in named.iter().chain(others).filter(|it| !untried.contains(&it.name())) {
            let (name, is_named) = (entry.name(), named.iter().any(|it| it.name() == entry.name()));
            let mut played =
                points.iter().filter(|it| is_named || entry.is_usual(it.in_bytes, false));
            sentences.extend(played.find(|it| !it.contender_hits.contains_key(name)).map(
                |point| match trace.is_plain_lru() && entry.takes(point.in_bytes) {
                    true => {
                        format!("{name} has no figure where it cannot be held to the capacity.")
                    }
                    false => format!(
                        "{name} plays only a trace of one power{}.",
                        if entry.takes(true) { "" } else { ", with a capacity in entries" }
                    ),
                },
            ));
        }
        Ok(Ok(Findings { points, memory_bytes, sentences }))
    }

    /// Adds the hits of the `named` caches and of the `others`. It gives those of the others that were
    /// not played at every capacity.
    fn add_contenders<'a>(
        &self,
        trace: &Arc<Trace>,
        points: &mut [Point],
        named: &'a [Entry],
        others: &[&'a Entry],
        progress: Progress<'_>,
    ) -> Result<Vec<&'a str>, String> {
        if !trace.is_plain_lru() || (named.is_empty() && others.is_empty()) {
            return Ok(Vec::new());
        }
        let question = self.sizes.question();
        let mut traffic =
            Traffic::new(Arc::clone(trace), question.warm_up, question.max_size, None);
        // The curve's rule, so that the columns can be compared.
        traffic.needs_every_byte = trace.needs_every_byte();
        let (traffic, mut untried) = (&Arc::new(traffic), Vec::new());
        for (at, entry) in named.iter().chain(others.iter().copied()).enumerate() {
            let is_named = at < named.len();
            let suits = |it: &Point| {
                if is_named { entry.takes(it.in_bytes) } else { entry.is_usual(it.in_bytes, false) }
            };
            let mut places = Vec::from_iter((0..points.len()).filter(|&at| suits(&points[at])));
            if !is_named && !self.headroom {
                let events = if entry.is_shared() { EVENTS_UNASKED.1 } else { EVENTS_UNASKED.0 };
                // A cache for threads takes far longer, so it is played only if it could change the answer.
                let is_moot = entry.is_shared() && curve::better_policy(points).is_some();
                let most = if is_moot { 0 } else { events / traffic.events() };
                if most < places.len() {
                    untried.push(entry.name());
                    places =
                        Vec::from_iter((1..=most).map(|it| places[it * places.len() / (most + 1)]));
                }
            }
            let replay = |&at: &usize| {
                let replays = Replays {
                    traffic,
                    in_bytes: points[at].in_bytes,
                    plays: 1,
                    effort: EFFORT,
                    progress,
                };
                replays.within(entry, points[at].capacity)
            };
            let all = if entry.is_shared() {
                places.iter().map(replay).collect()
            } else {
                on_all_cores(&places, replay)
            };
            for (at, served) in places.into_iter().zip(all) {
                points[at]
                    .contender_hits
                    .extend(served?.map(|it| (entry.name().to_owned(), it.hits[0])));
            }
        }
        Ok(untried)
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

fn print_tables(Findings { points, sentences, .. }: Findings) -> Result<()> {
    let by_unit = points.chunk_by(|a, b| a.in_bytes == b.in_bytes);
    let mut parts = Vec::from_iter(by_unit.map(|points| curve::grid(points).terminal()));
    if let Some(misses) = curve::misses(&points).filter(|_| !points.is_empty()) {
        parts.extend([misses.terminal(), curve::MISSES_NOTE.to_owned()]);
    }
    say([parts, sentences].concat().join("\n\n"))
}
