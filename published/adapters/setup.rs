//! The ways in which an adapter can set its cache up.

use std::time::Duration;

use grimoire_check::{Expiry, NotOffered, Tracked, weight_of};

pub const LIFETIME: Duration = Duration::from_millis(100);

/// With none of these bits, a cache is as it comes.
pub const WEIGHTED: u8 = 1;
pub const TIME_TO_LIVE: u8 = 1 << 1;
pub const TIME_TO_IDLE: u8 = 1 << 2;
/// The check stops at the first bug. With this bit, an adapter leaves out the calls that have another.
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

/// For a call that is left out with `FEWER_CALLS`.
pub fn offered(setup: u8) -> Result<(), NotOffered> {
    if setup & FEWER_CALLS == 0 { Ok(()) } else { Err(NotOffered) }
}
