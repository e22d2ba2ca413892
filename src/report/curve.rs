//! A trace's hit ratios as a table, a chart and a sentence.

use grimoire_common::words::count;
use indexmap::IndexSet;
use maud::{Markup, html};

use super::chart::{self, Chart, Series};
use super::figures::framed;
use super::grid::Grid;
use super::units::{bytes, percent, tick, tick_in_bytes};
use crate::results::Point;

/// A lead of this many hits in a hundred requests is worth more than any speed.
const CLEAR_LEAD: f64 = 2.0;

pub(super) fn capacity(point: &Point) -> String {
    amount(point.capacity, point)
}

/// A capacity in the unit of the point.
pub(super) fn amount(capacity: u64, point: &Point) -> String {
    if point.in_bytes { bytes(capacity as f64) } else { count(capacity) }
}

/// A column that no point has a figure for is left out.
pub fn grid(points: &[Point]) -> Grid {
    grid_of(points, |_| true)
}

/// Only the ratios.
pub fn short_grid(points: &[Point]) -> Grid {
    grid_of(points, |title| ["capacity", "hit ratio", "byte hit ratio", "optimum"].contains(&title))
}

fn grid_of(points: &[Point], is_shown: fn(&str) -> bool) -> Grid {
    type Column = (&'static str, fn(&Point) -> Option<String>);
    let columns: [Column; 10] = [
        ("capacity", |p| Some(capacity(p))),
        ("requests", |p| Some(count(p.requests))),
        ("hits", |p| Some(count(p.hits))),
        ("hit ratio", |p| {
            Some(format!(
                "{}{}",
                if p.too_short { "≥ " } else { "" },
                percent(p.hits, p.requests, 2)
            ))
        }),
        ("recorded", |p| Some(percent(p.recorded_hits?, p.requests, 2))),
        ("misses", |p| Some(count(p.requests - p.hits))),
        ("evictions", |p| Some(count(p.evictions))),
        ("refusals", |p| Some(count(p.refusals))),
        ("byte hit ratio", |p| Some(percent(p.hit_bytes?, p.bytes?, 2))),
        ("optimum", |p| Some(percent(p.optimal_hits?, p.requests, 2))),
    ];
    let (columns, rivals) =
        (Vec::from_iter(columns.into_iter().filter(|it| is_shown(it.0))), rivals(points));
    let row = |point: &Point| {
        let theirs = |&name| Some(percent(*point.contender_hits.get(name)?, point.requests, 2));
        columns.iter().map(|(_, cell)| cell(point)).chain(rivals.iter().map(theirs)).collect()
    };
    let titles = columns.iter().map(|&(title, _)| title).chain(rivals.iter().copied());
    Grid::sparse(&Vec::from_iter(titles), &Vec::from_iter(points.iter().map(row)))
}

/// Why the requests that missed did. `None` for a run that was stored without that.
pub fn misses(points: &[Point]) -> Option<Grid> {
    let row = |point: &Point| {
        let known = [point.first_read_misses?, point.expired_misses?, point.evicted_misses?];
        let other = point.requests - point.hits - known.iter().sum::<u64>();
        Some(
            [capacity(point)]
                .into_iter()
                .chain(known.into_iter().chain([other]).map(count))
                .collect(),
        )
    };
    let rows: Vec<Vec<String>> = points.iter().map(row).collect::<Option<_>>()?;
    Some(Grid::new(["misses at", "first reads", "expired", "evicted", "other"], rows))
}

/// What the table of `misses` means.
pub const MISSES_NOTE: &str = "More memory cures the misses of keys that were evicted. The other misses \
                               are of keys that were deleted, did not exist, had grown, were refused, or would have expired.";

/// What the log says that the real cache got, if it does.
pub fn recorded(points: &[Point]) -> Option<String> {
    let point = points.iter().max_by_key(|point| point.requests)?;
    let ratio = percent(point.recorded_hits?, point.requests, 2);
    Some(format!("The log records a hit ratio of {ratio} for the real cache, at its own capacity."))
}

/// Says why, if one of the points gets fewer hits than a smaller one of the same unit.
pub fn dip(points: &[Point]) -> Option<String> {
    let pairs =
        points.iter().flat_map(|larger| points.iter().map(move |smaller| (larger, smaller)));
    let dips = pairs.filter(|(larger, smaller)| {
        larger.in_bytes == smaller.in_bytes
            && larger.capacity > smaller.capacity
            && larger.requests == smaller.requests
            && larger.hits < smaller.hits
    });
    let (larger, smaller) = dips.max_by_key(|(larger, smaller)| smaller.hits - larger.hits)?;
    let why = if larger.expired_misses > smaller.expired_misses
        && larger.refusals == smaller.refusals
    {
        "a hit does not renew an entry, while the smaller cache evicts it and then stores it afresh"
    } else if larger.in_bytes && larger.refusals < smaller.refusals {
        "it has room for larger objects, and each of those pushes out many small ones"
    } else {
        "an entry keeps the size, power and charges that it was stored with, and the smaller cache stores it afresh more often"
    };
    Some(format!(
        "A capacity of {} gets fewer hits than {}: {why}.",
        capacity(larger),
        capacity(smaller)
    ))
}

/// The caches that have hits of their own at any point.
fn rivals(points: &[Point]) -> IndexSet<&str> {
    points.iter().flat_map(|point| point.contender_hits.keys()).map(String::as_str).collect()
}

/// Says so if another policy does clearly better.
pub fn better_policy(points: &[Point]) -> Option<String> {
    let leads = points.iter().flat_map(|point| {
        let lead = move |hits| share(hits, point) - share(point.hits, point);
        point.contender_hits.iter().map(move |(name, &hits)| (lead(hits), name, point))
    });
    let (lead, name, point) = leads.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (lead >= CLEAR_LEAD).then(|| format!(
        "{name} does clearly better on this trace: by {lead:.1} points of hit ratio at capacity {}. That outweighs any nanoseconds, unless you need priorities.",
        capacity(point)
    ))
}

/// Whether another policy would do better. The `untried` caches lack figures at some points.
pub fn headroom(points: &[Point], untried: &[&str]) -> String {
    let tried = Vec::from_iter(rivals(points)).join(", ");
    let words = match untried {
        [] => format!(
            "This policy is good enough here: no other is ever {CLEAR_LEAD} points of hit ratio ahead ({tried})."
        ),
        _ => format!(
            "No other policy is seen {CLEAR_LEAD} points of hit ratio ahead, but the trace is too long to try {} at every capacity. --headroom does that.",
            untried.join(" and ")
        ),
    };
    better_policy(points).unwrap_or(words)
}

/// A cache that declines some keys can.
pub fn passes_the_optimum(point: &Point) -> bool {
    point.optimal_hits.is_some_and(|optimum| point.contender_hits.values().any(|&it| it > optimum))
}

/// For points at which the optimum was asked for.
pub fn about_the_optimum(points: &[Point]) -> Vec<String> {
    let is_known = |point: &Point| point.optimal_hits.is_some();
    let known = points.iter().any(is_known).then_some(
        "The optimum stores every miss, as libCacheSim's does. A cache that may decline a key, as LearningCache does, can get slightly more.",
    );
    let unknown = (!points.iter().all(is_known)).then_some(
        "The optimum is known only for reads at one power, with a capacity in entries, no expiry and no size limit.",
    );
    known.into_iter().chain(unknown).map(str::to_owned).collect()
}

fn share(hits: u64, point: &Point) -> f64 {
    100.0 * hits as f64 / point.requests.max(1) as f64
}

/// Hits by capacity. A cache's colour goes by `all` the points of the page, so that its charts agree.
pub(super) fn figure(points: &[Point], all: &[Point]) -> Markup {
    let line = |name, colour, hits: &dyn Fn(&Point) -> Option<u64>| {
        let hits =
            |it: &Point| hits(it).filter(|_| !it.too_short || points.iter().all(|it| it.too_short));
        let points = points.iter().map(|it| Some(chart::Point::exact(share(hits(it)?, it))));
        Series { name, colour, points: points.collect() }
    };
    let mut series =
        vec![line("LRU", 9, &|it| Some(it.hits)), line("optimum", 8, &|it| it.optimal_hits)];
    series.push(line("the real cache, at its own size", 6, &|it| it.recorded_hits));
    let theirs = rivals(all).into_iter().enumerate();
    series.extend(
        theirs.map(|(at, name)| line(name, at, &|it| it.contender_hits.get(name).copied())),
    );
    series.retain(|series| series.points.iter().any(Option::is_some));
    let (x_title, x_label): (_, fn(f64) -> String) = match points.iter().any(|point| point.in_bytes)
    {
        true => ("budget", tick_in_bytes),
        false => ("capacity (entries)", tick),
    };
    let sizes = points.iter().map(|point| point.capacity).collect();
    let chart = Chart {
        logarithmic: false,
        x_label,
        ..Chart::new(x_title, "hits (% of requests)", sizes, series)
    };
    framed(&format!("Hit ratio by {x_title}"), &chart, &grid(points))
}

pub(super) fn why_requests_miss(points: &[Point]) -> Markup {
    html! {
        @if let Some(misses) = misses(points).filter(|_| !points.is_empty()) {
            details { summary { "Why requests miss under LRU" } (misses) p.note { (MISSES_NOTE) } }
        }
    }
}
