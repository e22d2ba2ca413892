use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use grimoire_check::Contender;
use grimoire_check::roster::Role;
use grimoire_check::words::count;
use serde_json::{Value, json};

use super::trace_flags::TraceFlags;
use super::{Status, find_all, parse_capacity, remark, say, with_progress};
use crate::files::label;
use crate::pick::work::with_guests;
use crate::report::curve::{grid, headroom};
use crate::report::units::{bytes, percent};
use grimoire_trace::{Capacity, Curve, Point, Trace};

#[derive(Args)]
pub(super) struct Replay {
    /// The trace: plain, gzip, zstd or xz
    trace: PathBuf,
    /// The capacities to replay it at: entries, or bytes as in 64MiB [default: a whole curve]
    #[arg(long, value_name = "N,N", value_delimiter = ',', value_parser = parse_entries_or_bytes)]
    capacity: Vec<Capacity>,
    /// Find the smallest capacity with this hit ratio
    #[arg(long, value_name = "PERCENT", conflicts_with = "capacity", value_parser = parse_per_million)]
    target: Option<u64>,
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

/// Bytes must say so: "10k" could be meant either way.
fn parse_entries_or_bytes(text: &str) -> Result<Capacity, String> {
    let text = text.trim();
    if !text.ends_with(['b', 'B']) || text.starts_with("00") {
        return Ok(Capacity::Entries(parse_capacity(text)? as u64));
    }
    Ok(Capacity::Bytes(text.parse::<bytesize::ByteSize>()?.as_u64()))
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
        let has_headroom = self.headroom || (self.target.is_none() && self.capacity.is_empty());
        let (points, mut sentences) = with_progress("", |progress| {
            let curve = Curve::new(&trace, self.warm_up, progress)?;
            let (mut points, sentences) = match self.target {
                Some(target) => size_for(target, &curve, &trace)?,
                None if self.capacity.is_empty() => (curve.whole()?, Vec::new()),
                None => (curve.at(&self.capacity)?, Vec::new()),
            };
            if has_headroom {
                curve.add_headroom(&mut points)?;
            }
            anyhow::Ok((with_guests(&curve, &points, &guests), sentences))
        })?;
        let points = match points {
            Ok(points) => points,
            Err(wrong) => {
                remark(wrong);
                return Ok(Status::Wrong);
            }
        };
        sentences.extend(headroom(&points));
        for guest in guests.iter().map(Contender::name) {
            if points.iter().any(|point| !point.contender_hits.contains_key(guest)) {
                sentences.push(format!("{guest} plays only a trace of one power, with a capacity in entries that it accepts."));
            }
        }
        if has_headroom && points.iter().any(|point| point.optimal_hits.is_none()) {
            sentences.push(
                "The optimum is known only for reads at one power, with a capacity in entries."
                    .to_owned(),
            );
        }

        if self.json {
            let objects = points.iter().map(|point| {
                let mut object = json!(point);
                object["misses"] = (point.requests - point.hits).into();
                object["distinct_keys"] = trace.distinct().into();
                if has_headroom {
                    object["optimal_hits"] = point.optimal_hits.into();
                }
                if self.target.is_some() {
                    let (own, values) = trace.memory(point.capacity);
                    object["memory_bytes"] = own.saturating_add(values.unwrap_or(0)).into();
                }
                object
            });
            sentences.iter().for_each(remark);
            say(format_args!("{:#}", objects.collect::<Value>()))?;
        } else {
            let table = (!points.is_empty()).then(|| grid(&points).terminal());
            say(Vec::from_iter(table.into_iter().chain(sentences)).join("\n\n"))?;
        }
        Ok(Status::Fine)
    }
}

/// The one point that reaches the target, if any, and that in words.
fn size_for(
    per_million: u64,
    curve: &Curve<'_>,
    trace: &Trace,
) -> Result<(Vec<Point>, Vec<String>)> {
    let target = per_million as f64 / 1e4;
    let point = match curve.reaching(per_million)? {
        Ok(point) => point,
        Err(ceiling) => {
            let ceiling = percent(ceiling.hits, ceiling.requests, 2);
            let words = format!(
                "{target}% cannot be reached: the ceiling, with room for every key, is {ceiling}."
            );
            return Ok((Vec::new(), vec![words]));
        }
    };
    let memory = match trace.memory(point.capacity) {
        (own, None) => format!("{} and the values", bytes(own as f64)),
        (own, Some(values)) => format!(
            "{}, and {} for values of the mean size",
            bytes(own as f64),
            bytes(values as f64)
        ),
    };
    let mut words = format!(
        "{target}% needs a capacity of {}. For that many keys a Cache takes about {memory}.",
        count(point.capacity)
    );
    if !trace.is_plain_lru() {
        words += " With powers or charges, hits need not rise with the capacity: one less falls short, but a smaller one may not.";
    }
    Ok((vec![point], vec![words]))
}
