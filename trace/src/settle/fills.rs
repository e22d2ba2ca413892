//! Fills: the writes with which a client answers a miss of the real cache.
//!
//! A cache of another size, or with another time to live, misses at other times. So a fill is no write
//! of its own. It tells the size and time to live with which the replay stores the key where it misses.

use grimoire_common::words::plural;

use crate::column::{Column, filled};
use crate::event::{Event, FOREVER, MILLISECOND, Micros, Op, Outcome, Renewal, SECOND};
use crate::events::{Events, UNSTATED};
use crate::options::Options;
use crate::rejection::{Rejection, Taken};
use crate::sink::Origin;

/// A write that comes later than this does not answer a read.
pub(crate) const LONGEST_FETCH: Micros = 60 * SECOND;

/// Whether an entry with this time to live may as well be stored so much earlier.
fn is_negligible(delay: Micros, ttl: Micros) -> bool {
    delay <= (ttl / 100).clamp(10 * MILLISECOND, SECOND)
}

/// What has become of a key's latest misses. All but the count are places of events.
#[derive(Clone, Copy, Default)]
struct Fetch {
    /// Those that no write has answered. In a stampede, several clients miss and each one writes.
    misses: u32,
    /// The last miss and, once that is answered, the event that stores the key.
    place: u32,
    is_answered: bool,
    /// A client deletes a list before it fills it.
    delete: Option<u32>,
}

pub(crate) struct Fills<'a> {
    pub(crate) events: &'a mut Events,
    pub(crate) lacks_size: &'a mut Column<bool>,
    pub(crate) is_kept: &'a mut [bool],
    pub(crate) origin: Origin,
}

impl Fills<'_> {
    /// Gives a note, if there are any fills.
    pub(crate) fn settle(
        &mut self,
        keys: usize,
        options: &Options,
    ) -> Result<Option<String>, Rejection> {
        let Events { ops, powers, charges, .. } = &*self.events;
        let can_fold = !ops.is_all_usual() && powers.is_all_usual() && charges.is_all_usual();
        let may_be_answered = self.events.fills.clone();
        if self.origin == Origin::KeyValueServer {
            self.find_unseen(keys)?;
        }
        let (mut fetches, mut fills) = (filled(keys * usize::from(can_fold), Fetch::default())?, 0);
        let asked = options.ttl.map_or(FOREVER, |ttl| ttl.as_micros() as Micros);
        for at in (0..self.events.len()).take_while(|_| can_fold) {
            let event = self.events.get(at);
            let fetch = &mut fetches[event.key as usize];
            let (place, delay) = (fetch.place as usize, self.delay(fetch.place, at));
            let (own, stored) = (stated(event), stated(self.events.get(place)));
            let is_quick =
                |delay| is_negligible(delay, own.or(stored).unwrap_or(FOREVER).min(asked));
            let is_open = !fetch.is_answered && fetch.misses > 0 && delay <= LONGEST_FETCH;
            match event.op {
                Op::Read
                    if matches!(event.outcome, Outcome::Miss | Outcome::Expired)
                        && may_be_answered.get(at) =>
                {
                    let misses = if is_open { fetch.misses + 1 } else { 1 };
                    *fetch = Fetch { misses, place: at as u32, ..Fetch::default() };
                }
                Op::Read if fetch.is_answered => {}
                Op::Delete if is_open => fetch.delete = Some(at as u32),
                Op::Expire | Op::Replace if is_open => {}
                Op::Write | Op::Add if is_open => {
                    if let Some(delete) = fetch.delete.filter(|&it| is_quick(self.delay(it, at))) {
                        self.is_kept[delete as usize] = false;
                    }
                    // After a slow fetch, the entry lives from the time of the write.
                    self.events.fills.set(place..place + 1, is_quick(delay))?;
                    if is_quick(delay) {
                        let lives_on = (self.origin == Origin::KeyValueServer).then_some(FOREVER);
                        self.fold(at, place, own.or(lives_on))?;
                    } else {
                        self.events.ops.set(at..at + 1, Op::Add)?;
                        fetch.place = at as u32;
                    }
                    (fetch.misses, fetch.is_answered, fills) = (fetch.misses - 1, true, fills + 1);
                }
                // The further parts of a value, and its time to live, may come in commands of their own.
                Op::Write
                    if fetch.is_answered && event.renewal == Renewal::Never && is_quick(delay) =>
                {
                    self.fold(at, place, None)?;
                }
                Op::Expire if fetch.is_answered && stored.is_none() && is_quick(delay) => {
                    self.fold(at, place, own.map(|ttl| event.renewal.choose(FOREVER, ttl)))?;
                }
                Op::Write | Op::Add if fetch.misses > 0 && delay <= SECOND && own == stored => {
                    (fetch.misses, self.is_kept[at], fills) = (fetch.misses - 1, false, fills + 1);
                }
                _ => *fetch = Fetch::default(),
            }
        }
        let note = "of the real cache, so the replay stores those keys only where it misses too";
        Ok((fills > 0).then(|| format!("{} answered a miss {note}", plural(fills, "write"))))
    }

    /// A key-value server stores nothing by itself, and a key may not exist. Where it hit, its client
    /// would have answered a miss. So did one whose miss is followed by a hit.
    fn find_unseen(&mut self, keys: usize) -> Taken {
        let (events, mut hits_next) = (&mut *self.events, filled(keys, false)?);
        for at in (0..events.len()).rev() {
            let (is_read, key) = (events.ops.get(at) == Op::Read, events.keys[at] as usize);
            let is_hit = is_read && events.outcomes.get(at) == Outcome::Hit;
            let is_filled = std::mem::replace(&mut hits_next[key], is_hit);
            events.fills.set(at..at + 1, !is_read || is_hit || is_filled)?;
        }
        Ok(())
    }

    /// Without times, an event counts as a millisecond.
    fn delay(&self, from: u32, to: usize) -> Micros {
        let time = |at: usize| match &self.events.clock {
            Some(clock) => clock.times.get(at),
            None => at as Micros * MILLISECOND,
        };
        time(to).saturating_sub(time(from as usize))
    }

    /// The event at `place` takes over the size of the one that goes, and any new time to live.
    fn fold(&mut self, from: usize, place: usize, ttl: Option<Micros>) -> Taken {
        let (Events { sizes, clock, .. }, place) = (&mut *self.events, place..place + 1);
        if let Some(sizes) = sizes.as_mut().filter(|_| !self.lacks_size.get(from)) {
            sizes.set(place.clone(), sizes.get(from))?;
            self.lacks_size.set(place.clone(), false)?;
        }
        self.is_kept[from] = false;
        clock.as_mut().zip(ttl).map_or(Ok(()), |(clock, ttl)| clock.ttls.set(place, ttl))
    }
}

/// The time to live that its line gives, if that ends.
fn stated(event: Event) -> Option<Micros> {
    event.ttl.filter(|&ttl| ttl < UNSTATED)
}
