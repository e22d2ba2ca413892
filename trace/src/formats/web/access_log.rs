//! Reads the common and combined log formats of Apache and nginx. A virtual host may come first, and
//! any extra fields may follow.

use std::sync::LazyLock;

use grimoire_common::words::quoted;
use regex::bytes::{Regex, RegexSet};

use super::request;
use crate::formats::reader::{Line, Reader};
use crate::formats::records::events::{Records, Source};
use crate::formats::records::http;
use crate::formats::text::{pattern, typed, unquoted};
use crate::options::Options;
use crate::rejection::{ReadResult, Rejection};
use crate::sink::Sink;

/// Matches the client, the time, the request, the status and the size. The rest may be cut off. A
/// user name may contain spaces and brackets, and old servers did not escape quotes in a request.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?-u)^(\S+ \S+ .*?) ?\[([^\[\]]+)\] "((?:\\.|[^\\])*?)" (\d{3}|-) (\d+|-)(?:\s|$)"#)
});
/// The referrer and user agent of the combined format. They are skipped, since clients control them.
static COMBINED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?-u)^"(?:\\.|[^"\\])*" "(?:\\.|[^"\\])*(?:"|$)"#));
/// An extra field after those, which may have a label, as in `host="a.example"`.
static EXTRA: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?-u)(?:\w+=)?"(?:\\.|[^"\\])*"|\S+"#));
/// A host name, or any name or address with a port.
static VIRTUAL_HOST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)^([\w.-]*[a-z][\w.-]*|([\w.-]+|\[[\da-f:]+\]):\d+)$"));
/// Patterns for extra fields that may belong in the cache key: a host, a byte range and a scheme.
static KEY_PARTS: LazyLock<RegexSet> = LazyLock::new(|| {
    let looks = [r"^([\w-]+\.)+[a-z]{2,}(:\d+)?$", r"^bytes[= ]\d", r"^https?$"];
    RegexSet::new(looks.map(|look| format!("(?i-u){look}"))).expect("the patterns are valid")
});
/// The nginx variable for each pattern in `KEY_PARTS`.
const VARIABLES: [&str; 3] = ["host", "http_range", "scheme"];

const NAMES: [&str; 5] = ["key", "request_method", "status", "body_bytes_sent", "time_local"];
const MAX_EXTRAS: usize = 32;

pub(crate) fn is_line(line: &[u8]) -> bool {
    LINE.is_match(line)
}

pub(crate) struct AccessLog<'a> {
    records: Records<'a>,
    /// For each extra field, the first value that matched `KEY_PARTS`.
    firsts: [Option<Vec<u8>>; MAX_EXTRAS],
    options: &'a Options,
}

impl<'a> AccessLog<'a> {
    pub(crate) fn new(options: &'a Options) -> Self {
        let records = Records::new(Source::WebServer, options);
        Self { records, firsts: Default::default(), options }
    }

    /// Finds an extra field that may belong in the key and has varied. Returns its index, nginx
    /// variable and first value.
    fn varied(
        &mut self,
        extras: &[&[u8]],
        has_host: bool,
    ) -> Option<(usize, &'static str, String)> {
        let Options { one_site, ignored_fields, .. } = self.options;
        extras.iter().zip(&mut self.firsts).enumerate().find_map(|(at, (extra, first))| {
            let is_new =
                |it: &&[u8]| first.as_ref().is_none_or(|first| !first.eq_ignore_ascii_case(it));
            let part = Some(value(extra)).filter(is_new).filter(|it| KEY_PARTS.is_match(it))?;
            let name = VARIABLES[KEY_PARTS.matches(part).iter().next()?];
            let is_settled = (name == "host" && (has_host || *one_site))
                || ignored_fields.iter().any(|it| it == name);
            let first = first.replace(part.to_vec()).filter(|_| !is_settled)?;
            Some((at, name, quoted(first)))
        })
    }
}

impl Reader for AccessLog<'_> {
    fn start(&mut self, _: &str, _: &[Line], sink: &mut dyn Sink) -> ReadResult {
        let names = NAMES.into_iter().chain([""; MAX_EXTRAS]).map(|name| name.as_bytes().to_vec());
        self.records.name_columns(names.collect(), true, sink).map_err(Rejection::fatal)
    }

    fn line(&mut self, _: u64, line: &[u8], sink: &mut dyn Sink) -> ReadResult {
        let line = line.trim_ascii();
        let Some((head, [who, time, request, status, size])) =
            LINE.captures(line).map(|it| it.extract())
        else {
            let advice = "For another layout, pass nginx's log_format string to --log-format";
            let found = quoted(line);
            return Err(format!("expected a line of an access log, found {found}. {advice}").into());
        };
        let (host, tail) = (virtual_host(who), &line[head.len()..]);
        let combined = COMBINED.find(tail).map_or(0, |found| found.end());
        // The first extra field is the one between the user and the time, if there is one.
        let after_user = who.split(|&byte| byte == b' ').skip(3).last().filter(|_| host.is_none());
        let mut extras = vec![after_user.unwrap_or_default()];
        extras.extend(
            EXTRA.find_iter(&tail[combined..]).map(|it| it.as_bytes()).take(MAX_EXTRAS - 1),
        );

        if let Some((at, name, first)) = self.varied(&extras, host.is_some()) {
            let ignore = if name == "host" {
                "--one-site".to_owned()
            } else {
                format!("--ignore-field {name}")
            };
            return Err(Rejection::fatal(format!(
                "an extra field looks like ${name}, and its value varies: {first} and {}. If the field is not \
                 part of the cache key, pass {ignore}. If it is part of the key, pass\n{}--log-format {}",
                quoted(value(extras[at])),
                if name == "host" { String::new() } else { format!("--key {name},key ") },
                typed(layout(&extras, (at, name), host.is_some(), combined > 0))
            )));
        }
        let (method, target) = http::method_and_target(request).unzip();
        let key = request::key(host.filter(|_| !self.options.one_site), target, None);
        let named = [key.as_deref(), method, Some(status), Some(size), Some(time)];
        let extra = |at: usize| extras.get(at - NAMES.len()).map(|extra| value(extra));
        self.records.read(|at| named.get(at).copied().unwrap_or_else(|| extra(at)), sink)
    }

    fn finish(&mut self, sink: &mut dyn Sink) -> ReadResult {
        self.records.finish(sink)
    }
}

/// A field's label with its `=`, if it has one, and the rest.
fn labelled(extra: &[u8]) -> (&[u8], &[u8]) {
    let word =
        extra.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
    extra.split_at(if extra.get(word) == Some(&b'=') { word + 1 } else { 0 })
}

fn value(extra: &[u8]) -> &[u8] {
    unquoted(labelled(extra).1)
}

/// Builds the `log_format` string for a line with these extra fields, naming the field at `place`.
fn layout(
    extras: &[&[u8]],
    (place, name): (usize, &str),
    has_host: bool,
    is_combined: bool,
) -> String {
    let variable = |at: usize| {
        let (label, rest) = labelled(extras[at]);
        let quote = if rest.starts_with(b"\"") { "\"" } else { "" };
        let name = if at == place { name } else { "other" };
        format!(" {}{quote}${name}{quote}", String::from_utf8_lossy(label))
    };
    format!(
        "{}$remote_addr $ident $remote_user{} [$time_local] \"$request\" $status $body_bytes_sent{}{}",
        if has_host { "$host " } else { "" },
        if place == 0 { variable(0) } else { String::new() },
        if is_combined { " \"$http_referer\" \"$http_user_agent\"" } else { "" },
        String::from_iter((1..extras.len()).map(variable))
    )
}

/// Finds the virtual host. A line starts with the client, an identity that is nearly always a dash,
/// and the user. Apache puts the host before them, and lighttpd puts it in place of the identity. A
/// time or a forwarded address may also come first, but is not a host. A proxy's list of clients has
/// commas.
fn virtual_host(who: &[u8]) -> Option<&[u8]> {
    let mut words = who.split(|&byte| byte == b' ');
    let [first, second, third] = [words.next()?, words.next()?, words.next()?];
    let host = match words.next() {
        Some(_) if second != b"-" && (third == b"-" || second.ends_with(b",")) => first,
        None if second.contains(&b'.') => second,
        _ => return None,
    };
    VIRTUAL_HOST.is_match(host).then_some(host)
}
