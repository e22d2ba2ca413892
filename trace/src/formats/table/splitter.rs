//! Splits one line of a table into fields.

use csv_core::{ReadRecordResult, ReaderBuilder};

/// Splits one line at a time, so that a quote left open cannot swallow the rest of the file.
pub(crate) struct Splitter {
    reader: csv_core::Reader,
    pub(crate) delimiter: u8,
    is_quoting: bool,
    tidied: Vec<u8>,
    text: Vec<u8>,
    ends: Vec<usize>,
    pub(crate) width: usize,
}

impl Splitter {
    /// Tab-separated text has no quoting: a quote in it is part of the field.
    pub(crate) fn new(delimiter: u8) -> Self {
        Self::with_quoting(delimiter, delimiter != b'\t')
    }

    pub(crate) fn with_quoting(delimiter: u8, is_quoting: bool) -> Self {
        let reader = ReaderBuilder::new().delimiter(delimiter).quoting(is_quoting).build();
        let (tidied, text, ends) = Default::default();
        Self { reader, delimiter, is_quoting, tidied, text, ends, width: 0 }
    }

    /// The line must not be blank.
    pub(crate) fn split(&mut self, line: &[u8]) -> Result<(), String> {
        let mut line = line;
        if self.delimiter == b' ' || (self.is_quoting && line.contains(&b'"')) {
            without_leading_space(line.trim_ascii_end(), self.delimiter, &mut self.tidied);
            line = &self.tidied;
        }
        self.width = 0;
        if self.text.len() < line.len() + 2 {
            self.text.resize(line.len() + 2, 0);
            self.ends.resize(line.len() + 2, 0);
        }
        self.reader.reset();
        let (_, _, written, ended) = self.reader.read_record(line, &mut self.text, &mut self.ends);
        let (text, ends) = (&mut self.text[written..], &mut self.ends[ended..]);
        match self.reader.read_record(b"\n", text, ends) {
            (ReadRecordResult::Record, _, _, last) => self.width = ended + last,
            _ => return Err("a quote is not closed; a row must be one line".to_owned()),
        }
        Ok(())
    }

    /// The line's fields. The result is empty if the line cannot be split.
    pub(crate) fn row(&mut self, line: &[u8]) -> Vec<Vec<u8>> {
        self.split(line).map_or(Vec::new(), |()| self.fields().map(<[u8]>::to_vec).collect())
    }

    pub(crate) fn field(&self, at: usize) -> &[u8] {
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.text[start..self.ends[at]].trim_ascii()
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.width).map(|at| self.field(at))
    }

    /// Empty fields may follow the last column.
    pub(crate) fn expect_width(&self, wanted: usize) -> Result<(), String> {
        if self.width >= wanted && self.fields().skip(wanted).all(<[u8]>::is_empty) {
            return Ok(());
        }
        let (found, delimiter) =
            (grimoire_common::words::plural(self.width, "column"), char::from(self.delimiter));
        let question = match self.width < wanted {
            true => "is the line cut off?".to_owned(),
            false => format!("does a field hold a {delimiter:?}?"),
        };
        Err(format!("this row has {found} where the table has {wanted}; {question}"))
    }
}

/// Removes the spaces before each field. csv-core recognizes a quote only as a field's first byte,
/// but people type `1, "a"`. If the delimiter is a space, this also collapses runs of spaces, as in
/// Squid's logs.
fn without_leading_space(line: &[u8], delimiter: u8, tidied: &mut Vec<u8>) {
    tidied.clear();
    let (mut at_start, mut is_quoted_field, mut in_quotes) = (true, false, false);
    for &byte in line {
        if at_start && byte.is_ascii_whitespace() {
            continue;
        }
        if at_start {
            is_quoted_field = byte == b'"';
        }
        in_quotes ^= is_quoted_field && byte == b'"';
        at_start = byte == delimiter && !in_quotes;
        tidied.push(byte);
    }
}
