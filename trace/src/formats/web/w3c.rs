//! Reads the W3C extended log format of IIS and CloudFront, in which a `#Fields:` line names the columns.

use super::request;
use crate::formats::reader::Reader;
use crate::formats::records::events::{Records, Source};
use crate::formats::table::splitter::Splitter;
use crate::options::Options;
use crate::rejection::{ReadResult, Rejection};
use crate::sink::Sink;

pub(crate) struct W3c<'a> {
    records: Records<'a>,
    fields: Option<Fields>,
    at_spaces: Splitter,
    at_tabs: Splitter,
    as_iis: Splitter,
    one_site: bool,
}

/// The number of columns, and the indexes of the columns that make the key.
#[derive(Clone, Copy)]
struct Fields {
    width: usize,
    host: Option<usize>,
    stem: usize,
    query: Option<usize>,
}

impl<'a> W3c<'a> {
    pub(crate) fn new(options: &'a Options) -> Self {
        Self {
            records: Records::new(Source::WebServer, options),
            fields: None,
            at_spaces: Splitter::new(b' '),
            at_tabs: Splitter::new(b'\t'),
            as_iis: Splitter::with_quoting(b' ', false),
            one_site: options.one_site,
        }
    }

    fn name_fields(&mut self, names: &[u8], sink: &mut dyn Sink) -> ReadResult {
        let names =
            Vec::from_iter(names.split(u8::is_ascii_whitespace).filter(|name| !name.is_empty()));
        let place = |wanted: &str| names.iter().position(|name| *name == wanted.as_bytes());
        let stem = place("cs-uri-stem").or(place("cs-uri"));
        self.fields = Some(Fields {
            width: names.len(),
            host: place("cs(host)").or(place("cs-host")).filter(|_| !self.one_site),
            stem: stem.ok_or(Rejection::fatal("the #Fields: line has no cs-uri-stem"))?,
            query: place("cs-uri-query"),
        });
        let names = [&b"key"[..]].into_iter().chain(names).map(<[u8]>::to_vec);
        self.records.name_columns(names.collect(), true, sink).map_err(Rejection::fatal)
    }
}

impl Reader for W3c<'_> {
    fn line(&mut self, _: u64, line: &[u8], sink: &mut dyn Sink) -> ReadResult {
        let line = line.trim_ascii();
        if let Some(directive) = line.strip_prefix(b"#") {
            sink.skip();
            let directive = directive.to_ascii_lowercase();
            return directive
                .strip_prefix(b"fields:")
                .map_or(Ok(()), |names| self.name_fields(names, sink));
        }
        let Fields { width, host, stem, query } =
            self.fields.ok_or("this line comes before any #Fields: line".to_owned())?;
        let split = |row: &mut Splitter| row.split(line).and_then(|()| row.expect_width(width));
        let row = if line.contains(&b'\t') { &mut self.at_tabs } else { &mut self.at_spaces };
        let row = match split(row) {
            Ok(()) => &*row,
            // The format allows quoted fields, but IIS does not escape the quotes that a client sends.
            Err(_) if split(&mut self.as_iis).is_ok() => &self.as_iis,
            Err(cause) => return Err(cause.into()),
        };
        let [host, stem, query] = [host, Some(stem), query].map(|at| at.map(|at| row.field(at)));
        let key = request::key(host, stem, query);
        self.records.read(|at| at.checked_sub(1).map(|at| row.field(at)).or(key.as_deref()), sink)
    }

    fn finish(&mut self, sink: &mut dyn Sink) -> ReadResult {
        self.records.finish(sink)
    }
}
