//! Collects a trace's events within the limits, numbers their keys, and decides what a bad line
//! leads to.

use std::collections::BTreeMap;

use anyhow::{Error, Result, anyhow, ensure};
use grimoire_check::words::{count, plural};
use indexmap::IndexSet;
use smallvec::SmallVec;

use crate::files::{self, Lines};
use crate::formats::trimmed;
use crate::{Event, Options, Progress, Trace};

const MAX_EVENTS: u64 = 200_000_000;
const MAX_KEY_BYTES: u64 = 4 << 30;
/// A long key is a small allocation, which cannot fail gracefully. So each time that this much
/// has gone to them, there must be room for twice as much again.
const HEAP_BETWEEN_CHECKS: usize = 32 << 20;
const WHAT: &str = "the trace's next part";

pub(super) type Key = SmallVec<[u8; 16]>;

/// Why a line was not taken.
pub(super) enum Rejection {
    /// `--skip-bad-lines` passes over it.
    Line(String),
    /// A limit is reached, or the whole file is in doubt.
    File(String),
}

impl From<String> for Rejection {
    fn from(cause: String) -> Self {
        Self::Line(cause)
    }
}

pub(super) type Taken = Result<(), Rejection>;

pub(super) struct Builder<'a> {
    trace: Trace,
    /// A key's number is its position here.
    distinct: IndexSet<Key, foldhash::fast::RandomState>,
    /// The first key and the length of each range that is yet to be spelled out. A small file can
    /// name more keys than are allowed, and that is best found out first.
    ranges: Vec<(u64, u32)>,
    /// Those in `ranges` included.
    events: u64,
    unchecked_heap: usize,
    bad_lines: u64,
    first_bad_line: Option<String>,
    left_out: BTreeMap<String, u64>,
    label: &'a str,
    options: &'a Options,
    progress: Progress<'a>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(
        label: &'a str,
        form: String,
        options: &'a Options,
        progress: Progress<'a>,
    ) -> Self {
        Self {
            trace: Trace { form, ..Trace::default() },
            distinct: IndexSet::default(),
            ranges: Vec::new(),
            events: 0,
            unchecked_heap: 0,
            bad_lines: 0,
            first_bad_line: None,
            left_out: BTreeMap::new(),
            label,
            options,
            progress,
        }
    }

    /// Adds to the description of the form.
    pub(super) fn describe(&mut self, more: impl std::fmt::Display) {
        self.trace.form += &format!(", {more}");
    }

    pub(super) fn note(&mut self, note: String) {
        self.trace.notes.push(note);
    }

    /// Counts lines that hold nothing, such as titles.
    pub(super) fn skip(&mut self, lines: usize) {
        self.trace.skipped += lines as u64;
    }

    /// Counts a line that is well formed, but is of a kind that a cache never sees.
    pub(super) fn leave_out(&mut self, kind: &str) {
        self.skip(1);
        let is_listed = self.left_out.len() < 8 || self.left_out.contains_key(kind);
        *self.left_out.entry(if is_listed { kind } else { "others" }.to_owned()).or_default() += 1;
    }

    pub(super) fn has_key(&self, key: &[u8]) -> bool {
        self.distinct.contains(key)
    }

    pub(super) fn has_enough(&mut self) -> bool {
        self.trace.is_partial =
            self.options.enough.is_some_and(|enough| self.events > enough as u64);
        self.trace.is_partial
    }

    /// Moves to the next line that is not blank, or returns false at the end.
    pub(super) fn advance(&mut self, lines: &mut Lines<'_>) -> Result<bool> {
        while !self.has_enough() {
            match lines.advance() {
                Ok(true) if trimmed(lines.line()).is_empty() => self.skip(1),
                Ok(more) => return Ok(more),
                Err(error) if lines.is_at_bad_line() => {
                    self.bad_line(error)?;
                    lines.skip_rest_of_line()?;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(false)
    }

    /// Hands `read` each remaining line that is not blank, trimmed.
    pub(super) fn each_line(
        &mut self,
        lines: &mut Lines<'_>,
        mut read: impl FnMut(&[u8], &mut Self) -> Taken,
    ) -> Result<()> {
        while self.advance(lines)? {
            let taken = read(trimmed(lines.line()), self);
            self.settle(lines.number(), taken)?;
        }
        Ok(())
    }

    /// Follows up the reading of the line with this number.
    pub(super) fn settle(&mut self, number: u64, taken: Taken) -> Result<()> {
        match taken {
            Ok(()) => Ok(()),
            Err(Rejection::Line(cause)) => self.bad_line(self.error_at(number, cause)),
            Err(Rejection::File(cause)) => Err(self.error_at(number, cause)),
        }
    }

    fn bad_line(&mut self, error: Error) -> Result<()> {
        ensure!(self.options.skip_bad_lines, "{error}\n--skip-bad-lines leaves such lines out.");
        self.bad_lines += 1;
        self.first_bad_line.get_or_insert_with(|| error.to_string());
        Ok(())
    }

    pub(super) fn error_at(&self, line: u64, cause: impl std::fmt::Display) -> Error {
        anyhow!("{}, line {line}: {cause}", self.label)
    }

    pub(super) fn file_error(&self, rejection: Rejection) -> Error {
        let (Rejection::Line(cause) | Rejection::File(cause)) = rejection;
        anyhow!("{}: {cause}", self.label)
    }

    pub(super) fn push(&mut self, key: &[u8], event: Event, times: u64) -> Taken {
        self.count(times)?;
        self.store(key, event, times)
    }

    pub(super) fn push_number(&mut self, key: u64, event: Event) -> Taken {
        self.trace.has_numeric_keys = true;
        self.push(&key.to_le_bytes(), event, 1)
    }

    /// Reads of the keys from `first` on. A format that has ranges has nothing else.
    pub(super) fn push_range(&mut self, first: u64, len: u64) -> Taken {
        self.trace.has_numeric_keys = true;
        self.count(len)?;
        make_room(&mut self.ranges, 1)?;
        self.ranges.push((first, len as u32));
        Ok(())
    }

    fn count(&mut self, events: u64) -> Taken {
        self.events = self.events.saturating_add(events);
        if self.events > MAX_EVENTS {
            return Err(Rejection::File(format!(
                "more than the limit of {} requests",
                count(MAX_EVENTS)
            )));
        }
        Ok(())
    }

    fn store(&mut self, key: &[u8], event: Event, times: u64) -> Taken {
        let before = self.trace.len();
        let wanted = self.options.enough.map_or(usize::MAX, |enough| enough.saturating_sub(before));
        let times = wanted.min(times as usize);
        if times == 0 {
            return Ok(());
        }
        if before.is_multiple_of(1 << 20) {
            (self.progress)(&format!("reading: {} so far", plural(before, "request")));
        }
        let key = match self.distinct.get_index_of(key) {
            Some(known) => known,
            None => self.number_new(key)?,
        };
        let Trace { keys, ops, powers, charges, sizes, .. } = &mut self.trace;
        let (len, usual) = (before + times, Event::READ);
        fill(keys, len, key as u32)?;
        fill_unless_usual(ops, before..len, event.op, usual.op)?;
        fill_unless_usual(powers, before..len, event.power, usual.power)?;
        fill_unless_usual(charges, before..len, event.charges, usual.charges)?;
        event.size.map_or(Ok(()), |size| fill(sizes, len, size))
    }

    fn number_new(&mut self, key: &[u8]) -> Result<usize, Rejection> {
        self.trace.key_bytes += key.len() as u64;
        if self.trace.key_bytes > MAX_KEY_BYTES {
            return Err(Rejection::File("the distinct keys exceed the limit of 4 GiB".to_owned()));
        }
        let len = self.distinct.len();
        if len == self.distinct.capacity() {
            // As many entries again, and an index twice the size beside the old.
            ensure_room(
                len * (size_of::<(u64, Key)>() + 24)
                    + 2 * HEAP_BETWEEN_CHECKS * usize::from(len > 100_000),
            )?;
            self.distinct.try_reserve(1).map_err(|_| out_of_memory())?;
        }
        let key = Key::from_slice(key);
        self.unchecked_heap += if key.spilled() { key.len() + 16 } else { 0 };
        if self.unchecked_heap > HEAP_BETWEEN_CHECKS {
            self.unchecked_heap = 0;
            ensure_room(2 * HEAP_BETWEEN_CHECKS)?;
        }
        Ok(self.distinct.insert_full(key).0)
    }

    pub(super) fn finish(mut self) -> Result<Trace> {
        for (first, len) in std::mem::take(&mut self.ranges) {
            let keys = first..first + u64::from(len);
            let stored =
                keys.into_iter().try_for_each(|key| self.store(&key.to_le_bytes(), Event::READ, 1));
            stored.map_err(|rejection| self.file_error(rejection))?;
        }
        let Self { mut trace, distinct, .. } = self;
        if let Some(first) = self.first_bad_line {
            trace.skipped += self.bad_lines;
            trace.notes.push(format!(
                "skipped {}. The first: {first}",
                plural(self.bad_lines, "bad line")
            ));
        }
        if !self.left_out.is_empty() {
            let kinds: Vec<_> =
                self.left_out.iter().map(|(kind, &n)| format!("{} {kind}", count(n))).collect();
            trace.notes.push(format!("left out: {}", kinds.join(", ")));
        }
        let notes: String = trace.notes.iter().map(|note| format!("\nnote: {note}")).collect();
        ensure!(trace.requests() > 0, "{}: the trace has no requests{notes}", self.label);
        trace.distinct = distinct.len();
        let named = if self.options.enough.is_some() { distinct.len() } else { 3 };
        trace.names = distinct.into_iter().take(named).collect();
        trace.names.shrink_to_fit();
        Ok(trace)
    }
}

fn ensure_room(bytes: usize) -> Taken {
    files::ensure_room(bytes as u64, WHAT)
        .map_err(|error| Rejection::File(format!("the trace does not fit: {error}")))
}

fn out_of_memory() -> Rejection {
    Rejection::File("the trace does not fit in memory".to_owned())
}

/// Grows by half, not double, since the last step decides whether a trace fits.
fn make_room<T>(column: &mut Vec<T>, more: usize) -> Taken {
    if column.capacity() - column.len() < more {
        let more = more.max(column.len() / 2).max(64);
        ensure_room(more * size_of::<T>())?;
        column.try_reserve_exact(more).map_err(|_| out_of_memory())?;
    }
    Ok(())
}

fn fill<T: Copy>(column: &mut Vec<T>, len: usize, value: T) -> Taken {
    make_room(column, len - column.len())?;
    column.resize(len, value);
    Ok(())
}

/// A column stays empty for as long as it would hold only its usual value.
fn fill_unless_usual<T: Copy + PartialEq>(
    column: &mut Vec<T>,
    events: std::ops::Range<usize>,
    value: T,
    usual: T,
) -> Taken {
    if column.is_empty() && value == usual {
        return Ok(());
    }
    fill(column, events.start, usual)?;
    fill(column, events.end, value)
}
