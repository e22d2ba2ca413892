//! Parses the timestamps and TTLs that logs contain.

use chrono::format::{Parsed, StrftimeItems, parse};
use chrono::{DateTime, Datelike, FixedOffset, NaiveDateTime};
use grimoire_common::words::quoted;

use super::text::{is_missing, is_number, parsed};
use crate::event::{Micros, SECOND};
use crate::options::TimeUnit;

/// This many seconds after 1970 is in the year 5138.
const MAX_SECONDS: f64 = 1e11;
/// A number that falls in these years, when read in some unit, is taken as a Unix time in that unit.
const YEARS_1990_TO_2100: std::ops::Range<f64> = 6.3e8..4.1e9;
/// About 31 years. A larger "TTL" is probably an absolute expiry time.
const MAX_TTL: Micros = 1_000_000_000 * SECOND;

/// How many of this unit make a second. The functions below take a unit in this form.
pub(super) fn in_a_second(unit: TimeUnit) -> f64 {
    match unit {
        TimeUnit::Days => 1.0 / 86_400.0,
        TimeUnit::Seconds => 1.0,
        TimeUnit::Milliseconds => 1e3,
        TimeUnit::Microseconds => 1e6,
        TimeUnit::Nanoseconds => 1e9,
    }
}

/// The unit in which this number is a plausible Unix time, if there is one.
fn unit_by_size(number: f64) -> Option<f64> {
    // .NET counts ticks from the year 1, which look like nanoseconds in 1990.
    let of_dotnet = (6.3e17..6.7e17).contains(&number).then_some(1e7);
    of_dotnet
        .or([1.0, 1e3, 1e6, 1e9].into_iter().find(|it| YEARS_1990_TO_2100.contains(&(number / it))))
}

/// Converts a number in the given unit, which may have a fraction, to microseconds.
fn amount(text: &[u8], unit: f64, what: &str) -> Result<Micros, String> {
    let Some(number) = parsed::<f64>(text).filter(|&number| number >= 0.0) else {
        return Err(format!("{what} must be a number, not {}", quoted(text)));
    };
    if number / unit >= MAX_SECONDS {
        return Err(format!(
            "{what} {} is too large for its unit, which --time-unit sets. If its digits are a date, pass --time-format",
            quoted(text)
        ));
    }
    // A float cannot hold a Unix time in nanoseconds exactly.
    if unit == 1e9
        && let Some(nanoseconds) = parsed::<u64>(text)
    {
        return Ok(nanoseconds / 1000);
    }
    Ok((number * (SECOND as f64 / unit)).round() as Micros)
}

pub(super) fn seconds(text: &[u8]) -> Result<Micros, String> {
    amount(text, 1.0, "the time")
}

pub(super) fn is_zero(text: &[u8]) -> bool {
    parsed(text) == Some(0.0)
}

/// Parses a TTL. A blank, a dash, 0 and Redis's -1 all mean that there is no TTL.
pub(super) fn ttl(text: &[u8], unit: f64) -> Result<Option<Micros>, String> {
    if is_missing(text) || text == b"-1" {
        return Ok(None);
    }
    match amount(text, unit, "the TTL") {
        Ok(0) => Ok(None),
        Ok(ttl @ ..MAX_TTL) => Ok(Some(ttl)),
        Err(cause) if !is_number(text) || text.starts_with(b"-") => Err(cause),
        _ => Err(format!(
            "the TTL {} is over 31 years; does the column hold expiry times instead of TTLs?",
            quoted(text)
        )),
    }
}

/// Parses a number, RFC 3339, or `10/Oct/2000:13:55:36 -0700`. A time with no zone is taken as UTC.
///
/// Also returns whether the unit is known. A number of unknown unit is taken as seconds.
pub(super) fn instant(text: &[u8], unit: Option<f64>) -> Result<(Micros, bool), String> {
    const OF_WEB_LOGS: [&str; 2] = ["%d/%b/%Y:%H:%M:%S%.f %z", "%d/%b/%Y:%H:%M:%S%.f"];
    if is_number(text) {
        let unit = unit.or_else(|| unit_by_size(parsed(text)?));
        return Ok((amount(text, unit.unwrap_or(1.0), "the time")?, unit.is_some()));
    }
    let time = if text.contains(&b'/') {
        in_layout(text, OF_WEB_LOGS[usize::from(!text.contains(&b' '))], 0).ok()
    } else {
        str::from_utf8(text).ok().and_then(|text| {
            let without_zone = |_| text.replacen(' ', "T", 1).parse::<NaiveDateTime>();
            let zoned = text.parse::<DateTime<FixedOffset>>().map(|time| time.naive_utc());
            zoned.or_else(without_zone).ok()?.and_utc().timestamp_micros().try_into().ok()
        })
    };
    let cause = || {
        format!(
            "the time {} is neither a number nor RFC 3339; give its layout with --time-format",
            quoted(text)
        )
    };
    Ok((time.ok_or_else(cause)?, true))
}

/// Parses by a `strftime` layout. If the layout has no year, the year that is nearest to `last` is used.
pub(super) fn in_layout(text: &[u8], layout: &str, last: Micros) -> Result<Micros, String> {
    const A_LEAP_YEAR: i32 = 2000;
    let misfit = |cause| format!("the time {} does not match --time-format: {cause}", quoted(text));
    let mut fields = Parsed::new();
    parse(&mut fields, &String::from_utf8_lossy(text), StrftimeItems::new(layout))
        .map_err(misfit)?;
    let offset = fields.offset().unwrap_or(0);
    let micros = |fields: &Parsed| {
        let local = fields.to_naive_datetime_with_offset(offset)?.and_utc().timestamp_micros();
        Ok(local - i64::from(offset) * SECOND as i64)
    };
    let in_nearest_year = |cause| {
        let last_year =
            DateTime::from_timestamp_micros(last as i64).filter(|_| last > 0).map(|it| it.year());
        let years = last_year.map_or(A_LEAP_YEAR..=A_LEAP_YEAR, |year| year - 1..=year + 1);
        let times = years.filter_map(|year| {
            let mut fields = fields.clone();
            fields.set_year(year.into()).and_then(|()| micros(&fields)).ok()
        });
        times.min_by_key(|time: &i64| time.abs_diff(last as i64)).ok_or(cause)
    };
    let time = micros(&fields).or_else(in_nearest_year).map_err(misfit)?;
    time.try_into().map_err(|_| format!("the time {} is before 1970", quoted(text)))
}

/// Whether the time is too small to be a Unix time, and so counts from some other starting point.
pub(super) fn is_relative(time: Micros) -> bool {
    ((time / SECOND) as f64) < YEARS_1990_TO_2100.start
}
