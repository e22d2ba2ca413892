//! Collects a trace's events within the limits, numbers their keys, and decides what a bad line
//! leads to.

use std::collections::HashMap;

use anyhow::{Error, Result, anyhow, ensure};
use grimoire_check::words::{count, plural};

use crate::column::{Column, Sizes, extend};
use crate::event::{FOREVER, Micros, Renewal};
use crate::files::Lines;
use crate::formats::trimmed;
use crate::numbering::{Key, Numbering};
use crate::recording::Expiry;
use crate::{Event, Op, Options, Progress, Trace};

const MAX_EVENTS: u64 = 200_000_000;
/// Of the kinds of line that are left out, this many are counted apart, and this many are named.
const COUNTED_KINDS: usize = 1000;
const NAMED_KINDS: usize = 8;
const NO_TIMES: &str = "a time to live needs times: pass --time COLUMN with a table, or a log that has dates and times";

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
    pub(super) numbering: Numbering,
    /// Those that are yet to be spelled out. A small file can name more keys than are allowed, and
    /// that is best found out first.
    ranges: Vec<KeyRange>,
    /// Those in `ranges` included.
    events: u64,
    requests: u64,
    now: Micros,
    /// For each key, the last time to live that the trace gave it, or `FOREVER`.
    given_ttls: Vec<Micros>,
    /// How many events came with one.
    events_with_ttl: u64,
    lacks_a_size: bool,
    bad_lines: u64,
    first_bad_line: Option<String>,
    left_out: HashMap<String, u64>,
    label: &'a str,
    options: &'a Options,
    progress: Progress<'a>,
}

#[derive(Clone, Copy)]
struct KeyRange {
    first: u64,
    len: u64,
    time: Option<Micros>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(
        label: &'a str,
        form: String,
        options: &'a Options,
        progress: Progress<'a>,
    ) -> Self {
        Self {
            trace: Trace { form, ..Trace::empty() },
            numbering: Numbering::default(),
            ranges: Vec::new(),
            events: 0,
            requests: 0,
            now: 0,
            given_ttls: Vec::new(),
            events_with_ttl: 0,
            lacks_a_size: false,
            bad_lines: 0,
            first_bad_line: None,
            left_out: HashMap::new(),
            label,
            options,
            progress,
        }
    }

    /// Whether there is a time to live for every entry. A format that gives none of its own need not
    /// read its times otherwise.
    pub(super) fn needs_times(&self) -> bool {
        self.options.ttl.is_some()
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
        let is_listed = self.left_out.len() < COUNTED_KINDS || self.left_out.contains_key(kind);
        *self.left_out.entry(if is_listed { kind } else { "others" }.to_owned()).or_default() += 1;
    }

    pub(super) fn has_enough(&mut self) -> bool {
        self.trace.is_partial =
            self.options.enough.is_some_and(|enough| self.events > enough as u64)
                || self.has_first_requests();
        self.trace.is_partial
    }

    fn has_first_requests(&self) -> bool {
        self.options.first.is_some_and(|first| self.requests >= first)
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

    /// Adds the event `times` times.
    #[inline]
    pub(super) fn push(&mut self, key: Key<'_>, event: Event, times: u64) -> Taken {
        let times = self.count(event.op, times)?;
        self.store(key, event, times)
    }

    /// Reads of the keys from `first` on. A format that has ranges has nothing else.
    pub(super) fn push_range(&mut self, first: u64, len: u64, time: Option<Micros>) -> Taken {
        let (range, ranges) =
            (KeyRange { first, len: self.count(Op::Read, len)?, time }, self.ranges.len());
        extend(&mut self.ranges, ranges + 1, range)
    }

    /// Counts as many of the events as are wanted, and says how many that is.
    #[inline]
    fn count(&mut self, op: Op, mut events: u64) -> Result<u64, Rejection> {
        if self.has_first_requests() {
            return Ok(0);
        } else if op == Op::Read {
            events = events.min(self.options.first.unwrap_or(u64::MAX) - self.requests);
            self.requests = self.requests.saturating_add(events);
        }
        self.events = self.events.saturating_add(events);
        if self.events > MAX_EVENTS {
            return Err(Rejection::File(format!(
                "more than the limit of {} requests; --first N reads a part",
                count(MAX_EVENTS)
            )));
        }
        Ok(events)
    }

    #[inline]
    fn store(&mut self, key: Key<'_>, mut event: Event, times: u64) -> Taken {
        let before = self.trace.len();
        let wanted = self.options.enough.map_or(usize::MAX, |enough| enough.saturating_sub(before));
        let events = before..before + wanted.min(times as usize);
        if events.is_empty() {
            return Ok(());
        }
        if before.is_multiple_of(1 << 20) {
            (self.progress)(&format!("reading: {} so far", plural(before, "request")));
        }
        event.key = self.numbering.number(key)?;
        let Trace { keys, ops, powers, charges, sizes, .. } = &mut self.trace;
        extend(keys, events.end, event.key)?;
        ops.set(events.clone(), event.op)?;
        powers.set(events.clone(), event.power)?;
        charges.set(events.clone(), event.charges)?;
        match event.size {
            Some(size) => sizes.get_or_insert_with(Sizes::new).set(events.clone(), size)?,
            None => self.lacks_a_size = true,
        }
        self.store_expiry(event, events)
    }

    /// Times are kept from the first event that can expire. Those before it never matter.
    #[inline]
    fn store_expiry(&mut self, event: Event, events: std::ops::Range<usize>) -> Taken {
        self.now = self.now.max(event.time.unwrap_or(0));
        self.events_with_ttl += u64::from(event.ttl.is_some_and(|ttl| ttl != FOREVER));
        let given = event.ttl.filter(|_| !self.options.ignore_ttl);
        if self.trace.expiry.is_none()
            && self.options.ttl.is_none()
            && given.is_none_or(|ttl| ttl == FOREVER)
        {
            return Ok(());
        } else if event.time.is_none() {
            return Err(Rejection::File(NO_TIMES.to_owned()));
        }
        let key = event.key as usize;
        if let Some(ttl) = given {
            let len = self.given_ttls.len().max(key + 1);
            extend(&mut self.given_ttls, len, FOREVER)?;
            self.given_ttls[key] = ttl;
        }
        let for_a_fill =
            self.given_ttls.get(key).copied().filter(|&ttl| event.op == Op::Read && ttl != FOREVER);
        let usual =
            self.options.ttl.map_or(FOREVER, |ttl| ttl.as_micros().try_into().unwrap_or(FOREVER));
        let Expiry { times, ttls, renewals } = self.trace.expiry.get_or_insert_with(|| Expiry {
            times: Column::new(0),
            ttls: Column::new(usual),
            renewals: Column::new(Renewal::Always),
        });
        let is_ignored = event.op == Op::Expire && given.is_none();
        times.set(events.clone(), self.now)?;
        ttls.set(events.clone(), given.or(for_a_fill).unwrap_or(usual))?;
        renewals.set(events, if is_ignored { Renewal::Never } else { event.renewal })
    }

    pub(super) fn finish(mut self) -> Result<Trace> {
        for KeyRange { first, len, time } in std::mem::take(&mut self.ranges) {
            let stored = (first..first + len).try_for_each(|key| {
                self.store(Key::Integer(key), Event { time, ..Event::READ }, 1)
            });
            stored.map_err(|rejection| self.file_error(rejection))?;
        }
        if self.lacks_a_size && self.trace.sizes.take().is_some() {
            self.note("only some of the lines have a size, so no sizes are read".to_owned());
        }
        self.note_expiry();
        if let Some(first) = self.first_bad_line.take() {
            self.trace.skipped += self.bad_lines;
            self.note(format!(
                "skipped {}. The first: {first}",
                plural(self.bad_lines, "bad line")
            ));
        }
        if !self.left_out.is_empty() {
            self.note(format!("left out: {}", largest_kinds(&self.left_out)));
        }
        let Self { mut trace, numbering, .. } = self;
        let notes: String = trace.notes.iter().map(|note| format!("\nnote: {note}")).collect();
        ensure!(trace.requests() > 0, "{}: the trace has no requests{notes}", self.label);
        trace.distinct = numbering.len();
        trace.has_numeric_keys = numbering.has_integers();
        trace.key_bytes = numbering.bytes;
        trace.names =
            numbering.into_names(if self.options.enough.is_some() { usize::MAX } else { 3 });
        Ok(trace)
    }

    fn note_expiry(&mut self) {
        let given = format!("the trace gives {}", plural(self.events_with_ttl, "TTL"));
        match (self.events_with_ttl, self.options.ignore_ttl) {
            (0, _) if self.options.time.is_some() && !self.needs_times() => {
                self.note("the times change nothing, since there is no --ttl".to_owned());
            }
            (0, _) => {}
            (_, true) => self.note(format!("{given}, ignored as asked")),
            (_, false) => self
                .note(format!("{given}, and entries expire by them; --ignore-ttl replays without")),
        }
    }
}

/// The commonest first, with the rest as one.
fn largest_kinds(counts: &HashMap<String, u64>) -> String {
    let mut kinds = Vec::from_iter(counts.iter().map(|(kind, &lines)| (lines, &**kind)));
    kinds.sort_by_key(|&(lines, kind)| (kind == "others", std::cmp::Reverse(lines), kind));
    if kinds.len() > NAMED_KINDS {
        let others = kinds.drain(NAMED_KINDS..).map(|(lines, _)| lines).sum();
        kinds.push((others, "others"));
    }
    Vec::from_iter(kinds.iter().map(|(lines, kind)| format!("{} {kind}", count(*lines)))).join(", ")
}
