//! Replacements for the constants, the values and the clock in the lab's copy of a module. With these, one
//! compiled copy serves every capacity, allocates no values, and follows the log's timestamps.

use std::cell::Cell;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct Constants {
    pub capacity: usize,
    pub max_size: Option<usize>,
    pub ttl: Duration,
    pub shards: usize,
}

/// What the lab knows of a value.
#[derive(Clone, Copy)]
pub struct ValueInfo {
    pub len: usize,
    /// When the value expires, in microseconds on the log's clock.
    pub expiry: u64,
}

/// Totals over the values that have not been dropped. Each thread counts the values that it creates and
/// drops.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LiveValues {
    pub values: i128,
    pub bytes: i128,
    /// The heap bytes that real values of these sizes would take.
    pub heap: i128,
}

thread_local! {
    static CONSTANTS: Cell<Constants> =
        const { Cell::new(Constants { capacity: 0, max_size: None, ttl: Duration::ZERO, shards: 1 }) };
    /// The log's current time, and the expiry of a value stored now. With `None`, the real clock is used.
    static MOMENT: Cell<Option<(u64, u64)>> = const { Cell::new(None) };
    static ALIVE: Cell<LiveValues> = const { Cell::new(LiveValues { values: 0, bytes: 0, heap: 0 }) };
}

impl Constants {
    /// Sets the constants of all modules that this thread creates or calls from now on.
    pub fn install(self) {
        CONSTANTS.set(self);
    }
}

#[inline]
pub fn set_moment(now: u64, expiry: u64) {
    MOMENT.set(Some((now, expiry)));
}

pub fn is_past(expiry: u64) -> bool {
    MOMENT.get().is_some_and(|(now, _)| now >= expiry)
}

#[inline]
pub fn alive() -> LiveValues {
    ALIVE.get()
}

pub fn capacity() -> usize {
    CONSTANTS.get().capacity
}

pub fn shards() -> usize {
    CONSTANTS.get().shards
}

#[inline]
pub fn max_size() -> usize {
    CONSTANTS.get().max_size.unwrap_or(usize::MAX)
}

#[inline]
pub fn ttl() -> Duration {
    let of_the_log = |(now, expiry): (u64, u64)| Duration::from_micros(expiry.saturating_sub(now));
    MOMENT.get().map_or_else(|| CONSTANTS.get().ttl, of_the_log)
}

#[inline]
pub fn now() -> Instant {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    MOMENT.get().map_or_else(Instant::now, |(now, _)| *START + Duration::from_micros(now))
}

/// Stands in for an `Arc<[u8]>`, and has the same size. Each clone counts as a live value until it is
/// dropped. The count is therefore right between calls, when a cache has one copy of each value.
pub struct Value(ValueInfo);

/// The size of the two reference counts that an `Arc` stores before its contents.
const COUNTS: usize = 2 * size_of::<usize>();

impl LiveValues {
    /// The totals after adding a value of this length or, if `sign` is -1, after removing one.
    #[inline]
    pub fn with(self, sign: i128, len: usize) -> Self {
        let heap = COUNTS as u128 + (len as u128).next_multiple_of(align_of::<usize>() as u128);
        Self {
            values: self.values + sign,
            bytes: self.bytes + sign * len as i128,
            heap: self.heap + sign * heap as i128,
        }
    }
}

impl Value {
    #[inline]
    pub fn new(stored: ValueInfo) -> Self {
        ALIVE.set(alive().with(1, stored.len));
        Self(stored)
    }

    #[inline]
    pub fn stored(self) -> ValueInfo {
        self.0
    }

    pub fn len(&self) -> usize {
        self.0.len
    }

    pub fn is_empty(&self) -> bool {
        self.0.len == 0
    }
}

impl Clone for Value {
    #[inline]
    fn clone(&self) -> Self {
        Self::new(self.0)
    }
}

impl Drop for Value {
    #[inline]
    fn drop(&mut self) {
        ALIVE.set(alive().with(-1, self.0.len));
    }
}
