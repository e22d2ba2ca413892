//! Reads a CSV or TSV table. The delimiter, the header and the columns are detected from its first rows.

use std::path::Path;

use grimoire_common::words::quoted;

use super::shape::{self, Layout};
use super::splitter::Splitter;
use crate::files::file_name;
use crate::formats::reader::{Line, Reader, SAMPLE_LINES};
use crate::formats::records::events::{Records, Source};
use crate::formats::records::verbs;
use crate::formats::summary_rows::{Row, is_numeric, is_total, is_units};
use crate::formats::text::{is_word, unquoted};
use crate::numbering::{Key, PART_SEPARATOR};
use crate::options::Options;
use crate::rejection::{ReadResult, Rejection};
use crate::sink::Sink;

pub(crate) struct CsvTable<'a> {
    records: Records<'a>,
    /// `None` for a file whose first rows are all empty.
    file: Option<File>,
    options: &'a Options,
}

/// What is known of the file that is being read.
struct File {
    row: Splitter,
    /// The lines up to this one are titles, or the header.
    last_heading: u64,
    header: Option<Row>,
    width: usize,
    /// Whether rows may differ in length, so long as each includes every column that is read.
    is_ragged: bool,
    /// Added to an error that a wrong guess of the delimiter could cause.
    hint: String,
    /// Why the first data row does not look like a request, if it does not.
    first_is_no_request: Option<&'static str>,
    /// A first row with a word in a numeric column. It was counted, but becomes an error at the end
    /// of the file unless a later row has a word in that column too.
    stray_first: Option<Line>,
    /// The columns that have held only numbers or times.
    numeric: Vec<usize>,
    /// Rows that are a footer if the file ends with them, and requests if it goes on.
    footer: Vec<(Line, &'static str)>,
}

const STRAY_WORD: &str = "has a word where the other rows have numbers";

impl<'a> CsvTable<'a> {
    pub(crate) fn new(options: &'a Options) -> Self {
        Self { records: Records::new(Source::Table, options), file: None, options }
    }
}

impl Reader for CsvTable<'_> {
    fn start(&mut self, name: &str, sample: &[Line], sink: &mut dyn Sink) -> ReadResult {
        let delimiter = self.options.delimiter.or_else(|| shape::likeliest_delimiter(sample));
        let delimiter = delimiter.unwrap_or(if is_tsv(name) { b'\t' } else { b',' });
        let mut row = Splitter::new(delimiter);
        // A row that cannot be split is left empty here, and reported when it is read.
        let rows: Vec<Row> = sample.iter().map(|(_, line)| row.row(line)).collect();
        let split = format!("split at {:?}", char::from(delimiter));
        let hint = match self.options.delimiter {
            None => format!(" Rows were {split}; to change that, pass --delimiter."),
            Some(_) => String::new(),
        };
        let refusal = |(at, cause): (usize, String)| Rejection::fatal(cause).at(sample[at].0);
        self.file = None;
        let Some(Layout { top, has_header }) =
            shape::layout(&rows, self.options, &hint).map_err(refusal)?
        else {
            return Ok(());
        };
        let named = self.records.name_columns(rows[top].clone(), has_header, sink);
        named.map_err(|cause| refusal((top, cause)))?;
        let form = &mut sink.meta().form;
        form.truncate(1);
        form.extend([split, if has_header { "with a header" } else { "no header" }.to_owned()]);

        let body = rows[top + usize::from(has_header)..].iter();
        let body = Vec::from_iter(body.filter(|row| row.iter().any(|cell| !cell.is_empty())));
        let inner = body.get(1..body.len().saturating_sub(1)).unwrap_or_default();
        let numeric = Vec::from_iter((0..rows[top].len()).filter(|&at| is_numeric(inner, at)));
        let keys = self.records.key_columns();
        let first_is_no_request = body.split_first().and_then(|(first, below)| {
            let has_word = numeric.iter().any(|&at| first.get(at).is_some_and(|it| is_word(it)));
            let is_known =
                below.iter().any(|row| keys.iter().all(|&at| row.get(at) == first.get(at)));
            let units =
                (has_header && is_units(first, below)).then_some("looks like a row of units");
            units.or((has_word && !is_known).then_some(STRAY_WORD))
        });
        self.file = Some(File {
            row,
            last_heading: sample[top].0 - u64::from(!has_header),
            header: has_header.then(|| rows[top].clone()),
            width: rows[top].len(),
            is_ragged: delimiter == b' ' && !has_header,
            hint,
            first_is_no_request,
            stray_first: None,
            numeric,
            footer: Vec::new(),
        });
        Ok(())
    }

    fn line(&mut self, number: u64, line: &[u8], sink: &mut dyn Sink) -> ReadResult {
        let Some(file) = &mut self.file else {
            return match line.iter().any(u8::is_ascii_alphanumeric) {
                true => Err("none of the first lines is a row of a table".to_owned().into()),
                false => Ok(()),
            };
        };
        file.row.split(line)?;
        if number <= file.last_heading || file.holds_nothing() {
            sink.skip();
            return Ok(());
        } else if let Some(cause) = file.first_is_no_request.take() {
            if cause != STRAY_WORD || self.options.skip_bad_lines {
                return Err(format!("this row {cause}: {}", quoted(line)).into());
            }
            file.stray_first = Some((number, line.to_vec()));
        } else if let Some(cause) = file.looks_like_a_footer(self.records.key_columns(), sink) {
            file.footer.push(((number, line.to_vec()), cause));
            return Ok(());
        }
        if !file.footer.is_empty() {
            for ((number, line), _) in std::mem::take(&mut file.footer) {
                file.row.split(&line)?;
                let result = file.read(&mut self.records, sink);
                sink.check_line(number, result)?;
                file.forget_columns_with_words();
            }
            file.row.split(line)?;
        }
        if file.stray_first.as_ref().is_some_and(|&(first, _)| first != number) {
            file.forget_columns_with_words();
        }
        file.read(&mut self.records, sink)
    }

    fn end(&mut self, sink: &mut dyn Sink) -> ReadResult {
        let Some(mut file) = self.file.take() else { return Ok(()) };
        if let Some((number, line)) = file.stray_first.take()
            && file.row.split(&line).is_ok()
            && file.has_stray_word()
        {
            sink.check_line(
                number,
                Err(format!("this row {STRAY_WORD}: {}", quoted(line)).into()),
            )?;
        }
        for ((number, line), cause) in file.footer {
            sink.check_line(
                number,
                Err(format!("this last row {cause}: {}", quoted(line)).into()),
            )?;
        }
        Ok(())
    }

    fn finish(&mut self, sink: &mut dyn Sink) -> ReadResult {
        self.records.finish(sink)
    }

    fn advice(&self, unknown: &[&str]) -> String {
        verbs::advice(unknown)
    }
}

impl File {
    /// Whether the row is empty, or repeats the header as in concatenated files. In a table of one
    /// column, a repeated header may be a key.
    fn holds_nothing(&self) -> bool {
        let is_header = |header: &Row| self.width > 1 && self.row.fields().eq(header);
        self.header.as_ref().is_some_and(is_header) || self.row.fields().all(<[u8]>::is_empty)
    }

    fn has_stray_word(&self) -> bool {
        self.numeric.iter().any(|&at| at < self.row.width && is_word(self.row.field(at)))
    }

    fn forget_columns_with_words(&mut self) {
        let Self { row, numeric, .. } = self;
        numeric.retain(|&at| at >= row.width || !is_word(row.field(at)));
    }

    /// Why the row may be a footer, if it may. A row whose key has appeared before is always a request.
    fn looks_like_a_footer(&self, keys: &[usize], sink: &mut dyn Sink) -> Option<&'static str> {
        let label = unquoted(self.row.fields().find(|cell| !cell.is_empty())?);
        let mut is_new = |key: &[u8]| sink.numbering().get(Key::Text(key)).is_none();
        let key = || {
            Vec::from_iter(keys.iter().filter_map(|&at| self.row.fields().nth(at)))
                .join(&PART_SEPARATOR)
        };
        if self.footer.len() >= SAMPLE_LINES {
            None
        } else if is_total(label) && is_new(label) {
            Some("looks like a total")
        } else {
            (self.has_stray_word() && is_new(&key())).then_some(STRAY_WORD)
        }
    }

    fn read(&self, records: &mut Records<'_>, sink: &mut dyn Sink) -> ReadResult {
        let row = &self.row;
        if !self.is_ragged || row.width < records.least_width() {
            row.expect_width(self.width).map_err(|cause| cause + &self.hint)?;
        }
        records.read(|at| (at < row.width).then(|| row.field(at)), sink)
    }
}

fn is_tsv(name: &str) -> bool {
    file_name(Path::new(name)).to_lowercase().split('.').skip(1).any(|part| part == "tsv")
}
