//! Turns records, which are rows with named fields, into events.

use grimoire_common::words::quoted;

use super::columns::{Columns, Fields, Names, either};
use super::common_names::Part;
use super::key_parts::KeyParts;
use super::times::Times;
use super::unread::UnreadColumns;
use super::verbs::{self, Verb};
use super::{http, outcomes};
use crate::event::{Event, Micros, Op, Outcome};
use crate::formats::text::{is_missing, parsed, unquoted, whole, with_separators};
use crate::numbering::{Key, PART_SEPARATOR};
use crate::options::{Options, Server};
use crate::rejection::{ReadResult, Rejection};
use crate::sink::{NO_LOOKUP, Origin, Sink};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    Table,
    /// A later record may have more fields.
    Json,
    /// The server chose the columns, and clients may send any HTTP method.
    WebServer,
}

pub(crate) struct Records<'a> {
    source: Source,
    names: Vec<Vec<u8>>,
    are_header: bool,
    columns: Columns,
    times: Times,
    unread: UnreadColumns,
    key_parts: KeyParts,
    has_expiry: bool,
    has_host: bool,
    key: Vec<u8>,
    options: &'a Options,
}

impl<'a> Records<'a> {
    pub(crate) fn new(source: Source, options: &'a Options) -> Self {
        Self {
            source,
            names: Vec::new(),
            are_header: true,
            columns: Columns::default(),
            times: Times::default(),
            unread: UnreadColumns::default(),
            key_parts: KeyParts::default(),
            has_expiry: options.ttl.is_some(),
            has_host: true,
            key: Vec::new(),
            options,
        }
    }

    pub(crate) fn with_host(self, has_host: bool) -> Self {
        Self { has_host, ..self }
    }

    fn names(&self) -> Names<'_> {
        Names { names: &self.names, are_header: self.are_header }
    }

    /// Sets the column names for the records that follow. For JSON, names can only be added.
    pub(crate) fn name_columns(
        &mut self,
        names: Vec<Vec<u8>>,
        are_header: bool,
        sink: &mut dyn Sink,
    ) -> Result<(), String> {
        self.times.end(sink);
        let named = Names { names: &names, are_header };
        let mut columns = Columns::choose(named, self.options)?;
        if self.source == Source::Json {
            // The columns that earlier records were read by must not change.
            let old = &self.columns;
            (columns.time, columns.outcome) =
                (old.time.or(columns.time), old.outcome.or(columns.outcome));
            (columns.op, columns.status) = (columns.op.or(old.op), columns.status.or(old.status));
            let (lookup, outcome) = ((old.lookup, columns.lookup), (old.outcome, columns.outcome));
            for (field, lacking) in [(lookup, Outcome::Bypassed), (outcome, Outcome::Blank)] {
                if let (None, Some(_)) = field {
                    self.unread.mark_those_before(lacking, sink).map_err(|it| it.cause)?;
                }
            }
            let is_kept = |flag, at| columns.in_use().any(|it| (it.1, it.2) == (flag, at));
            if let Some((_, flag, at)) = old.in_use().find(|&(_, flag, at)| !is_kept(flag, at)) {
                let new = columns.in_use().find(|it| it.1 == flag).map_or(at, |it| it.2);
                return Err(either(named, flag, at, new));
            }
        }
        if self.source == Source::WebServer {
            // A reader that found a host has already put it into the key, which is column 0.
            let has_host = self.has_host && columns.keys.contains(&0);
            columns.key_parts.retain(|&(_, part)| part != Part::Host || !has_host);
            columns.request = None;
            sink.meta().origin = Origin::WebServer;
        }
        if self.source != Source::Json {
            self.unread.ensure_only_reads(&self.columns, self.names(), self.options)?;
            self.unread.start(sink);
        }
        self.unread.widen(names.len());
        self.times.set_units(&columns, named, self.options);
        (self.names, self.are_header, self.columns) = (names, are_header, columns);
        Ok(())
    }

    pub(crate) fn key_columns(&self) -> &[usize] {
        &self.columns.keys
    }

    /// How many fields a record needs in order to include every column that is read.
    pub(crate) fn least_width(&self) -> usize {
        self.columns.in_use().map(|(_, _, at)| at + 1).max().unwrap_or(0)
    }

    pub(crate) fn read<'f>(&mut self, field: impl Fields<'f>, sink: &mut dyn Sink) -> ReadResult {
        let value = |at: usize| field(at).map(unquoted);
        let Self { unread, columns, options, .. } = self;
        let names = Names { names: &self.names, are_header: self.are_header };
        if let Some(kind) = columns.filtered(names, value) {
            sink.leave_out(&kind);
            return Ok(());
        }
        UnreadColumns::ensure_single(columns, names, value)?;
        UnreadColumns::find_status(columns, value);
        unread.find_outcome(columns, names, value, options, sink)?;
        if self.source != Source::WebServer {
            unread.find_operation(columns, value, options);
        }
        if self.source == Source::WebServer && field(0).is_none() {
            // A server also logs the connections that timed out or spoke another protocol.
            sink.leave_out("no target");
            return Ok(());
        }
        let request =
            self.columns.request.filter(|&at| value(at).is_some_and(http::is_request_line));
        let (method, target) = request.and_then(value).and_then(http::method_and_target).unzip();
        let Some(event) = self.operation(method, value, sink)? else { return Ok(()) };
        self.join_key(|at| target.filter(|_| Some(at) == request).or_else(|| field(at)))?;
        let names = Names { names: &self.names, are_header: self.are_header };
        let is_web = sink.meta().origin == Origin::WebServer || self.key.starts_with(b"/");
        self.key_parts.watch(&self.columns, names, value, &self.key, is_web)?;
        let Columns { power, charges, repeat, ttl, .. } = self.columns;
        // A delete has no use for a power or charges, and often leaves them blank.
        let of_entry = |at: Option<usize>, what, usual| {
            let field = at.and_then(value).filter(|_| event.op != Op::Delete);
            field.map_or(Ok(usual), |field| whole(field, what, 1))
        };
        let ttl = ttl
            .and_then(value)
            .filter(|_| !self.options.ignore_ttl || self.options.ttl_column.is_some());
        let ttl = ttl.map_or(Ok(None), |field| self.times.ttl(field));
        let ttl = ttl.map_err(|cause| {
            self.with_flag_hint("--ttl-column", &self.options.ttl_column, cause)
        })?;
        self.has_expiry |= ttl.is_some() && !self.options.ignore_ttl;
        let event = Event {
            size: if event.op == Op::Delete { None } else { self.size(value)? },
            outcome: if event.op == Op::Read {
                self.outcome(value, sink)
            } else {
                Outcome::Unknown
            },
            power: of_entry(power, "the power", event.power)?,
            charges: of_entry(charges, "the charges", event.charges)?,
            time: self.time(value, sink)?,
            ttl,
            ..event
        };
        self.unread.count(event.outcome);
        let times = repeat.and_then(value).map_or(Ok(1), |it| whole(it, "the repeat count", 0))?;
        sink.push(Key::Text(&self.key), event, times)
    }

    /// If the error is in a column that was detected automatically, adds how to turn that column off.
    fn with_flag_hint(&self, flag: &str, given: &Option<String>, cause: String) -> String {
        match self.columns.in_use().find(|it| it.1 == flag) {
            Some((_, _, at)) if given.is_none() && self.source != Source::WebServer => {
                format!(
                    "{cause}\nIf column {} means something else, pass {flag} none.",
                    quoted(&self.names[at])
                )
            }
            _ => cause,
        }
    }

    /// The record's operation, or `None` if the record is left out. `method` comes from its request line.
    fn operation<'f>(
        &self,
        method: Option<&'f [u8]>,
        value: impl Fields<'f>,
        sink: &mut dyn Sink,
    ) -> ReadResult<Option<Event>> {
        let status = self.columns.status.and_then(value).filter(|field| !field.is_empty());
        let status = status.map(|field| {
            let cause = || format!("{} is not an HTTP status code", quoted(field));
            http::status(field)
                .ok_or_else(|| self.with_flag_hint("--status", &self.options.status, cause()))
        });
        let status = status.transpose()?;
        if status.is_some() {
            sink.meta().origin = Origin::WebServer;
        }
        let word = self.columns.op.and_then(value).or(method).unwrap_or(b"get");
        let is_web = self.source == Source::WebServer || status.is_some();
        match (verbs::meaning(word, is_web, self.options), status) {
            (Some(Verb::Does(event)), Some(status))
                if !http::reaches_cache(event.op, status, self.options) =>
            {
                sink.leave_out(&format!("status {status:03}"));
            }
            (Some(Verb::Does(event)), _) => return Ok(Some(event)),
            (None, _) if self.source != Source::WebServer => {
                sink.not_understood(&String::from_utf8_lossy(word), 1);
            }
            _ => sink.leave_out(&String::from_utf8_lossy(word).to_uppercase()),
        }
        Ok(None)
    }

    fn join_key<'f>(&mut self, field: impl Fields<'f>) -> ReadResult {
        self.key.clear();
        for &at in &self.columns.keys {
            self.key.extend_from_slice(field(at).unwrap_or_default());
            self.key.push(PART_SEPARATOR);
        }
        self.key.pop();
        if self.key.iter().all(|&byte| byte == PART_SEPARATOR) {
            return Err(format!("the key, in column {}, is empty", self.columns.keys[0] + 1).into());
        }
        Ok(())
    }

    /// A dash means 0 bytes, as in an access log. A blank means that the size is unknown.
    fn size<'f>(&self, value: impl Fields<'f>) -> Result<Option<u64>, String> {
        let mut sum = None;
        for &(at, unit) in &self.columns.sizes {
            let size = match value(at).unwrap_or_default() {
                b"-" => 0,
                field if is_missing(field) => return Ok(None),
                field
                    if unit > 1
                        && let Some(amount @ 0.0..) = parsed::<f64>(field) =>
                {
                    (amount * unit as f64).round() as u64
                }
                // In a larger unit, the comma of `1,500` may be a decimal mark.
                field => whole(field, "the size", 0)
                    .or_else(|cause| with_separators(field).filter(|_| unit == 1).ok_or(cause))
                    .map_err(|cause| self.with_flag_hint("--size", &self.options.size, cause))?,
            };
            sum = Some(size.saturating_add(sum.unwrap_or(0)));
        }
        Ok(sum)
    }

    fn outcome<'f>(&self, value: impl Fields<'f>, sink: &mut dyn Sink) -> Outcome {
        let is_looked_up = |at| value(at).is_some_and(|it| outcomes::outcome(it) == Outcome::Hit);
        if !self.columns.lookup.is_none_or(is_looked_up) {
            sink.odd_outcome(Outcome::Bypassed, NO_LOOKUP.as_bytes());
            return Outcome::Bypassed;
        }
        let Some(at) = self.columns.outcome else { return Outcome::Unknown };
        let field = value(at).unwrap_or_default();
        let is_miss = || outcomes::truth(field).or(is_missing(field).then_some(false));
        let outcome = match self.columns.tells_misses.then(is_miss).flatten() {
            Some(true) => Outcome::Miss,
            Some(false) => Outcome::Hit,
            None => outcomes::outcome(field),
        };
        if matches!(outcome, Outcome::Bypassed | Outcome::Unrecognized) {
            sink.odd_outcome(outcome, field);
        }
        let may_be_nginx =
            self.source == Source::WebServer || self.names[at].ends_with(b"upstream_cache_status");
        if may_be_nginx && sink.meta().server == Server::None && outcomes::is_of_nginx(field) {
            sink.meta().server = Server::Nginx;
        }
        outcome
    }

    /// The record's timestamp. One that cannot be parsed is an error only if timestamps are needed.
    fn time<'f>(
        &mut self,
        value: impl Fields<'f>,
        sink: &mut dyn Sink,
    ) -> Result<Option<Micros>, String> {
        let Options { time, time_format, .. } = self.options;
        let is_needed = self.has_expiry || time.is_some() || time_format.is_some();
        let may_matter =
            sink.wants_times() || self.columns.ttl.is_some() || self.source == Source::Json;
        let Some(field) = self.columns.time.and_then(value) else { return Ok(None) };
        let date = self.columns.date.and_then(value);
        if !is_needed && !may_matter {
            self.times.skim(date, field, sink);
            return Ok(None);
        }
        match self.times.time(date, field) {
            Err(cause) if is_needed => Err(cause),
            time => Ok(time.ok()),
        }
    }

    /// Records which columns were read, and fails on ambiguities that only the whole file reveals.
    pub(crate) fn finish(&mut self, sink: &mut dyn Sink) -> ReadResult {
        self.times.end(sink);
        self.key_parts.finish()?;
        let Self { columns, options, .. } = &*self;
        self.unread.ensure_no_stray(columns, self.names(), sink)?;
        self.unread
            .ensure_only_reads(&self.columns, self.names(), options)
            .map_err(Rejection::fatal)?;
        let uses_times = self.has_expiry || sink.wants_times() || options.time.is_some();
        if let Some(at) = columns.time.filter(|_| uses_times && options.time.is_none())
            && self.times.look_like_durations()
        {
            return Err(Rejection::fatal(format!(
                "column {} goes up and down, so it looks like a duration and not a timestamp. If it is the \
                 time of each request, pass --time {}; if not, pass --time none",
                quoted(&self.names[at]),
                self.names().typed(at)
            )));
        } else if let Some(at) = columns.time.filter(|_| self.has_expiry && self.times.lack_unit) {
            return Err(Rejection::fatal(format!(
                "entries expire, but the unit of the timestamps in column {} is unknown. Pass --time-unit \
                 d, s, ms, us or ns; spreadsheets count in days. If the digits are a date, pass \
                 --time-format, as in '%Y%m%d%H%M%S'",
                self.names().typed(at)
            )));
        } else if options.cached.is_some() && columns.status.is_none() && options.status.is_none() {
            return Err(Rejection::fatal("--cached needs HTTP status codes: pass --status COLUMN"));
        } else if options.has_verbs() && columns.op.is_none() && options.op.is_none() {
            return Err(Rejection::fatal("--reads, --writes and --deletes need --op COLUMN"));
        }
        if columns.sizes.is_empty()
            && options.size.is_none()
            && let Some(&at) = columns.maybe_sizes.first()
        {
            let column = self.names().typed(at);
            let note = format!(
                "no figure includes the size of the values; if column {column} holds that size, pass --size {column}"
            );
            sink.meta().notes.push(note);
        }
        let shown = columns
            .in_use()
            .filter(|it| self.source != Source::WebServer && (uses_times || it.0 != "time"));
        sink.meta().form.extend(shown.map(|(what, _, at)| match self.are_header {
            true => format!("{what} in column {}", quoted(&self.names[at])),
            false => format!("{what} in column {}", at + 1),
        }));
        Ok(())
    }
}
