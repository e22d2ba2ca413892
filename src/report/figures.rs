//! The page's charts, each with its numbers in a table.

use grimoire_check::words::count;
use maud::{Markup, PreEscaped, html};

use super::chart::{Chart, Point, Series, colour};
use super::grid::Grid;
use super::tables::{self, nanos};
use super::units::{duration, figure};
use crate::results::{Cell, Goal, Run, Study};
use crate::stats::geometric_mean;

const CAPACITY: &str = "capacity (spells)";
const THROUGHPUT: &str = "million calls a second";

fn chart<'a>(
    study: &'a Study,
    cells: &[&Cell],
    y_title: &'a str,
    point: impl Fn(&Run) -> Option<Point>,
) -> Chart<'a> {
    let series = study.contenders.iter().enumerate().map(|(colour, contender)| {
        let points = cells.iter().map(|cell| point(cell.run_of(&contender.name)?)).collect();
        Series { name: &contender.name, colour, points }
    });
    let sizes = cells.iter().map(|cell| cell.capacity).collect();
    Chart { x_title: CAPACITY, y_title, sizes, series: series.collect(), logarithmic: true }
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
pub fn named(name: &str, index: usize) -> Markup {
    html! { span.name style={ "--colour:" (colour(index)) } { (name) } }
}

/// Millions a second: the median round, the slowest and the fastest.
fn rate(run: &Run) -> Option<Point> {
    let rates = run.ns_per_call.iter().map(|nanos| 1e3 / nanos);
    let (low, high) = (rates.clone().reduce(f64::min)?, rates.reduce(f64::max)?);
    Some(Point { low, value: 1e3 / Goal::Throughput.figure(run)?, high })
}

pub fn throughput(study: &Study, workload: &str) -> Markup {
    let cells = study.cells_of(workload);
    let table = tables::runs("capacity", ["M calls/s", "slowest", "fastest"], &cells, |run| {
        rate(run).map(|rate| [rate.value, rate.low, rate.high].map(figure))
    });
    framed(workload, &chart(study, &cells, THROUGHPUT, rate), &table)
}

pub fn latency(study: &Study, workload: &str) -> Markup {
    let cells = study.cells_of(workload);
    let titles =
        ["p50", "p99", "p99.9", "longest", "longest while filling", "longest with the machine's"];
    let table = tables::runs("capacity", titles, &cells, |run| {
        run.latency.map(|l| {
            [l.p50_ns, l.p99_ns, l.p999_ns, l.longest_ns, l.longest_warming_ns, l.longest_seen_ns]
                .map(nanos)
        })
    });
    let point = |run: &Run| {
        let value = Goal::Latency.figure(run)?;
        Some(Point { low: run.latency?.p50_ns.max(1) as f64, value, high: value })
    };
    framed(workload, &chart(study, &cells, "p99.9 (ns)", point), &table)
}

pub fn memory(study: &Study, workload: &str) -> Markup {
    let cells = study.cells_of(workload);
    let table = tables::runs(
        "capacity",
        ["bytes a spell", "peak bytes", "allocations a call"],
        &cells,
        |run| {
            run.memory.map(|m| {
                [figure(m.bytes_per_spell), count(m.peak_bytes), figure(m.allocations_per_call)]
            })
        },
    );
    let point = |run: &Run| {
        let (value, memory) = (Goal::Memory.figure(run)?, run.memory?);
        Some(Point {
            low: value,
            value,
            high: value * memory.peak_bytes.max(1) as f64 / memory.bytes.max(1) as f64,
        })
    };
    framed(
        workload,
        &Chart { logarithmic: false, ..chart(study, &cells, "bytes for each spell", point) },
        &table,
    )
}

/// `None` unless the workload is a trace.
pub fn hit_ratio(study: &Study, workload: &str) -> Option<Markup> {
    let cells = study.cells_of(workload);
    let replays: Vec<_> = cells
        .iter()
        .map(|cell| Some((cell.capacity as usize, cell.first_pass?)))
        .collect::<Option<_>>()?;
    let points =
        replays.iter().map(|(_, shares)| 100.0 * shares.hits as f64 / shares.casts.max(1) as f64);
    let points = points.map(|value| Some(Point { low: value, value, high: value })).collect();
    let series = vec![Series { name: workload, colour: 6, points }];
    let chart = Chart {
        series,
        logarithmic: false,
        ..chart(study, &cells, "hits (% of requests)", |_| None)
    };
    Some(framed(workload, &chart, &tables::replays(&replays)))
}

pub fn duel(study: &Study) -> Markup {
    let cells: Vec<&Cell> = study.cells.iter().collect();
    let table = tables::runs("loadouts", ["a new boss", "preparing"], &cells, |run| {
        Some([Goal::Throughput.figure(run)?, run.prepare_ns?].map(duration))
    });
    let bosses = |run: &Run| {
        rate(run).map(|Point { low, value, high }| Point {
            low: 1e6 * low,
            value: 1e6 * value,
            high: 1e6 * high,
        })
    };
    let mut chart = Chart {
        x_title: "loadouts in the shop",
        ..chart(study, &cells, "bosses a second", bosses)
    };
    // Not the colours of the Grimoires.
    chart.series.iter_mut().for_each(|series| series.colour += 4);
    framed("both answers for a new boss", &chart, &table)
}

/// One chart for all workloads, as a file of its own.
pub fn overview(study: &Study) -> String {
    let cells = study.cells_of(&study.cells[0].workload);
    let mut chart = chart(study, &cells, THROUGHPUT, |_| None);
    for series in &mut chart.series {
        for (point, &capacity) in series.points.iter_mut().zip(&chart.sizes) {
            let rates = study.cells.iter().filter(|cell| cell.capacity == capacity);
            let rates: Option<Vec<f64>> =
                rates.map(|cell| Some(rate(cell.run_of(series.name)?)?.value)).collect();
            *point = rates.and_then(geometric_mean).map(|value| Point {
                low: value,
                value,
                high: value,
            });
        }
    }
    chart.standalone(&match study.workloads.as_slice() {
        [only] => format!("Throughput on {}", only.name),
        all => format!("Throughput, geometric mean of {} workloads", all.len()),
    })
}
