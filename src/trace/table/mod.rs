//! Tables, a row a line: a user's own, and those whose columns are known by name.

mod shape;
mod splitter;

use anyhow::Result;
use grimoire_check::words::quoted;
use indexmap::IndexSet;

use self::shape::Row;
use self::splitter::Splitter;
use super::builder::{Builder, Fault, Taken};
use super::columns::{Columns, operation, whole};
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
    fn preset(width: usize) -> Self {
        Self {
            splitter: Splitter::with_quoting(b',', false),
            width,
            header: None,
            hint: String::new(),
        }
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
    let mut table = Table::preset(7);
    builder.each_line(lines, |line, builder| {
        table.row(line, builder, |row, builder| columns.read(|at| row.field(at), builder))
    })
}

/// Time, host, disk, Read or Write, offset, size, duration.
pub(super) fn read_msr(lines: &mut Lines<'_>, builder: &mut Builder<'_>) -> Result<()> {
    const BLOCK_BYTES: u64 = 512;
    // A key is the number of a host's disk, above this many bits of block.
    const BLOCK_BITS: u32 = 48;
    let (mut table, mut disks) = (Table::preset(7), IndexSet::new());
    builder.each_line(lines, |line, builder| {
        table.row(line, builder, |row, builder| {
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
                .insert_full((row.field(1).to_vec(), whole(row.field(2), "the disk", 0)?))
                .0 as u64;
            if end >> BLOCK_BITS != 0 || disk >> (63 - BLOCK_BITS) != 0 {
                return Err(Fault::Line("beyond the limit of 32,768 disks of 128 PiB".to_owned()));
            }
            builder.push_range((disk << BLOCK_BITS) + first, end - first)
        })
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
    let delimiter = options.delimiter.unwrap_or_else(|| shape::likeliest_delimiter(&sample));
    if delimiter == b' '
        && sample.first().is_some_and(|(_, line)| access_log::is_line(trimmed(line)))
    {
        return read_as_access_log(&sample, lines, builder, options);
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

    let mut table = Table { splitter, width, header, hint };
    let has_units = table.header.is_some() && shape::starts_with_units(&rows[top..]);
    let is_numbered =
        shape::is_numbered(rows[top..].iter().take(rows.len().saturating_sub(top + 1)), 0);
    let mut read_line =
        |lines: &Lines<'_>, builder: &mut Builder<'_>, (number, line): &Line, is_last| {
            let taken = match sample.iter().take(top + 1).position(|(other, _)| other == number) {
                Some(at) if at < top => {
                    table.splitter.split(line).map(|()| builder.skip(1)).map_err(Fault::Line)
                }
                Some(_) if has_units => {
                    Err(format!("this looks like a row of units: {}", quoted(line)).into())
                }
                _ => table.row(line, builder, |row, builder| {
                    if is_last && is_footer(row, &columns, is_numbered, builder) {
                        return Err(
                            format!("this last row looks like a total: {}", quoted(line)).into()
                        );
                    }
                    columns.read(|at| row.field(at), builder)
                }),
            };
            builder.settle(lines, *number, taken)
        };
    // Each row is read once the next with anything in it is seen, so that the last is known as such.
    let (mut waiting, mut next, mut sampled) = (None, Line::default(), sample.iter());
    loop {
        match sampled.next() {
            Some(line) => next.clone_from(line),
            None if builder.advance(lines)? => {
                (next.0, _) = (lines.number(), lines.line().clone_into(&mut next.1))
            }
            None => break,
        }
        if next.1.iter().all(|&byte| byte == delimiter) {
            builder.skip(1);
        } else if let Some(earlier) = waiting.replace(std::mem::take(&mut next)) {
            read_line(lines, builder, &earlier, false)?;
            next = earlier;
        }
    }
    waiting.map_or(Ok(()), |last| read_line(lines, builder, &last, true))
}

/// Whether a last row is a total: it says so, or has a word where the others have a time.
fn is_footer(row: &Splitter, columns: &Columns, is_numbered: bool, builder: &Builder<'_>) -> bool {
    let label = row.fields().find(|field| !field.is_empty()).unwrap_or_default();
    let breaks_numbering = is_numbered && columns.key != 0 && shape::is_word(row.field(0));
    (is_total(label) && !builder.has_key(label) && row.width > 1) || breaks_numbering
}

/// Its quotes and brackets make an access log no table. To awk, its target is the seventh field.
fn read_as_access_log(
    sample: &[Line],
    lines: &mut Lines<'_>,
    builder: &mut Builder<'_>,
    options: &TraceOptions,
) -> Result<()> {
    if !options.columns().eq(["7"]) || options.key.is_none() {
        return Err(lines.error_at(
            sample[0].0,
            "this is an access log, not a table; pass --format access-log alone",
        ));
    }
    builder.describe("read as --format access-log");
    for (number, line) in sample {
        let taken = access_log::read_line(trimmed(line), builder);
        builder.settle(lines, *number, taken)?;
    }
    builder.each_line(lines, access_log::read_line)
}
