//! What the first rows of a user's table tell of it. Where they could mean two things, it asks.

use super::splitter::Splitter;
use crate::Options;
use crate::formats::columns::{Columns, unquoted};
use crate::formats::{Line, is_among, is_number};

pub(crate) type Row = Vec<Vec<u8>>;

pub(super) struct Layout {
    /// The first row below any title and header.
    pub(super) top: usize,
    pub(super) header: Option<Row>,
    pub(super) width: usize,
    pub(super) columns: Columns,
}

/// The error has the row that it is about, and `hint` if the delimiter may be at fault.
pub(super) fn layout(
    rows: &[Row],
    options: &Options,
    hint: &str,
) -> Result<Layout, (usize, String)> {
    let Some(top) = top_row(rows, options) else {
        return Ok(Layout { top: rows.len(), header: None, width: 1, columns: Columns::default() });
    };
    let (first, width) = (&rows[top], rows[top].len());
    let columns =
        Columns::choose(first, options).map_err(|cause| (top, format!("{cause}.{hint}")))?;
    let is_implied = |name: &str| {
        first.iter().any(|field| unquoted(field).eq_ignore_ascii_case(name.as_bytes()))
    };
    let by_name = options.columns().any(|column| column.parse::<usize>().is_err())
        || ["key", "power", "charges"].into_iter().any(is_implied);
    let has_header = options.header != Some(false)
        && (options.header == Some(true)
            || by_name
            || starts_with_header(&rows[top..]).map_err(|cause| (top, cause))?);

    let could_be_request = |row: &Row| row.len() >= width && !row[columns.key].is_empty();
    if let (false, Some(at)) = (has_header, rows[..top].iter().position(could_be_request)) {
        return Err((
            at,
            "cannot tell whether this row is a title; remove it, or pass --no-header".to_owned(),
        ));
    }
    if width == 1
        && options.delimiter.is_none()
        && rows[top..].iter().flatten().all(|field| field.contains(&b' '))
    {
        let question = "is this a table split at spaces? Pass --delimiter space if so, and --delimiter , if not";
        return Err((top, question.to_owned()));
    }
    Ok(Layout {
        top: top + usize::from(has_header),
        header: has_header.then(|| first.clone()),
        width,
        columns,
    })
}

/// The one that splits the most lines into the same number of columns, and into the most.
pub(super) fn likeliest_delimiter(sample: &[Line]) -> Option<u8> {
    let fit = |&delimiter: &u8| {
        let mut splitter = Splitter::new(delimiter);
        let width = |(_, line): &Line| splitter.split(line).map_or(0, |()| splitter.width);
        let widths: Vec<usize> = sample.iter().map(width).collect();
        let rows = |width: usize| widths.iter().filter(|&&other| other == width).count();
        let fits = widths.iter().map(|&width| (rows(width), width));
        fits.filter(|&(rows, width)| width > 1 && 2 * rows >= widths.len()).max()
    };
    // Of equal fits, the last wins: a comma may be a decimal mark where a semicolon is not.
    b"|,;\t".iter().copied().max_by_key(fit).filter(|best| fit(best).is_some())
}

/// The first row of the table, below any title. `None` if every row is empty.
fn top_row(rows: &[Row], options: &Options) -> Option<usize> {
    let filled = |row: &Row| row.iter().filter(|field| !field.is_empty()).count();
    let key = options.key.as_deref().unwrap_or("key");
    let names_key =
        |row: &Row| row.iter().any(|field| unquoted(field).eq_ignore_ascii_case(key.as_bytes()));
    let widest = rows.iter().map(filled).max()?;
    let is_title = |row: &Row| filled(row) == 1 && widest > 1 && !row.iter().any(|f| is_number(f));
    // A cell further down may happen to hold the column's name, so no request may be above it.
    let is_above_table = |row: &Row, header: &Row| {
        filled(row) < filled(header)
            || row.first().is_some_and(|first| first.starts_with(b"#"))
            || (widest == 1 && row.first().is_some_and(|first| first.contains(&b' ')))
    };
    let header = rows
        .iter()
        .position(names_key)
        .filter(|&at| rows[..at].iter().all(|row| is_above_table(row, &rows[at])));
    match header {
        Some(header) if options.header != Some(false) && key.parse::<usize>().is_err() => {
            Some(header)
        }
        _ => rows
            .iter()
            .position(|row| filled(row) > 0 && (options.header == Some(false) || !is_title(row))),
    }
}

/// Neither a number nor a mark for a missing one.
pub(crate) fn is_word(field: &[u8]) -> bool {
    !field.is_empty() && !starts_as_number(field) && !is_among(field, "- na n/a null none")
}

/// As a time or a date does too.
pub(crate) fn starts_as_number(field: &[u8]) -> bool {
    is_number(field) || unquoted(field).first().is_some_and(u8::is_ascii_digit)
}

/// A header has a word above a column of numbers, and a request has a number. A table with no
/// numbers does not tell.
fn starts_with_header(rows: &[Row]) -> Result<bool, String> {
    let below = || rows[1..].iter().filter(|row| row.iter().any(|field| !field.is_empty()));
    let numeric = |at: usize| {
        2 * below().filter(|row| row.get(at).is_some_and(|field| is_number(field))).count()
            > below().count()
    };
    let word_above_numbers = rows[0].iter().enumerate().any(|(at, field)| {
        (is_word(field) || (starts_as_number(field) && !is_number(field))) && numeric(at)
    });
    if word_above_numbers != rows[0].iter().any(|field| is_number(field)) {
        return Ok(word_above_numbers);
    }
    Err("cannot tell whether this row is a header; pass --header or --no-header".to_owned())
}
