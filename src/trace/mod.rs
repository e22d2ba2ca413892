//! Recorded traces: a key for each request, and perhaps a power and charges.

mod arc;
mod builder;
mod csv;
mod keys;

use std::fmt;
use std::path::Path;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use grimoire_check::words::count;

use self::builder::Builder;
use crate::files::Lines;

/// The form of a trace file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// A key a line
    Keys,
    /// A table with a key column
    Csv,
    /// The ARC paper's four columns: first key, count, and two that are ignored
    Arc,
}

/// How to read a trace.
#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Reading a trace")]
pub struct TraceOptions {
    /// The form of the trace [default: csv for .csv and .tsv, arc for .lis and .arc, else keys]
    #[arg(long, ignore_case = true)]
    pub format: Option<Format>,
    /// The key column, by name or by number from 1 [default: the only column, or "key"]
    #[arg(long, value_name = "COLUMN", visible_alias = "key-column")]
    pub key: Option<String>,
    /// The power column [default: "power" if there is one, else power is 1]
    #[arg(long, value_name = "COLUMN")]
    pub power: Option<String>,
    /// The charges column [default: "charges" if there is one, else charges never run out]
    #[arg(long, value_name = "COLUMN")]
    pub charges: Option<String>,
    /// The character between columns, or "tab" [default: the comma, semicolon, tab or bar in use]
    #[arg(long, value_name = "CHARACTER", value_parser = csv::parse_delimiter)]
    pub delimiter: Option<u8>,
    /// The first row names the columns
    #[arg(long)]
    pub header: bool,
    /// The first row is a request
    #[arg(long, conflicts_with = "header")]
    pub no_header: bool,
}

/// The requests of a recording. Keys are numbered in order of first appearance.
#[derive(Debug)]
pub struct Trace {
    keys: Vec<u32>,
    /// Empty, or one for each key; so is `charges`.
    powers: Vec<u64>,
    charges: Vec<u64>,
    names: Vec<Box<[u8]>>,
    skipped: u64,
    /// The form, with the choices that were made in reading it.
    form: String,
}

/// What an event does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Op {
    Read,
    Write,
    Delete,
}

pub enum OwnKeys {
    Numbers(Vec<(Op, u64)>),
    Texts(Vec<(Op, compact_str::CompactString)>),
}

/// One line of a trace.
#[derive(Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Event {
    pub op: Op,
    pub key: u32,
    pub power: u64,
    pub charges: u64,
}

impl Trace {
    /// Reads a file, or standard input for `-`.
    pub fn open(path: &Path, options: &TraceOptions) -> Result<Self> {
        Self::read(Lines::open(path)?, Format::by_extension(path), options)
    }

    /// `implied` is the form that the file's name suggests, if any.
    pub fn read(
        mut lines: Lines<'_>,
        implied: Option<Format>,
        options: &TraceOptions,
    ) -> Result<Self> {
        let about_columns =
            TraceOptions { format: None, ..options.clone() } != TraceOptions::default();
        let format = match options.format {
            Some(Format::Keys | Format::Arc) if about_columns => {
                bail!("columns, a delimiter and a header go with --format csv")
            }
            Some(format) => format,
            None if about_columns => Format::Csv,
            None => implied.unwrap_or(Format::Keys),
        };
        let mut builder = Builder::default();
        let form = match format {
            Format::Keys => keys::read(&mut lines, &mut builder, options.format.is_some())?,
            Format::Csv => csv::read(&mut lines, &mut builder, options)?,
            Format::Arc => arc::read(&mut lines, &mut builder)?,
        };
        builder.finish(form).ok_or_else(|| lines.file_error("the trace has no requests"))
    }

    /// How many requests there are: 1 or more.
    pub fn requests(&self) -> usize {
        self.keys.len()
    }

    /// How many different keys there are.
    pub fn distinct(&self) -> usize {
        self.names.len()
    }

    /// How many events there are.
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn is_plain_lru(&self) -> bool {
        self.powers.is_empty() && self.charges.is_empty()
    }

    pub fn first(&self, events: usize) -> Self {
        let keys: Vec<u32> = self.keys.iter().copied().take(events).collect();
        let [powers, charges] =
            [&self.powers, &self.charges].map(|c| c.iter().copied().take(events).collect());
        let names = self.names[..=*keys.iter().max().unwrap_or(&0) as usize].to_vec();
        Self { keys, powers, charges, names, skipped: 0, form: String::new() }
    }

    pub fn own_keys(&self) -> OwnKeys {
        let text =
            |key: u32| compact_str::CompactString::from_utf8_lossy(&self.names[key as usize]);
        let numbers = self.keys.iter().map(|&key| Some((Op::Read, text(key).parse().ok()?)));
        match numbers.collect() {
            Some(numbers) => OwnKeys::Numbers(numbers),
            None => OwnKeys::Texts(self.keys.iter().map(|&key| (Op::Read, text(key))).collect()),
        }
    }

    /// The request at an index.
    pub fn event(&self, at: usize) -> Event {
        Event {
            op: Op::Read,
            key: self.keys[at],
            power: self.powers.get(at).copied().unwrap_or(1),
            charges: self.charges.get(at).copied().unwrap_or(u64::MAX),
        }
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (requests, distinct) = (count(self.requests()), count(self.distinct()));
        write!(f, "form {}; {requests} requests, {distinct} distinct keys, ", self.form)?;
        write!(
            f,
            "{} line{} skipped",
            count(self.skipped),
            if self.skipped == 1 { "" } else { "s" }
        )
    }
}

impl Format {
    fn by_extension(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let mut extensions = name.split('.').skip(1).collect::<Vec<_>>().into_iter().rev();
        match extensions.find(|extension| !["gz", "zst", "zstd"].contains(extension))? {
            "csv" | "tsv" => Some(Self::Csv),
            "lis" | "arc" => Some(Self::Arc),
            _ => None,
        }
    }
}

/// How many lines from the top the readers look at to learn a file's shape.
const SAMPLE_LINES: usize = 50;

fn is_number(text: &[u8]) -> bool {
    text.first().is_some_and(|first| b"+-0123456789".contains(first))
        && str::from_utf8(text).is_ok_and(|text| text.parse::<f64>().is_ok())
}

/// Without the white space around it, or the byte-order mark of a file that was appended.
fn trimmed(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii()
}

#[cfg(test)]
mod tests;
