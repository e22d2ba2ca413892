//! The main job: check, hunt, and then measure what passed.

mod candidates;
mod own_keys;
mod provenance;
pub mod recording;
pub mod replays;
pub mod room;
pub mod stores;
pub mod work;

use std::time::{Duration, Instant};

use grimoire_check::faults::FaultTable;
use grimoire_check::{Contender, Plan};
use grimoire_common::threads::on_threads;
use grimoire_trace::Progress;

use self::work::Work;
use crate::clock;
use crate::hunt::{Scope, hunt, known};
use crate::measure::{self, Settings};
use crate::results::{Check, FORMAT_VERSION, Goal, Hunt, Results};
use crate::verdict::unsettled_cells;
use crate::workload::Workload;

pub struct Job {
    /// At least one Grimoire, and any plain caches that join the race on a trace's keys.
    pub contenders: Vec<Contender>,
    pub work: Work,
    pub quick: bool,
    pub goal: Goal,
    pub seed: u64,
    pub miss_cost: Option<Duration>,
    /// Whether the user named a Grimoire, or entered one.
    pub wants_grimoires: bool,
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

impl Job {
    /// For a log with no priorities, the Grimoires are measured only for programs that read
    /// `results.json`, and so get the least time.
    fn is_about_grimoires(&self) -> bool {
        self.wants_grimoires || self.work.log.as_ref().is_none_or(|log| !log.trace.is_plain_lru())
    }

    fn allowance(&self, contender: &Contender) -> &'static Allowance {
        let matters = contender.dialect().is_plain() || self.is_about_grimoires();
        if matters && !self.quick { &FULL } else { &QUICK }
    }
}

/// The error says why there is no verdict: no contender passed, or one went wrong later.
pub fn pick(job: &Job, progress: Progress<'_>) -> Result<Results, String> {
    let Job { goal, seed, budget, .. } = *job;
    let end = if job.quick { QUICK.end } else { FULL.end };
    progress("checking the contenders");
    let peer_checks = checks(&candidates::unchecked(job), seed, |_| &QUICK);
    if let Some(Check { contender, finding: Some(finding), .. }) =
        peer_checks.iter().find(|check| check.passed.is_none())
    {
        return Err(format!(
            "{contender}, which the others are raced against, is WRONG. {finding}"
        ));
    }
    let mut checks = checks(&job.contenders, seed, |it| job.allowance(it));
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
    let hunts = hunts(job, &passed)?;

    // A benchmark gets a share of the time that is left when it starts.
    let settings = |share: f64| {
        let time = end.saturating_sub(job.start.elapsed()).mul_f64(share);
        Settings { seed, goal, budget, time, unsettled: unsettled_cells, progress }
    };
    let Work { workloads, capacities, .. } = &job.work;
    let (curve, log, keys) = match &job.work.log {
        Some(log) => {
            let (curve, log, keys) = candidates::measure(job, log, &plain, || settings(0.5))?;
            (curve, Some(log), keys)
        }
        None => Default::default(),
    };
    // A verdict on the user's own work is about that alone.
    let is_generated = matches!(workloads[0].1, Workload::Generated(_));
    let duel = is_generated.then(|| measure::duel::benchmark(settings(0.02))).transpose()?;
    let share = if job.is_about_grimoires() || keys.is_none() { 1.0 } else { 0.0 };
    Ok(Results {
        format_version: FORMAT_VERSION,
        goal,
        checks,
        faults: FaultTable::default(),
        hunts,
        timer_overhead_ns: clock::timer_overhead_ns(),
        grimoire: measure::grimoires::benchmark(
            &grimoires,
            workloads,
            capacities,
            settings(share),
        )?,
        curve,
        log,
        keys,
        duel,
        stored_verdict: None,
        provenance: provenance::of(job),
    })
}

fn checks(
    contenders: &[Contender],
    seed: u64,
    allowance: impl Fn(&Contender) -> &'static Allowance + Sync,
) -> Vec<Check> {
    on_threads(contenders.len(), contenders, |contender| {
        let Allowance { check_calls, check_time, is_quick, .. } = *allowance(contender);
        let plan = Plan::new().seed(seed).calls(check_calls).time(check_time);
        let plan =
            if is_quick { plan.smaller_world().shrink_time(Duration::from_secs(2)) } else { plan };
        let outcome = plan.check_contender(contender);
        let finding = outcome.as_ref().err().map(ToString::to_string);
        Check { contender: contender.name().to_owned(), passed: outcome.ok(), finding }
    })
}

/// A quick run plays only the known patterns.
fn hunts(job: &Job, contenders: &[Contender]) -> Result<Vec<Hunt>, String> {
    let hunts = on_threads(contenders.len(), contenders, |contender| {
        let (first, allowance) = (known::patterns(contender.dialect()), job.allowance(contender));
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
