//! A capacity, the rules that go with it, and what a trace gets there.

use crate::options::Capacity;
use crate::recording::Trace;

/// What happens at one capacity, from an empty cache.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// In entries or in bytes.
    pub capacity: u64,
    /// Whether the capacity is in bytes.
    pub in_bytes: bool,
    /// The reads that were counted.
    pub requests: u64,
    /// The reads that found their key.
    pub hits: u64,
    /// The misses of a key that had not appeared before.
    pub first_read_misses: u64,
    /// The misses of an entry that was still held, and had expired.
    pub expired_misses: u64,
    /// The misses of a key that had been evicted before its time. More memory cures these.
    pub evicted_misses: u64,
    /// The entries that made room for others.
    pub evictions: u64,
    /// The entries that were not stored: too large, of no size, or too weak.
    pub refusals: u64,
    /// The sizes of all requests, if the trace has sizes.
    pub bytes: Option<u64>,
    /// The sizes of the hits.
    pub hit_bytes: Option<u64>,
    /// The most entries that were held at once.
    pub peak_entries: u64,
    /// The most bytes that were held at once, if the trace has sizes.
    pub peak_bytes: Option<u64>,
    /// The hits of Belady's optimum, after [`Curve::add_headroom`](crate::Curve::add_headroom).
    pub optimal_hits: Option<u64>,
    /// The real cache's hits of the same requests, whatever its capacity was, if the log tells them.
    pub recorded_hits: Option<u64>,
    /// Whether the real cache was warm and this one never filled, so that the hits are too few.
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

    /// The hits that so many requests would get at this ratio.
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

/// All that one replay is given, beside the trace.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub(super) capacity: u64,
    /// What the entries may take of that. A server needs some for itself.
    pub(super) room: u64,
    pub(super) in_bytes: bool,
    pub(super) max_size: u64,
    /// How many requests are played but not counted.
    pub(super) warm_up: usize,
    /// Whether the size of a read counts where its key is held.
    pub(super) reads_tell_sizes: bool,
    /// Whether a miss fills where the log leaves it open if the key exists.
    pub(super) keys_in_doubt_exist: bool,
}

impl Rules {
    /// Whether an entry of this size is ever stored.
    #[inline]
    pub(super) fn admits(self, size: u64) -> bool {
        size <= self.max_size && (1..=self.room).contains(&self.weight(size))
    }

    /// What it takes of the capacity.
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
