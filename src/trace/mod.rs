//! Recorded traces: a file for each format, and the hit ratios that follow from them.

mod access_log;
mod arc;
mod binary;
mod builder;
mod columns;
pub mod curve;
mod jsonl;
mod keys;
mod options;
mod redis;
mod table;
#[cfg(test)]
mod tests;

use std::fmt;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, anyhow};
use compact_str::CompactString;
use grimoire_check::words::{plural, quoted};
use indicatif::ProgressBar;

use self::builder::{Builder, Key};
pub use self::options::{Format, TraceOptions};
use crate::files::{self, Lines};

/// How many lines from the top the readers look at to learn a file's shape.
const SAMPLE_LINES: usize = 50;
/// For the formats whose lines hold whole values.
const LONG_LINE_BYTES: usize = 64 << 20;

/// The events of a recording. Keys are numbered in order of first appearance.
#[derive(Debug, Default)]
pub struct Trace {
    keys: Vec<u32>,
    /// These three are empty while every event has the value in `Event::READ`.
    ops: Vec<Op>,
    powers: Vec<u64>,
    charges: Vec<u64>,
    /// Empty if the trace has no sizes.
    sizes: Vec<u64>,
    distinct: usize,
    /// The first keys, by number: a few, or all of them if only a part of the file was wanted.
    names: Vec<Key>,
    /// Whether each name is the bytes of a `u64`, not text.
    has_numeric_keys: bool,
    /// Of the distinct keys together.
    key_bytes: u64,
    skipped: u64,
    /// The form, with the choices that were made in reading it.
    form: String,
    /// Whether the file may go on past these events.
    is_partial: bool,
    notes: Vec<String>,
}

/// What an event does. Only a read is a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// A cast and, on a miss, a prepare.
    Read,
    /// A prepare.
    Write,
    /// The key is forgotten.
    Delete,
}

/// One access to a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    pub op: Op,
    pub key: u32,
    pub power: u64,
    pub charges: u64,
    pub size: Option<u64>,
}

impl Event {
    /// What a line means unless it says more.
    const READ: Self = Self { op: Op::Read, key: 0, power: 1, charges: u64::MAX, size: None };
}

/// The events with their keys as a service would have them.
pub enum OwnKeys {
    Numbers(Vec<(Op, u64)>),
    Texts(Vec<(Op, CompactString)>),
}

impl Trace {
    /// Reads a file, or standard input for `-`.
    pub fn open(path: &Path, options: &TraceOptions, bar: &ProgressBar) -> Result<Self> {
        let source = files::open_decompressed(path)?;
        let is_tsv = files::file_name(path).to_lowercase().split('.').skip(1).any(|it| it == "tsv");
        let options = TraceOptions { is_tsv, ..options.clone() };
        Self::read(&files::label(path), source, Format::by_extension(path), &options, bar)
    }

    /// `implied` is the form that the file's name suggests, if any.
    pub fn read(
        label: &str,
        source: impl Read,
        implied: Option<Format>,
        options: &TraceOptions,
        bar: &ProgressBar,
    ) -> Result<Self> {
        let format = options.format(implied).map_err(|cause| anyhow!(cause))?;
        let mut builder = Builder::new(label, format.name(), options, bar);
        let (into, text) = (&mut builder, |source| Lines::new(label, source));
        match format {
            Format::Keys => keys::read(&mut text(source), into, options.format.is_some()),
            Format::Csv => table::read(&mut text(source), into, options),
            Format::Twitter => table::read_twitter(&mut text(source), into),
            Format::Msr => table::read_msr(&mut text(source), into),
            Format::Arc => arc::read(&mut text(source), into),
            Format::Jsonl => {
                jsonl::read(&mut text(source).with_limit(LONG_LINE_BYTES), into, options)
            }
            Format::AccessLog => into.each_line(&mut text(source), access_log::read_line),
            Format::Redis => redis::read(&mut text(source).with_limit(LONG_LINE_BYTES), into),
            Format::OracleGeneral | Format::Be32 | Format::Be64 => {
                binary::read(source, format, into)
            }
        }?;
        builder.finish()
    }

    /// How many events there are.
    pub(crate) fn len(&self) -> usize {
        self.keys.len()
    }

    /// How many of them are reads.
    pub fn requests(&self) -> usize {
        self.len() - self.ops.iter().filter(|&&op| op != Op::Read).count()
    }

    /// How many different keys there are.
    pub fn distinct(&self) -> usize {
        self.distinct
    }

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

    pub fn has_sizes(&self) -> bool {
        !self.sizes.is_empty()
    }

    /// Whether a plain LRU cache can play it: there is one power, and no charges run out.
    pub fn is_plain_lru(&self) -> bool {
        let events = (0..self.powers.len()).map(|at| self.event(at));
        let mut powers = events.filter(|event| event.op != Op::Delete).map(|event| event.power);
        let first = powers.next();
        self.charges.is_empty() && powers.all(|power| Some(power) == first)
    }

    /// The first events, as a trace of their own.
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
    pub fn own_keys(&self) -> OwnKeys {
        let events = || (0..self.len()).map(|at| self.event(at));
        let number =
            |key| self.name(key).parse::<u64>().ok().filter(|n| n.to_string() == self.name(key));
        match events().map(|event| Some((event.op, number(event.key)?))).collect() {
            Some(numbers) => OwnKeys::Numbers(numbers),
            None => {
                OwnKeys::Texts(events().map(|event| (event.op, self.name(event.key))).collect())
            }
        }
    }

    fn name(&self, key: u32) -> CompactString {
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

fn is_number(text: &[u8]) -> bool {
    text.first().is_some_and(|first| b"+-0123456789".contains(first))
        && str::from_utf8(text).is_ok_and(|text| text.parse::<f64>().is_ok())
}

/// A word that starts the last line of a report, and not a request.
fn is_total(text: &[u8]) -> bool {
    let words = ["total", "totals", "grand total", "subtotal", "sum", "average"];
    words
        .iter()
        .any(|word| text.strip_suffix(b":").unwrap_or(text).eq_ignore_ascii_case(word.as_bytes()))
}

/// Without the white space around it, or the byte-order mark of a file that was appended.
fn trimmed(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii()
}
