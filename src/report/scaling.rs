//! The chart and table of throughput by number of threads, for `pick --threads`.

use grimoire_common::words::plural;

use crate::report::chart::Chart;
use crate::report::figures::{chart, rate};
use crate::report::grid::Grid;
use crate::results::{Cell, Race};

const TITLE: &str = "million requests a second";

/// For the workload and the capacity of the verdict. `None` for a race on one thread.
pub fn by_threads(race: &Race) -> Option<(Chart<'_>, Grid)> {
    let last = race.cells.last().filter(|cell| cell.threads.is_some())?;
    let is_alike =
        |cell: &&Cell| (&cell.workload, cell.capacity) == (&last.workload, last.capacity);
    let cells = Vec::from_iter(race.cells.iter().filter(is_alike));
    let sizes = Vec::from_iter(cells.iter().map(|cell| cell.threads.unwrap_or(1) as u64));
    let chart =
        Chart { x_title: "threads", sizes, logarithmic: false, ..chart(race, &cells, TITLE, rate) };
    let table = chart.table(|threads| plural(threads, "thread"));
    Some((chart, table))
}
