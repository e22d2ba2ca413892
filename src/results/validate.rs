//! The one place that distrusts a stored run.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};

use super::{Benchmark, Cell, Point, Results, Run};

const MAX_CONTENDERS: usize = 200;
const MAX_CELLS: usize = 2000;

impl Results {
    pub(super) fn validate(&self) -> Result<()> {
        [&self.grimoire]
            .into_iter()
            .chain(&self.keys)
            .chain(&self.duel)
            .try_for_each(validate_benchmark)?;
        for check in &self.checks {
            let ranked = self.keys.iter().flat_map(|keys| &keys.contenders);
            let is_ranked =
                ranked.chain(&self.grimoire.contenders).any(|c| c.name == check.contender);
            ensure!(
                check.finding.is_none() || !is_ranked,
                "{} failed the checks and is ranked",
                check.contender
            );
        }
        for hunt in &self.hunts {
            ensure!(
                self.grimoire.lists(&hunt.contender) || hunt.plain,
                "{} was hunted and is not listed",
                hunt.contender
            );
            for cliff in &hunt.cliffs {
                let mut figures = cliff.points.iter().map(|&(_, cost)| cost).chain([cliff.growth]);
                let is_whole = (2..=20).contains(&cliff.points.len());
                ensure!(is_whole && figures.all(is_possible), "a cliff has an impossible figure");
            }
        }
        let is_sound = |point: &Point| {
            let hits = [Some(point.hits), point.optimal_hits, point.quick_cache_hits];
            let misses = [point.first_read_misses, point.expired_misses, point.evicted_misses];
            let counted = misses.into_iter().flatten().fold(point.hits, u64::saturating_add);
            counted <= point.requests
                && hits
                    .iter()
                    .flatten()
                    .chain(point.contender_hits.values())
                    .chain(point.hits_by_seed.values().flatten())
                    .all(|&hits| hits <= point.requests)
        };
        ensure!(
            self.curve.len() <= MAX_CELLS && self.curve.iter().all(is_sound),
            "its curve is impossible"
        );
        if let Some(log) = &self.log {
            ensure!(
                log.miss_cost_ns.is_none_or(|ns| ns == 0.0 || is_possible(ns)),
                "its cost of a miss is impossible"
            );
            let cells = self.keys.iter().flat_map(|keys| &keys.cells);
            let fits = cells.map(|cell| cell.capacity).eq(log.points.iter().map(|it| it.capacity));
            ensure!(fits && log.points.iter().all(is_sound), "its replays do not fit its race");
            for name in log.points.iter().flat_map(|point| point.hits_by_seed.keys()) {
                let is_listed = self.keys.as_ref().is_some_and(|keys| keys.lists(name));
                ensure!(is_listed, "it has a replay of {name}, which is not listed");
            }
        }
        let mut catches = self.faults.rows.iter().flat_map(|row| [&row.swarm, &row.textbook]);
        let is_sound = catches.all(|catches| catches.median_calls.is_none_or(is_possible));
        ensure!(is_sound, "a seeded fault has an impossible figure");
        Ok(())
    }
}

fn is_possible(figure: f64) -> bool {
    (1e-6..1e15).contains(&figure)
}

fn are_distinct<T: Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> bool {
    let mut seen = HashSet::new();
    items.into_iter().all(|item| seen.insert(item))
}

fn validate_benchmark(benchmark: &Benchmark) -> Result<()> {
    let Benchmark { contenders, workloads, cells, twin_of, .. } = benchmark;
    ensure!(!cells.is_empty() && !contenders.is_empty(), "it has no measurements");
    ensure!(
        benchmark.everyone().count() <= MAX_CONTENDERS && cells.len() <= MAX_CELLS,
        "it is over the limit of {MAX_CONTENDERS} contenders or {MAX_CELLS} cells"
    );
    ensure!(are_distinct(benchmark.everyone().map(|c| &c.name)), "a contender is listed twice");
    ensure!(are_distinct(workloads.iter().map(|w| &w.name)), "a workload is listed twice");
    ensure!(are_distinct(cells.iter().map(|c| (&c.workload, c.capacity))), "a cell comes twice");
    ensure!(contenders.iter().any(|c| c.name == *twin_of), "the twin, {twin_of}, is not listed");
    cells
        .iter()
        .try_for_each(|cell| validate_cell(benchmark, cell).with_context(|| cell.place()))?;
    match workloads.iter().find(|workload| benchmark.cells_of(&workload.name).is_empty()) {
        Some(workload) => bail!("the workload {} has no cell", workload.name),
        None => Ok(()),
    }
}

fn validate_cell(benchmark: &Benchmark, cell: &Cell) -> Result<()> {
    ensure!(
        benchmark.workloads.iter().any(|w| w.name == cell.workload),
        "its workload is not listed"
    );
    for (runs, listed) in
        [(&cell.runs, &benchmark.contenders), (&cell.alternatives, &benchmark.alternatives)]
    {
        if let Some(run) = runs.iter().find(|run| listed.iter().all(|c| c.name != run.contender)) {
            bail!("it has a run of {}, which is not listed", run.contender);
        }
        ensure!(are_distinct(runs.iter().map(|run| &run.contender)), "a contender has two runs");
    }
    ensure!(cell.twin.contender == benchmark.twin_of, "its twin is not {}", benchmark.twin_of);
    ensure!(cell.rounds_per_instance > 0, "its rounds have no instances");

    let runs = || cell.runs.iter().chain(&cell.alternatives).chain([&cell.twin]);
    runs().try_for_each(validate_run)?;
    let lengths: [fn(&Run) -> usize; 3] =
        [|r| r.ns_per_call.len(), |r| r.tail_by_instance.len(), |r| r.bytes_by_instance.len()];
    for length in lengths {
        let different: HashSet<usize> = runs().map(length).filter(|&length| length > 0).collect();
        ensure!(different.len() <= 1, "its runs have different numbers of rounds");
    }
    for shares in cell.shares.iter().chain(&cell.first_pass) {
        ensure!(shares.hits <= shares.casts, "it has more hits than casts");
    }
    Ok(())
}

fn validate_run(run: &Run) -> Result<()> {
    let name = &run.contender;
    let mut times =
        run.ns_per_call.iter().chain(&run.prepare_ns).chain(&run.rough_ns_per_call).copied();
    ensure!(times.all(is_possible), "{name} has an impossible time");
    let memory = run.memory.iter().flat_map(|m| [m.bytes_per_spell, m.allocations_per_call]);
    let factors = run.tail_by_instance.iter().chain(&run.bytes_by_instance).copied();
    let mut figures = memory.filter(|&figure| !(0.0..1.0).contains(&figure)).chain(factors);
    ensure!(figures.all(is_possible), "{name} has an impossible figure");
    ensure!(run.skipped.is_none() || run.ns_per_call.is_empty(), "{name} is skipped and has times");
    Ok(())
}
