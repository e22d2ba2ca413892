//! The forms of a trace, and the flags that choose among them.

use std::path::Path;

use clap::{Args, ValueEnum};

/// The form of a trace file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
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
}

/// How to read a trace.
#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Reading a trace")]
pub struct TraceOptions {
    /// The form of the trace [default: csv for .csv and .tsv, jsonl for .jsonl and .ndjson, arc for
    /// .lis and .arc, else keys]
    #[arg(long, ignore_case = true)]
    pub format: Option<Format>,
    /// The key column, by name or by number from 1 [default: the only column, or "key"]
    #[arg(long, value_name = "COLUMN", visible_alias = "key-column")]
    pub key: Option<String>,
    /// The column of operations, such as get, set and delete [default: every row is a read]
    #[arg(long, value_name = "COLUMN")]
    pub op: Option<String>,
    /// The column that says how many times in a row each row happened
    #[arg(long, value_name = "COLUMN")]
    pub repeat: Option<String>,
    /// The column of sizes in bytes
    #[arg(long, value_name = "COLUMN")]
    pub size: Option<String>,
    /// The power column [default: "power" if there is one, else power is 1]
    #[arg(long, value_name = "COLUMN")]
    pub power: Option<String>,
    /// The charges column [default: "charges" if there is one, else charges never run out]
    #[arg(long, value_name = "COLUMN")]
    pub charges: Option<String>,
    /// The character between columns, or "tab" [default: the comma, semicolon, tab or bar in use]
    #[arg(long, value_name = "CHARACTER", value_parser = parse_delimiter)]
    pub delimiter: Option<u8>,
    /// The first row names the columns
    #[arg(long)]
    pub header: bool,
    /// The first row is a request
    #[arg(long, conflicts_with = "header")]
    pub no_header: bool,
    /// Leave out the lines that cannot be read, count them, and show the first
    #[arg(long)]
    pub skip_bad_lines: bool,
    /// Reading stops once there are this many events.
    #[arg(skip)]
    pub enough: Option<usize>,
    /// The file's name says that tabs separate its columns, even if it has only one.
    #[arg(skip)]
    pub is_tsv: bool,
}

impl TraceOptions {
    /// The columns that were asked for.
    pub(super) fn columns(&self) -> impl Iterator<Item = &String> {
        [&self.key, &self.op, &self.repeat, &self.size, &self.power, &self.charges]
            .into_iter()
            .flatten()
    }

    /// The format to read, where the file's name suggests `implied`.
    pub(super) fn format(&self, implied: Option<Format>) -> Result<Format, &'static str> {
        let has_columns = self.columns().next().is_some();
        let has_layout = self.delimiter.is_some() || self.header || self.no_header;
        match self.format.or(implied) {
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
    pub(super) fn by_extension(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let (_, extensions) = name.split_once('.')?;
        match extensions.rsplit('.').find(|it| !["gz", "zst", "zstd", "xz"].contains(it))? {
            "csv" | "tsv" => Some(Self::Csv),
            "jsonl" | "ndjson" => Some(Self::Jsonl),
            "lis" | "arc" => Some(Self::Arc),
            _ => None,
        }
    }

    pub(super) fn name(self) -> String {
        self.to_possible_value().expect("no format is hidden").get_name().to_owned()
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
