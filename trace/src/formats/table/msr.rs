//! MSR Cambridge's block traces, whose columns are known and which have no header.

use anyhow::Result;
use indexmap::IndexSet;

use super::{Splitter, Table, shape};
use crate::Op;
use crate::builder::{Builder, Rejection, Taken};
use crate::files::Lines;
use crate::formats::columns::{operation, whole};

/// The delimiter is that of the first row that has seven columns.
fn each_row(
    lines: &mut Lines<'_>,
    builder: &mut Builder<'_>,
    mut read: impl FnMut(&Splitter, &mut Builder<'_>) -> Taken,
) -> Result<()> {
    let mut table =
        Table { splitter: Splitter::new(b','), width: 7, header: None, hint: String::new() };
    let mut has_fitted = false;
    builder.each_line(lines, |line, builder| {
        if !has_fitted {
            let delimiter = shape::likeliest_delimiter(&[(0, line.to_vec())]);
            table.splitter = Splitter::new(delimiter.unwrap_or(b','));
        }
        table.row(line, builder, |row, builder| {
            has_fitted = true;
            read(row, builder)
        })
    })
}

/// Time, host, disk, Read or Write, offset, size, duration.
pub(crate) fn read_msr(lines: &mut Lines<'_>, builder: &mut Builder<'_>) -> Result<()> {
    const BLOCK_BYTES: u64 = 512;
    // A key is the number of a host's disk, above this many bits of block.
    const BLOCK_BITS: u32 = 48;
    let mut disks = IndexSet::new();
    each_row(lines, builder, |row, builder| {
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
            return Err(Rejection::Line("beyond the limit of 32,768 disks of 128 PiB".to_owned()));
        }
        // Windows counts tenths of a microsecond. Only the differences matter.
        let time = builder.needs_times().then(|| whole(row.field(0), "the time", 0)).transpose()?;
        builder.push_range((disk << BLOCK_BITS) + first, end - first, time.map(|time| time / 10))
    })
}
