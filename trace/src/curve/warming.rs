//! When a cache that starts empty is warm.

use super::point::Point;

/// Until it is full, a cache of any size holds what one with room for every key does.
pub(super) struct Warming {
    /// The counts of that cache, at even steps.
    pub(super) checkpoints: Vec<Point>,
    /// The requests after which all that the real cache began with has expired, if that is soon enough.
    pub(super) expired_by: Option<usize>,
}

impl Warming {
    /// The requests after which a cache with this room is warm. `None` if the log is too short.
    pub(super) fn end(&self, room: u64, in_bytes: bool) -> Option<usize> {
        let first_full = self.checkpoints.partition_point(|it| held(it, in_bytes) < room);
        let full_by = self.checkpoints.get(first_full).map(|it| it.requests as usize);
        full_by.into_iter().chain(self.expired_by).min()
    }
}

pub(super) fn held(point: &Point, in_bytes: bool) -> u64 {
    if in_bytes { point.peak_bytes.unwrap_or(0) } else { point.peak_entries }
}
