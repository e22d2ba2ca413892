//! A model of the Redis server's contents. It runs the logged commands in order, and emits their events.

use std::collections::{BTreeMap, BTreeSet};

use super::misses::Misses;
use super::step::{Action, Edit, End, Kind, Step};
use super::updates::Updates;
use super::value::Value;
use crate::column::{ensure_room, extend, filled};
use crate::event::{Event, FOREVER, Micros, Op, Outcome, Renewal};
use crate::numbering::Key;
use crate::options::{Options, Server, Unwritten};
use crate::rejection::ReadResult;
use crate::sink::Sink;
use crate::tally::Tally;

/// The log does not show evictions, so a key that is `Held` here may be gone from the real server.
#[derive(Clone, Default)]
enum State {
    /// The key may have existed before the recording began.
    #[default]
    Unknown,
    Absent,
    Held(Entry),
}

#[derive(Clone)]
struct Entry {
    /// `None` for a value from before the recording, until the log writes a part of it.
    value: Option<Value>,
    /// Whether the log has shown all of the value.
    is_whole: bool,
    deadline: Micros,
}

impl Entry {
    const FROM_BEFORE: Self = Self { value: None, is_whole: false, deadline: FOREVER };
    const NEW: Self = Self { is_whole: true, ..Self::FROM_BEFORE };

    /// When the entry expires. A hash also expires when its last field does.
    fn end(&self) -> Micros {
        let of_fields = self.value.as_ref().filter(|_| self.is_whole).map(Value::deadline);
        self.deadline.min(of_fields.unwrap_or(FOREVER))
    }
}

pub(super) struct Keyspace<'a> {
    states: Vec<State>,
    /// Whether the log writes each key anywhere.
    is_written: Vec<bool>,
    unwritten: Option<Unwritten>,
    /// The patterns of the keys that are read although the log does not show whether they exist.
    in_doubt: Tally,
    /// For each database, the keys that commands have used since it was last flushed.
    named: BTreeMap<u32, Vec<u32>>,
    is_named: Vec<bool>,
    flushed: BTreeSet<u32>,
    are_all_flushed: bool,
    misses: Misses,
    updates: Updates,
    counts_bookkeeping: bool,
    /// For each connection, the key of its last command if that was a read.
    just_read: Vec<Option<u32>>,
    /// For each client, one step for each key of its pending blocking pop.
    waiting: BTreeMap<u32, Vec<Step>>,
    sink: &'a mut dyn Sink,
}

/// Runs the steps, which must be in timestamp order, and passes their events to the sink.
pub(super) fn run(steps: &[Step], options: &Options, sink: &mut dyn Sink) -> ReadResult {
    let keys = sink.numbering().len();
    ensure_room(keys * size_of::<State>())?;
    let mut keyspace = Keyspace {
        states: vec![State::Unknown; keys],
        is_written: written_keys(steps, keys)?,
        unwritten: options.unwritten,
        in_doubt: Tally::default(),
        named: BTreeMap::new(),
        is_named: filled(keys, false)?,
        flushed: BTreeSet::new(),
        are_all_flushed: false,
        misses: Misses::default(),
        updates: Updates::new(keys)?,
        counts_bookkeeping: options.server.is_none_or(|server| server == Server::Redis),
        just_read: Vec::new(),
        waiting: BTreeMap::new(),
        sink,
    };
    for command in steps.split_inclusive(|step| !step.continues) {
        keyspace.end_wait(&command[0])?;
        let Step { client, key, action, .. } = command[0];
        extend(&mut keyspace.just_read, client as usize + 1, None)?;
        keyspace.command(command)?;
        keyspace.just_read[client as usize] =
            matches!(action, Action::Read | Action::Peek).then_some(key);
    }
    let Keyspace { in_doubt, updates, misses, sink, .. } = keyspace;
    sink.meta().notes.extend(misses.note());
    updates.finish(sink)?;
    sink.meta().keys_in_doubt = (in_doubt.total() > 0).then(|| in_doubt.summary());
    Ok(())
}

fn written_keys(steps: &[Step], keys: usize) -> ReadResult<Vec<bool>> {
    let mut is_written = filled(keys, false)?;
    for &Step { key, action, .. } in steps {
        match action {
            Action::Set { op, .. } => is_written[key as usize] |= op != Op::Replace,
            Action::Edit(_, edit) => is_written[key as usize] |= edit.creates_key(),
            Action::Rename { to, .. } | Action::Move { to, .. } => {
                is_written[to as usize] |= is_written[key as usize];
            }
            _ => {}
        }
    }
    Ok(is_written)
}

impl Keyspace<'_> {
    /// Runs the steps that one command performs on one key.
    fn command(&mut self, steps: &[Step]) -> ReadResult {
        let step = &steps[0];
        if let Action::Flush { all_databases } = step.action {
            return self.flush(step, all_databases);
        }
        self.visit(step);
        match step.action {
            Action::Read | Action::Peek | Action::ReadOld => {
                self.read(step)?;
                // The rest of a command, after its read, applies only to a value of the right type.
                let kind = self.value(step.key).map_or(Kind::String, |value| value.kind);
                match steps.get(1).map(|next| next.action) {
                    Some(next) if kind == Kind::String || matches!(next, Action::Edit(..)) => {
                        self.command(&steps[1..])
                    }
                    _ => Ok(()),
                }
            }
            Action::If { id, is_equal } => match self.value(step.key) {
                Some(value) if value.kind != Kind::String => self.refused(),
                Some(value) if value.id.zip(id).is_some_and(|(a, b)| (a == b) != is_equal) => {
                    self.refused()
                }
                _ => self.command(&steps[1..]),
            },
            Action::Set { op, string, ttl, renewal } => {
                self.answer_reads(step)?;
                let deadline = step.time.saturating_add(ttl.unwrap_or(FOREVER));
                let value = Some(Value::string(string));
                match (op, &mut self.states[step.key as usize]) {
                    (Op::Add, State::Held(_)) | (Op::Replace, State::Absent | State::Unknown) => {}
                    (_, State::Held(old)) => {
                        *old = Entry {
                            value,
                            is_whole: true,
                            deadline: renewal.choose(old.deadline, deadline),
                        };
                    }
                    (_, state) => *state = State::Held(Entry { value, is_whole: true, deadline }),
                }
                let size = Some(self.key_bytes(step.key) + u64::from(string.bytes));
                self.emit(step, Event { size, ttl, renewal, ..Event::of(op) })
            }
            Action::Edit(kind, _) => {
                let edits =
                    steps.iter().take_while(|it| matches!(it.action, Action::Edit(..))).count();
                let goes_on =
                    edits < steps.len() && self.value(step.key).is_none_or(|it| it.kind == kind);
                self.edit(&steps[..edits], kind)?;
                if goes_on { self.command(&steps[edits..]) } else { Ok(()) }
            }
            Action::Expire { ttl, renewal } => {
                if let State::Held(entry) = &mut self.states[step.key as usize] {
                    let new = step.time.saturating_add(ttl);
                    entry.deadline = renewal.choose(entry.deadline, new);
                    if entry.deadline == new {
                        self.updates.renew(step.key);
                    }
                    if entry.value.as_ref().is_some_and(|value| value.deadline() != FOREVER) {
                        return self.emit_expiry(step);
                    }
                }
                self.emit(step, Event { ttl: Some(ttl), renewal, ..Event::of(Op::Expire) })
            }
            Action::Rename { to, overwrites } => self.rename(step, to, overwrites),
            Action::Await(..) => {
                self.waiting.entry(step.client).or_default().push(*step);
                Ok(())
            }
            Action::Move { to, from_end, to_end } => self.move_element(step, to, from_end, to_end),
            Action::Delete | Action::Flush { .. } => self.delete(step),
        }
    }

    /// A client's next command shows that its blocking pop is over. The pop took from its first
    /// non-empty key.
    fn end_wait(&mut self, next: &Step) -> ReadResult {
        let is_same_pop =
            |pop: &Vec<Step>| pop[0].time == next.time && matches!(next.action, Action::Await(..));
        if self.waiting.get(&next.client).is_none_or(is_same_pop) {
            return Ok(());
        }
        let keys = self.waiting.remove(&next.client).unwrap_or_default();
        match keys.into_iter().find(|step| self.held(step.key).is_some()) {
            Some(step @ Step { action: Action::Await(kind, end, count), .. }) => {
                let action = Action::Edit(kind, Edit::Pop { end, count });
                self.command(&[Step { action, time: next.time, ..step }])
            }
            _ => Ok(()),
        }
    }

    /// Applies any flush or expiry that has happened to the key by the time of the step.
    fn visit(&mut self, &Step { key, database, time, .. }: &Step) {
        if !std::mem::replace(&mut self.is_named[key as usize], true) {
            self.named.entry(database).or_default().push(key);
        }
        let state = &mut self.states[key as usize];
        let is_gone = match state {
            State::Unknown => self.are_all_flushed || self.flushed.contains(&database),
            State::Held(entry) => {
                let is_gone = time >= entry.end();
                entry.value.iter_mut().for_each(|value| value.drop_expired_fields(time));
                is_gone
            }
            State::Absent => false,
        };
        if is_gone {
            *state = State::Absent;
        }
    }

    fn held(&self, key: u32) -> Option<&Entry> {
        if let State::Held(entry) = &self.states[key as usize] { Some(entry) } else { None }
    }

    fn value(&self, key: u32) -> Option<&Value> {
        self.held(key)?.value.as_ref()
    }

    fn key_bytes(&mut self, key: u32) -> u64 {
        self.sink.numbering().text(key).len() as u64
    }

    fn size(&mut self, key: u32) -> Option<u64> {
        let value = self.value(key)?;
        let bookkeeping = if self.counts_bookkeeping { value.bookkeeping() } else { 0 };
        Some(value.bytes + bookkeeping + self.key_bytes(key))
    }

    fn emit(&mut self, step: &Step, event: Event) -> ReadResult {
        self.sink.push(Key::Numbered(step.key), Event { time: Some(step.time), ..event }, 1)
    }

    fn refused(&mut self) -> ReadResult {
        self.sink.leave_out(REFUSED);
        Ok(())
    }

    fn read(&mut self, step: &Step) -> ReadResult {
        let (key, is_of_a_write) = (step.key as usize, matches!(step.action, Action::ReadOld));
        let outcome = match (&self.states[key], self.unwritten) {
            (State::Held(_), _) => Outcome::Hit,
            (State::Absent, _) => Outcome::Miss,
            (State::Unknown, _) if is_of_a_write => Outcome::Miss,
            (State::Unknown, unwritten)
                if self.is_written[key] || unwritten == Some(Unwritten::Held) =>
            {
                self.states[key] = State::Held(Entry::FROM_BEFORE);
                Outcome::Hit
            }
            (State::Unknown, Some(_)) => Outcome::Miss,
            (State::Unknown, None) => {
                self.in_doubt.add(self.sink.numbering().patterns().of(step.key), 1);
                Outcome::Unknown
            }
        };
        let place = (outcome == Outcome::Hit && !is_of_a_write).then(|| self.sink.len() as u32);
        let (size, is_use) = (self.size(step.key), !matches!(step.action, Action::Peek));
        self.misses.read(step, place, size.is_some());
        if size.is_some() {
            self.updates.read(step.key);
        }
        let is_repeat = self.just_read[step.client as usize] == Some(step.key);
        // A write that returns the old value, such as `GETSET`, is not a fill.
        let fills = !is_of_a_write;
        self.emit(step, Event { outcome, size, is_use, is_repeat, fills, ..Event::READ })
    }

    /// Marks as misses the reads that this write fills, and returns whether there were any. The key
    /// must then have been evicted, unless the client is only changing a part of the value that it
    /// read.
    fn answer_reads(&mut self, step: &Step) -> ReadResult<bool> {
        let (places, had_value) = self.misses.answered_by(step);
        // A client may delete a value in order to write it anew.
        let is_rewrite = had_value || self.value(step.key).is_some();
        let (rewritten, missed) = places.split_at(if is_rewrite { places.len() } else { 0 });
        missed.iter().try_for_each(|&place| self.sink.record(place as usize, Outcome::Miss))?;
        self.updates.store(step.key, self.sink.len() as u32, rewritten)?;
        let was_missing = match step.action {
            Action::Set { op, renewal, .. } => op != Op::Replace && renewal == Renewal::Always,
            _ => self.held(step.key).is_some_and(|entry| entry.value.is_none()),
        };
        if was_missing && !places.is_empty() {
            self.states[step.key as usize] = State::Absent;
        }
        Ok(!places.is_empty())
    }

    fn edit(&mut self, steps: &[Step], kind: Kind) -> ReadResult {
        let step = &steps[0];
        let edits = steps.iter().filter_map(|step| match step.action {
            Action::Edit(_, edit) => Some(edit),
            _ => None,
        });
        let creates = edits.clone().any(Edit::creates_key);
        let value = self.value(step.key);
        if value.is_some_and(|value| value.kind != kind) {
            return self.refused();
        }
        // Detect a list that is being refilled after a miss. Appending to it would double its length.
        let starts_anew = match step.action {
            Action::Edit(_, Edit::Push { part, end, .. }) => {
                let far_end = if end == End::Left { End::Right } else { End::Left };
                steps.len() > 1
                    || value.and_then(|it| it.at(far_end)).is_some_and(|it| it.id == part.id)
            }
            _ => false,
        };
        // A client increments a counter whether or not its read hit, so an increment is not a fill.
        let adds = matches!(step.action, Action::Edit(_, Edit::Count(_) | Edit::Increase { .. }))
            && value.is_some();
        let (state, missed) = (step.key as usize, creates && !adds && self.answer_reads(step)?);
        if (missed && starts_anew) || (creates && self.held(step.key).is_none()) {
            self.states[state] = State::Held(Entry::NEW);
        }
        let old_end = self.held(step.key).map(Entry::end);
        if let State::Held(entry) = &mut self.states[state]
            && (creates || entry.value.is_some())
        {
            let value = entry.value.get_or_insert_with(|| Value::new(kind));
            edits.for_each(|edit| value.apply(edit));
            value.drop_expired_fields(step.time);
            if value.is_empty() && entry.is_whole {
                return self.delete(step);
            }
        }
        let (op, size) = (if creates { Op::Write } else { Op::Replace }, self.size(step.key));
        self.emit(step, Event { size, renewal: Renewal::Never, ..Event::of(op) })?;
        if self.held(step.key).map(Entry::end) == old_end { Ok(()) } else { self.emit_expiry(step) }
    }

    /// Emits the entry's new TTL, for a hash whose expiry depends on the TTLs of its fields.
    fn emit_expiry(&mut self, step: &Step) -> ReadResult {
        let end = self.held(step.key).map_or(FOREVER, Entry::end);
        let ttl = if end == FOREVER { FOREVER } else { end.saturating_sub(step.time) };
        self.emit(step, Event { ttl: Some(ttl), ..Event::of(Op::Expire) })
    }

    fn delete(&mut self, step: &Step) -> ReadResult {
        self.states[step.key as usize] = State::Absent;
        self.emit(step, Event::of(Op::Delete))
    }

    fn rename(&mut self, step: &Step, to: u32, overwrites: bool) -> ReadResult {
        let target = Step { key: to, ..*step };
        self.visit(&target);
        let is_blocked = step.key == to || (!overwrites && self.held(to).is_some());
        let entry = match &mut self.states[step.key as usize] {
            _ if is_blocked => return self.refused(),
            State::Absent => return self.refused(),
            State::Held(entry) => std::mem::replace(entry, Entry::NEW),
            State::Unknown if self.unwritten == Some(Unwritten::Held) => Entry::FROM_BEFORE,
            State::Unknown => {
                self.sink.leave_out("RENAME of an unwritten key");
                return Ok(());
            }
        };
        self.delete(step)?;
        self.answer_reads(&target)?;
        let ttl = (entry.end() != FOREVER).then(|| entry.end() - step.time);
        self.states[to as usize] = State::Held(entry);
        let size = self.size(to);
        self.emit(&target, Event { size, ttl, ..Event::of(Op::Write) })
    }

    fn move_element(&mut self, step: &Step, to: u32, from_end: End, to_end: End) -> ReadResult {
        let Some(part) = self.value(step.key).and_then(|list| list.at(from_end)) else {
            return self.refused();
        };
        // Push before popping, so that a list that is rotated onto itself is never empty.
        let push = Action::Edit(Kind::List, Edit::Push { part, end: to_end, creates: true });
        self.command(&[Step { key: to, action: push, ..*step }])?;
        let pop = Action::Edit(Kind::List, Edit::Pop { end: from_end, count: 1 });
        self.command(&[Step { action: pop, ..*step }])
    }

    fn flush(&mut self, step: &Step, all_databases: bool) -> ReadResult {
        self.are_all_flushed |= all_databases;
        self.flushed.insert(step.database);
        let keys: Vec<u32> = match all_databases {
            true => std::mem::take(&mut self.named).into_values().flatten().collect(),
            false => self.named.remove(&step.database).unwrap_or_default(),
        };
        keys.into_iter().try_for_each(|key| {
            self.is_named[key as usize] = false;
            self.delete(&Step { key, ..*step })
        })
    }
}

/// The label in `left_out` for a command that had no effect on the server.
pub(super) const REFUSED: &str = "refused by Redis";
