//! LRU at one capacity with no table of keys, for a trace of plain reads whose sizes never change.
//!
//! An LRU cache holds the keys of the latest requests. So its contents are a window on the trace:
//! those requests in it that are the last for their key. Both ends of the window only move forward,
//! which makes this many times faster than a replay once the keys outgrow the processor's caches.

use super::optimum::{Future, NEVER};
use super::{Point, Rules};
use crate::Trace;

pub(super) fn sweep(trace: &Trace, future: &Future, rules: Rules) -> Point {
    let size_at = |at: usize| trace.sizes.as_ref().map_or(0, |sizes| sizes.get(at));
    // A bit for each request to come, set while its key is held.
    let mut will_hit = vec![0_u64; trace.len().div_ceil(64)];
    let flip = |bits: &mut [u64], at: u32| {
        if at != NEVER {
            bits[at as usize / 64] ^= 1 << (at % 64);
        }
    };
    let (mut point, mut oldest, mut keys_seen) = (rules.empty_point(trace), 0, 0);
    let (mut entries, mut bytes) = (0_u64, 0_u128);
    for (now, (&key, &next)) in trace.keys.iter().zip(&future.next).enumerate() {
        if now == rules.warm_up {
            point = Point {
                peak_entries: point.peak_entries,
                peak_bytes: point.peak_bytes,
                ..rules.empty_point(trace)
            };
        }
        let (size, is_first) = (size_at(now), key == keys_seen);
        let is_hit = will_hit[now / 64] >> (now % 64) & 1 == 1;
        keys_seen += u32::from(is_first);
        point.add_request(size, is_hit);
        point.first_read_misses += u64::from(is_first);
        if !rules.admits(size) {
            point.refusals += 1;
            continue;
        }
        flip(&mut will_hit, next);
        if is_hit {
            continue;
        }
        point.evicted_misses += u64::from(!is_first);
        (entries, bytes) = (entries + 1, bytes + u128::from(size));
        while if rules.in_bytes { bytes > rules.capacity.into() } else { entries > rules.capacity }
        {
            let is_held = future.next[oldest] as usize > now && rules.admits(size_at(oldest));
            if is_held {
                flip(&mut will_hit, future.next[oldest]);
                (entries, bytes) = (entries - 1, bytes - u128::from(size_at(oldest)));
                point.evictions += 1;
            }
            oldest += 1;
        }
        point.note_peaks(entries, bytes);
    }
    point
}
