//! A trace in memory.

use std::fmt;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, anyhow};
use grimoire_check::words::{plural, quoted};

use crate::builder::Builder;
use crate::column::{Column, Sizes};
use crate::event::{Micros, Renewal};
use crate::numbering::Name;
use crate::{Event, Op, Options, Progress, files, formats};

/// The events of a recording. Keys are numbered in order of first appearance.
#[derive(Debug)]
pub struct Trace {
    pub(crate) keys: Vec<u32>,
    pub(crate) ops: Column<Op>,
    pub(crate) powers: Column<u64>,
    pub(crate) charges: Column<u64>,
    pub(crate) sizes: Option<Sizes>,
    /// `None` if nothing expires.
    pub(crate) expiry: Option<Expiry>,
    pub(crate) distinct: usize,
    /// The first keys, by number: a few, or all of them if only a part of the file was wanted.
    pub(crate) names: Vec<Name>,
    pub(crate) has_numeric_keys: bool,
    /// Of the distinct keys together.
    pub(crate) key_bytes: u64,
    pub(crate) skipped: u64,
    /// The form, with the choices that were made in reading it.
    pub(crate) form: String,
    /// Whether the file may go on past these events.
    pub(crate) is_partial: bool,
    pub(crate) notes: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Expiry {
    /// They never run back.
    pub(crate) times: Column<Micros>,
    pub(crate) ttls: Column<Micros>,
    pub(crate) renewals: Column<Renewal>,
}

impl Trace {
    /// Reads a file, or standard input for `-`. It may be compressed with gzip, zstd or xz.
    ///
    /// # Errors
    /// If the file cannot be read, could be read in two ways, or is over a limit.
    pub fn open(path: &Path, options: &Options, progress: Progress<'_>) -> Result<Self> {
        Self::read(&files::label(path), files::open_decompressed(path)?, options, progress)
    }

    /// Reads bytes that are not compressed. `name` stands in errors, and may imply the format.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn read(
        name: &str,
        source: impl Read,
        options: &Options,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let format = options.format(name).map_err(|cause| anyhow!(cause))?;
        let mut builder = Builder::new(name, format.to_string(), options, progress);
        formats::read(format, name, source, options, &mut builder)?;
        builder.finish()
    }

    /// The events, in order.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event> + Clone {
        (0..self.len()).map(|at| self.event(at))
    }

    pub(crate) fn len(&self) -> usize {
        self.keys.len()
    }

    /// How many of the events are reads.
    pub fn requests(&self) -> usize {
        self.len() - self.ops.values().iter().filter(|&&op| op != Op::Read).count()
    }

    /// How many different keys there are.
    pub fn distinct(&self) -> usize {
        self.distinct
    }

    #[doc(hidden)]
    #[inline]
    pub fn event(&self, at: usize) -> Event {
        let expiry = self.expiry.as_ref();
        Event {
            key: self.keys[at],
            op: self.ops.get(at),
            power: self.powers.get(at),
            charges: self.charges.get(at),
            size: self.sizes.as_ref().map(|sizes| sizes.get(at)),
            time: expiry.map(|expiry| expiry.times.get(at)),
            ttl: expiry.map(|expiry| expiry.ttls.get(at)),
            renewal: expiry.map_or(Renewal::Always, |expiry| expiry.renewals.get(at)),
        }
    }

    /// Whether entries have a time to live.
    pub fn has_expiry(&self) -> bool {
        self.expiry.is_some()
    }

    /// A capacity that is as good as any larger one, for a cache that allocates ahead.
    #[doc(hidden)]
    pub fn ample_capacity(&self) -> usize {
        4 * self.distinct + 1000
    }

    /// Whether the events have sizes.
    pub fn has_sizes(&self) -> bool {
        self.sizes.is_some()
    }

    /// Whether a plain LRU cache can play it: there is one power, and no charges run out.
    #[doc(hidden)]
    pub fn is_plain_lru(&self) -> bool {
        let events = self.events().take(if self.powers.is_all_usual() { 0 } else { usize::MAX });
        let mut powers = events.filter(|event| event.op != Op::Delete).map(|event| event.power);
        let first = powers.next();
        self.charges.is_all_usual() && powers.all(|power| Some(power) == first)
    }

    /// The first events, as a trace of their own with no expiry.
    #[doc(hidden)]
    pub fn first(&self, events: usize) -> Self {
        let keys = self.keys[..events.min(self.len())].to_vec();
        let distinct = keys.iter().max().map_or(0, |&last| last as usize + 1);
        Self {
            ops: self.ops.first(events),
            powers: self.powers.first(events),
            charges: self.charges.first(events),
            sizes: self.sizes.as_ref().map(|sizes| sizes.first(events)),
            names: self.names[..distinct.min(self.names.len())].to_vec(),
            has_numeric_keys: self.has_numeric_keys,
            keys,
            distinct,
            ..Self::empty()
        }
    }

    pub(crate) fn empty() -> Self {
        Self {
            keys: Vec::new(),
            ops: Column::new(Event::READ.op),
            powers: Column::new(Event::READ.power),
            charges: Column::new(Event::READ.charges),
            sizes: None,
            expiry: None,
            distinct: 0,
            names: Vec::new(),
            has_numeric_keys: false,
            key_bytes: 0,
            skipped: 0,
            form: String::new(),
            is_partial: false,
            notes: Vec::new(),
        }
    }

    /// A key's text. Past the first few, the trace must have been read with `enough`.
    #[doc(hidden)]
    pub fn name(&self, key: u32) -> &[u8] {
        &self.names[key as usize]
    }

    /// What was read, in lines for the user: enough to see a wrong column or a lost line.
    pub fn account(&self, label: &str) -> String {
        let first: Vec<String> = (0..self.distinct.min(3))
            .map(|key| quoted(String::from_utf8_lossy(self.name(key as u32)).as_ref()))
            .collect();
        let notes: String = self.notes.iter().map(|note| format!("\nnote: {note}")).collect();
        format!("Read {label}: {self}.\nThe first keys: {}{notes}", first.join(", "))
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extent = if self.is_partial { "only its first " } else { "" };
        write!(f, "form {}; {extent}{}, ", self.form, plural(self.requests(), "request"))?;
        let kinds: [(&[Op], _); 3] = [
            (&[Op::Write, Op::Add, Op::Replace], "write"),
            (&[Op::Delete], "delete"),
            (&[Op::Expire], "new TTL"),
        ];
        for (ops, noun) in kinds {
            match self.ops.values().iter().filter(|op| ops.contains(op)).count() {
                0 => {}
                events => write!(f, "{}, ", plural(events, noun))?,
            }
        }
        write!(
            f,
            "{}, {} skipped",
            plural(self.distinct, "distinct key"),
            plural(self.skipped, "line")
        )
    }
}
