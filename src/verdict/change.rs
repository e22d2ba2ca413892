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

    let overall = |name: &'a str| {
        Some((name, geometric_mean(pairs.iter().filter_map(|pair| change(pair, name)))?))
    };
    let mut field: Vec<_> =
        new.contenders.iter().filter_map(|contender| overall(&contender.name)).collect();
    ensure!(field.len() > 1, "the two runs need two contenders in common, one to be the anchor");
    field.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (anchor, machine) = match anchor {
        Some(anchor) => {
            overall(anchor).with_context(|| format!("{anchor:?} is not in both runs"))?
        }
        None => {
            let middle =
                crate::stats::median(field.iter().map(|(_, change)| change.ln())).unwrap_or(0.0);
            let gaps = |name| pairs.iter().filter(|pair| change(pair, name).is_none()).count();
            let distance = |change: f64| (change.ln() - middle).abs() + 1e-9 * change;
            let nearest = field.iter().min_by(|a, b| {
                gaps(a.0).cmp(&gaps(b.0)).then(distance(a.1).total_cmp(&distance(b.1)))
            });
            *nearest.expect("there are two")
        }
    };

    let noise = |study| Ranking::new(study, Goal::Throughput).map_or(1.0, |ranking| ranking.noise);
    let noise = noise(old) * noise(new);
    let mut changes = Vec::new();
    for contender in
        new.contenders.iter().map(|contender| &*contender.name).filter(|&name| name != anchor)
    {
        let parts = shared.iter().filter(|_| shared.len() > 1).map(|&workload| Some(workload));
        for workload in [None].into_iter().chain(parts) {
            let pairs =
                pairs.iter().filter(|(cell, _)| workload.is_none_or(|name| name == cell.workload));
            let relative = pairs
                .clone()
                .filter_map(|pair| Some(change(pair, contender)? / change(pair, anchor)?));
            let lost_cells = pairs.filter(|pair| is_lost(pair, contender)).count();
            let Some(factor) = geometric_mean(relative).or((lost_cells > 0).then_some(1.0)) else {
                continue;
            };
            let noise =
                noise.max(if workload.is_some() { LEAST_IN_WORKLOAD } else { LEAST_OVERALL });
            changes.push(Change { contender, workload, factor, noise, lost_cells });
        }
    }
    Ok(Comparison { anchor, machine, cells: pairs.len(), changes })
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
    fn a_slowdown_shows_through_a_busy_machine() {
        assert_eq!(slower([25.0, 40.0, 60.0, 25.0], None), ["a"]);
        assert_eq!(slower([10.0, 0.0, 30.0, 10.0], None), ["b"]);
        assert_eq!(slower([20.0, 40.0, 30.0, 20.0], Some("c")), ["a", "b"]);
    }
}
