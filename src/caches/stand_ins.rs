//! What the lab's copy of a module has in place of its constants, its values and the clock. With these,
//! one copy serves every capacity, allocates no values, and runs on a log's time.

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
pub struct Stored {
    pub len: usize,
    /// In the log's microseconds.
    pub expiry: u64,
}

/// The values that are alive. Each thread counts those that it makes and drops.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Alive {
    pub values: i128,
    pub bytes: i128,
    /// What they would take of the heap.
    pub heap: i128,
}

thread_local! {
    static CONSTANTS: Cell<Constants> =
        const { Cell::new(Constants { capacity: 0, max_size: None, ttl: Duration::ZERO, shards: 1 }) };
    /// The log's time, and when what is stored now expires. Without it, the clock is the real one.
    static MOMENT: Cell<Option<(u64, u64)>> = const { Cell::new(None) };
    static ALIVE: Cell<Alive> = const { Cell::new(Alive { values: 0, bytes: 0, heap: 0 }) };
}

impl Constants {
    /// For the modules that this thread makes and calls from now on.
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
pub fn alive() -> Alive {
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

/// As large as an `Arc<[u8]>`, and counted as alive until it is dropped. So is each clone, which is
/// right between two calls, when a cache has one copy of each value.
pub struct Value(Stored);

/// The two counts that an `Arc` keeps before its contents.
const COUNTS: usize = 2 * size_of::<usize>();

impl Alive {
    /// With one more value of this length or, for a `sign` of -1, one fewer.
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
    pub fn new(stored: Stored) -> Self {
        ALIVE.set(alive().with(1, stored.len));
        Self(stored)
    }

    #[inline]
    pub fn stored(self) -> Stored {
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
