//! `pick`: checks the contenders for bugs and slow calls, and then replays and times those that passed.

pub mod field;
mod plain;
mod provenance;
pub mod question;
pub mod recording;
pub mod room;
pub mod trials;
pub mod work;

use std::sync::Arc;
use std::time::{Duration, Instant};

use grimoire_common::threads::on_threads;
use grimoire_trace::Progress;

use self::field::Field;
use self::plain::Plain;
use self::question::stored;
use self::recording::Recording;
use self::trials::Effort;
use self::work::{Cells, Work};
use crate::clock;
use crate::race::{self, CutOff, Settings};
use crate::results::{FORMAT_VERSION, Goal, Log, Results};
use crate::verdict::choice::Choice;
use crate::verdict::{cells_that_decide, unsettled_cells};

/// No cell gets further instances after this much of a run. A quick run promises half a minute, and
/// any other run three minutes.
const END: Duration = Duration::from_secs(160);
const QUICK_END: Duration = Duration::from_secs(16);

const SEVERAL_TTLS: &str = "the log has several TTLs, and the figures assume that you pass each entry's TTL \
                            to `insert_for`. `get_or_load` uses the most common TTL";

pub struct Job {
    pub field: Field,
    pub work: Work,
    /// How many share each cache.
    pub threads: Option<usize>,
    pub effort: Effort,
    pub goal: Goal,
    pub seed: u64,
    pub miss_cost: Option<Duration>,
    pub bytes_per_second: Option<f64>,
    pub cut_off: CutOff,
    /// When the command started.
    pub start: Instant,
}

/// The error says why there is no verdict: no contender passed, or one went wrong later.
pub fn pick(job: Job, progress: Progress<'_>) -> Result<Results, String> {
    let Job { mut field, work, threads, effort, goal, seed, cut_off, start, .. } = job;
    let quick = effort == Effort::Quick;
    progress("checking the contenders");
    let everyone = Vec::from_iter(field.everyone());
    let checked = trials::check_all(&everyone, threads.is_some(), seed, quick)?;
    progress("searching for slow calls, pauses and leaks");
    let hunted = on_threads(checked.len(), &checked, |it| trials::hunt_cliffs(it, seed, quick));
    let (checks, hunts): (Vec<_>, Vec<_>) = hunted.into_iter().unzip();
    field.retain(|entry| {
        checks.iter().any(|it| it.contender == entry.name() && it.passed.is_some())
    });
    let is_plain = matches!(work, Work::Plain(_) | Work::PlainLog(_));
    if if is_plain { &field.candidates } else { &field.grimoires }.is_empty() {
        let finding = checks.iter().find_map(|check| check.finding.as_deref()).unwrap_or_default();
        return Err(format!("no contender passed the checks. {finding}"));
    }

    // A race gets a share of the time that is left when it starts.
    let settings = |share: f64| {
        let time =
            if quick { QUICK_END } else { END }.saturating_sub(start.elapsed()).mul_f64(share);
        let unsettled = match effort {
            Effort::UntilSettled => cells_that_decide,
            Effort::Quick | Effort::Thorough => unsettled_cells,
        };
        Settings { seed, goal, cut_off, time, unsettled, progress }
    };
    let grimoires = |Cells { workloads, capacities }: &Cells| {
        race::calls::run(
            &field.grimoires,
            &field.alternatives,
            workloads,
            capacities,
            settings(1.0),
        )
    };
    let grimoires_on = |log: &Recording| {
        let mut race = grimoires(&Cells::log(log))?;
        // Every Grimoire gets the hits of the curve.
        for cell in &mut race.cells {
            let point = log.points.iter().find(|it| !it.in_bytes && it.capacity == cell.capacity);
            cell.replay = point.map(stored);
        }
        Ok::<_, String>(race)
    };
    let plain = Plain { candidates: &field.candidates, threads, quick, progress };
    let priced = |log: Log| Log {
        miss_cost_ns: job.miss_cost.map(|cost| cost.as_nanos() as f64),
        bytes_per_second: job.bytes_per_second,
        ..log
    };
    let results = |races, log: Option<Log>, recording: Option<&Recording>| Results {
        format_version: FORMAT_VERSION,
        goal,
        provenance: provenance::of(seed, effort),
        timer_overhead_ns: clock::timer_overhead_ns(),
        checks,
        hunts: hunts.into_iter().flatten().collect(),
        is_on_a_log: recording.is_some(),
        curve: recording.iter().flat_map(|it| &it.curve).map(stored).collect(),
        log: log.map(priced),
        races,
        faults: None,
        stored_verdict: None,
    };
    Ok(match &work {
        Work::Generated(cells) => {
            let duel = race::duel::run(settings(0.02))?;
            results(vec![grimoires(cells)?, duel], None, None)
        }
        Work::Script(cells) => results(vec![grimoires(cells)?], None, None),
        Work::LogWithPowers(it) => results(vec![grimoires_on(it)?], Some(it.stored()), Some(it)),
        Work::Plain(cells) => {
            let replayed = plain.generated(cells, seed)?;
            results(vec![plain.race(replayed, settings(1.0))?], Some(Log::default()), None)
        }
        Work::PlainLog(recording) => {
            let (replayed, mut log) = (plain.on_a_log(recording)?, recording.stored());
            let traffic = Arc::clone(&replayed[0].whole);
            log.notes.extend((traffic.ttls.len() > 1).then(|| SEVERAL_TTLS.to_owned()));
            let mut races = vec![plain.race(replayed, settings(0.5))?];
            let cell = races[0].cells.last().expect("there is a capacity");
            let choice = Choice::new(&races[0], cell, goal, &priced(log.clone()));
            log.at_other_sizes = plain.other_sizes(&traffic, &choice.expect("one was timed"))?;
            races.extend(field.grimoires.first().map(|_| grimoires_on(recording)).transpose()?);
            results(races, Some(log), Some(recording))
        }
    })
}
