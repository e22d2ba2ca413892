//! The main benchmark: Grimoires on workloads, with the published caches beside them.

use grimoire_check::Contender;
use grimoire_check::roster::Role;
use grimoire_check::script::Call;

use super::cell::CellPlan;
use super::feed::Feed;
use super::race::Schedule;
use super::{Runner, Settings};
use crate::entrant::Entrant;
use crate::peers;
use crate::results::{Benchmark, Described, Goal, Skip};
use crate::workload::{Stream, Workload};

/// The capacities of a full run, and of `cargo bench`. Powers of two flatter whatever doubles, so
/// most are not.
pub const CAPACITIES: [usize; 9] = [4, 20, 64, 300, 1024, 6000, 16_384, 50_000, 200_000];
pub const QUICK_CAPACITIES: [usize; 4] = [4, 80, 1024, 12_000];

/// The fewest steps in a round. A shorter one would be spent on filling the processor's caches.
const ROUND_STEPS: usize = 6000;
/// The fewest steps timed call by call, and the same when the tail decides the verdict.
const PROFILE_STEPS: usize = 10_000;
const TAIL_PROFILE_STEPS: usize = 40_000;

impl Feed<Call> for Stream {
    fn next_batch(&mut self, steps: usize) -> Vec<Call> {
        Stream::next_batch(self, steps)
    }

    /// `new` drops the last grimoire, which is no call on this one.
    fn is_call(&self, call: &Call) -> bool {
        !matches!(call, Call::New(_))
    }
}

/// For a recording, `pass` is its length: every phase is then made of whole passes.
pub fn schedule(
    warm_up: usize,
    pass: Option<usize>,
    capacity: usize,
    settings: Settings<'_>,
) -> Schedule {
    let steps =
        |least: usize| pass.map_or(least.max(capacity / 10), |pass| least.next_multiple_of(pass));
    let round = steps(ROUND_STEPS);
    Schedule {
        warm_up,
        watches_warm_up: false,
        profile: steps(if settings.goal == Goal::Latency {
            TAIL_PROFILE_STEPS
        } else {
            PROFILE_STEPS
        }),
        round,
        rounds: if round > 8 * ROUND_STEPS { 1 } else { 3 },
        budget: settings.budget,
    }
}

/// There must be a contender.
pub fn benchmark(
    contenders: &[Contender],
    workloads: &[(Described, Workload)],
    capacities: &[usize],
    settings: Settings<'_>,
) -> Result<Benchmark, String> {
    let ranked: Vec<Entrant<Call>> = contenders.iter().map(Entrant::from).collect();
    let twin = (0..contenders.len()).rev().max_by_key(|&at| {
        (contenders[at].role() == Role::Recommended, contenders[at].runs_at(usize::MAX))
    });
    let described = workloads.iter().map(|(described, _)| described.clone()).collect();
    let mut runner = Runner::new(&ranked, twin.unwrap_or(0), described);

    for (Described { name, .. }, workload) in workloads {
        for &capacity in capacities {
            let mut field = ranked.clone();
            // `compare` needs a published crate in every cell, as an anchor.
            if contenders.iter().all(|contender| contender.role() != Role::Published) {
                field.push((&peers::queue()).into());
            }
            if workload.is_plain_lru(capacity) {
                let is_new = |peer: &Entrant<Call>| {
                    contenders.iter().all(|c| c.name() != peer.described.name)
                };
                field.extend(peers::on_calls().into_iter().filter(is_new));
            }

            let schedule =
                schedule(workload.warm_up_steps(capacity), workload.pass(), capacity, settings);
            let mut stream = workload.stream(capacity, settings.seed);
            let first_pass = stream.shares(schedule.warm_up);
            let shares = stream.shares(schedule.profile);
            let (source, seed) = (workload.clone(), settings.seed);
            let feed = Box::new(move |instance| -> Box<dyn Feed<Call>> {
                Box::new(source.stream(capacity, seed.wrapping_add(instance)))
            });
            let plan = CellPlan { field, schedule, feed, spells: stream.most_held() };

            let cell = runner.add(name, capacity as u64, plan);
            cell.shares = Some(shares);
            cell.first_pass = matches!(workload, Workload::Trace(_)).then_some(first_pass);
            // Only the time budget can tell what is too slow for a user's own work.
            for (run, contender) in cell.runs.iter_mut().zip(contenders) {
                let is_too_slow = workload.pass().is_none() && !contender.runs_at(capacity);
                run.skipped = is_too_slow.then_some(Skip::TooSlow);
            }
        }
    }
    runner.run(settings)
}
