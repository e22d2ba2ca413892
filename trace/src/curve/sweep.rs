//! LRU at one capacity with no table of keys, for a trace of plain reads whose sizes never change.
//!
//! An LRU cache holds the keys of the latest requests. So its contents are a window on the trace:
//! those requests in it that are the last for their key. Both ends of the window only move forward,
//! which makes this many times faster than a replay once the keys outgrow the processor's caches.

use super::optimum::Future;
use super::{Point, Rules};
use crate::Trace;
use crate::column::Sizes;

/// Every size must be under 4 GiB.
///
/// Whether a request hits, and whether an old one is still held, cannot be predicted. So both are
/// numbers to multiply by, and not branches.
pub(super) fn sweep(trace: &Trace, future: &Future, rules: Rules) -> Point {
    let sizes = trace.sizes.as_ref().map_or(&[][..], Sizes::low_halves);
    let size_at = |at: usize| sizes.get(at).map_or(0, |&size| u64::from(size));
    let next = &future.next[..];
    // A bit for each request to come, set while its key is held. The last is for "never".
    let mut will_hit = vec![0_u64; next.len() / 64 + 1];
    let flip = |bits: &mut [u64], at: u32, by: u64| {
        let at = next.len().min(at as usize);
        bits[at / 64] ^= by << (at % 64);
    };
    let (mut oldest, mut keys_seen, mut entries, mut bytes) = (0, 0, 0, 0);
    let (mut peak_entries, mut peak_bytes, mut point) = (0, 0, rules.empty_point(trace));
    for stretch in [0..rules.warm_up, rules.warm_up..next.len()] {
        let [mut hits, mut hit_bytes, mut all_bytes, mut firsts] = [0_u64; 4];
        let [mut evictions, mut evicted_misses, mut refusals] = [0_u64; 3];
        for now in stretch.clone() {
            let (size, hit) = (size_at(now), will_hit[now / 64] >> (now % 64) & 1);
            let first = u64::from(trace.keys[now] == keys_seen);
            keys_seen += first as u32;
            (hits, hit_bytes, all_bytes, firsts) =
                (hits + hit, hit_bytes + hit * size, all_bytes + size, firsts + first);
            if !rules.admits(size) {
                refusals += 1;
                continue;
            }
            flip(&mut will_hit, next[now], 1);
            evicted_misses += 1 - hit - first;
            (entries, bytes) = (entries + 1 - hit, bytes + (1 - hit) * size);
            while (if rules.in_bytes { bytes } else { entries }) > rules.capacity {
                let size = size_at(oldest);
                let held = u64::from((next[oldest] as usize > now) & rules.admits(size));
                flip(&mut will_hit, next[oldest], held);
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
