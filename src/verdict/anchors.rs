//! Tells a slower contender from a slower machine.
//!
//! A busy machine slows every contender, so times are judged by their ratio to *anchors*: the
//! published crates, which do not change with our code.

use anyhow::{Result, bail, ensure};

use super::gaps::Pair;
use super::noise::steadied;
use crate::results::{Cell, Goal, Race, Run};
use crate::stats::{Estimate, geometric_mean, median};

/// What shows how the machine differed between the runs.
#[derive(Clone, Copy)]
pub(super) enum Baseline<'a> {
    /// The one that is named, or else the usual ones.
    Anchor(Option<&'a str>),
    /// The factor that another race's anchors showed.
    Machine(f64),
}

pub(super) struct MachineDrift<'a> {
    pub(super) anchors: Vec<&'a str>,
    /// Whether the anchors are built from our code.
    are_ours: bool,
    /// The anchors' new time over their old.
    pub(super) machine: f64,
    /// The anchors that moved far from the others, with the logarithm of how far.
    pub(super) strays: Vec<(&'a str, f64)>,
    /// So many moved apart that none can be told to be the steady ones.
    pub(super) is_split: bool,
}

/// An anchor has moved for reasons of its own if it is this far from the others: over all cells, and in one.
const STRAY: f64 = 1.10;
const STRAY_IN_A_CELL: f64 = 1.25;

pub(super) fn is_in_both((old, new): &Pair<'_>, contender: &str, goal: Goal) -> bool {
    [old, new]
        .iter()
        .all(|cell| cell.run_of(contender).is_some_and(|run| goal.figure(run).is_some()))
}

impl<'a> MachineDrift<'a> {
    pub(super) fn new(
        old: &'a Race,
        new: &'a Race,
        pairs: &[Pair<'_>],
        baseline: Baseline<'a>,
    ) -> Result<Self> {
        let anchors = match baseline {
            Baseline::Anchor(given) => anchors(old, new, pairs, given)?,
            Baseline::Machine(machine) => {
                return Ok(Self {
                    anchors: Vec::new(),
                    are_ours: false,
                    machine,
                    strays: Vec::new(),
                    is_split: false,
                });
            }
        };
        let stray = |&name: &&'a str| {
            let gaps = pairs.iter().filter_map(|pair| gap(pair, name, &anchors));
            Some((name, median(gaps).filter(|gap| gap.abs() > STRAY.ln())?))
        };
        let mut strays = Vec::from_iter(anchors.iter().filter_map(stray));
        let is_split = 2 * strays.len() >= anchors.len();
        strays.retain(|_| !is_split);
        let steady = anchors.iter().filter(|name| strays.iter().all(|it| it.0 != **name));
        let machine = geometric_mean(steady.filter_map(|name| time_change(pairs, name)));
        let are_ours = anchors.iter().any(|name| !new.is_published(name));
        Ok(Self { anchors, are_ours, machine: machine.unwrap_or(1.0), strays, is_split })
    }

    /// The logarithm of the new figure over the old. `None` if the cell has no anchor.
    pub(super) fn change(
        &self,
        pair: &Pair<'_>,
        pairs: &[Pair<'_>],
        contender: &str,
        goal: Goal,
    ) -> Option<Estimate> {
        // The tails of our own anchors may have grown with the others', and would hide that.
        let is_anchored = match goal {
            Goal::Throughput => !self.anchors.is_empty(),
            Goal::Latency => !self.anchors.is_empty() && !self.are_ours,
            Goal::Memory => false,
        };
        let anchors =
            self.anchors.iter().filter(|name| is_anchored && is_in_both(pair, name, goal));
        let relative = |cell: &Cell| {
            let others: Vec<&Run> = anchors.clone().filter_map(|name| cell.run_of(name)).collect();
            goal.estimate(cell, cell.run_of(contender)?, &others)
                .filter(|_| !is_anchored || !others.is_empty())
        };
        let old = steadied(pair.0, pairs.iter().map(|it| it.0), relative)?;
        let mut change = steadied(pair.1, pairs.iter().map(|it| it.1), relative)?.minus(old);
        let count = anchors.clone().count() as f64;
        change.mean += anchors.clone().map(|name| self.own_move(pair, name) / count).sum::<f64>();
        if !is_anchored && goal != Goal::Memory {
            // The machine may have moved this figure as much as the anchors' time, or not at all.
            let machine = self.machine.ln();
            change.mean -= change.mean.clamp(machine.min(0.0), machine.max(0.0));
        }
        Some(change)
    }

    /// The part of an anchor's change in a cell that is not the machine's, as a logarithm.
    fn own_move(&self, pair: &Pair<'_>, anchor: &str) -> f64 {
        if self.is_split {
            return 0.0;
        }
        let overall = self.strays.iter().find(|it| it.0 == anchor).map_or(0.0, |it| it.1);
        let is_far = |gap: &f64| (gap - overall).abs() > STRAY_IN_A_CELL.ln();
        // With too few anchors to outvote it, it must be far both from our own code and from the other cells.
        // It must also have slowed, or a slowdown that all our code shares would be taken for the machine's.
        let from_ours = || {
            let ours = pair.1.runs.iter().map(|run| &*run.contender);
            let ours = Vec::from_iter(ours.filter(|name| !self.anchors.contains(name)));
            let from_other_cells = (time_change(&[*pair], anchor)? / self.machine).ln();
            gap(pair, anchor, &ours).filter(|&gap| gap > overall && is_far(&from_other_cells))
        };
        gap(pair, anchor, &self.anchors).or_else(from_ours).filter(is_far).unwrap_or(overall)
    }
}

/// The logarithm of how much more a contender's time rose in a cell than that of the middle one of the
/// `others`, which may include it. `None` if there are too few to have a middle.
fn gap((old, new): &Pair<'_>, name: &str, others: &[&str]) -> Option<f64> {
    let over = |cell: &Cell, other: &str| {
        Some(Goal::Throughput.estimate(cell, cell.run_of(name)?, &[cell.run_of(other)?])?.mean)
    };
    let gaps = Vec::from_iter(others.iter().filter_map(|it| Some(over(new, it)? - over(old, it)?)));
    (gaps.len() >= 3).then(|| median(gaps))?
}

/// The one that is `given`; else the published crates; else, in a run that has none, the
/// contender whose change is the median.
fn anchors<'a>(
    old: &'a Race,
    new: &'a Race,
    pairs: &[Pair<'_>],
    given: Option<&'a str>,
) -> Result<Vec<&'a str>> {
    if let Some(name) = given {
        ensure!(time_change(pairs, name).is_some(), "{name:?} is not in both runs");
        return Ok(vec![name]);
    }
    let shared = new
        .everyone()
        .map(|entrant| &*entrant.name)
        .filter(|name| time_change(pairs, name).is_some());
    let (published, mut ours): (Vec<&str>, Vec<&str>) =
        shared.partition(|name| old.is_published(name) && new.is_published(name));
    if !published.is_empty() {
        return Ok(published);
    } else if ours.len() < 2 {
        bail!("the two runs need two contenders in common, so that one can be the baseline");
    }
    let cells_run =
        |name| pairs.iter().filter(|&&pair| time_change(&[pair], name).is_some()).count();
    let most = ours.iter().map(|&name| cells_run(name)).max();
    ours.retain(|&name| Some(cells_run(name)) == most);
    let change = |name| time_change(pairs, name).unwrap_or(1.0);
    ours.sort_by(|&a, &b| change(a).total_cmp(&change(b)));
    Ok(vec![ours[(ours.len() - 1) / 2]])
}

fn time(cell: &Cell, contender: &str) -> Option<f64> {
    Goal::Throughput.figure(cell.run_of(contender)?)
}

fn time_change(pairs: &[Pair<'_>], name: &str) -> Option<f64> {
    geometric_mean(pairs.iter().filter_map(|(old, new)| Some(time(new, name)? / time(old, name)?)))
}
