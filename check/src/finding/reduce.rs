//! Makes a failure recur, in the plainest view, and shrinks it.

use std::time::{Duration, Instant};

use crate::failure::{Divergence, Failure, Mode, Problem, View};
use crate::limit::Limit;
use crate::scribe::Scribe;
use crate::script::{Act, Call, has_threads};
use crate::shrink::shrink;
use crate::shrink::together::shrink_together;
use crate::subject::{Subject, takes};

/// Above this length, a failure is tried in answers alone and then as it was found, but not in
/// the views between.
const LONG: usize = 30_000;
/// A short script is played up to this many times, or until this many calls, to see it fail.
const MOST_PLAYS: usize = 8;
const PLAYS_IN_CALLS: usize = 400;
/// Above the longest that the swarm and the fuzzer write. A longer one has too many smaller ones to list.
const MAX_SLEEPING_CALLS: usize = 1000;
const CALLS_FOR_A_MILLISECOND: usize = 20;
/// How long a script with threads is played again and again: to see it fail at all, and then for each
/// smaller script. The second is short, so that the script that is left fails often.
const TIME_TO_RECUR: Duration = Duration::from_millis(400);
const TIME_FOR_AN_ATTEMPT: Duration = Duration::from_millis(20);
/// A race is proved by its history, so its script is worth less time.
const TIME_TO_SHRINK_A_RACE: Duration = Duration::from_secs(3);
const MOST_COUNTED_PLAYS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shrinking {
    Minimal,
    OutOfTime,
    DidNotRecur,
}

pub(super) fn reduce(
    subject: &mut dyn Subject,
    failure: &mut Failure,
    deadline: Instant,
) -> Shrinking {
    if has_threads(&failure.calls) {
        return reduce_race(subject, failure, deadline.min(Instant::now() + TIME_TO_SHRINK_A_RACE));
    }
    let (limit, history) = (Limit::strictly_until(deadline), subject.restart());
    let model = subject.model();
    let finished = |done| if done { Shrinking::Minimal } else { Shrinking::OutOfTime };
    if let Some(mut plain) = plainest(subject, failure, limit) {
        *failure = plain.clone();
        let mode = plain.mode;
        let done = match subject.on_any_thread().filter(|_| sleeps(subject, &plain)) {
            Some(compare) => shrink_together(&mut plain, &model, deadline, &|calls| {
                compare(calls, mode, limit).err()
            }),
            None => shrink(&mut plain, &model, deadline, &mut |calls| {
                recurring(subject, calls, mode, limit)
            }),
        };
        let needs_proof = plain.problem.takes_patience() || subject.rust_type().is_none();
        if let Some(proved) = if needs_proof { proved(subject, &plain) } else { Some(plain) } {
            *failure = proved;
            return finished(done);
        }
    }
    // Something outlives `new`. Take the earlier scripts along, and start afresh each time.
    let mode = View::Answers.closely();
    let mut afresh = |calls: &[Call]| {
        subject.restart();
        subject.compare(calls, mode, limit).err()
    };
    match Some(&history).filter(|calls| !calls.is_empty()).and_then(|calls| afresh(calls)) {
        Some(wrong) => {
            *failure = Failure::new(&history, mode, wrong, &failure.source);
            let done = shrink(failure, &model, deadline, &mut afresh);
            if let Some(proved) = proved(subject, failure) {
                *failure = proved;
            }
            finished(done)
        }
        None if Instant::now() > deadline => Shrinking::OutOfTime,
        None => Shrinking::DidNotRecur,
    }
}

/// The failure as it shows afresh, and with full patience. A program may have failed only because of
/// what earlier attempts left in it, and a call may have seemed hung, or a value leaked, only because
/// shrinking waits less.
fn proved(
    subject: &mut dyn Subject,
    Failure { calls, mode, source, .. }: &Failure,
) -> Option<Failure> {
    subject.restart();
    let wrong = subject.compare(calls, *mode, Limit::default()).err()?;
    Some(Failure::new(calls, *mode, wrong, source))
}

fn reduce_race(subject: &mut dyn Subject, failure: &mut Failure, deadline: Instant) -> Shrinking {
    let (model, mode, problem) = (subject.model(), failure.mode, failure.problem.clone());
    let mut fails = |calls: &[Call], time: Duration, limit: Limit| {
        let start = Instant::now();
        let plays = (0..).take_while(|&play| play == 0 || start.elapsed() < time);
        let mut wrong = plays.filter_map(|_| subject.compare(calls, mode, limit).err());
        wrong.find(|wrong| wrong.problem.is_like(&problem))
    };
    let (limit, mut smaller) = (Limit::strictly_until(deadline), failure.clone());
    let done = shrink(&mut smaller, &model, deadline, &mut |calls| {
        // Among hundreds of attempts, one that hardly ever fails would do so once.
        fails(calls, TIME_FOR_AN_ATTEMPT, limit)?;
        fails(calls, 4 * TIME_FOR_AN_ATTEMPT, limit)
    });
    // Shrinking has less patience with a call that seems hung, or a value that seems leaked.
    let is_same = smaller.calls == failure.calls;
    let needs_proof = is_same || problem.takes_patience();
    if needs_proof && fails(&smaller.calls, TIME_TO_RECUR, Limit::default()).is_none() {
        return Shrinking::DidNotRecur;
    }
    *failure = smaller;
    if done { Shrinking::Minimal } else { Shrinking::OutOfTime }
}

/// How often a script with threads fails again.
#[derive(Clone, Copy)]
pub(super) struct Recurrence {
    pub(super) failures: usize,
    pub(super) plays: usize,
}

impl Recurrence {
    pub(super) fn of(subject: &mut dyn Subject, failure: &Failure) -> Self {
        let (start, mut counts) = (Instant::now(), Self { failures: 0, plays: 0 });
        let limit = Limit::strictly_until(start + 100 * TIME_TO_RECUR);
        while counts.plays < MOST_COUNTED_PLAYS && start.elapsed() < TIME_TO_RECUR {
            let wrong = subject.compare(&failure.calls, failure.mode, limit).err();
            counts.failures +=
                usize::from(wrong.is_some_and(|it| it.problem.is_like(&failure.problem)));
            counts.plays += 1;
        }
        counts
    }

    /// So many plays will hardly all pass.
    pub(super) fn enough_plays(self) -> usize {
        let for_one_failure = self.plays.checked_div(self.failures).unwrap_or(1000);
        (20 * for_one_failure).next_multiple_of(1000)
    }
}

/// Whether each attempt to shrink the failure will sleep.
fn sleeps(subject: &mut dyn Subject, Failure { calls, problem, .. }: &Failure) -> bool {
    let has_waits = calls.len() <= MAX_SLEEPING_CALLS && calls.iter().any(|it| it.wait().is_some());
    has_waits && !matches!(problem, Problem::Hung(_)) && !takes(subject, Act::Wait)
}

/// Caches commonly seed their hashers at random, so a fault may show only in some plays.
fn recurring(
    subject: &mut dyn Subject,
    calls: &[Call],
    mode: Mode,
    limit: Limit,
) -> Option<Divergence> {
    let waited = calls.iter().filter_map(Call::wait).map(|time| time.as_millis()).sum::<u128>();
    let length = calls.len() + CALLS_FOR_A_MILLISECOND * waited.min(1000) as usize;
    let plays = (PLAYS_IN_CALLS / length).clamp(1, MOST_PLAYS);
    (0..plays).find_map(|_| subject.compare(calls, mode, limit).err())
}

/// The failure again, if possible in answers alone: a few more calls may bring a wrong state out.
fn plainest(subject: &mut dyn Subject, failure: &Failure, mut limit: Limit) -> Option<Failure> {
    let (model, none): (_, fn(&mut Scribe)) = (subject.model(), |_| ());
    let views = if failure.calls.len() > LONG { &[View::Answers] } else { subject.views() };
    let modes: Vec<Mode> = views.iter().map(|view| view.closely()).chain([failure.mode]).collect();
    for mode in modes {
        for ending in [&none].into_iter().chain(model.revealing_endings) {
            if limit.is_reached(0) {
                return None;
            }
            let mut scribe = model.scribe(&failure.calls);
            ending(&mut scribe);
            if let Some(wrong) = recurring(subject, &scribe.calls, mode, limit) {
                return Some(Failure::new(&scribe.calls, mode, wrong, &failure.source));
            }
        }
    }
    None
}
