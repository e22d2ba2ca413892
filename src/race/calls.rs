//! Times the Grimoires on workloads, with the published LRU crates beside them where those can run.

use grimoire_check::internals::Call;
use grimoire_common::threads::on_all_cores;

use super::cell::CellPlan;
use super::feed::Feed;
use super::heat::Schedule;
use super::runner::{Runner, Settings};
use crate::caches::{Entry, Origin};
use crate::entrant::Entrant;
use crate::results::{Described, Goal, Race, RaceName};
use crate::workload::{Stream, Workload};

/// The capacities of a thorough run. Powers of two flatter whatever doubles, so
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
        !call.is_new()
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
        cut_off: settings.cut_off,
        threads: None,
    }
}

/// There must be a contender, and each must be a Grimoire. The recommended one runs twice as a
/// control, or else the last.
pub fn run(
    contenders: &[Entry],
    alternatives: &[Entry],
    workloads: &[(Described, Workload)],
    capacities: &[usize],
    settings: Settings<'_>,
) -> Result<Race, String> {
    let entrant = |entry: &Entry, is_one_power: bool| {
        let on_one_power = || entry.on_one_power.clone().filter(|_| is_one_power);
        Some(entry.entrant(entry.contender.on_calls.clone().or_else(on_one_power)?, None))
    };
    let ranked: Vec<Entrant<Call>> =
        contenders.iter().filter_map(|it| entrant(it, false)).collect();
    let twin = (0..contenders.len()).max_by_key(|&at| contenders[at].origin == Origin::Recommended);
    let described = workloads.iter().map(|(described, _)| described.clone()).collect();
    let mut runner = Runner::new(RaceName::Grimoires, &ranked, twin.unwrap_or(0), described);

    let seed = settings.seed;
    let cells = workloads.iter().flat_map(|it| capacities.iter().map(move |&size| (it, size)));
    let cells = on_all_cores(&Vec::from_iter(cells), |&((described, workload), capacity)| {
        let (warm_up, mut stream) =
            (workload.warm_up_steps(capacity), workload.stream(capacity, seed));
        let schedule = schedule(warm_up, workload.pass(), capacity, settings);
        stream.shares(warm_up);
        let shares = stream.shares(schedule.profile);
        (&described.name, workload, capacity, schedule, shares, stream.most_held())
    });
    for (name, workload, capacity, schedule, shares, entries) in cells {
        let is_one_power = workload.is_plain_lru(capacity);
        let others = alternatives.iter().filter_map(|it| entrant(it, is_one_power));
        let (field, source) = (ranked.iter().cloned().chain(others).collect(), workload.clone());
        let feed = Box::new(move |instance| -> Box<dyn Feed<Call>> {
            Box::new(source.stream(capacity, seed.wrapping_add(instance)))
        });
        let plan = CellPlan { field, schedule, feed, entries };
        runner.add(name, capacity as u64, plan).shares = Some(shares);
    }
    let race = runner.run(settings)?;
    let was_timed = race.cells.iter().any(|cell| !cell.is_abandoned());
    was_timed.then_some(race).ok_or("every contender is too slow at these capacities".to_owned())
}
