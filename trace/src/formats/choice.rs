//! Detects a file's format, and creates the reader for that format.

use std::path::Path;

use super::reader::{Line, Reader};
use super::web::{access_log, log_format, w3c};
use super::{arc, jsonl, keys, memcached, redis, table, twitter};
use crate::options::{Format, Options};

/// Chooses the reader for a text file, from the options, the file's name and its first lines.
pub(crate) fn reader<'a>(
    name: &str,
    sample: &[Line],
    options: &'a Options,
) -> Result<(Format, Box<dyn Reader + 'a>), String> {
    let format = format(name, sample, options);
    ensure_options_apply(format, options)?;
    let reader: Box<dyn Reader> = match format {
        Format::Keys => Box::new(keys::Keys::new(options.format.is_some())),
        Format::Csv => Box::new(table::csv::CsvTable::new(options)),
        Format::Msr => Box::new(table::msr::Msr::default()),
        Format::Arc => Box::new(arc::Arc),
        Format::Jsonl => Box::new(jsonl::JsonLines::new(options)),
        Format::AccessLog => match &options.log_format {
            Some(layout) => Box::new(log_format::LogFormat::new(layout, options)?),
            None => Box::new(access_log::AccessLog::new(options)),
        },
        Format::W3c => Box::new(w3c::W3c::new(options)),
        Format::Redis => Box::new(redis::monitor::Monitor::new(options)),
        Format::Memcached => Box::new(memcached::Watch::default()),
        Format::Twitter => Box::new(twitter::Twitter),
        Format::OracleGeneral | Format::Be32 | Format::Be64 => unreachable!("it is not text"),
    };
    Ok((format, reader))
}

fn format(name: &str, sample: &[Line], options: &Options) -> Format {
    let is_a_table = has_layout(options) || has_columns(options);
    let by_name = by_extension(Path::new(name)).filter(|&it| it != Format::Arc || !is_a_table);
    let given = options.format.or(options.log_format.as_ref().map(|_| Format::AccessLog));
    let by_content =
        || by_content(sample).filter(|&it| it == Format::AccessLog || !has_layout(options));
    let otherwise = if is_a_table { Format::Csv } else { Format::Keys };
    given.or(by_name).or_else(by_content).unwrap_or(otherwise)
}

fn by_extension(path: &Path) -> Option<Format> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let (_, extensions) = name.split_once('.')?;
    // A rotated file ends in its number.
    let is_added =
        |it: &str| ["gz", "zst", "zstd", "xz"].contains(&it) || it.parse::<u32>().is_ok();
    match extensions.rsplit('.').find(|it| !is_added(it))? {
        "csv" | "tsv" => Some(Format::Csv),
        "jsonl" | "ndjson" => Some(Format::Jsonl),
        "lis" | "arc" => Some(Format::Arc),
        _ => None,
    }
}

/// Detects the formats whose lines cannot be mistaken for another format's.
fn by_content(sample: &[Line]) -> Option<Format> {
    type Sign = (Format, fn(&[u8]) -> bool);
    const SIGNS: [Sign; 5] = [
        (Format::Redis, redis::monitor::is_line),
        (Format::Memcached, memcached::is_line),
        (
            Format::Jsonl,
            |line| matches!(line, [b'{', inner @ .., b'}'] if inner.trim_ascii().starts_with(b"\"")),
        ),
        (Format::W3c, |line| line.starts_with(b"#Fields:")),
        (Format::AccessLog, access_log::is_line),
    ];
    let of_line = |line: &[u8]| SIGNS.iter().find(|(_, is_sign)| is_sign(line)).map(|sign| sign.0);
    sample.iter().find_map(|(_, line)| of_line(line.trim_ascii()))
}

fn has_columns(options: &Options) -> bool {
    options.columns().next().is_some() || !options.filters.is_empty()
}

fn has_layout(options: &Options) -> bool {
    options.delimiter.is_some() || options.header.is_some()
}

/// Fails if an option does not apply to this format. The user probably expected another format.
pub(crate) fn ensure_options_apply(format: Format, options: &Options) -> Result<(), String> {
    use Format::{AccessLog, Csv, Jsonl, Memcached, Redis, Twitter, W3c};
    let has_words = options.has_verbs() || !options.ignored_fields.is_empty();
    let has_time_layout = options.time_unit.is_some() || options.time_format.is_some();
    let with_columns = &[Csv, Jsonl, AccessLog, W3c][..];
    let uses = [
        ("--delimiter, --header and --no-header apply", has_layout(options), &[Csv][..]),
        (
            "flags that name columns or operations apply",
            has_columns(options) || has_words,
            with_columns,
        ),
        ("--time-unit and --time-format apply", has_time_layout, with_columns),
        ("--cached applies", options.cached.is_some(), with_columns),
        ("--log-format applies", options.log_format.is_some(), &[AccessLog]),
        ("--unwritten applies", options.unwritten.is_some(), &[Redis, Memcached, Twitter]),
    ];
    match uses.into_iter().find(|(_, is_given, formats)| *is_given && !formats.contains(&format)) {
        Some((what, _, formats)) => {
            let formats = Vec::from_iter(formats.iter().map(Format::to_string)).join(", ");
            Err(format!(
                "the file is read as --format {format}, but {what} only to --format {formats}"
            ))
        }
        None => Ok(()),
    }
}
