//! Parses HTTP request lines and status codes.

use crate::event::Op;
use crate::formats::text::parsed;
use crate::options::Options;

const CACHED: [u16; 7] = [200, 203, 206, 301, 302, 304, 308];
/// A purge that gets one of these status codes was refused.
const FORBIDDEN: [u16; 3] = [401, 403, 405];

/// The method and the target of a request line. The protocol may be missing.
pub(crate) fn method_and_target(request: &[u8]) -> Option<(&[u8], &[u8])> {
    let (method, rest) = request.split_at(memchr::memchr(b' ', request)?);
    let end = memchr::memrchr(b' ', rest).filter(|&at| rest[at + 1..].starts_with(b"HTTP/"));
    let target = rest[..end.unwrap_or(rest.len())].trim_ascii();
    let is_method = method.iter().all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(byte));
    (is_method && !target.is_empty()).then_some((method, target))
}

pub(super) fn is_request_line(field: &[u8]) -> bool {
    field.rsplit(|&byte| byte == b' ').next().is_some_and(|last| last.starts_with(b"HTTP/"))
}

/// Parses `200`, `200 OK` or Squid's `TCP_MISS/200`. The status is 0 if no response was sent.
pub(super) fn status(field: &[u8]) -> Option<u16> {
    let field =
        field.rsplit(|&byte| byte == b'/').next().filter(|it| it.len() == 3).unwrap_or(field);
    let digits = &field[..field.iter().take_while(|byte| byte.is_ascii_digit()).count()];
    match field {
        b"-" | b"0" => Some(0),
        _ => parsed(digits).filter(|_| digits.len() == 3),
    }
}

/// Whether the field is a common status code. This tells a status column from other numeric columns.
pub(super) fn is_common_status(field: &[u8]) -> bool {
    matches!(
        status(field),
        Some(200..=206 | 301..=308 | 400..=431 | 444 | 451 | 499..=511 | 520..=526)
    )
}

/// Whether a request with this status code had any effect on a cache.
pub(super) fn reaches_cache(op: Op, status: u16, options: &Options) -> bool {
    match op {
        Op::Read => options.cached.as_deref().unwrap_or(&CACHED).contains(&status),
        Op::Delete => !FORBIDDEN.contains(&status),
        _ => status < 400,
    }
}
