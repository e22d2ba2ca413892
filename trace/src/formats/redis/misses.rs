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

/// Whether a key that is first read is often written within a second by another connection, as it is
/// behind a pool of connections or where a worker fills the cache.
pub(super) fn are_answered_by_others(steps: &[Step], keys: usize) -> Result<bool, Rejection> {
    const LEAST_KEYS: usize = 20;
    #[derive(Clone, Copy)]
    enum Key {
        New,
        /// By these first and last clients, and last at this time.
        Read([u32; 2], Micros),
        Written,
    }
    let (mut states, mut filled_keys, mut by_others) = (filled(keys, Key::New)?, 0, 0);
    for &Step { key, client, time, action, .. } in steps {
        let Some(state) = states.get_mut(key as usize) else { continue };
        *state = match (action, *state) {
            (Action::Read, Key::New) => Key::Read([client; 2], time),
            (Action::Read, Key::Read([first, _], _)) => Key::Read([first, client], time),
            (Action::Set { .. } | Action::Edit(..), Key::Read(readers, read_at)) => {
                filled_keys += 1;
                by_others += usize::from(!readers.contains(&client) && time - read_at <= SECOND);
                Key::Written
            }
            (Action::Set { .. } | Action::Edit(..), _) => Key::Written,
            (_, same) => same,
        };
    }
    Ok(by_others >= LEAST_KEYS && 4 * by_others > filled_keys)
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
