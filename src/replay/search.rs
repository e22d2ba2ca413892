//! Searches for the capacity to configure a cache with, either to keep it within a limit or to reach a
//! target hit ratio. Each step of a search replays the whole log.

use super::replays::{Outcome, Replays};
use crate::caches::Entry;
use crate::results::Served;

/// The capacity for a target is found to one part in `PARTS`, or on a long log to one in `ROUGH_PARTS`.
const PARTS: u64 = 300;
const ROUGH_PARTS: u64 = 50;
/// The search may leave one part in this many of the allowed capacity unused.
const ROOM_PARTS: u64 = 50;
/// A cache is left out if it stays within the limit only by holding less than one part in this many of it.
const LEAST_SHARE: u64 = 10;
/// The search gives up on a cache that misses the target at this many times the first guess.
const MOST_GROWTH: u64 = 64;

impl Replays<'_> {
    /// Replays the cache at the `asked` capacity. If the cache then holds more than that, searches for a
    /// lower setting at which it does not. `None` if there is no such setting.
    pub fn within(&self, entry: &Entry, asked: u64) -> Outcome<Option<Served>> {
        let least = (entry.least_capacity() as u64).max(asked.min(1));
        let (mut best, mut too_large) = (None, asked.saturating_add(1));
        // Starting a little lower avoids a long replay that would overshoot near its end.
        let least_margin = if self.is_long() { asked / ROOM_PARTS / 4 } else { 0 };
        let (mut capacity, mut played) = (asked - u64::from(entry.evicts_late) * least_margin, 0);
        while capacity >= least && (capacity < too_large || capacity == u64::MAX) {
            let served = self.serve(entry, capacity, asked, 0)?;
            // The amount by which a cache overshoots depends little on its capacity.
            let excess = served.most_held.saturating_sub(capacity);
            let margin = if self.is_long() { excess.max(least_margin) } else { excess / 4 };
            let guess = asked.saturating_sub(excess.saturating_add(margin));
            if served.most_held > asked {
                too_large = capacity;
            } else {
                played += self.traffic.events() * self.plays;
                best = Some(served);
                if played > self.effort || guess.saturating_sub(capacity) <= asked / ROOM_PARTS {
                    break;
                }
            }
            let fits = best.as_ref().map_or(least - 1, |best| best.capacity);
            if best.is_some() && too_large - fits <= (asked / ROOM_PARTS).max(1) {
                break;
            }
            capacity =
                if fits < guess && guess < too_large { guess } else { fits.midpoint(too_large) };
        }
        Ok(best.filter(|best| {
            best.capacity >= asked - least_margin || best.most_held > asked / LEAST_SHARE
        }))
    }

    /// Whether the log is so long that a precise search would exceed the effort.
    fn is_long(&self) -> bool {
        self.traffic.events() > self.effort / 20
    }

    /// Finds the smallest capacity at which every replay gets the `wanted` hits. The search assumes that
    /// hits rise with the capacity. If they do not, the result still gets those hits, but may not be the
    /// smallest.
    ///
    /// For an LRU cache, `guess` must be a lower bound. On a long log, the search ends once the cache
    /// misses the target while using `leader` bytes, the memory of the best cache so far.
    pub fn reaching(&self, entry: &Entry, wanted: u64, guess: u64, leader: u64) -> Outcome<Served> {
        let least = entry.least_capacity().max(1) as u64;
        let leader = if self.is_long() { leader as f64 } else { f64::INFINITY };
        let (mut short, mut enough) = (least - 1, None::<Served>);
        let (mut capacity, mut before) = (guess.max(least), None);
        loop {
            let served = self.serve(entry, capacity, u64::MAX, wanted)?;
            let share_of_leader = served.memory_bytes.unwrap_or(1) as f64 / leader;
            let tried = (capacity as f64, served.fewest_hits() as f64);
            match served.falls_short {
                true if share_of_leader >= 1.0 || capacity / MOST_GROWTH >= guess.max(least) => {
                    return Ok(enough.unwrap_or(served));
                }
                true => short = capacity,
                false if entry.is_lru() && before.is_none() => return Ok(served),
                false => enough = Some(served),
            }
            let high = enough.as_ref().map_or(u64::MAX, |enough| enough.capacity);
            let estimate = before.replace(tried).map(|before| interpolate(before, tried, wanted));
            let estimate =
                estimate.filter(|estimate| self.is_long() && (short..=high).contains(estimate));
            let is_near = |other: u64, parts: u64| high - other <= (high / parts).max(1);
            let is_done =
                is_near(short, PARTS) || estimate.is_some_and(|it| is_near(it, ROUGH_PARTS));
            if let Some(enough) = enough.take_if(|_| is_done) {
                return Ok(enough);
            }
            let halfway = short.midpoint(high).min(capacity.saturating_mul(2));
            // Aim a little above the estimate, so that a good estimate is not wasted by falling just short.
            let aim = estimate.map_or(halfway, |estimate| estimate + estimate / ROUGH_PARTS / 2);
            let as_the_leader = (1.01 * capacity as f64 / share_of_leader) as u64;
            capacity = aim.min(as_the_leader).min(high - 1).max(short.saturating_add(1));
        }
    }
}

/// Estimates the capacity that gets the `wanted` hits from two (capacity, hits) points. It assumes that
/// hits rise with the logarithm of the capacity.
fn interpolate((before, then): (f64, f64), (last, now): (f64, f64), wanted: u64) -> u64 {
    let factor = (last / before).powf((wanted as f64 - now) / (now - then));
    (last * factor.clamp(0.25, 4.0)) as u64
}
