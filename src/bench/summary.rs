//! The ending of `cargo bench`: tables of throughput by capacity, and one page with criterion's charts.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use grimoire_common::words::count;
use indexmap::{IndexMap, IndexSet};
use maud::html;

use crate::files::{make_folder, replace_file};
use crate::race::SLOWEST_CALL;
use crate::report::grid::Grid;
use crate::report::page::whole;
use crate::report::printable;
use crate::report::units::{figure, round_duration};
use crate::results::Described;
use crate::stats::geometric_mean;

const NO_VERDICT: &str = "Criterion times one cache after another, so the machine's noise can \
                          decide a close result. For a verdict, run `pick`.";

pub struct Measured {
    pub workload: Described,
    pub timings: Vec<Timing>,
}

pub struct Timing {
    pub cache: String,
    pub capacity: usize,
    /// The mean time of a call.
    pub seconds: f64,
}

impl Timing {
    /// The cache is then not run at larger capacities, which could take many minutes to fill.
    pub fn is_too_slow(&self) -> bool {
        self.seconds > SLOWEST_CALL.as_secs_f64()
    }
}

impl Measured {
    fn caches(&self) -> IndexSet<&str> {
        self.timings.iter().map(|timing| &*timing.cache).collect()
    }
}

/// Prints the tables, and writes the page into criterion's `folder`.
pub fn publish(measured: &[Measured], folder: &Path) -> Result<()> {
    let path = folder.join("throughput.html");
    make_folder(folder)?;
    replace_file(&path, &printable(&page(measured, folder)))?;
    let ending =
        format!("{}{NO_VERDICT}\n\nThe charts are in {}", tables(measured), path.display());
    println!("{}", printable(&ending));
    Ok(())
}

/// Workloads share a table if the same caches ran them.
fn tables(measured: &[Measured]) -> String {
    let mut alike: IndexMap<Vec<&str>, Vec<&Measured>> = IndexMap::new();
    for workload in measured {
        alike.entry(Vec::from_iter(workload.caches())).or_default().push(workload);
    }
    String::from_iter(alike.values().map(|workloads| {
        let names = Vec::from_iter(workloads.iter().map(|it| &*it.workload.name)).join(", ");
        let mean = if workloads.len() > 1 { " (geometric mean)" } else { "" };
        format!("Million calls a second on {names}{mean}:\n{}\n\n", table(workloads).terminal())
    }))
}

/// A row for each cache and a column for each capacity. The last row names the fastest cache.
fn table(workloads: &[&Measured]) -> Grid {
    let timings = workloads.iter().flat_map(|it| &it.timings);
    let capacities = BTreeSet::from_iter(timings.clone().map(|timing| timing.capacity));
    let rate = |cache: &str, capacity| {
        let here = timings.clone().filter(|it| it.cache == cache && it.capacity == capacity);
        let has_all = here.clone().count() == workloads.len();
        geometric_mean(here.map(|it| 1e-6 / it.seconds)).filter(|_| has_all)
    };
    let caches = workloads[0].caches();
    let rows = caches.iter().map(|&cache| {
        let was_stopped = timings.clone().any(|it| it.cache == cache && it.is_too_slow());
        let missing = if was_stopped { "too slow" } else { "–" };
        let rates = capacities.iter().map(|&at| rate(cache, at).map_or(missing.into(), figure));
        [cache.to_owned()].into_iter().chain(rates).collect()
    });
    let fastest = capacities.iter().map(|&capacity| {
        let rates = caches.iter().filter_map(|&cache| Some((rate(cache, capacity)?, cache)));
        rates.max_by(|a, b| a.0.total_cmp(&b.0)).map_or("–", |it| it.1).to_owned()
    });
    let fastest = ["fastest".to_owned()].into_iter().chain(fastest).collect();
    let header = ["capacity".to_owned()].into_iter().chain(capacities.iter().copied().map(count));
    Grid::new(header, rows.chain([fastest]))
}

fn page(measured: &[Measured], folder: &Path) -> String {
    let body = html! {
        h1 { "Throughput by capacity" }
        p {
            "Higher is better. In each chart, the x axis is the capacity, and an “element” is one call. "
            "The tables are in million calls a second. A cache is not run at larger capacities once its calls take over "
            (round_duration(SLOWEST_CALL.as_nanos() as f64)) "."
        }
        @for one @ Measured { workload, .. } in measured {
            @let chart = format!("{}/report/lines_throughput.svg", workload.name);
            h2 { (workload.name) }
            p { (workload.about) }
            @if folder.join(&chart).exists() {
                img src=(chart) alt={ "Throughput by capacity on " (workload.name) };
            }
            (table(&[one]))
        }
        p.note {
            "The tables are from the last run. Criterion's charts also show what earlier runs measured and the last run did not. "
            a href="report/index.html" { "Criterion's own report" } " has the details."
        }
    };
    whole("throughput by capacity", &body)
}

#[test]
fn a_table_has_the_mean_of_its_workloads_and_no_mean_of_only_some() {
    let measured = |name, timings: &[(&str, usize, f64)]| {
        let timing = |&(cache, capacity, nanos): &(&str, _, f64)| Timing {
            cache: cache.to_owned(),
            capacity,
            seconds: nanos / 1e9,
        };
        Measured {
            workload: Described::new(name, ""),
            timings: timings.iter().map(timing).collect(),
        }
    };
    let text = tables(&[
        measured("u", &[("a", 4, 10.0), ("a", 64, 1.0), ("b", 4, 400.0), ("b", 64, 50.0)]),
        measured("v", &[("a", 4, 9e4), ("b", 4, 100.0), ("b", 64, 50.0)]),
        measured("w", &[("a", 4, 20.0)]),
    ]);
    assert_eq!(
        Vec::from_iter(text.split_whitespace()).join(" "),
        "Million calls a second on u, v (geometric mean): capacity 4 64 a 1.05 too slow b 5.00 20.0 \
         fastest b b Million calls a second on w: capacity 4 a 50.0 fastest a"
    );
}
