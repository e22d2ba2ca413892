use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use grimoire_check::Contender;
use grimoire_check::roster::Role;
use grimoire_trace::{Capacity, Curve, Trace};
use serde_json::{Value, json};

use super::trace_flags::TraceFlags;
use super::{Status, find_all, parse_capacity, remark, say, with_progress};
use crate::files::label;
use crate::pick::work::with_guests;
use crate::report::{curve, sizing};
use crate::results::Point;

#[derive(Args)]
pub(super) struct Replay {
    /// The trace: plain, gzip, zstd or xz
    trace: PathBuf,
    /// The capacities to replay it at: entries, or bytes as in 64MiB [default: a whole curve]
    #[arg(long, value_name = "N,N", value_parser = parse_capacities)]
    capacity: Vec<Capacities>,
    /// Find the smallest capacity with this hit ratio
    #[arg(long, value_name = "PERCENT", conflicts_with = "capacity", value_parser = parse_per_million)]
    target: Option<u64>,
    /// With --target: find a budget in bytes, not a number of entries
    #[arg(long, requires = "target", conflicts_with = "capacity")]
    in_bytes: bool,
    /// Store no object larger than this, as in 1MiB
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_size: Option<u64>,
    /// Also show the optimum and what quick_cache gets, as a curve does by default
    #[arg(long)]
    headroom: bool,
    /// Also show the hits of these plain caches [default: those that your own main entered]
    #[arg(long = "impl", value_name = "NAME,NAME", value_delimiter = ',')]
    implementations: Vec<String>,
    /// Leave the first N requests out of the counts
    #[arg(long, value_name = "N", default_value_t = 0)]
    warm_up: usize,
    /// Print a JSON array, with an object for each capacity
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: TraceFlags,
}

/// Those of one `--capacity`.
#[derive(Clone)]
struct Capacities(Vec<Capacity>);

fn parse_capacities(text: &str) -> Result<Capacities, String> {
    let items = Vec::from_iter(text.split(',').map(str::trim));
    // Bytes must say so: "10k" could be meant either way.
    let is_size = |item: &str| item.ends_with(['b', 'B']);
    let digits = |item: &str| item.bytes().take_while(u8::is_ascii_digit).count();
    for [before, after] in items.array_windows() {
        if digits(before) == before.len()
            && before.len() <= 3
            && digits(after) == 3
            && is_size(after)
        {
            return Err(format!(
                "is {before},{after} one size or two capacities? Write a size without commas, or pass --capacity twice"
            ));
        }
    }
    let capacity = |item: &str| match is_size(item) {
        true => parse_size(item).map(Capacity::Bytes),
        false => parse_capacity(item).map(|entries| Capacity::Entries(entries as u64)),
    };
    items.into_iter().map(capacity).collect::<Result<_, _>>().map(Capacities)
}

fn parse_size(text: &str) -> Result<u64, String> {
    Ok(text.trim().parse::<bytesize::ByteSize>()?.as_u64())
}

fn parse_per_million(text: &str) -> Result<u64, &'static str> {
    match text.trim().trim_end_matches('%').trim().parse::<f64>() {
        Ok(0.0..1.0) if !text.contains('%') => {
            Err("is that a share or a percentage? Write it as in 60% or 0.6%")
        }
        Ok(percent @ 0.0001..=100.0) => Ok((percent * 1e4).round() as u64),
        _ => Err("expected a percentage above 0 and up to 100, as in 60%"),
    }
}

/// What a replay found.
struct Findings {
    points: Vec<Point>,
    /// For a target that is reached.
    memory_bytes: Option<u64>,
    sentences: Vec<String>,
}

impl Replay {
    pub(super) fn run(self, roster: &[Contender]) -> Result<Status> {
        let guests = find_all(roster, &self.implementations, |it| it.role() == Role::Guest)?;
        for guest in &guests {
            ensure!(
                guest.dialect().is_plain(),
                "{} is a Grimoire, and all of those get the same hits",
                guest.name()
            );
        }
        let trace = with_progress("reading", |progress| {
            Trace::open(&self.trace, &self.flags.options(), progress)
        })?;
        remark(trace.account(&label(&self.trace)));
        let findings = with_progress("replaying", |progress| {
            let curve = Curve::new(&trace, self.warm_up, progress)?;
            self.find(&self.max_size.into_iter().try_fold(curve, Curve::with_max_size)?, &guests)
        })?;
        match findings {
            Ok(findings) if self.json => self.print_json(&findings, &trace)?,
            Ok(findings) => print_tables(findings)?,
            Err(broken_guest) => {
                remark(broken_guest);
                return Ok(Status::Wrong);
            }
        }
        Ok(Status::Fine)
    }

    fn is_whole_curve(&self) -> bool {
        self.target.is_none() && self.capacity.is_empty()
    }

    /// The inner error says which guest broke.
    fn find(&self, curve: &Curve<'_>, guests: &[Contender]) -> Result<Result<Findings, String>> {
        let (mut sentences, mut memory_bytes) = (Vec::new(), None);
        let mut points = match self.target {
            Some(target) => {
                let found = if self.in_bytes {
                    curve.reaching_in_bytes(target)
                } else {
                    curve.reaching(target)
                }?;
                sentences.push(sizing::answer(target as f64 / 1e4, &found, curve));
                memory_bytes = found.is_reached.then(|| sizing::memory_bytes(curve, &found.point));
                Vec::from_iter(found.is_reached.then_some(found.point))
            }
            None if self.is_whole_curve() => [curve.whole()?, curve.whole_in_bytes()?].concat(),
            None => {
                curve.at(&Vec::from_iter(self.capacity.iter().flat_map(|given| given.0.clone())))?
            }
        };
        let with_headroom = match (self.headroom, self.is_whole_curve()) {
            (true, _) => points.len(),
            (false, true) => points.partition_point(|point| !point.in_bytes),
            (false, false) => 0,
        };
        curve.add_headroom(&mut points[..with_headroom])?;
        let size_limit = curve.best_size_limit(&points)?;

        Ok(with_guests(curve, &points, guests).map(|points| {
            sentences.extend(curve::headroom(&points));
            sentences.extend(curve::about_the_optimum(&points[..with_headroom]));
            sentences.extend(curve::dip(&points));
            sentences.extend(size_limit.map(sizing::size_limit));
            for guest in guests.iter().map(Contender::name) {
                if points.iter().any(|point| !point.contender_hits.contains_key(guest)) {
                    sentences.push(format!("{guest} plays only a trace of one power, with a capacity in entries that it accepts."));
                }
            }
            Findings { points, memory_bytes, sentences }
        }))
    }

    fn print_json(&self, findings: &Findings, trace: &Trace) -> Result<()> {
        let objects = findings.points.iter().map(|point| {
            let mut object = json!(point);
            object["misses"] = (point.requests - point.hits).into();
            object["distinct_keys"] = trace.distinct().into();
            if self.headroom || self.is_whole_curve() {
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
