//! Collects the evidence against the winner: where it loses, and what it costs by other goals.

use strum::VariantArray;

use super::ranking::Ranking;
use super::ratio::{RISK, Ratio, Ratios};
use crate::results::{Cell, Cliff, CliffKind, Goal, Hunt, Results};

/// The Grimoires' ranking, and what speaks against its best.
pub struct Case<'a> {
    pub ranking: Ranking<'a>,
    pub against_crates: Option<AgainstCrates<'a>>,
    /// For each other goal, what shipping it costs.
    pub costs: Vec<(Goal, Cost<'a>)>,
    pub hunted: Hunted<'a>,
}

/// Against the plain LRU crates, in the cells where they could run.
pub struct AgainstCrates<'a> {
    /// The best of them, and how many times worse that is.
    pub rival: &'a str,
    pub lead: Ratio,
    pub cells: usize,
    /// Where a crate wins, and by which factor. The worst comes last.
    pub losses: Vec<(f64, &'a str, &'a Cell)>,
}

pub enum Cost<'a> {
    NotMeasured,
    NoRival,
    /// How many times worse it is than the best of the others.
    Against(&'a str, Ratio),
}

/// What the hunt says of the first in a ranking.
#[derive(Clone, Copy, Default)]
pub struct Hunted<'a> {
    /// Its pause, or else its worst cliff.
    pub cliff: Option<&'a Cliff>,
    pub is_cut_short: bool,
    pub patterns: u64,
    /// The hunt got far enough to tell.
    pub has_no_pause: bool,
    pub best_without: Option<&'a Hunt>,
    pub have_all_cliffs: bool,
}

impl<'a> Case<'a> {
    pub(super) fn new(ranking: Ranking<'a>, results: &'a Results) -> Self {
        let (Ratios { race, goal }, best) = (ranking.ratios, ranking.best().name);
        let cost = |goal| {
            let Some(ranking) = Ranking::new(race, goal) else { return Cost::NotMeasured };
            let rival = ranking.standings.iter().find(|other| other.name != best);
            let ratio =
                rival.and_then(|it| Some((it.name, ranking.ratios.overall(best, it.name)?)));
            ratio.map_or(Cost::NoRival, |(rival, ratio)| Cost::Against(rival, ratio))
        };
        let other_goals = Goal::VARIANTS.iter().filter(|&&other| other != goal);
        let names = Vec::from_iter(ranking.standings.iter().map(|standing| standing.name));
        Self {
            against_crates: AgainstCrates::new(ranking.ratios, best),
            costs: other_goals.map(|&goal| (goal, cost(goal))).collect(),
            hunted: Hunted::of_first(results, &names),
            ranking,
        }
    }
}

impl<'a> AgainstCrates<'a> {
    fn new(ratios: Ratios<'a>, best: &str) -> Option<Self> {
        let crates = ratios.race.plain_crates();
        let leads = crates.iter().filter_map(|&name| Some((name, ratios.overall(name, best)?)));
        let (rival, lead) = leads.min_by(|a, b| a.1.value.total_cmp(&b.1.value))?;
        let cells =
            ratios.race.cells.iter().filter(|cell| ratios.lead(cell, best, &[rival]).is_some());
        let mut losses = Vec::from_iter(cells.clone().filter_map(|cell| {
            let deficits = crates.iter().filter_map(|&name| {
                Some((
                    ratios.over(&[cell], best, name, RISK).filter(|it| it.is_lead())?.value,
                    name,
                    cell,
                ))
            });
            deficits.max_by(|a, b| a.0.total_cmp(&b.0))
        }));
        losses.sort_by(|a, b| a.0.total_cmp(&b.0));
        Some(Self { rival, lead, cells: cells.count(), losses })
    }
}

impl<'a> Hunted<'a> {
    pub(super) fn of_first(results: &'a Results, ranked: &[&str]) -> Self {
        let hunt_of = |name: &&str| results.hunts.iter().find(|hunt| hunt.contender == *name);
        let Some(Hunt { cliffs, is_cut_short, patterns, .. }) = hunt_of(&ranked[0]) else {
            return Self::default();
        };
        let pause = cliffs.iter().find(|cliff| cliff.kind == CliffKind::Pause);
        let mut hunts = ranked.iter().map(hunt_of);
        let clean = hunts.clone().flatten().find(|it| it.cliffs.is_empty() && !it.is_cut_short);
        Self {
            cliff: pause.or(cliffs.iter().max_by(|a, b| a.growth.total_cmp(&b.growth))),
            is_cut_short: *is_cut_short,
            patterns: *patterns,
            has_no_pause: pause.is_none() && !is_cut_short,
            best_without: clean,
            have_all_cliffs: ranked.len() > 1
                && hunts.all(|it| it.is_some_and(|it| !it.cliffs.is_empty())),
        }
    }
}
