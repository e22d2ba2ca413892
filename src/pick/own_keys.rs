//! The race of plain caches on a log's own keys.

use std::hash::BuildHasher;
use std::sync::Arc;

use compact_str::{CompactString, ToCompactString};
use grimoire_check::LabHasher;
use grimoire_check::internals::{Access, AccessKind};
use grimoire_trace::{Event, Op, Point, Trace};

use super::recording::Recording;
use super::replays::Replays;
use crate::caches::{Entry, Origin};
use crate::race::{Settings, keys};
use crate::results::{self, Race};

/// The curve, with the hits of the user's own caches, and the race if there are `candidates`.
pub fn race<'a>(
    log: &Recording,
    candidates: &[Entry],
    settings: impl Fn() -> Settings<'a>,
) -> Result<(Vec<results::Point>, Option<Race>), String> {
    let (trace, progress) = (&log.trace, settings().progress);
    let curve = log.question.curve(trace, progress).map_err(|error| error.to_string())?;
    let replays = Replays { trace, curve: &curve, progress };
    let guests = Vec::from_iter(candidates.iter().filter(|it| it.origin == Origin::Guest).cloned());
    let curve = log.curve.iter().map(|point| replays.with_guests(point, &guests));
    let curve = curve.collect::<Result<_, _>>()?;
    let Some(least) = candidates.iter().map(Entry::least_capacity).max() else {
        return Ok((curve, None));
    };

    let points = Vec::from_iter(log.points.iter().filter(|it| it.capacity >= least as u64));
    let replayed = points.iter().map(|point| replays.with_candidates(point, candidates));
    let replayed = replayed.collect::<Result<Vec<_>, _>>()?;
    let mut race = time(log, candidates, &points, settings())?;
    race.cells.iter_mut().zip(replayed).for_each(|(cell, point)| cell.replay = Some(point));
    Ok((curve, Some(race)))
}

fn time(
    log: &Recording,
    candidates: &[Entry],
    points: &[&Point],
    settings: Settings<'_>,
) -> Result<Race, String> {
    let (trace, mut described) = (&*log.timed, log.described.clone());
    let entries = |point: &Point| trace.distinct().min(point.peak_entries as usize);
    let sizes = Vec::from_iter(points.iter().map(|point| (point.capacity, entries(point))));
    let texts = texts(trace);
    let numbers: Option<Vec<u64>> = texts.iter().map(|text| as_number(text)).collect();
    let ways = candidates.iter().filter_map(|it| Some((it, it.on_keys(log.in_bytes)?.clone())));
    let on_texts: Option<Vec<_>> =
        ways.clone().map(|(it, way)| Some(it.entrant(way.texts?))).collect();
    let numbers = match (numbers, on_texts) {
        (Some(numbers), _) => numbers,
        (None, Some(field)) => {
            return keys::run(&field, described, accesses(log, &texts), &sizes, settings);
        }
        (None, None) => {
            described.about +=
                " A PlainCache takes only numbers, so every cache gets a number for each key.";
            (0..texts.len()).map(|key| LabHasher::default().hash_one(key)).collect()
        }
    };
    // A user's cache may allocate ahead, and the work could never fill more than this.
    let field = ways.map(|(it, way)| {
        let ample =
            if log.in_bytes { usize::MAX } else { trace.ample_capacity().max(it.least_capacity()) };
        it.entrant(Arc::new(move |capacity: usize| (way.numbers)(capacity.min(ample))))
    });
    keys::run(&Vec::from_iter(field), described, accesses(log, &numbers), &sizes, settings)
}

/// If any key is not UTF-8, all are escaped, so that no two become one.
fn texts(trace: &Trace) -> Vec<CompactString> {
    let names = (0..trace.distinct() as u32).map(|key| trace.name(key));
    let as_given: Result<_, _> = names.clone().map(CompactString::from_utf8).collect();
    as_given.unwrap_or_else(|_| names.map(|name| name.escape_ascii().to_compact_string()).collect())
}

/// "07" is another key than "7".
fn as_number(text: &str) -> Option<u64> {
    text.parse().ok().filter(|number: &u64| number.to_compact_string() == text)
}

/// Every kind of write is timed as a plain one.
fn accesses<K: Clone>(log: &Recording, keys: &[K]) -> Vec<Access<K>> {
    let access = |Event { op, key, size, fills, .. }: Event| {
        let fits = size.zip(log.question.max_size).is_none_or(|(size, most)| size <= most);
        let kind = match (op, fits) {
            (Op::Read, true) if fills => AccessKind::Read,
            (Op::Read | Op::Expire, _) => AccessKind::Look,
            (Op::Delete, _) | (_, false) => AccessKind::Delete,
            _ => AccessKind::Write,
        };
        Access {
            kind,
            key: keys[key as usize].clone(),
            size: size.filter(|_| log.in_bytes).unwrap_or(1),
        }
    };
    log.timed.events().map(access).collect()
}

#[test]
fn keys_that_are_not_utf_8_stay_apart() {
    let mut options = grimoire_trace::Options::default();
    options.enough = Some(9);
    let trace = Trace::read("t", &b"a\xfe\na\xff\na\\xff\n"[..], &options, &|_| {}).unwrap();
    assert_eq!(texts(&trace), [r"a\xfe", r"a\xff", r"a\\xff"]);
}
