//! A failure, made as plain as time allows.

mod print;
mod rust_test;

use std::time::{Duration, Instant};

use grimoire_cache::Refusal;

use crate::scribe::Scribe;
use crate::script::{Call, Dialect, to_text};
use crate::shrink::shrink;
use crate::subject::{Divergence, Failure, Limit, Mode, Problem, Subject, View};

/// Above this length, a failure is tried in answers alone and then as it was found, but not in
/// the views between.
const LONG: usize = 30_000;
/// A short script is played up to this many times, or until this many calls, to see it fail.
const MOST_PLAYS: usize = 8;
const PLAYS_IN_CALLS: usize = 400;

/// A script on which a contender goes wrong. It prints with the expected and the actual answer,
/// the rule that was broken, and a test to paste.
pub struct Finding(Box<Details>);

struct Details {
    failure: Failure,
    dialect: Dialect,
    type_path: Option<String>,
    shrinking: Shrinking,
}

#[derive(Clone, Copy, PartialEq)]
enum Shrinking {
    Minimal,
    OutOfTime,
    DidNotRecur,
}

impl Finding {
    /// The script, in the form that `grimoire run` reads. Its last call is the one that fails.
    pub fn script(&self) -> String {
        to_text(self.calls())
    }

    #[doc(hidden)]
    pub fn shrunk(subject: &mut dyn Subject, mut failure: Failure, time: Duration) -> Self {
        let type_path = subject.rust_type().map(str::to_owned);
        // A program that cannot answer its first call leaves nothing to learn by waiting again.
        let never_answered = type_path.is_none()
            && failure.calls.len() <= 2
            && matches!(failure.problem, Problem::Broke(_));
        let shrinking = if never_answered {
            Shrinking::Minimal
        } else {
            let a_year = Duration::from_secs(365 * 24 * 3600);
            reduce(subject, &mut failure, Instant::now() + time.min(a_year))
        };
        Self(Box::new(Details { failure, dialect: subject.dialect(), type_path, shrinking }))
    }

    /// If not, only Rust can make these calls.
    #[doc(hidden)]
    pub fn has_valid_arguments(&self) -> bool {
        self.calls().iter().all(has_valid_arguments)
    }

    pub(crate) fn failure(&self) -> &Failure {
        &self.0.failure
    }

    pub(crate) fn calls(&self) -> &[Call] {
        &self.failure().calls
    }

    pub(crate) fn is_minimal(&self) -> bool {
        self.0.shrinking == Shrinking::Minimal
    }
}

impl std::error::Error for Finding {}

fn has_valid_arguments(call: &Call) -> bool {
    match call {
        Call::Prepare { name, power, charges } => {
            Refusal::check_arguments(name, *power, *charges).is_ok()
        }
        _ if call.verb().is_plain() => true,
        _ => call.name().is_none_or(|name| Refusal::check_arguments(name, 1, 1).is_ok()),
    }
}

fn reduce(subject: &mut dyn Subject, failure: &mut Failure, deadline: Instant) -> Shrinking {
    let (limit, history) = (Limit::strictly_until(deadline), subject.restart());
    let dialect = subject.dialect();
    let finished = |done| if done { Shrinking::Minimal } else { Shrinking::OutOfTime };
    if let Some(mut plain) = plainest(subject, failure, limit) {
        *failure = plain.clone();
        let mode = plain.mode;
        let done = shrink(&mut plain, dialect, deadline, &mut |calls| {
            recurring(subject, calls, mode, limit)
        });
        // A program may have failed only because of what earlier attempts left in it, and a call
        // may have seemed hung only because shrinking waits less.
        subject.restart();
        let is_confirmed = (plain.problem != Problem::Hung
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
            finished(shrink(failure, dialect, deadline, &mut afresh))
        }
        None if Instant::now() > deadline => Shrinking::OutOfTime,
        None => Shrinking::DidNotRecur,
    }
}

/// Plain caches commonly seed their hashers at random, so a fault may show only in some plays.
fn recurring(
    subject: &mut dyn Subject,
    calls: &[Call],
    mode: Mode,
    limit: Limit,
) -> Option<Divergence> {
    let plays = if subject.dialect().is_plain() {
        (PLAYS_IN_CALLS / calls.len()).clamp(1, MOST_PLAYS)
    } else {
        1
    };
    (0..plays).find_map(|_| subject.compare(calls, mode, limit).err())
}

/// The failure again, if possible in answers alone: a few more calls may bring a wrong state out.
fn plainest(subject: &mut dyn Subject, failure: &Failure, mut limit: Limit) -> Option<Failure> {
    let endings: [fn(&mut Scribe); 4] =
        [|_| (), Scribe::cast_all, |scribe| scribe.drain(false), |scribe| scribe.drain(true)];
    let views = if failure.calls.len() > LONG { &[View::Answers] } else { subject.views() };
    let modes: Vec<Mode> = views.iter().map(|view| view.closely()).chain([failure.mode]).collect();
    for mode in modes {
        // A plain cache shows nothing but answers to begin with.
        for ending in &endings[..if subject.dialect().is_plain() { 1 } else { endings.len() }] {
            if limit.is_reached(0) {
                return None;
            }
            let mut scribe = Scribe::after(subject.dialect(), &failure.calls);
            ending(&mut scribe);
            if let Some(wrong) = recurring(subject, &scribe.calls, mode, limit) {
                return Some(Failure::new(&scribe.calls, mode, wrong, &failure.source));
            }
        }
    }
    None
}
