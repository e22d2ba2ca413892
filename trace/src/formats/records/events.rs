//! Turns records into events.

use grimoire_common::words::quoted;

use super::columns::{Columns, Names, either};
use super::http;
use super::times::Times;
use super::verbs::{self, Verb};
use crate::event::{Event, Micros, Op, Outcome};
use crate::formats::text::{is_missing, parsed, unquoted, whole};
use crate::numbering::{Key, PART_SEPARATOR};
use crate::options::Options;
use crate::rejection::{Rejection, Taken};
use crate::sink::{Origin, Sink, TimeUse};
use crate::tally::Tally;

/// In this many records from a file's top, a field that holds HIT or MISS is looked for.
const SEARCHED_RECORDS: u64 = 1000;

/// Gives a record's field by its place, or `None` if the record lacks it.
pub(crate) trait Fields<'f>: Fn(usize) -> Option<&'f [u8]> + Copy {}
impl<'f, F: Fn(usize) -> Option<&'f [u8]> + Copy> Fields<'f> for F {}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Table,
    /// A later record may have more fields.
    Json,
    /// Its columns are the server's choice, and a client may send it any method.
    WebServer,
}

pub(crate) struct Records<'a> {
    source: Source,
    names: Vec<Vec<u8>>,
    are_header: bool,
    columns: Columns,
    times: Times,
    /// How many more are searched for an outcome.
    to_search: u64,
    /// What each of the columns that may hold operations has held so far.
    maybe_verbs: Vec<Tally>,
    first_host: Option<Vec<u8>>,
    has_expiry: bool,
    key: Vec<u8>,
    options: &'a Options,
}

impl<'a> Records<'a> {
    fn new(source: Source, options: &'a Options) -> Self {
        Self {
            source,
            names: Vec::new(),
            are_header: true,
            columns: Columns::default(),
            times: Times::default(),
            to_search: 0,
            maybe_verbs: Vec::new(),
            first_host: None,
            has_expiry: options.ttl.is_some(),
            key: Vec::new(),
            options,
        }
    }

    pub(crate) fn of_table(options: &'a Options) -> Self {
        Self::new(Source::Table, options)
    }

    pub(crate) fn of_json(options: &'a Options) -> Self {
        Self::new(Source::Json, options)
    }

    pub(crate) fn of_web_server(options: &'a Options) -> Self {
        Self::new(Source::WebServer, options)
    }

    fn names(&self) -> Names<'_> {
        Names { names: &self.names, are_header: self.are_header }
    }

    /// For the records that follow. JSON's names may only be added to.
    pub(crate) fn name_columns(
        &mut self,
        names: Vec<Vec<u8>>,
        are_header: bool,
        sink: &mut dyn Sink,
    ) -> Result<(), String> {
        let named = Names { names: &names, are_header };
        let mut columns = Columns::choose(named, self.options)?;
        if self.source == Source::Json {
            // What earlier records were read by must stay.
            let old = &self.columns;
            (columns.time, columns.outcome) =
                (old.time.or(columns.time), old.outcome.or(columns.outcome));
            columns.op = columns.op.or(old.op);
            let is_kept = |flag, at| columns.in_use().any(|it| (it.1, it.2) == (flag, at));
            if let Some((_, flag, at)) = old.in_use().find(|&(_, flag, at)| !is_kept(flag, at)) {
                let new = columns.in_use().find(|it| it.1 == flag).map_or(at, |it| it.2);
                return Err(either(named, flag, at, new));
            }
        }
        if self.source == Source::WebServer {
            columns.host = None;
        }
        self.times.set_units(&columns, named, self.options);
        self.maybe_verbs.resize_with(columns.maybe_ops.len(), Tally::default);
        self.to_search = if self.options.outcome.is_none() { SEARCHED_RECORDS } else { 0 };
        (self.names, self.are_header, self.columns) = (names, are_header, columns);
        if self.source == Source::WebServer {
            sink.about().origin = Origin::WebServer;
        }
        Ok(())
    }

    pub(crate) fn key_columns(&self) -> &[usize] {
        &self.columns.keys
    }

    /// How many fields a record needs, to reach the last that is read.
    pub(crate) fn least_width(&self) -> usize {
        self.columns.in_use().map(|(_, _, at)| at + 1).max().unwrap_or(0)
    }

    pub(crate) fn read<'f>(&mut self, field: impl Fields<'f>, sink: &mut dyn Sink) -> Taken {
        let value = |at: usize| field(at).map(unquoted);
        self.watch_unread_columns(value, sink)?;
        if self.source == Source::WebServer && field(0).is_none() {
            // A server also logs the connections that timed out or spoke another protocol.
            sink.leave_out("no target");
            return Ok(());
        }
        let Some(event) = self.operation(value, sink)? else { return Ok(()) };
        self.join_key(field)?;
        self.ensure_one_site(value)?;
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
        let ttl =
            ttl.map_err(|cause| self.blame("--ttl-column", &self.options.ttl_column, cause))?;
        self.has_expiry |= ttl.is_some() && !self.options.ignore_ttl;
        let event = Event {
            size: if event.op == Op::Delete { None } else { self.size(value)? },
            outcome: if event.op == Op::Read { self.outcome(value)? } else { Outcome::Unknown },
            power: of_entry(power, "the power", event.power)?,
            charges: of_entry(charges, "the charges", event.charges)?,
            time: self.time(value, sink.time_use())?,
            ttl,
            ..event
        };
        let times = repeat.and_then(value).map_or(Ok(1), |it| whole(it, "the repeat count", 0))?;
        sink.push(Key::Text(&self.key), event, times)
    }

    /// An error in a column that was read unasked says how to turn that off.
    fn blame(&self, flag: &str, given: &Option<String>, cause: String) -> String {
        match self.columns.in_use().find(|it| it.1 == flag) {
            Some((_, _, at)) if given.is_none() && self.source != Source::WebServer => {
                format!(
                    "{cause}. If {} means something else, pass {flag} none",
                    quoted(&self.names[at])
                )
            }
            _ => cause,
        }
    }

    fn watch_unread_columns<'f>(&mut self, value: impl Fields<'f>, sink: &mut dyn Sink) -> Taken {
        let is_several =
            |&&at: &&usize| value(at).and_then(parsed::<f64>).is_some_and(|it| it != 1.0);
        if let Some(&at) = self.columns.counts.iter().find(is_several) {
            return Err(Rejection::fatal(format!(
                "if {} says how many times in a row this happened, pass --repeat {}. If each row \
                 is one request, pass --repeat none. Totals have lost their order, and cannot be replayed",
                quoted(&self.names[at]),
                self.names().typed(at)
            )));
        }
        for (&at, held) in self.columns.maybe_ops.iter().zip(&mut self.maybe_verbs) {
            match value(at).filter(|_| self.columns.op.is_none()) {
                Some(word) if verbs::meaning(word, false, self.options).is_some() => {
                    // Those were taken for reads.
                    held.kinds()
                        .into_iter()
                        .for_each(|(word, lines)| sink.not_understood(word, lines));
                    self.columns.op = Some(at);
                }
                Some(word) => held.add(&String::from_utf8_lossy(word), 1),
                None => {}
            }
        }
        if self.columns.outcome.is_none() && self.to_search > 0 {
            self.to_search -= 1;
            let Columns { keys, op, status, .. } = &self.columns;
            let mut unread =
                (0..self.names.len()).filter(|at| !keys.contains(at) && Some(*at) != *op);
            let found = unread.find(|&at| value(at).is_some_and(http::is_plain_outcome));
            if found.is_some()
                && found == *status
                && found.and_then(value).and_then(http::status).is_none()
            {
                self.columns.status = None;
            }
            self.columns.outcome = found;
        }
        Ok(())
    }

    /// `None` for a record that is left out.
    fn operation<'f>(
        &self,
        value: impl Fields<'f>,
        sink: &mut dyn Sink,
    ) -> Result<Option<Event>, Rejection> {
        let status = self.columns.status.and_then(value).filter(|field| !field.is_empty());
        let status = status.map(|field| {
            let cause = || format!("{} is no status of HTTP", quoted(field));
            http::status(field).ok_or_else(|| self.blame("--status", &self.options.status, cause()))
        });
        let status = status.transpose()?;
        if status.is_some() {
            sink.about().origin = Origin::WebServer;
        }
        let word = self.columns.op.and_then(value).unwrap_or(b"get");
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

    fn join_key<'f>(&mut self, field: impl Fields<'f>) -> Taken {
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

    /// Two sites may have different objects under one path.
    fn ensure_one_site<'f>(&mut self, value: impl Fields<'f>) -> Taken {
        let is_web = self.columns.status.is_some() || self.key.starts_with(b"/");
        let Some(at) = self.columns.host.filter(|_| is_web) else { return Ok(()) };
        let Some(host) = value(at).filter(|host| !is_missing(host)) else { return Ok(()) };
        let first = self.first_host.get_or_insert_with(|| host.to_vec());
        if first.eq_ignore_ascii_case(host) || memchr::memmem::find(&self.key, host).is_some() {
            return Ok(());
        }
        let (first, places) = (quoted(first), [&[at], &self.columns.keys[..]].concat());
        let key = Vec::from_iter(places.into_iter().map(|at| self.names().typed(at))).join(",");
        Err(Rejection::fatal(format!(
            "{} names several hosts: {first} and {}. If they are different sites, pass --key {key}. \
             If they serve the same objects, or are clients, pass --one-site",
            quoted(&self.names[at]),
            quoted(host)
        )))
    }

    /// A dash is no bytes, as in an access log. A blank is a size that is not known.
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
                field => whole(field, "the size", 0)
                    .map_err(|cause| self.blame("--size", &self.options.size, cause))?,
            };
            sum = Some(size.saturating_add(sum.unwrap_or(0)));
        }
        Ok(sum)
    }

    fn outcome<'f>(&self, value: impl Fields<'f>) -> Result<Outcome, String> {
        let Some(field) = self.columns.outcome.and_then(value) else { return Ok(Outcome::Unknown) };
        match http::outcome(field) {
            None if self.options.outcome.is_some() => {
                Err(format!("the outcome {} is neither a hit nor a miss", quoted(field)))
            }
            outcome => Ok(outcome.unwrap_or(Outcome::Unknown)),
        }
    }

    /// A time that cannot be read is an error only where it matters.
    fn time<'f>(
        &mut self,
        value: impl Fields<'f>,
        time_use: TimeUse,
    ) -> Result<Option<Micros>, String> {
        let is_needed = self.has_expiry || self.options.time.is_some();
        let may_matter = time_use != TimeUse::Unused
            || self.columns.ttl.is_some()
            || self.source == Source::Json;
        let Some(field) = self.columns.time.and_then(value).filter(|_| is_needed || may_matter)
        else {
            return Ok(None);
        };
        match self.times.time(self.columns.date.and_then(value), field) {
            Err(cause) if is_needed => Err(cause),
            time => Ok(time.ok()),
        }
    }

    /// Says which columns were read, and refuses what only all the records show to be in doubt.
    pub(crate) fn finish(&self, sink: &mut dyn Sink) -> Taken {
        let Self { columns, options, .. } = self;
        let uses_times =
            self.has_expiry || sink.time_use() != TimeUse::Unused || options.time.is_some();
        if let Some(at) = columns.time.filter(|_| uses_times && options.time.is_none())
            && self.times.look_like_durations()
        {
            return Err(Rejection::fatal(format!(
                "{} goes up and down like the time that a request took. If it is when the request \
                 came, pass --time {}; if not, --time none",
                quoted(&self.names[at]),
                self.names().typed(at)
            )));
        } else if options.cached.is_some() && columns.status.is_none() && options.status.is_none() {
            return Err(Rejection::fatal("--cached needs statuses: pass --status COLUMN"));
        } else if options.has_verbs() && columns.op.is_none() && options.op.is_none() {
            return Err(Rejection::fatal("--reads, --writes and --deletes need --op COLUMN"));
        }
        let shown = columns
            .in_use()
            .filter(|it| self.source != Source::WebServer && (uses_times || it.0 != "time"));
        sink.about().form.extend(shown.map(|(what, _, at)| match self.are_header {
            true => format!("{what} in column {}", quoted(&self.names[at])),
            false => format!("{what} in column {}", at + 1),
        }));
        Ok(())
    }

    pub(crate) fn advice(&self, unknown: &[&str]) -> String {
        verbs::advice(unknown)
    }
}
