//! Finds repeated calls in a script, so that a finding can print them in one line.

use crate::script::{Call, Key};

/// Fewer calls than this are clearer one by one.
const LEAST_CALLS: usize = 6;

pub(super) enum Run<'a> {
    One(&'a Call),
    /// A few calls, again and again.
    Repeat(&'a [Call], usize),
    /// The same call on keys that count up by one.
    Counting(&'a [Call]),
}

impl Run<'_> {
    pub(super) fn calls(&self) -> usize {
        match self {
            Self::One(_) => 1,
            Self::Repeat(round, times) => round.len() * times,
            Self::Counting(calls) => calls.len(),
        }
    }
}

pub(super) fn runs(mut calls: &[Call]) -> Vec<Run<'_>> {
    let mut runs = Vec::new();
    while let Some(first) = calls.first() {
        let repeats = calls.len().min(4);
        let repeats = (1..=repeats).map(|period| {
            let round = &calls[..period];
            Run::Repeat(round, calls.chunks(period).take_while(|it| *it == round).count())
        });
        let is_next = |pair: &&[Call]| match pair[0].key.number().checked_add(1) {
            Some(next) => pair[1] == Call { key: Key::Number(next), ..pair[0] },
            None => false,
        };
        let counting = Run::Counting(&calls[..1 + calls.windows(2).take_while(is_next).count()]);
        let is_long = |run: &Run<'_>| match run {
            Run::Repeat(_, times) => *times >= LEAST_CALLS,
            run => run.calls() >= LEAST_CALLS,
        };
        let run = repeats.chain([counting]).find(is_long).unwrap_or(Run::One(first));
        calls = &calls[run.calls()..];
        runs.push(run);
    }
    runs
}
