//! The verdict in sentences, the same in every report.

mod caveats;
mod crossovers;
mod headline;

use grimoire_common::words::count;

pub use self::crossovers::crossovers;
use super::cliffs;
use super::units::{percent, times};
use crate::results::{Goal, Results, Shares, StoredVerdict};
use crate::verdict::Ranking;

pub const ONE_THREAD: &str =
    "Not measured: more than one thread. Every call came from one thread, with no lock.";

/// About the Grimoires.
pub struct Words {
    pub headline: String,
    pub margin: String,
    /// The case against the winner, and what it costs on the other goals.
    pub caveats: Vec<String>,
    /// What must be read with the headline.
    pub warnings: Vec<String>,
}

impl Words {
    /// They are an aside where the verdict is about plain caches.
    pub fn new(results: &Results, ranking: &Ranking<'_>, is_aside: bool) -> Self {
        let headline = match (is_aside, results.curve.is_empty()) {
            (true, _) => headline::aside(ranking),
            (_, false) => headline::for_a_trace(ranking),
            _ => headline::among_grimoires(ranking),
        };
        let names = Vec::from_iter(ranking.standings.iter().map(|standing| standing.name));
        let mut warnings = Vec::from_iter(cliff_of_first(results, &names));
        let mut caveats = caveats::all(ranking);
        if !is_aside {
            warnings.extend(about_the_run(results));
            caveats.extend(same_hits(results).into_iter().chain([ONE_THREAD.to_owned()]));
        }
        Self { headline, margin: headline::margin(ranking), caveats, warnings }
    }
}

/// For a trace.
fn same_hits(results: &Results) -> Option<String> {
    let cell = results.grimoire.cells.last()?;
    let Shares { hits, casts, .. } = cell.first_pass?;
    Some(format!(
        "Every Grimoire gets the same hits, {} of the timed requests at capacity {}. So the cost of a miss does not change the choice.",
        percent(hits, casts, 2),
        count(cell.capacity)
    ))
}

/// The warnings that hold whoever wins.
pub fn about_the_run(results: &Results) -> Vec<String> {
    let mut warnings = Vec::new();
    for check in results.checks.iter().filter(|check| check.finding.is_some()) {
        warnings.push(format!("{} failed the checks and is not ranked.", check.contender));
    }
    if results.provenance.debug_build {
        warnings.push("This was a debug build: its timings mean nothing.".to_owned());
    }
    if results.format_version == 1 {
        let stored = results.stored_verdict.as_ref().map(stored_verdict).unwrap_or_default();
        warnings.push(format!("This run is of format 1, which made no fresh instances, so its intervals may be too narrow.{stored}"));
    }
    warnings
}

fn stored_verdict(StoredVerdict { winner, tied_with, noise_floor }: &StoredVerdict) -> String {
    let verdict = match &tied_with[..] {
        [] => format!("to ship {winner}"),
        others => format!("a tie between {winner} and {}", others.join(" and ")),
    };
    format!(" Its stored verdict is {verdict}. The noise floor is {:.1}%.", 100.0 * noise_floor)
}

/// `ranked` has the best first.
pub fn cliff_of_first(results: &Results, ranked: &[&str]) -> Option<String> {
    let hunt_of = |name: &str| results.hunts.iter().find(|hunt| hunt.contender == name);
    let (best, hunt) = (ranked[0], hunt_of(ranked[0])?);
    let cliff = hunt.cliffs.iter().max_by(|a, b| a.growth.total_cmp(&b.growth))?;
    let mut hunts = ranked.iter().map(|name| hunt_of(name));
    let instead = match hunts.clone().flatten().find(|hunt| hunt.cliffs.is_empty()) {
        Some(clean) => format!(" The best contender with none found is {}.", clean.contender),
        None if hunts.all(|hunt| hunt.is_some()) => " Every contender has one.".to_owned(),
        None => String::new(),
    };
    Some(format!(
        "But {best} has a cliff ({}): {}{instead}",
        cliff.kind,
        cliffs::words(hunt, cliff)
    ))
}

/// What `name` is to `other`, where `deficit` says how many times worse the other is.
fn compared(name: &str, other: &str, deficit: f64, goal: Goal) -> String {
    match goal {
        Goal::Throughput => format!("{name} is {} as fast as {other}", times(deficit)),
        _ => format!("{name} has {} the {} of {other}", times(deficit.recip()), goal.label()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verdict::tests::benchmark;

    #[test]
    fn crossovers_and_the_case_against_name_who_wins_where() {
        let benchmark = benchmark(&[
            [20.0, 10.0, 50.0, 20.0],
            [10.0, 10.0, 50.0, 10.0],
            [10.0, 90.0, 50.0, 10.0],
        ]);
        let ranking = Ranking::new(&benchmark, Goal::Throughput).unwrap();
        assert_eq!(crossovers(&benchmark, &ranking), ["w: b at 1, then a tie at 2, then a at 3."]);
        assert_eq!(
            caveats::lost_cells(&ranking),
            "Where another wins: b wins 1 cell, by up to 2.00× (w at 1)."
        );
    }

    #[test]
    fn noise_is_never_worded_as_a_tie() {
        let benchmark = benchmark(&[[100.0, 130.0, 900.0, 140.0]]);
        let ranking = Ranking::new(&benchmark, Goal::Throughput).unwrap();
        assert!(headline::margin(&ranking).contains("a wins or ties 0"));
        assert!(headline::for_a_trace(&ranking).contains("too noisy to tell it from b"));
        assert!(caveats::lost_cells(&ranking).ends_with("In 1 cell, noise leaves it open."));
    }
}
