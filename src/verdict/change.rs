//! What changed between two runs.
//!
//! A busy machine slows every contender, so each is judged by its ratio to an *anchor*, a
//! contender that did not change.

use anyhow::{Context, Result, ensure};

use super::Ranking;
use crate::results::{Cell, Goal, Study};
use crate::stats::geometric_mean;

/// The least change that counts, over all cells and within one workload. A busy neighbour does
/// not slow all designs alike, and twins cannot show that.
const LEAST_OVERALL: f64 = 1.10;
const LEAST_IN_WORKLOAD: f64 = 1.20;

pub struct Comparison<'a> {
    pub anchor: &'a str,
    /// The anchor's new time over its old: how the machine differed.
    pub machine: f64,
    pub cells: usize,
    pub changes: Vec<Change<'a>>,
}

pub struct Change<'a> {
    pub contender: &'a str,
    /// `None` for all of them.
    pub workload: Option<&'a str>,
    pub anchor: &'a str,
    /// New time over old, each taken relative to the anchor.
    pub factor: f64,
    /// The factor, either way, that noise could explain.
    pub noise: f64,
    /// Cells that it ran before and is now too slow for, although it was not far behind.
    pub lost_cells: usize,
}

impl Change<'_> {
    pub fn is_slower(&self) -> bool {
        self.factor > self.noise || self.lost_cells > 0
    }

    pub fn is_faster(&self) -> bool {
        self.factor < self.noise.recip()
    }
}

type Pair<'a> = (&'a Cell, &'a Cell);

fn time(cell: &Cell, contender: &str) -> Option<f64> {
    Goal::Throughput.figure(cell.run_of(contender)?)
}

fn change((old, new): &Pair<'_>, contender: &str) -> Option<f64> {
    Some(time(new, contender)? / time(old, contender)?)
}

/// Without a given `anchor`, it is the contender whose change is the median.
pub fn compare<'a>(
    old: &'a Study,
    new: &'a Study,
    anchor: Option<&'a str>,
) -> Result<Comparison<'a>> {
    let shared: Vec<&str> =
        new.workloads.iter().filter(|w| old.workloads.contains(w)).map(|w| &*w.name).collect();
    let pairs =
        new.cells.iter().filter(|cell| shared.contains(&&*cell.workload)).filter_map(|new| {
            let same = |old: &&Cell| (&old.workload, old.capacity) == (&new.workload, new.capacity);
            Some((old.cells.iter().find(same)?, new))
        });
    let pairs: Vec<Pair<'_>> = pairs.collect();
    ensure!(!pairs.is_empty(), "the two runs have no workload and capacity in common");

    let names = new.contenders.iter().map(|contender| &*contender.name);
    let field: Vec<&str> = names.filter(|name| mean_change(&pairs, name).is_some()).collect();
    ensure!(field.len() > 1, "the two runs need two contenders in common, one to be the anchor");
    let overall = anchor.or(median_contender(&pairs, &field)).unwrap_or_default();
    let machine =
        mean_change(&pairs, overall).with_context(|| format!("{overall:?} is not in both runs"))?;

    let noise = |study| Ranking::new(study, Goal::Throughput).map_or(1.0, |ranking| ranking.noise);
    let noise = noise(old) * noise(new);
    let mut changes = Vec::new();
    let parts = shared.iter().filter(|_| shared.len() > 1).map(|&workload| Some(workload));
    for workload in [None].into_iter().chain(parts) {
        let mut pairs = pairs.clone();
        pairs.retain(|(cell, _)| workload.is_none_or(|name| name == cell.workload));
        // Chosen anew, since the overall anchor may itself have changed in this one workload.
        let Some(anchor) = anchor.or(median_contender(&pairs, &field)) else { continue };
        let noise = noise.max(if workload.is_some() { LEAST_IN_WORKLOAD } else { LEAST_OVERALL });
        for contender in
            new.contenders.iter().map(|other| &*other.name).filter(|&name| name != anchor)
        {
            let relative = pairs
                .iter()
                .filter_map(|pair| Some(change(pair, contender)? / change(pair, anchor)?));
            let lost_cells = pairs.iter().filter(|pair| is_lost(pair, contender)).count();
            if let Some(factor) = geometric_mean(relative).or((lost_cells > 0).then_some(1.0)) {
                changes.push(Change { contender, workload, anchor, factor, noise, lost_cells });
            }
        }
    }
    changes.sort_by_key(|change| change.contender);
    Ok(Comparison { anchor: overall, machine, cells: pairs.len(), changes })
}

fn mean_change(pairs: &[Pair<'_>], contender: &str) -> Option<f64> {
    geometric_mean(pairs.iter().filter_map(|pair| change(pair, contender)))
}

/// Of those that ran the most cells. Of two in the middle, the one that fared better.
fn median_contender<'a>(pairs: &[Pair<'_>], field: &[&'a str]) -> Option<&'a str> {
    let ran = |name| pairs.iter().filter_map(|pair| change(pair, name)).count();
    let most = field.iter().copied().map(ran).max()?;
    let complete = field.iter().filter(|name| ran(name) == most);
    let mut changes: Vec<_> =
        complete.filter_map(|&name| Some((name, mean_change(pairs, name)?))).collect();
    changes.sort_by(|a, b| a.1.total_cmp(&b.1));
    Some(changes.get(changes.len().checked_sub(1)? / 2)?.0)
}

fn is_lost((old, new): &Pair<'_>, contender: &str) -> bool {
    let best = old
        .runs
        .iter()
        .filter_map(|run| Goal::Throughput.figure(run))
        .fold(f64::INFINITY, f64::min);
    let was_near =
        time(old, contender).is_some_and(|time| time < best * super::CUT_OFF_FACTOR / 2.0);
    was_near && new.run_of(contender).is_some_and(|run| run.ns_per_call.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verdict::tests::study;

    fn slower(new: [f64; 4], anchor: Option<&str>) -> Vec<String> {
        let (old, new) = (study(&[[10.0, 20.0, 30.0, 10.0]]), study(&[new]));
        let changes = compare(&old, &new, anchor).unwrap().changes;
        changes
            .iter()
            .filter(|change| change.is_slower())
            .map(|change| change.contender.to_owned())
            .collect()
    }

    #[test]
    fn a_busy_machine_or_one_faster_contender_raises_no_alarm() {
        assert!(slower([20.0, 41.0, 59.0, 20.0], None).is_empty());
        assert!(slower([5.0, 20.0, 30.0, 5.0], None).is_empty());
    }

    #[test]
    fn the_overall_anchor_is_judged_too_where_it_alone_is_slower() {
        let two_workloads = |rows: [[f64; 4]; 2]| {
            let mut study = study(&rows);
            study
                .workloads
                .push(crate::results::Described { name: "v".into(), ..study.workloads[0].clone() });
            study.cells[1].workload = "v".into();
            study
        };
        let (old, new) = (
            two_workloads([[10.0; 4]; 2]),
            two_workloads([[8.0, 10.0, 11.0, 8.0], [13.0, 10.0, 10.0, 13.0]]),
        );
        let comparison = compare(&old, &new, None).unwrap();
        let slower = comparison.changes.iter().filter(|change| change.is_slower());
        assert_eq!(comparison.anchor, "a");
        assert_eq!(
            slower.map(|change| (change.contender, change.workload)).collect::<Vec<_>>(),
            [("a", Some("v"))]
        );
    }

    #[test]
    fn a_slowdown_shows_through_a_busy_machine() {
        assert_eq!(slower([25.0, 40.0, 60.0, 25.0], None), ["a"]);
        assert_eq!(slower([10.0, 0.0, 30.0, 10.0], None), ["b"]);
        assert_eq!(slower([20.0, 40.0, 30.0, 20.0], Some("c")), ["a", "b"]);
    }
}
