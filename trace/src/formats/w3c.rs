//! The W3C extended log format, as IIS and CloudFront write it. A `#Fields:` line names the columns.

use anyhow::Result;

use super::access_log::Request;
use super::table::splitter::Splitter;
use super::{columns, time};
use crate::builder::{Builder, Rejection, Taken};
use crate::files::Lines;

/// The places of the columns that are read.
struct Fields {
    width: usize,
    stem: usize,
    query: Option<usize>,
    host: Option<usize>,
    method: Option<usize>,
    status: Option<usize>,
    size: Option<usize>,
    date_and_time: Option<(usize, usize)>,
}

pub(super) fn read(lines: &mut Lines<'_>, builder: &mut Builder<'_>) -> Result<()> {
    let (mut fields, mut at_spaces, mut at_tabs) =
        (None, Splitter::new(b' '), Splitter::new(b'\t'));
    let mut as_iis = Splitter::with_quoting(b' ', false);
    builder.each_line(lines, |line, builder| {
        if let Some(directive) = line.strip_prefix(b"#") {
            if let Some(names) = directive.to_ascii_lowercase().strip_prefix(b"fields:") {
                fields = Some(Fields::named(names)?);
            }
            builder.skip(1);
            return Ok(());
        }
        let fields = fields.as_ref().ok_or("a line before any #Fields: line".to_owned())?;
        let split =
            |row: &mut Splitter| row.split(line).and_then(|()| row.expect_width(fields.width));
        let row = if line.contains(&b'\t') { &mut at_tabs } else { &mut at_spaces };
        match split(row) {
            Ok(()) => fields.read(row, builder),
            // The format allows quoted fields, but IIS writes a client's quotes as they come.
            Err(_) if split(&mut as_iis).is_ok() => fields.read(&as_iis, builder),
            Err(cause) => Err(cause.into()),
        }
    })
}

impl Fields {
    fn named(names: &[u8]) -> Result<Self, Rejection> {
        let names =
            Vec::from_iter(names.split(u8::is_ascii_whitespace).filter(|name| !name.is_empty()));
        let place = |wanted: &str| names.iter().position(|name| *name == wanted.as_bytes());
        let stem = place("cs-uri-stem").or(place("cs-uri"));
        Ok(Self {
            width: names.len(),
            stem: stem.ok_or(Rejection::File("the fields have no cs-uri-stem".to_owned()))?,
            query: place("cs-uri-query"),
            host: place("cs(host)").or(place("cs-host")),
            method: place("cs-method"),
            status: place("sc-status"),
            size: place("sc-bytes"),
            date_and_time: place("date").zip(place("time")),
        })
    }

    fn read(&self, row: &Splitter, builder: &mut Builder<'_>) -> Taken {
        let given = |at: Option<usize>| at.map(|at| row.field(at)).filter(|field| *field != b"-");
        let target = given(Some(self.stem)).map(|stem| match given(self.query) {
            Some(query) => [stem, b"?", query].concat(),
            None => stem.to_vec(),
        });
        let size = self
            .size
            .map(|_| given(self.size).map_or(Ok(0), |size| columns::whole(size, "the size", 0)));
        let time = self.date_and_time.filter(|_| builder.needs_times());
        let time = time
            .map(|(date, time)| time::instant(&[row.field(date), b" ", row.field(time)].concat()));
        let request = Request {
            method: given(self.method).unwrap_or(b"GET"),
            host: given(self.host),
            target: target.as_deref(),
            status: given(self.status),
            size: size.transpose()?,
            time: time.transpose()?,
        };
        request.add_to(builder)
    }
}
