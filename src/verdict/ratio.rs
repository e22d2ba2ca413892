//! Ratios between contenders, with their intervals.
//!
//! Two contenders are compared within each round. An instance's rounds give one sample, their
//! median, since what stays the same for an instance makes its rounds agree too well. Intervals
//! are taken on the logarithms of those samples.

use serde::Serialize;

use super::noise::steadied;
use crate::results::{Cell, Goal, Race, Run};
use crate::stats::{Estimate, geometric_mean, median};

/// The chance that an interval misses the truth.
pub const RISK: f64 = 0.01;
/// A smaller lead is a tie, however certain.
pub const LEAST_LEAD: f64 = 1.02;

/// How far either way noise may take a tie's interval.
const WIDEST_TIE: f64 = 1.10;

/// A factor, and the interval around it.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Ratio {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Ratio {
    /// Both are logarithms.
    pub fn around(mean: f64, margin: f64) -> Self {
        // Far past any use, and still a number that can be printed.
        let margin = margin.min(7.0);
        Self { value: mean.exp(), low: (mean - margin).exp(), high: (mean + margin).exp() }
    }

    pub fn inverse(self) -> Self {
        Self { value: self.value.recip(), low: self.high.recip(), high: self.low.recip() }
    }

    /// Whether it is above 1 by enough, and surely enough, to be no tie.
    pub fn is_lead(self) -> bool {
        self.low > 1.0 && self.value >= LEAST_LEAD
    }

    /// Whether noise has made the interval too wide to show either a lead or a tie.
    pub fn is_unclear(self) -> bool {
        !self.is_lead() && !self.inverse().is_lead() && self.margin() > WIDEST_TIE
    }

    /// The factor from the value to either end of the interval.
    pub fn margin(self) -> f64 {
        self.high / self.value
    }
}

impl Goal {
    /// The figure that is ranked. It is above 0, and lower is better.
    pub fn figure(self, run: &Run) -> Option<f64> {
        match self {
            Self::Throughput => median(run.ns_per_call.iter().copied()),
            Self::Latency => run.latency.map(|latency| latency.p999_ns.max(1) as f64),
            Self::Memory => run.memory.map(|memory| memory.bytes_per_spell.max(1.0)),
        }
    }

    /// The logarithm of each reading: one for each round, or for each instance.
    fn readings(self, run: &Run) -> Option<Vec<f64>> {
        let (base, factors) = match self {
            Self::Throughput => (self.figure(run).and(Some(1.0))?, &run.ns_per_call),
            Self::Latency => (self.figure(run)?, &run.tail_by_instance),
            Self::Memory => (self.figure(run)?, &run.bytes_by_instance),
        };
        let factors = if factors.is_empty() { &[1.0] } else { &factors[..] };
        Some(factors.iter().map(|factor| (base * factor).ln()).collect())
    }

    /// The logarithm of a run's figure over the geometric mean of the `others`' in its cell. With
    /// no others, it is that of the figure itself.
    pub fn estimate(self, cell: &Cell, run: &Run, others: &[&Run]) -> Option<Estimate> {
        let mut readings = self.readings(run)?;
        for other in others {
            for (own, other) in readings.iter_mut().zip(self.readings(other)?) {
                *own -= other / others.len() as f64;
            }
        }
        let per_instance = if self == Self::Throughput { cell.rounds_per_instance } else { 1 };
        let instances = readings.chunks(per_instance);
        Estimate::of(&Vec::from_iter(instances.filter_map(|rounds| median(rounds.iter().copied()))))
    }
}

/// Compares the contenders of one race, for one goal.
#[derive(Clone, Copy)]
pub struct Ratios<'a> {
    pub race: &'a Race,
    pub goal: Goal,
}

impl Ratios<'_> {
    /// How many times worse `a` is than `b`, over all the cells that both ran.
    pub fn overall(&self, a: &str, b: &str) -> Option<Ratio> {
        self.over(&Vec::from_iter(&self.race.cells), a, b, RISK)
    }

    /// The same over some of the cells, with an interval that misses with this `risk`.
    pub fn over(&self, cells: &[&Cell], a: &str, b: &str, risk: f64) -> Option<Ratio> {
        let estimate_in =
            |cell: &Cell| self.goal.estimate(cell, cell.run_of(a)?, &[cell.run_of(b)?]);
        let estimate = match cells {
            [cell] => steadied(cell, self.race.cells.iter(), estimate_in),
            _ => Estimate::average(cells.iter().filter_map(|cell| estimate_in(cell))),
        }?;
        Some(Ratio::around(estimate.mean, estimate.margin(risk) + self.twins_allowance(cells)))
    }

    /// How many times better `ours` is in a cell than the best of the rivals that ran there.
    pub fn lead(&self, cell: &Cell, ours: &str, rivals: &[&str]) -> Option<f64> {
        let leads = rivals.iter().filter_map(|rival| self.over(&[cell], rival, ours, RISK));
        leads.map(|lead| lead.value).reduce(f64::min)
    }

    /// What the twins differ by is an error that any pair could have, so it widens the interval. A
    /// tail hangs on a few calls, and need not even out over the cells, so there its sign is ignored.
    fn twins_allowance(&self, cells: &[&Cell]) -> f64 {
        let gap = |cells: &[&Cell]| Some(self.twins_over(cells)?.mean.abs());
        let allowance = match self.goal {
            Goal::Latency => {
                geometric_mean(cells.iter().filter_map(|&cell| Some(gap(&[cell])?.exp())))
                    .map(f64::ln)
            }
            _ => gap(cells),
        };
        allowance.unwrap_or(0.0)
    }

    fn twins_over(&self, cells: &[&Cell]) -> Option<Estimate> {
        Estimate::average(cells.iter().filter_map(|cell| {
            self.goal.estimate(cell, &cell.twin, &[cell.run_of(&self.race.twin_of)?])
        }))
    }

    /// The twin's figure over its original's, in the given cells.
    pub fn control(&self, cells: &[&Cell]) -> Option<Ratio> {
        self.twins_over(cells).map(|twins| Ratio::around(twins.mean, twins.margin(RISK)))
    }
}
