//! Times plain caches on keys of the type that suits them: numbers, or else text.

use std::hash::BuildHasher;
use std::sync::Arc;

use compact_str::{CompactString, ToCompactString};
use grimoire_check::LabHasher;
use grimoire_check::internals::{Access, StartHandles};

use crate::caches::{Entry, Way};
use crate::race::Settings;
use crate::race::keys::{self, Course};
use crate::results::Race;

/// The work could never fill more than `ample` entries.
pub fn time(
    mut courses: Vec<Course<CompactString>>,
    candidates: &[Entry],
    in_bytes: bool,
    ample: usize,
    settings: Settings<'_>,
) -> Result<Race, String> {
    let are_numbers =
        courses.iter().flat_map(|it| &it.accesses).all(|it| as_number(&it.key).is_some());
    let ways = candidates.iter().filter_map(|it| Some((it, it.on_keys(in_bytes)?.clone())));
    let on_texts =
        ways.clone().map(|(it, way)| way.texts.map(|way| it.entrant(way.start, way.handles)));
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
    // A user's cache may allocate ahead.
    let field = ways.map(|(it, way)| {
        let Way { start, handles } = way.numbers;
        let ample = if in_bytes { usize::MAX } else { ample.max(it.least_capacity()) };
        let handles = handles.map(|start| -> StartHandles<_> {
            Arc::new(move |capacity: usize, threads| start(capacity.min(ample), threads))
        });
        it.entrant(Arc::new(move |capacity: usize| start(capacity.min(ample))), handles)
    });
    keys::run(&Vec::from_iter(field), courses.collect(), settings)
}

/// "07" is another key than "7".
fn as_number(text: &str) -> Option<u64> {
    text.parse().ok().filter(|number: &u64| number.to_compact_string() == text)
}
