//! The sentences in which `replay` and `pick` advise a cache size, and the warnings that go with that
//! advice.

use grimoire_common::words::{count, plural};
use grimoire_trace::{Curve, Disagreement, Point, Server, SizeLimit, Sizing, Trace};

use super::units::{bytes, percent};

/// nginx trims its cache only every ten seconds. If unused entries stay for this many seconds or more, that
/// delay changes the hit ratio by less than a percentage point.
const NGINX_SECONDS: f64 = 100.0;

pub const UNCHECKED: &str = "This replay was not compared with the hit ratio that the log records. Before you trust the figures, \
    check that a replay with the real cache's own TTL and size gets the recorded hit ratio.";

fn capacity(point: &Point) -> String {
    match point.in_bytes {
        true => format!("a capacity of {}", bytes(point.capacity as f64)),
        false if point.capacity == 1 => "a capacity of 1 entry".to_owned(),
        false => format!("a capacity of {} entries", count(point.capacity)),
    }
}

/// Says which capacity reaches the `target` hit ratio, which is in percent, or that no capacity does.
pub fn answer(target: f64, sizing: &Sizing, trace: &Trace) -> String {
    let Sizing { is_reached, point, step, .. } = sizing;
    let (ratio, capacity) = (percent(point.hits, point.requests, 2), capacity(point));
    // A capacity in bytes is already the peak, so that figure is not repeated.
    let peak = point.peak_bytes.filter(|_| !point.in_bytes);
    let peak = peak.map(|peak| bytes(peak as f64 + trace.empty_bytes() as f64));
    let answer = match (is_reached, peak) {
        (false, _) if point.evictions == 0 => {
            format!("cannot be reached. Even a cache with room for every key gets only {ratio}.")
        }
        (false, _) => format!("cannot be reached. The highest is {ratio}, with {capacity}."),
        (true, None) => format!("needs {capacity}."),
        (true, Some(peak)) if trace.server() != Server::None => {
            format!("needs {capacity}. The server then uses up to {peak} of memory.")
        }
        (true, Some(peak)) => {
            format!("needs {capacity}. The cached values then total at most {peak}.")
        }
    };
    // The rounded capacity may miss the target, so the exact capacity is given too.
    let flag = (*is_reached && point.in_bytes)
        .then(|| format!(" To use exactly that capacity, pass --capacity {}B.", point.capacity));
    let caveat = step.map(|step| {
        format!(
            " The search took steps of {:.1}%. On this log a larger cache can get fewer hits, so a smaller capacity between two steps may also reach the target.",
            100.0 * (step - 1.0)
        )
    });
    let notes = String::from_iter(flag.into_iter().chain(caveat));
    format!("A hit ratio of {target}% {answer}{notes}")
}

/// Replaces "cannot be reached" when a longer log might show that the target can be reached.
pub fn log_is_too_short(target: f64, held_first_reads: u64) -> String {
    format!(
        "The log is too short to find the size for a hit ratio of {target}%. {} No cache that is small enough for the log to fill reaches the target. Record a longer log.",
        began_warm(held_first_reads)
    )
}

fn began_warm(held_first_reads: u64) -> String {
    let reads = plural(held_first_reads, "first read");
    format!("The real cache was warm when the log began: it hit on {reads} of a key.")
}

/// Explains how a warm real cache affects the figures. `is_warmed` is true if any point leaves its first
/// requests uncounted in order to warm up too.
pub fn warmth(points: &[Point], is_warmed: bool, held_first_reads: u64) -> Option<String> {
    let counting = is_warmed.then(|| " To match that, each replay counts requests only after its own cache has filled, or its first entries have expired.".to_owned());
    let too_short = points.iter().filter(|it| it.is_too_short).min_by_key(|it| it.capacity).map(|point| format!(
        " The log is too short for {} or more. A replayed cache of that size starts empty and never fills, so its hit ratio is underestimated. Record a longer log.",
        capacity(point)
    ));
    let words = String::from_iter(counting.into_iter().chain(too_short));
    (!words.is_empty()).then(|| began_warm(held_first_reads) + &words)
}

pub fn disagreement(disagreement: &Disagreement, trace: &Trace) -> String {
    let Disagreement { point, is_size_known, .. } = *disagreement;
    let recorded = point.recorded_hits.unwrap_or(0);
    let [real, ours] = [recorded, point.hits].map(|hits| percent(hits, point.requests, 2));
    let at = match (is_size_known, point.hits > recorded) {
        (true, _) => format!("At the real cache's own size, {},", capacity(&point)),
        (false, true) => {
            format!("The recorded hits imply {} or more. At that capacity", capacity(&point))
        }
        (false, false) => "Even with room for every key,".to_owned(),
    };
    let causes = match point.hits > recorded {
        true => {
            "The real cache may lose entries to a TTL or to deletes that the log does not show, refuse to store some entries, or build its key from more fields, such as a byte range or a rewritten path"
        }
        false => {
            "The real cache may keep entries for longer than the replay does, receive writes that the log does not show, or build its key from fewer fields"
        }
    };
    let of_sizes = if point.in_bytes {
        " Its entries may also be larger or smaller than the replay assumes."
    } else {
        ""
    };
    let size =
        if is_size_known { "" } else { " Pass the real cache's capacity as --server-capacity." };
    let ttl = match trace.has_expiry() {
        true if trace.server() == Server::Nginx => {
            "Add one second to nginx's TTL: for proxy_cache_valid 3s, pass --ttl 4s. Once the replay agrees with nginx, pass --ignore-ttl with --ttl to try another TTL."
        }
        true => {
            "Once the replay agrees at the real cache's own TTL, pass --ignore-ttl with --ttl to try another TTL."
        }
        false => "If the real cache has a TTL, pass it as --ttl.",
    };
    format!(
        "The replay disagrees with the real cache, whose hit ratio was {real}. {at} the replay gets {ours}.\n\
         {causes}. Or its eviction policy may be far from LRU.{of_sizes}\n\
         No size is advised while the two hit ratios disagree. {ttl}{size} To get advice anyway, pass --ignore-recorded."
    )
}

/// Warns that the server does not evict as LRU does. The trials in `servers/` check the figures quoted
/// here.
pub fn server_policy_warning(points: &[Point], trace: &Trace, curve: &Curve<'_>) -> Option<String> {
    let (words, seconds) = match trace.server() {
        Server::Memcached => (
            "memcached's eviction is not plain LRU. In our trials the replay's hit ratio was within one percentage point of memcached's on steady traffic, but up to 10 points too high when the sizes of values shifted over time.",
            f64::INFINITY,
        ),
        Server::Nginx => (
            "nginx may let its cache outgrow max_size for ten seconds at a time, which matters because entries in this log are evicted soon. In a trial where entries stayed for only seconds, nginx's hit ratio was up to 12 points higher than the replay's.",
            NGINX_SECONDS,
        ),
        _ => return None,
    };
    points.iter().any(|it| curve.seconds_until_evicted(it) < seconds).then(|| words.to_owned())
}

/// Warns if none of the user's capacities gets the recorded hit ratio. It is for logs that do not give the
/// real cache's capacity.
pub fn none_matches_the_log(points: &[Point]) -> Option<String> {
    let gap =
        |it: &Point| Some(100.0 * it.hits.abs_diff(it.recorded_hits?) as f64 / it.requests as f64);
    let gaps = points.iter().filter(|it| !it.is_too_short).filter_map(|it| Some((gap(it)?, it)));
    let (gap, nearest) =
        gaps.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 > Disagreement::POINTS as f64)?;
    Some(format!(
        "None of these sizes gets the recorded hit ratio: the nearest, {}, is {gap:.1} percentage points off. If the real cache has one of these sizes, pass that size as --server-capacity.",
        capacity(nearest)
    ))
}

/// The capacity at which a whole curve crosses the recorded hit ratio, as a check for the user to make.
pub fn size_that_matches_the_log(curve: &[Point]) -> Option<String> {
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
        " The replay gets the same hit ratio at about {}. If the real cache's size is very different, pass its size as --server-capacity.",
        capacity(&point)
    ))
}

/// The opening lines when neither a capacity nor a target is given. The `knee` is the point past which more
/// memory barely helps. `last` has room for every key or, without a knee, is the largest cache that the log
/// fills.
pub fn outlook(knee: Option<&Point>, last: &Point) -> [String; 2] {
    let share = |requests| percent(requests, last.requests, 2);
    let (most, firsts) = (share(last.hits), share(last.first_read_misses));
    let Some(knee) = knee else {
        return [
            "The log is too short to show where more memory stops helping. Record a longer log."
                .to_owned(),
            match last.hits {
                0 => "The highest possible hit ratio is not known.".to_owned(),
                _ => format!(
                    "The highest possible hit ratio is over {most}. That figure is for {}, the largest cache that the log fills.",
                    capacity(last)
                ),
            },
        ];
    };
    let expired = (last.expired_misses > 0)
        .then(|| format!(", and {} find their entry expired", share(last.expired_misses)));
    let (enough, expired) = (percent(knee.hits, knee.requests, 2), expired.unwrap_or_default());
    [
        format!(
            "Past {}, where the hit ratio is {enough}, more memory adds less than one percentage point.",
            capacity(knee)
        ),
        format!(
            "The highest possible hit ratio, with room for every key, is {most}: {firsts} of requests miss because they are the first for their key{expired}."
        ),
    ]
}

pub fn size_limit(SizeLimit { max_size, without, with, .. }: SizeLimit) -> String {
    // `max_size` is a power of two, so it is a whole number of some unit.
    let unit = (max_size.ilog2() / 10).min(4);
    let size =
        format!("{}{}", max_size >> (10 * unit), ["B", "KiB", "MiB", "GiB", "TiB"][unit as usize]);
    let [before, after] = [without, with].map(|point| percent(point.hits, point.requests, 2));
    format!(
        "With {}, not caching objects over {size} would raise LRU's hit ratio from {before} to {after}: pass --max-size {size}.",
        capacity(&with)
    )
}
