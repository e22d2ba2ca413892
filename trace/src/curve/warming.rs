//! Finds the request at which a cache of a given capacity, starting empty, has warmed up.

use super::point::Point;

/// Until it is full, a cache of any capacity holds the same entries as an unlimited cache.
pub(super) struct Warming {
    /// The counts of the unlimited cache, at evenly spaced requests.
    pub(super) checkpoints: Vec<Point>,
    /// The number of requests after which all the real cache's initial entries have expired, if that
    /// is early enough.
    pub(super) expired_by: Option<usize>,
}

impl Warming {
    /// The number of requests that warm up a cache of this capacity, or `None` if the log is too short.
    pub(super) fn end(&self, room: u64, in_bytes: bool) -> Option<usize> {
        let first_full = self.checkpoints.partition_point(|it| held(it, in_bytes) < room);
        let full_by = self.checkpoints.get(first_full).map(|it| it.requests as usize);
        full_by.into_iter().chain(self.expired_by).min()
    }
}

pub(super) fn held(point: &Point, in_bytes: bool) -> u64 {
    if in_bytes { point.peak_bytes.unwrap_or(0) } else { point.peak_entries }
}
