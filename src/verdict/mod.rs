//! Turns measurements into a verdict, as plain data. The reports only show that verdict.

mod anchors;
pub mod case;
pub mod change;
pub mod choice;
mod gaps;
mod hits;
mod noise;
mod ranking;
pub mod ratio;
#[cfg(test)]
pub(crate) mod tests;

use anyhow::{Context, Result};
use serde::Serialize;

use self::case::{Case, Hunted};
use self::choice::Choice;
pub use self::ranking::{CellRanking, Outcome, Ranking, cells_that_decide, unsettled_cells};
use crate::results::{Goal, Race, RaceName, Results};

/// What is serialized of it is the `verdict` of `results.json`.
#[derive(Serialize)]
pub struct Verdict<'a> {
    pub ship: &'a str,
    #[serde(flatten)]
    pub lead: Lead<'a>,
    /// Among plain caches, in the last cell of their race.
    #[serde(flatten)]
    pub choice: Option<Choice<'a>>,
    /// Among plain caches, with misses left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    on_keys: Option<Lead<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    miss_cost_ns: Option<u64>,
    /// The faults of published crates that were ranked all the same.
    pub pardons: Vec<Pardon<'a>>,

    /// In the cells before that of the `choice`.
    #[serde(skip)]
    pub other_choices: Vec<Choice<'a>>,
    /// Beside a `choice`, it is an aside.
    #[serde(skip)]
    pub grimoires: Option<Case<'a>>,
    #[serde(skip)]
    pub duel: Option<Ranking<'a>>,
    /// Of the one to ship.
    #[serde(skip)]
    pub hunted: Hunted<'a>,
    #[serde(skip)]
    pub results: &'a Results,
}

#[derive(Serialize)]
pub struct Lead<'a> {
    pub outcome: Outcome,
    winner: &'a str,
    /// Those that the winner does not surely beat.
    pub tied_with: Vec<&'a str>,
}

#[derive(Serialize)]
pub struct Pardon<'a> {
    pub contender: &'a str,
    /// The optional call in which it fails, or `threads` if those leave its `len` wrong.
    pub call: &'a str,
}

impl<'a> Verdict<'a> {
    pub fn new(results: &'a Results) -> Result<Self> {
        Self::of(results).context("nothing was measured for this goal")
    }

    fn of(results: &'a Results) -> Option<Self> {
        let (race, goal) = (&results.races[0], results.goal);
        let (mut choices, grimoires) = match race.name {
            RaceName::Keys | RaceName::Threads => {
                (choices(results, race)?, results.race(RaceName::Grimoires))
            }
            RaceName::Grimoires | RaceName::Duel => (Vec::new(), Some(race)),
        };
        let grimoires =
            grimoires.and_then(|race| Some(Case::new(Ranking::new(race, goal)?, results)));
        let choice = choices.pop();
        let (lead, hunted) = match &choice {
            Some(choice) => {
                let names = Vec::from_iter(choice.candidates.iter().map(|it| it.contender));
                (Lead::of_a_choice(choice), Hunted::of_first(results, &names))
            }
            None => grimoires.as_ref().map(|it| (Lead::of_a_ranking(&it.ranking), it.hunted))?,
        };
        let passed = results.checks.iter().filter(|check| check.passed.is_some());
        let pardons = passed.flat_map(|check| {
            check.withheld.iter().map(|it| Pardon { contender: &check.contender, call: &it.call })
        });
        Some(Self {
            ship: lead.winner,
            lead,
            on_keys: choice
                .as_ref()
                .and_then(|_| Some(Lead::of_a_ranking(&Ranking::new(race, goal)?))),
            choice,
            miss_cost_ns: results.log.as_ref().map(|log| log.assumed_miss_cost_ns() as u64),
            pardons: pardons.collect(),
            other_choices: choices,
            grimoires,
            duel: results
                .race(RaceName::Duel)
                .and_then(|race| Ranking::new(race, Goal::Throughput)),
            hunted,
            results,
        })
    }

    /// The text of `cache.rs`, if the one to ship has a module.
    pub fn module(&self) -> Option<&'a str> {
        self.choice.as_ref()?.ship().served.module.as_deref()
    }
}

/// One for each cell on all the threads.
fn choices<'a>(results: &'a Results, race: &'a Race) -> Option<Vec<Choice<'a>>> {
    let cells = race.cells.iter().filter(|cell| cell.threads == race.threads());
    cells.map(|cell| Choice::new(race, cell, results.goal, results.log.as_ref()?)).collect()
}

impl<'a> Lead<'a> {
    fn of_a_ranking(ranking: &Ranking<'a>) -> Self {
        let (winner, tied_with) = (ranking.best().name, ranking.leaders()[1..].to_vec());
        Self { outcome: ranking.outcome, winner, tied_with }
    }

    fn of_a_choice(choice: &Choice<'a>) -> Self {
        let ties = choice.equals().filter(|it| it.deficit.is_some_and(|it| !it.is_lead()));
        let tied_with = Vec::from_iter(ties.clone().map(|it| it.contender));
        let is_unclear = ties.filter_map(|it| it.deficit).any(|it| it.is_unclear());
        let outcome = match is_unclear || choice.were_threads_apart {
            true => Outcome::CannotTell,
            false if tied_with.is_empty() => Outcome::Winner,
            false => Outcome::Tie,
        };
        Self { outcome, winner: choice.ship().contender, tied_with }
    }
}
