//! The formats of a trace, and the options for reading one.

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
    /// A web server's log: the common or combined format, or any with a log format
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
    /// The output of memcached's watch command
    Memcached,
}

/// What the numbers in a column of times count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumMessage, VariantArray)]
pub enum TimeUnit {
    /// Seconds
    #[strum(serialize = "s")]
    Seconds,
    /// Milliseconds
    #[strum(serialize = "ms")]
    Milliseconds,
    /// Microseconds
    #[strum(serialize = "us")]
    Microseconds,
    /// Nanoseconds
    #[strum(serialize = "ns")]
    Nanoseconds,
}

/// What became of the keys that a Redis log reads and never writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumMessage, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Unwritten {
    /// The server held them before the recording began
    Held,
    /// They do not exist
    Absent,
}

/// How to read a trace.
///
/// A column is given by its name, or by its number from 1. One that is not given is found by its
/// usual names, and `"none"` turns that off.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// By default the file's extension or its first lines decide.
    pub format: Option<Format>,
    /// The column of keys, or several with commas between them. By default it is the only column, or
    /// the one named `key`.
    pub key: Option<String>,
    /// The column of operations, such as get, set and delete. Without one, every row is a read.
    pub op: Option<String>,
    /// More words that mean a read.
    pub reads: Vec<String>,
    /// More words that mean a write.
    pub writes: Vec<String>,
    /// More words that mean a delete.
    pub deletes: Vec<String>,
    /// The column that says how many times in a row each row happened.
    pub repeat: Option<String>,
    /// The column of sizes in bytes, or several with commas between them, which are added.
    pub size: Option<String>,
    /// The column of HTTP statuses. With one, a table is read as a web log.
    pub status: Option<String>,
    /// The statuses that a cache keeps. By default they are 200, 203, 206, 301, 302, 304 and 308.
    pub cached: Option<Vec<u16>>,
    /// The column that says whether the real cache hit.
    pub outcome: Option<String>,
    /// The layout of an access log, as nginx's `log_format` gives it.
    pub log_format: Option<String>,
    /// Whether all the hosts that a web log names serve the same objects.
    pub one_site: bool,
    /// For a Redis log. Without it, an answer that depends on it is refused.
    pub unwritten: Option<Unwritten>,
    /// The column of priorities. By default it is the one named `power`, if there is one.
    pub power: Option<String>,
    /// The column that says how often an entry may be hit. By default it is the one named `charges`.
    pub charges: Option<String>,
    /// The column of times: numbers, or RFC 3339.
    pub time: Option<String>,
    /// By default the column's name tells, or the size of a time since 1970. Else it is seconds.
    pub time_unit: Option<TimeUnit>,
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
    /// The columns that were asked for, with those of a list one by one.
    pub(crate) fn columns(&self) -> impl Iterator<Item = &str> {
        let Self { key, op, repeat, size, status, outcome, power, charges, time, .. } = self;
        let all = [key, op, repeat, size, status, outcome, power, charges, time, &self.ttl_column];
        let lists = all.into_iter().flatten().filter(|column| !is_none(column));
        lists.flat_map(|list| list.split(',')).map(str::trim)
    }

    /// The same, without those that were given by number.
    pub(crate) fn column_names(&self) -> impl Iterator<Item = &str> {
        self.columns().filter(|column| column.parse::<usize>().is_err())
    }

    pub(crate) fn has_verbs(&self) -> bool {
        [&self.reads, &self.writes, &self.deletes].iter().any(|words| !words.is_empty())
    }
}

/// Whether this, given for a column, turns it off.
pub(crate) fn is_none(column: &str) -> bool {
    column.trim().eq_ignore_ascii_case("none")
}
