//! A key a line.

use anyhow::Result;
use grimoire_check::words::quoted;

use super::remarks::is_total;
use super::{Line, SAMPLE_LINES, access_log, is_number, trimmed};
use crate::Event;
use crate::builder::{Builder, Rejection, Taken};
use crate::files::Lines;
use crate::numbering::Key;

/// Any line can be a key, so a file of another kind would read without an error. Unless the user
/// `insisted` on this form, one that looks like another kind is refused.
pub(super) fn read(lines: &mut Lines<'_>, builder: &mut Builder<'_>, insisted: bool) -> Result<()> {
    let (mut sample, mut last): (Vec<Line>, Line) = Default::default();
    let mut is_judged = false;
    let doubted = |builder: &mut Builder<'_>, doubt| match doubt {
        Some((number, doubt)) if insisted => {
            builder.describe(format_args!("although line {number} {doubt}"));
            Ok(())
        }
        Some((number, doubt)) => {
            let advice =
                "Pass its --format (see --help), or --format keys to take every line as a key";
            Err(builder.error_at(number, format!("this {doubt}. {advice}")))
        }
        None => Ok(()),
    };
    while builder.advance(lines)? {
        let key = trimmed(lines.line());
        // The LIRS traces mark sections with a lone star.
        if key == b"*" {
            builder.skip(1);
            continue;
        }
        let taken = read_key(key, builder);
        if taken.is_ok() {
            last.0 = lines.number();
            key.clone_into(&mut last.1);
            sample.extend((sample.len() < SAMPLE_LINES).then(|| last.clone()));
        }
        builder.settle(lines.number(), taken)?;
        if sample.len() == SAMPLE_LINES && !std::mem::replace(&mut is_judged, true) {
            doubted(builder, doubt_at_top(&sample))?;
        }
    }
    let at_top = (!is_judged).then(|| doubt_at_top(&sample)).flatten();
    doubted(builder, at_top.or_else(|| doubt_at_end(&last)))
}

fn read_key(key: &[u8], builder: &mut Builder<'_>) -> Taken {
    if key.iter().any(|byte| matches!(byte, 0..=8 | 14..=26 | 28..=31)) {
        return Err(Rejection::Line(
            "a control character: this is a binary file, not text. If it is a trace, pass its --format".to_owned(),
        ));
    }
    builder.push(Key::Text(key), Event::READ, 1)
}

/// The line that does not look like a key, and why.
fn doubt_at_top(sample: &[Line]) -> Option<(u64, String)> {
    let ((number, first), rest) = sample.split_first()?;
    if sample.iter().any(|(_, line)| access_log::is_line(line)) {
        return Some((
            *number,
            "looks like an access log, which is --format access-log".to_owned(),
        ));
    }
    if sample.iter().any(|(_, line)| line.starts_with(b"#Fields:")) {
        return Some((*number, "looks like a W3C log, which is --format w3c".to_owned()));
    }
    if first.starts_with(b"{\"") && first.ends_with(b"}") {
        return Some((*number, "looks like JSON lines, which are --format jsonl".to_owned()));
    }
    for delimiter in *b",;\t| " {
        let rows: Vec<_> = sample.iter().filter(|(_, key)| key.contains(&delimiter)).collect();
        if 2 * rows.len() > sample.len() {
            let (number, row) = rows[0];
            return Some((
                *number,
                format!("looks like a row of a table, which is --format csv: {}", quoted(row)),
            ));
        }
    }
    let mut below_titles = rest.iter().skip_while(|(_, key)| !is_number(key));
    let numbers = below_titles.clone().count();
    let over_numbers = !is_number(first)
        && 2 * numbers > sample.len()
        && below_titles.all(|(_, key)| is_number(key));
    let over_words = first.contains(&b' ') && !rest.iter().any(|(_, key)| key.contains(&b' '));
    // Such as `url` over paths.
    let is_word =
        |key: &[u8]| key.iter().all(|byte| byte.is_ascii_alphabetic() || b"_-\"".contains(byte));
    let over_codes = first.len() > 1
        && is_word(first)
        && rest.len() > 1
        && !rest.iter().any(|(_, key)| key == first)
        && 5 * rest.iter().filter(|(_, key)| is_word(key)).count() < rest.len();
    let heading = over_numbers || over_words || over_codes || first.eq_ignore_ascii_case(b"key");
    heading.then(|| (*number, format!("looks like a title or a header: {}", quoted(first))))
}

fn doubt_at_end((number, last): &Line) -> Option<(u64, String)> {
    let (label, _) = last.split_at(last.iter().position(u8::is_ascii_digit)?);
    let (separator, word) = label.split_last()?;
    let is_footer = b" \t,;".contains(separator) && is_total(word.trim_ascii());
    is_footer.then(|| (*number, format!("looks like a total: {}", quoted(last))))
}
