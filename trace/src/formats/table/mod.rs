//! Tables, a row a line.

mod body;
mod msr;
pub(super) mod shape;
pub(super) mod splitter;

use std::path::Path;

use anyhow::Result;

use self::body::Body;
pub(super) use self::msr::read_msr;
use self::shape::{Layout, Row};
use self::splitter::Splitter;
use super::{Line, SAMPLE_LINES, access_log, trimmed};
use crate::Options;
use crate::builder::{Builder, Rejection, Taken};
use crate::files::{Lines, file_name};

/// How rows are split, and what is known of them.
struct Table {
    splitter: Splitter,
    width: usize,
    header: Option<Row>,
    /// Added to an error that a wrong guess of the delimiter could cause.
    hint: String,
}

impl Table {
    /// Hands a line's fields to `read`, unless it holds nothing.
    fn row(
        &mut self,
        line: &[u8],
        builder: &mut Builder<'_>,
        read: impl FnOnce(&Splitter, &mut Builder<'_>) -> Taken,
    ) -> Taken {
        self.splitter.split(line)?;
        let row = &self.splitter;
        // A header comes again where files were joined. In a single column it may be a key.
        let is_header =
            self.width > 1 && self.header.as_ref().is_some_and(|header| row.fields().eq(header));
        if is_header || row.fields().all(<[u8]>::is_empty) {
            builder.skip(1);
            return Ok(());
        }
        row.expect_width(self.width).map_err(|cause| cause + &self.hint)?;
        read(row, builder)
    }
}

/// Reads a user's own table. Its first rows tell the delimiter, the header and the columns.
pub(super) fn read(
    lines: &mut Lines<'_>,
    builder: &mut Builder<'_>,
    options: &Options,
    name: &str,
) -> Result<()> {
    let mut sample: Vec<Line> = Vec::new();
    while sample.len() < SAMPLE_LINES && builder.advance(lines)? {
        sample.push((lines.number(), lines.line().to_vec()));
    }
    let delimiter = options.delimiter.or_else(|| shape::likeliest_delimiter(&sample));
    let delimiter = delimiter.unwrap_or(if is_tsv(name) { b'\t' } else { b',' });
    if delimiter == b' ' && sample.iter().any(|(_, line)| access_log::is_line(trimmed(line))) {
        if options.key.is_some() && options.columns().eq(["7"]) {
            return read_as_access_log(&sample, lines, builder);
        }
        let advice = "--format access-log reads it by URL";
        builder.note(format!("this is an access log, whose quotes join fields; {advice}"));
    }

    let mut splitter = Splitter::new(delimiter);
    // A row that cannot be split is left empty here, and reported when it is read.
    let rows: Vec<Row> = sample.iter().map(|(_, line)| splitter.row(line)).collect();
    let hint = match options.delimiter {
        None => format!(" It was split at {:?}; --delimiter sets that.", char::from(delimiter)),
        Some(_) => String::new(),
    };
    let Layout { top, header, width, columns } = shape::layout(&rows, options, &hint)
        .map_err(|(at, cause)| builder.error_at(sample[at].0, cause))?;
    builder.describe(format_args!("split at {:?}", char::from(delimiter)));
    builder.describe(if header.is_some() { "with a header" } else { "no header" });
    columns.announce(header.as_deref(), builder);

    for (number, line) in &sample[..top] {
        let taken = splitter.split(line).map(|()| builder.skip(1));
        builder.settle(*number, taken.map_err(Rejection::Line))?;
    }
    let mut body = Body::new(Table { splitter, width, header, hint }, columns, &rows[top..]);
    for (number, line) in &sample[top..] {
        if builder.has_enough() {
            break;
        }
        body.add(*number, line, builder)?;
    }
    while builder.advance(lines)? {
        body.add(lines.number(), lines.line(), builder)?;
    }
    body.finish(builder)
}

fn is_tsv(name: &str) -> bool {
    file_name(Path::new(name)).to_lowercase().split('.').skip(1).any(|part| part == "tsv")
}

/// Its quotes and brackets make an access log no table. To awk, its target is the seventh field.
fn read_as_access_log(
    sample: &[Line],
    lines: &mut Lines<'_>,
    builder: &mut Builder<'_>,
) -> Result<()> {
    builder.describe("read as --format access-log");
    for (number, line) in sample {
        if builder.has_enough() {
            break;
        }
        let taken = access_log::read_line(trimmed(line), builder);
        builder.settle(*number, taken)?;
    }
    builder.each_line(lines, access_log::read_line)
}
