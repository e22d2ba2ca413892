//! Collects the events that a format's reader finds, enforces the size limits, and builds the trace.

use anyhow::{Error, Result, anyhow, bail, ensure};
use grimoire_common::words::{count, plural};

use crate::column::{Column, extend, filled};
use crate::event::{Event, FOREVER, Micros, Op, Outcome};
use crate::events::Events;
use crate::numbering::{Key, Numbering};
use crate::omissions::Omissions;
use crate::options::{Options, Server};
use crate::passes::{expiry, fills, order, outcomes, server, sizes};
use crate::progress::Progress;
use crate::rejection::{ReadResult, Rejection};
use crate::sink::{Metadata, NO_LOOKUP, Origin, Sink};
use crate::trace::Trace;

const MAX_EVENTS: u64 = 200_000_000;

pub(crate) struct Builder<'a> {
    events: Events,
    numbering: Numbering,
    /// Key ranges that are not yet expanded into events. A small file can name more keys than the
    /// limit allows, so ranges are counted before any memory is spent on them.
    ranges: Vec<KeyRange>,
    /// The number of events so far, including those in `ranges`.
    counted: u64,
    requests: u64,
    lacks_size: Column<bool>,
    /// The file and line of the first event that has no time.
    first_timeless: Option<String>,
    /// How many events came with a TTL.
    stated_ttls: u64,
    /// The index of each file's first event.
    file_starts: Vec<usize>,
    has_several_files: bool,
    omissions: Omissions,
    meta: Metadata,
    /// The name of the file that is being read.
    label: String,
    /// The line that is being read, if there is one.
    pub(crate) line: Option<u64>,
    pub(crate) is_partial: bool,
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
    pub(crate) fn new(files: usize, options: &'a Options, progress: Progress<'a>) -> Self {
        Self {
            events: Events::new(),
            numbering: Numbering::default(),
            ranges: Vec::new(),
            counted: 0,
            requests: 0,
            lacks_size: Column::new(false),
            first_timeless: None,
            stated_ttls: 0,
            file_starts: Vec::new(),
            has_several_files: files > 1,
            omissions: Omissions::default(),
            meta: Metadata::default(),
            label: String::new(),
            line: None,
            is_partial: false,
            options,
            progress,
        }
    }

    pub(crate) fn start_file(&mut self, label: &str) {
        self.file_starts.push(self.counted as usize);
        label.clone_into(&mut self.label);
    }

    /// After the last file, errors are about the whole trace, and call it by this label.
    pub(crate) fn end_files(&mut self, label: &str) {
        label.clone_into(&mut self.label);
    }

    /// Whether reading can stop, counting the events and requests that the reader still buffers.
    pub(crate) fn has_enough_with(&self, events: u64, requests: u64) -> bool {
        let most = self.options.enough.map_or(MAX_EVENTS, |most| MAX_EVENTS.min(most as u64));
        self.counted + events > most
            || self.options.first.is_some_and(|first| self.requests + requests >= first)
    }

    fn place(&self, line: Option<u64>) -> String {
        match line.or(self.line) {
            Some(line) => format!("{}, line {line}", self.label),
            None => self.label.clone(),
        }
    }

    pub(crate) fn error(&self, rejection: Rejection) -> Error {
        anyhow!("{}: {}", self.place(rejection.line), rejection.cause)
    }

    /// Counts a bad line under `--skip-bad-lines`, and fails otherwise. `error` names the file and line.
    pub(crate) fn bad_line(&mut self, error: &Error) -> Result<()> {
        // If no line has been good so far, the fix is the flag that the error names, not skipping.
        let names = |flag| error.to_string().contains(flag);
        let has_cure =
            self.counted == 0 && ["--key", "--where", "--time-format"].into_iter().any(names);
        let or_skip = if has_cure { "" } else { "\n--skip-bad-lines leaves such lines out." };
        ensure!(self.options.skip_bad_lines, "{error}{or_skip}");
        self.omissions.bad += 1;
        self.omissions.first_bad.get_or_insert_with(|| error.to_string());
        Ok(())
    }

    /// Turns a reader's rejection into an error, unless it is a bad line that may be skipped.
    pub(crate) fn check(&mut self, result: ReadResult) -> Result<()> {
        match result {
            Ok(()) => Ok(()),
            Err(rejection) if rejection.is_fatal => Err(self.error(rejection)),
            Err(rejection) => self.bad_line(&self.error(rejection)),
        }
    }

    pub(crate) fn unknown_words(&self) -> Vec<&str> {
        self.omissions.not_understood.kinds().into_iter().map(|(word, _)| word).collect()
    }

    /// Counts `events` more events, or fewer if `--first` is reached. Returns how many were counted.
    #[inline]
    fn count(&mut self, op: Op, mut events: u64) -> ReadResult<u64> {
        let wanted = self.options.first.unwrap_or(u64::MAX) - self.requests;
        if wanted == 0 {
            return Ok(0);
        } else if op == Op::Read {
            events = events.min(wanted);
            self.requests += events;
        }
        self.counted = self.counted.saturating_add(events);
        if self.counted > MAX_EVENTS {
            let limit = count(MAX_EVENTS);
            let cause = format!(
                "more than the limit of {limit} requests; pass --first N to read only the first N"
            );
            return Err(Rejection::fatal(cause));
        }
        Ok(events)
    }

    #[inline]
    fn store(&mut self, key: Key<'_>, mut event: Event, times: u64) -> ReadResult {
        let before = self.events.len();
        let wanted = self.options.enough.map_or(usize::MAX, |enough| enough.saturating_sub(before));
        let places = before..before + wanted.min(times as usize);
        if places.is_empty() {
            return Ok(());
        }
        if before.is_multiple_of(1 << 20) {
            (self.progress)(&format!("reading: {} so far", plural(before, "request")));
        }
        event.key = self.numbering.number(key)?;
        self.stated_ttls += u64::from(event.ttl.is_some_and(|ttl| ttl != FOREVER));
        if event.time.is_none() && self.first_timeless.is_none() {
            self.first_timeless = Some(self.place(None));
        }
        if self.first_timeless.is_some() && self.has_expiry() {
            return Err(self.lack_of_times());
        }
        match (&self.events.sizes, event.size) {
            (None, None) => {}
            (None, Some(_)) => self.lacks_size.set(0..before, before > 0)?,
            (Some(_), size) => self.lacks_size.set(places.clone(), size.is_none())?,
        }
        self.events.push(places, event)
    }

    fn has_expiry(&self) -> bool {
        self.options.ttl.is_some() || (self.stated_ttls > 0 && !self.options.ignore_ttl)
    }

    fn lack_of_times(&self) -> Rejection {
        let remedy = match &self.first_timeless {
            Some(place) if self.events.clock.is_some() || *place != self.place(None) => {
                format!("{place} has no timestamp")
            }
            _ => "name a table's time column with --time COLUMN, or use a log that has timestamps"
                .to_owned(),
        };
        let or_else = if self.options.ttl.is_none() {
            ". To replay without expiry, pass --ignore-ttl"
        } else {
            ""
        };
        Rejection::fatal(format!("expiry by TTL needs timestamps: {remedy}{or_else}"))
    }

    /// `advice` tells the user what to do about operations that are not understood.
    pub(crate) fn finish(mut self, advice: &str) -> Result<Trace> {
        if !self.options.skip_bad_lines {
            self.omissions.ensure_few(self.counted as usize, advice)?;
        }
        let old_numbers = self.run_passes().map_err(|rejection| self.error(rejection))?;
        let keys = old_numbers.iter().take_while(|_| self.meta.server != Server::None);
        let key_bytes = Vec::from_iter(keys.map(|&key| self.numbering.text(key).len() as u32));
        server::apply(&mut self.events, &key_bytes, &mut self.meta, self.options)?;
        let Self { events, numbering, omissions, mut meta, is_partial, .. } = self;
        meta.notes.extend(omissions.notes());
        if events.requests() == 0 {
            bail!("{}: the trace has no requests{}", self.label, meta.note_lines());
        }
        if is_partial {
            meta.notes.push(format!(
                "reading stopped after the first {}",
                plural(events.requests(), "request")
            ));
        }
        let named = if self.options.enough.is_some() { usize::MAX } else { 3 };
        Ok(Trace {
            events,
            distinct: old_numbers.len(),
            names: numbering.into_names(&old_numbers[..named.min(old_numbers.len())]),
            skipped: omissions.lines(),
            left_out: omissions.into_left_out(),
            meta,
            is_partial,
        })
    }

    /// Runs the passes over the whole trace, and renumbers the keys. Returns each key's old number.
    fn run_passes(&mut self) -> ReadResult<Vec<u32>> {
        for KeyRange { first, len, time } in std::mem::take(&mut self.ranges) {
            for key in first..first + len {
                self.store(Key::Integer(key), Event { time, ..Event::READ }, 1)?;
            }
        }
        let (origin, has_expiry) = (self.meta.origin, self.has_expiry());
        if self.first_timeless.is_none() {
            let is_strict = has_expiry || origin == Origin::KeyValueServer;
            if let Some(places) = order::by_time(&self.events, &self.file_starts, is_strict)? {
                if self.has_several_files {
                    self.meta.notes.push("the files were merged in timestamp order".to_owned());
                }
                self.keep(&places)?;
            }
        } else if self.has_several_files {
            let note = "some lines have no timestamp, so the files are replayed in the order given";
            self.meta.notes.push(note.to_owned());
        }
        if !self.events.outcomes.is_all_default() || origin == Origin::KeyValueServer {
            let Self { events, lacks_size, omissions, meta, numbering, options, .. } = self;
            let mut is_kept = filled(events.len(), true)?;
            meta.notes.extend(outcomes::apply(events, &mut is_kept, omissions)?);
            let mut fills = fills::Fills { events, lacks_size, is_kept: &mut is_kept, origin };
            meta.notes.extend(fills.apply(numbering, meta.server, options)?);
            if is_kept.contains(&false) {
                let places = (0..).zip(is_kept).filter_map(|(at, is_kept)| is_kept.then_some(at));
                self.keep(&Vec::from_iter(places))?;
            }
        }
        let old_numbers = self.events.renumber(self.numbering.len())?;
        let (events, distinct) = (&mut self.events, old_numbers.len());
        self.meta.notes.extend(sizes::apply(events, distinct, &self.lacks_size, origin)?);
        self.meta.has_expiry = has_expiry && events.clock.is_some();
        self.meta.server = self.options.server.unwrap_or(self.meta.server);
        match has_expiry || (self.meta.server == Server::Redis && self.first_timeless.is_none()) {
            true => expiry::apply(
                events,
                distinct,
                self.stated_ttls,
                origin != Origin::KeyValueServer,
                self.options,
            )?,
            false => events.clock = None,
        }
        self.meta.notes.extend(expiry::note(self.stated_ttls, self.options));
        Ok(old_numbers)
    }

    /// Keeps only the events at these indexes, in this order.
    fn keep(&mut self, places: &[u32]) -> ReadResult {
        self.events = self.events.select(places)?;
        self.lacks_size = self.lacks_size.select(places)?;
        Ok(())
    }
}

impl Sink for Builder<'_> {
    #[inline]
    fn push(&mut self, key: Key<'_>, event: Event, times: u64) -> ReadResult {
        event.time.inspect(|&time| self.meta.include(time));
        let times = self.count(event.op, times)?;
        self.store(key, event, times)
    }

    fn push_range(&mut self, first: u64, len: u64, time: Option<Micros>) -> ReadResult {
        time.inspect(|&time| self.meta.include(time));
        let (len, ranges) = (self.count(Op::Read, len)?, self.ranges.len());
        extend(&mut self.ranges, ranges + 1, KeyRange { first, len, time })
    }

    fn len(&self) -> usize {
        self.events.len()
    }

    fn record(&mut self, place: usize, outcome: Outcome) -> ReadResult {
        match place < self.events.len() {
            true => self.events.outcomes.set(place..place + 1, outcome),
            false => Ok(()),
        }
    }

    fn record_unknown(&mut self, from: usize, outcome: Outcome) -> ReadResult {
        for at in from..self.events.len() {
            if self.events.outcomes.get(at) == Outcome::Unknown
                && self.events.ops.get(at) == Op::Read
            {
                self.record(at, outcome)?;
                if outcome == Outcome::Bypassed {
                    self.omissions.bypassed.add(NO_LOOKUP, 1);
                }
            }
        }
        Ok(())
    }

    fn set_renewed(&mut self, is_renewed: &[bool]) -> ReadResult {
        let Events { keys, fills, .. } = &mut self.events;
        let mut renewed = (0..keys.len()).filter(|&at| is_renewed[keys[at] as usize]);
        renewed.try_for_each(|at| fills.set(at..at + 1, false))
    }

    fn skip(&mut self) {
        self.omissions.empty += 1;
    }

    fn leave_out(&mut self, kind: &str) {
        self.omissions.left_out.add(kind, 1);
    }

    fn odd_outcome(&mut self, outcome: Outcome, word: &[u8]) {
        let Omissions { bypassed, unrecognized, .. } = &mut self.omissions;
        let tally = if outcome == Outcome::Bypassed { bypassed } else { unrecognized };
        tally.add(&String::from_utf8_lossy(word), 1);
    }

    fn not_understood(&mut self, kind: &str, lines: u64) {
        self.omissions.not_understood.add(kind, lines);
        if self.omissions.first_not_understood.is_none() {
            self.omissions.first_not_understood = Some(self.place(None));
        }
    }

    fn check_line(&mut self, line: u64, result: ReadResult) -> ReadResult {
        match result.map_err(|rejection| rejection.at(line)) {
            Err(rejection) if !rejection.is_fatal && self.options.skip_bad_lines => {
                _ = self.bad_line(&self.error(rejection));
                Ok(())
            }
            result => result,
        }
    }

    fn numbering(&mut self) -> &mut Numbering {
        &mut self.numbering
    }

    fn meta(&mut self) -> &mut Metadata {
        &mut self.meta
    }

    fn wants_times(&self) -> bool {
        self.options.ttl.is_some()
            || self.has_several_files
            || self.options.server == Some(Server::Redis)
    }

    fn has_enough(&self) -> bool {
        self.has_enough_with(0, 0)
    }
}
