//! A finding in words.

use std::fmt;

use grimoire_common::words::{count, plural};

use super::reduce::{Recurrence, Shrinking};
use super::runs::{Run, runs};
use super::rust_test;
use crate::failure::{Failure, Problem, View};
use crate::model::Model;
use crate::rule::Rule;

/// The most lines of a script that are printed.
const MAX_LINES: usize = 40;
/// The most characters of a call or an answer that are printed.
const MAX_WIDTH: usize = 600;

pub(super) struct Details {
    pub(super) failure: Failure,
    pub(super) model: Model,
    /// `None` for a foreign program.
    pub(super) type_path: Option<String>,
    /// Whether it has work in the background, which a test must finish before it counts.
    pub(super) settles: bool,
    pub(super) shrinking: Shrinking,
    /// For a script with threads.
    pub(super) recurrence: Option<Recurrence>,
}

impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { failure, model, shrinking, type_path, settles, recurrence } = self;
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
        let runs = runs(&failure.calls);
        let threads =
            Vec::from_iter(runs.chunk_by(
                |_, next| !matches!(next, Run::One(call) if call.verb.is_about_threads()),
            ));
        let most_lines =
            if runs.len() <= MAX_LINES { MAX_LINES } else { (MAX_LINES / threads.len()).max(8) };
        writeln!(
            f,
            "\n{}",
            String::from_iter(threads.iter().map(|runs| listing(runs, most_lines)))
        )?;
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
            Problem::Broke(how) if how.starts_with("In thread") => writeln!(f, "{how}"),
            // A program's answers may be lost in its buffer, so only shrinking tells which call broke it.
            Problem::Broke(how) if type_path.is_none() && *shrinking != Shrinking::Minimal => {
                writeln!(f, "At or before the last call {how}")
            }
            Problem::Broke(how) | Problem::Duty(_, how) => writeln!(f, "At the last call {how}"),
            Problem::Drops(_, how) | Problem::Race { how, .. } => writeln!(f, "{how}"),
            Problem::Hung(threads) if !threads.is_empty() => {
                writeln!(
                    f,
                    "No thread made progress for seconds, as in a deadlock: {}.",
                    threads.join(", ")
                )
            }
            Problem::Hung(_) => {
                writeln!(f, "At the last call it did not return for seconds, as in an endless loop")
            }
        }?;
        let Rule { words, bridges } = (model.broken_rule)(failure, &model.promises);
        writeln!(f, "Rule: {words}")?;
        if !bridges.is_empty() {
            writeln!(f, "This may be no bug.")?;
        }
        for bridge in bridges {
            let remedy = if type_path.is_some() { bridge.in_rust } else { bridge.for_a_program };
            writeln!(f, "  If {}, {remedy}.", bridge.when)?;
        }

        let mut test = String::new();
        if let Some(counts @ Recurrence { failures, plays }) = *recurrence {
            let (failures, plays) = (count(failures), plural(plays, "play"));
            writeln!(
                f,
                "The script failed again in {failures} of {plays}. One failure is a proof."
            )?;
            let type_path = type_path.as_deref().unwrap_or_default();
            rust_test::write_loop(&mut test, &failure.calls, type_path, counts.enough_plays())?;
        } else if runs.len() <= MAX_LINES {
            rust_test::write(&mut test, failure, model, type_path.as_deref(), *settles)?;
        }
        if (1..MAX_LINES * MAX_WIDTH).contains(&test.len()) {
            write!(f, "\nAs a Rust test:\n\n{test}")?;
        }
        Ok(())
    }
}

/// Of a long script or thread, only its two ends.
fn listing(runs: &[Run<'_>], most_lines: usize) -> String {
    let line = |run: &Run<'_>| match *run {
        Run::One(call) => format!("    {}\n", abridged(call)),
        Run::Repeat([call], times) => format!("    {}  # {} times\n", abridged(call), count(times)),
        Run::Repeat(round, times) => {
            let lines = Vec::from_iter(round.iter().map(abridged)).join("\n    ");
            format!("    {lines}  # these {} calls {} times\n", round.len(), count(times))
        }
        Run::Counting(calls) => {
            let last = count(calls[calls.len() - 1].key.number());
            format!("    {}  # and so on, up to key {last}\n", calls[0])
        }
    };
    let lines = |runs: &[Run<'_>]| -> String { runs.iter().map(line).collect() };
    if runs.len() <= most_lines {
        return lines(runs);
    }
    let (head, rest) = runs.split_at(most_lines / 2);
    let (middle, tail) = rest.split_at(rest.len() - most_lines / 2);
    let left_out = plural(middle.iter().map(Run::calls).sum::<usize>(), "more call");
    format!("{}    # and {left_out}\n{}", lines(head), lines(tail))
}

fn abridged(value: impl ToString) -> String {
    let text = value.to_string();
    match text.char_indices().nth(MAX_WIDTH) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
