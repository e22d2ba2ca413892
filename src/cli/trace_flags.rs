//! The flags that `replay` and `pick` share.

use std::time::Duration;

use clap::Args;
use grimoire_trace::{Format, Options};

use super::one_of;

/// How to read a trace.
#[derive(Args)]
#[command(next_help_heading = "Reading a trace")]
pub(super) struct TraceFlags {
    /// The form of the trace [default: csv for .csv and .tsv, jsonl for .jsonl and .ndjson, arc for
    /// .lis and .arc, else keys]
    #[arg(long, ignore_case = true, value_parser = one_of::<Format>())]
    format: Option<Format>,
    /// The key column, by name or by number from 1 [default: the only column, or "key"]
    #[arg(long, value_name = "COLUMN", visible_alias = "key-column")]
    key: Option<String>,
    /// The column of operations, such as get, set and delete [default: every row is a read]
    #[arg(long, value_name = "COLUMN")]
    op: Option<String>,
    /// The column that says how many times in a row each row happened
    #[arg(long, value_name = "COLUMN")]
    repeat: Option<String>,
    /// The column of sizes in bytes, or several to add, as in key_size,value_size
    #[arg(long, value_name = "COLUMN")]
    size: Option<String>,
    /// The power column [default: "power" if there is one, else power is 1]
    #[arg(long, value_name = "COLUMN")]
    power: Option<String>,
    /// The charges column [default: "charges" if there is one, else charges never run out]
    #[arg(long, value_name = "COLUMN")]
    charges: Option<String>,
    /// The column of times: seconds since 1970, or RFC 3339
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// The time to live where the trace gives none, as in 90s or 1h [default: for ever]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    ttl: Option<Duration>,
    /// The column of times to live, in seconds; a blank or 0 gives none
    #[arg(long, value_name = "COLUMN", requires = "time")]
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
    /// Leave out the lines that cannot be read, count them, and show the first
    #[arg(long)]
    skip_bad_lines: bool,
}

impl TraceFlags {
    pub(super) fn options(&self) -> Options {
        let mut options = Options::default();
        options.key = self.key.clone();
        options.op = self.op.clone();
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

fn parse_delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("expected one ASCII character, \"tab\" or \"space\""),
    }
}
