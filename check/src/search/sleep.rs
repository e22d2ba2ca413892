//! Decides how much of a check's time goes to scripts that sleep until entries expire.

use std::time::{Duration, Instant};

use crate::models::model::Model;
use crate::script::Verbs;

/// However few calls a plan has, it sleeps for at least this many TTLs, and at least `LEAST`.
const LEAST_LIFETIMES: u32 = 30;
const LEAST: Duration = Duration::from_millis(200);
/// A plan that is not given a time sleeps no longer than this.
const MOST: Duration = Duration::from_secs(20);

pub(crate) struct Sleep {
    start: Instant,
    /// If the cache's entries expire by the real clock.
    lifetime: Option<Duration>,
    least: Duration,
    most: Duration,
    pub(crate) taken: Duration,
}

impl Sleep {
    /// It is never due for a cache that has a test clock, or nothing to wait for.
    pub(crate) fn new(model: &Model, verbs: &Verbs, has_a_time: bool) -> Self {
        let lifetime = model.promises.lifetime().filter(|_| model.sleeps(verbs));
        let most = if has_a_time { Duration::MAX } else { MOST };
        let bounds = lifetime.map(|it| ((it * LEAST_LIFETIMES).clamp(LEAST, MOST), most));
        let (least, most) = bounds.unwrap_or_default();
        Self { start: Instant::now(), lifetime, least, most, taken: Duration::ZERO }
    }

    pub(crate) fn has_outlasted_a_lifetime(&self, start: Instant) -> bool {
        self.lifetime.is_some_and(|lifetime| start.elapsed() > lifetime / 2)
    }

    /// Sleeping gets half of the time while there are other scripts to run.
    pub(crate) fn is_due(&self, is_all_that_is_left: bool) -> bool {
        if is_all_that_is_left {
            self.taken < self.least
        } else {
            self.taken < self.most && 2 * self.taken < self.start.elapsed()
        }
    }
}
