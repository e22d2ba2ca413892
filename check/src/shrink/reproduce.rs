//! Reproduces a finding, if possible from the cache's answers alone, and then shrinks it.

use std::time::{Duration, Instant};

use super::parallel::shrink_in_parallel;
use super::passes::shrink;
use crate::api::finding::Finding;
use crate::judge::limit::Limit;
use crate::judge::mode::{Mode, View};
use crate::judge::problem::Kind;
use crate::judge::under_test::{CacheUnderTest, takes};
use crate::models::writer::ScriptWriter;
use crate::script::{Act, Call, has_threads};

/// Above this length, a finding is tried in answers alone and then as it was found, but not in
/// the views between.
const LONG: usize = 30_000;
/// A short script is run up to `MOST_PLAYS` times, or for `PLAYS_IN_CALLS` calls in all, to see it fail.
const MOST_PLAYS: usize = 8;
const PLAYS_IN_CALLS: usize = 400;
/// Longer than any script with waits that is generated. A longer script has too many smaller variants to list.
const MAX_SLEEPING_CALLS: usize = 1000;
const CALLS_FOR_A_MILLISECOND: usize = 20;
/// How long a script with threads is rerun: `TIME_TO_RECUR` to see it fail at all, and `TIME_FOR_AN_ATTEMPT`
/// for each smaller script. The second is short, so that the final script fails often.
const TIME_TO_RECUR: Duration = Duration::from_millis(400);
const TIME_FOR_AN_ATTEMPT: Duration = Duration::from_millis(20);
/// The recorded history already proves a race, so shrinking its script gets less time.
const TIME_TO_SHRINK_A_RACE: Duration = Duration::from_secs(3);
const MOST_COUNTED_PLAYS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shrinking {
    Minimal,
    OutOfTime,
    DidNotRecur,
}

pub(super) fn reduce(
    cache: &mut dyn CacheUnderTest,
    finding: &mut Finding,
    deadline: Instant,
) -> Shrinking {
    if has_threads(&finding.calls) {
        return reduce_race(cache, finding, deadline.min(Instant::now() + TIME_TO_SHRINK_A_RACE));
    }
    let (limit, history) = (Limit::strictly_until(deadline), cache.restart());
    let model = cache.model();
    let finished = |done| if done { Shrinking::Minimal } else { Shrinking::OutOfTime };
    if let Some(mut plain) = plainest(cache, finding, limit) {
        *finding = plain.clone();
        let mode = plain.mode;
        let done = match cache.on_any_thread().filter(|_| sleeps(cache, &plain)) {
            Some(compare) => shrink_in_parallel(&mut plain, &model, deadline, &|calls| {
                compare(calls, mode, limit).err()
            }),
            None => shrink(&mut plain, &model, deadline, &mut |calls| {
                recurring(cache, calls, mode, limit)
            }),
        };
        let needs_proof = plain.problem.kind.takes_patience() || cache.rust_type().is_none();
        if let Some(proved) = if needs_proof { proved(cache, &plain) } else { Some(plain) } {
            *finding = proved;
            return finished(done);
        }
    }
    // Some state survives `new`. Include the earlier scripts, and restart the program for each attempt.
    let mode = View::Answers.closely();
    let mut afresh = |calls: &[Call]| {
        cache.restart();
        cache.compare(calls, mode, limit).err()
    };
    match Some(&history).filter(|calls| !calls.is_empty()).and_then(|calls| afresh(calls)) {
        Some(wrong) => {
            *finding = wrong;
            let done = shrink(finding, &model, deadline, &mut afresh);
            if let Some(proved) = proved(cache, finding) {
                *finding = proved;
            }
            finished(done)
        }
        None if Instant::now() > deadline => Shrinking::OutOfTime,
        None => Shrinking::DidNotRecur,
    }
}

/// The finding as it shows after a restart, with the full timeouts. A program may have failed only because of
/// what earlier attempts left in it, and a call may have seemed hung, or a value leaked, only because shrinking
/// waits less.
fn proved(
    cache: &mut dyn CacheUnderTest,
    Finding { calls, mode, .. }: &Finding,
) -> Option<Finding> {
    cache.restart();
    cache.compare(calls, *mode, Limit::default()).err()
}

fn reduce_race(
    cache: &mut dyn CacheUnderTest,
    finding: &mut Finding,
    deadline: Instant,
) -> Shrinking {
    let (model, mode, kind) = (cache.model(), finding.mode, finding.problem.kind);
    let mut fails = |calls: &[Call], time: Duration, limit: Limit| {
        let start = Instant::now();
        let plays = (0..).take_while(|&play| play == 0 || start.elapsed() < time);
        let mut wrong = plays.filter_map(|_| cache.compare(calls, mode, limit).err());
        wrong.find(|wrong| wrong.problem.kind.is_like(kind))
    };
    let (limit, mut smaller) = (Limit::strictly_until(deadline), finding.clone());
    let done = shrink(&mut smaller, &model, deadline, &mut |calls| {
        // Require two failures: among hundreds of attempts, even a script that rarely fails would fail once.
        fails(calls, TIME_FOR_AN_ATTEMPT, limit)?;
        fails(calls, 4 * TIME_FOR_AN_ATTEMPT, limit)
    });
    // Shrinking has less patience with a call that seems hung, or a value that seems leaked.
    let is_same = smaller.calls == finding.calls;
    let needs_proof = is_same || kind.takes_patience();
    if needs_proof && fails(&smaller.calls, TIME_TO_RECUR, Limit::default()).is_none() {
        return Shrinking::DidNotRecur;
    }
    *finding = smaller;
    if done { Shrinking::Minimal } else { Shrinking::OutOfTime }
}

/// How often a script with threads fails again.
#[derive(Clone, Copy)]
pub(super) struct Recurrence {
    pub(super) failures: usize,
    pub(super) plays: usize,
}

impl Recurrence {
    pub(super) fn of(cache: &mut dyn CacheUnderTest, finding: &Finding) -> Self {
        let (start, mut counts) = (Instant::now(), Self { failures: 0, plays: 0 });
        let limit = Limit::strictly_until(start + 100 * TIME_TO_RECUR);
        while counts.plays < MOST_COUNTED_PLAYS && start.elapsed() < TIME_TO_RECUR {
            let wrong = cache.compare(&finding.calls, finding.mode, limit).err();
            counts.failures +=
                usize::from(wrong.is_some_and(|it| it.problem.kind.is_like(finding.problem.kind)));
            counts.plays += 1;
        }
        counts
    }

    /// Enough runs that at least one is almost sure to fail.
    pub(super) fn enough_plays(self) -> usize {
        let for_one_failure = self.plays.checked_div(self.failures).unwrap_or(1000);
        (20 * for_one_failure).next_multiple_of(1000)
    }
}

/// Whether each attempt to shrink the finding will sleep.
fn sleeps(cache: &mut dyn CacheUnderTest, Finding { calls, problem, .. }: &Finding) -> bool {
    let has_waits = calls.len() <= MAX_SLEEPING_CALLS && calls.iter().any(|it| it.wait().is_some());
    has_waits && problem.kind != Kind::Hung && !takes(cache, Act::Wait)
}

/// Caches commonly seed their hashers at random, so a fault may show only in some runs.
fn recurring(
    cache: &mut dyn CacheUnderTest,
    calls: &[Call],
    mode: Mode,
    limit: Limit,
) -> Option<Finding> {
    let waited = calls.iter().filter_map(Call::wait).map(|time| time.as_millis()).sum::<u128>();
    let length = calls.len() + CALLS_FOR_A_MILLISECOND * waited.min(1000) as usize;
    let plays = (PLAYS_IN_CALLS / length).clamp(1, MOST_PLAYS);
    (0..plays).find_map(|_| cache.compare(calls, mode, limit).err())
}

/// Reproduces the finding, if possible from the answers alone. A few more calls may make a wrong state show.
fn plainest(
    cache: &mut dyn CacheUnderTest,
    finding: &Finding,
    mut limit: Limit,
) -> Option<Finding> {
    let (model, none): (_, fn(&mut ScriptWriter)) = (cache.model(), |_| ());
    let views = if finding.calls.len() > LONG { &[View::Answers] } else { cache.views() };
    let modes: Vec<Mode> = views.iter().map(|view| view.closely()).chain([finding.mode]).collect();
    for mode in modes {
        for ending in [&none].into_iter().chain(model.revealing_endings) {
            if limit.is_reached(0) {
                return None;
            }
            let mut script = model.writer(&finding.calls);
            ending(&mut script);
            if let Some(wrong) = recurring(cache, &script.calls, mode, limit) {
                return Some(wrong);
            }
        }
    }
    None
}
