//! The main job: check, hunt, and then measure what passed.

mod own_keys;
mod provenance;
pub mod recording;
pub mod replays;
pub mod work;

use std::time::{Duration, Instant};

use compact_str::CompactString;
use grimoire_check::faults::FaultTable;
use grimoire_check::roster::Role;
use grimoire_check::threads::on_threads;
use grimoire_check::{Contender, Plan};
use grimoire_trace::Progress;

use self::recording::Recording;
use self::replays::Replays;
use self::work::Work;
use crate::clock;
use crate::hunt::{Scope, hunt, known};
use crate::measure::{self, Settings};
use crate::peers::{self, Candidate};
use crate::results::{Benchmark, Check, FORMAT_VERSION, Goal, Hunt, Log, Point, Results};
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
    let is_new = |peer: &Contender| job.contenders.iter().all(|other| other.name() != peer.name());
    let mut peers =
        Vec::from_iter(peers::candidates::<CompactString>(false).into_iter().map(|it| it.checked));
    if job.work.log.as_ref().is_some_and(|log| log.in_bytes) {
        peers.extend(peers::candidates::<CompactString>(true).into_iter().map(|it| it.checked));
    }
    peers.sort_by(|a, b| a.name().cmp(b.name()));
    peers.dedup_by(|a, b| a.name() == b.name());
    peers.retain(is_new);
    let peer_checks = checks(&peers, seed, |_| &QUICK);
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
            let (curve, log, keys) = on_log(job, log, &plain, || settings(0.5))?;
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

/// Ours, the published caches and the `guests`. A user's own cache takes the place of a namesake.
fn candidates(log: &Recording, guests: &[Contender]) -> Vec<Candidate<CompactString>> {
    let mut candidates = peers::candidates(log.in_bytes);
    for guest in guests.iter().filter(|_| !log.in_bytes) {
        match candidates.iter_mut().find(|peer| peer.played.name() == guest.name()) {
            Some(namesake) if guest.role() == Role::Guest => *namesake = guest.into(),
            Some(_) => {}
            None => candidates.push(guest.into()),
        }
    }
    candidates
}

/// The curve, and the replays and the race of the candidates if they can play the log.
fn on_log<'a>(
    job: &Job,
    log: &Recording,
    guests: &[Contender],
    settings: impl Fn() -> Settings<'a>,
) -> Result<(Vec<Point>, Log, Option<Benchmark>), String> {
    let (trace, progress) = (&log.trace, settings().progress);
    let curve = log.question.curve(trace, progress).map_err(|error| error.to_string())?;
    let replays = Replays { trace, curve: &curve, progress };
    let curve = log
        .curve
        .iter()
        .map(|point| replays.with_guests(point, guests))
        .collect::<Result<_, _>>()?;

    let mut candidates = candidates(log, guests);
    let largest = log.points.last().map_or(0, |point| point.capacity);
    let least = |it: &Candidate<_>| it.played.dialect().least_capacity() as u64;
    candidates.retain(|it| least(it) <= largest);
    let least = candidates.iter().map(least).fold(0, u64::max);
    let mut points = log.points.clone();
    points.retain(|point| trace.is_plain_lru() && point.capacity >= least);

    let played = Vec::from_iter(candidates.iter().map(|it| it.played.clone()));
    let timed_keys = log.timed.distinct() as u64;
    let asked = Log {
        miss_cost_ns: job.miss_cost.map(|cost| cost.as_nanos() as f64),
        chose_capacity: log.question.is_open(),
        shows_grimoires: job.wants_grimoires,
        has_expiry: trace.has_expiry(),
        max_size: log.question.max_size,
        too_few_timed_keys: Some(timed_keys)
            .filter(|&keys| points.last().is_some_and(|it| keys < it.peak_entries)),
        points: points
            .iter()
            .map(|point| replays.with_candidates(point, &played))
            .collect::<Result<_, _>>()?,
    };
    let race = (!points.is_empty()).then(|| own_keys::race(log, &candidates, &points, settings()));
    Ok((curve, asked, race.transpose()?))
}
