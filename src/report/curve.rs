//! Shows a log's hit ratio at each capacity (the hit ratio curve) as tables, a chart and sentences.

use grimoire_common::words::count;
use indexmap::IndexSet;
use maud::{Markup, html};

use super::chart::{self, Chart, Series};
use super::figures::framed;
use super::grid::Grid;
use super::units::{bytes, percent, tick, tick_in_bytes};
use crate::results::Point;

/// A policy whose hit ratio is this many percentage points above LRU's is reported as clearly better.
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

/// As `grid`, with the ratios and without the counts.
pub fn short_grid(points: &[Point]) -> Grid {
    grid_of(points, |title| {
        ["capacity", "LRU hit ratio", "byte hit ratio", "optimum"].contains(&title)
    })
}

fn grid_of(points: &[Point], is_shown: fn(&str) -> bool) -> Grid {
    type Column = (&'static str, fn(&Point) -> Option<String>);
    let columns: [Column; 10] = [
        ("capacity", |p| Some(capacity(p))),
        ("requests", |p| Some(count(p.requests))),
        ("hits", |p| Some(count(p.hits))),
        ("LRU hit ratio", |p| {
            let at_least = if p.too_short { "≥ " } else { "" };
            Some(at_least.to_owned() + &percent(p.hits, p.requests, 2))
        }),
        ("recorded", |p| Some(percent(p.recorded_hits?, p.requests, 2))),
        ("misses", |p| Some(count(p.requests - p.hits))),
        ("evictions", |p| Some(count(p.evictions))),
        ("refusals", |p| Some(count(p.refusals))),
        ("byte hit ratio", |p| Some(percent(p.hit_bytes?, p.bytes?, 2))),
        ("optimum", |p| Some(percent(p.optimal_hits?, p.requests, 2))),
    ];
    let (columns, other_caches) =
        (Vec::from_iter(columns.into_iter().filter(|it| is_shown(it.0))), other_caches(points));
    let row = |point: &Point| {
        let theirs = |&name| Some(percent(*point.contender_hits.get(name)?, point.requests, 2));
        columns.iter().map(|(_, cell)| cell(point)).chain(other_caches.iter().map(theirs)).collect()
    };
    let titles = columns.iter().map(|&(title, _)| title).chain(other_caches.iter().copied());
    Grid::sparse(&Vec::from_iter(titles), &Vec::from_iter(points.iter().map(row)))
}

/// A table of the misses by cause. `None` for a stored run that did not record the causes.
pub fn misses(points: &[Point]) -> Option<Grid> {
    let row = |point: &Point| {
        let known = [point.first_read_misses?, point.expired_misses?, point.evicted_misses?];
        let other = point.requests - point.hits - known.iter().sum::<u64>();
        let counts = known.into_iter().chain([other]).map(count);
        Some([capacity(point)].into_iter().chain(counts).collect())
    };
    let rows: Vec<Vec<String>> = points.iter().map(row).collect::<Option<_>>()?;
    Some(Grid::new(["misses at capacity", "first reads", "expired", "evicted", "other"], rows))
}

/// What the table of `misses` means.
pub const MISSES_NOTE: &str = "More memory prevents the misses under \"evicted\", and those under \"other\" whose entry was too \
    large to fit. \"Other\" also counts keys that were deleted, did not exist, had grown in size, or would have expired anyway.";

/// States the real cache's hit ratio, if the log records hits and misses.
pub fn recorded(points: &[Point]) -> Option<String> {
    let point = points.iter().max_by_key(|point| point.requests)?;
    let ratio = percent(point.recorded_hits?, point.requests, 2);
    Some(format!("The log records a hit ratio of {ratio} for the real cache that wrote it."))
}

/// If a larger capacity gets fewer hits than a smaller capacity, explains why.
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
        "a hit does not renew an entry's TTL, but the smaller cache evicts the entry and later stores it with a new TTL"
    } else if larger.in_bytes && larger.refusals < smaller.refusals {
        "the larger cache admits larger objects, and each large object evicts many small objects"
    } else {
        "an entry keeps the size, power and charges that it was stored with, and the smaller cache evicts the entry and stores it anew more often"
    };
    let [large, small] = [larger, smaller].map(capacity);
    Some(format!("A capacity of {large} gets fewer hits than a capacity of {small}: {why}."))
}

/// The names of the caches that were replayed beside LRU, at any of the points.
fn other_caches(points: &[Point]) -> IndexSet<&str> {
    points.iter().flat_map(|point| point.contender_hits.keys()).map(String::as_str).collect()
}

/// Names the cache whose hit ratio is furthest above LRU's, if the lead is clear.
pub fn better_policy(points: &[Point]) -> Option<String> {
    let leads = points.iter().flat_map(|point| {
        let lead = move |hits| share(hits, point) - share(point.hits, point);
        point.contender_hits.iter().map(move |(name, &hits)| (lead(hits), name, point))
    });
    let (lead, name, point) = leads.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (lead >= CLEAR_LEAD).then(|| format!(
        "{name} does clearly better than LRU on this log: at capacity {}, its hit ratio is {lead:.1} percentage points higher. `grimoire pick --trace` weighs such a gain against speed, and names the cache to ship.",
        capacity(point)
    ))
}

/// Says whether another policy would beat LRU. The `untried` caches were not replayed at every point.
pub fn headroom(points: &[Point], untried: &[&str]) -> String {
    let tried = Vec::from_iter(other_caches(points)).join(", ");
    let words = match untried {
        [] => format!(
            "LRU is good enough for this log: none of the other caches ({tried}) beats its hit ratio by {CLEAR_LEAD} percentage points at these capacities."
        ),
        _ => format!(
            "No other cache beat LRU's hit ratio by {CLEAR_LEAD} percentage points, but the log is so long that some capacities were skipped for {}. Pass --headroom to replay them all.",
            untried.join(" and ")
        ),
    };
    better_policy(points).unwrap_or(words)
}

/// Whether a cache beats Belady's optimum, which is possible for a cache that refuses to store some keys.
pub fn passes_the_optimum(point: &Point) -> bool {
    point.optimal_hits.is_some_and(|optimum| point.contender_hits.values().any(|&it| it > optimum))
}

/// Notes on the column "optimum", for the points at which the optimum was requested.
pub fn about_the_optimum(points: &[Point]) -> Vec<String> {
    let is_known = |point: &Point| point.optimal_hits.is_some();
    let known = points.iter().any(is_known).then_some(
        "The optimum is Belady's algorithm, which here stores every missed key, as it does in libCacheSim. A cache that may refuse a key, such as LearningCache, can get slightly more hits.",
    );
    let unknown = (!points.iter().all(is_known)).then_some(
        "The optimal hit ratio is computed only if the log has nothing but reads of one priority (power), the capacity is in entries, and there is no expiry and no size limit.",
    );
    known.into_iter().chain(unknown).map(str::to_owned).collect()
}

fn share(hits: u64, point: &Point) -> f64 {
    100.0 * hits as f64 / point.requests.max(1) as f64
}

/// The chart of hit ratio by capacity. Colours are assigned from `all` the points of the page, so that a
/// cache has the same colour in every chart.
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
    let theirs = other_caches(all).into_iter().enumerate();
    series.extend(
        theirs.map(|(at, name)| line(name, at, &|it| it.contender_hits.get(name).copied())),
    );
    series.retain(|series| series.points.iter().any(Option::is_some));
    let (x_title, x_label): (_, fn(f64) -> String) = match points.iter().any(|point| point.in_bytes)
    {
        true => ("capacity (bytes)", tick_in_bytes),
        false => ("capacity (entries)", tick),
    };
    let sizes = points.iter().map(|point| point.capacity).collect();
    let chart = Chart::new(x_title, "hit ratio (%)", sizes, series);
    let chart = Chart { logarithmic: false, x_label, ..chart };
    framed(&format!("Hit ratio by {x_title}"), &chart, &grid(points))
}

pub(super) fn why_requests_miss(points: &[Point]) -> Markup {
    html! {
        @if let Some(misses) = misses(points).filter(|_| !points.is_empty()) {
            details { summary { "Why requests miss under LRU" } (misses) p.note { (MISSES_NOTE) } }
        }
    }
}
