//! The smallest, largest and total size of a trace's entries.

use crate::trace::Trace;

/// Every field is 0 or false if the trace has no sizes.
#[derive(Default)]
pub(super) struct SizeRange {
    /// The smallest size above 0.
    pub(super) least: u64,
    pub(super) most: u64,
    /// The sum of each key's largest size, which is the capacity that holds everything.
    pub(super) total: u64,
    pub(super) changes: bool,
}

impl SizeRange {
    pub(super) fn of(trace: &Trace) -> Self {
        let Some(sizes) = &trace.events.sizes else { return Self::default() };
        let (mut range, mut largest) =
            (Self { least: u64::MAX, ..Self::default() }, Vec::with_capacity(trace.distinct));
        for (at, &key) in trace.events.keys.iter().enumerate() {
            let size = sizes.get(at);
            range.least = range.least.min(if size == 0 { u64::MAX } else { size });
            match largest.get_mut(key as usize) {
                Some(known) => {
                    range.changes |= *known != size;
                    *known = size.max(*known);
                }
                None => largest.push(size),
            }
        }
        range.most = largest.iter().copied().max().unwrap_or(0);
        range.total = largest.into_iter().fold(0, u64::saturating_add);
        Self { least: range.least.min(range.most), ..range }
    }
}
