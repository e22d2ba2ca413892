//! Times contenders side by side, and counts their memory.

pub mod duel;
pub mod heap;
mod profile;
pub mod race;

use std::time::Duration;

pub use self::profile::timer_overhead_ns;
use self::race::{Disagreement, Entrant, Schedule, race};
use crate::results::{Cell, Goal, Run, Skip};
use crate::roster::Contender;
use crate::workload::Workload;

/// The capacities of a full run, and of `cargo bench`.
pub const CAPACITIES: [usize; 9] = [4, 16, 64, 256, 1024, 4096, 16_384, 65_536, 262_144];
pub const QUICK_CAPACITIES: [usize; 4] = [4, 64, 1024, 16_384];

/// How a cell is measured.
#[derive(Clone, Copy)]
pub struct Settings {
    pub seed: u64,
    pub goal: Goal,
    pub rounds: usize,
    /// The fewest steps in a round.
    pub round_steps: usize,
    /// The time in one cell after which a far slower contender is cut off.
    pub budget: Duration,
}

/// Measures one workload at one capacity. `twin` runs a second time, for the noise floor.
pub fn cell(
    contenders: &[Contender],
    twin: &Contender,
    (name, workload): (&str, &Workload),
    capacity: usize,
    settings: Settings,
) -> Result<Cell, Disagreement> {
    let is_generated = matches!(workload, Workload::Generated(_));
    let field: Vec<&Contender> = contenders.iter().chain([twin]).collect();
    let mut runs: Vec<Run> = (field.iter())
        .map(|contender| Run {
            contender: contender.name.clone(),
            skipped: (is_generated && field.len() > 2 && !contender.runs_at(capacity))
                .then_some(Skip::TooSlow),
            ..Run::default()
        })
        .collect();

    let mut stream = workload.stream(capacity, settings.seed);
    let schedule = Schedule {
        warm_up: workload.warm_up_steps(capacity),
        round: workload.round_steps(capacity, settings.round_steps),
        rounds: settings.rounds,
        budget: settings.budget,
    };
    let entrants = still_in(&field, &mut runs).map(|(contender, _)| {
        let mut player = contender.start();
        Entrant::new(&contender.name, move |calls, _| player.play(calls))
    });
    let times = race(entrants.collect(), schedule, |steps| stream.next_batch(steps))?;
    still_in(&field, &mut runs).zip(times).for_each(|((_, run), times)| run.record(times));
    let shares = Some(stream.shares(schedule.round));
    drop(stream);

    // The twin's latency and memory matter only if they are what is ranked.
    let profiled = contenders.len() + usize::from(settings.goal != Goal::Throughput);
    profile::profile(
        still_in(&field[..profiled], &mut runs).collect(),
        workload,
        capacity,
        settings,
    )?;

    let is_trace = matches!(workload, Workload::Trace(_));
    let first_pass =
        is_trace.then(|| workload.stream(capacity, settings.seed).shares(schedule.warm_up));
    let twin = runs.pop().expect("the twin is last");
    Ok(Cell {
        workload: name.to_owned(),
        capacity: capacity as u64,
        shares,
        first_pass,
        runs,
        twin,
    })
}

fn still_in<'a>(
    field: &[&'a Contender],
    runs: &'a mut [Run],
) -> impl Iterator<Item = (&'a Contender, &'a mut Run)> {
    field.iter().copied().zip(runs).filter(|(_, run)| run.skipped.is_none())
}

impl Run {
    fn record(&mut self, times: Option<Vec<f64>>) {
        self.skipped = times.is_none().then_some(Skip::CutOff);
        // A picosecond is precise enough, and keeps the file short.
        self.ns_per_call =
            times.into_iter().flatten().map(|ns| (ns * 1e3).ceil().max(1.0) / 1e3).collect();
    }
}
