//! The two rows of a spreadsheet that are no requests: units under the header, and totals at the end.

use super::{is_among, is_number};

const UNITS: &str = "s sec secs seconds ms us µs ns min utc epoch b byte bytes kb kib mb mib blocks \
                     count id int integer number float unit units % #";

/// Whether a row's first filled cell calls it a total.
pub(super) fn is_total(cell: &[u8]) -> bool {
    let word = cell.strip_suffix(b":").unwrap_or(cell);
    is_among(word, "total totals subtotal sum average") || word.eq_ignore_ascii_case(b"grand total")
}

/// A row of units has no number. It names a unit above a digit, or is all in brackets.
pub(super) fn is_units(row: &[Vec<u8>], below: &[Vec<u8>]) -> bool {
    let is_bracketed = |row: &[Vec<u8>]| {
        row.iter().all(|cell| matches!(cell[..], [] | [b'-'] | [b'(', .., b')'] | [b'[', .., b']']))
            && row.iter().any(|cell| cell.len() > 1)
    };
    let mut columns = row.iter().zip(below);
    let names_a_unit = columns.any(|(cell, below)| {
        is_among(cell, UNITS) && below.first().is_some_and(u8::is_ascii_digit)
    });
    !row.iter().any(|cell| is_number(cell))
        && (names_a_unit || (is_bracketed(row) && !is_bracketed(below)))
}
