//! Finds the fills in a log. A fill is the write that a client makes after a miss, to cache what it
//! fetched.
//!
//! A cache with another size or TTL misses at other times, so a fill is not replayed as a write. It
//! only supplies the size and TTL with which the replay inserts the key on its own misses.

use grimoire_common::words::plural;

use crate::column::{Column, extend, filled};
use crate::event::{Event, FOREVER, MILLISECOND, Micros, Op, Outcome, Renewal, SECOND};
use crate::events::{Events, UNSTATED};
use crate::numbering::Numbering;
use crate::options::{Options, Server};
use crate::rejection::ReadResult;
use crate::sink::Origin;

/// A write that comes more than this long after a miss is not a fill.
pub(crate) const LONGEST_FETCH: Micros = 60 * SECOND;
/// A key pattern counts as rewritten after hits only if that happens at least this many times.
const LEAST_WRITTEN_HITS: u64 = 20;

/// Whether the delay is so short, relative to the TTL, that the entry can be inserted at the miss.
fn is_negligible(delay: Micros, ttl: Micros) -> bool {
    delay <= (ttl / 100).clamp(10 * MILLISECOND, SECOND)
}

/// The state of a key's latest misses. Every field but `misses` is the index of an event.
#[derive(Clone, Copy, Default)]
struct Fetch {
    /// The misses that no write has filled yet. In a stampede, several clients miss and each one writes.
    misses: u32,
    /// The last miss. Once that miss is filled, the event that inserts the key.
    place: u32,
    /// The last fill.
    answer: Option<u32>,
    /// A delete between the miss and the fill. Clients often delete a list before they refill it.
    delete: Option<u32>,
}

pub(crate) struct Fills<'a> {
    pub(crate) events: &'a mut Events,
    pub(crate) lacks_size: &'a mut Column<bool>,
    pub(crate) is_kept: &'a mut [bool],
    pub(crate) origin: Origin,
}

impl Fills<'_> {
    /// Merges each fill into the read that missed. Returns a note for the user if there were any fills.
    pub(crate) fn apply(
        &mut self,
        numbering: &Numbering,
        server: Server,
        options: &Options,
    ) -> ReadResult<Option<String>> {
        let Events { ops, powers, charges, .. } = &*self.events;
        let can_fold = !ops.is_all_default() && powers.is_all_default() && charges.is_all_default();
        let (keys, may_be_answered) = (numbering.len(), self.events.fills.clone());
        // Redis's log shows no outcomes, so its reader has already decided this, in `redis/updates.rs`.
        let are_always_written = match can_fold && server != Server::Redis {
            true => self.are_always_written(numbering)?,
            false => Vec::new(),
        };
        if self.origin == Origin::KeyValueServer {
            self.find_unseen(numbering)?;
        }
        let (mut fetches, mut fills) = (filled(keys * usize::from(can_fold), Fetch::default())?, 0);
        // If a write's TTL is set by a later `EXPIRE`, guess that it equals the last TTL set that way.
        let (mut slow_fills, mut likely) = (0, FOREVER);
        let asked = options.ttl.map_or(FOREVER, |ttl| ttl.as_micros() as Micros);
        for at in (0..self.events.len()).take_while(|_| can_fold) {
            let event = self.events.get(at);
            let fetch = &mut fetches[event.key as usize];
            let (place, delay) = (fetch.place as usize, self.delay(fetch.place, at));
            let (own, stored) = (stated(event), stated(self.events.get(place)));
            let ttl = own.or(stored).unwrap_or(likely).min(asked);
            let is_quick = |delay| is_negligible(delay, ttl);
            let is_open = fetch.answer.is_none() && fetch.misses > 0 && delay <= LONGEST_FETCH;
            let goes_on = fetch.answer.is_some_and(|answer| is_quick(self.delay(answer, at)));
            match event.op {
                Op::Read
                    if matches!(event.outcome, Outcome::Miss | Outcome::Expired)
                        && may_be_answered.get(at)
                        && are_always_written.get(event.key as usize) != Some(&true) =>
                {
                    let misses = if is_open { fetch.misses + 1 } else { 1 };
                    *fetch = Fetch { misses, place: at as u32, ..Fetch::default() };
                }
                Op::Read if fetch.answer.is_some() => {}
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
                        slow_fills += u64::from(delay > ttl / 20);
                    }
                    (fetch.misses, fetch.answer, fills) =
                        (fetch.misses - 1, Some(at as u32), fills + 1);
                }
                // Further parts of the value, and its TTL, may follow in separate commands.
                Op::Write if goes_on && event.renewal == Renewal::Never => {
                    self.fold(at, place, None)?
                }
                Op::Expire if goes_on && (stored.is_none() || own == stored) => {
                    likely = own.unwrap_or(likely);
                    self.fold(
                        at,
                        place,
                        own.filter(|_| stored.is_none())
                            .map(|ttl| event.renewal.choose(FOREVER, ttl)),
                    )?;
                }
                Op::Write | Op::Add
                    if fetch.misses > 0
                        && delay <= SECOND
                        && own.is_none_or(|it| Some(it) == stored) =>
                {
                    (fetch.misses, fetch.answer, fills) =
                        (fetch.misses - 1, Some(at as u32), fills + 1);
                    self.is_kept[at] = false;
                }
                _ => *fetch = Fetch::default(),
            }
        }
        let note = "filled a key after a miss in the real cache. The replay skips such writes, \
                    and inserts the key whenever it misses itself";
        let of_slow = ". In this log, fetching a value takes a large part of the TTL. The replay refills \
                       a missed key with no delay, so its hit ratio can be several points too high";
        let of_slow = if 2 * slow_fills > fills { of_slow } else { "" };
        Ok((fills > 0).then(|| format!("{} {note}{of_slow}", plural(fills, "write"))))
    }

    /// Decides which reads in a key-value server's log insert their key if the replay misses. The
    /// server inserts nothing by itself, and a key may not exist. A read inserts if it hit in the
    /// real cache, or if the key's next read did, since either shows that the value exists.
    ///
    /// If clients read the keys of a pattern twice even after a miss, as with `GET` and then `TTL`,
    /// the reads count as one lookup, and only the last read inserts.
    fn find_unseen(&mut self, numbering: &Numbering) -> ReadResult {
        let keys = numbering.len();
        let (mut next_reads, mut counts) = (filled(keys, None)?, filled(keys, [0; 2])?);
        let mut repeated = Vec::new();
        for at in (0..self.events.len()).rev() {
            let event = self.events.get(at);
            let is_read = event.op == Op::Read;
            let next = &mut next_reads[event.key as usize];
            let next = std::mem::replace(next, is_read.then_some(at as u32)).map(|it| it as usize);
            let is_hit = |at| self.events.outcomes.get(at) == Outcome::Hit;
            let is_repeat = |next| {
                // With a connection pool, a `TTL` or `EXISTS` may arrive on another connection.
                (self.events.repeats.get(next) || (event.is_use && !self.events.uses.get(next)))
                    && is_negligible(self.delay(at as u32, next), 0)
            };
            let (is_miss, is_repeated) =
                (is_read && !is_hit(at), is_read && next.is_some_and(is_repeat));
            let [misses, repeated_misses] = &mut counts[event.key as usize];
            *misses += u32::from(is_miss);
            *repeated_misses += u32::from(is_miss && is_repeated);
            let fills = !is_miss || next.is_some_and(is_hit);
            self.events.fills.set(at..at + 1, fills)?;
            if is_repeated && !is_miss {
                let len = repeated.len();
                extend(&mut repeated, len + 1, at as u32)?;
            }
        }
        let is_habit = |[misses, repeated]: [u64; 2]| 10 * repeated >= misses;
        // Most logs repeat no miss, and need no patterns.
        if counts.iter().any(|it| it[1] > 0) || counts.iter().all(|it| it[0] == 0) {
            let are_one_lookup = numbering.patterns().judge(counts, is_habit);
            let Events { keys, fills, .. } = &mut *self.events;
            let places = repeated.into_iter().map(|at| at as usize);
            for at in places.filter(|&at| are_one_lookup[keys[at] as usize]) {
                fills.set(at..at + 1, false)?;
            }
        }
        Ok(())
    }

    /// For each key, whether most hits on keys of its pattern are followed by a write, as with
    /// sessions. Such a write is not a fill, because the client makes it after a hit too.
    fn are_always_written(&self, numbering: &Numbering) -> ReadResult<Vec<bool>> {
        let (events, keys) = (&*self.events, numbering.len());
        let (mut last_hits, mut counts) = (filled(keys, None)?, filled(keys, [0; 2])?);
        for (at, &key) in events.keys.iter().enumerate() {
            let is_hit = events.outcomes.get(at) == Outcome::Hit;
            let last_hit =
                std::mem::replace(&mut last_hits[key as usize], is_hit.then_some(at as u32));
            let is_written = matches!(events.ops.get(at), Op::Write | Op::Replace)
                && last_hit.is_some_and(|hit| self.delay(hit, at) <= SECOND)
                && events.get(at).renewal == Renewal::Always;
            let [hits, written] = &mut counts[key as usize];
            (*hits, *written) = (*hits + u32::from(is_hit), *written + u32::from(is_written));
        }
        let is_habit =
            |[hits, written]: [u64; 2]| written >= LEAST_WRITTEN_HITS && 2 * written > hits;
        let is_any = counts.iter().any(|it| it[1] > 0);
        Ok(if is_any { numbering.patterns().judge(counts, is_habit) } else { Vec::new() })
    }

    /// The time between two events. Without timestamps, events count as a millisecond apart.
    fn delay(&self, from: u32, to: usize) -> Micros {
        let time = |at: usize| match &self.events.clock {
            Some(clock) => clock.times.get(at),
            None => at as Micros * MILLISECOND,
        };
        time(to).saturating_sub(time(from as usize))
    }

    /// Drops the event at `from`, and moves its size, and the `ttl` if given, to the event at `place`.
    fn fold(&mut self, from: usize, place: usize, ttl: Option<Micros>) -> ReadResult {
        let (Events { sizes, clock, .. }, place) = (&mut *self.events, place..place + 1);
        if let Some(sizes) = sizes.as_mut().filter(|_| !self.lacks_size.get(from)) {
            sizes.set(place.clone(), sizes.get(from))?;
            self.lacks_size.set(place.clone(), false)?;
        }
        self.is_kept[from] = false;
        clock.as_mut().zip(ttl).map_or(Ok(()), |(clock, ttl)| clock.ttls.set(place, ttl))
    }
}

/// The TTL that the event's line states, if it is finite.
fn stated(event: Event) -> Option<Micros> {
    event.ttl.filter(|&ttl| ttl < UNSTATED)
}
