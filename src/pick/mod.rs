//! The main job: check, then measure what passed.

use std::time::Duration;

use grimoire_check::panics::catching_panics;
use grimoire_check::roster::RECOMMENDED;
use grimoire_check::threads::on_all_cores;
use grimoire_check::words::count;
use grimoire_check::{Contender, Plan};
use indicatif::ProgressBar;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use crate::hunt::{Scope, hunt, known};
use crate::measure::{self, Settings};
use crate::results::{Check, Described, FORMAT_VERSION, Goal, Provenance, Results, Study};
use crate::workload::Workload;

pub type Workloads = Vec<(Described, Workload)>;

pub struct Job {
    pub contenders: Vec<Contender>,
    pub workloads: Workloads,
    pub capacities: Vec<usize>,
    pub quick: bool,
    pub goal: Goal,
    pub seed: u64,
    pub budget: Duration,
    pub command: String,
}

/// The error says why there is no verdict: no contender passed, or one went wrong while timed.
pub fn pick(job: &Job, bar: &ProgressBar) -> Result<Results, String> {
    let Job { quick, goal, seed, budget, .. } = *job;
    let weight = |capacity: usize| 20_000 + capacity.min(1 << 20) as u64;
    let measuring =
        job.workloads.len() as u64 * job.capacities.iter().copied().map(weight).sum::<u64>();
    bar.set_length(measuring + measuring / 4);

    bar.set_message("checking the contenders");
    let plan = Plan::new().seed(seed);
    let plan = if quick { plan.smaller_world().calls(200_000) } else { plan.calls(4_000_000) };
    let checks = on_all_cores(&job.contenders, |contender| {
        let outcome = plan.check_contender(contender);
        let finding = outcome.as_ref().err().map(ToString::to_string);
        Check { contender: contender.name().to_owned(), passed: outcome.ok(), finding }
    });
    let passed = job.contenders.iter().zip(&checks).filter(|(_, check)| check.passed.is_some());
    let passed: Vec<Contender> = passed.map(|(contender, _)| contender.clone()).collect();
    let Some(twin) = passed
        .iter()
        .max_by_key(|contender| (contender.name() == RECOMMENDED, contender.runs_at(usize::MAX)))
    else {
        return Err(format!(
            "no contender passed the checks. {}",
            checks[0].finding.as_deref().unwrap_or_default()
        ));
    };
    bar.inc(measuring / 8);

    bar.set_message("hunting cliffs");
    let time = Duration::from_millis(if quick { 1200 } else { 5000 });
    let scope =
        Scope { first: known::patterns(), max_cliffs_of_a_kind: 1, ..Scope::timed(seed, time) };
    let hunts =
        catching_panics(|| passed.iter().map(|contender| hunt(contender, &scope).0).collect());
    let hunts = hunts.map_err(|how| format!("a contender broke while it was hunted: {how}"))?;

    let (rounds, round_steps) = if quick { (5, 15_000) } else { (9, 40_000) };
    let settings = Settings { seed, rounds, round_steps, budget };
    let mut cells = Vec::new();
    for (Described { name, .. }, workload) in &job.workloads {
        for &capacity in &job.capacities {
            let place = format!("{name} at capacity {}", count(capacity));
            bar.set_message(place.clone());
            let cell = catching_panics(|| {
                measure::cell(&passed, twin, (name, workload), capacity, settings)
            });
            let cell = cell.map_err(|how| format!("a contender broke on {place}: {how}"))?;
            cells.push(cell.map_err(|disagreement| format!("on {place}, {disagreement}"))?);
            bar.inc(weight(capacity));
        }
    }

    // A verdict on the user's own work is about that alone.
    bar.set_message("the duel");
    let is_generated = matches!(job.workloads[..], [(_, Workload::Generated(_)), ..]);
    let duel = is_generated
        .then(|| measure::duel::study(settings))
        .transpose()
        .map_err(|error| error.to_string())?;

    let contenders = passed.iter().map(|contender| Described {
        name: contender.name().to_owned(),
        about: contender.about().to_owned(),
        type_path: Some(contender.type_path().to_owned()),
    });
    let workloads = job.workloads.iter().map(|(described, _)| described.clone()).collect();
    Ok(Results {
        format_version: FORMAT_VERSION,
        goal,
        provenance: provenance(job),
        checks,
        faults: None,
        hunts,
        timer_overhead_ns: measure::timer_overhead_ns(),
        grimoire: Study {
            contenders: contenders.collect(),
            twin_of: twin.name().to_owned(),
            workloads,
            cells,
        },
        duel,
    })
}

fn provenance(job: &Job) -> Provenance {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let cpu =
        system.iter().flat_map(System::cpus).next().map_or("unknown", |cpu| cpu.brand().trim());
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    Provenance {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        commit: env!("GRIMOIRE_COMMIT").to_owned(),
        compiler: env!("GRIMOIRE_COMPILER").to_owned(),
        cpu: format!("{cpu}, {threads} threads"),
        system: format!("{} on {}", std::env::consts::OS, std::env::consts::ARCH),
        seed: job.seed,
        command: job.command.clone(),
        quick: job.quick,
        debug_build: cfg!(debug_assertions),
    }
}
