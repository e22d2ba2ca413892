//! The flags that say how large a cache is, which `replay` and `pick` share.

use clap::Args;
use grimoire_trace::{Capacity, Options};

use crate::pick::question::Question;

#[derive(Args)]
pub(super) struct SizeFlags {
    /// The capacities to measure, in entries or, if the log has sizes, in bytes, such as 64MiB [default: a
    /// range of capacities]
    #[arg(long, value_name = "N,N", value_parser = parse_capacities)]
    capacity: Vec<Capacities>,
    /// Find the smallest capacity that reaches this hit ratio on the log
    #[arg(long, value_name = "PERCENT", conflicts_with = "capacity", value_parser = parse_per_million)]
    target: Option<u64>,
    /// With --target: find a capacity in bytes instead of a number of entries
    #[arg(long, requires = "target", conflicts_with = "capacity")]
    in_bytes: bool,
    /// Do not cache objects that are larger than this, such as 1MiB
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_size: Option<u64>,
    /// Replay the log's first N requests without counting them [default: 0 or, if the real cache was warm
    /// when the log began, the requests that it takes to fill the replayed cache]
    #[arg(long, value_name = "N")]
    warm_up: Option<usize>,
    /// The capacity of the real cache that wrote the log; at this capacity, the replay must match the
    /// recorded hit ratio [default: the smallest capacity that explains the recorded hits]
    #[arg(long, value_name = "N", value_parser = parse_one_capacity)]
    server_capacity: Option<Capacity>,
    /// Advise a size even if the replay disagrees with the hit ratio that the log records
    #[arg(long, conflicts_with = "server_capacity")]
    ignore_recorded: bool,
}

impl SizeFlags {
    pub(super) fn question(&self, options: &Options) -> Question {
        let Self { target, in_bytes, max_size, warm_up, server_capacity, .. } = *self;
        let capacities = self.capacity.iter().flat_map(|given| given.0.clone()).collect();
        // The recorded hits depend on the log's own TTLs, so they cannot check a replay that ignores those.
        let ignores_recorded = self.ignore_recorded || options.ignore_ttl;
        Question {
            capacities,
            target,
            in_bytes,
            max_size,
            warm_up,
            server_capacity,
            ignores_recorded,
        }
    }
}

/// The comma-separated values of one `--capacity` flag.
#[derive(Clone)]
struct Capacities(Vec<Capacity>);

fn parse_capacities(text: &str) -> Result<Capacities, String> {
    let items = Vec::from_iter(text.split(',').map(str::trim));
    // A size in bytes must end in B, because "10k" could mean either entries or bytes.
    let is_size = |item: &str| item.ends_with(['b', 'B']);
    let digits = |item: &str| item.bytes().take_while(u8::is_ascii_digit).count();
    for [before, after] in items.array_windows() {
        let follows_thousands =
            digits(before) == before.len() && before.len() <= 3 && digits(after) == 3;
        let is_padded = after.starts_with('0') && digits(after) > 1;
        if is_size(after) && (follows_thousands || is_padded) {
            return Err(format!(
                "is {before},{after} one size or two capacities? Write a size without commas, or pass --capacity twice"
            ));
        }
    }
    let capacity = |item: &str| match is_size(item) {
        true => parse_size(item).map(Capacity::Bytes),
        false => parse_capacity(item).map(|entries| Capacity::Entries(entries as u64)),
    };
    items.into_iter().map(capacity).collect::<Result<_, _>>().map(Capacities)
}

fn parse_one_capacity(text: &str) -> Result<Capacity, String> {
    match parse_capacities(text)?.0[..] {
        [only] => Ok(only),
        _ => Err("expected one capacity, as in 10000 or 64MiB".to_owned()),
    }
}

/// "10,000" would otherwise be the capacities 10 and 0.
fn parse_capacity(text: &str) -> Result<usize, String> {
    let text = text.trim();
    if text.len() > 1 && text.starts_with('0') {
        return Err("a comma separates capacities; write 10000, not 10,000".to_owned());
    }
    let expected = "expected a number of entries, such as 10000, or a size, such as 64MiB";
    text.parse().map_err(|_| expected.to_owned())
}

fn parse_size(text: &str) -> Result<u64, String> {
    Ok(text.trim().parse::<bytesize::ByteSize>()?.as_u64())
}

fn parse_per_million(text: &str) -> Result<u64, &'static str> {
    match text.trim().trim_end_matches('%').trim().parse::<f64>() {
        Ok(0.0..1.0) if !text.contains('%') => Err(
            "a number below 1 could be a fraction or a percentage; add a percent sign, as in 60% or 0.6%",
        ),
        Ok(percent @ 0.0001..=100.0) => Ok((percent * 1e4).round() as u64),
        _ => Err("expected a percentage above 0 and up to 100, as in 60%"),
    }
}
