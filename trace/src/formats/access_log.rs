//! Apache's and nginx's common and combined formats, with or without a virtual host in front.

use std::sync::LazyLock;

use grimoire_check::words::{number, quoted};
use regex::bytes::Regex;

use super::time;
use crate::Event;
use crate::builder::{Builder, Taken};
use crate::event::Micros;
use crate::numbering::Key;

/// Who asked, the time, the request, the status and the size. What follows may be cut off. A user's
/// name may hold spaces and brackets, and old servers did not escape quotes in a request.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?-u)^(\S+ \S+ .*?) ?\[([^\[\]]+)\] "((?:\\.|[^\\])*?)" (\d{3}|-) (\d+|-)(?:\s|$)"#,
    )
    .expect("the pattern is valid")
});

/// A name, or any name or address with a port.
static HOST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)^([\w.-]*[a-z][\w.-]*|([\w.-]+|\[[\da-f:]+\]):\d+)$")
        .expect("the pattern is valid")
});

/// A line of any web server's log.
pub(super) struct Request<'a> {
    pub(super) method: &'a [u8],
    pub(super) host: Option<&'a [u8]>,
    pub(super) target: Option<&'a [u8]>,
    pub(super) status: Option<&'a [u8]>,
    pub(super) size: Option<u64>,
    pub(super) time: Option<Micros>,
}

impl Request<'_> {
    /// What a cache would never answer is counted and left out.
    pub(super) fn add_to(self, builder: &mut Builder<'_>) -> Taken {
        let method =
            String::from_utf8_lossy(&self.method[..self.method.len().min(30)]).to_uppercase();
        let status = self.status.map(|status| number(status, "the status", 0, 999)).transpose()?;
        match self.target {
            // A server also logs the connections that timed out or spoke another protocol.
            None => builder.leave_out("with no target"),
            Some(_) if method != "GET" && method != "HEAD" => builder.leave_out(&method),
            Some(_) if status >= Some(500) => builder.leave_out("with a status of 500 or more"),
            Some(target) => {
                let key = [&self.host.unwrap_or_default().to_ascii_lowercase(), target].concat();
                let event = Event { size: self.size, time: self.time, ..Event::READ };
                builder.push(Key::Text(&key), event, 1)?;
            }
        }
        Ok(())
    }
}

pub(super) fn is_line(line: &[u8]) -> bool {
    LINE.is_match(line)
}

pub(super) fn read_line(line: &[u8], builder: &mut Builder<'_>) -> Taken {
    let Some((_, [who, time, request, status, size])) =
        LINE.captures(line).map(|found| found.extract())
    else {
        return Err(format!("expected a line of an access log, found {}", quoted(line)).into());
    };
    let request = Request {
        method: request.split(|&byte| byte == b' ').next().unwrap_or_default(),
        host: virtual_host(who),
        target: target(request),
        status: Some(status).filter(|status| *status != b"-"),
        size: Some(if size == b"-" { 0 } else { number(size, "the size", 0, u64::MAX)? }),
        time: builder.needs_times().then(|| time::of_access_log(time)).transpose()?,
    };
    request.add_to(builder)
}

/// A line starts with the client, an identity that is nearly always a dash, and the user. Apache puts
/// a virtual host in front of them, and lighttpd in the identity's place. What else may stand in front,
/// such as a time or a forwarded address, is no host. A proxy's list of clients has commas.
fn virtual_host(who: &[u8]) -> Option<&[u8]> {
    let mut words = who.split(|&byte| byte == b' ');
    let [first, second, third] = [words.next()?, words.next()?, words.next()?];
    let host = match words.next() {
        Some(_) if second != b"-" && (third == b"-" || second.ends_with(b",")) => first,
        None if second.contains(&b'.') => second,
        _ => return None,
    };
    HOST.is_match(host).then_some(host)
}

/// What stands between the method and the protocol, which may be missing.
fn target(request: &[u8]) -> Option<&[u8]> {
    let (method, rest) = request.split_at(memchr::memchr(b' ', request)?);
    let end = memchr::memrchr(b' ', rest).filter(|&at| rest[at + 1..].starts_with(b"HTTP/"));
    let target = rest[..end.unwrap_or(rest.len())].trim_ascii();
    let is_method = method.iter().all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(byte));
    (is_method && !target.is_empty()).then_some(target)
}
