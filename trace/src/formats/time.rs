//! Times, and times to live, as logs write them.

use chrono::{DateTime, FixedOffset, NaiveDateTime};
use grimoire_check::words::quoted;

use crate::event::{Micros, SECOND};

/// In the year 5138. A larger number is of milliseconds or less.
const MAX_SECONDS: f64 = 1e11;

/// A number of seconds, which may have a fraction.
pub(super) fn seconds(text: &[u8], what: &str) -> Result<Micros, String> {
    match str::from_utf8(text).ok().and_then(|text| text.parse::<f64>().ok()) {
        Some(seconds @ 0.0..MAX_SECONDS) => Ok((seconds * SECOND as f64).round() as Micros),
        Some(MAX_SECONDS..) => {
            Err(format!("{what} {} is too large for seconds; is it in milliseconds?", quoted(text)))
        }
        _ => Err(format!("{what} must be a number of seconds, not {}", quoted(text))),
    }
}

/// A time to live in seconds. A blank, a dash or 0 gives none.
pub(super) fn ttl(text: &[u8]) -> Result<Option<Micros>, String> {
    if matches!(text, b"" | b"-") {
        return Ok(None);
    }
    Ok(Some(seconds(text, "the TTL")?).filter(|&ttl| ttl > 0))
}

/// Seconds since 1970, or RFC 3339. A time with no zone is taken as UTC.
pub(super) fn instant(text: &[u8]) -> Result<Micros, String> {
    if super::is_number(text) {
        return seconds(text, "the time");
    }
    let parsed = str::from_utf8(text).ok().and_then(|text| {
        let zoned = text.parse::<DateTime<FixedOffset>>().map(|time| time.naive_utc());
        zoned.or_else(|_| text.replacen(' ', "T", 1).parse::<NaiveDateTime>()).ok()
    });
    since_1970(parsed).ok_or_else(|| {
        format!("the time must be seconds since 1970 or RFC 3339, not {}", quoted(text))
    })
}

/// As in `10/Oct/2000:13:55:36 -0700`.
pub(super) fn of_access_log(text: &[u8]) -> Result<Micros, String> {
    let parsed = str::from_utf8(text)
        .ok()
        .and_then(|text| DateTime::parse_from_str(text, "%d/%b/%Y:%H:%M:%S%.f %z").ok());
    since_1970(parsed.map(|time| time.naive_utc())).map_or_else(|| instant(text), Ok)
}

fn since_1970(time: Option<NaiveDateTime>) -> Option<Micros> {
    time?.and_utc().timestamp_micros().try_into().ok()
}
