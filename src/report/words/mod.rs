//! The sentences of a verdict. The terminal, the page and the summary all use the same ones.

pub mod caveats;
mod crossovers;
pub mod headline;

use grimoire_common::words::plural;

pub use self::crossovers::crossovers;
use super::units::bytes;
use super::{cliffs, curve};
use crate::results::{Log, Race, Results, StoredVerdict, some_cells};
use crate::verdict::case::Hunted;

pub const ONE_THREAD: &str =
    "This verdict is for one thread. For a cache that threads share, pass --threads N.";

/// What the hits on a log assume, for a cache that comes with no module.
pub fn conditions(log: &Log) -> Vec<String> {
    let expiry = "The hit ratio assumes that entries expire, so store an expiry time with each value and check it. The measured times do not include that check.";
    let limit = log.max_size.map(|size| {
        format!("The hit ratio assumes that you store no object over {}.", bytes(size as f64))
    });
    log.has_expiry.then(|| expiry.to_owned()).into_iter().chain(limit).collect()
}

/// What to know of the log, if the run was on one.
pub fn about_the_log(results: &Results) -> Vec<String> {
    let notes = results.log.iter().flat_map(|log| &log.notes);
    let notes = notes.map(|note| format!("Note: {}.", note.trim_end_matches('.')));
    curve::recorded(&results.curve).into_iter().chain(notes).collect()
}

/// The warnings that hold whoever wins.
pub fn about_the_run(results: &Results) -> Vec<String> {
    let mut warnings =
        Vec::from_iter(results.log.iter().filter_map(|log| log.disagreement.clone()));
    for check in results.checks.iter().filter(|check| check.finding.is_some()) {
        warnings.push(format!("{} failed the checks and is not ranked.", check.contender));
    }
    if results.provenance.debug_build {
        warnings.push("This was a debug build: its timings mean nothing.".to_owned());
    }
    if results.format_version == 1 {
        let stored = results.stored_verdict.as_ref().map(stored_verdict).unwrap_or_default();
        warnings.push(format!("This run was stored in format 1, when each cache was timed on a single instance, so its intervals may be too narrow.{stored}"));
    }
    warnings
}

fn stored_verdict(StoredVerdict { winner, tied_with, noise_floor }: &StoredVerdict) -> String {
    let verdict = match &tied_with[..] {
        [] => format!("to ship {winner}"),
        others => format!("a tie between {winner} and {}", others.join(" and ")),
    };
    format!(
        " The verdict that was stored with it is {verdict}. Two copies of one cache differed by {:.1}% in that run.",
        100.0 * noise_floor
    )
}

/// The ranking leaves out the cells that no ranked contender finished.
pub fn abandoned_cells(race: &Race) -> Option<String> {
    let cells = some_cells(race.cells.iter().filter(|cell| cell.is_abandoned()))?;
    Some(format!("No ranked contender was fast enough to finish {cells}."))
}

pub fn no_pause(name: &str, hunted: Hunted<'_>) -> Option<String> {
    let patterns = plural(hunted.patterns, "pattern");
    hunted
        .has_no_pause
        .then(|| format!("A search with {patterns} of calls found no single call to {name} whose time grows with the capacity."))
}

pub fn cliff(name: &str, hunted: Hunted<'_>) -> Option<String> {
    let Some(cliff) = hunted.cliff else {
        let more = format!("`grimoire hunt --impl {name}` searches for longer");
        return hunted.is_cut_short.then(|| {
            format!("The search for slow calls, pauses and leaks ran out of time; {more}.")
        });
    };
    let instead = match hunted.best_without {
        Some(clean) => format!(
            " The best contender in which no cliff was found is {}, after {} of calls.",
            clean.contender,
            plural(clean.patterns, "pattern")
        ),
        None if hunted.have_all_cliffs => " Every other ranked contender has a cliff too.".into(),
        None => String::new(),
    };
    Some(format!("But {name} has a cliff ({}): {}{instead}", cliff.kind, cliffs::words(cliff)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::Goal;
    use crate::verdict::Ranking;
    use crate::verdict::tests::race;

    #[test]
    fn crossovers_and_the_case_against_name_who_wins_where() {
        let race =
            race(&[[20.0, 10.0, 50.0, 20.0], [10.0, 10.0, 50.0, 10.0], [10.0, 90.0, 50.0, 10.0]]);
        let ranking = Ranking::new(&race, Goal::Throughput).unwrap();
        assert_eq!(crossovers(&race, &ranking), ["w: b at 1, then a tie at 2, then a at 3."]);
        assert_eq!(
            caveats::lost_cells(&ranking),
            "Where a loses: b wins 1 cell, by up to 2.00× (w at 1)."
        );
    }

    #[test]
    fn noise_is_never_worded_as_a_tie() {
        let race = race(&[[100.0, 130.0, 900.0, 140.0]]);
        let ranking = Ranking::new(&race, Goal::Throughput).unwrap();
        assert!(headline::margin(&ranking).contains("a wins or ties 0"));
        assert!(headline::for_a_trace(&ranking).contains("too noisy to tell it from b"));
        assert!(caveats::lost_cells(&ranking).ends_with("Noise leaves 1 cell undecided."));
    }
}
