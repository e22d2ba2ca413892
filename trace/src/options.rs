//! The formats of a trace, and the options for reading one.

use std::path::PathBuf;
use std::time::Duration;

use strum::{Display, EnumMessage, VariantArray};

#[cfg(feature = "flags")]
use crate::flags::{delimiter, filter, one_of, status};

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
    /// Days, as in a spreadsheet
    #[strum(serialize = "d")]
    Days,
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

/// How large a cache is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Capacity {
    /// The most entries that it holds.
    Entries(u64),
    /// The most that its entries' sizes add up to.
    Bytes(u64),
}

/// A server whose own limit a capacity in bytes stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumMessage, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Server {
    /// Bytes mean maxmemory
    Redis,
    /// Bytes mean the limit that -m sets
    Memcached,
    /// Bytes mean the max_size of proxy_cache_path
    Nginx,
    /// Bytes mean the sizes that the log gives, as in a cache inside a program
    #[default]
    None,
}

/// How to read a trace. These are also the flags of `grimoire replay`.
///
/// A column is given by its name, or by its number from 1. One that is not given is found by its
/// usual names, and `"none"` turns that off.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "flags", derive(clap::Args), command(about = None, long_about = None))]
#[non_exhaustive]
pub struct Options {
    /// The format of the trace. By default its extension or its first lines decide.
    #[cfg_attr(feature = "flags", arg(long, ignore_case = true, value_parser = one_of::<Format>()))]
    pub format: Option<Format>,
    /// The column of keys, or several, as in `host,path`. By default it is `key`, or the only column.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub key: Option<String>,
    /// Read only the rows that have this value in this column. A column that is given several times
    /// may have any of its values.
    #[cfg_attr(feature = "flags", arg(long = "where", value_name = "COLUMN=VALUE", value_parser = filter))]
    pub filters: Vec<(String, String)>,
    /// The column of operations, such as get, set and delete. Without one, every row is a read.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub op: Option<String>,
    /// More words that mean a read.
    #[cfg_attr(
        feature = "flags",
        arg(long, value_name = "WORD,WORD", value_delimiter = ',', allow_hyphen_values = true)
    )]
    pub reads: Vec<String>,
    /// More words that mean a write.
    #[cfg_attr(
        feature = "flags",
        arg(long, value_name = "WORD,WORD", value_delimiter = ',', allow_hyphen_values = true)
    )]
    pub writes: Vec<String>,
    /// More words that mean a delete.
    #[cfg_attr(
        feature = "flags",
        arg(long, value_name = "WORD,WORD", value_delimiter = ',', allow_hyphen_values = true)
    )]
    pub deletes: Vec<String>,
    /// The column that says how many times in a row each row happened.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub repeat: Option<String>,
    /// The column of sizes in bytes, or several with commas between them, which are added.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub size: Option<String>,
    /// The column of HTTP statuses. With one, a table is read as a web log.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub status: Option<String>,
    /// The statuses that a cache keeps. By default they are 200, 203, 206, 301, 302, 304 and 308.
    #[cfg_attr(feature = "flags", arg(long, value_name = "N,N", value_delimiter = ',', value_parser = status))]
    pub cached: Option<Vec<u16>>,
    /// The column that says whether the real cache hit.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub outcome: Option<String>,
    /// The layout of an access log: nginx's `log_format` string, in single quotes.
    #[cfg_attr(feature = "flags", arg(long, value_name = "FORMAT"))]
    pub log_format: Option<String>,
    /// All the hosts in a web log serve the same objects, so the host is no part of the key.
    #[cfg_attr(feature = "flags", arg(long))]
    pub one_site: bool,
    /// Columns, such as a range or an edge's location, that are no part of the key though they vary.
    #[cfg_attr(
        feature = "flags",
        arg(long = "ignore-field", value_name = "NAME,NAME", value_delimiter = ',')
    )]
    pub ignored_fields: Vec<String>,
    /// What became of the keys that a Redis log reads and never writes.
    #[cfg_attr(feature = "flags", arg(long, ignore_case = true, value_parser = one_of::<Unwritten>()))]
    pub unwritten: Option<Unwritten>,
    /// Whose limit a capacity in bytes stands for. By default it is the server that wrote the log.
    #[cfg_attr(feature = "flags", arg(long, ignore_case = true, value_parser = one_of::<Server>()))]
    pub server: Option<Server>,
    /// A file with the output of `redis-cli info`, to correct the memory that an entry takes.
    #[cfg_attr(feature = "flags", arg(long, value_name = "FILE"))]
    pub redis_info: Option<PathBuf>,
    /// The column of priorities. By default it is the one named `power`, if there is one.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub power: Option<String>,
    /// The column that says how often an entry may be hit. By default it is the one named `charges`.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub charges: Option<String>,
    /// The column of times: numbers, or RFC 3339.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub time: Option<String>,
    /// What the numbers in that column count. By default its name tells, or their size.
    #[cfg_attr(feature = "flags", arg(long, ignore_case = true, value_parser = one_of::<TimeUnit>()))]
    pub time_unit: Option<TimeUnit>,
    /// The layout of the times in that column, as in `'%d.%m.%Y %H:%M:%S'`.
    #[cfg_attr(
        feature = "flags",
        arg(long, value_name = "STRFTIME", conflicts_with = "time_unit")
    )]
    pub time_format: Option<String>,
    /// The column of times to live, in seconds. A blank or 0 gives none.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub ttl_column: Option<String>,
    /// The time to live, as in 90s or 1h, for a trace that has times and gives none itself.
    #[cfg_attr(feature = "flags", arg(long, value_name = "DURATION", value_parser = humantime::parse_duration))]
    pub ttl: Option<Duration>,
    /// Leave out the real cache's times to live, to ask what another would give.
    #[cfg_attr(feature = "flags", arg(long))]
    pub ignore_ttl: bool,
    /// Stop reading after this many requests.
    #[cfg_attr(feature = "flags", arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..)))]
    pub first: Option<u64>,
    /// The character between columns. By default it is the comma, semicolon, tab or bar in use.
    #[cfg_attr(feature = "flags", arg(long, value_name = "CHARACTER|tab|space", value_parser = delimiter))]
    pub delimiter: Option<u8>,
    /// The first row names the columns. By default that is told from the rows.
    #[cfg_attr(feature = "flags", arg(long, num_args = 0, default_missing_value = "true"))]
    #[cfg_attr(feature = "flags", arg(default_value_if("no_header", "true", "false")))]
    pub header: Option<bool>,
    /// The first row is a request.
    #[cfg(feature = "flags")]
    #[arg(long, conflicts_with = "header")]
    pub(crate) no_header: bool,
    /// Count and leave out the lines that cannot be read or are not understood.
    #[cfg_attr(feature = "flags", arg(long))]
    pub skip_bad_lines: bool,
    /// Reading stops once there are this many events, and every key's text is kept.
    #[doc(hidden)]
    #[cfg_attr(feature = "flags", arg(skip))]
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

    /// Those and the columns of the filters, without any that were given by number.
    pub(crate) fn column_names(&self) -> impl Iterator<Item = &str> {
        let filtered = self.filters.iter().map(|(column, _)| column.trim());
        self.columns().chain(filtered).filter(|column| column.parse::<usize>().is_err())
    }

    pub(crate) fn has_verbs(&self) -> bool {
        [&self.reads, &self.writes, &self.deletes].iter().any(|words| !words.is_empty())
    }
}

/// Whether this, given for a column, turns it off.
pub(crate) fn is_none(column: &str) -> bool {
    column.trim().eq_ignore_ascii_case("none")
}
