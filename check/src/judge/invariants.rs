//! Calls the adapter's `invariants` method between calls, as often as its cost allows.

use std::time::{Duration, Instant};

use super::live::LiveCache;
use super::mode::Mode;
use super::panics::catching_panics;
use super::problem::{Kind, Problem};

const HOLD: &str = "The adapter's `invariants` method must succeed between any two calls.";

/// The validator runs after each of a script's first calls, whatever that takes.
const FIRST_CALLS: usize = 12;
/// After those calls, the validator gets one part in this many of the time.
const SHARE: u32 = 5;
/// When a saved script is run again, the validator gets this much extra time.
const TIME_IN_A_REPLAY: Duration = Duration::from_millis(5);

pub(super) struct Invariants {
    /// `None` once the cache has turned out to have no validator.
    due: Option<Instant>,
    spare: Duration,
    pub(super) checks: usize,
}

impl Invariants {
    pub(super) fn new(mode: Mode) -> Self {
        let spare = if mode.dice.is_none() { TIME_IN_A_REPLAY } else { Duration::ZERO };
        Self { due: Some(Instant::now()), spare, checks: 0 }
    }

    /// The invariants are always checked after the last call, since a finding ends with the call that broke
    /// them.
    pub(super) fn check(&mut self, cache: &dyn LiveCache, is_last: bool) -> Result<(), Problem> {
        let Some(due) = self.due else { return Ok(()) };
        let start = Instant::now();
        if start < due && !is_last && self.checks >= FIRST_CALLS {
            return Ok(());
        }
        let how = match catching_panics(|| cache.invariants()) {
            Ok(None) => {
                self.due = None;
                return Ok(());
            }
            Ok(Some(Ok(()))) => {
                let cost = start.elapsed();
                self.spare = self.spare.saturating_sub(cost);
                self.due = Some(if self.spare.is_zero() { start + SHARE * cost } else { start });
                self.checks += 1;
                return Ok(());
            }
            Ok(Some(Err(broken))) => format!("its `invariants` fail: {broken}"),
            Err(panic) => format!("its `invariants` fail: {panic}"),
        };
        Err(Kind::Duty(HOLD).saying(how))
    }
}
