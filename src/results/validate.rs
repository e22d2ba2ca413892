//! Checks a `results.json` when it is read, so that no other code has to distrust it.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};

use super::point::{Point, Served};
use super::race::{Cell, Race, Run};
use super::run::Results;

const MAX_CONTENDERS: usize = 200;
const MAX_CELLS: usize = 2000;

impl Results {
    pub(super) fn validate(&self) -> Result<()> {
        ensure!(!self.races.is_empty(), "it has no measurements");
        ensure!(are_distinct(self.races.iter().map(|race| race.name)), "a race comes twice");
        self.races.iter().try_for_each(validate_race)?;
        for check in &self.checks {
            let mut ranked = self.races.iter().flat_map(|race| &race.contenders);
            let is_ranked = ranked.any(|it| it.name == check.contender);
            ensure!(
                check.finding.is_none() || !is_ranked,
                "{} failed the checks and is ranked",
                check.contender
            );
        }
        for cliff in self.hunts.iter().flat_map(|hunt| &hunt.cliffs) {
            let mut figures = cliff.points.iter().map(|&(_, cost)| cost).chain([cliff.growth]);
            let is_whole = (2..=20).contains(&cliff.points.len());
            ensure!(is_whole && figures.all(is_possible), "a cliff has an impossible figure");
        }
        ensure!(
            self.curve.len() <= MAX_CELLS && self.curve.iter().all(is_sound),
            "its curve is impossible"
        );
        let miss_cost = self.log.as_ref().and_then(|log| log.miss_cost_ns);
        ensure!(
            miss_cost.is_none_or(|ns| ns == 0.0 || is_possible(ns)),
            "its cost of a miss is impossible"
        );
        let bandwidth = self.log.as_ref().and_then(|log| log.bytes_per_second);
        ensure!(bandwidth.is_none_or(is_possible), "its bandwidth is impossible");
        let mut others = self.log.iter().flat_map(|log| log.at_other_sizes.values().flatten());
        ensure!(others.all(|served| !served.hits.is_empty()), "a replay has no hits");
        let rows = self.faults.iter().flat_map(|table| &table.rows);
        let mut medians = rows.flat_map(|row| [row.swarm.median_calls, row.textbook.median_calls]);
        ensure!(
            medians.all(|it| it.is_none_or(is_possible)),
            "a seeded fault has an impossible figure"
        );
        Ok(())
    }
}

fn is_sound(point: &Point) -> bool {
    let misses = [point.first_read_misses, point.expired_misses, point.evicted_misses];
    let counted = misses.into_iter().flatten().fold(point.hits, u64::saturating_add);
    let mut hits = point.optimal_hits.iter().chain(point.contender_hits.values()).chain([&counted]);
    let is_sound = |Served { hits, hit_bytes, .. }: &Served| {
        !hits.is_empty() && hits.iter().all(|&it| it <= point.requests) && *hit_bytes <= point.bytes
    };
    hits.all(|&hits| hits <= point.requests) && point.candidates.values().all(is_sound)
}

fn is_possible(figure: f64) -> bool {
    (1e-6..1e15).contains(&figure)
}

fn are_distinct<T: Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> bool {
    let mut seen = HashSet::new();
    items.into_iter().all(|item| seen.insert(item))
}

fn validate_race(race: &Race) -> Result<()> {
    let Race { contenders, workloads, cells, twin_of, .. } = race;
    ensure!(!cells.is_empty() && !contenders.is_empty(), "it has no measurements");
    ensure!(
        race.everyone().count() <= MAX_CONTENDERS && cells.len() <= MAX_CELLS,
        "it is over the limit of {MAX_CONTENDERS} contenders or {MAX_CELLS} cells"
    );
    ensure!(are_distinct(race.everyone().map(|c| &c.name)), "a contender is listed twice");
    ensure!(are_distinct(workloads.iter().map(|w| &w.name)), "a workload is listed twice");
    ensure!(are_distinct(cells.iter().map(Cell::identity)), "a cell comes twice");
    ensure!(contenders.iter().any(|c| c.name == *twin_of), "the twin, {twin_of}, is not listed");
    cells.iter().try_for_each(|cell| validate_cell(race, cell).with_context(|| cell.place()))?;
    match workloads.iter().find(|workload| race.cells_of(&workload.name).is_empty()) {
        Some(workload) => bail!("the workload {} has no cell", workload.name),
        None => Ok(()),
    }
}

fn validate_cell(race: &Race, cell: &Cell) -> Result<()> {
    ensure!(race.workloads.iter().any(|w| w.name == cell.workload), "its workload is not listed");
    for (runs, listed) in [(&cell.runs, &race.contenders), (&cell.alternatives, &race.alternatives)]
    {
        if let Some(run) = runs.iter().find(|run| listed.iter().all(|c| c.name != run.contender)) {
            bail!("it has a run of {}, which is not listed", run.contender);
        }
        ensure!(are_distinct(runs.iter().map(|run| &run.contender)), "a contender has two runs");
    }
    ensure!(cell.twin.contender == race.twin_of, "its twin is not {}", race.twin_of);
    ensure!(cell.threads != Some(0), "it has no threads");
    ensure!(cell.rounds_per_instance > 0, "its rounds have no instances");

    let runs = || cell.runs.iter().chain(&cell.alternatives).chain([&cell.twin]);
    runs().try_for_each(validate_run)?;
    let lengths: [fn(&Run) -> usize; 3] =
        [|r| r.ns_per_call.len(), |r| r.tail_by_instance.len(), |r| r.bytes_by_instance.len()];
    for length in lengths {
        let different: HashSet<usize> = runs().map(length).filter(|&length| length > 0).collect();
        ensure!(different.len() <= 1, "its runs have different numbers of rounds");
    }
    if let Some(point) = &cell.replay {
        ensure!(point.capacity == cell.capacity && is_sound(point), "its replay is impossible");
        if let Some(name) = point.candidates.keys().find(|name| !race.lists(name)) {
            bail!("it has a replay of {name}, which is not listed");
        }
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
