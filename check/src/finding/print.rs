//! A finding in words.

use std::fmt;

use grimoire_common::words::{count, plural};

use super::reduce::Shrinking;
use super::rust_test;
use crate::failure::{Failure, Problem, View};
use crate::model::{Model, Rule};
use crate::script::Call;

/// The most lines of a script that are printed.
const MAX_LINES: usize = 40;
/// The most characters of a call or an answer that are printed.
const MAX_WIDTH: usize = 600;
const MAX_CALLS_OF_A_POLICY: usize = 1000;

pub(super) struct Details {
    pub(super) failure: Failure,
    pub(super) model: Model,
    /// `None` for a foreign program.
    pub(super) type_path: Option<String>,
    pub(super) shrinking: Shrinking,
}

impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { failure, model, shrinking, type_path } = self;
        let (source, calls) = (&failure.source, plural(failure.calls.len(), "call"));
        match shrinking {
            Shrinking::Minimal => writeln!(f, "Found by {source}; shrunk to {calls}:"),
            Shrinking::OutOfTime => {
                writeln!(f, "Found by {source}; {calls} when shrinking ran out of time:")
            }
            Shrinking::DidNotRecur => {
                writeln!(f, "Found by {source}; it did not recur, so its {calls} are not shrunk:")
            }
        }?;
        let runs: Vec<&[Call]> = failure.calls.chunk_by(PartialEq::eq).collect();
        writeln!(f, "\n{}", listing(&runs))?;
        match failure.mode.view {
            View::Cloned => writeln!(f, "With the cache replaced by its clone between calls.")?,
            View::Colliding => writeln!(f, "With a hasher that sends every name to one value.")?,
            View::Answers | View::State => {}
        }
        let both = |expected, actual| format!("  expected: {expected}\n  actual:   {actual}");
        match &failure.problem {
            Problem::Answer { expected, actual } => {
                writeln!(f, "At the last call\n{}", both(abridged(expected), abridged(actual)))
            }
            Problem::State { what, expected, actual } => {
                let [what, expected, actual] = [what, expected, actual].map(abridged);
                writeln!(f, "At the last call, {what}\n{}", both(expected, actual))
            }
            Problem::Broke(how) | Problem::Duty(_, how) => writeln!(f, "At the last call {how}"),
            Problem::Hung => {
                writeln!(f, "At the last call it did not return for seconds, as in an endless loop")
            }
        }?;
        let Rule { words, advice } = (model.broken_rule)(failure);
        writeln!(f, "Rule: {words}")?;
        // A difference of policy shows within a few calls.
        let advice = advice.filter(|_| failure.calls.len() <= MAX_CALLS_OF_A_POLICY);
        advice.iter().try_for_each(|advice| writeln!(f, "This may be no bug. {advice}"))?;

        let mut test = String::new();
        if runs.len() <= MAX_LINES {
            rust_test::write(&mut test, failure, model, type_path.as_deref())?;
        }
        if (1..MAX_LINES * MAX_WIDTH / 2).contains(&test.len()) {
            write!(f, "\nAs a Rust test:\n\n{test}")?;
        }
        Ok(())
    }
}

/// The runs of equal calls; of a long script, only its two ends.
fn listing(runs: &[&[Call]]) -> String {
    let lines = |runs: &[&[Call]]| -> String {
        let line = |run: &&[Call]| match run.len() {
            times @ ..=5 => format!("    {}\n", abridged(&run[0])).repeat(times),
            times => format!("    {}  # {} times\n", abridged(&run[0]), count(times)),
        };
        runs.iter().map(line).collect()
    };
    if runs.len() <= MAX_LINES {
        return lines(runs);
    }
    let (head, rest) = runs.split_at(MAX_LINES / 2);
    let (middle, tail) = rest.split_at(rest.len() - MAX_LINES / 2);
    let left_out = plural(middle.iter().map(|run| run.len()).sum::<usize>(), "more call");
    format!("{}    # {left_out}; the saved script has them all\n{}", lines(head), lines(tail))
}

fn abridged(value: impl ToString) -> String {
    let text = value.to_string();
    match text.char_indices().nth(MAX_WIDTH) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
