//! `Rules`, the settings of one replay, and `Point`, its result.

use crate::options::Capacity;
use crate::trace::Trace;

/// The result of replaying a trace at one capacity, starting from an empty cache.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// The capacity of the cache, in entries or in bytes.
    pub capacity: u64,
    /// Whether the capacity is in bytes.
    pub in_bytes: bool,
    /// The number of reads, not counting the warm-up.
    pub requests: u64,
    /// The number of those reads that hit.
    pub hits: u64,
    /// The misses on a key that had not appeared before in the trace (compulsory misses).
    pub first_read_misses: u64,
    /// The misses on an entry that had expired, and had not been evicted.
    pub expired_misses: u64,
    /// The misses on a key that was evicted before it expired. A larger cache would avoid these.
    pub evicted_misses: u64,
    /// The number of entries that were evicted.
    pub evictions: u64,
    /// The inserts that were refused because the entry was too large, had size 0, or had too low a
    /// priority.
    pub refusals: u64,
    /// The total size of all requests, if the trace has sizes.
    pub bytes: Option<u64>,
    /// The total size of the requests that hit.
    pub hit_bytes: Option<u64>,
    /// The most entries that the cache held at one time.
    pub peak_entries: u64,
    /// The most bytes that the cache held at one time, if the trace has sizes.
    pub peak_bytes: Option<u64>,
    /// The hits of Belady's optimal policy. [`Curve::add_headroom`](crate::Curve::add_headroom) sets
    /// this.
    pub optimal_hits: Option<u64>,
    /// The hits that the log records for the same requests, at whatever capacity the real cache had.
    pub recorded_hits: Option<u64>,
    /// Whether the log is too short to warm up a cache of this capacity. The real cache was already
    /// warm, so `hits` is then an underestimate.
    pub is_too_short: bool,
}

impl Point {
    pub(super) fn bound(&self) -> Capacity {
        self.in_its_unit(self.capacity)
    }

    #[doc(hidden)]
    pub fn in_its_unit(&self, capacity: u64) -> Capacity {
        if self.in_bytes { Capacity::Bytes(capacity) } else { Capacity::Entries(capacity) }
    }

    /// The hits that this many requests would get at this point's hit ratio.
    pub(super) fn hits_of(&self, requests: u64) -> u64 {
        (u128::from(self.hits) * u128::from(requests) / u128::from(self.requests.max(1))) as u64
    }

    #[inline]
    pub(super) fn add_request(&mut self, size: u64, is_hit: bool) {
        self.requests += 1;
        self.hits += u64::from(is_hit);
        self.bytes = self.bytes.map(|bytes| bytes.saturating_add(size));
        self.hit_bytes = self.hit_bytes.map(|bytes| bytes.saturating_add(size * u64::from(is_hit)));
    }

    #[inline]
    pub(super) fn note_peaks(&mut self, entries: u64, bytes: u128) {
        self.peak_entries = self.peak_entries.max(entries);
        self.peak_bytes =
            self.peak_bytes.map(|peak| peak.max(bytes.try_into().unwrap_or(u64::MAX)));
    }
}

/// The settings of one replay: the capacity, the limit on an entry's size, and the warm-up.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub(super) capacity: u64,
    /// The part of the capacity that entries may use. A server needs the rest for itself.
    pub(super) room: u64,
    pub(super) in_bytes: bool,
    pub(super) max_size: u64,
    /// How many requests are replayed but not counted.
    pub(super) warm_up: usize,
    /// Whether a read's size matters when its key is already cached.
    pub(super) reads_tell_sizes: bool,
    /// Whether to assume that a key exists if the log does not show whether it does.
    pub(super) keys_in_doubt_exist: bool,
}

impl Rules {
    /// Whether an entry of this size is ever stored.
    #[inline]
    pub(super) fn admits(self, size: u64) -> bool {
        size <= self.max_size && (1..=self.room).contains(&self.weight(size))
    }

    /// How much of the capacity an entry of this size uses.
    #[inline]
    pub(super) fn weight(self, size: u64) -> u64 {
        if self.in_bytes { size } else { 1 }
    }

    pub(super) fn empty_point(self, trace: &Trace) -> Point {
        let zero = trace.has_sizes().then_some(0);
        Point {
            capacity: self.capacity,
            in_bytes: self.in_bytes,
            bytes: zero,
            hit_bytes: zero,
            peak_bytes: zero,
            ..Point::default()
        }
    }
}
