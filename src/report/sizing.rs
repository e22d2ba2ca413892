//! What a replay says of a cache's size, and how far to trust that, in words.

use grimoire_common::words::{count, plural};
use grimoire_trace::{Curve, Disagreement, Point, Server, SizeLimit, Sizing, Trace};

use super::units::{bytes, percent};

/// Where nginx keeps an unused entry for this long, ten seconds' growth is worth under a point.
const NGINX_SECONDS: f64 = 100.0;

pub const UNCHECKED: &str = "This replay is not checked against the real cache. Before you trust it, \
                             see that the two agree at the real cache's own TTL and size.";

fn capacity(point: &Point) -> String {
    match point.in_bytes {
        true => format!("a budget of {}", bytes(point.capacity as f64)),
        false => format!("a capacity of {}", count(point.capacity)),
    }
}

/// `target` is in percent.
pub fn answer(
    target: f64,
    Sizing { is_reached, point, step, .. }: &Sizing,
    trace: &Trace,
) -> String {
    let (ratio, capacity) = (percent(point.hits, point.requests, 2), capacity(point));
    // A server's budget is what it takes.
    let peak = point.peak_bytes.filter(|_| !point.in_bytes || trace.server() == Server::None);
    let peak = peak.map(|peak| bytes(peak as f64 + trace.empty_bytes() as f64));
    let answer = match (is_reached, peak) {
        (false, _) if point.evictions == 0 => format!(
            "{target}% cannot be reached: the ceiling, with room for every key, is {ratio}."
        ),
        (false, _) => format!("{target}% cannot be reached: the most is {ratio}, with {capacity}."),
        (true, None) => format!("{target}% needs {capacity}."),
        (true, Some(peak)) if trace.server() != Server::None => {
            format!("{target}% needs {capacity}. The server then takes up to {peak}.")
        }
        (true, Some(peak)) => format!("{target}% needs {capacity}. The values held reach {peak}."),
    };
    // A rounded budget may fall short.
    let flag = (*is_reached && point.in_bytes)
        .then(|| format!(" To the byte, that is --capacity {}B.", point.capacity));
    let caveat = step.map(|step| {
        format!(
            " Here hits need not rise with the capacity. Those looked at first were {:.1}% apart.",
            100.0 * (step - 1.0)
        )
    });
    answer + &flag.unwrap_or_default() + &caveat.unwrap_or_default()
}

/// In place of "cannot be reached", where a longer log may show that it can.
pub fn not_from_this_log(target: f64, held_first_reads: u64) -> String {
    format!(
        "The log is too short to size for {target}%. {} No cache that the log can fill gets that many hits. Record for longer.",
        began_warm(held_first_reads)
    )
}

fn began_warm(held_first_reads: u64) -> String {
    format!("The real cache was warm: it hit at {}.", plural(held_first_reads, "first read"))
}

/// `is_warmed` if any of the points leaves the first requests out for that reason.
pub fn warmth(points: &[Point], is_warmed: bool, held_first_reads: u64) -> Option<String> {
    let counting = is_warmed.then(|| " So each capacity counts only the requests after its cache is full, or its first entries have expired.".to_owned());
    let too_short = points.iter().filter(|it| it.is_too_short).min_by_key(|it| it.capacity).map(|point| format!(
        " The log is too short for {} or more. Such a cache starts empty and never fills, so its figure is too low. Record for longer.",
        capacity(point)
    ));
    let words = String::from_iter(counting.into_iter().chain(too_short));
    (!words.is_empty()).then(|| began_warm(held_first_reads) + &words)
}

pub fn disagreement(
    &Disagreement { point, is_size_known, .. }: &Disagreement,
    trace: &Trace,
) -> String {
    let recorded = point.recorded_hits.unwrap_or(0);
    let [real, ours] = [recorded, point.hits].map(|hits| percent(hits, point.requests, 2));
    let at = match (is_size_known, point.hits > recorded) {
        (true, _) if point.in_bytes => format!("At its own size, {},", capacity(&point)),
        (true, _) => format!("At its own size, {} entries,", capacity(&point)),
        (false, true) => format!("Its hits show {} or more. There", capacity(&point)),
        (false, false) => "Even with room for every key,".to_owned(),
    };
    let causes = match point.hits > recorded {
        true => {
            "It may lose entries to a TTL or to deletes that the log does not show, decline to store some, or have more parts in its key, as with ranges or rewritten paths"
        }
        false => {
            "It may keep entries for longer than the replay does, get some that the log does not show, or have fewer parts in its key"
        }
    };
    let of_sizes =
        if point.in_bytes { " Its entries may take other sizes than were assumed." } else { "" };
    let size = if is_size_known { "" } else { " --server-capacity gives its true capacity." };
    let ttl = match trace.has_expiry() {
        true if trace.server() == Server::Nginx => {
            "proxy_cache_valid 3s is --ttl 4s. Once the two agree, --ignore-ttl with --ttl asks about another TTL."
        }
        true => "Once the two agree at its own TTL, --ignore-ttl with --ttl asks about another.",
        false => "--ttl gives its TTL.",
    };
    format!(
        "The replay disagrees with the real cache, which got {real}. {at} the replay gets {ours}.\n\
         {causes}. Or its eviction may be far from LRU.{of_sizes}\n\
         No size is advised until you know why. {ttl}{size} --ignore-recorded goes on regardless."
    )
}

/// How far the server's own eviction was from LRU in the trials of `servers/`, which hold these figures.
pub fn of_the_policy(points: &[Point], trace: &Trace, curve: &Curve<'_>) -> Option<String> {
    let (words, seconds) = match trace.server() {
        Server::Memcached => (
            "memcached's eviction is not plain LRU. In our trials the replay was within a point of it on steady traffic, but up to 10 points above it where the sizes of values shifted.",
            f64::INFINITY,
        ),
        Server::Nginx => (
            "nginx may let its cache outgrow max_size for ten seconds at a time, which matters since entries stay so briefly here. In a trial where they stayed for seconds, it got up to 12 points more than the replay.",
            NGINX_SECONDS,
        ),
        _ => return None,
    };
    points.iter().any(|it| curve.seconds_until_evicted(it) < seconds).then(|| words.to_owned())
}

/// For capacities that the user gave, where the real cache's own is not known.
pub fn if_its_own(points: &[Point]) -> Option<String> {
    let gap =
        |it: &Point| Some(100.0 * it.hits.abs_diff(it.recorded_hits?) as f64 / it.requests as f64);
    let gaps = points.iter().filter(|it| !it.is_too_short).filter_map(|it| Some((gap(it)?, it)));
    let (gap, nearest) =
        gaps.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 > Disagreement::POINTS as f64)?;
    Some(format!(
        "None of these sizes gets that: the nearest, {}, is {gap:.1} points off. If one of them is the real cache's, pass it as --server-capacity.",
        capacity(nearest)
    ))
}

/// The capacity at which a whole curve crosses the recorded hit ratio, as a check for the user to make.
pub fn where_it_is_reached(curve: &[Point]) -> Option<String> {
    let excess = |it: &Point| {
        let recorded = it.recorded_hits.filter(|_| !it.is_too_short)?;
        Some((it.hits as f64 - recorded as f64) / it.requests as f64)
    };
    let [below, above] = curve
        .array_windows()
        .find(|[a, b]| excess(a).is_some_and(|it| it < 0.0) && excess(b) > Some(0.0))?;
    let share = excess(below)? / (excess(below)? - excess(above)?);
    let mut point = *below;
    point.capacity = (below.capacity as f64
        * (above.capacity as f64 / below.capacity as f64).powf(share)) as u64;
    Some(format!(
        " The replay gets that near {}; if the real one is far from that, pass --server-capacity.",
        capacity(&point)
    ))
}

/// The opening lines of an answer to no question. `last` is the ceiling or, if there is no knee, the
/// largest cache that the log fills.
pub fn outlook(knee: Option<&Point>, last: &Point) -> [String; 2] {
    let share = |requests| percent(requests, last.requests, 2);
    let (most, firsts) = (share(last.hits), share(last.first_read_misses));
    let Some(knee) = knee else {
        return [
            "The log is too short to show where more memory stops helping. Record for longer."
                .to_owned(),
            match last.hits {
                0 => "The ceiling is not known.".to_owned(),
                _ => format!(
                    "The ceiling is over {most}, which is what {} gets: the largest cache that the log fills.",
                    capacity(last)
                ),
            },
        ];
    };
    let expired = (last.expired_misses > 0)
        .then(|| format!(", and {} find it expired", share(last.expired_misses)));
    let (enough, expired) = (percent(knee.hits, knee.requests, 2), expired.unwrap_or_default());
    [
        format!("Past {}, which gets {enough}, more memory buys under one point.", capacity(knee)),
        format!(
            "The ceiling is {most}, with room for every key: {firsts} of requests are the first for their key{expired}."
        ),
    ]
}

pub fn size_limit(SizeLimit { max_size, without, with, .. }: SizeLimit) -> String {
    // It is a power of two.
    let unit = (max_size.ilog2() / 10).min(4);
    let size =
        format!("{}{}", max_size >> (10 * unit), ["B", "KiB", "MiB", "GiB", "TiB"][unit as usize]);
    let [before, after] = [without, with].map(|point| percent(point.hits, point.requests, 2));
    format!(
        "With {}, leaving out objects over {size} would raise the hit ratio from {before} to {after}: pass --max-size {size}.",
        capacity(&with)
    )
}
