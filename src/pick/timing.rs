//! Times plain caches on keys of the type that suits them: numbers, or else text.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use compact_str::{CompactString, ToCompactString};
use grimoire_check::LabHasher;
use grimoire_check::internals::Access;

use crate::caches::{Entry, Origin};
use crate::race::Settings;
use crate::race::keys::{self, Course, Size};
use crate::results::Race;

/// Up to this many threads, every number of them is raced.
const FEW_THREADS: usize = 8;

/// Each capacity, with the most entries that it holds, on all the threads. If the verdict is for the
/// last, that is raced on fewer too.
pub fn sizes(
    capacities: &[(u64, usize)],
    threads: Option<usize>,
    has_the_verdict: bool,
) -> Vec<Size> {
    let on = |&(capacity, entries), threads| Size { capacity, entries, threads };
    let (last, others) = capacities.split_last().expect("there is a capacity");
    let most = threads.filter(|_| has_the_verdict).unwrap_or(0);
    let fewer = (1..most).filter(|it| most <= FEW_THREADS || it.is_power_of_two());
    let at_the_last = fewer.map(Some).chain([threads]).map(|threads| on(last, threads));
    others.iter().map(|size| on(size, threads)).chain(at_the_last).collect()
}

/// The work could never fill more than `ample` entries. A candidate with a capacity of its own has that
/// in every cell.
pub fn time(
    mut courses: Vec<Course<CompactString>>,
    candidates: &[Entry],
    in_bytes: bool,
    ample: usize,
    own_capacities: &BTreeMap<String, u64>,
    settings: Settings<'_>,
) -> Result<Race, String> {
    // A user's cache may allocate ahead.
    let sizing = |entry: &Entry| {
        let own = own_capacities.get(entry.name()).map(|&it| it.try_into().unwrap_or(usize::MAX));
        let is_clamped = !in_bytes && entry.origin == Origin::Guest;
        let ample = if is_clamped { ample.max(entry.least_capacity()) } else { usize::MAX };
        move |capacity: usize| own.unwrap_or(capacity).min(ample)
    };
    let are_numbers =
        courses.iter().flat_map(|it| &it.accesses).all(|it| as_number(&it.key).is_some());
    let ways = candidates.iter().filter_map(|it| Some((it, it.on_keys(in_bytes)?.clone())));
    let on_texts = ways.clone().map(|(it, way)| {
        way.texts.map(|way| it.entrant(way.start, way.handles).resized(sizing(it)))
    });
    match on_texts.collect::<Option<Vec<_>>>() {
        _ if are_numbers => {}
        Some(field) => return keys::run(&field, courses, settings),
        None => courses.iter_mut().for_each(|course| {
            course.workload.about +=
                " A PlainCache takes only numbers, so every cache gets a number for each key.";
        }),
    }

    let number = |text: &str| {
        as_number(text)
            .filter(|_| are_numbers)
            .unwrap_or_else(|| LabHasher::default().hash_one(text))
    };
    let courses = courses.into_iter().map(|Course { workload, accesses, sizes }| {
        let accesses = accesses.into_iter().map(|Access { kind, key, size }| Access {
            kind,
            key: number(&key),
            size,
        });
        Course { workload, accesses: accesses.collect(), sizes }
    });
    let field = ways
        .map(|(it, way)| it.entrant(way.numbers.start, way.numbers.handles).resized(sizing(it)));
    keys::run(&Vec::from_iter(field), courses.collect(), settings)
}

/// "07" is another key than "7".
fn as_number(text: &str) -> Option<u64> {
    text.parse().ok().filter(|number: &u64| number.to_compact_string() == text)
}
