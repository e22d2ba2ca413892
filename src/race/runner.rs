//! Takes samples of each workload at each capacity, until the ranking is settled or the time is up.

use std::time::{Duration, Instant};

use grimoire_check::internals::catching_panics;
use grimoire_trace::Progress;

use super::cell::{CellPlan, Sampler};
use super::heat::CutOff;
use crate::entrant::Entrant;
use crate::results::{Cell, Described, Goal, Race, RaceName, Run, Skip};

/// Fewer instances give intervals too wide to be of use.
const LEAST_INSTANCES: usize = 3;
const MOST_INSTANCES: usize = 48;

/// How a race is measured.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub seed: u64,
    pub goal: Goal,
    pub cut_off: CutOff,
    /// After this long, no cell gets more than the least number of instances.
    pub time: Duration,
    /// Returns the indices of the cells that need more samples.
    pub unsettled: fn(&Race, Goal) -> Vec<usize>,
    pub progress: Progress<'a>,
}

/// Is given cells to measure, and then takes samples until the race is done.
pub struct Runner<T> {
    race: Race,
    /// The place of the contender that runs twice, as a control.
    original: usize,
    samplers: Vec<Sampler<T>>,
}

impl<T: Send + Sync> Runner<T> {
    pub fn new(
        name: RaceName,
        ranked: &[Entrant<T>],
        original: usize,
        workloads: Vec<Described>,
    ) -> Self {
        let race = Race {
            name,
            contenders: ranked.iter().map(|entrant| entrant.described.clone()).collect(),
            alternatives: Vec::new(),
            twin_of: ranked[original].described.name.clone(),
            workloads,
            cells: Vec::new(),
        };
        Self { race, original, samplers: Vec::new() }
    }

    pub fn add(&mut self, workload: &str, capacity: u64, plan: CellPlan<T>) -> &mut Cell {
        let Race { contenders, alternatives, twin_of, cells, .. } = &mut self.race;
        let (ranked, others) = plan.field.split_at(contenders.len());
        let runs = |part: &[Entrant<T>]| part.iter().map(|e| Run::new(&e.described.name)).collect();
        for Entrant { described, .. } in others {
            if !alternatives.contains(described) {
                alternatives.push(described.clone());
            }
        }
        let cell = cells.push_mut(Cell {
            workload: workload.to_owned(),
            capacity,
            threads: plan.schedule.threads,
            rounds_per_instance: plan.schedule.rounds,
            runs: runs(ranked),
            alternatives: runs(others),
            twin: Run::new(twin_of),
            ..Cell::default()
        });
        self.samplers.push(Sampler::new(plan, self.original));
        cell
    }

    /// Every cell gets a few samples, in sweeps, so that a cell's are not all from one moment. Then
    /// those that are still in doubt get more, the cheap ones first. The error says which contender
    /// went wrong.
    pub fn run(mut self, settings: Settings<'_>) -> Result<Race, String> {
        let start = Instant::now();
        for _ in 0..LEAST_INSTANCES {
            (0..self.samplers.len()).try_for_each(|at| self.sample(at, settings))?;
        }
        // The time that a cell may have had, and still get another sample in this sweep.
        let mut share = Duration::from_millis(50);
        loop {
            let mut wanting = (settings.unsettled)(&self.race, settings.goal);
            wanting.retain(|&at| {
                let instances = self.race.cells[at].instances();
                let one_more = self.samplers[at].spent / instances.max(1) as u32;
                !self.race.cells[at].is_abandoned()
                    && instances < MOST_INSTANCES
                    && start.elapsed() + one_more <= settings.time
            });
            let Some(least) = wanting.iter().map(|&at| self.samplers[at].spent).min() else {
                return Ok(self.race);
            };
            share = share.max(least.mul_f64(1.5));
            for at in wanting {
                if self.samplers[at].spent <= share && start.elapsed() < settings.time {
                    self.sample(at, settings)?;
                }
            }
        }
    }

    fn sample(&mut self, at: usize, settings: Settings<'_>) -> Result<(), String> {
        if matches!(settings.cut_off, CutOff::AfterSlowCalls(_)) {
            self.skip_the_too_slow(at);
        }
        let (cell, sampler) = (&mut self.race.cells[at], &mut self.samplers[at]);
        if cell.is_abandoned() {
            return Ok(());
        }
        let (place, start) = (cell.place(), Instant::now());
        (settings.progress)(&format!("{place}, instance {}", cell.instances() + 1));
        let outcome = catching_panics(|| sampler.sample(cell));
        sampler.spent += start.elapsed();
        let outcome = outcome.map_err(|how| format!("a contender panicked on {place}: {how}"))?;
        outcome.map_err(|disagreement| format!("on {place}, {disagreement}"))
    }

    /// A contender whose calls were too slow at one capacity is not tried at the next larger one.
    fn skip_the_too_slow(&mut self, at: usize) {
        let [.., smaller, cell] = &mut self.race.cells[..=at] else { return };
        let is_same_workload = smaller.workload == cell.workload;
        for (before, run) in smaller.runs.iter().zip(&mut cell.runs) {
            if is_same_workload && before.skipped.is_some() && run.ns_per_call.is_empty() {
                run.skipped.get_or_insert(Skip::TooSlow);
            }
        }
    }
}
