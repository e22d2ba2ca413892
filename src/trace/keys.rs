//! A key a line.

use anyhow::Result;
use grimoire_check::words::quoted;

use super::{Builder, SAMPLE_LINES, is_number, trimmed};
use crate::files::Lines;

/// Any line can be a key, so a file of another kind would read without an error. Unless the user
/// `insisted` on this form, one that looks like another kind is refused.
pub(super) fn read(lines: &mut Lines<'_>, builder: &mut Builder, insisted: bool) -> Result<String> {
    let mut sample = Vec::new();
    while sample.len() < SAMPLE_LINES && next_key(lines, builder)? {
        sample.push((lines.number(), trimmed(lines.line()).to_vec()));
    }
    let form = match doubt(&sample) {
        None => "keys".to_owned(),
        Some((number, doubt)) if insisted => format!("keys, although line {number} {doubt}"),
        Some((number, doubt)) => {
            let advice = "Pass --format csv or --format arc for a table, or --format keys to \
                          take every line as a key";
            return Err(lines.error_at(number, format!("this {doubt}. {advice}")));
        }
    };
    while next_key(lines, builder)? {}
    Ok(form)
}

fn next_key(lines: &mut Lines<'_>, builder: &mut Builder) -> Result<bool> {
    while lines.advance()? {
        let key = trimmed(lines.line());
        if key.iter().any(|byte| matches!(byte, 0..=8 | 14..=26 | 28..=31)) {
            return Err(lines.error("a control character: this is a binary file, not text"));
        }
        // The LIRS traces mark sections with a lone star.
        if key.is_empty() || key == b"*" {
            builder.skipped += 1;
        } else {
            builder.push(key).map_err(|cause| lines.error(cause))?;
            return Ok(true);
        }
    }
    Ok(false)
}

/// The line that does not look like a key, and why.
fn doubt(sample: &[(u64, Vec<u8>)]) -> Option<(u64, String)> {
    for delimiter in *b",;\t| " {
        let rows: Vec<_> = sample.iter().filter(|(_, key)| key.contains(&delimiter)).collect();
        if 2 * rows.len() > sample.len() {
            let (number, row) = rows[0];
            return Some((*number, format!("looks like a row of a table: {}", quoted(row))));
        }
    }
    let ((number, first), rest) = sample.split_first()?;
    let mut below_titles = rest.iter().skip_while(|(_, key)| !is_number(key));
    let numbers = below_titles.clone().count();
    let over_numbers = !is_number(first)
        && 2 * numbers > sample.len()
        && below_titles.all(|(_, key)| is_number(key));
    let over_words = first.contains(&b' ') && !rest.iter().any(|(_, key)| key.contains(&b' '));
    let heading = over_numbers || over_words || first.eq_ignore_ascii_case(b"key");
    heading.then(|| (*number, format!("looks like a title or a header: {}", quoted(first))))
}
