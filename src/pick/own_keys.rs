//! The race of plain caches on a log's own keys.

use std::hash::BuildHasher;

use compact_str::{CompactString, ToCompactString};
use grimoire_check::LabHasher;
use grimoire_check::player::{Access, AccessKind};
use grimoire_trace::{Event, Op, Point, Trace};

use super::recording::Recording;
use crate::entrant::Entrant;
use crate::measure::{Settings, keys};
use crate::peers::Candidate;
use crate::results::Benchmark;

/// The `points` have capacities that every candidate takes.
pub fn race(
    log: &Recording,
    candidates: &[Candidate<CompactString>],
    points: &[Point],
    settings: Settings<'_>,
) -> Result<Benchmark, String> {
    let (trace, mut described) = (&*log.timed, log.described.clone());
    let entries = |point: &Point| trace.distinct().min(point.peak_entries as usize);
    let sizes = Vec::from_iter(points.iter().map(|point| (point.capacity, entries(point))));
    let texts = texts(trace);
    let numbers: Option<Vec<u64>> = texts.iter().map(|text| as_number(text)).collect();
    let on_texts: Option<Vec<_>> = candidates.iter().map(|it| it.on_texts.clone()).collect();
    let numbers = match (numbers, on_texts) {
        (Some(numbers), _) => numbers,
        (None, Some(field)) => {
            return keys::benchmark(&field, described, accesses(log, &texts), &sizes, settings);
        }
        (None, None) => {
            described.about +=
                " A PlainCache takes only numbers, so every cache gets a number for each key.";
            (0..texts.len()).map(|key| LabHasher::default().hash_one(key)).collect()
        }
    };
    let field = candidates.iter().map(|Candidate { played, .. }| {
        let ample = trace.ample_capacity().max(played.dialect().least_capacity());
        Entrant::from(played).with_capacity_up_to(if log.in_bytes { usize::MAX } else { ample })
    });
    keys::benchmark(&Vec::from_iter(field), described, accesses(log, &numbers), &sizes, settings)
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
