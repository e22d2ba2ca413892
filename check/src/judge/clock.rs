//! The time at which a call happened, by the test clock or the real clock, for checking expiry.

use std::time::{Duration, Instant};

/// A call took effect at some instant in this interval. The times count from the start of the script.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub(crate) earliest: Duration,
    pub(crate) latest: Duration,
}

impl Span {
    /// Only a test clock gives the exact instant.
    pub(crate) fn is_exact(self) -> bool {
        self.earliest == self.latest
    }

    /// Whether `lifetime` has passed between some instant of `self` and some instant of `now`.
    pub(crate) fn may_have_expired(self, lifetime: Duration, now: Self) -> bool {
        now.latest >= self.earliest.saturating_add(lifetime)
    }

    /// Whether more than `lifetime` has passed, whichever the two instants are.
    pub(crate) fn has_expired(self, lifetime: Duration, now: Self) -> bool {
        now.earliest > self.latest.saturating_add(lifetime)
    }
}

pub(crate) enum Clock {
    /// The time so far. Only a wait moves this clock.
    Test(Duration),
    Real {
        start: Instant,
        /// Every call that is still unanswered was made after this time.
        sent: Duration,
        /// How far the cache's own clock reading may be off.
        grain: Duration,
    },
}

impl Clock {
    /// Many caches count whole milliseconds, and some read a counter that runs a little fast or slow.
    pub(crate) fn real(lifetime: Duration) -> Self {
        let grain = Duration::from_millis(1) + lifetime / 100;
        Self::Real { start: Instant::now(), sent: Duration::ZERO, grain }
    }

    /// Notes that every later call is made after this moment.
    pub(crate) fn mark(&mut self) {
        if let Self::Real { start, sent, .. } = self {
            *sent = start.elapsed();
        }
    }

    /// The interval of the call that has just been answered.
    pub(crate) fn span(&self) -> Span {
        match *self {
            Self::Test(now) => Span { earliest: now, latest: now },
            Self::Real { start, sent, grain } => {
                Span { earliest: sent, latest: start.elapsed().saturating_add(grain) }
            }
        }
    }
}
