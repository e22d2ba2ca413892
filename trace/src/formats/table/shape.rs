//! Detects a table's delimiter, title and header from its first rows. An ambiguous table is an error.

use super::splitter::Splitter;
use crate::formats::reader::Line;
use crate::formats::records::columns::Names;
use crate::formats::summary_rows::Row;
use crate::formats::text::{is_among, is_number, is_word, starts_as_number, unquoted};
use crate::options::Options;

pub(super) struct Layout {
    /// The first row below any title. It is the header, if there is one.
    pub(super) top: usize,
    pub(super) has_header: bool,
}

/// Returns `None` if every row is empty. An error has the index of the row at fault, and ends with
/// `hint` if a wrong delimiter may be the cause.
pub(super) fn layout(
    rows: &[Row],
    options: &Options,
    hint: &str,
) -> Result<Option<Layout>, (usize, String)> {
    let Some(top) = top_row(rows, options) else { return Ok(None) };
    let (first, width) = (&rows[top], rows[top].len());
    let names = Names { names: first, are_header: options.header != Some(false) };
    let keys = names.keys(options).map_err(|cause| (top, format!("{cause}.{hint}")))?;
    let by_name = options.column_names().next().is_some()
        || first.iter().any(|field| is_among(unquoted(field), "key power charges"));
    let has_header = options.header != Some(false)
        && (options.header == Some(true)
            || by_name
            || starts_with_header(&rows[top..]).map_err(|cause| (top, cause))?);

    let could_be_request = |row: &Row| row.len() >= width && !row[keys[0]].is_empty();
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
        let question = "are the columns separated by spaces? If so, pass --delimiter space; if not, pass --delimiter ','";
        return Err((top, question.to_owned()));
    }
    Ok(Some(Layout { top, has_header }))
}

/// The delimiter that splits the most lines into the same number of columns. More columns break a tie.
pub(super) fn likeliest_delimiter(sample: &[Line]) -> Option<u8> {
    let fit = |&delimiter: &u8| {
        let mut splitter = Splitter::new(delimiter);
        let width = |(_, line): &Line| splitter.split(line).map_or(0, |()| splitter.width);
        let widths: Vec<usize> = sample.iter().map(width).collect();
        let rows = |width: usize| widths.iter().filter(|&&other| other == width).count();
        let fits = widths.iter().map(|&width| (rows(width), width));
        fits.filter(|&(rows, width)| width > 1 && 2 * rows >= widths.len()).max()
    };
    // The last of equally good delimiters wins, because a comma may be a decimal mark in a `;` table.
    b"|,;\t".iter().copied().max_by_key(fit).filter(|best| fit(best).is_some())
}

/// The first row of the table, below any title. `None` if every row is empty.
fn top_row(rows: &[Row], options: &Options) -> Option<usize> {
    let filled = |row: &Row| row.iter().filter(|field| !field.is_empty()).count();
    let key = options.key.as_deref().unwrap_or("key");
    let first_part = key.split(',').next().unwrap_or(key).trim();
    let is_key =
        |field: &[u8]| [key, first_part].iter().any(|it| field.eq_ignore_ascii_case(it.as_bytes()));
    let names_key = |row: &Row| row.iter().any(|field| is_key(unquoted(field)));
    let widest = rows.iter().map(filled).max()?;
    let is_title = |row: &Row| filled(row) == 1 && widest > 1 && !row.iter().any(|f| is_number(f));
    // A data cell may happen to equal the column's name, so only titles may come above the header.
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
        Some(header) if options.header != Some(false) && first_part.parse::<usize>().is_err() => {
            Some(header)
        }
        _ => rows
            .iter()
            .position(|row| filled(row) > 0 && (options.header == Some(false) || !is_title(row))),
    }
}

/// A header has a word above a column of numbers, and a data row has a number. A first row that has
/// both, or neither, is ambiguous.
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
