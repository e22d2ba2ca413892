//! Ranks contenders that all give the same answers, and says when the ranking is settled.

use serde::Serialize;

use super::ratio::{RISK, Ratio, Ratios};
use crate::results::CUT_OFF_FACTOR;
use crate::results::{Cell, Goal, Race, RaceName};
use crate::stats::geometric_mean;

/// Measuring stops for a lead only when it is this sure. Looking again and again at the usual
/// risk would, sooner or later, find a lead in noise.
const STOPPING_RISK: f64 = 0.0001;
/// Measuring stops when an interval is this narrow: overall, and in one cell.
const NARROW_OVERALL: f64 = 1.01;
const NARROW_IN_CELL: f64 = 1.04;
/// A cell with fewer instances gets more if there is time, however clear it seems: `compare` needs
/// them, and so does an estimate of the spread.
pub(super) const WANTED_INSTANCES: usize = 8;

pub struct Ranking<'a> {
    /// The best first; never empty. A contender that skipped a cell is after all that did not.
    pub standings: Vec<Standing<'a>>,
    pub cells: Vec<CellRanking<'a>>,
    pub ratios: Ratios<'a>,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Winner,
    Tie,
    CannotTell,
}

/// All factors say how many times worse.
pub struct Standing<'a> {
    pub name: &'a str,
    /// The geometric mean, over cells, of its figure over the cell's best.
    pub score: f64,
    /// Of the cells that it ran.
    pub worst: Option<(f64, &'a Cell)>,
    pub skipped: usize,
    /// Against the best contender, over the cells that both ran. The best has none.
    pub deficit: Option<Ratio>,
    /// Whether it is the best, or tied with it.
    pub leads: bool,
}

/// Who won a cell.
pub struct CellRanking<'a> {
    pub cell: &'a Cell,
    /// Those that ran, the best first.
    pub order: Vec<Place<'a>>,
}

pub struct Place<'a> {
    pub name: &'a str,
    /// Its figure over the best.
    pub factor: f64,
    pub deficit: Ratio,
}

impl<'a> CellRanking<'a> {
    fn new(cell: &'a Cell, goal: Goal, ratios: Ratios<'_>) -> Option<Self> {
        let figures = cell.runs.iter().filter_map(|run| Some((&*run.contender, goal.figure(run)?)));
        let mut figures: Vec<_> = figures.collect();
        figures.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (best, least) = *figures.first()?;
        let order = figures.into_iter().map(|(name, figure)| {
            Some(Place {
                name,
                factor: figure / least,
                deficit: ratios.over(&[cell], name, best, RISK)?,
            })
        });
        Some(Self { cell, order: order.collect::<Option<_>>()? })
    }

    /// The best, and those that tie with it.
    pub fn winners(&self) -> Vec<&'a str> {
        self.order.iter().filter(|place| !place.deficit.is_lead()).map(|place| place.name).collect()
    }

    /// Whether a tie here is only for lack of evidence.
    pub fn is_unclear(&self) -> bool {
        self.order[1..].iter().any(|place| place.deficit.is_unclear())
    }

    pub fn place_of(&self, contender: &str) -> Option<&Place<'a>> {
        self.order.iter().find(|place| place.name == contender)
    }
}

impl<'a> Ranking<'a> {
    /// `None` if nothing was measured for this goal.
    pub fn new(race: &'a Race, goal: Goal) -> Option<Self> {
        let ratios = Ratios { race, goal };
        let cells: Vec<_> =
            race.cells.iter().filter_map(|cell| CellRanking::new(cell, goal, ratios)).collect();
        let standings = race.contenders.iter().map(|contender| standing(&contender.name, &cells));
        let mut standings: Vec<_> = standings.collect::<Option<_>>()?;
        standings.sort_by(|a, b| {
            (a.skipped > 0).cmp(&(b.skipped > 0)).then(a.score.total_cmp(&b.score))
        });
        let (best, others) = standings.split_first_mut()?;
        let mut outcome = Outcome::Winner;
        for other in others {
            other.deficit = ratios.overall(other.name, best.name);
            let tie =
                other.deficit.filter(|ratio| other.skipped <= best.skipped && !ratio.is_lead());
            other.leads = tie.is_some();
            match tie {
                Some(tie) if tie.is_unclear() => {
                    outcome = Outcome::CannotTell;
                }
                Some(_) if outcome == Outcome::Winner => outcome = Outcome::Tie,
                _ => {}
            }
        }
        Some(Self { standings, cells, ratios, outcome })
    }

    pub fn best(&self) -> &Standing<'a> {
        &self.standings[0]
    }

    /// The cells that it wins or ties, and those where noise leaves that open.
    pub fn won_and_unclear(&self, name: &str) -> (usize, usize) {
        let unbeaten = self.cells.iter().filter(|ranked| ranked.winners().contains(&name));
        let unclear = unbeaten.clone().filter(|ranked| ranked.is_unclear()).count();
        (unbeaten.count() - unclear, unclear)
    }

    pub fn leaders(&self) -> Vec<&'a str> {
        self.standings.iter().filter(|other| other.leads).map(|leader| leader.name).collect()
    }
}

fn standing<'a>(name: &'a str, cells: &[CellRanking<'a>]) -> Option<Standing<'a>> {
    let factor = |ranked: &CellRanking<'_>| ranked.place_of(name).map(|place| place.factor);
    let ran = cells.iter().filter_map(|ranked| Some((factor(ranked)?, ranked.cell)));
    let worst = ran.clone().max_by(|a, b| a.0.total_cmp(&b.0));
    // A skipped cell counts as the worst that is known: of this contender, or in that cell.
    let penalty = worst.map_or(1.0, |(factor, _)| factor).max(CUT_OFF_FACTOR);
    let charged = |ranked: &CellRanking<'_>| {
        ranked.order.iter().map(|other| other.factor).fold(penalty, f64::max)
    };
    let score =
        geometric_mean(cells.iter().map(|cell| factor(cell).unwrap_or_else(|| charged(cell))))?;
    let skipped = cells.len() - ran.count();
    Some(Standing { name, score, worst, skipped, deficit: None, leads: true })
}

/// The cells in which more instances could change the verdict. Among plain caches, the verdict is for
/// the last cell.
pub fn cells_that_decide(race: &Race, goal: Goal) -> Vec<usize> {
    let (is_winner_open, mut open_cells) = what_is_open(race, goal);
    match race.name {
        RaceName::Keys | RaceName::Threads => {
            open_cells.retain(|at| at + 1 == race.cells.len());
            open_cells
        }
        _ => (0..race.cells.len()).filter(|_| is_winner_open).collect(),
    }
}

/// The cells in which more instances could change anything that the report says.
pub fn unsettled_cells(race: &Race, goal: Goal) -> Vec<usize> {
    let (is_winner_open, open_cells) = what_is_open(race, goal);
    if is_winner_open { (0..race.cells.len()).collect() } else { open_cells }
}

/// Whether the overall winner is still in doubt, and which single cells want more instances.
fn what_is_open(race: &Race, goal: Goal) -> (bool, Vec<usize>) {
    let Some(ranking) = Ranking::new(race, goal) else { return (false, Vec::new()) };
    let is_close = |cells: &[&Cell], a, b, narrow| {
        let ratio = |risk| ranking.ratios.over(cells, a, b, risk);
        ratio(STOPPING_RISK).is_some_and(|ratio| !ratio.is_lead())
            && ratio(RISK).is_some_and(|ratio| ratio.margin() > narrow)
    };
    let (all, best) = (Vec::from_iter(&race.cells), ranking.best());
    let mut rivals = ranking.standings[1..].iter().filter(|rival| rival.skipped <= best.skipped);
    let is_open = rivals.any(|rival| is_close(&all, rival.name, best.name, NARROW_OVERALL));
    let wants_more = |cell: &Cell| {
        let ranked = ranking.cells.iter().find(|ranked| std::ptr::eq(ranked.cell, cell));
        let top = ranked.and_then(|ranked| ranked.order.first_chunk());
        cell.instances() < WANTED_INSTANCES
            || top.is_some_and(|[first, next]| {
                is_close(&[cell], next.name, first.name, NARROW_IN_CELL)
            })
    };
    (is_open, (0..all.len()).filter(|&at| wants_more(all[at])).collect())
}
