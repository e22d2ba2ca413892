//! The formats of a trace, and the options for reading one.

use std::path::Path;
use std::time::Duration;

use strum::{Display, EnumMessage, VariantArray};

/// The format of a trace file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumMessage, VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    /// A key a line
    Keys,
    /// A table with a key column
    Csv,
    /// The ARC paper's four columns: first key, count, and two that are ignored
    Arc,
    /// A JSON object a line
    Jsonl,
    /// Apache's or nginx's common or combined format
    AccessLog,
    /// The output of Redis's MONITOR
    Redis,
    /// Twitter's cache traces
    Twitter,
    /// MSR Cambridge's block traces
    Msr,
    /// libCacheSim's binary records
    OracleGeneral,
    /// Big-endian integers of 32 bits
    Be32,
    /// Big-endian integers of 64 bits
    Be64,
    /// The W3C extended log format of IIS and CloudFront
    W3c,
}

/// How to read a trace. A column is given by its name, or by its number from 1.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// By default the file's extension decides, and any other file has a key on each line.
    pub format: Option<Format>,
    /// The column of keys. By default it is the only column, or the one named `key`.
    pub key: Option<String>,
    /// The column of operations, such as get, set and delete. By default every row is a read.
    pub op: Option<String>,
    /// The column that says how many times in a row each row happened.
    pub repeat: Option<String>,
    /// The column of sizes in bytes, or several with commas between them, which are added.
    pub size: Option<String>,
    /// The column of priorities. By default it is the one named `power`, if there is one.
    pub power: Option<String>,
    /// The column that says how often an entry may be hit. By default it is the one named `charges`.
    pub charges: Option<String>,
    /// The column of times: seconds since 1970, or RFC 3339.
    pub time: Option<String>,
    /// The column of times to live, in seconds. A blank or 0 gives none.
    pub ttl_column: Option<String>,
    /// The time to live wherever the trace gives none. The trace must have times.
    pub ttl: Option<Duration>,
    /// Whether the times to live that the trace gives are left out.
    pub ignore_ttl: bool,
    /// Reading stops after this many requests.
    pub first: Option<u64>,
    /// The byte between columns. By default it is the comma, semicolon, tab or bar in use.
    pub delimiter: Option<u8>,
    /// Whether the first row names the columns. By default that is told from the rows.
    pub header: Option<bool>,
    /// Whether a line that cannot be read is counted and left out, in place of an error.
    pub skip_bad_lines: bool,
    /// Reading stops once there are this many events, and every key's text is kept.
    #[doc(hidden)]
    pub enough: Option<usize>,
}

impl Options {
    /// The columns that were asked for.
    pub(super) fn columns(&self) -> impl Iterator<Item = &str> {
        let single = [
            &self.key,
            &self.op,
            &self.repeat,
            &self.power,
            &self.charges,
            &self.time,
            &self.ttl_column,
        ];
        single
            .into_iter()
            .flatten()
            .map(String::as_str)
            .chain(self.size.iter().flat_map(|sum| sum.split(',')))
    }

    /// The format to read, from a file of this name.
    pub(super) fn format(&self, name: &str) -> Result<Format, &'static str> {
        let has_columns = self.columns().next().is_some();
        let has_layout = self.delimiter.is_some() || self.header.is_some();
        match self.format.or(Format::by_extension(Path::new(name))) {
            Some(Format::Jsonl) if !has_layout => Ok(Format::Jsonl),
            Some(Format::Csv) => Ok(Format::Csv),
            format if !has_columns && !has_layout => Ok(format.unwrap_or(Format::Keys)),
            None | Some(Format::Arc) if self.format.is_none() => Ok(Format::Csv),
            _ => Err(
                "columns, a delimiter and a header go with --format csv; jsonl takes columns too",
            ),
        }
    }
}

impl Format {
    fn by_extension(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let (_, extensions) = name.split_once('.')?;
        match extensions.rsplit('.').find(|it| !["gz", "zst", "zstd", "xz"].contains(it))? {
            "csv" | "tsv" => Some(Self::Csv),
            "jsonl" | "ndjson" => Some(Self::Jsonl),
            "lis" | "arc" => Some(Self::Arc),
            _ => None,
        }
    }
}
