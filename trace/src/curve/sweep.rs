//! Simulates LRU at one capacity with no key table, for a trace of plain reads whose sizes never change.
//!
//! An LRU cache holds the keys of the latest requests. So its contents are a window on the trace:
//! those requests in it that are the last for their key. Both ends of the window only move forward,
//! which makes this many times faster than a replay once the keys outgrow the processor's caches.

use super::links::Links;
use super::point::{Point, Rules};
use crate::column::Sizes;
use crate::trace::Trace;

/// Every size must be under 4 GiB.
///
/// The CPU cannot predict whether a request hits, or whether an old request is still cached. So both
/// are computed as 0 or 1 and multiplied, instead of branched on.
pub(super) fn sweep(trace: &Trace, links: &Links, rules: Rules) -> Point {
    let sizes = trace.events.sizes.as_ref().map_or(&[][..], Sizes::low_halves);
    let size_at = |at: usize| sizes.get(at).map_or(0, |&size| u64::from(size));
    let sent = trace.events.sent().map_or(&[][..], Sizes::low_halves);
    let (next, since) = (&links.next[..], &links.since[..]);
    let (mut oldest, mut entries, mut bytes) = (0, 0, 0);
    let (mut peak_entries, mut peak_bytes, mut point) = (0, 0, rules.empty_point(trace));
    for stretch in [0..rules.warm_up, rules.warm_up..next.len()] {
        let [mut hits, mut hit_bytes, mut all_bytes, mut firsts] = [0_u64; 4];
        let [mut evictions, mut evicted_misses, mut refusals] = [0_u64; 3];
        for now in stretch.clone() {
            let (size, first) = (size_at(now), u64::from(since[now] == 0));
            let hit = u64::from((since[now] as usize > oldest) & rules.admits(size));
            let sent = sent.get(now).map_or(0, |&sent| u64::from(sent));
            (hits, hit_bytes, all_bytes, firsts) =
                (hits + hit, hit_bytes + hit * sent, all_bytes + sent, firsts + first);
            if !rules.admits(size) {
                refusals += 1;
                continue;
            }
            evicted_misses += 1 - hit - first;
            (entries, bytes) = (entries + 1 - hit, bytes + (1 - hit) * size);
            while (if rules.in_bytes { bytes } else { entries }) > rules.room {
                let size = size_at(oldest);
                let held = u64::from((next[oldest] as usize > now) & rules.admits(size));
                (entries, bytes, evictions) =
                    (entries - held, bytes - held * size, evictions + held);
                oldest += 1;
            }
            (peak_entries, peak_bytes) = (entries.max(peak_entries), bytes.max(peak_bytes));
        }
        let with_sizes = |bytes: u64| trace.has_sizes().then_some(bytes);
        point = Point {
            requests: stretch.len() as u64,
            hits,
            first_read_misses: firsts,
            evicted_misses,
            evictions,
            refusals,
            bytes: with_sizes(all_bytes),
            hit_bytes: with_sizes(hit_bytes),
            peak_entries,
            peak_bytes: with_sizes(peak_bytes),
            ..point
        };
    }
    point
}
