//! Reads a file that has one key on each line.

use grimoire_common::words::quoted;

use super::binary::ADVICE;
use super::reader::{Line, Reader};
use super::summary_rows::is_total;
use super::text::is_number;
use crate::event::Event;
use crate::numbering::Key;
use crate::rejection::{ReadResult, Rejection};
use crate::sink::Sink;

/// Any line can be a key, so a file of another format would be read without an error. A file that
/// looks like another format is therefore refused, unless the user passed `--format keys`.
pub(super) struct Keys {
    is_explicit: bool,
    /// Whether most of the file's first lines contain control characters.
    is_binary: bool,
    last: Line,
}

impl Keys {
    pub(super) fn new(is_explicit: bool) -> Self {
        Self { is_explicit, is_binary: false, last: Line::default() }
    }

    fn doubted(&self, doubt: Option<(u64, String)>, sink: &mut dyn Sink) -> ReadResult {
        match doubt {
            Some((number, doubt)) if self.is_explicit => {
                let note = format!(
                    "--format keys reads every line as a key, although line {number} {doubt}"
                );
                sink.meta().notes.push(note);
                Ok(())
            }
            Some((number, doubt)) => {
                let advice = "Name the file's format with --format (see --help), or pass --format keys to read every line as a key";
                Err(Rejection::fatal(format!("this line {doubt}. {advice}")).at(number))
            }
            None => Ok(()),
        }
    }
}

impl Reader for Keys {
    fn start(&mut self, _: &str, sample: &[Line], sink: &mut dyn Sink) -> ReadResult {
        let keys = sample.iter().map(|(number, line)| (*number, line.trim_ascii().to_vec()));
        let keys = Vec::from_iter(keys.filter(|(_, key)| key != SECTION_MARK && !is_binary(key)));
        self.is_binary = 2 * sample.iter().filter(|it| is_binary(&it.1)).count() > sample.len();
        self.doubted(doubt_at_top(&keys), sink)
    }

    fn line(&mut self, number: u64, line: &[u8], sink: &mut dyn Sink) -> ReadResult {
        let key = line.trim_ascii();
        if key == SECTION_MARK {
            sink.skip();
            return Ok(());
        } else if is_binary(key) {
            let cause =
                format!("found a control character, so this is a binary file, not text. {ADVICE}");
            return Err(Rejection { is_fatal: self.is_binary, ..cause.into() });
        }
        self.last.0 = number;
        key.clone_into(&mut self.last.1);
        sink.push(Key::Text(key), Event::READ, 1)
    }

    fn end(&mut self, sink: &mut dyn Sink) -> ReadResult {
        let last = std::mem::take(&mut self.last);
        self.doubted(doubt_at_end(&last), sink)
    }
}

/// The LIRS traces contain lines with only this mark, which are not requests.
const SECTION_MARK: &[u8] = b"*";

fn is_binary(key: &[u8]) -> bool {
    key.iter().any(|byte| matches!(byte, 0..=8 | 14..=26 | 28..=31))
}

/// If the first lines do not look like keys, returns a line's number and the reason.
fn doubt_at_top(sample: &[Line]) -> Option<(u64, String)> {
    let ((number, first), rest) = sample.split_first()?;
    for delimiter in *b",;\t| " {
        let rows: Vec<_> = sample.iter().filter(|(_, key)| key.contains(&delimiter)).collect();
        if 2 * rows.len() > sample.len() {
            let (number, row) = rows[0];
            if row.windows(5).any(|part| part == b"HTTP/") {
                let doubt = "looks like a web log (--log-format describes its layout)";
                return Some((*number, doubt.to_owned()));
            }
            return Some((
                *number,
                format!("looks like a row of a table (--format csv reads tables): {}", quoted(row)),
            ));
        }
    }
    let mut below_titles = rest.iter().skip_while(|(_, key)| !is_number(key));
    let numbers = below_titles.clone().count();
    let over_numbers = !is_number(first)
        && 2 * numbers > sample.len()
        && below_titles.all(|(_, key)| is_number(key));
    let over_words = first.contains(&b' ') && !rest.iter().any(|(_, key)| key.contains(&b' '));
    // A header such as `url` above a list of paths.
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
