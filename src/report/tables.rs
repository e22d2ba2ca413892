//! The tables that more than one report shows, and the page's evidence.

use grimoire_check::faults::{Catches, FaultTable};
use grimoire_check::words::count;

use super::grid::Grid;
use super::units::{duration, figure, interval, percent, times};
use crate::results::Shares;
use crate::results::{Benchmark, Cell, Described, Run, Skip};
use crate::verdict::Ranking;

pub fn standings(ranking: &Ranking<'_>) -> Grid {
    let rows = ranking.standings.iter().map(|standing| {
        let wins = ranking.cells.iter().filter(|ranked| ranked.winners().contains(&standing.name));
        let (worst, cell) =
            standing.worst.map(|(factor, cell)| (times(factor), cell.place())).unwrap_or_default();
        let cell = if standing.worst.is_some_and(|(factor, _)| factor == 1.0) {
            "best in all that it ran".to_owned()
        } else {
            cell
        };
        let deficit =
            standing.deficit.map(|ratio| format!("{} ({})", times(ratio.value), interval(ratio)));
        vec![
            standing.name.to_owned(),
            format!("{}{}", if standing.skipped > 0 { "≥ " } else { "" }, figure(standing.score)),
            count(wins.count()),
            count(standing.skipped),
            worst,
            cell,
            deficit.unwrap_or_default(),
        ]
    });
    let header =
        ["contender", "score", "won or tied", "skipped", "worst", "worst cell", "against the best"];
    Grid::new(header, rows)
}

/// `None` if no alternative ran.
pub fn alternatives(benchmark: &Benchmark, ranking: &Ranking<'_>) -> Option<Grid> {
    let (best, against) = (ranking.best().name, format!("against {}", ranking.best().name));
    let rows = benchmark.alternatives.iter().filter_map(|Described { name, .. }| {
        let ratio = ranking.ratios.overall(name, best)?;
        let cells = benchmark.cells.iter().filter(|cell| cell.run_of(name).is_some()).count();
        Some(vec![name.clone(), count(cells), times(ratio.value), interval(ratio)])
    });
    let rows: Vec<_> = rows.collect();
    (!rows.is_empty())
        .then(|| Grid::new(["alternative, not ranked", "cells", &against, "interval"], rows))
}

pub fn faults(table: &FaultTable) -> Grid {
    let columns = |catches: &Catches| {
        let at_most = if catches.minimal { "" } else { " or less" };
        [
            format!("{}/{}", catches.caught, table.seeds),
            catches.median_calls.map_or("–".to_owned(), |calls| count(calls.round() as u64)),
            catches.shrunk_length.map_or("–".to_owned(), |length| count(length) + at_most),
        ]
    };
    let rows = table.rows.iter().map(|row| {
        [&[row.slip.clone()][..], &columns(&row.swarm), &columns(&row.textbook)].concat()
    });
    Grid::new(
        ["seeded fault", "caught", "calls", "shrunk", "textbook: caught", "calls", "shrunk"],
        rows,
    )
}

pub fn faults_summary(table: &FaultTable) -> String {
    let always = table.rows.iter().filter(|row| row.swarm.caught == table.seeds).count();
    let ever = table.rows.iter().filter(|row| row.textbook.caught > 0).count();
    format!(
        "Of {} deliberately wrong Grimoires, the swarm scripts caught {always} with every seed ({} tried), within {} calls. A textbook random tester caught {ever} with any seed, within {}.",
        table.rows.len(),
        table.seeds,
        count(table.swarm_calls),
        count(table.textbook_calls),
    )
}

pub fn shares(benchmark: &Benchmark) -> Grid {
    let rows = benchmark.cells.iter().filter_map(|cell| {
        let Shares { calls, casts, hits, prepares, evictions, refusals, bindings } = cell.shares?;
        let shares = [
            (casts, calls),
            (prepares, calls),
            (bindings, calls),
            (hits, casts),
            (evictions, prepares),
            (refusals, prepares),
        ];
        let shares = shares.map(|(part, whole)| percent(part, whole, 1));
        Some([&[cell.workload.clone(), count(cell.capacity)][..], &shares].concat())
    });
    Grid::new(
        [
            "workload",
            "capacity",
            "casts",
            "prepares",
            "bindings",
            "casts that hit",
            "prepares that evict",
            "prepares refused",
        ],
        rows,
    )
}

/// The shares of a workload's middle capacity stand for all of them.
pub fn workloads(benchmark: &Benchmark) -> Grid {
    let rows = benchmark.workloads.iter().filter_map(|workload| {
        let cells = benchmark.cells_of(&workload.name);
        let cell = cells.get(cells.len() / 2)?;
        let Shares { casts, hits, prepares, evictions, refusals, .. } = cell.shares?;
        let shares = [(hits, casts), (evictions, prepares), (refusals, prepares)]
            .map(|(part, whole)| percent(part, whole, 0));
        Some(
            [
                &[workload.name.clone(), count(cell.capacity)][..],
                &shares,
                std::slice::from_ref(&workload.about),
            ]
            .concat(),
        )
    });
    Grid::new(["workload", "capacity", "hits", "evictions", "refusals", "what it does"], rows)
}

/// A row for each run: the capacity, the contender, and what `columns` makes of it.
pub fn runs<const N: usize>(
    size: &str,
    titles: [&str; N],
    cells: &[&Cell],
    columns: impl Fn(&Cell, &Run) -> Option<[String; N]>,
) -> Grid {
    let runs = cells
        .iter()
        .flat_map(|cell| cell.runs.iter().chain(&cell.alternatives).map(move |run| (*cell, run)));
    let rows = runs.map(|(cell, run)| {
        let missing = match run.skipped {
            Some(Skip::TooSlow) => "skipped",
            Some(Skip::CutOff) => "cut off",
            None => "–",
        };
        let columns = columns(cell, run).unwrap_or_else(|| {
            std::array::from_fn(|at| if at == 0 { missing } else { "" }.to_owned())
        });
        [&[count(cell.capacity), run.contender.clone()][..], &columns].concat()
    });
    Grid::new([size, "contender"].iter().chain(&titles), rows)
}

pub(super) fn nanos(value: u64) -> String {
    duration(value as f64)
}
