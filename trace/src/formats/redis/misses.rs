//! Which reads the server missed, as shown by their client going on to write the key.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use grimoire_common::words::plural;
use smallvec::SmallVec;

use super::step::{Action, Step};
use crate::column::filled;
use crate::event::{Micros, SECOND};
use crate::rejection::Rejection;
use crate::settle::fills::LONGEST_FETCH;

/// Whether a miss is often answered out of its turn: by another connection, as behind a pool, or after
/// further reads and writes, as where workers share one. An updater may seem to do so by chance, but
/// then it follows the reads of keys that it has written as often as those of new keys.
///
/// `None` if too few new keys are written to tell, unless a write follows every read of an old one.
pub(super) fn are_out_of_turn(steps: &[Step], keys: usize) -> Result<Option<bool>, Rejection> {
    const LEAST_KEYS: u64 = 20;
    #[derive(Clone, Copy, Default)]
    struct Key {
        is_written: bool,
        /// Its client, turn and time, unless a write has come since.
        last_read: Option<(u32, u64, Micros)>,
    }
    #[derive(Default)]
    struct Counts {
        reads: u64,
        /// The writes that followed a read, and those of them that came at once and out of turn.
        writes: u64,
        out_of_turn: u64,
    }
    let (mut states, mut new, mut written) =
        (filled(keys, Key::default())?, Counts::default(), Counts::default());
    let mut clients = HashMap::<u32, Client, RandomState>::default();
    for &Step { key, client, time, action, .. } in steps {
        let turns = clients.entry(client).or_default();
        let Some(state) = states.get_mut(key as usize) else { continue };
        let counts = if state.is_written { &mut written } else { &mut new };
        match action {
            Action::Read | Action::Peek => {
                turns.read(key);
                (state.last_read, counts.reads) =
                    (Some((client, turns.turn, time)), counts.reads + 1)
            }
            Action::Set { .. } | Action::Edit(..) => {
                if let Some((reader, turn, read_at)) = state.last_read.take() {
                    let is_in_turn = (reader, turn) == (client, turns.turn);
                    counts.writes += 1;
                    counts.out_of_turn += u64::from(!is_in_turn && time - read_at <= SECOND);
                }
                (state.is_written, turns.last_read) = (true, None);
            }
            _ => {}
        }
    }
    let rate = |it: &Counts| it.out_of_turn as f64 / it.reads.max(1) as f64;
    // The last term is at least four standard errors.
    let is_no_chance = rate(&new) >= 1.2 * rate(&written) + 2.0 / (new.reads as f64).sqrt();
    let is_common = new.out_of_turn >= LEAST_KEYS && 50 * new.out_of_turn > new.writes;
    let all_are_answered = written.out_of_turn > 0 && written.writes == written.reads;
    Ok((new.writes >= LEAST_KEYS)
        .then_some(is_common && is_no_chance)
        .or(all_are_answered.then_some(true)))
}

/// A client works in turns: it reads some keys, and writes those that were missing.
#[derive(Default)]
pub(super) struct Misses {
    clients: HashMap<u32, Client, RandomState>,
    /// By client and key.
    unanswered: HashMap<(u32, u32), Reads, RandomState>,
    /// When those that are too old are next dropped.
    next_sweep: Micros,
    /// For each connection, the key of its last read.
    last_reads: Vec<Option<u32>>,
    reads: u64,
    /// Those that only look again, as `GET` does after `EXISTS` or after taking a lock.
    second_looks: u64,
}

#[derive(Default)]
struct Client {
    turn: u64,
    /// `None` if it has written since.
    last_read: Option<u32>,
}

impl Client {
    /// Whether it has just read the same key.
    fn read(&mut self, key: u32) -> bool {
        self.turn += u64::from(self.last_read.is_none());
        self.last_read.replace(key) == Some(key)
    }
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
        let is_repeat = client.read(step.key);
        let connection = step.client as usize;
        self.last_reads.resize(self.last_reads.len().max(connection + 1), None);
        let looks_again = self.last_reads[connection].replace(step.key) == Some(step.key);
        self.reads += 1;
        self.second_looks += u64::from(looks_again);
        let earlier = self.unanswered.remove(&(step.asker, step.key));
        if let Some(place) = place {
            // Reads in a row share their fate. A client that waits for a key asks again and again.
            let is_in_a_row = looks_again || (is_repeat && !is_written);
            let earlier = earlier.filter(|it| is_in_a_row && step.time - it.time <= SECOND);
            let mut places = earlier.map(|it| it.places).unwrap_or_default();
            places.push(place);
            let reads = Reads { places, time: step.time, turn: is_written.then_some(client.turn) };
            self.unanswered.insert((step.asker, step.key), reads);
        }
        if step.time >= self.next_sweep {
            self.unanswered.retain(|_, reads| step.time - reads.time <= LONGEST_FETCH);
            self.next_sweep = step.time + LONGEST_FETCH;
        }
    }

    /// A trial in `servers/` holds the figure.
    pub(super) fn note(&self) -> Option<String> {
        (self.second_looks >= 100 && 10 * self.second_looks > self.reads).then(|| format!(
            "{} look at a key that their client has just read. If it does so only after a hit, or only after a miss, \
             another server gets more or fewer reads. In trials of that, the replay was up to 6 points off, and it can be more",
            plural(self.second_looks, "read")
        ))
    }

    /// The places of the reads that this write answers, and whether they were of a value that the log had written.
    pub(super) fn answered_by(&mut self, step: &Step) -> (SmallVec<[u32; 2]>, bool) {
        let client = self.clients.entry(step.asker).or_default();
        client.last_read = None;
        let is_answered = |reads: &Reads| {
            step.time - reads.time <= LONGEST_FETCH
                && reads.turn.is_none_or(|turn| turn == client.turn)
        };
        let reads = self.unanswered.remove(&(step.asker, step.key));
        reads.filter(is_answered).map(|it| (it.places, it.turn.is_some())).unwrap_or_default()
    }
}
