//! A trace in memory.

use std::fmt;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, anyhow};
use compact_str::CompactString;
use grimoire_check::player::Access;
use grimoire_check::words::{plural, quoted};

use crate::builder::{Builder, Key};
use crate::{Options, Progress, files, formats};

/// What `Cache` takes for each entry beside its key and value, at most.
const BOOKKEEPING_BYTES: u64 = 48;

/// The events of a recording. Keys are numbered in order of first appearance.
#[derive(Debug, Default)]
pub struct Trace {
    pub(crate) keys: Vec<u32>,
    /// These three are empty while every event has the value in `Event::READ`.
    pub(crate) ops: Vec<Op>,
    pub(crate) powers: Vec<u64>,
    pub(crate) charges: Vec<u64>,
    /// Empty if the trace has no sizes.
    pub(crate) sizes: Vec<u64>,
    pub(crate) distinct: usize,
    /// The first keys, by number: a few, or all of them if only a part of the file was wanted.
    pub(crate) names: Vec<Key>,
    /// Whether each name is the bytes of a `u64`, not text.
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

/// What an event does. Only a read is a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Op {
    /// The key is looked up, and stored if it is missing.
    Read,
    /// The key is stored.
    Write,
    /// The key is forgotten.
    Delete,
}

impl Op {
    #[doc(hidden)]
    pub fn on<K>(self, key: K) -> Access<K> {
        match self {
            Self::Read => Access::Read(key),
            Self::Write => Access::Write(key),
            Self::Delete => Access::Delete(key),
        }
    }
}

/// One access to a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// What is done.
    pub op: Op,
    /// The key's number.
    pub key: u32,
    /// The entry's priority, if it is stored.
    pub power: u64,
    /// How many hits the entry may have before it is forgotten.
    pub charges: u64,
    /// In bytes.
    pub size: Option<u64>,
}

impl Event {
    /// What a line means unless it says more.
    pub(crate) const READ: Self =
        Self { op: Op::Read, key: 0, power: 1, charges: u64::MAX, size: None };
}

/// The events with their keys as a service would have them.
#[doc(hidden)]
pub enum OwnKeys {
    Numbers(Vec<Access<u64>>),
    Texts(Vec<Access<CompactString>>),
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
        self.len() - self.ops.iter().filter(|&&op| op != Op::Read).count()
    }

    /// How many different keys there are.
    pub fn distinct(&self) -> usize {
        self.distinct
    }

    #[doc(hidden)]
    #[inline]
    pub fn event(&self, at: usize) -> Event {
        let Event { op, power, charges, .. } = Event::READ;
        Event {
            key: self.keys[at],
            op: self.ops.get(at).copied().unwrap_or(op),
            power: self.powers.get(at).copied().unwrap_or(power),
            charges: self.charges.get(at).copied().unwrap_or(charges),
            size: self.sizes.get(at).copied(),
        }
    }

    /// A capacity that is as good as any larger one, for a cache that allocates ahead.
    #[doc(hidden)]
    pub fn ample_capacity(&self) -> usize {
        4 * self.distinct + 1000
    }

    /// Whether the events have sizes.
    pub fn has_sizes(&self) -> bool {
        !self.sizes.is_empty()
    }

    /// Whether a plain LRU cache can play it: there is one power, and no charges run out.
    #[doc(hidden)]
    pub fn is_plain_lru(&self) -> bool {
        let events = (0..self.powers.len()).map(|at| self.event(at));
        let mut powers = events.filter(|event| event.op != Op::Delete).map(|event| event.power);
        let first = powers.next();
        self.charges.is_empty() && powers.all(|power| Some(power) == first)
    }

    /// The first events, as a trace of their own.
    #[doc(hidden)]
    pub fn first(&self, events: usize) -> Self {
        fn first<T: Clone>(column: &[T], len: usize) -> Vec<T> {
            column[..len.min(column.len())].to_vec()
        }
        let keys = first(&self.keys, events);
        let distinct = keys.iter().max().map_or(0, |&last| last as usize + 1);
        Self {
            ops: first(&self.ops, events),
            powers: first(&self.powers, events),
            charges: first(&self.charges, events),
            names: first(&self.names, distinct),
            has_numeric_keys: self.has_numeric_keys,
            keys,
            distinct,
            ..Self::default()
        }
    }

    /// The trace must have been read with `enough`, so that it has all its names.
    #[doc(hidden)]
    pub fn own_keys(&self) -> OwnKeys {
        let number =
            |key| self.name(key).parse::<u64>().ok().filter(|n| n.to_string() == self.name(key));
        match self.events().map(|event| Some(event.op.on(number(event.key)?))).collect() {
            Some(numbers) => OwnKeys::Numbers(numbers),
            None => OwnKeys::Texts(
                self.events().map(|event| event.op.on(self.name(event.key))).collect(),
            ),
        }
    }

    /// The bytes that a full `Cache` takes for its keys and bookkeeping, and for its values if the
    /// trace has sizes. Text keys count as `String`s.
    #[doc(hidden)]
    pub fn memory(&self, entries: u64) -> (u64, Option<u64>) {
        let Trace { keys, sizes, distinct, key_bytes, has_numeric_keys, .. } = self;
        let share = entries as f64 / *distinct as f64;
        let handles = if *has_numeric_keys { 0 } else { size_of::<String>() as u64 };
        let own = entries * (BOOKKEEPING_BYTES + handles) + (*key_bytes as f64 * share) as u64;
        let mut size_of_key = vec![0; if sizes.is_empty() { 0 } else { *distinct }];
        for (&key, &size) in keys.iter().zip(sizes) {
            size_of_key[key as usize] = size.max(size_of_key[key as usize]);
        }
        let values = size_of_key.into_iter().map(|size| size as f64).sum::<f64>() * share;
        (own, self.has_sizes().then_some(values as u64))
    }

    pub(crate) fn name(&self, key: u32) -> CompactString {
        let bytes = &self.names[key as usize][..];
        match bytes.try_into() {
            Ok(number) if self.has_numeric_keys => u64::from_le_bytes(number).to_string().into(),
            _ => CompactString::from_utf8_lossy(bytes),
        }
    }

    /// What was read, in lines for the user: enough to see a wrong column or a lost line.
    pub fn account(&self, label: &str) -> String {
        let first: Vec<String> =
            (0..self.distinct.min(3)).map(|key| quoted(self.name(key as u32))).collect();
        let notes: String = self.notes.iter().map(|note| format!("\nnote: {note}")).collect();
        format!("Read {label}: {self}.\nThe first keys: {}{notes}", first.join(", "))
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extent = if self.is_partial { "only its first " } else { "" };
        write!(f, "form {}; {extent}{}, ", self.form, plural(self.requests(), "request"))?;
        for (op, noun) in [(Op::Write, "write"), (Op::Delete, "delete")] {
            match self.ops.iter().filter(|&&other| other == op).count() {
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
