//! What the hunts found, in words and on the page.

use grimoire_common::words::{count, plural};
use maud::{Markup, html};

use super::chart::{Chart, Point, Series};
use super::figures::framed;
use super::grid::Grid;
use super::units::{bytes, duration};
use crate::results::{Cliff, CliffKind, Hunt};

pub fn headline(hunt: &Hunt) -> String {
    let patterns = plural(hunt.patterns, "pattern");
    match hunt.cliffs.len() {
        0 if hunt.is_cut_short => format!("{}: the time ran out after {patterns}.", hunt.contender),
        0 => format!("{}: none found in {patterns}.", hunt.contender),
        cliffs => format!("{}: {} in {patterns}.", hunt.contender, plural(cliffs, "cliff")),
    }
}

fn cost(kind: CliffKind, value: f64) -> String {
    if kind == CliffKind::Leak { bytes(value) } else { duration(value) }
}

pub fn words(Cliff { kind, pattern, call, points, .. }: &Cliff) -> String {
    let [(few, low), (many, high)] = [points[0], points[points.len() - 1]]
        .map(|(size, value)| (count(size), cost(*kind, value)));
    match kind {
        CliffKind::Slow => {
            format!("{pattern}: the mean {call} takes {low} at {few} keys and {high} at {many}.")
        }
        CliffKind::Pause => {
            format!("{pattern}: one {call} takes {low} at {few} keys and {high} at {many}.")
        }
        CliffKind::Leak => format!(
            "{pattern}; and all that again: the heap is {low} after {few} calls and {high} after {many}."
        ),
    }
}

pub fn filling(hunt: &Hunt) -> Option<String> {
    let (capacity, nanos) = hunt.filling?;
    let (time, keys) = (duration(nanos as f64), plural(capacity, "key"));
    Some(format!("On the way to {keys} its longest call took {time}. Growing is no cliff."))
}

/// Of those in which a cliff was found, and for which that `matters`.
pub(super) fn section(hunts: &[Hunt], matters: impl Fn(&str) -> bool) -> Markup {
    let found = Vec::from_iter(
        hunts
            .iter()
            .enumerate()
            .filter(|(_, hunt)| !hunt.cliffs.is_empty() && matters(&hunt.contender)),
    );
    html! { @if !found.is_empty() {
        h2 { "Worst cases" }
        p { "A cliff is a cost that grows with the capacity, n, or a heap that grows with the calls. It does not change the ranking." }
        div.grid { @for (colour, hunt) in found { div {
            h3 { (headline(hunt)) }
            @for cliff in &hunt.cliffs { (chart(hunt, colour, cliff)) p.note { (words(cliff)) } }
        } } }
    } }
}

fn chart(hunt: &Hunt, colour: usize, cliff: &Cliff) -> Markup {
    let name = &*hunt.contender;
    let (x_title, y_title) = match cliff.kind {
        CliffKind::Slow => ("capacity", "mean call (ns)"),
        CliffKind::Pause => ("capacity", "longest call (ns)"),
        CliffKind::Leak => ("calls", "heap (bytes)"),
    };
    let points = cliff.points.iter().map(|&(_, value)| Some(Point::exact(value))).collect();
    let sizes = cliff.points.iter().map(|&(size, _)| size).collect();
    let chart = Chart::new(x_title, y_title, sizes, vec![Series { name, colour, points }]);
    let rows = cliff.points.iter().map(|&(size, value)| vec![count(size), cost(cliff.kind, value)]);
    framed(&cliff.kind.to_string(), &chart, &Grid::new([x_title, "cost"], rows))
}
