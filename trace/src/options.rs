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
    /// One key on each line
    Keys,
    /// A table with a key column
    Csv,
    /// The ARC paper's four columns: first key, number of keys, and two that are ignored
    Arc,
    /// One JSON object on each line
    Jsonl,
    /// A web server's log in the common or combined format, or in the layout of --log-format
    AccessLog,
    /// The output of Redis's MONITOR
    Redis,
    /// Twitter's cache traces
    Twitter,
    /// MSR Cambridge's block traces
    Msr,
    /// libCacheSim's binary oracleGeneral records
    OracleGeneral,
    /// Binary keys, as big-endian 32-bit integers
    Be32,
    /// Binary keys, as big-endian 64-bit integers
    Be64,
    /// The W3C extended log format of IIS and CloudFront
    W3c,
    /// The output of memcached's watch command
    Memcached,
}

/// The unit of the numbers in a column of timestamps.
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

/// What to assume about keys that a Redis log reads but never writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumMessage, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Unwritten {
    /// The server already had these keys when the recording began
    Held,
    /// These keys do not exist
    Absent,
}

/// How large a cache is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Capacity {
    /// The maximum number of entries.
    Entries(u64),
    /// The maximum total size of the entries, in bytes.
    Bytes(u64),
}

/// The server to simulate. It decides what a capacity in bytes means, and how entries are evicted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumMessage, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Server {
    /// A capacity in bytes is Redis's maxmemory
    Redis,
    /// A capacity in bytes is memcached's -m limit
    Memcached,
    /// A capacity in bytes is the max_size of nginx's proxy_cache_path
    Nginx,
    /// Count only the sizes in the log, with no server overhead, as for an in-process cache
    #[default]
    None,
}

/// How to read a trace. These are also the flags of `grimoire replay`.
///
/// A column is given by its name, or by its number counting from 1. Most columns that are not given
/// are detected by common names, such as `size`. The value `"none"` turns that detection off.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "flags", derive(clap::Args), command(about = None, long_about = None))]
#[non_exhaustive]
pub struct Options {
    /// The format of the trace. By default it is detected from the file's extension or first lines.
    #[cfg_attr(feature = "flags", arg(long, ignore_case = true, value_parser = one_of::<Format>()))]
    pub format: Option<Format>,
    /// The column that holds the cache key, or several to join, as in `host,path`. The default is the
    /// column named `key`, or the only column.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub key: Option<String>,
    /// Read only the rows that have this value in this column. Repeat the flag with the same column
    /// to accept several values.
    #[cfg_attr(feature = "flags", arg(long = "where", value_name = "COLUMN=VALUE", value_parser = filter))]
    pub filters: Vec<(String, String)>,
    /// The column of operations, such as get, set and delete. If there is none, every row is a read.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub op: Option<String>,
    /// Extra words in the operation column that mean a read.
    #[cfg_attr(
        feature = "flags",
        arg(long, value_name = "WORD,WORD", value_delimiter = ',', allow_hyphen_values = true)
    )]
    pub reads: Vec<String>,
    /// Extra words in the operation column that mean a write.
    #[cfg_attr(
        feature = "flags",
        arg(long, value_name = "WORD,WORD", value_delimiter = ',', allow_hyphen_values = true)
    )]
    pub writes: Vec<String>,
    /// Extra words in the operation column that mean a delete.
    #[cfg_attr(
        feature = "flags",
        arg(long, value_name = "WORD,WORD", value_delimiter = ',', allow_hyphen_values = true)
    )]
    pub deletes: Vec<String>,
    /// The column that says how many consecutive times each row's operation happened.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub repeat: Option<String>,
    /// The column of entry sizes in bytes. Several columns, separated by commas, are added together.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub size: Option<String>,
    /// The column of HTTP status codes. A table with such a column is read as a web log.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub status: Option<String>,
    /// The HTTP status codes that the cache stores. The default is 200,203,206,301,302,304,308.
    #[cfg_attr(feature = "flags", arg(long, value_name = "N,N", value_delimiter = ',', value_parser = status))]
    pub cached: Option<Vec<u16>>,
    /// The column that says whether each request hit in the cache that wrote the log.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub outcome: Option<String>,
    /// The layout of an access log: nginx's `log_format` string, in single quotes.
    #[cfg_attr(feature = "flags", arg(long, value_name = "FORMAT"))]
    pub log_format: Option<String>,
    /// Leave the host out of the key, because all hosts in the web log serve the same objects.
    #[cfg_attr(feature = "flags", arg(long))]
    pub one_site: bool,
    /// Columns, such as a byte range or a CDN location, that vary but are not part of the cache key.
    #[cfg_attr(
        feature = "flags",
        arg(long = "ignore-field", value_name = "NAME,NAME", value_delimiter = ',')
    )]
    pub ignored_fields: Vec<String>,
    /// What to assume about keys that a Redis log reads but never writes.
    #[cfg_attr(feature = "flags", arg(long, ignore_case = true, value_parser = one_of::<Unwritten>()))]
    pub unwritten: Option<Unwritten>,
    /// The server whose memory use and eviction to simulate. The default is the server that wrote the
    /// log.
    #[cfg_attr(feature = "flags", arg(long, ignore_case = true, value_parser = one_of::<Server>()))]
    pub server: Option<Server>,
    /// A file with the output of `redis-cli info`, to calibrate the memory that each Redis entry takes.
    #[cfg_attr(feature = "flags", arg(long, value_name = "FILE"))]
    pub redis_info: Option<PathBuf>,
    /// The column of priorities; the lowest is evicted first. The default is a column named `power`.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub power: Option<String>,
    /// The column that limits how many hits an entry may serve. The default is a column named `charges`.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub charges: Option<String>,
    /// The column of timestamps, as numbers or in RFC 3339 form.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub time: Option<String>,
    /// The unit of numeric timestamps. By default it is inferred from the column's name or its values.
    #[cfg_attr(feature = "flags", arg(long, ignore_case = true, value_parser = one_of::<TimeUnit>()))]
    pub time_unit: Option<TimeUnit>,
    /// The strftime layout of the timestamps, as in `'%d.%m.%Y %H:%M:%S'`.
    #[cfg_attr(
        feature = "flags",
        arg(long, value_name = "STRFTIME", conflicts_with = "time_unit")
    )]
    pub time_format: Option<String>,
    /// The column of TTLs, in seconds. A blank or 0 means that the row sets no TTL.
    #[cfg_attr(feature = "flags", arg(long, value_name = "COLUMN"))]
    pub ttl_column: Option<String>,
    /// A TTL for every entry, as in 90s or 1h. To replace the log's own TTLs, add --ignore-ttl.
    #[cfg_attr(feature = "flags", arg(long, value_name = "DURATION", value_parser = humantime::parse_duration))]
    pub ttl: Option<Duration>,
    /// Ignore the TTLs of the cache that wrote the log. Add --ttl to try a different TTL.
    #[cfg_attr(feature = "flags", arg(long))]
    pub ignore_ttl: bool,
    /// Stop reading after this many requests.
    #[cfg_attr(feature = "flags", arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..)))]
    pub first: Option<u64>,
    /// The character between columns. By default a comma, semicolon, tab or `|` is detected.
    #[cfg_attr(feature = "flags", arg(long, value_name = "CHARACTER|tab|space", value_parser = delimiter))]
    pub delimiter: Option<u8>,
    /// Treat the first row as column names. By default a header is detected from the first rows.
    #[cfg_attr(feature = "flags", arg(long, num_args = 0, default_missing_value = "true"))]
    #[cfg_attr(feature = "flags", arg(default_value_if("no_header", "true", "false")))]
    pub header: Option<bool>,
    /// Treat the first row as data, not as column names.
    #[cfg(feature = "flags")]
    #[arg(long, conflicts_with = "header")]
    pub(crate) no_header: bool,
    /// Skip and count the lines that cannot be parsed or have an unknown operation, instead of failing.
    #[cfg_attr(feature = "flags", arg(long))]
    pub skip_bad_lines: bool,
    /// Stop reading after this many events, and keep the text of every key.
    #[doc(hidden)]
    #[cfg_attr(feature = "flags", arg(skip))]
    pub enough: Option<usize>,
}

impl Options {
    /// Every column that the options name. A list such as `host,path` yields each of its columns.
    pub(crate) fn columns(&self) -> impl Iterator<Item = &str> {
        let Self { key, op, repeat, size, status, outcome, power, charges, time, .. } = self;
        let all = [key, op, repeat, size, status, outcome, power, charges, time, &self.ttl_column];
        let lists = all.into_iter().flatten().filter(|column| !is_none(column));
        lists.flat_map(|list| list.split(',')).map(str::trim)
    }

    /// Like `columns`, plus the columns of `--where`, and without the columns given by number.
    pub(crate) fn column_names(&self) -> impl Iterator<Item = &str> {
        let filtered = self.filters.iter().map(|(column, _)| column.trim());
        self.columns().chain(filtered).filter(|column| column.parse::<usize>().is_err())
    }

    pub(crate) fn has_verbs(&self) -> bool {
        [&self.reads, &self.writes, &self.deletes].iter().any(|words| !words.is_empty())
    }
}

/// Whether a column flag has the value `none`, which turns the column off.
pub(crate) fn is_none(column: &str) -> bool {
    column.trim().eq_ignore_ascii_case("none")
}
