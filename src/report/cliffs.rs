//! Describes the cliffs (slow calls, pauses and leaks) that a hunt found, in sentences and in charts.

use grimoire_common::words::{count, plural};
use maud::{Markup, html};

use super::chart::{Chart, Point, Series};
use super::figures::framed;
use super::grid::Grid;
use super::units::{bytes, duration};
use crate::results::{Cliff, CliffKind, Hunt};

pub fn headline(hunt: &Hunt) -> String {
    let (name, patterns) = (&hunt.contender, plural(hunt.patterns, "pattern"));
    match hunt.cliffs.len() {
        0 if hunt.is_cut_short => {
            format!("{name}: no cliff found yet, but the time ran out after {patterns} of calls.")
        }
        0 => format!("{name}: no cliff found in {patterns} of calls."),
        cliffs => format!("{name}: {} found in {patterns} of calls.", plural(cliffs, "cliff")),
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
            format!(
                "The average {call} call takes {low} at a capacity (n) of {few}, and {high} at a capacity of {many}. To reproduce this: {pattern}."
            )
        }
        CliffKind::Pause => {
            format!(
                "A single {call} call takes {low} at a capacity (n) of {few}, and {high} at a capacity of {many}. To reproduce this: {pattern}."
            )
        }
        CliffKind::Leak => format!(
            "The heap grows from {low} after {few} calls to {high} after {many} calls. To reproduce this at a capacity of n: {pattern}; then repeat all but the fill."
        ),
    }
}

pub fn filling(hunt: &Hunt) -> Option<String> {
    let (capacity, nanos) = hunt.filling?;
    let (time, keys) = (duration(nanos as f64), plural(capacity, "key"));
    Some(format!(
        "While the cache filled up to {keys}, its longest call took {time}. A pause before the cache is full does not count as a cliff."
    ))
}

/// The page's section on cliffs. It shows each contender that has a cliff and for which `matters` is true.
pub(super) fn section(hunts: &[Hunt], matters: impl Fn(&str) -> bool) -> Markup {
    let is_shown = |hunt: &Hunt| !hunt.cliffs.is_empty() && matters(&hunt.contender);
    let found = Vec::from_iter(hunts.iter().enumerate().filter(|(_, hunt)| is_shown(hunt)));
    html! { @if !found.is_empty() {
        h2 { "Worst cases" }
        p { "A cliff is a call whose time grows with the cache's capacity, n, or a heap that grows with the number of calls. Cliffs do not affect the ranking." }
        div.grid { @for (colour, hunt) in found { div {
            h3 { (headline(hunt)) }
            @for cliff in &hunt.cliffs { (chart(hunt, colour, cliff)) p.note { (words(cliff)) } }
        } } }
    } }
}

fn chart(hunt: &Hunt, colour: usize, cliff: &Cliff) -> Markup {
    let name = &*hunt.contender;
    let (x_title, y_title) = match cliff.kind {
        CliffKind::Slow => ("capacity", "mean time of a call (ns)"),
        CliffKind::Pause => ("capacity", "longest call (ns)"),
        CliffKind::Leak => ("calls", "heap (bytes)"),
    };
    let points = cliff.points.iter().map(|&(_, value)| Some(Point::exact(value))).collect();
    let sizes = cliff.points.iter().map(|&(size, _)| size).collect();
    let chart = Chart::new(x_title, y_title, sizes, vec![Series { name, colour, points }]);
    let rows = cliff.points.iter().map(|&(size, value)| vec![count(size), cost(cliff.kind, value)]);
    let measure = if cliff.kind == CliffKind::Leak { "heap" } else { "time" };
    framed(&cliff.kind.to_string(), &chart, &Grid::new([x_title, measure], rows))
}
