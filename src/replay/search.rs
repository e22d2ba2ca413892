//! Searches for the capacity to give a cache. Each answer is a replay of the whole log.

use super::replays::{Outcome, Replays};
use crate::caches::Entry;
use crate::results::Served;

/// A capacity for a target is right to one part in this many, and on a long log in that many.
const PARTS: u64 = 300;
const ROUGH_PARTS: u64 = 50;
/// A cache may be left with one part in this many of its room unused.
const ROOM_PARTS: u64 = 50;
/// A cache that must hold less than one part in this many, to keep within its capacity, is left out.
const LEAST_SHARE: u64 = 10;
/// A cache that falls short at so many times the first guess does not reach the target.
const MOST_GROWTH: u64 = 64;

impl Replays<'_> {
    /// At the capacity that is `asked` or, if the cache then holds more, at one where it does not.
    /// `None` if there is no such capacity.
    pub fn within(&self, entry: &Entry, asked: u64) -> Outcome<Option<Served>> {
        let least = (entry.least_capacity() as u64).max(asked.min(1));
        let (mut best, mut too_large) = (None, asked.saturating_add(1));
        // A margin spares a long replay that would fail near its end.
        let least_margin = if self.is_long() { asked / ROOM_PARTS / 4 } else { 0 };
        let (mut capacity, mut played) = (asked - u64::from(entry.evicts_late) * least_margin, 0);
        while capacity >= least && (capacity < too_large || capacity == u64::MAX) {
            let served = self.serve(entry, capacity, asked, 0)?;
            // What it holds beyond its capacity changes little with that.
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

    /// Whether a close search would take more than the effort.
    fn is_long(&self) -> bool {
        self.traffic.events() > self.effort / 20
    }

    /// At the least capacity at which every play gets the hits that are `wanted`. Hits are taken to rise
    /// with the capacity; if they do not, the answer still gets them.
    ///
    /// For an LRU cache, the `guess` must be the least that can do. On a long log, the search ends once
    /// the cache falls short in the `leader`'s bytes of memory.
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
            let edge = before.replace(tried).map(|before| edge_on_a_line(before, tried, wanted));
            let edge = edge.filter(|edge| self.is_long() && (short..=high).contains(edge));
            let is_near = |other: u64, parts: u64| high - other <= (high / parts).max(1);
            let is_done = is_near(short, PARTS) || edge.is_some_and(|it| is_near(it, ROUGH_PARTS));
            if let Some(enough) = enough.take_if(|_| is_done) {
                return Ok(enough);
            }
            let halfway = short.midpoint(high).min(capacity.saturating_mul(2));
            // A little above, so that a good guess is not wasted by falling just short.
            let aim = edge.map_or(halfway, |edge| edge + edge / ROUGH_PARTS / 2);
            let as_the_leader = (1.01 * capacity as f64 / share_of_leader) as u64;
            capacity = aim.min(as_the_leader).min(high - 1).max(short.saturating_add(1));
        }
    }
}

/// Through two capacities with their hits, which rise about as the logarithm of the capacity does.
fn edge_on_a_line((before, then): (f64, f64), (last, now): (f64, f64), wanted: u64) -> u64 {
    let factor = (last / before).powf((wanted as f64 - now) / (now - then));
    (last * factor.clamp(0.25, 4.0)) as u64
}
