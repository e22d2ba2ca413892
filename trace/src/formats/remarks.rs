//! The two rows of a spreadsheet that are no requests: units under the header, and totals at the end.

use super::text::{is_among, is_number, is_word, starts_as_number};

pub(super) type Row = Vec<Vec<u8>>;

const UNITS: &str = "s sec secs seconds ms us µs ns min utc epoch b byte bytes kb kib mb mib blocks \
                     count id int integer number float unit units % #";

/// Whether a row's first filled cell calls it a total.
pub(super) fn is_total(cell: &[u8]) -> bool {
    let word = cell.strip_suffix(b":").unwrap_or(cell);
    is_among(word, "total totals subtotal sum average") || word.eq_ignore_ascii_case(b"grand total")
}

/// A row of units has no number. It names a unit above a column of nothing but numbers, or it is the
/// only row whose words are all in brackets.
pub(super) fn is_units(row: &Row, below: &[&Row]) -> bool {
    let is_bracketed = |row: &Row| {
        let mut words = row.iter().filter(|cell| is_word(cell)).peekable();
        words.peek().is_some()
            && words.all(|cell| matches!(cell[..], [b'(', .., b')'] | [b'[', .., b']']))
    };
    let names_a_unit = (0..row.len()).any(|at| is_among(&row[at], UNITS) && is_numeric(below, at));
    !row.iter().any(|cell| is_number(cell))
        && (names_a_unit || (is_bracketed(row) && !below.iter().any(|row| is_bracketed(row))))
}

/// Whether a column has a number or a time in every row, of which there are two or more.
pub(super) fn is_numeric(rows: &[&Row], column: usize) -> bool {
    rows.len() > 1
        && rows.iter().all(|row| row.get(column).is_some_and(|cell| starts_as_number(cell)))
}
