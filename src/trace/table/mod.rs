//! Tables, a row a line: a user's own, and those whose columns are known by name.

mod shape;
mod splitter;

use anyhow::Result;
use grimoire_check::words::quoted;
use indexmap::IndexSet;

use self::shape::Row;
use self::splitter::Splitter;
use super::builder::{Builder, Fault, Taken};
use super::columns::{Columns, operation, unquoted, whole};
use super::{Op, SAMPLE_LINES, TraceOptions, access_log, is_total, trimmed};
use crate::files::Lines;

type Line = (u64, Vec<u8>);

/// How rows are split, and what is known of them.
struct Table {
    splitter: Splitter,
    width: usize,
    header: Option<Row>,
    /// Added to an error that a wrong guess of the delimiter could cause.
    hint: String,
}

impl Table {
    /// A table of known columns with no header. Its delimiter is that of the first row that fits.
    fn read_preset(
        width: usize,
        lines: &mut Lines<'_>,
        builder: &mut Builder<'_>,
        mut read: impl FnMut(&Splitter, &mut Builder<'_>) -> Taken,
    ) -> Result<()> {
        let mut table =
            Self { splitter: Splitter::new(b','), width, header: None, hint: String::new() };
        let mut has_fitted = false;
        builder.each_line(lines, |line, builder| {
            if !has_fitted {
                table.splitter = Splitter::new(
                    shape::likeliest_delimiter(&[(0, line.to_vec())]).unwrap_or(b','),
                );
            }
            table.row(line, builder, |row, builder| {
                has_fitted = true;
                read(row, builder)
            })
        })
    }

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

/// Time, key, key size, value size, client, operation, TTL.
pub(super) fn read_twitter(lines: &mut Lines<'_>, builder: &mut Builder<'_>) -> Result<()> {
    let columns = Columns { key: 1, op: Some(5), sizes: vec![2, 3], ..Columns::default() };
    Table::read_preset(7, lines, builder, |row, builder| columns.read(|at| row.field(at), builder))
}

/// Time, host, disk, Read or Write, offset, size, duration.
pub(super) fn read_msr(lines: &mut Lines<'_>, builder: &mut Builder<'_>) -> Result<()> {
    const BLOCK_BYTES: u64 = 512;
    // A key is the number of a host's disk, above this many bits of block.
    const BLOCK_BITS: u32 = 48;
    let mut disks = IndexSet::new();
    Table::read_preset(7, lines, builder, |row, builder| {
        let op = operation(row.field(3))?;
        let (offset, size) =
            (whole(row.field(4), "the offset", 0)?, whole(row.field(5), "the size", 0)?);
        if op != Op::Read || size == 0 {
            builder.leave_out(if size == 0 { "of no bytes" } else { "writes" });
            return Ok(());
        }
        let (first, end) =
            (offset / BLOCK_BYTES, offset.saturating_add(size).div_ceil(BLOCK_BYTES));
        let disk = disks
            .insert_full((row.field(1).to_ascii_lowercase(), whole(row.field(2), "the disk", 0)?))
            .0 as u64;
        if end >> BLOCK_BITS != 0 || disk >> (63 - BLOCK_BITS) != 0 {
            return Err(Fault::Line("beyond the limit of 32,768 disks of 128 PiB".to_owned()));
        }
        builder.push_range((disk << BLOCK_BITS) + first, end - first)
    })
}

pub(super) fn read(
    lines: &mut Lines<'_>,
    builder: &mut Builder<'_>,
    options: &TraceOptions,
) -> Result<()> {
    let mut sample: Vec<Line> = Vec::new();
    while sample.len() < SAMPLE_LINES && builder.advance(lines)? {
        sample.push((lines.number(), lines.line().to_vec()));
    }
    let delimiter = options.delimiter.unwrap_or_else(|| {
        shape::likeliest_delimiter(&sample).unwrap_or(if options.is_tsv { b'\t' } else { b',' })
    });
    let is_log =
        delimiter == b' ' && sample.iter().any(|(_, line)| access_log::is_line(trimmed(line)));
    if is_log && options.key.is_some() && options.columns().eq(["7"]) {
        return read_as_access_log(&sample, lines, builder);
    } else if is_log {
        builder.note(
            "this is an access log, whose quotes join fields; --format access-log reads it by URL"
                .to_owned(),
        );
    }
    let mut splitter = Splitter::new(delimiter);
    // A row that cannot be split is left empty here, and reported when it is read.
    let rows = sample.iter().map(|(_, line)| {
        splitter
            .split(line)
            .map_or(Row::new(), |()| splitter.fields().map(<[u8]>::to_vec).collect())
    });
    let rows: Vec<Row> = rows.collect();
    let hint = match options.delimiter {
        None => format!(" It was split at {:?}; --delimiter sets that.", char::from(delimiter)),
        Some(_) => String::new(),
    };
    let layout = shape::layout(&rows, options, &hint)
        .map_err(|(at, cause)| lines.error_at(sample[at].0, cause))?;
    let shape::Layout { top, header, width, columns } = layout;
    builder.describe(format_args!("split at {:?}", char::from(delimiter)));
    builder.describe(if header.is_some() { "with a header" } else { "no header" });
    columns.announce(header.as_deref(), builder);

    let table = Table { splitter, width, header, hint };
    let body = &rows[top..];
    let has_units = table.header.is_some() && shape::starts_with_units(body);
    let is_numbered =
        |column| shape::is_numbered(body.iter().skip(1).take(body.len().saturating_sub(2)), column);
    let numbered: Vec<usize> = (0..width).filter(|&column| is_numbered(column)).collect();
    let mut rows = Rows { table, columns, delimiter, totals: Vec::new(), last: Line::default() };
    for (at, (number, line)) in sample.iter().enumerate() {
        let taken = if at < top {
            rows.table.splitter.split(line).map(|()| builder.skip(1)).map_err(Fault::Line)
        } else if at == top && has_units {
            Err(format!("this looks like a row of units: {}", quoted(line)).into())
        } else {
            rows.take(*number, line, lines, builder)?;
            continue;
        };
        builder.settle(lines, *number, taken)?;
    }
    while builder.advance(lines)? {
        rows.take(lines.number(), lines.line(), lines, builder)?;
    }
    for (number, line) in &rows.totals {
        let cause = format!("this last row looks like a total: {}", quoted(line));
        builder.settle(lines, *number, Err(cause.into()))?;
    }
    // These could be units or a footer in words that we do not know, or true requests.
    for (number, line) in sample.get(top).filter(|_| !has_units).into_iter().chain([&rows.last]) {
        let row = &mut rows.table.splitter;
        let is_split = !line.is_empty() && row.split(line).is_ok();
        if is_split && numbered.iter().any(|&at| at < row.width && shape::is_word(row.field(at))) {
            let line = quoted(line);
            builder.note(format!(
                "line {number} is counted, but has a word where others have numbers: {line}"
            ));
        }
    }
    Ok(())
}

/// The rows below the header.
struct Rows {
    table: Table,
    columns: Columns,
    delimiter: u8,
    /// Rows that are totals if the table ends with them, and requests if it goes on.
    totals: Vec<Line>,
    last: Line,
}

impl Rows {
    fn take(
        &mut self,
        number: u64,
        line: &[u8],
        lines: &Lines<'_>,
        builder: &mut Builder<'_>,
    ) -> Result<()> {
        let mut fields =
            line.split(|&byte| byte == self.delimiter).map(|field| unquoted(trimmed(field)));
        match fields.find(|field| !field.is_empty()) {
            None => builder.skip(1),
            Some(label)
                if is_total(label)
                    && !builder.has_key(label)
                    && self.totals.len() < SAMPLE_LINES =>
            {
                self.totals.push((number, line.to_vec()));
            }
            Some(_) => {
                for (number, line) in std::mem::take(&mut self.totals) {
                    self.read(number, &line, lines, builder)?;
                }
                self.read(number, line, lines, builder)?;
            }
        }
        Ok(())
    }

    fn read(
        &mut self,
        number: u64,
        line: &[u8],
        lines: &Lines<'_>,
        builder: &mut Builder<'_>,
    ) -> Result<()> {
        let taken = self
            .table
            .row(line, builder, |row, builder| self.columns.read(|at| row.field(at), builder));
        if taken.is_ok() {
            self.last.0 = number;
            line.clone_into(&mut self.last.1);
        }
        builder.settle(lines, number, taken)
    }
}

/// Its quotes and brackets make an access log no table. To awk, its target is the seventh field.
fn read_as_access_log(
    sample: &[Line],
    lines: &mut Lines<'_>,
    builder: &mut Builder<'_>,
) -> Result<()> {
    builder.describe("read as --format access-log");
    for (number, line) in sample {
        let taken = access_log::read_line(trimmed(line), builder);
        builder.settle(lines, *number, taken)?;
    }
    builder.each_line(lines, access_log::read_line)
}
