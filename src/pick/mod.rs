//! The main job: check, hunt, and then measure what passed.

mod provenance;
pub mod work;

use std::hash::BuildHasher;
use std::time::{Duration, Instant};

use grimoire_check::faults::FaultTable;
use grimoire_check::threads::on_threads;
use grimoire_check::{Contender, LabHasher, Plan};

use self::work::Work;
use crate::clock;
use crate::entrant::Entrant;
use crate::hunt::{Scope, hunt, known};
use crate::measure::{self, Settings};
use crate::peers;
use crate::results::{Benchmark, Check, FORMAT_VERSION, Goal, Hunt, Results};
use crate::verdict::unsettled_cells;
use crate::workload::Workload;
use grimoire_trace::{OwnKeys, Progress, Trace};

pub struct Job {
    /// At least one Grimoire, and any plain caches that join the race on a trace's keys.
    pub contenders: Vec<Contender>,
    pub work: Work,
    pub quick: bool,
    pub goal: Goal,
    pub seed: u64,
    /// The time in one instance after which a far slower contender is cut off.
    pub budget: Duration,
    /// When the command started.
    pub start: Instant,
}

/// How the time is spent. A quick run promises twenty seconds, and a full one three minutes. The
/// contenders are checked side by side, and so are they hunted.
struct Allowance {
    check_calls: u64,
    check_time: Duration,
    hunt_time: Duration,
    is_quick: bool,
    /// No cell gets further instances after this much of the run.
    end: Duration,
}

const QUICK: Allowance = Allowance {
    check_calls: 200_000,
    check_time: Duration::from_secs(2),
    hunt_time: Duration::from_secs(4),
    is_quick: true,
    end: Duration::from_secs(16),
};
const FULL: Allowance = Allowance {
    check_calls: 4_000_000,
    check_time: Duration::from_secs(20),
    hunt_time: Duration::from_secs(12),
    is_quick: false,
    end: Duration::from_secs(160),
};

/// The error says why there is no verdict: no contender passed, or one went wrong later.
pub fn pick(job: &Job, progress: Progress<'_>) -> Result<Results, String> {
    let Job { goal, seed, budget, .. } = *job;
    let allowance = if job.quick { QUICK } else { FULL };
    progress("checking the contenders");
    let is_new = |peer: &Contender| job.contenders.iter().all(|other| other.name() != peer.name());
    let peers = Vec::from_iter(peers::raced().into_iter().filter(is_new));
    let peer_checks = checks(&peers, seed, &QUICK);
    if let Some(Check { contender, finding: Some(finding), .. }) =
        peer_checks.iter().find(|check| check.passed.is_none())
    {
        return Err(format!(
            "{contender}, which the others are raced against, is WRONG. {finding}"
        ));
    }
    let mut checks = checks(&job.contenders, seed, &allowance);
    let passed = job.contenders.iter().zip(&checks).filter(|(_, check)| check.passed.is_some());
    let passed: Vec<Contender> = passed.map(|(contender, _)| contender.clone()).collect();
    let (plain, grimoires): (Vec<_>, Vec<_>) =
        passed.iter().cloned().partition(|contender| contender.dialect().is_plain());
    if grimoires.is_empty() {
        let finding = checks.iter().find_map(|check| check.finding.as_deref()).unwrap_or_default();
        return Err(format!("no contender passed the checks. {finding}"));
    }
    checks.extend(peer_checks);
    progress("hunting cliffs");
    let hunts = hunts(job, &passed, &allowance)?;

    // A benchmark gets a share of the time that is left when it starts.
    let settings = |share: f64| {
        let time = allowance.end.saturating_sub(job.start.elapsed()).mul_f64(share);
        Settings { seed, goal, budget, time, unsettled: unsettled_cells, progress }
    };
    let Work { workloads, capacities, .. } = &job.work;
    let curve = job.work.curve(&plain, progress)?;
    let (keys, duel) = match &workloads[0].1 {
        Workload::Trace(trace) => (on_own_keys(job, trace, &plain, settings(0.5))?, None),
        Workload::Generated(_) => (None, Some(measure::duel::benchmark(settings(0.02))?)),
        // A verdict on the user's own work is about that alone.
        Workload::Script { .. } => (None, None),
    };
    Ok(Results {
        format_version: FORMAT_VERSION,
        goal,
        checks,
        faults: FaultTable::default(),
        hunts,
        timer_overhead_ns: clock::timer_overhead_ns(),
        grimoire: measure::grimoires::benchmark(&grimoires, workloads, capacities, settings(1.0))?,
        curve,
        keys,
        duel,
        stored_verdict: None,
        provenance: provenance::of(job),
    })
}

fn checks(contenders: &[Contender], seed: u64, allowance: &Allowance) -> Vec<Check> {
    let plan = Plan::new().seed(seed).calls(allowance.check_calls).time(allowance.check_time);
    let plan = if allowance.is_quick {
        plan.smaller_world().shrink_time(Duration::from_secs(2))
    } else {
        plan
    };
    on_threads(contenders.len(), contenders, |contender| {
        let outcome = plan.check_contender(contender);
        let finding = outcome.as_ref().err().map(ToString::to_string);
        Check { contender: contender.name().to_owned(), passed: outcome.ok(), finding }
    })
}

/// A quick run plays only the known patterns.
fn hunts(job: &Job, contenders: &[Contender], allowance: &Allowance) -> Result<Vec<Hunt>, String> {
    let hunts = on_threads(contenders.len(), contenders, |contender| {
        let first = known::patterns(contender.dialect());
        let max_patterns = if allowance.is_quick { first.len() as u64 } else { u64::MAX };
        let scope = Scope {
            first,
            max_patterns,
            max_cliffs_of_a_kind: 1,
            ..Scope::timed(job.seed, allowance.hunt_time)
        };
        let (hunt, _) = hunt(contender, scope)
            .map_err(|how| format!("{} broke while it was hunted: {how}", contender.name()))?;
        Ok(hunt)
    });
    hunts.into_iter().collect()
}

/// Races the `guests` beside `Cache` and the published caches. `None` if they cannot play the trace.
fn on_own_keys(
    job: &Job,
    trace: &Trace,
    guests: &[Contender],
    settings: Settings<'_>,
) -> Result<Option<Benchmark>, String> {
    let (mut described, workload) = job.work.workloads[0].clone();
    let least = guests.iter().map(|guest| guest.dialect().least_capacity()).max().unwrap_or(0);
    let mut capacities = job.work.capacities.clone();
    capacities.retain(|&capacity| workload.is_plain_lru(capacity) && capacity >= least);
    if capacities.is_empty() {
        return Ok(None);
    }
    let numbers = match trace.own_keys() {
        OwnKeys::Numbers(accesses) => accesses,
        OwnKeys::Texts(accesses) if guests.is_empty() => {
            let field = peers::on_texts();
            return measure::keys::benchmark(
                &field,
                described,
                trace.distinct(),
                accesses,
                &capacities,
                settings,
            )
            .map(Some);
        }
        OwnKeys::Texts(_) => {
            described.about +=
                " A PlainCache takes only numbers, so every cache gets a number for each key.";
            let number = |key: u32| LabHasher::default().hash_one(key);
            trace.events().map(|event| event.op.on(number(event.key))).collect()
        }
    };
    let mut field = peers::on_numbers();
    let ample = trace.ample_capacity().max(least);
    for guest in guests {
        let entrant = Entrant::from(guest).with_capacity_up_to(ample);
        match field.iter_mut().find(|peer| peer.described.name == guest.name()) {
            Some(namesake) => *namesake = entrant,
            None => field.push(entrant),
        }
    }
    measure::keys::benchmark(&field, described, trace.distinct(), numbers, &capacities, settings)
        .map(Some)
}
