//! What a search for a hit ratio found, in words.

use grimoire_common::words::{count, plural};
use grimoire_trace::{Point, Shortfall, SizeLimit, Sizing};

use super::units::{bytes, percent};

fn capacity(point: &Point) -> String {
    match point.in_bytes {
        true => format!("a budget of {}", bytes(point.capacity as f64)),
        false => format!("a capacity of {}", count(point.capacity)),
    }
}

/// `target` is in percent.
pub fn answer(target: f64, Sizing { is_reached, point, step, .. }: &Sizing) -> String {
    let (ratio, capacity) = (percent(point.hits, point.requests, 2), capacity(point));
    let answer = match (is_reached, point.peak_bytes.map(|peak| bytes(peak as f64))) {
        (false, _) if point.evictions == 0 => format!(
            "{target}% cannot be reached: the ceiling, with room for every key, is {ratio}."
        ),
        (false, _) => format!("{target}% cannot be reached: the most is {ratio}, with {capacity}."),
        (true, None) => format!("{target}% needs {capacity}."),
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

/// In place of "cannot be reached", where the real cache shows that more can.
pub fn not_from_this_log(target: f64, found: &Shortfall) -> String {
    format!("No capacity gets {target}% in this replay. {}", shortfall(found))
}

pub fn shortfall(found: &Shortfall) -> String {
    let Shortfall { ceiling, recorded_hits, held_first_reads, .. } = *found;
    let [real, ours] = [recorded_hits, ceiling.hits].map(|hits| percent(hits, ceiling.requests, 2));
    let gap =
        format!("The real cache got {real}, and the replay gets {ours} with room for every key.");
    match found.is_too_short() {
        true => format!(
            "The log is too short to size from. {gap} The server already held the key at {}, where the replay starts empty. Record for longer.",
            plural(held_first_reads, "first read")
        ),
        false => format!(
            "{gap} So it keeps entries for longer than the log shows, or than any --ttl or --max-size allows."
        ),
    }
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
