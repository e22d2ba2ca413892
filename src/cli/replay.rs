use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::Args;
use grimoire_trace::{Accuracy, Trace};
use serde_json::{Value, json};

use super::output::{Status, remark, say, with_progress};
use super::size_flags::SizeFlags;
use super::trace_flags::TraceFlags;
use crate::caches::{Entry, Origin, Registry};
use crate::files::{label, label_all, read_log};
use crate::pick::recording::add_headroom;
use crate::pick::replays::Replays;
use crate::report::{curve, sizing};
use crate::results::Point;

const MOST_EVENTS_FOR_A_RIVAL: usize = 1_000_000;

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
        let mut guests = registry.find_all(&self.implementations)?;
        if guests.is_empty() {
            let is_usual = |it: &&Entry| it.origin == Origin::Guest && it.is_candidate(false);
            guests.extend(registry.listed().filter(is_usual).cloned());
        }
        for guest in &guests {
            ensure!(
                guest.on_keys(false).is_some(),
                "{} is a Grimoire, and all of those get the same hits",
                guest.name()
            );
        }
        let trace = with_progress("reading", |progress| {
            read_log(&self.files, &self.flags.options(), progress).map(Arc::new)
        })?;
        remark(trace.account(&label_all(&self.files, label)));
        let findings = with_progress("replaying", |progress| {
            let curve = &self.sizes.question().curve(&trace, progress)?;
            self.find(&Replays { trace: &trace, curve, progress }, &guests, registry)
        })?;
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

    /// The inner error says which guest broke.
    fn find(
        &self,
        replays: &Replays<'_>,
        guests: &[Entry],
        registry: &Registry,
    ) -> Result<Result<Findings, String>> {
        let (question, curve) = (self.sizes.question(), replays.curve);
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
            sentences.extend(question.caveats(replays.trace, curve, &points)?);
        }
        let mut with_headroom = 0;
        if self.headroom {
            with_headroom = points.len();
            add_headroom(curve, &mut points, Accuracy::Exact)?;
        } else if question.is_open() {
            with_headroom = points.partition_point(|point| !point.in_bytes);
            add_headroom(curve, &mut points[..with_headroom], Accuracy::Estimated)?;
        }
        let size_limit = curve.best_size_limit(&points)?;

        Ok(self.stored(replays, &points, guests, registry).map(|points| {
            sentences.extend(curve::recorded(&points));
            let rivals = registry.listed().filter(|it| it.is_a_rival_of_lru());
            let untried = rivals.filter(|it| {
                let lacks = |point: &Point| point.hits_of_rivals().all(|(name, _)| name != it.name());
                points.iter().any(|point| it.is_candidate(point.in_bytes) && lacks(point))
            });
            sentences.extend(curve::headroom(&points, &Vec::from_iter(untried.map(Entry::name))));
            sentences.extend(curve::about_estimates(&points));
            sentences.extend(curve::about_the_optimum(&points[..with_headroom]));
            sentences.extend(curve::dip(&points));
            sentences.extend(size_limit.map(sizing::size_limit));
            for guest in guests.iter().map(Entry::name) {
                if points.iter().any(|point| point.hits_of_rivals().all(|(name, _)| name != guest)) {
                    sentences.push(format!("{guest} plays only a trace of one power, with a capacity in entries that it accepts."));
                }
            }
            Findings { points, memory_bytes, sentences }
        }))
    }

    /// With the hits of the guests and, if there is to be headroom, of the other candidates.
    fn stored(
        &self,
        replays: &Replays<'_>,
        replayed: &[grimoire_trace::Point],
        guests: &[Entry],
        registry: &Registry,
    ) -> Result<Vec<Point>, String> {
        let points = replayed.iter().map(|point| replays.with_guests(point, guests));
        let mut points: Vec<_> = points.collect::<Result<_, _>>()?;
        if self.headroom || self.sizes.question().is_open() {
            let rivals = registry.listed().filter(|it| it.is_a_rival_of_lru()).cloned();
            let (slow, quick): (Vec<_>, Vec<_>) = rivals.partition(Entry::is_shared);
            let most_events = (!self.headroom).then_some(MOST_EVENTS_FOR_A_RIVAL);
            replays.add_rivals((replayed, &mut points), &quick, most_events)?;
            // A cache for threads takes far longer, so it is played unasked only if it could change the answer.
            if self.headroom || curve::better_policy(&points).is_none() {
                replays.add_rivals((replayed, &mut points), &slow, most_events)?;
            }
        }
        Ok(points)
    }

    fn print_json(&self, findings: &Findings, trace: &Trace) -> Result<()> {
        let objects = findings.points.iter().map(|point| {
            let mut object = json!(point);
            object["misses"] = (point.requests - point.hits).into();
            object["distinct_keys"] = trace.distinct().into();
            object["notes"] = [trace.notes(), &findings.sentences].concat().into();
            object["left_out"] = json!(trace.left_out());
            if self.headroom || self.sizes.question().is_open() {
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
