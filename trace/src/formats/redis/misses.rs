//! Infers which reads missed in Redis: a read missed if its client then writes the same key.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use grimoire_common::words::plural;
use smallvec::SmallVec;

use super::step::{Action, Step};
use crate::column::filled;
use crate::event::{Micros, SECOND};
use crate::passes::fills::LONGEST_FETCH;
use crate::rejection::ReadResult;

/// Whether fills often come out of turn (see `Misses`): on another connection, as with a pool, or
/// after other reads and writes, as when workers share a connection. A client that updates keys can
/// look like that by chance, but it follows reads of already written keys as often as reads of new
/// keys.
///
/// Returns `None` if too few new keys are written to tell, unless a write follows every read of an
/// old key.
pub(super) fn are_out_of_turn(steps: &[Step], keys: usize) -> ReadResult<Option<bool>> {
    const LEAST_KEYS: u64 = 20;
    #[derive(Clone, Copy, Default)]
    struct Key {
        is_written: bool,
        /// The client, turn and time of the key's last read, unless a write has come since.
        last_read: Option<(u32, u64, Micros)>,
    }
    #[derive(Default)]
    struct Counts {
        reads: u64,
        /// The writes that followed a read, and how many of those came within a second but out of turn.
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

/// Matches writes to the reads that they fill. A client works in turns: in each turn it reads some
/// keys, and then writes those that were missing.
#[derive(Default)]
pub(super) struct Misses {
    clients: HashMap<u32, Client, RandomState>,
    /// The reads that no write has filled yet, by client and key.
    unanswered: HashMap<(u32, u32), Reads, RandomState>,
    /// When to next drop the reads that are too old to be filled.
    next_sweep: Micros,
    /// For each connection, the key of its last read.
    last_reads: Vec<Option<u32>>,
    reads: u64,
    /// The reads that repeat the connection's previous read, as a `GET` after `EXISTS` does.
    repeated_reads: u64,
}

#[derive(Default)]
struct Client {
    turn: u64,
    /// The key of the client's last read, or `None` if the client has written since.
    last_read: Option<u32>,
}

impl Client {
    /// Notes a read, and returns whether the client has just read the same key.
    fn read(&mut self, key: u32) -> bool {
        self.turn += u64::from(self.last_read.is_none());
        self.last_read.replace(key) == Some(key)
    }
}

struct Reads {
    /// The indexes of the reads among the trace's events.
    places: SmallVec<[u32; 2]>,
    time: Micros,
    /// `None` for a key that the log has not written. Computing its value may need other keys first,
    /// so its fill may come in a later turn.
    turn: Option<u64>,
}

impl Misses {
    /// Notes the read at event index `place`. It counts as a hit unless a later write shows otherwise.
    pub(super) fn read(&mut self, step: &Step, place: Option<u32>, is_written: bool) {
        let client = self.clients.entry(step.asker).or_default();
        let is_repeat = client.read(step.key);
        let connection = step.client as usize;
        self.last_reads.resize(self.last_reads.len().max(connection + 1), None);
        let looks_again = self.last_reads[connection].replace(step.key) == Some(step.key);
        self.reads += 1;
        self.repeated_reads += u64::from(looks_again);
        let earlier = self.unanswered.remove(&(step.asker, step.key));
        if let Some(place) = place {
            // Consecutive reads of a key hit or miss together. A client that waits for a key polls it.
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

    /// A warning about repeated reads. The trials in `servers/` check the figure in it, and match its
    /// text.
    pub(super) fn note(&self) -> Option<String> {
        (self.repeated_reads >= 100 && 10 * self.repeated_reads > self.reads).then(|| format!(
            "{} repeat their client's previous read of the same key. If clients repeat a read only after a hit, or only \
             after a miss, a server with another size or TTL gets more or fewer reads than this log has. In tests of such \
             clients on real servers, the replay's hit ratio was up to 6 points off, and the error can be larger",
            plural(self.repeated_reads, "read")
        ))
    }

    /// The indexes of the reads that this write fills, and whether the log had written the value that
    /// they read.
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
