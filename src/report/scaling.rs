//! Requests a second against the number of threads.

use grimoire_common::words::plural;

use crate::report::chart::Chart;
use crate::report::figures::{chart, rate};
use crate::report::grid::Grid;
use crate::report::units::figure;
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

    let rows = chart.series.iter().map(|series| {
        let rates =
            series.points.iter().map(|it| it.map_or("cut off".to_owned(), |it| figure(it.value)));
        [series.name.to_owned()].into_iter().chain(rates).collect()
    });
    let titles = Vec::from_iter(chart.sizes.iter().map(|&threads| plural(threads, "thread")));
    let table = Grid::new([TITLE].into_iter().chain(titles.iter().map(String::as_str)), rows);
    Some((chart, table))
}
