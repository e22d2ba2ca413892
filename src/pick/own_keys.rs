//! The race of plain caches on a log's own keys.

use compact_str::{CompactString, ToCompactString};
use grimoire_check::internals::{Access, AccessKind};
use grimoire_trace::{Event, Op, Trace};

use super::counter::Counter;
use super::recording::Recording;
use super::replays::Replays;
use super::timing::{sizes, time};
use crate::caches::{Entry, Origin};
use crate::race::Settings;
use crate::race::keys::Course;
use crate::results::{Point, Race};

/// A longer log is not played whole on threads.
const MOST_SHARED_EVENTS: usize = 10_000_000;

/// The curve, with the hits of the user's own caches, and the race if there are `candidates`.
pub fn race<'a>(
    log: &Recording,
    candidates: &[Entry],
    threads: Option<usize>,
    settings: impl Fn() -> Settings<'a>,
) -> Result<(Vec<Point>, Option<Race>), String> {
    let (trace, progress) = (&log.trace, settings().progress);
    let curve = log.question.curve(trace, progress).map_err(|error| error.to_string())?;
    let replays = Replays { trace, curve: &curve, progress };
    let guests = Vec::from_iter(candidates.iter().filter(|it| it.origin == Origin::Guest).cloned());
    let curve = log.curve.iter().map(|point| replays.with_guests(point, &guests));
    let mut curve: Vec<_> = curve.collect::<Result<_, _>>()?;
    let Some(least) = candidates.iter().map(Entry::least_capacity).max() else {
        return Ok((curve, None));
    };
    let is_a_rival =
        |it: &&Entry| it.origin != Origin::Guest && !it.contender.model.keeps_lru_order;
    let rivals = Vec::from_iter(candidates.iter().filter(is_a_rival).cloned());
    replays.add_rivals((&log.curve, &mut curve), &rivals, Some(log.events_for_a_rival))?;

    let points = Vec::from_iter(log.points.iter().filter(|it| it.capacity >= least as u64));
    let can_share = log.question.warm_up == 0 && trace.events().len() <= MOST_SHARED_EVENTS;
    let numbered = threads.filter(|_| can_share).map(|it| (accesses(log, trace, u64::from), it));
    let mut replayed = Vec::new();
    for point in &points {
        let point = replays.with_candidates(
            point,
            candidates,
            log.question.target,
            log.events_for_a_candidate,
        )?;
        let on_threads = numbered.as_ref().map(|(accesses, threads)| {
            let counter = Counter { warm_up: &[], accesses, candidates, point: &point, progress };
            // Expiry and conditional writes are only for a replay, and give LRU other hits.
            let is_plain = counter.hits_of_lru()? == Some(point.hits);
            is_plain.then(|| counter.count(Some(*threads))).transpose()
        });
        replayed.push(on_threads.transpose()?.flatten().unwrap_or(point));
    }
    drop(numbered);
    let own_capacities = &replayed.last().expect("there is a capacity").own_capacities;

    let (timed, texts) = (&*log.timed, texts(&log.timed));
    let capacities =
        points.iter().map(|it| (it.capacity, timed.distinct().min(it.peak_entries as usize)));
    let sizes = sizes(&Vec::from_iter(capacities), threads, true);
    let accesses = accesses(log, timed, |key| texts[key as usize].clone());
    let course = Course { workload: log.described.clone(), accesses, sizes };
    let mut race = time(
        vec![course],
        candidates,
        log.in_bytes,
        timed.ample_capacity(),
        own_capacities,
        settings(),
    )?;
    let cells = race.cells.iter_mut().filter(|cell| cell.threads == threads);
    cells.zip(replayed).for_each(|(cell, point)| cell.replay = Some(point));
    Ok((curve, Some(race)))
}

/// If any key is not UTF-8, all are escaped, so that no two become one.
fn texts(trace: &Trace) -> Vec<CompactString> {
    let names = (0..trace.distinct() as u32).map(|key| trace.name(key));
    let as_given: Result<_, _> = names.clone().map(CompactString::from_utf8).collect();
    as_given.unwrap_or_else(|_| names.map(|name| name.escape_ascii().to_compact_string()).collect())
}

/// Every kind of write is timed as a plain one.
fn accesses<K>(log: &Recording, trace: &Trace, key_of: impl Fn(u32) -> K) -> Vec<Access<K>> {
    let access = |Event { op, key, size, fills, .. }: Event| {
        let fits = size.zip(log.question.max_size).is_none_or(|(size, most)| size <= most);
        let kind = match (op, fits) {
            (Op::Read, true) if fills => AccessKind::Read,
            (Op::Read | Op::Expire, _) => AccessKind::Look,
            (Op::Delete, _) | (_, false) => AccessKind::Delete,
            _ => AccessKind::Write,
        };
        Access { kind, key: key_of(key), size: size.filter(|_| log.in_bytes).unwrap_or(1) }
    };
    trace.events().map(access).collect()
}

#[test]
fn keys_that_are_not_utf_8_stay_apart() {
    let mut options = grimoire_trace::Options::default();
    options.enough = Some(9);
    let trace = Trace::read("t", &b"a\xfe\na\xff\na\\xff\n"[..], &options, &|_| {}).unwrap();
    assert_eq!(texts(&trace), [r"a\xfe", r"a\xff", r"a\\xff"]);
}
