//! The verdict in sentences, the same in every report.

mod caveats;
mod crossovers;
mod headline;

use grimoire_common::words::count;

pub use self::crossovers::crossovers;
use super::units::{bytes, percent};
use super::{cliffs, curve};
use crate::results::{CliffKind, Log, Point, Race, Results, StoredVerdict};
use crate::verdict::{Outcome, Ranking};

pub const ONE_THREAD: &str =
    "This verdict is for one thread. For a cache that threads share, pass --threads N.";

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
            caveats.extend(
                no_pause_in(results, names[0]).into_iter().chain(same_hits(ranking.ratios.race)),
            );
            caveats.extend(results.log.iter().flat_map(conditions));
        }
        Self { headline, margin: headline::margin(ranking), caveats, warnings }
    }
}

/// For a trace.
fn same_hits(race: &Race) -> Option<String> {
    let cell = race.cells.last()?;
    let &Point { hits, requests, .. } = cell.replay.as_ref()?;
    Some(format!(
        "Every Grimoire gets the same hits, {} of the requests at capacity {}. So the cost of a miss does not change the choice.",
        percent(hits, requests, 2),
        count(cell.capacity)
    ))
}

/// What the hits on a log assume.
pub fn conditions(log: &Log) -> Vec<String> {
    let expiry = "The hits count expiry, and the times do not. Keep a deadline beside each value.";
    let limit = log.max_size.map(|size| format!("Store no object over {}.", bytes(size as f64)));
    log.has_expiry.then(|| expiry.to_owned()).into_iter().chain(limit).collect()
}

/// What to know of the log, if the run was on one.
pub fn about_the_log(results: &Results) -> Vec<String> {
    let notes = results.log.iter().flat_map(|log| &log.notes);
    let notes = notes.map(|note| format!("Note: {}.", note.trim_end_matches('.')));
    curve::recorded(&results.curve).into_iter().chain(notes).collect()
}

/// `leaders` has the best first.
pub fn outcome_json(outcome: Outcome, leaders: &[&str]) -> serde_json::Value {
    serde_json::json!({ "outcome": outcome, "winner": leaders[0], "tied_with": leaders[1..] })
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

/// `None` unless its hunt got far enough to tell. `cliff_of_first` tells of a pause that was found.
pub fn no_pause_in(results: &Results, name: &str) -> Option<String> {
    let hunt = results.hunts.iter().find(|hunt| hunt.contender == name && !hunt.is_cut_short)?;
    let has_one = hunt.cliffs.iter().any(|cliff| cliff.kind == CliffKind::Pause);
    (!has_one).then(|| format!("The hunt found no pause in {name}."))
}

/// `ranked` has the best first.
pub fn cliff_of_first(results: &Results, ranked: &[&str]) -> Option<String> {
    let hunt_of = |name: &str| results.hunts.iter().find(|hunt| hunt.contender == name);
    let (best, hunt) = (ranked[0], hunt_of(ranked[0])?);
    let pause = hunt.cliffs.iter().find(|cliff| cliff.kind == CliffKind::Pause);
    let Some(cliff) = pause.or(hunt.cliffs.iter().max_by(|a, b| a.growth.total_cmp(&b.growth)))
    else {
        let more = format!("`grimoire hunt --impl {best}` looks longer");
        return hunt.is_cut_short.then(|| format!("The hunt for cliffs ran out of time; {more}."));
    };
    let mut hunts = ranked.iter().map(|name| hunt_of(name));
    let instead = match hunts.clone().flatten().find(|it| it.cliffs.is_empty() && !it.is_cut_short)
    {
        Some(clean) => format!(" The best contender with none found is {}.", clean.contender),
        None if hunts.all(|it| it.is_some_and(|it| !it.cliffs.is_empty())) => {
            " Every contender has one.".into()
        }
        None => String::new(),
    };
    Some(format!("But {best} has a cliff ({}): {}{instead}", cliff.kind, cliffs::words(cliff)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::Goal;
    use crate::verdict::tests::race;

    #[test]
    fn crossovers_and_the_case_against_name_who_wins_where() {
        let race =
            race(&[[20.0, 10.0, 50.0, 20.0], [10.0, 10.0, 50.0, 10.0], [10.0, 90.0, 50.0, 10.0]]);
        let ranking = Ranking::new(&race, Goal::Throughput).unwrap();
        assert_eq!(crossovers(&race, &ranking), ["w: b at 1, then a tie at 2, then a at 3."]);
        assert_eq!(
            caveats::lost_cells(&ranking),
            "Where another wins: b wins 1 cell, by up to 2.00× (w at 1)."
        );
    }

    #[test]
    fn noise_is_never_worded_as_a_tie() {
        let race = race(&[[100.0, 130.0, 900.0, 140.0]]);
        let ranking = Ranking::new(&race, Goal::Throughput).unwrap();
        assert!(headline::margin(&ranking).contains("a wins or ties 0"));
        assert!(headline::for_a_trace(&ranking).contains("too noisy to tell it from b"));
        assert!(caveats::lost_cells(&ranking).ends_with("In 1 cell, noise leaves it open."));
    }
}
