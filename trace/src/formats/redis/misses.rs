//! Which reads the server missed, as shown by their client going on to write the key.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use smallvec::SmallVec;

use super::step::{Action, Step};
use crate::column::filled;
use crate::event::{Micros, SECOND};
use crate::rejection::Rejection;

/// A write that comes later than this does not answer a read.
const LONGEST_FETCH: Micros = 60 * SECOND;

/// Whether one connection often writes what another has just missed, as behind a pool of connections
/// or where a worker fills the cache. An updater may do so by chance, but then it follows the reads of
/// keys that it has written as often as those of new keys.
pub(super) fn are_answered_by_others(steps: &[Step], keys: usize) -> Result<bool, Rejection> {
    const LEAST_KEYS: u64 = 20;
    #[derive(Clone, Copy, Default)]
    struct Key {
        is_written: bool,
        /// Its client and time, unless a write has come since.
        last_read: Option<(u32, Micros)>,
    }
    #[derive(Default)]
    struct Counts {
        reads: u64,
        /// The writes that followed a read, and those of them that came at once from another client.
        writes: u64,
        by_others: u64,
    }
    let (mut states, mut new, mut written) =
        (filled(keys, Key::default())?, Counts::default(), Counts::default());
    for &Step { key, client, time, action, .. } in steps {
        let Some(state) = states.get_mut(key as usize) else { continue };
        let counts = if state.is_written { &mut written } else { &mut new };
        match action {
            Action::Read => {
                (state.last_read, counts.reads) = (Some((client, time)), counts.reads + 1)
            }
            Action::Set { .. } | Action::Edit(..) => {
                if let Some((reader, read_at)) = state.last_read.take() {
                    counts.writes += 1;
                    counts.by_others += u64::from(reader != client && time - read_at <= SECOND);
                }
                state.is_written = true;
            }
            _ => {}
        }
    }
    let is_no_chance = new.by_others * written.reads >= 2 * written.by_others * new.reads;
    Ok(new.by_others >= LEAST_KEYS && 4 * new.by_others > new.writes && is_no_chance)
}

/// A client works in turns: it reads some keys, and writes those that were missing.
#[derive(Default)]
pub(super) struct Misses {
    clients: HashMap<u32, Client, RandomState>,
    /// By client and key.
    unanswered: HashMap<(u32, u32), Reads, RandomState>,
    /// When those that are too old are next dropped.
    next_sweep: Micros,
}

#[derive(Default)]
struct Client {
    turn: u64,
    /// `None` if it has written since.
    last_read: Option<u32>,
}

struct Reads {
    /// Among the trace's events.
    places: SmallVec<[u32; 2]>,
    time: Micros,
    /// `None` for a key that the log has not written. Its fetch may need other keys first, and so
    /// outlast the turn.
    turn: Option<u64>,
}

impl Misses {
    /// A read at this place, which counts as a hit unless a write shows otherwise.
    pub(super) fn read(&mut self, step: &Step, place: Option<u32>, is_written: bool) {
        let client = self.clients.entry(step.asker).or_default();
        client.turn += u64::from(client.last_read.is_none());
        let is_repeat = client.last_read.replace(step.key) == Some(step.key);
        let earlier = self.unanswered.remove(&(step.asker, step.key));
        if let Some(place) = place {
            // A client that waits for a key asks for it again and again.
            let mut places = earlier
                .filter(|_| is_repeat && !is_written)
                .map(|it| it.places)
                .unwrap_or_default();
            places.push(place);
            let reads = Reads { places, time: step.time, turn: is_written.then_some(client.turn) };
            self.unanswered.insert((step.asker, step.key), reads);
        }
        if step.time >= self.next_sweep {
            self.unanswered.retain(|_, reads| step.time - reads.time <= LONGEST_FETCH);
            self.next_sweep = step.time + LONGEST_FETCH;
        }
    }

    /// The places of the reads that this write answers.
    pub(super) fn answered_by(&mut self, step: &Step) -> SmallVec<[u32; 2]> {
        let client = self.clients.entry(step.asker).or_default();
        client.last_read = None;
        let is_answered = |reads: &Reads| {
            step.time - reads.time <= LONGEST_FETCH
                && reads.turn.is_none_or(|turn| turn == client.turn)
        };
        let reads = self.unanswered.remove(&(step.asker, step.key));
        reads.filter(is_answered).map(|reads| reads.places).unwrap_or_default()
    }
}
