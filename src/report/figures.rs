//! The page's charts, each with its numbers in a table.

use grimoire_common::words::count;
use maud::{Markup, PreEscaped, html};

use super::chart::{Chart, Point, Series, colour};
use super::grid::Grid;
use super::tables;
use super::units::{duration, figure};
use crate::results::{Cell, Goal, Race, Run};
use crate::stats::geometric_mean;
use crate::verdict::ratio::RISK;

const THROUGHPUT: &str = "million calls a second";

pub fn chart<'a>(
    race: &'a Race,
    cells: &[&Cell],
    y_title: &'a str,
    point: impl Fn(&Cell, &Run) -> Option<Point>,
) -> Chart<'a> {
    let series = race.everyone().enumerate().map(|(colour, contender)| {
        let points = cells.iter().map(|cell| point(cell, cell.run_of(&contender.name)?)).collect();
        Series { name: &contender.name, colour, points }
    });
    let series =
        series.filter(|series| cells.iter().any(|cell| cell.run_of(series.name).is_some()));
    let sizes = cells.iter().map(|cell| cell.capacity).collect();
    Chart::new("capacity", y_title, sizes, series.collect())
}

pub fn framed(title: &str, chart: &Chart<'_>, table: &Grid) -> Markup {
    html! {
        figure {
            figcaption { (title) }
            div role="img" aria-label={ (title) ": " (chart.y_title) " by " (chart.x_title) } { (PreEscaped(chart.inline())) }
            @if chart.series.len() > 1 {
                p.legend { @for series in &chart.series { (named(series.name, series.colour)) " " } }
            }
            details { summary { "Numbers" } (table) }
        }
    }
}

/// A contender's name, after its colour.
fn named(name: &str, index: usize) -> Markup {
    html! { span.name style={ "--colour:" (colour(index)) } { (name) } }
}

pub fn legend(race: &Race) -> Markup {
    html! {
        ul.plain { @for (at, contender) in race.everyone().enumerate() {
            li { (named(&contender.name, at)) ": " (contender.about) }
        } }
    }
}

/// A figure, with its interval as a whisker. That is the interval of its ratio to the twin, since
/// only paired rounds are free of the machine's drift.
fn with_interval(goal: Goal, cell: &Cell, run: &Run) -> Option<Point> {
    let value = goal.figure(run)?;
    let estimate = goal.estimate(cell, run, &[&cell.twin]);
    // A longer whisker would flatten the chart.
    let margin = estimate.map_or(0.0, |estimate| estimate.margin(RISK)).exp().min(4.0);
    Some(Point { low: value / margin, value, high: value * margin })
}

/// Millions a second, from all threads together.
pub fn rate(cell: &Cell, run: &Run) -> Option<Point> {
    let time = with_interval(Goal::Throughput, cell, run)?;
    let calls = 1e3 * cell.threads.unwrap_or(1) as f64;
    Some(Point { low: calls / time.high, value: calls / time.value, high: calls / time.low })
}

pub fn throughput(race: &Race, workload: &str) -> Markup {
    let cells = race.cells_of(workload);
    let table = tables::runs("capacity", ["M calls/s", "from", "to"], &cells, |cell, run| {
        rate(cell, run).map(|rate| [rate.value, rate.low, rate.high].map(figure))
    });
    framed(workload, &chart(race, &cells, THROUGHPUT, rate), &table)
}

pub fn latency(race: &Race, workload: &str) -> Markup {
    let cells = race.cells_of(workload);
    let titles =
        ["p50", "p99", "p99.9", "longest", "longest while filling", "longest in any sample"];
    let table = tables::runs("capacity", titles, &cells, |_, run| {
        run.latency.map(|l| {
            [l.p50_ns, l.p99_ns, l.p999_ns, l.longest_ns, l.longest_warming_ns, l.longest_seen_ns]
                .map(|nanos| duration(nanos as f64))
        })
    });
    let point = |cell: &Cell, run: &Run| with_interval(Goal::Latency, cell, run);
    framed(workload, &chart(race, &cells, "p99.9 (ns)", point), &table)
}

pub fn memory(race: &Race, workload: &str) -> Markup {
    let cells = race.cells_of(workload);
    let table = tables::runs(
        "capacity",
        ["bytes per entry", "peak bytes", "allocations per call"],
        &cells,
        |_, run| {
            run.memory.map(|m| {
                [figure(m.bytes_per_spell), count(m.peak_bytes), figure(m.allocations_per_call)]
            })
        },
    );
    let point = |_: &Cell, run: &Run| {
        let (value, memory) = (Goal::Memory.figure(run)?, run.memory?);
        Some(Point {
            low: value,
            value,
            high: value * memory.peak_bytes.max(1) as f64 / memory.bytes.max(1) as f64,
        })
    };
    framed(
        workload,
        &Chart { logarithmic: false, ..chart(race, &cells, "bytes per entry", point) },
        &table,
    )
}

pub fn duel(race: &Race) -> Markup {
    let cells: Vec<&Cell> = race.cells.iter().collect();
    let table = tables::runs("loadouts", ["a new boss", "preparing"], &cells, |_, run| {
        Some([Goal::Throughput.figure(run)?, run.prepare_ns?].map(duration))
    });
    let bosses = |cell: &Cell, run: &Run| {
        rate(cell, run).map(|Point { low, value, high }| Point {
            low: 1e6 * low,
            value: 1e6 * value,
            high: 1e6 * high,
        })
    };
    let mut chart =
        Chart { x_title: "loadouts in the shop", ..chart(race, &cells, "bosses a second", bosses) };
    // Not the colours of the Grimoires.
    chart.series.iter_mut().for_each(|series| series.colour += 4);
    framed("Searches for a new boss", &chart, &table)
}

/// One chart for all workloads, with its title.
pub fn overview(race: &Race) -> (String, Chart<'_>) {
    let cells = race.cells_of(&race.cells[0].workload);
    let mut chart = chart(race, &cells, THROUGHPUT, |_, _| None);
    chart.series.retain(|series| race.contenders.iter().any(|ranked| ranked.name == series.name));
    for series in &mut chart.series {
        for (point, &capacity) in series.points.iter_mut().zip(&chart.sizes) {
            let rates = race.cells.iter().filter(|cell| cell.capacity == capacity);
            let rates: Option<Vec<f64>> =
                rates.map(|cell| Some(rate(cell, cell.run_of(series.name)?)?.value)).collect();
            *point = rates.and_then(geometric_mean).map(Point::exact);
        }
    }
    let title = match race.workloads.as_slice() {
        [only] => format!("Throughput on {}", only.name),
        all => format!("Throughput, geometric mean of {} workloads", all.len()),
    };
    (title, chart)
}

pub fn framed_overview(race: &Race) -> Markup {
    let (title, chart) = overview(race);
    framed(&title, &chart, &chart.table(count))
}
