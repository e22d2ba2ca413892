//! Times, and times to live, as logs write them.

use chrono::{DateTime, FixedOffset, NaiveDateTime};
use grimoire_common::words::quoted;

use super::text::{is_missing, is_number, parsed};
use crate::event::{Micros, SECOND};
use crate::options::TimeUnit;

/// In the year 5138.
const MAX_SECONDS: f64 = 1e11;
/// A number that lies in these years, in one of the units, is a time since 1970 in that unit.
const YEARS_1990_TO_2100: std::ops::Range<f64> = 6.3e8..4.1e9;
/// Over 31 years. Such a number is the time at which an entry expires.
const MAX_TTL: Micros = 1_000_000_000 * SECOND;

/// Here a unit is given as this number.
pub(super) fn in_a_second(unit: TimeUnit) -> f64 {
    match unit {
        TimeUnit::Seconds => 1.0,
        TimeUnit::Milliseconds => 1e3,
        TimeUnit::Microseconds => 1e6,
        TimeUnit::Nanoseconds => 1e9,
    }
}

/// A number, which may have a fraction. Without a unit, its size tells or it is of seconds.
fn amount(text: &[u8], unit: Option<f64>, what: &str) -> Result<Micros, String> {
    let Some(number) = parsed::<f64>(text).filter(|&number| number >= 0.0) else {
        return Err(format!("{what} must be a number, not {}", quoted(text)));
    };
    let by_size =
        [1e3, 1e6, 1e9].into_iter().find(|it| YEARS_1990_TO_2100.contains(&(number / it)));
    let unit = unit.or(by_size).unwrap_or(1.0);
    if number / unit >= MAX_SECONDS {
        return Err(format!(
            "{what} {} is too large for its unit, which --time-unit sets",
            quoted(text)
        ));
    }
    // There are too many nanoseconds for a float.
    if unit == 1e9
        && let Some(nanoseconds) = parsed::<u64>(text)
    {
        return Ok(nanoseconds / 1000);
    }
    Ok((number * (SECOND as f64 / unit)).round() as Micros)
}

pub(super) fn seconds(text: &[u8]) -> Result<Micros, String> {
    amount(text, Some(1.0), "the time")
}

/// A blank, a dash, 0 or Redis's -1 gives none.
pub(super) fn ttl(text: &[u8], unit: f64) -> Result<Option<Micros>, String> {
    if is_missing(text) || text == b"-1" {
        return Ok(None);
    }
    match amount(text, Some(unit), "the TTL") {
        Ok(0) => Ok(None),
        Ok(ttl @ ..MAX_TTL) => Ok(Some(ttl)),
        Err(cause) if !is_number(text) || text.starts_with(b"-") => Err(cause),
        _ => Err(format!("the TTL {} is over 31 years; is it the time of expiry?", quoted(text))),
    }
}

/// A number, RFC 3339, or `10/Oct/2000:13:55:36 -0700`. A time with no zone is taken as UTC.
pub(super) fn instant(text: &[u8], unit: Option<f64>) -> Result<Micros, String> {
    if is_number(text) {
        return amount(text, unit, "the time");
    }
    let in_utc = str::from_utf8(text).ok().and_then(|text| {
        let zoned = match text.contains('/') {
            true => DateTime::parse_from_str(text, "%d/%b/%Y:%H:%M:%S%.f %z"),
            false => text.parse::<DateTime<FixedOffset>>(),
        };
        let without_zone = |_| text.replacen(' ', "T", 1).parse::<NaiveDateTime>();
        zoned.map(|time| time.naive_utc()).or_else(without_zone).ok()
    });
    let micros = in_utc.and_then(|time| time.and_utc().timestamp_micros().try_into().ok());
    micros.ok_or_else(|| format!("the time must be a number or RFC 3339, not {}", quoted(text)))
}

/// Whether it is too early to be a date, and so counts from some other start.
pub(super) fn is_relative(time: Micros) -> bool {
    ((time / SECOND) as f64) < YEARS_1990_TO_2100.start
}
