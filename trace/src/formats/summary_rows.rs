//! Detects spreadsheet rows that are not requests: units below the header, and totals at the end.

use super::text::{is_among, is_number, is_word, starts_as_number};

pub(super) type Row = Vec<Vec<u8>>;

const UNITS: &str = "s sec secs seconds ms us µs ns min utc epoch b byte bytes kb kib mb mib blocks \
                     count id int integer number float unit units % #";

/// Whether the cell is a label such as "Total" or "Average".
pub(super) fn is_total(cell: &[u8]) -> bool {
    let word = cell.strip_suffix(b":").unwrap_or(cell);
    is_among(word, "total totals subtotal sum average") || word.eq_ignore_ascii_case(b"grand total")
}

/// A row of units contains no number. Either it names a unit above a numeric column, or it is the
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

/// Whether there are at least two rows, and each has a number or a time in this column.
pub(super) fn is_numeric(rows: &[&Row], column: usize) -> bool {
    rows.len() > 1
        && rows.iter().all(|row| row.get(column).is_some_and(|cell| starts_as_number(cell)))
}
