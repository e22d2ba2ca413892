//! What the adapters share: the flags of their `SETUP` parameter, and a log for eviction listeners.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use grimoire_check::{Expiry, NotOffered, Tracked, weight_of};

pub const LIFETIME: Duration = Duration::from_millis(100);

/// The cache limits the total weight of its entries. With no flag set, a cache has its default configuration.
pub const WEIGHTED: u8 = 1;
pub const TIME_TO_LIVE: u8 = 1 << 1;
pub const TIME_TO_IDLE: u8 = 1 << 2;
/// The check stops at the first bug that it finds. With this flag, an adapter omits the calls that
/// trigger another bug.
pub const FEWER_CALLS: u8 = 1 << 3;

pub const fn expiry(setup: u8) -> Expiry {
    if setup & TIME_TO_LIVE != 0 {
        Expiry::AfterWrite(LIFETIME)
    } else if setup & TIME_TO_IDLE != 0 {
        Expiry::AfterUse(LIFETIME)
    } else {
        Expiry::Never
    }
}

pub fn weight(setup: u8, value: &Tracked) -> u32 {
    if setup & WEIGHTED != 0 { weight_of(value.get()) } else { 1 }
}

/// Returns `NotOffered` if `FEWER_CALLS` is set, so that the check skips the call.
pub fn offered(setup: u8) -> Result<(), NotOffered> {
    if setup & FEWER_CALLS == 0 { Ok(()) } else { Err(NotOffered) }
}

/// The entries that a cache has reported to its eviction listener.
#[derive(Clone, Default)]
pub struct EvictionLog(Arc<Mutex<Vec<(u64, u64)>>>);

impl EvictionLog {
    pub fn note(&self, key: &Tracked, value: &Tracked) {
        self.0.lock().unwrap().push((key.get(), value.get()));
    }

    pub fn take(&self) -> Result<Vec<(u64, u64)>, NotOffered> {
        Ok(std::mem::take(&mut self.0.lock().unwrap()))
    }
}
