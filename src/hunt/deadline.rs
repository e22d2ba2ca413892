//! The error that ends a hunt when its deadline has passed.

use std::time::Instant;

pub struct OutOfTime;

impl OutOfTime {
    pub fn check(deadline: Option<Instant>) -> Result<(), Self> {
        if deadline.is_some_and(|deadline| Instant::now() > deadline) { Err(Self) } else { Ok(()) }
    }
}
