//! Times contenders side by side, and counts their memory.

pub mod cell;
pub mod clock;
pub mod duel;
pub mod grimoires;
pub mod heap;
pub mod keys;
pub mod race;

use std::time::{Duration, Instant};

use grimoire_check::panics::catching_panics;
use indicatif::ProgressBar;

use self::cell::{Course, Measurer};
use self::race::Entrant;
use crate::results::{Cell, Described, Goal, Run, Study};
use crate::verdict::unsettled_cells;

/// Fewer instances give intervals too wide to be of use.
const LEAST_INSTANCES: usize = 3;
const MOST_INSTANCES: usize = 48;

/// How a study is measured.
#[derive(Clone, Copy)]
pub struct Settings {
    pub seed: u64,
    pub goal: Goal,
    /// The time in one instance after which a far slower contender is cut off.
    pub budget: Duration,
    /// After this long, no cell gets more than the least number of instances.
    pub time: Duration,
}

/// A study that is being measured.
pub struct Trial {
    study: Study,
    measurers: Vec<Measurer>,
}

impl Trial {
    /// The contender at `twin` runs a second time, as a control.
    pub fn new<T>(ranked: &[Entrant<T>], twin: usize, workloads: Vec<Described>) -> Self {
        let study = Study {
            contenders: ranked.iter().map(|entrant| entrant.described.clone()).collect(),
            alternatives: Vec::new(),
            twin_of: ranked[twin].described.name.clone(),
            workloads,
            cells: Vec::new(),
        };
        Self { study, measurers: Vec::new() }
    }

    /// The course's field has the ranked entrants, then any alternatives; the twin is added here.
    pub fn add<T: 'static>(
        &mut self,
        workload: &str,
        capacity: u64,
        mut course: Course<T>,
    ) -> &mut Cell {
        let Study { contenders, alternatives, twin_of, cells, .. } = &mut self.study;
        let (ranked, others) = course.field.split_at(contenders.len());
        let runs = |part: &[Entrant<T>]| part.iter().map(|e| Run::new(&e.described.name)).collect();
        cells.push(Cell {
            workload: workload.to_owned(),
            capacity,
            runs: runs(ranked),
            alternatives: runs(others),
            twin: Run::new(twin_of),
            ..Cell::default()
        });
        for Entrant { described, .. } in others {
            if !alternatives.contains(described) {
                alternatives.push(described.clone());
            }
        }
        let twin = ranked.iter().find(|entrant| entrant.described.name == *twin_of).cloned();
        course.field.extend(twin);
        self.measurers.push(course.measurer());
        cells.last_mut().expect("it was just added")
    }

    /// Every cell gets a few instances, in sweeps, so that a cell's are not all from one moment.
    /// Then those that are still in doubt get more, the cheap ones first. The error says which
    /// contender went wrong.
    pub fn run(mut self, settings: Settings, bar: &ProgressBar) -> Result<Study, String> {
        let start = Instant::now();
        let mut spent = vec![Duration::ZERO; self.measurers.len()];
        for _ in 0..LEAST_INSTANCES {
            (0..spent.len()).try_for_each(|at| self.measure(at, &mut spent[at], bar))?;
        }
        let mut share = Duration::from_millis(50);
        loop {
            let mut wanting = unsettled_cells(&self.study, settings.goal);
            wanting.retain(|&at| {
                let instances = self.study.cells[at].instances();
                let is_affordable =
                    start.elapsed() + spent[at] / instances.max(1) as u32 <= settings.time;
                instances < MOST_INSTANCES && is_affordable
            });
            let Some(least) = wanting.iter().map(|&at| spent[at]).min() else {
                return Ok(self.study);
            };
            share = share.max(least.mul_f64(1.5));
            for at in wanting {
                if spent[at] <= share && start.elapsed() < settings.time {
                    self.measure(at, &mut spent[at], bar)?;
                }
            }
        }
    }

    fn measure(
        &mut self,
        at: usize,
        spent: &mut Duration,
        bar: &ProgressBar,
    ) -> Result<(), String> {
        let (cell, start) = (&mut self.study.cells[at], Instant::now());
        let place = cell.place();
        bar.set_message(format!("{place}, instance {}", cell.instances() + 1));
        let outcome = catching_panics(|| (self.measurers[at])(cell));
        *spent += start.elapsed();
        let outcome = outcome.map_err(|how| format!("a contender broke on {place}: {how}"))?;
        outcome.map_err(|disagreement| format!("on {place}, {disagreement}"))
    }
}
