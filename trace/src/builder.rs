//! Collects what a reader finds, within the limits, and makes a trace of it.

use anyhow::{Error, Result, anyhow, bail, ensure};
use grimoire_common::words::{count, plural};

use crate::column::{Column, extend, filled};
use crate::event::{Event, FOREVER, Micros, Op, Outcome};
use crate::events::Events;
use crate::numbering::{Key, Numbering};
use crate::omissions::Omissions;
use crate::options::{Options, Server};
use crate::progress::Progress;
use crate::recording::Trace;
use crate::rejection::{Rejection, Taken};
use crate::settle::{expiry, fills, order, outcomes, server, sizes};
use crate::sink::{About, NO_LOOKUP, Origin, Sink};

const MAX_EVENTS: u64 = 200_000_000;

pub(crate) struct Builder<'a> {
    events: Events,
    numbering: Numbering,
    /// Those that are yet to be spelled out. A small file can name more keys than are allowed, and
    /// that is best found out first.
    ranges: Vec<KeyRange>,
    /// The events so far, with those in `ranges`.
    counted: u64,
    requests: u64,
    lacks_size: Column<bool>,
    /// The file and line of the first event that has no time.
    first_timeless: Option<String>,
    /// How many events came with a time to live.
    stated_ttls: u64,
    /// The place of each file's first event.
    file_starts: Vec<usize>,
    has_several_files: bool,
    omissions: Omissions,
    about: About,
    /// The file that is being read.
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
            about: About::default(),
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

    /// From here on, errors are about all the files, which have this label.
    pub(crate) fn end_files(&mut self, label: &str) {
        label.clone_into(&mut self.label);
    }

    /// Whether no more is wanted, once a reader has handed over what it holds back.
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

    /// Counts a bad line, if such are to be skipped. The error has its file and line.
    pub(crate) fn bad_line(&mut self, error: &Error) -> Result<()> {
        // If no line is good so far, the flag that the error names is the cure.
        let names = |flag| error.to_string().contains(flag);
        let has_cure =
            self.counted == 0 && ["--key", "--where", "--time-format"].into_iter().any(names);
        let or_skip = if has_cure { "" } else { "\n--skip-bad-lines leaves such lines out." };
        ensure!(self.options.skip_bad_lines, "{error}{or_skip}");
        self.omissions.bad += 1;
        self.omissions.first_bad.get_or_insert_with(|| error.to_string());
        Ok(())
    }

    /// Follows up a reader's work.
    pub(crate) fn check(&mut self, taken: Taken) -> Result<()> {
        match taken {
            Ok(()) => Ok(()),
            Err(rejection) if rejection.is_fatal => Err(self.error(rejection)),
            Err(rejection) => self.bad_line(&self.error(rejection)),
        }
    }

    pub(crate) fn unknown_words(&self) -> Vec<&str> {
        self.omissions.not_understood.kinds().into_iter().map(|(word, _)| word).collect()
    }

    /// Counts as many of the events as are wanted, and says how many that is.
    #[inline]
    fn count(&mut self, op: Op, mut events: u64) -> Result<u64, Rejection> {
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
            let cause = format!("more than the limit of {limit} requests; --first N reads a part");
            return Err(Rejection::fatal(cause));
        }
        Ok(events)
    }

    #[inline]
    fn store(&mut self, key: Key<'_>, mut event: Event, times: u64) -> Taken {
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
                format!("{place} has none")
            }
            _ => "pass --time COLUMN with a table, or a log that has dates and times".to_owned(),
        };
        let or_else =
            if self.options.ttl.is_none() { ". --ignore-ttl replays without expiry" } else { "" };
        Rejection::fatal(format!("a time to live needs times: {remedy}{or_else}"))
    }

    /// `advice` tells the user what to do about operations that are not understood.
    pub(crate) fn finish(mut self, advice: &str) -> Result<Trace> {
        if !self.options.skip_bad_lines {
            self.omissions.ensure_few(self.counted as usize, advice)?;
        }
        let old_numbers = self.settle_events().map_err(|rejection| self.error(rejection))?;
        let keys = old_numbers.iter().take_while(|_| self.about.server != Server::None);
        let key_bytes = Vec::from_iter(keys.map(|&key| self.numbering.text(key).len() as u32));
        server::settle(&mut self.events, &key_bytes, &mut self.about, self.options)?;
        let Self { events, numbering, omissions, mut about, is_partial, .. } = self;
        about.notes.extend(omissions.notes());
        if events.requests() == 0 {
            bail!("{}: the trace has no requests{}", self.label, about.note_lines());
        }
        if is_partial {
            about
                .notes
                .push(format!("only the first {} are read", plural(events.requests(), "request")));
        }
        let named = if self.options.enough.is_some() { usize::MAX } else { 3 };
        Ok(Trace {
            events,
            distinct: old_numbers.len(),
            names: numbering.into_names(&old_numbers[..named.min(old_numbers.len())]),
            skipped: omissions.lines(),
            left_out: omissions.into_left_out(),
            about,
            is_partial,
        })
    }

    /// Works out what no single line tells. Gives the number that each key had while it was read.
    fn settle_events(&mut self) -> Result<Vec<u32>, Rejection> {
        for KeyRange { first, len, time } in std::mem::take(&mut self.ranges) {
            for key in first..first + len {
                self.store(Key::Integer(key), Event { time, ..Event::READ }, 1)?;
            }
        }
        let (origin, has_expiry) = (self.about.origin, self.has_expiry());
        if self.first_timeless.is_none() {
            let is_strict = has_expiry || origin == Origin::KeyValueServer;
            if let Some(places) = order::by_time(&self.events, &self.file_starts, is_strict)? {
                if self.has_several_files {
                    self.about.notes.push("the files are merged in order of time".to_owned());
                }
                self.keep(&places)?;
            }
        } else if self.has_several_files {
            let note = "not every line has a time, so the files are replayed in the order given";
            self.about.notes.push(note.to_owned());
        }
        if !self.events.outcomes.is_all_usual() || origin == Origin::KeyValueServer {
            let Self { events, lacks_size, omissions, about, numbering, options, .. } = self;
            let mut is_kept = filled(events.len(), true)?;
            about.notes.extend(outcomes::settle(events, &mut is_kept, omissions)?);
            let mut fills = fills::Fills { events, lacks_size, is_kept: &mut is_kept, origin };
            about.notes.extend(fills.settle(numbering, about.server, options)?);
            if is_kept.contains(&false) {
                let places = (0..).zip(is_kept).filter_map(|(at, is_kept)| is_kept.then_some(at));
                self.keep(&Vec::from_iter(places))?;
            }
        }
        let old_numbers = self.events.renumber(self.numbering.len())?;
        let (events, distinct) = (&mut self.events, old_numbers.len());
        self.about.notes.extend(sizes::settle(events, distinct, &self.lacks_size, origin)?);
        self.about.has_expiry = has_expiry && events.clock.is_some();
        self.about.server = self.options.server.unwrap_or(self.about.server);
        match has_expiry || (self.about.server == Server::Redis && self.first_timeless.is_none()) {
            true => expiry::settle(
                events,
                distinct,
                self.stated_ttls,
                origin != Origin::KeyValueServer,
                self.options,
            )?,
            false => events.clock = None,
        }
        self.about.notes.extend(expiry::note(self.stated_ttls, self.options));
        Ok(old_numbers)
    }

    /// Only the events at these places stay, in this order.
    fn keep(&mut self, places: &[u32]) -> Taken {
        self.events = self.events.select(places)?;
        self.lacks_size = self.lacks_size.select(places)?;
        Ok(())
    }
}

impl Sink for Builder<'_> {
    #[inline]
    fn push(&mut self, key: Key<'_>, event: Event, times: u64) -> Taken {
        event.time.inspect(|&time| self.about.include(time));
        let times = self.count(event.op, times)?;
        self.store(key, event, times)
    }

    fn push_range(&mut self, first: u64, len: u64, time: Option<Micros>) -> Taken {
        time.inspect(|&time| self.about.include(time));
        let (len, ranges) = (self.count(Op::Read, len)?, self.ranges.len());
        extend(&mut self.ranges, ranges + 1, KeyRange { first, len, time })
    }

    fn len(&self) -> usize {
        self.events.len()
    }

    fn record(&mut self, place: usize, outcome: Outcome) -> Taken {
        match place < self.events.len() {
            true => self.events.outcomes.set(place..place + 1, outcome),
            false => Ok(()),
        }
    }

    fn record_unknown(&mut self, from: usize, outcome: Outcome) -> Taken {
        for at in from..self.events.len() {
            if self.events.outcomes.get(at) == Outcome::Unknown
                && self.events.ops.get(at) == Op::Read
            {
                self.record(at, outcome)?;
                if outcome == Outcome::Passed {
                    self.omissions.passed.add(NO_LOOKUP, 1);
                }
            }
        }
        Ok(())
    }

    fn set_renewed(&mut self, is_renewed: &[bool]) -> Taken {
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
        let Omissions { passed, strange, .. } = &mut self.omissions;
        let tally = if outcome == Outcome::Passed { passed } else { strange };
        tally.add(&String::from_utf8_lossy(word), 1);
    }

    fn not_understood(&mut self, kind: &str, lines: u64) {
        self.omissions.not_understood.add(kind, lines);
        if self.omissions.first_not_understood.is_none() {
            self.omissions.first_not_understood = Some(self.place(None));
        }
    }

    fn settle(&mut self, line: u64, taken: Taken) -> Taken {
        match taken.map_err(|rejection| rejection.at(line)) {
            Err(rejection) if !rejection.is_fatal && self.options.skip_bad_lines => {
                _ = self.bad_line(&self.error(rejection));
                Ok(())
            }
            taken => taken,
        }
    }

    fn numbering(&mut self) -> &mut Numbering {
        &mut self.numbering
    }

    fn about(&mut self) -> &mut About {
        &mut self.about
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
