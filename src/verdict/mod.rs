//! The ranking rule: results in, ranking out.

pub mod change;

use crate::measure::race::CUT_OFF_FACTOR;
use crate::results::{Cell, Goal, Run, Study};
use crate::stats::{geometric_mean, median};

/// The least noise floor. Twins can agree more closely by luck, but not reliably.
pub const LEAST_NOISE: f64 = 1.02;

impl Goal {
    pub const ALL: [Self; 3] = [Self::Throughput, Self::Latency, Self::Memory];

    /// The figure that is ranked. It is above 0, and lower is better.
    pub fn figure(self, run: &Run) -> Option<f64> {
        match self {
            Self::Throughput => median(run.ns_per_call.iter().copied()),
            Self::Latency => run.latency.map(|latency| latency.p999_ns.max(1) as f64),
            Self::Memory => run.memory.map(|memory| memory.bytes_per_spell.max(1.0)),
        }
    }
}

/// All factors are 1 or more: how many times worse.
pub struct Ranking<'a> {
    /// The best first; never empty. A contender that skipped a cell is after all that did not.
    pub standings: Vec<Standing<'a>>,
    /// The factor between the twins' scores, or `LEAST_NOISE`.
    pub noise: f64,
    pub cells: Vec<Contest<'a>>,
}

pub struct Standing<'a> {
    pub name: &'a str,
    /// The geometric mean, over cells, of its figure over the cell's best.
    pub score: f64,
    /// Of the cells that it ran.
    pub worst: Option<(f64, &'a Cell)>,
    pub skipped: usize,
}

/// Who won a cell.
pub struct Contest<'a> {
    pub cell: &'a Cell,
    /// Those that ran, the best first, each with its figure over the best.
    pub order: Vec<(&'a str, f64)>,
    /// How many of them are within the cell's noise of the best.
    pub tied: usize,
}

impl<'a> Contest<'a> {
    pub fn winners(&self) -> Vec<&'a str> {
        self.order[..self.tied].iter().map(|&(name, _)| name).collect()
    }

    pub fn factor_of(&self, contender: &str) -> Option<f64> {
        self.order.iter().find(|(name, _)| *name == contender).map(|&(_, factor)| factor)
    }
}

impl<'a> Ranking<'a> {
    /// `None` if nothing was measured for this goal.
    pub fn new(study: &'a Study, goal: Goal) -> Option<Self> {
        let twins = |cell: &Cell| {
            Some(goal.figure(&cell.twin)? / goal.figure(cell.run_of(&study.twin_of)?)?)
        };
        let floor = |ratio: Option<f64>| {
            ratio.map_or(1.0, |ratio| ratio.max(ratio.recip())).max(LEAST_NOISE)
        };
        let noise = floor(geometric_mean(study.cells.iter().filter_map(twins)));
        // One cell's twins may agree by luck, so a cell is at least as noisy as the median one.
        let usual = floor(median(study.cells.iter().map(|cell| floor(twins(cell)))));

        let contests = study.cells.iter().filter_map(|cell| {
            let figures = cell
                .runs
                .iter()
                .filter_map(|run| Some((run.contender.as_str(), goal.figure(run)?)));
            let mut order: Vec<_> = figures.collect();
            order.sort_by(|a, b| a.1.total_cmp(&b.1));
            let best = order.first()?.1;
            order.iter_mut().for_each(|(_, figure)| *figure /= best);
            let tied =
                order.partition_point(|&(_, factor)| factor <= floor(twins(cell)).max(usual));
            Some(Contest { cell, order, tied })
        });
        let cells: Vec<_> = contests.collect();
        let standings = study.contenders.iter().map(|contender| standing(&contender.name, &cells));
        let mut standings: Vec<_> = standings.collect::<Option<_>>()?;
        standings.sort_by(|a, b| {
            (a.skipped > 0).cmp(&(b.skipped > 0)).then(a.score.total_cmp(&b.score))
        });
        (!standings.is_empty()).then_some(Self { standings, noise, cells })
    }

    pub fn best(&self) -> &Standing<'a> {
        &self.standings[0]
    }

    /// The best, and those whose deficit is inside the noise floor.
    pub fn leaders(&self) -> &[Standing<'a>] {
        let best = self.best();
        let level = |other: &&Standing<'_>| {
            other.skipped <= best.skipped && other.score / best.score <= self.noise
        };
        &self.standings[..self.standings.iter().take_while(level).count()]
    }

    /// How many times worse `a` is than `b`, over the cells that both ran.
    pub fn head_to_head(&self, a: &str, b: &str) -> Option<f64> {
        geometric_mean(
            self.cells.iter().filter_map(|cell| Some(cell.factor_of(a)? / cell.factor_of(b)?)),
        )
    }
}

fn standing<'a>(name: &'a str, cells: &[Contest<'a>]) -> Option<Standing<'a>> {
    let ran = cells.iter().filter_map(|contest| Some((contest.factor_of(name)?, contest.cell)));
    let worst = ran.clone().max_by(|a, b| a.0.total_cmp(&b.0));
    // A skipped cell counts as the worst that is known: of this contender, or in that cell.
    let penalty = worst.map_or(1.0, |(factor, _)| factor).max(CUT_OFF_FACTOR);
    let charged =
        |contest: &Contest<'_>| contest.order.iter().map(|other| other.1).fold(penalty, f64::max);
    let score = geometric_mean(
        cells.iter().map(|cell| cell.factor_of(name).unwrap_or_else(|| charged(cell))),
    )?;
    Some(Standing { name, score, worst, skipped: cells.len() - ran.count() })
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::results::Described;

    /// A cell a row: the times of a, b, c and of a's twin, with 0 for skipped.
    pub(crate) fn study(rows: &[[f64; 4]]) -> Study {
        let described =
            |name: &str| Described { name: name.to_owned(), about: String::new(), type_path: None };
        let run = |name: &str, time: f64| Run {
            contender: name.to_owned(),
            ns_per_call: if time > 0.0 { vec![time / 2.0, time * 9.0, time] } else { Vec::new() },
            ..Run::default()
        };
        let cells = rows.iter().zip(1..).map(|(&[a, b, c, twin], capacity)| Cell {
            workload: "w".to_owned(),
            capacity,
            runs: vec![run("a", a), run("b", b), run("c", c)],
            twin: run("a", twin),
            ..Cell::default()
        });
        let contenders = ["a", "b", "c"].map(described).into();
        Study {
            contenders,
            twin_of: "a".to_owned(),
            workloads: vec![described("w")],
            cells: cells.collect(),
        }
    }

    fn scores(study: &Study) -> String {
        let ranking = Ranking::new(study, Goal::Throughput).unwrap();
        let scores = ranking.standings.iter().map(|s| format!("{} {:.2}, ", s.name, s.score));
        format!("{}{} lead", scores.collect::<String>(), ranking.leaders().len())
    }

    #[test]
    fn the_score_is_the_geometric_mean_of_medians_over_the_best() {
        let study = study(&[[10.0, 40.0, 90.0, 10.0], [200.0, 100.0, 100.0, 200.0]]);
        assert_eq!(scores(&study), "a 1.41, b 2.00, c 3.00, 1 lead");
        let ranking = Ranking::new(&study, Goal::Throughput).unwrap();
        assert_eq!(
            ranking.best().worst.map(|(factor, cell)| (factor, cell.capacity)),
            Some((2.0, 2))
        );
        assert_eq!(ranking.cells[1].winners(), ["b", "c"]);
        assert!(Ranking::new(&study, Goal::Memory).is_none());
    }

    #[test]
    fn a_lead_inside_the_twins_difference_is_a_tie() {
        assert_eq!(
            scores(&study(&[[100.0, 108.0, 200.0, 110.0]])),
            "a 1.00, b 1.08, c 2.00, 2 lead"
        );
        assert_eq!(
            scores(&study(&[[100.0, 108.0, 200.0, 91.0]])),
            "a 1.00, b 1.08, c 2.00, 2 lead"
        );
        assert_eq!(
            scores(&study(&[[100.0, 108.0, 200.0, 105.0]])),
            "a 1.00, b 1.08, c 2.00, 1 lead"
        );
    }

    #[test]
    fn a_skipped_cell_never_helps() {
        let study = study(&[[100.0, 200.0, 1.0, 100.0], [1.0, 20.0, 0.0, 1.0]]);
        assert_eq!(scores(&study), "a 10.00, b 63.25, c 4.47, 1 lead");
    }
}
