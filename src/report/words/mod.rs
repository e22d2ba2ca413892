//! The verdict in sentences, the same in every report.

mod caveats;
mod crossovers;
mod headline;

use std::collections::BTreeSet;

pub use self::crossovers::crossovers;
use super::cliffs;
use super::units::times;
use crate::results::{Goal, Point, Results, StoredVerdict};
use crate::verdict::Ranking;

pub struct Words {
    pub headline: String,
    pub margin: String,
    /// For a trace, whose headline is about its own keys: the verdict among the Grimoires.
    pub among_grimoires: Option<String>,
    /// The case against the winner, and what it costs on the other goals.
    pub caveats: Vec<String>,
    /// What must be read with the headline.
    pub warnings: Vec<String>,
}

impl Words {
    /// `on_keys` ranks `results.keys`.
    pub fn new(results: &Results, ranking: &Ranking<'_>, on_keys: Option<&Ranking<'_>>) -> Self {
        let (caveats, warnings) = (caveats::all(ranking), warnings(results, ranking, on_keys));
        let (headline, margin) = (headline::among_grimoires(ranking), headline::margin(ranking));
        let Some(on_keys) = on_keys else {
            return Self { headline, margin, among_grimoires: None, caveats, warnings };
        };
        let proviso =
            "A Grimoire takes only names of letters and stores no value. If that will do:";
        Self {
            among_grimoires: Some(format!("{proviso} {headline} {margin}")),
            headline: headline::on_keys(on_keys),
            margin: headline::margin(on_keys),
            caveats,
            warnings,
        }
    }
}

fn warnings(
    results: &Results,
    ranking: &Ranking<'_>,
    on_keys: Option<&Ranking<'_>>,
) -> Vec<String> {
    let mut warnings = Vec::from_iter(
        on_keys.into_iter().chain([ranking]).filter_map(|it| cliff_of_winner(results, it)),
    );
    warnings.extend(other_policies(results));
    for check in results.checks.iter().filter(|check| check.finding.is_some()) {
        warnings.push(format!("{} failed the checks and is not ranked.", check.contender));
    }
    warnings.extend(super::curve::better_policy(&results.curve));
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

fn cliff_of_winner(results: &Results, ranking: &Ranking<'_>) -> Option<String> {
    let hunt_of = |name| results.hunts.iter().find(|hunt| hunt.contender == name);
    let (best, hunt) = (ranking.best().name, hunt_of(ranking.best().name)?);
    let cliff = hunt.cliffs.iter().max_by(|a, b| a.growth.total_cmp(&b.growth))?;
    let mut hunts = ranking.standings.iter().map(|standing| hunt_of(standing.name));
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

/// The race times calls, so a cache that hits less often is not charged for its misses.
fn other_policies(results: &Results) -> Option<String> {
    let differs = |point: &&Point| point.contender_hits.values().any(|&hits| hits != point.hits);
    let names = results.curve.iter().filter(differs).flat_map(|point| point.contender_hits.keys());
    let names = Vec::from_iter(BTreeSet::from_iter(names.map(String::as_str)));
    (!names.is_empty()).then(|| format!("The ranking leaves out what a miss costs, and the hit ratio of {} is not that of LRU. The page and `replay` show it.", names.join(" or ")))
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
        assert_eq!(crossovers(&benchmark, &ranking), ["w: b from 1 to 2, then a at 3."]);
        assert_eq!(
            caveats::lost_cells(&ranking),
            "Where another wins: b wins 1 cell, by up to 2.00× (w at 1)."
        );
    }
}
