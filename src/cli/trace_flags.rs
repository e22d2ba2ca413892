//! The flags that `replay` and `pick` share.

use std::time::Duration;

use clap::Args;
use grimoire_trace::{Format, Options, TimeUnit, Unwritten};

use super::values::one_of;

/// How to read a trace.
#[derive(Args)]
#[command(next_help_heading = "Reading a trace (a COLUMN is a name, a number from 1, or none)")]
pub(super) struct TraceFlags {
    /// The form of the trace [default: what its extension or its first lines show, else keys]
    #[arg(long, ignore_case = true, value_parser = one_of::<Format>())]
    format: Option<Format>,
    /// The key column, or several, as in host,path [default: the only column, or "key"]
    #[arg(long, value_name = "COLUMN")]
    key: Option<String>,
    /// The column of operations, such as get, set and delete [default: one with a usual name]
    #[arg(long, value_name = "COLUMN")]
    op: Option<String>,
    /// The log's own words for a read
    #[arg(long, value_name = "WORD,WORD", value_delimiter = ',', allow_hyphen_values = true)]
    reads: Vec<String>,
    /// The log's own words for a write
    #[arg(long, value_name = "WORD,WORD", value_delimiter = ',', allow_hyphen_values = true)]
    writes: Vec<String>,
    /// The log's own words for a delete
    #[arg(long, value_name = "WORD,WORD", value_delimiter = ',', allow_hyphen_values = true)]
    deletes: Vec<String>,
    /// The column that says how many times in a row each row happened
    #[arg(long, value_name = "COLUMN")]
    repeat: Option<String>,
    /// The column of sizes in bytes, or several to add [default: one with a usual name]
    #[arg(long, value_name = "COLUMN")]
    size: Option<String>,
    /// The column of HTTP statuses, which makes a table a web log [default: one with a usual name]
    #[arg(long, value_name = "COLUMN")]
    status: Option<String>,
    /// The statuses that the cache keeps [default: 200,203,206,301,302,304,308]
    #[arg(long, value_name = "N,N", value_delimiter = ',', value_parser = parse_status)]
    cached: Option<Vec<u16>>,
    /// The column that says whether the real cache hit [default: one that holds HIT or MISS]
    #[arg(long, value_name = "COLUMN")]
    outcome: Option<String>,
    /// The layout of an access log: nginx's log_format string, in single quotes
    #[arg(long, value_name = "FORMAT")]
    log_format: Option<String>,
    /// All the hosts in a web log serve the same objects, so the host is no part of the key
    #[arg(long)]
    one_site: bool,
    /// What became of the keys that a Redis log reads and never writes
    #[arg(long, ignore_case = true, value_parser = one_of::<Unwritten>())]
    unwritten: Option<Unwritten>,
    /// The power column [default: "power" if there is one, else power is 1]
    #[arg(long, value_name = "COLUMN")]
    power: Option<String>,
    /// The charges column [default: "charges" if there is one, else charges never run out]
    #[arg(long, value_name = "COLUMN")]
    charges: Option<String>,
    /// The column of times: numbers, or RFC 3339 [default: one with a usual name]
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// What those numbers count [default: what the column's name or their size shows, else s]
    #[arg(long, ignore_case = true, value_parser = one_of::<TimeUnit>())]
    time_unit: Option<TimeUnit>,
    /// The time to live where the trace gives none, as in 90s or 1h [default: for ever]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    ttl: Option<Duration>,
    /// The column of times to live, in seconds; a blank or 0 gives none [default: one with a usual name]
    #[arg(long, value_name = "COLUMN")]
    ttl_column: Option<String>,
    /// Leave out the times to live that the trace gives
    #[arg(long)]
    ignore_ttl: bool,
    /// Stop reading after this many requests
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    first: Option<u64>,
    /// The character between columns, or "tab" [default: the comma, semicolon, tab or bar in use]
    #[arg(long, value_name = "CHARACTER", value_parser = parse_delimiter)]
    delimiter: Option<u8>,
    /// The first row names the columns
    #[arg(long)]
    header: bool,
    /// The first row is a request
    #[arg(long, conflicts_with = "header")]
    no_header: bool,
    /// Leave out the lines that cannot be read or are not understood, count them, and show the first
    #[arg(long)]
    skip_bad_lines: bool,
}

impl TraceFlags {
    pub(super) fn options(&self) -> Options {
        let mut options = Options::default();
        options.key = self.key.clone();
        options.op = self.op.clone();
        options.reads = self.reads.clone();
        options.writes = self.writes.clone();
        options.deletes = self.deletes.clone();
        options.status = self.status.clone();
        options.cached = self.cached.clone();
        options.outcome = self.outcome.clone();
        options.log_format = self.log_format.clone();
        options.one_site = self.one_site;
        options.unwritten = self.unwritten;
        options.time_unit = self.time_unit;
        options.repeat = self.repeat.clone();
        options.size = self.size.clone();
        options.power = self.power.clone();
        options.charges = self.charges.clone();
        options.time = self.time.clone();
        options.ttl_column = self.ttl_column.clone();
        options.ttl = self.ttl;
        options.ignore_ttl = self.ignore_ttl;
        options.first = self.first;
        options.format = self.format;
        options.delimiter = self.delimiter;
        options.header = (self.header || self.no_header).then_some(self.header);
        options.skip_bad_lines = self.skip_bad_lines;
        options
    }
}

fn parse_status(text: &str) -> Result<u16, String> {
    grimoire_common::words::number(text.trim(), "a status", 100, 999).map(|status| status as u16)
}

fn parse_delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("expected one ASCII character, \"tab\" or \"space\""),
    }
}
