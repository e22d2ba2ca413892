//! Parsers and help text for the flags that several subcommands share.

use std::time::Duration;

pub(super) use grimoire_trace::flags::one_of;

/// The heading in `--help` of the options for reading a trace.
pub(super) const READING: &str =
    "Reading a log (a COLUMN is a column's name, its position counted from 1, or the word none)";

pub(super) fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=1e7).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds from 0 to 10000000")
}
