//! Builds the report's tables: the ranking, the published crates, the planted faults and the raw figures.

use grimoire_check::internals::{Catches, FaultTable};
use grimoire_common::words::count;
use indexmap::IndexMap;

use super::grid::Grid;
use super::units::{figure, interval, percent, times};
use crate::results::Shares;
use crate::results::{Cell, Described, Goal, Race, Run, Skip};
use crate::stats::geometric_mean;
use crate::verdict::Ranking;
use crate::verdict::ratio::Ratios;

/// The share of hits from which work counts as hit-heavy.
const HIT_HEAVY: f64 = 0.85;

/// A contender that skipped cells has no figure that can stand beside the others'.
pub fn standings(ranking: &Ranking<'_>) -> Grid {
    let rows = ranking.standings.iter().map(|standing| {
        let (name, (won, unclear)) =
            (standing.name.to_owned(), ranking.won_and_unclear(standing.name));
        let (worst, cell) = match standing.worst {
            _ if standing.skipped > 0 => ("–".to_owned(), unfinished(ranking, standing.name)),
            Some((1.0, _)) => (times(1.0), "best in all".to_owned()),
            Some((factor, cell)) => (times(factor), cell.place()),
            None => Default::default(),
        };
        let deficit =
            standing.deficit.map(|ratio| format!("{} ({})", times(ratio.value), interval(ratio)));
        let [score, deficit] = [figure(standing.score), deficit.unwrap_or_default()]
            .map(|figure| if standing.skipped > 0 { "–".to_owned() } else { figure });
        vec![name, score, count(won), count(unclear), worst, cell, deficit]
    });
    let against = format!("relative to {}", ranking.best().name);
    let header = [
        "contender",
        "score",
        "cells won or tied",
        "unclear",
        "worst ratio",
        "worst cell",
        &against,
    ];
    Grid::new(header, rows)
}

/// Why a contender has no figure in some cells. Runs of earlier releases skipped cells without a try.
fn unfinished(ranking: &Ranking<'_>, name: &str) -> String {
    let capacities = |skip| {
        let cells = ranking.ratios.race.cells.iter();
        let skipped = cells.filter(move |it| it.run_of(name).is_some_and(|it| it.skipped == skip));
        skipped.map(|cell| cell.capacity)
    };
    match (capacities(Some(Skip::CutOff)).min(), capacities(Some(Skip::TooSlow)).min()) {
        (Some(capacity), _) => format!("too slow, first at capacity {}", count(capacity)),
        (_, capacity) => format!("not run from capacity {}", count(capacity.unwrap_or(0))),
    }
}

/// Each plain crate's time over the winner's, on the work that the crates can do: first
/// where most calls hit, and then on each other workload. `None` if no crate ran.
pub fn against_crates(ranking: &Ranking<'_>) -> Option<Grid> {
    let (race, best) = (ranking.ratios.race, ranking.best().name);
    let ratios = Ratios { race, goal: Goal::Throughput };
    let crates = race.plain_crates();
    let lead = |rivals: &[&str], cell: &Cell| ratios.lead(cell, best, rivals);

    let plain = Vec::from_iter(race.cells.iter().filter(|cell| lead(&crates, cell).is_some()));
    let mut columns: IndexMap<&str, Vec<&Cell>> = IndexMap::new();
    for workload in &race.workloads {
        let cells =
            Vec::from_iter(plain.iter().copied().filter(|cell| cell.workload == workload.name));
        let mut shares = cells.iter().map(|cell| {
            cell.shares.map_or(0.0, |it| it.hits as f64 / (it.casts.max(it.prepares).max(1)) as f64)
        });
        let is_hit_heavy = shares.all(|share| share >= HIT_HEAVY);
        if !cells.is_empty() {
            columns
                .entry(if is_hit_heavy { "hit-heavy work" } else { &workload.name })
                .or_default()
                .extend(cells);
        }
    }
    let row = |name: &str, rivals: &[&str]| {
        let mean =
            |cells: &Vec<&Cell>| geometric_mean(cells.iter().filter_map(|cell| lead(rivals, cell)));
        let worst = plain
            .iter()
            .filter_map(|cell| Some((lead(rivals, cell)?, cell)))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let worst = worst.map(|(lead, cell)| format!("{lead:.2} ({})", cell.place()));
        let means = columns
            .values()
            .map(|cells| mean(cells).map_or("–".to_owned(), |lead| format!("{lead:.2}")));
        [name.to_owned()].into_iter().chain(means).chain(worst).collect()
    };
    let rows = crates
        .iter()
        .map(|&name| row(name, &[name]))
        .chain([row("the fastest crate in each cell", &crates)]);
    let title = format!("time relative to {best}");
    let header = [&*title].into_iter().chain(columns.keys().copied()).chain(["best cell"]);
    (!plain.is_empty()).then(|| Grid::new(header, rows))
}

/// `None` if no alternative ran.
pub fn alternatives(race: &Race, ranking: &Ranking<'_>) -> Option<Grid> {
    let (best, against) = (ranking.best().name, format!("relative to {}", ranking.best().name));
    let rows = race.alternatives.iter().filter_map(|Described { name, .. }| {
        let ratio = ranking.ratios.overall(name, best)?;
        let cells =
            race.cells.iter().filter(|it| ranking.ratios.lead(it, best, &[name]).is_some()).count();
        Some(vec![name.clone(), count(cells), times(ratio.value), interval(ratio)])
    });
    let rows: Vec<_> = rows.collect();
    (!rows.is_empty()).then(|| Grid::new(["not ranked", "cells", &against, "99% interval"], rows))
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
        ["planted fault", "caught", "calls", "shrunk", "textbook: caught", "calls", "shrunk"],
        rows,
    )
}

pub fn faults_summary(table: &FaultTable) -> String {
    let always = table.rows.iter().filter(|row| row.swarm.caught == table.seeds).count();
    let ever = table.rows.iter().filter(|row| row.textbook.caught > 0).count();
    format!(
        "Of {} deliberately wrong Grimoires, the lab's random scripts caught {always} with every seed ({} tried), within {} calls. A textbook random tester caught {ever} with at least one seed, within {} calls.",
        table.rows.len(),
        table.seeds,
        count(table.swarm_calls),
        count(table.textbook_calls),
    )
}

pub fn shares(race: &Race) -> Grid {
    let rows = race.cells.iter().filter_map(|cell| {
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
            "lookups",
            "inserts",
            "pins and unpins",
            "lookups that hit",
            "inserts that evict",
            "inserts refused",
        ],
        rows,
    )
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
            Some(Skip::TooSlow) => "not tried",
            Some(Skip::CutOff) => "too slow",
            None => "–",
        };
        let columns = columns(cell, run).unwrap_or_else(|| {
            std::array::from_fn(|at| if at == 0 { missing } else { "" }.to_owned())
        });
        [&[count(cell.capacity), run.contender.clone()][..], &columns].concat()
    });
    Grid::new([size, "contender"].iter().chain(&titles), rows)
}
