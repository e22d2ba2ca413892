//! Searches for the capacity to give a cache. Each answer is a replay of the whole log.

use super::Replays;
use crate::caches::Entry;
use crate::results::Served;

/// A capacity for a target is right to one part in this many, and on a long log in that many.
const PARTS: u64 = 300;
const ROUGH_PARTS: u64 = 50;
/// A cache may be left with one part in this many of its room unused.
const ROOM_PARTS: u64 = 50;
/// A cache that falls short at so many times the first guess does not reach the target.
const MOST_GROWTH: u64 = 64;

impl Replays<'_> {
    /// At the capacity that is `asked` or, if the cache then holds more, at one where it does not.
    /// `None` if there is no such capacity.
    pub fn within(&self, entry: &Entry, asked: u64) -> Result<Option<Served>, String> {
        let least = (entry.least_capacity() as u64).max(asked.min(1));
        let (mut best, mut too_large) = (None, asked.saturating_add(1));
        let (mut capacity, mut played) = (asked, 0);
        while (least..too_large).contains(&capacity) {
            let served = self.serve(entry, capacity, asked, 0)?;
            // What it holds beyond its capacity changes little with that. The margin spares a
            // long replay that fails near its end.
            let excess = served.most_held.saturating_sub(capacity);
            let margin =
                if self.is_long() { excess.max(asked / ROOM_PARTS / 4) } else { excess / 4 };
            let guess = asked.saturating_sub(excess.saturating_add(margin));
            if served.most_held > asked {
                too_large = capacity;
            } else {
                played += self.traffic.events() * served.hits.len();
                best = Some(served);
                if played > self.effort || guess <= capacity + asked / ROOM_PARTS {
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
        // A budget below the size of every value is no way to keep within the one that is asked.
        Ok(best.filter(|best| best.capacity == asked || best.most_held > 0))
    }

    /// Whether a close search would take more than the effort.
    fn is_long(&self) -> bool {
        self.traffic.events() > self.effort / 20
    }

    /// At the least capacity at which every play gets the hits that are `wanted`. Hits are taken to rise
    /// with the capacity; if they do not, the answer still gets them.
    ///
    /// For an LRU cache, the `guess` must be the least that can do. On a long log, the search ends once
    /// the cache falls short in as much memory as the `leader` takes.
    pub fn reaching(
        &self,
        entry: &Entry,
        wanted: u64,
        guess: u64,
        leader: Option<u64>,
    ) -> Result<Served, String> {
        let (least, leader) =
            (entry.least_capacity().max(1) as u64, leader.filter(|_| self.is_long()));
        let (mut short, mut enough) = (None::<Served>, None::<Served>);
        let mut capacity = guess.max(least);
        loop {
            let served = self.serve(entry, capacity, u64::MAX, wanted)?;
            let memory = served.memory_bytes.unwrap_or(1).max(1) as f64;
            let is_beaten = leader.is_some_and(|leader| memory >= leader as f64);
            if served.falls_short && (is_beaten || capacity / MOST_GROWTH >= guess.max(least)) {
                return Ok(enough.unwrap_or(served));
            } else if !served.falls_short && short.is_none() && entry.is_lru() {
                return Ok(served);
            }
            let side = if served.falls_short { &mut short } else { &mut enough };
            *side = Some(served);

            let low = short.as_ref().map_or(least - 1, |short| short.capacity);
            let edge = match (&short, &enough) {
                (Some(short), Some(enough)) if self.is_long() => {
                    edge_between(short, enough, wanted)
                }
                (_, Some(enough)) => low.midpoint(enough.capacity),
                (_, None) => capacity.saturating_mul(2),
            };
            let high = enough.as_ref().map_or(u64::MAX, |enough| enough.capacity);
            let is_near = |other: u64, parts: u64| high - other <= (high / parts).max(1);
            if is_near(low, PARTS) || is_near(edge, ROUGH_PARTS) && self.is_long() {
                return Ok(enough.or(short).expect("one was played"));
            }
            // A little above, so that a good guess is not wasted by falling just short.
            let aim = if self.is_long() { edge + edge / ROUGH_PARTS / 2 } else { edge };
            let as_the_leader =
                leader.map(|it| (1.01 * capacity as f64 * it as f64 / memory) as u64);
            capacity = as_the_leader.into_iter().fold(aim, u64::min).clamp(low + 1, high - 1);
        }
    }
}

/// Hits rise about as the logarithm of the capacity does. Where they do not, the share is kept from the
/// lower end, so that the two still close in.
fn edge_between(short: &Served, enough: &Served, wanted: u64) -> u64 {
    let share =
        (wanted - short.fewest_hits()) as f64 / (enough.fewest_hits() - short.fewest_hits()) as f64;
    let factor = (enough.capacity as f64 / short.capacity as f64).powf(share.max(0.1));
    ((short.capacity as f64 * factor) as u64).min(enough.capacity)
}
