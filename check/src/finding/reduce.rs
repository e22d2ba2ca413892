//! Makes a failure recur, in the plainest view, and shrinks it.

use std::time::Instant;

use crate::failure::{Divergence, Failure, Mode, Problem, View};
use crate::limit::Limit;
use crate::scribe::Scribe;
use crate::script::{Act, Call};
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
        // A program may have failed only because of what earlier attempts left in it, and a call
        // may have seemed hung, or a value leaked, only because shrinking waits less.
        subject.restart();
        let is_confirmed = (!plain.problem.takes_patience()
            && (subject.rust_type().is_some() || !done))
            || subject.compare(&plain.calls, mode, Limit::default()).is_err();
        if is_confirmed {
            *failure = plain;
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
            finished(shrink(failure, &model, deadline, &mut afresh))
        }
        None if Instant::now() > deadline => Shrinking::OutOfTime,
        None => Shrinking::DidNotRecur,
    }
}

/// Whether each attempt to shrink the failure will sleep.
fn sleeps(subject: &mut dyn Subject, Failure { calls, problem, .. }: &Failure) -> bool {
    let has_waits = calls.len() <= MAX_SLEEPING_CALLS && calls.iter().any(|it| it.wait().is_some());
    has_waits && *problem != Problem::Hung && !takes(subject, Act::Wait)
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
