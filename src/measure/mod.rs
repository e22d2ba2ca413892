//! Times contenders side by side, and counts their memory.

pub mod duel;
pub mod heap;
mod profile;
pub mod race;

use std::time::Duration;

use grimoire_check::Contender;

use self::profile::Profile;
pub use self::profile::timer_overhead_ns;
use self::race::{Disagreement, Entrant, Schedule, race};
use crate::results::{Cell, Run, Skip};
use crate::workload::Workload;

/// The capacities of a full run, and of `cargo bench`.
pub const CAPACITIES: [usize; 9] = [4, 16, 64, 256, 1024, 4096, 16_384, 65_536, 262_144];
pub const QUICK_CAPACITIES: [usize; 4] = [4, 64, 1024, 16_384];

/// Rounds of this many steps are steady enough for five to do.
const LONG_ROUND: usize = 60_000;

/// How a cell is measured.
#[derive(Clone, Copy)]
pub struct Settings {
    pub seed: u64,
    pub rounds: usize,
    /// The fewest steps in a round.
    pub round_steps: usize,
    /// The time in one pass after which a far slower contender is cut off.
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
    // Only the time budget can tell what is too slow for a user's own work.
    let may_skip = matches!(workload, Workload::Generated(_));
    let (mut runs, mut profiles) = (Vec::new(), Vec::new());
    for contender in contenders.iter().chain([twin]) {
        let skipped = (may_skip && !contender.runs_at(capacity)).then_some(Skip::TooSlow);
        runs.push(Run { contender: contender.name().to_owned(), skipped, ..Run::default() });
        profiles.extend(skipped.is_none().then(|| Profile::new(contender)));
    }
    let mut stream = workload.stream(capacity, settings.seed);
    let (warm_up, round) =
        (workload.warm_up_steps(capacity), workload.round_steps(capacity, settings.round_steps));

    let entrants = still_in(&mut runs).zip(&mut profiles).map(|(run, profile)| {
        Entrant::new(&run.contender, |calls, phase| profile.play(calls, phase))
    });
    let schedule = Schedule { warm_up, round, rounds: 1, budget: settings.budget };
    let finishers = race(entrants.collect(), schedule, |steps| stream.next_batch(steps))?;

    let mut entrants = Vec::new();
    for ((run, profile), finished) in still_in(&mut runs).zip(profiles).zip(finishers) {
        if finished.is_none() {
            run.skipped = Some(Skip::CutOff);
            continue;
        }
        (run.latency, run.memory) = (Some(profile.latency()), profile.memory(stream.most_held()));
        let mut player = profile.into_warm_player();
        entrants.push(Entrant::new(&run.contender, move |calls, _| player.play(calls)));
    }
    let rounds = if round < LONG_ROUND { settings.rounds } else { 5 };
    stream.take_shares();
    let times = race(entrants, Schedule { warm_up: 0, rounds, ..schedule }, |steps| {
        stream.next_batch(steps)
    })?;
    still_in(&mut runs).zip(times).for_each(|(run, times)| run.record(times));

    let is_trace = matches!(workload, Workload::Trace(_));
    Ok(Cell {
        workload: name.to_owned(),
        capacity: capacity as u64,
        shares: Some(stream.take_shares()),
        first_pass: is_trace.then(|| workload.stream(capacity, settings.seed).shares(warm_up)),
        twin: runs.pop().expect("the twin is last"),
        runs,
    })
}

fn still_in(runs: &mut [Run]) -> impl Iterator<Item = &mut Run> {
    runs.iter_mut().filter(|run| run.skipped.is_none())
}

impl Run {
    fn record(&mut self, times: Option<Vec<f64>>) {
        match times {
            // A picosecond is precise enough, and keeps the file short.
            Some(times) => {
                self.ns_per_call = times.iter().map(|ns| (ns * 1e3).ceil().max(1.0) / 1e3).collect()
            }
            None => {
                *self = Self {
                    contender: self.contender.clone(),
                    skipped: Some(Skip::CutOff),
                    ..Self::default()
                }
            }
        }
    }
}
