//! Formats times, ratios, sizes and percentages for people to read.

use grimoire_common::words::count;

use crate::verdict::ratio::Ratio;

/// Three significant digits, or more for a whole number.
pub fn figure(value: f64) -> String {
    match value {
        0.0 => "0".to_owned(),
        ..0.01 => format!("{value:.5}"),
        ..9.995 => format!("{value:.2}"),
        ..99.95 => format!("{value:.1}"),
        _ => count(value.round() as u64),
    }
}

pub fn times(factor: f64) -> String {
    format!("{}×", figure(factor))
}

pub fn interval(ratio: Ratio) -> String {
    format!("{} to {}", figure(ratio.low), times(ratio.high))
}

pub fn duration(nanos: f64) -> String {
    match nanos {
        ..999.5 => format!("{nanos:.0} ns"),
        ..999.5e3 => format!("{} µs", figure(nanos / 1e3)),
        ..999.5e6 => format!("{} ms", figure(nanos / 1e6)),
        _ => format!("{} s", figure(nanos / 1e9)),
    }
}

/// As it would be typed: 100 µs, not 100.0 µs.
pub fn round_duration(nanos: f64) -> String {
    duration(nanos).replace(".00 ", " ").replace(".0 ", " ")
}

pub fn bytes(amount: f64) -> String {
    let amount = bytesize::ByteSize(amount as u64);
    format!("{amount:.2}")
}

/// A dash where there is no whole to take a share of.
pub fn percent(part: u64, whole: u64, decimals: usize) -> String {
    if whole == 0 {
        "–".to_owned()
    } else {
        format!("{:.decimals$}%", 100.0 * part as f64 / whole as f64)
    }
}

/// A capacity on an axis. It is written in full, since most capacities are not round.
pub fn tick(value: f64) -> String {
    count(value.round() as u64)
}

/// A round figure on an axis: 20,000 is 20k.
pub fn round_tick(value: f64) -> String {
    let units = [(1e9, "G"), (1e6, "M"), (1e3, "k"), (1.0, "")];
    let (unit, suffix) = units.into_iter().find(|it| value >= it.0).unwrap_or((1.0, ""));
    format!("{}{suffix}", (value / unit * 1e6).round() / 1e6)
}

pub fn tick_in_bytes(value: f64) -> String {
    bytesize::ByteSize(value as u64).to_string().replace(".0 ", " ")
}
