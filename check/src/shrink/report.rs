//! Formats a finding: its script, what went wrong, the rule that was broken, and a test to paste.

use std::fmt;

use grimoire_common::words::{count, plural};

use super::reproduce::{Recurrence, Shrinking};
use super::runs::{Run, runs};
use super::rust_test;
use crate::api::finding::Finding;
use crate::judge::crashes;
use crate::judge::mode::View;
use crate::judge::problem::{Kind, MAX_WIDTH, Problem, abridged};
use crate::models::model::{Model, Remedy};
use crate::script::Act;

/// The most lines of a script that are printed.
const MAX_LINES: usize = 40;
const PLANTED_PANIC: &str = "A `panic_in_` line makes a key, a value or a loader panic during the next call. \
    If your cache need not survive such a panic, set SURVIVES_PANICS to false.";

pub(super) struct Details<'a> {
    pub(super) finding: &'a Finding,
    pub(super) model: Model,
    /// `None` for an external program.
    pub(super) type_path: Option<String>,
    /// Whether it has work in the background, which a test must finish before it counts.
    pub(super) settles: bool,
    pub(super) shrinking: Shrinking,
    /// For a script with threads.
    pub(super) recurrence: Option<Recurrence>,
    /// A change with which the script passes.
    pub(super) remedy: Option<Remedy>,
}

impl fmt::Display for Details<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { finding, model, shrinking, type_path, settles, recurrence, remedy } = self;
        let (origin, calls) = (&finding.origin, plural(finding.calls.len(), "call"));
        match shrinking {
            Shrinking::Minimal => writeln!(f, "Found by {origin}; shrunk to {calls}:"),
            Shrinking::OutOfTime => {
                writeln!(f, "Found by {origin}; {calls} were left when shrinking ran out of time:")
            }
            Shrinking::DidNotRecur => {
                writeln!(
                    f,
                    "Found by {origin}; it did not fail again, so its {calls} are not shrunk:"
                )
            }
        }?;
        let runs = runs(&finding.calls);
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
        match finding.mode.view {
            View::Cloned => writeln!(f, "The cache was replaced by its clone between calls.")?,
            View::Colliding => {
                writeln!(f, "The cache had a hasher under which all names collide.")?
            }
            View::Answers | View::State => {}
        }
        let Problem { kind, text } = &finding.problem;
        // Only shrinking tells which call crashed a process, or broke a program that buffers its answers.
        let is_unplaced = *kind == Kind::Crashed || (*kind == Kind::Broke && type_path.is_none());
        match kind {
            _ if is_unplaced && *shrinking != Shrinking::Minimal => {
                writeln!(f, "The cache failed at or before the last call: {text}")
            }
            Kind::Answer { .. } => {
                writeln!(f, "The cache gave a wrong answer to the last call:\n{text}")
            }
            Kind::Broke if text.starts_with("In thread") => writeln!(f, "{text}"),
            Kind::State | Kind::Broke | Kind::Duty(_) => {
                writeln!(f, "The cache failed at the last call: {text}")
            }
            Kind::Crashed => {
                writeln!(f, "The cache failed at the last call, or in its drop: {text}")
            }
            Kind::Drops(_) | Kind::Race { .. } => writeln!(f, "{text}"),
            Kind::Hung if text.is_empty() => {
                writeln!(f, "The last call did not return for seconds, as in an endless loop.")
            }
            Kind::Hung => {
                writeln!(f, "No thread made progress for seconds, as in a deadlock: {text}.")
            }
        }?;
        writeln!(f, "Rule: {}", (model.broken_rule)(finding, &model.promises))?;
        if let Some(Remedy { when, in_rust, for_a_program }) = remedy {
            let remedy = if type_path.is_some() { in_rust } else { for_a_program };
            writeln!(f, "If {when}, {remedy}. The script then passes.")?;
        }
        if finding.calls.iter().any(|call| call.verb.act == Act::Panic) {
            writeln!(f, "{PLANTED_PANIC}")?;
        }
        f.write_str(&crashes::caveats(*kind))?;

        let mut test = String::new();
        if let Some(counts @ Recurrence { failures, plays }) = *recurrence {
            let (failures, runs) = (count(failures), plural(plays, "run"));
            writeln!(f, "The script failed again in {failures} of {runs}.")?;
            writeln!(f, "A race needs to show only once to prove a bug.")?;
            let type_path = type_path.as_deref().unwrap_or_default();
            rust_test::write_loop(&mut test, &finding.calls, type_path, counts.enough_plays())?;
        } else if runs.len() <= MAX_LINES {
            rust_test::write(&mut test, finding, model, type_path.as_deref(), *settles)?;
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
