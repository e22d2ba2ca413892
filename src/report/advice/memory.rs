//! The chart of each candidate's hit ratio against the memory that it uses.

use maud::Markup;

use crate::report::chart::{Chart, Mark, Point, Series};
use crate::report::curve::amount;
use crate::report::figures::framed;
use crate::report::grid::Grid;
use crate::report::units::{bytes, tick_in_bytes};
use crate::results::{Log, Race, Served};
use crate::verdict::choice::Choice;

/// Each point is a replay of the whole log. `None` if the winner's memory was not measured.
pub fn figure(race: &Race, choice: &Choice<'_>, log: &Log) -> Option<Markup> {
    let (ship, point) = (choice.ship(), choice.point);
    let percent = |served: &Served| 100.0 * served.mean_hits() / point.requests.max(1) as f64;
    // The winner is drawn last, so that its line lies on top.
    let lines = Vec::from_iter(choice.candidates.iter().rev().map(|it| {
        let others = log.at_other_sizes.get(it.contender).into_iter().flatten();
        let mut line =
            Vec::from_iter(others.chain([it.served]).filter_map(|it| Some((it.memory_bytes?, it))));
        line.sort_by_key(|(_, served)| served.capacity);
        (it.contender, line)
    }));
    let mut sizes = Vec::from_iter(lines.iter().flat_map(|(_, line)| line).map(|it| it.0));
    sizes.sort_unstable();
    sizes.dedup();
    let series = lines.iter().map(|(name, line)| {
        let at = |size| line.iter().find(|it| it.0 == size).map(|it| Point::exact(percent(it.1)));
        let colour = race.everyone().position(|it| it.name == *name).unwrap_or(0);
        Series { name, colour, points: sizes.iter().copied().map(at).collect() }
    });
    let size = ship.memory_bytes?;
    let mark = Mark {
        size,
        value: percent(ship.served),
        label: format!("{}, {}", ship.contender, bytes(size as f64)),
        target: log.target.map(|it| it as f64 / 1e4),
    };
    let x_title = "memory, with keys and values";
    let chart = Chart::new(x_title, "hit ratio (%)", sizes.clone(), series.collect());
    let chart = Chart { logarithmic: false, x_label: tick_in_bytes, mark: Some(mark), ..chart };
    let rows = lines.iter().rev().flat_map(|(name, line)| {
        line.iter().map(|&(memory, served)| {
            let hits = format!("{:.2}%", percent(served));
            vec![name.to_string(), amount(served.capacity, point), bytes(memory as f64), hits]
        })
    });
    let table = Grid::new(["cache", "capacity", "memory", "hit ratio"], rows);
    Some(framed("Hit ratio by memory", &chart, &table))
}
