//! Apache's and nginx's common and combined formats.

use std::sync::LazyLock;

use grimoire_check::words::{number, quoted};
use regex::bytes::Regex;

use crate::Event;
use crate::builder::{Builder, Taken};

/// Up to the size; what follows may be cut off. Old servers did not escape quotes in a request.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)^\S+ \S+ [^\[]*\[[^\]]+\] "((?:\\.|[^\\])*?)" (?:\d{3}|-) (\d+|-)(?:\s|$)"#)
        .expect("the pattern is valid")
});

pub(super) fn is_line(line: &[u8]) -> bool {
    LINE.is_match(line)
}

pub(super) fn read_line(line: &[u8], builder: &mut Builder<'_>) -> Taken {
    let Some((_, [request, size])) = LINE.captures(line).map(|found| found.extract()) else {
        return Err(format!("expected a line of an access log, found {}", quoted(line)).into());
    };
    let size = if size == b"-" { 0 } else { number(size, "the size", 0, u64::MAX)? };
    match target(request) {
        Some(target) => builder.push(target, Event { size: Some(size), ..Event::READ }, 1),
        // A server also logs the connections that timed out or spoke another protocol.
        None => {
            builder.leave_out("with no target");
            Ok(())
        }
    }
}

/// What stands between the method and the protocol, which may be missing.
fn target(request: &[u8]) -> Option<&[u8]> {
    let (method, rest) = request.split_at(memchr::memchr(b' ', request)?);
    let end = memchr::memrchr(b' ', rest).filter(|&at| rest[at + 1..].starts_with(b"HTTP/"));
    let target = rest[..end.unwrap_or(rest.len())].trim_ascii();
    let is_method = method.iter().all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(byte));
    (is_method && !target.is_empty()).then_some(target)
}
