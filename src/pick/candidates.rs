//! The plain caches that could be shipped for a log: who they are, their replays and their race.

use compact_str::CompactString;
use grimoire_check::Contender;
use grimoire_check::roster::Role;

use super::recording::Recording;
use super::replays::Replays;
use super::{Job, own_keys};
use crate::measure::Settings;
use crate::peers::{self, Candidate};
use crate::results::{Benchmark, Log, Point};

/// The caches that will be raced though the user did not enter them, each once.
pub fn unchecked(job: &Job) -> Vec<Contender> {
    let in_bytes = job.work.log.as_ref().is_some_and(|log| log.in_bytes);
    let mut unchecked: Vec<Contender> = Vec::new();
    for Candidate::<CompactString> { checked, .. } in
        [false, in_bytes].into_iter().flat_map(peers::candidates)
    {
        if job.contenders.iter().chain(&unchecked).all(|other| other.name() != checked.name()) {
            unchecked.push(checked);
        }
    }
    unchecked
}

/// Ours, the published caches and the `guests`. A user's own cache takes the place of a namesake.
fn candidates(log: &Recording, guests: &[Contender]) -> Vec<Candidate<CompactString>> {
    let mut candidates = peers::candidates(log.in_bytes);
    for guest in guests.iter().filter(|_| !log.in_bytes) {
        match candidates.iter_mut().find(|peer| peer.played.name() == guest.name()) {
            Some(namesake) if guest.role() == Role::Guest => *namesake = guest.into(),
            Some(_) => {}
            None => candidates.push(guest.into()),
        }
    }
    candidates
}

/// The curve, and the replays and the race of the candidates if they can play the log.
pub fn measure<'a>(
    job: &Job,
    log: &Recording,
    guests: &[Contender],
    settings: impl Fn() -> Settings<'a>,
) -> Result<(Vec<Point>, Log, Option<Benchmark>), String> {
    let (trace, progress) = (&log.trace, settings().progress);
    let curve = log.question.curve(trace, progress).map_err(|error| error.to_string())?;
    let replays = Replays { trace, curve: &curve, progress };
    let curve = log
        .curve
        .iter()
        .map(|point| replays.with_guests(point, guests))
        .collect::<Result<_, _>>()?;

    let mut candidates = candidates(log, guests);
    let largest = log.points.last().map_or(0, |point| point.capacity);
    let least = |it: &Candidate<_>| it.played.dialect().least_capacity() as u64;
    candidates.retain(|it| least(it) <= largest);
    let least = candidates.iter().map(least).fold(0, u64::max);
    let mut points = log.points.clone();
    points.retain(|point| trace.is_plain_lru() && point.capacity >= least);

    let played = Vec::from_iter(candidates.iter().map(|it| it.played.clone()));
    let timed_keys = log.timed.distinct() as u64;
    let asked = Log {
        miss_cost_ns: job.miss_cost.map(|cost| cost.as_nanos() as f64),
        chose_capacity: log.question.is_open(),
        shows_grimoires: job.wants_grimoires,
        has_expiry: trace.has_expiry(),
        max_size: log.question.max_size,
        notes: [trace.notes(), &log.caveats].concat(),
        left_out: trace.left_out().clone(),
        too_few_timed_keys: Some(timed_keys)
            .filter(|&keys| points.last().is_some_and(|it| keys < it.peak_entries)),
        points: points
            .iter()
            .map(|point| replays.with_candidates(point, &played))
            .collect::<Result<_, _>>()?,
    };
    let race = (!points.is_empty()).then(|| own_keys::race(log, &candidates, &points, settings()));
    Ok((curve, asked, race.transpose()?))
}
