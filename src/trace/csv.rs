//! A table with a key column, a row a line.

use anyhow::Result;
use csv_core::{ReadRecordResult, ReaderBuilder};
use grimoire_check::words::{number, quoted};

use super::{Builder, SAMPLE_LINES, TraceOptions, is_number, trimmed};
use crate::files::Lines;

type Row = Vec<Vec<u8>>;

pub(super) fn parse_delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("expected one ASCII character, \"tab\" or \"space\""),
    }
}

pub(super) fn read(
    lines: &mut Lines<'_>,
    builder: &mut Builder,
    options: &TraceOptions,
) -> Result<String> {
    let mut sample = Vec::new();
    while sample.len() < SAMPLE_LINES && lines.advance()? {
        if trimmed(lines.line()).is_empty() {
            builder.skipped += 1;
        } else {
            sample.push((lines.number(), lines.line().to_vec()));
        }
    }
    let delimiter = options.delimiter.unwrap_or_else(|| likeliest_delimiter(&sample));
    let mut splitter = Splitter::new(delimiter);
    let mut rows = Vec::new();
    for (number, line) in &sample {
        splitter.split(line).map_err(|cause| lines.error_at(*number, cause))?;
        rows.push(splitter.fields().map(<[u8]>::to_vec).collect::<Row>());
    }
    let Some(top) = top_row(&rows, options) else { return Ok("csv".to_owned()) };
    let layout = Layout::new(&rows[top..], options);
    let layout = layout.map_err(|cause| lines.error_at(sample[top].0, cause))?;

    let could_be_request = |row: &Row| row.len() >= layout.width && !row[layout.key].is_empty();
    if let (None, Some(at)) = (&layout.header, rows[..top].iter().position(could_be_request)) {
        return Err(lines.error_at(
            sample[at].0,
            "cannot tell whether this row is a title; remove it, or pass --no-header",
        ));
    }
    if layout.width == 1
        && options.delimiter.is_none()
        && rows[top..].iter().flatten().all(|field| field.contains(&b' '))
    {
        return Err(lines.error_at(sample[top].0, "is this a table split at spaces? Pass --delimiter space if so, and --delimiter , if not"));
    }

    let top = top + usize::from(layout.header.is_some());
    builder.skipped += top as u64;
    let mut read_row =
        |line: &[u8]| splitter.split(line).and_then(|()| layout.read(&splitter, builder));
    for (number, line) in &sample[top..] {
        read_row(line).map_err(|cause| lines.error_at(*number, cause))?;
    }
    while lines.advance()? {
        read_row(lines.line()).map_err(|cause| lines.error(cause))?;
    }
    Ok(format!("csv, split at {:?}, {layout}", char::from(delimiter)))
}

/// The one that splits the most lines into the same number of columns, and into the most.
fn likeliest_delimiter(sample: &[(u64, Vec<u8>)]) -> u8 {
    let fit = |&delimiter: &u8| {
        let mut splitter = Splitter::new(delimiter);
        let width =
            |(_, line): &(u64, Vec<u8>)| splitter.split(line).map_or(0, |()| splitter.width);
        let widths: Vec<usize> = sample.iter().map(width).collect();
        let rows = |width: usize| widths.iter().filter(|&&other| other == width).count();
        let fits = widths.iter().map(|&width| (rows(width), width));
        fits.filter(|&(rows, width)| width > 1 && 2 * rows >= widths.len()).max()
    };
    // Of equal fits, the last wins: a comma may be a decimal mark where a semicolon is not.
    b"|,;\t".iter().copied().max_by_key(fit).filter(|best| fit(best).is_some()).unwrap_or(b',')
}

/// The first row of the table, below any title. `None` if every row is empty.
fn top_row(rows: &[Row], options: &TraceOptions) -> Option<usize> {
    let filled = |row: &Row| row.iter().filter(|field| !field.is_empty()).count();
    let key = options.key.as_deref().unwrap_or("key");
    let names_key = |row: &Row| row.iter().any(|field| field.eq_ignore_ascii_case(key.as_bytes()));
    let widest = rows.iter().map(filled).max()?;
    let is_title = |row: &Row| filled(row) == 1 && widest > 1 && !row.iter().any(|f| is_number(f));
    // A cell further down may happen to hold the column's name, so no request may be above it.
    let is_above_table = |row: &Row, header: &Row| {
        filled(row) < filled(header)
            || row[0].starts_with(b"#")
            || (widest == 1 && row[0].contains(&b' '))
    };
    let header = rows
        .iter()
        .position(names_key)
        .filter(|&at| rows[..at].iter().all(|row| is_above_table(row, &rows[at])));
    match header {
        Some(header) if !options.no_header && key.parse::<usize>().is_err() => Some(header),
        _ => rows.iter().position(|row| filled(row) > 0 && (options.no_header || !is_title(row))),
    }
}

/// Which column holds what.
struct Layout {
    header: Option<Row>,
    width: usize,
    key: usize,
    power: Option<usize>,
    charges: Option<usize>,
}

impl Layout {
    fn new(rows: &[Row], options: &TraceOptions) -> Result<Self, String> {
        let (first, width) = (&rows[0], rows[0].len());
        let named = |name: &str| -> Vec<usize> {
            (0..width).filter(|&at| first[at].eq_ignore_ascii_case(name.as_bytes())).collect()
        };
        let columns = || first.iter().take(40).map(quoted).collect::<Vec<_>>().join(", ");
        let find = |column: &str| match (column.parse::<usize>(), &named(column.trim())[..]) {
            (Ok(number), _) if (1..=width).contains(&number) => Ok(number - 1),
            (Err(_), &[at]) if !options.no_header => Ok(at),
            (Err(_), [_, _, ..]) => Err(format!("two columns are {column:?}; give its number")),
            _ => Err(format!("no column {column:?}; the {width} columns are {}", columns())),
        };
        let implied = |name: &str| !options.no_header && !named(name).is_empty();
        let choose = |given: &Option<String>, name: &str| {
            given.as_deref().or(implied(name).then_some(name)).map(find).transpose()
        };

        let Some(key) = choose(&options.key, "key")?.or((width == 1).then_some(0)) else {
            return Err(format!("choose the key with --key COLUMN; the columns are {}", columns()));
        };
        let (power, charges) =
            (choose(&options.power, "power")?, choose(&options.charges, "charges")?);
        let mut given = [&options.key, &options.power, &options.charges].into_iter().flatten();
        let by_name = given.any(|column| column.parse::<usize>().is_err())
            || ["key", "power", "charges"].into_iter().any(implied);
        let has_header =
            !options.no_header && (options.header || by_name || starts_with_header(rows)?);
        Ok(Self { header: has_header.then(|| first.clone()), width, key, power, charges })
    }

    fn read(&self, row: &Splitter, builder: &mut Builder) -> Result<(), String> {
        // A header comes again where files were joined. In a single column it may be a key.
        let is_header =
            self.width > 1 && self.header.as_ref().is_some_and(|header| row.fields().eq(header));
        if is_header || row.fields().all(<[u8]>::is_empty) {
            builder.skipped += 1;
            return Ok(());
        }
        if row.width < self.width || row.fields().skip(self.width).any(|field| !field.is_empty()) {
            let (found, wanted) = (row.width, self.width);
            return Err(format!("{found} columns where the table has {wanted}; is it cut off?"));
        }
        if row.field(self.key).is_empty() {
            return Err(format!("the key, in column {}, is empty", self.key + 1));
        }
        // Data frames write whole numbers as "2.0".
        let amount = |at, what| {
            number(row.field(at).strip_suffix(b".0").unwrap_or(row.field(at)), what, 1, u64::MAX)
        };
        if let Some(at) = self.power {
            builder.powers.push(amount(at, "the power")?);
        }
        if let Some(at) = self.charges {
            builder.charges.push(amount(at, "the charges")?);
        }
        builder.push(row.field(self.key))
    }
}

/// A header has a word above a column of numbers, and a request has a number. A table with no
/// numbers does not tell.
fn starts_with_header(rows: &[Row]) -> Result<bool, String> {
    let below = || rows[1..].iter().filter(|row| row.iter().any(|field| !field.is_empty()));
    let numeric = |at: usize| {
        2 * below().filter(|row| row.get(at).is_some_and(|field| is_number(field))).count()
            > below().count()
    };
    let is_missing = |field: &[u8]| {
        ["", "-", "na", "n/a", "null", "none"]
            .iter()
            .any(|word| field.eq_ignore_ascii_case(word.as_bytes()))
    };
    let is_word = |field: &[u8]| !is_missing(field) && !is_number(field);
    let word_above_numbers =
        rows[0].iter().enumerate().any(|(at, field)| is_word(field) && numeric(at));
    if word_above_numbers != rows[0].iter().any(|field| is_number(field)) {
        return Ok(word_above_numbers);
    }
    Err("cannot tell whether this row is a header; pass --header or --no-header".to_owned())
}

impl std::fmt::Display for Layout {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if self.header.is_some() { "with a header" } else { "no header" })?;
        for (what, at) in
            [("key", Some(self.key)), ("power", self.power), ("charges", self.charges)]
        {
            match (at, &self.header) {
                (Some(at), Some(header)) => {
                    write!(f, ", {what} in column {}", quoted(&header[at]))?
                }
                (Some(at), None) => write!(f, ", {what} in column {}", at + 1)?,
                (None, _) => {}
            }
        }
        Ok(())
    }
}

/// Splits one line at a time, so that a quote left open cannot swallow the rest of the file.
struct Splitter {
    reader: csv_core::Reader,
    text: Vec<u8>,
    ends: Vec<usize>,
    width: usize,
}

impl Splitter {
    fn new(delimiter: u8) -> Self {
        let reader = ReaderBuilder::new().delimiter(delimiter).build();
        Self { reader, text: Vec::new(), ends: Vec::new(), width: 0 }
    }

    fn split(&mut self, line: &[u8]) -> Result<(), String> {
        self.width = 0;
        if trimmed(line).is_empty() {
            return Ok(());
        }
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

    fn field(&self, at: usize) -> &[u8] {
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before]);
        trimmed(&self.text[start..self.ends[at]])
    }

    fn fields(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.width).map(|at| self.field(at))
    }
}
