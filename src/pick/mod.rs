//! The main job: check, hunt, and then race what passed.

mod counter;
pub mod field;
mod generated;
mod least;
mod own_keys;
mod provenance;
pub mod recording;
pub mod replays;
pub mod room;
mod stores;
mod timing;
pub mod trials;
pub mod work;

use std::time::{Duration, Instant};

use grimoire_common::threads::on_threads;
use grimoire_trace::Progress;

use self::field::Field;
use self::work::Work;
use crate::clock;
use crate::race::{self, Settings};
use crate::results::{FORMAT_VERSION, Goal, Log, Results};
use crate::verdict::unsettled_cells;

/// No cell gets further instances after this much of a run. A quick run promises half a minute, and
/// a full one three minutes.
const END: Duration = Duration::from_secs(160);
const QUICK_END: Duration = Duration::from_secs(16);

pub struct Job {
    pub field: Field,
    pub work: Work,
    /// How many share each cache.
    pub threads: Option<usize>,
    pub quick: bool,
    pub goal: Goal,
    pub seed: u64,
    pub miss_cost: Option<Duration>,
    pub bytes_per_second: Option<f64>,
    /// The time in one instance after which a far slower contender is cut off.
    pub budget: Duration,
    /// When the command started.
    pub start: Instant,
}

/// The error says why there is no verdict: no contender passed, or one went wrong later.
pub fn pick(job: Job, progress: Progress<'_>) -> Result<Results, String> {
    let Job {
        mut field,
        work,
        threads,
        quick,
        goal,
        seed,
        miss_cost,
        bytes_per_second,
        budget,
        start,
    } = job;
    let is_for_plain_caches = !field.on_keys.is_empty();
    progress("checking the contenders");
    let everyone = Vec::from_iter(field.everyone());
    let checked = on_threads(everyone.len(), &everyone, |it| {
        trials::check(it, threads.is_some(), seed, quick)
    });
    progress("hunting cliffs");
    let hunted = on_threads(checked.len(), &checked, |it| trials::hunt_cliffs(it, seed, quick));
    let (checks, hunts): (Vec<_>, Vec<_>) = hunted.into_iter().unzip();
    field.retain(|entry| {
        checks.iter().any(|it| it.contender == entry.name() && it.passed.is_some())
    });
    if field.on_calls.is_empty() && field.on_keys.is_empty() {
        let finding = checks.iter().find_map(|check| check.finding.as_deref()).unwrap_or_default();
        return Err(format!("no contender passed the checks. {finding}"));
    }

    // A race gets a share of the time that is left when it starts.
    let settings = |share: f64| {
        let time =
            if quick { QUICK_END } else { END }.saturating_sub(start.elapsed()).mul_f64(share);
        Settings { seed, goal, budget, time, unsettled: unsettled_cells, progress }
    };
    let (mut curve, mut on_keys, mut on_calls) = Default::default();
    let mut log = None;
    if let Some(recording) = &work.log {
        (curve, on_keys) = own_keys::race(recording, &field.on_keys, threads, || settings(0.5))?;
        log = Some(recording.stored());
    } else if is_for_plain_caches {
        let race = generated::race(&work, &field.on_keys, threads, || settings(1.0));
        (on_keys, log) = (Some(race?), Some(Log::default()));
    }
    // A verdict on the user's own work is about that alone.
    let has_duel = work.is_generated() && !is_for_plain_caches;
    let duel = has_duel.then(|| race::duel::run(settings(0.02))).transpose()?;
    if !field.on_calls.is_empty() {
        let (ranked, others) = (&field.on_calls, &field.alternatives);
        let race =
            race::calls::run(ranked, others, &work.workloads, &work.capacities, settings(1.0));
        let mut race = race?;
        // Every Grimoire gets the hits of the replay.
        let points = work.log.iter().flat_map(|log| &log.points).filter(|point| !point.in_bytes);
        for point in points {
            let cells = race.cells.iter_mut().filter(|cell| cell.capacity == point.capacity);
            cells.for_each(|cell| cell.replay = Some(replays::stored(point)));
        }
        on_calls = Some(race);
    }
    let miss_cost_ns = miss_cost.map(|cost| cost.as_nanos() as f64);
    let log = log.map(|log| Log { miss_cost_ns, bytes_per_second, ..log });
    Ok(Results {
        format_version: FORMAT_VERSION,
        goal,
        provenance: provenance::of(seed, quick),
        timer_overhead_ns: clock::timer_overhead_ns(),
        checks,
        hunts: hunts.into_iter().flatten().collect(),
        curve,
        log,
        races: [on_keys, on_calls, duel].into_iter().flatten().collect(),
        faults: None,
        stored_verdict: None,
    })
}
