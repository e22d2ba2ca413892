//! The main job: check, hunt, and then measure what passed.

mod provenance;
pub mod work;

use std::time::{Duration, Instant};

use grimoire_check::faults::FaultTable;
use grimoire_check::panics::catching_panics;
use grimoire_check::threads::on_threads;
use grimoire_check::{Contender, Plan};

use self::work::Work;
use crate::hunt::{Scope, hunt, known};
use crate::measure::{self, Settings, clock};
use crate::results::{Benchmark, Check, FORMAT_VERSION, Goal, Hunt, Results};
use crate::verdict::unsettled_cells;
use crate::workload::Workload;
use grimoire_trace::{OwnKeys, Progress, Trace};

pub struct Job {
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
    /// No cell gets further instances after this much of the run.
    end: Duration,
}

const QUICK: Allowance = Allowance {
    check_calls: 200_000,
    check_time: Duration::from_secs(2),
    hunt_time: Duration::from_secs(4),
    end: Duration::from_secs(16),
};
const FULL: Allowance = Allowance {
    check_calls: 4_000_000,
    check_time: Duration::from_secs(20),
    hunt_time: Duration::from_secs(12),
    end: Duration::from_secs(160),
};

/// The error says why there is no verdict: no contender passed, or one went wrong later.
pub fn pick(job: &Job, progress: Progress<'_>) -> Result<Results, String> {
    let Job { goal, seed, budget, .. } = *job;
    let allowance = if job.quick { QUICK } else { FULL };
    progress("checking the contenders");
    let checks = checks(job, &allowance);
    let passed = job.contenders.iter().zip(&checks).filter(|(_, check)| check.passed.is_some());
    let passed: Vec<Contender> = passed.map(|(contender, _)| contender.clone()).collect();
    if passed.is_empty() {
        let finding = checks[0].finding.as_deref().unwrap_or_default();
        return Err(format!("no contender passed the checks. {finding}"));
    }
    progress("hunting cliffs");
    let hunts = hunts(job, &passed, &allowance)?;

    // A benchmark gets a share of the time that is left when it starts.
    let settings = |share: f64| {
        let time = allowance.end.saturating_sub(job.start.elapsed()).mul_f64(share);
        Settings { seed, goal, budget, time, unsettled: unsettled_cells, progress }
    };
    let Work { workloads, capacities, .. } = &job.work;
    let (keys, duel) = match &workloads[0].1 {
        Workload::Trace(trace) => (on_own_keys(job, trace, settings(0.5))?, None),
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
        grimoire: measure::grimoires::benchmark(&passed, workloads, capacities, settings(1.0))?,
        curve: job.work.curve.clone(),
        keys,
        duel,
        stored_verdict: None,
        provenance: provenance::of(job),
    })
}

fn checks(job: &Job, allowance: &Allowance) -> Vec<Check> {
    let plan = Plan::new().seed(job.seed).calls(allowance.check_calls).time(allowance.check_time);
    let plan =
        if job.quick { plan.smaller_world().shrink_time(Duration::from_secs(2)) } else { plan };
    on_threads(job.contenders.len(), &job.contenders, |contender| {
        let outcome = plan.check_contender(contender);
        let finding = outcome.as_ref().err().map(ToString::to_string);
        Check { contender: contender.name().to_owned(), passed: outcome.ok(), finding }
    })
}

/// A quick run plays only the known patterns.
fn hunts(job: &Job, contenders: &[Contender], allowance: &Allowance) -> Result<Vec<Hunt>, String> {
    let first = Vec::from(known::patterns());
    let max_patterns = if job.quick { first.len() as u64 } else { u64::MAX };
    let scope = Scope {
        first,
        max_patterns,
        max_cliffs_of_a_kind: 1,
        ..Scope::timed(job.seed, allowance.hunt_time)
    };
    let hunts = on_threads(contenders.len(), contenders, |contender| {
        catching_panics(|| hunt(contender, &scope).0)
            .map_err(|how| format!("{} broke while it was hunted: {how}", contender.name()))
    });
    hunts.into_iter().collect()
}

/// `None` if the published caches cannot play the trace.
fn on_own_keys(
    job: &Job,
    trace: &Trace,
    settings: Settings<'_>,
) -> Result<Option<Benchmark>, String> {
    let (described, workload) = job.work.workloads[0].clone();
    let mut capacities = job.work.capacities.clone();
    capacities.retain(|&capacity| workload.is_plain_lru(capacity));
    if capacities.is_empty() {
        return Ok(None);
    }
    let benchmark = match trace.own_keys() {
        OwnKeys::Numbers(accesses) => {
            measure::keys::benchmark(described, accesses, &capacities, settings)
        }
        OwnKeys::Texts(accesses) => {
            measure::keys::benchmark(described, accesses, &capacities, settings)
        }
    };
    benchmark.map(Some)
}
