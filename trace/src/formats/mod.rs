//! A reader for each format. Each hands its events to the `Builder`.

mod access_log;
mod arc;
mod archive;
mod binary;
mod columns;
mod jsonl;
mod keys;
mod redis;
mod remarks;
mod table;
mod time;
mod twitter;
mod w3c;

use std::io::Read;

use anyhow::Result;

use crate::builder::Builder;
use crate::files::Lines;
use crate::{Format, Options};

/// How many lines from the top the readers look at to learn a file's shape.
const SAMPLE_LINES: usize = 50;
/// For the formats whose lines hold whole values.
const LONG_LINE_BYTES: usize = 64 << 20;

/// A line's number and its text.
type Line = (u64, Vec<u8>);

pub(crate) fn read(
    format: Format,
    name: &str,
    source: impl Read,
    options: &Options,
    builder: &mut Builder<'_>,
) -> Result<()> {
    let source = archive::refused(name, source)?;
    let text = |source| Lines::new(name, source);
    let long_text = |source| text(source).with_limit(LONG_LINE_BYTES);
    match format {
        Format::Keys => keys::read(&mut text(source), builder, options.format.is_some()),
        Format::Csv => table::read(&mut text(source), builder, options, name),
        Format::Twitter => builder.each_line(&mut text(source), twitter::read_line),
        Format::Msr => table::read_msr(&mut text(source), builder),
        Format::Arc => builder.each_line(&mut text(source), arc::read_line),
        Format::AccessLog => builder.each_line(&mut text(source), access_log::read_line),
        Format::Jsonl => jsonl::read(&mut long_text(source), builder, options),
        Format::Redis => redis::read(&mut long_text(source), builder),
        Format::W3c => w3c::read(&mut text(source), builder),
        Format::OracleGeneral | Format::Be32 | Format::Be64 => {
            binary::read(source, format, builder)
        }
    }
}

fn is_number(text: &[u8]) -> bool {
    text.first().is_some_and(|first| b"+-0123456789".contains(first))
        && str::from_utf8(text).is_ok_and(|text| text.parse::<f64>().is_ok())
}

/// Whether the text is one of the `words`, which have a space between them, in any letter case.
fn is_among(text: &[u8], words: &str) -> bool {
    words.split(' ').any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
}

/// Without the white space around it, or the byte-order mark of a file that was appended.
pub(crate) fn trimmed(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii()
}
