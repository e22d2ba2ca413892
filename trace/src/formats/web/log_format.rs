//! Reads an access log of any layout, which the user describes with nginx's `log_format` string.

use std::sync::LazyLock;

use grimoire_common::words::quoted;
use regex::bytes::{CaptureLocations, Regex};

use super::request;
use super::rewrites::Rewrites;
use crate::formats::reader::{Line, Reader};
use crate::formats::records::common_names::{self, Role};
use crate::formats::records::events::{Records, Source};
use crate::formats::records::http;
use crate::options::Options;
use crate::rejection::{ReadResult, Rejection};
use crate::sink::Sink;

static VARIABLE: LazyLock<regex::Regex> = LazyLock::new(|| {
    regex::Regex::new(r"(?-u)\$(?:(\w+)|\{(\w+)\})").expect("the pattern is valid")
});

/// Matches as little as possible, without splitting a backslash escape.
const ANYTHING: &str = r"(?:\\.|[^\\])*?";

/// The variables that may hold the host, the most reliable first.
const HOSTS: &str = "host http_host http_x_forwarded_host ssl_server_name server_name";

/// The variables that are interpreted, each with the pattern of its values. Others are ignored.
const KNOWN: [(&str, &str); 10] = [
    ("request", r"[A-Z]+ \S+ HTTP/[\d.]+|(?:\\.|[^\\])*?"),
    ("request_method", r"[\w-]*"),
    ("request_uri args query_string", r#"[^\s"]*?"#),
    ("uri document_uri", r#"[^?\s"|;,]*[^?"]*?"#),
    ("is_args", r"\??"),
    (HOSTS, r#"[^\s"/]*?"#),
    ("status", r"\d{3}|-"),
    ("body_bytes_sent bytes_sent", r"\d+|-"),
    ("time_local", r"\S+(?: [+-]\d{4})?"),
    ("time_iso8601 msec", r"[\dTZ:+.-]+"),
];

pub(crate) struct LogFormat<'a> {
    records: Records<'a>,
    pattern: Regex,
    found: CaptureLocations,
    /// A record's fields are the key, the method, and then each variable.
    names: Vec<String>,
    request: Option<usize>,
    host: Option<usize>,
    path: Option<usize>,
    query: Option<usize>,
    /// Set if the key is made from `$uri`, which may hide rewritten paths.
    rewrites: Option<Rewrites>,
}

impl<'a> LogFormat<'a> {
    pub(crate) fn new(typed: &str, options: &'a Options) -> Result<Self, String> {
        let layout = without_directive(typed).replace(r"\t", "\t").replace(r#"\""#, "\"");
        let (layout, mut pattern, mut done) = (layout.trim(), "(?s-u)^".to_owned(), 0);
        let mut names = vec!["key".to_owned(), "method".to_owned()];
        for variable in VARIABLE.captures_iter(layout) {
            let ((_, [name]), span) = (variable.extract(), variable.get_match().range());
            let known = KNOWN.iter().find(|(names, _)| names.split(' ').any(|it| it == name));
            pattern += &literal(&layout[done..span.start]);
            let known =
                known.filter(|_| options.time_format.is_none() || !name.starts_with("time_"));
            let is_time = name.starts_with("time_");
            pattern += &format!("({})", known.map_or(ANYTHING, |&(_, pattern)| pattern));
            let is_asked = options.column_names().any(|it| it.eq_ignore_ascii_case(name));
            let is_watched = matches!(
                common_names::role(name.as_bytes()),
                Some((Role::KeyPart(_) | Role::Outcome, _))
            );
            let is_named = (known.is_some() || is_time || is_asked || is_watched)
                && !names.iter().any(|it| it == name);
            names.push(if is_named { name } else { "" }.to_owned());
            done = span.end;
        }
        // Anything that follows the layout on a line is ignored.
        pattern +=
            &if done < layout.len() { literal(&layout[done..]) } else { r"(?:\s|$)".to_owned() };
        let pattern = Regex::new(&pattern).map_err(|_| "--log-format is too long")?;

        let first_of =
            |wanted: &[&str]| wanted.iter().find_map(|it| names.iter().position(|name| name == it));
        let (request, whole_path) = (first_of(&["request"]), first_of(&["request_uri"]));
        let path = whole_path.or(first_of(&["uri", "document_uri"]).filter(|_| request.is_none()));
        let query = first_of(&["args", "query_string"]).filter(|_| path != whole_path);
        let host = first_of(&Vec::from_iter(HOSTS.split(' '))).filter(|_| !options.one_site);
        if request.or(path).is_none() && options.key.is_none() {
            return Err(format!(
                "--log-format has none of $request, $request_uri and $uri: {}. In a shell, put it in single quotes",
                quoted(typed)
            ));
        }
        let status = first_of(&["upstream_cache_status"]);
        let rewrites = (path != whole_path && options.key.is_none()).then(|| Rewrites::new(status));
        if first_of(&["request_method"]).is_some() {
            names[1].clear();
        }
        let records = Records::new(Source::WebServer, options).with_host(host.is_some());
        let found = pattern.capture_locations();
        Ok(Self { records, pattern, found, names, request, host, path, query, rewrites })
    }
}

/// A regular expression for this literal text, in which any run of white space matches any other.
fn literal(text: &str) -> String {
    let chunks =
        text.as_bytes().chunk_by(|a, b| a.is_ascii_whitespace() && b.is_ascii_whitespace());
    let pattern = |chunk: &[u8]| match chunk[0] {
        byte if byte.is_ascii_whitespace() => r"\s+?".to_owned(),
        byte => format!(r"\x{byte:02x}"),
    };
    chunks.map(pattern).collect()
}

/// Extracts the layout if the user pasted a whole `log_format main '…' '…';` directive, or its quoted
/// parts.
fn without_directive(typed: &str) -> String {
    let typed = typed.trim();
    let is_quoted = typed.starts_with("log_format") || typed.starts_with('\'');
    match shlex::split(typed.trim_end_matches(';')).filter(|_| is_quoted) {
        Some(words) => {
            words.into_iter().skip_while(|word| !word.contains(['$', '{', '['])).collect()
        }
        None => typed.to_owned(),
    }
}

impl Reader for LogFormat<'_> {
    fn start(&mut self, _: &str, _: &[Line], sink: &mut dyn Sink) -> ReadResult {
        let names = self.names.iter().map(|name| name.as_bytes().to_vec());
        self.records.name_columns(names.collect(), true, sink).map_err(Rejection::fatal)
    }

    fn line(&mut self, _: u64, line: &[u8], sink: &mut dyn Sink) -> ReadResult {
        let line = line.trim_ascii_start();
        if self.pattern.captures_read(&mut self.found, line).is_none() {
            return Err(format!("this line does not match --log-format: {}", quoted(line)).into());
        }
        let variable =
            |at: usize| self.found.get(at - 1).map(|(start, end)| line[start..end].trim_ascii());
        let (method, target) =
            self.request.and_then(variable).and_then(http::method_and_target).unzip();
        let [host, path, query] =
            [self.host, self.path, self.query].map(|at| at.and_then(variable));
        let key = request::key(host, path.or(target), query);
        if let Some((rewrites, key)) = self.rewrites.as_mut().zip(key.as_ref()) {
            rewrites.add(key, variable);
        }
        // If the layout has neither a request nor a path, `--key` names the key.
        let key = key.as_deref().or(self.request.or(self.path).is_none().then_some(b""));
        self.records.read(|at| [key, method].get(at).copied().unwrap_or_else(|| variable(at)), sink)
    }

    fn finish(&mut self, sink: &mut dyn Sink) -> ReadResult {
        self.rewrites.as_ref().map_or(Ok(()), Rewrites::ensure_none)?;
        self.records.finish(sink)
    }
}
