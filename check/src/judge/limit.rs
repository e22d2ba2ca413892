//! Time limits for running a script: a deadline, a minimum pace, and the timeout of one call.

use std::time::{Duration, Instant};

/// Reading the clock costs as much as a call.
const CALLS_PER_CLOCK_READING: u32 = 64;

#[derive(Clone, Copy, Debug, Default)]
pub struct Limit {
    deadline: Option<Instant>,
    /// Whether the deadline also ends the wait for a single answer. A hang may then go unnoticed.
    is_strict: bool,
    pace: Option<Pace>,
}

#[derive(Clone, Copy, Debug)]
struct Pace {
    per_call: Duration,
    /// The time by which the next calls are due.
    due: Instant,
}

/// How far behind its pace a cache may fall.
const SLACK: Duration = Duration::from_secs(1);

impl Limit {
    pub(crate) fn until(deadline: Option<Instant>) -> Self {
        Self { deadline, ..Self::default() }
    }

    pub(crate) fn strictly_until(deadline: Instant) -> Self {
        Self { deadline: Some(deadline), is_strict: true, pace: None }
    }

    /// Also gives up once the calls fall a second behind this pace.
    pub(crate) fn at_pace(self, per_call: Duration) -> Self {
        Self { pace: Some(Pace { per_call, due: Instant::now() + SLACK }), ..self }
    }

    /// How long a call in this process may take before it counts as hung. The timeout grows with the earlier
    /// calls, whose deferred work this call may do. Shrinking meets the same hang many times, so it waits less.
    pub fn call_timeout(&self, calls_before: usize) -> Duration {
        let timeout = Duration::from_secs(3) + Duration::from_micros(100 * calls_before as u64);
        if self.is_strict { timeout / 20 } else { timeout }
    }

    /// How long a cache may take to free the entries that it has removed. Shrinking waits less here too.
    pub fn time_for_drops(&self) -> Duration {
        Duration::from_millis(if self.is_strict { 15 } else { 1500 })
    }

    /// Asked after each batch of `calls` calls.
    pub fn is_reached(&mut self, calls: u32) -> bool {
        if self.deadline.is_none() && self.pace.is_none() {
            return false;
        }
        let now = Instant::now();
        let is_behind = self.pace.as_mut().is_some_and(|pace| {
            pace.due = (pace.due + pace.per_call * calls).min(now + SLACK);
            now > pace.due
        });
        is_behind || self.deadline.is_some_and(|deadline| now > deadline)
    }

    /// Asked before each call, with the number of calls so far.
    pub(crate) fn is_reached_at(&mut self, at: usize) -> bool {
        (at + 1).is_multiple_of(CALLS_PER_CLOCK_READING as usize)
            && self.is_reached(CALLS_PER_CLOCK_READING)
    }

    /// Whether this is the limit of shrinking, which may mistake a slow answer for a hang.
    pub fn is_strict(&self) -> bool {
        self.is_strict
    }

    /// How long to wait for an answer: `timeout`, or less if a strict deadline comes first.
    pub fn patience(&self, timeout: Duration) -> Duration {
        match self.deadline.filter(|_| self.is_strict) {
            Some(deadline) => timeout.min(deadline.saturating_duration_since(Instant::now())),
            None => timeout,
        }
    }
}
