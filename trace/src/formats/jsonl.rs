//! Reads JSON lines. Each field is a column, and a nested field is named by its path, as in
//! `request.uri`.

use std::borrow::Cow;
use std::collections::HashMap;

use foldhash::fast::RandomState;
use grimoire_common::words::quoted;
use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::reader::Reader;
use super::records::columns::{ends_in, failed_filter};
use super::records::events::{Records, Source};
use super::records::{common_names, verbs};
use crate::options::Options;
use crate::rejection::{ReadResult, Rejection};
use crate::sink::Sink;

/// Values stay unparsed, so that a numeric key keeps all its digits.
type Object<'a> = IndexMap<Cow<'a, str>, &'a RawValue, RandomState>;
/// An object's values, by column.
type Values<'a> = Vec<Option<&'a RawValue>>;

/// Beyond `MAX_DEPTH` or `MAX_USUAL_COLUMNS`, only fields that a flag names are read. Between the two
/// column limits, fields with a recognized name, such as `size`, are read too.
const MAX_DEPTH: usize = 8;
const MAX_COLUMNS: usize = 200;
const MAX_USUAL_COLUMNS: usize = 400;
const LISTED_FIELDS: usize = 40;

pub(super) struct JsonLines<'a> {
    records: Records<'a>,
    /// In order of first appearance.
    names: Vec<String>,
    /// The index of each column, by its name in lower case.
    places: HashMap<String, usize, RandomState>,
    /// The fields that flags name, and that no object has had so far.
    unseen: Vec<&'a str>,
    /// Whether to detect columns under `span`. `tracing` puts the enclosing request's fields there,
    /// such as its method. They describe the cache lookup only if the whole key is under `span` too.
    reads_span: bool,
    options: &'a Options,
}

impl<'a> JsonLines<'a> {
    pub(super) fn new(options: &'a Options) -> Self {
        let (names, places) = Default::default();
        let unseen = options.column_names().collect();
        let records = Records::new(Source::Json, options);
        Self { records, names, places, unseen, reads_span: false, options }
    }

    fn add_column(&mut self, name: &str) -> usize {
        self.places.insert(name.to_ascii_lowercase(), self.names.len());
        self.names.push(name.to_owned());
        self.names.len() - 1
    }

    fn place(&self, name: &str) -> Option<usize> {
        match name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            true => self.places.get(&name.to_ascii_lowercase()).copied(),
            false => self.places.get(name).copied(),
        }
    }

    /// The column that a name refers to. The name may be only the last part of a nested field's path.
    fn meant(&self, name: &str) -> Option<usize> {
        let is_meant = |path: &String| ends_in(path.as_bytes(), name.as_bytes());
        self.place(name).or_else(|| self.names.iter().position(is_meant))
    }

    /// If the object fails a `--where` filter, returns the label under which it is counted as left out.
    fn filtered(&self, values: &Values<'_>) -> Option<String> {
        let filters = &self.options.filters;
        filters.iter().find_map(|(name, _)| {
            let value = self.meant(name.trim()).and_then(|at| text((*values.get(at)?)?));
            let wanted = filters.iter().filter(|it| it.0 == *name).map(|it| &*it.1);
            failed_filter(name.as_bytes(), value.as_deref().map(|it| it.trim().as_bytes()), wanted)
        })
    }

    fn forget_columns(&mut self, known: usize) {
        if self.names.len() > known {
            self.names.truncate(known);
            self.places.retain(|_, at| *at < known);
        }
    }

    /// Whether every part of the key is under `span`. Call this only while no column is known.
    fn has_key_in_span(&mut self, object: Object<'_>) -> bool {
        self.reads_span = false;
        self.flatten(object, &mut String::new(), 0, &mut Values::new());
        let is_in_span = |name: &str| {
            self.meant(name.trim()).is_some_and(|at| self.names[at].starts_with("span."))
        };
        let has = self.options.key.as_ref().is_some_and(|key| key.split(',').all(is_in_span));
        self.forget_columns(0);
        has
    }

    /// Stores each of the object's values at its column's index. `path` is the path to the object.
    fn flatten<'v>(
        &mut self,
        object: Object<'v>,
        path: &mut String,
        depth: usize,
        values: &mut Values<'v>,
    ) {
        let start = path.len();
        for (name, value) in object {
            path.truncate(start);
            path.push_str(&name);
            if value.get().starts_with('{') {
                path.push('.');
                let leads_to =
                    |it: &str| it.get(..path.len()).is_some_and(|it| it.eq_ignore_ascii_case(path));
                if (depth < MAX_DEPTH || self.options.column_names().any(leads_to))
                    && let Ok(inner) = serde_json::from_str(value.get())
                {
                    self.flatten(inner, path, depth + 1, values);
                }
            } else if let Some(at) = self.place(path).or_else(|| self.admit(path)) {
                values.resize(self.names.len(), None);
                // Two fields may differ only in letter case.
                if values[at].is_none() || self.names[at] == *path {
                    values[at] = Some(value);
                }
            }
        }
    }

    fn admit(&mut self, path: &str) -> Option<usize> {
        let is_meant = |name: &&str| ends_in(path.as_bytes(), name.as_bytes());
        // A field that a flag names already has a column, even before it first appears.
        if let Some(at) = self.unseen.iter().copied().find(is_meant).and_then(|it| self.place(it)) {
            self.places.insert(path.to_ascii_lowercase(), at);
            return Some(at);
        }
        let asked = self.options.column_names().find(|name| name.eq_ignore_ascii_case(path));
        let is_named = self.options.column_names().any(|it| is_meant(&it));
        let is_usual = || is_named || common_names::role(path.as_bytes()).is_some();
        let has_room =
            self.names.len() < MAX_COLUMNS || (self.names.len() < MAX_USUAL_COLUMNS && is_usual());
        let has_room = has_room && (is_named || self.reads_span || !path.starts_with("span."));
        (has_room || asked.is_some()).then(|| self.add_column(asked.unwrap_or(path)))
    }

    /// Registers new columns. An object without the key is a bad line, and its columns are discarded.
    fn learn_columns(
        &mut self,
        known: usize,
        values: &Values<'_>,
        sink: &mut dyn Sink,
    ) -> ReadResult {
        let has = |name: &str| {
            self.meant(name).is_some_and(|at| values.get(at).is_some_and(Option::is_some))
        };
        let lacking = match self.options.key.as_deref() {
            Some(keys) => {
                keys.split(',').map(str::trim).find(|it| it.parse::<usize>().is_err() && !has(it))
            }
            None if has("key") || (known == 0 && self.names.len() == 1) => None,
            None => self
                .records
                .key_columns()
                .first()
                .map_or(Some("key"), |&at| Some(&*self.names[at]).filter(|it| !has(it))),
        };
        if let Some(key) = lacking {
            let advice = if self.options.key.is_none() && known == 0 {
                "choose the key with --key FIELD: "
            } else {
                ""
            };
            let of_tracing = if has("target") && has("level") {
                "\nIf only some events are cache lookups, select them, as in --where target=cache. If the key is a field of the span, pass --key span.NAME."
            } else {
                ""
            };
            let cause = format!("{advice}{}{of_tracing}", self.lacks(key, values));
            self.forget_columns(known);
            return Err(cause.into());
        }
        for name in self.unseen.clone() {
            self.meant(name).unwrap_or_else(|| self.add_column(name));
        }
        let names = self.names.iter().map(|name| name.as_bytes().to_vec()).collect();
        self.records.name_columns(names, true, sink).map_err(Rejection::fatal)
    }

    fn lacks(&self, name: &str, values: &Values<'_>) -> String {
        let present = self.names.iter().zip(values).filter(|(_, value)| value.is_some());
        let fields =
            Vec::from_iter(present.take(LISTED_FIELDS).map(|(name, _)| quoted(name))).join(", ");
        format!(
            "{} is missing, or is not a string or number; the fields are {fields}",
            quoted(name)
        )
    }
}

impl Reader for JsonLines<'_> {
    fn line(&mut self, _: u64, line: &[u8], sink: &mut dyn Sink) -> ReadResult {
        let line = escaped_to_utf_8(line);
        let object: Object<'_> = serde_json::from_str(&line).map_err(|cause| {
            let (found, column) = (quoted(line.trim()), cause.column());
            format!("expected a JSON object on one line, found {found} (column {column})")
        })?;
        let (known, mut values) = (self.names.len(), Values::new());
        if known == 0 {
            self.reads_span = self.has_key_in_span(object.clone());
        }
        self.flatten(object, &mut String::new(), 0, &mut values);
        if let Some(kind) = self.filtered(&values) {
            self.forget_columns(known);
            sink.leave_out(&kind);
            return Ok(());
        }
        if self.names.len() > known || known == 0 {
            self.learn_columns(known, &values, sink)?;
        }
        values.resize(self.names.len(), None);
        let mut unseen = std::mem::take(&mut self.unseen);
        unseen.retain(|name| self.meant(name).is_none_or(|at| values[at].is_none()));
        self.unseen = unseen;

        let cells =
            Vec::from_iter(values.iter().map(|value| value.map_or(Cell::Nothing, Cell::of)));
        let mut records = None;
        for &at in self.records.key_columns() {
            match &cells[at] {
                Cell::Many(keys) if records.is_some_and(|len| len != keys.len()) => {
                    return Err("the key is made of arrays that differ in length"
                        .to_owned()
                        .into());
                }
                Cell::Many(keys) if keys.iter().all(Option::is_some) => records = Some(keys.len()),
                Cell::One(_) => {}
                _ => return Err(self.lacks(&self.names[at], &values).into()),
            }
        }
        let records = records.unwrap_or(1);
        if records == 0 {
            sink.skip();
        }
        (0..records).try_for_each(|nth| self.records.read(|at| cells[at].get(nth, records), sink))
    }

    fn finish(&mut self, sink: &mut dyn Sink) -> ReadResult {
        if let Some(name) =
            self.unseen.first().filter(|_| !sink.has_enough() && !self.names.is_empty())
        {
            let fields = self.names.iter().filter(|name| !self.unseen.contains(&name.as_str()));
            let fields = Vec::from_iter(fields.take(LISTED_FIELDS).map(quoted)).join(", ");
            let cause =
                format!("{} is missing from every object; the fields are {fields}", quoted(name));
            return Err(Rejection::fatal(cause));
        }
        self.records.finish(sink)
    }

    fn has_long_lines(&self) -> bool {
        true
    }

    fn advice(&self, unknown: &[&str]) -> String {
        verbs::advice(unknown)
    }
}

/// nginx writes bytes over 127 into its JSON unescaped. Those that are invalid UTF-8 become `%XX`.
fn escaped_to_utf_8(line: &[u8]) -> Cow<'_, str> {
    let pieces = line.utf8_chunks().flat_map(|chunk| {
        let escapes = chunk.invalid().iter().map(|byte| format!("%{byte:02X}"));
        [chunk.valid().to_owned()].into_iter().chain(escapes)
    });
    str::from_utf8(line).map_or_else(|_| pieces.collect(), Cow::Borrowed)
}

/// A field's value. An array of keys yields one record for each key, and any other array of the same
/// length gives each of those records its own value.
enum Cell<'a> {
    Nothing,
    One(Cow<'a, str>),
    Many(Vec<Option<Cow<'a, str>>>),
}

impl<'a> Cell<'a> {
    fn of(value: &'a RawValue) -> Self {
        let elements = value
            .get()
            .starts_with('[')
            .then(|| serde_json::from_str::<Vec<&RawValue>>(value.get()));
        match elements {
            Some(Ok(elements)) => Self::Many(elements.into_iter().map(text).collect()),
            _ => text(value).map_or(Self::Nothing, Self::One),
        }
    }

    fn get(&self, nth: usize, records: usize) -> Option<&[u8]> {
        let text = match self {
            Self::One(text) => text,
            Self::Many(texts) if texts.len() == records => texts[nth].as_ref()?,
            Self::Many(_) | Self::Nothing => return None,
        };
        Some(text.trim_ascii().as_bytes())
    }
}

/// The contents of a string, or a number or boolean as it is written.
fn text(value: &RawValue) -> Option<Cow<'_, str>> {
    match value.get().as_bytes().first()? {
        b'"' => serde_json::from_str(value.get())
            .map(Cow::Borrowed)
            .or_else(|_| serde_json::from_str(value.get()))
            .ok(),
        b'-' | b'0'..=b'9' | b't' | b'f' => Some(value.get().into()),
        _ => None,
    }
}
