//! Reads MSR Cambridge's block traces: time, host, disk, Read or Write, offset, size, duration.

use grimoire_common::words::quoted;
use indexmap::IndexSet;

use super::shape;
use super::splitter::Splitter;
use crate::formats::reader::{Line, Reader};
use crate::formats::text::{is_among, whole};
use crate::rejection::ReadResult;
use crate::sink::Sink;

const BLOCK_BYTES: u64 = 512;
/// A key has the block number in this many low bits, and the number of the disk above them.
const BLOCK_BITS: u32 = 48;

pub(crate) struct Msr {
    row: Splitter,
    disks: IndexSet<(Vec<u8>, u64)>,
}

impl Default for Msr {
    fn default() -> Self {
        Self { row: Splitter::new(b','), disks: IndexSet::new() }
    }
}

impl Reader for Msr {
    fn start(&mut self, _: &str, sample: &[Line], _: &mut dyn Sink) -> ReadResult {
        self.row = Splitter::new(shape::likeliest_delimiter(sample).unwrap_or(b','));
        Ok(())
    }

    fn line(&mut self, _: u64, line: &[u8], sink: &mut dyn Sink) -> ReadResult {
        self.row.split(line)?;
        let row = &self.row;
        if row.fields().all(<[u8]>::is_empty) {
            sink.skip();
            return Ok(());
        }
        row.expect_width(7)?;
        let (op, offset) = (row.field(3), whole(row.field(4), "the offset", 0)?);
        let size = whole(row.field(5), "the size", 0)?;
        if !is_among(op, "read r write w") {
            return Err(format!("expected Read or Write, found {}", quoted(op)).into());
        } else if is_among(op, "write w") || size == 0 {
            sink.leave_out(if size == 0 { "of no bytes" } else { "writes" });
            return Ok(());
        }
        let (first, end) =
            (offset / BLOCK_BYTES, offset.saturating_add(size).div_ceil(BLOCK_BYTES));
        let disk = (row.field(1).to_ascii_lowercase(), whole(row.field(2), "the disk", 0)?);
        let disk = self.disks.insert_full(disk).0 as u64;
        if end >> BLOCK_BITS != 0 || disk >> (63 - BLOCK_BITS) != 0 {
            return Err("the trace exceeds the limit of 32,768 disks of 128 PiB each"
                .to_owned()
                .into());
        }
        // Windows counts tenths of a microsecond. Only the differences matter.
        let time = whole(row.field(0), "the time", 0).map(|time| time / 10);
        time.iter().for_each(|&time| sink.meta().include(time));
        let time = sink.wants_times().then_some(time).transpose()?;
        sink.push_range((disk << BLOCK_BITS) + first, end - first, time)
    }
}
