//! Reads the ARC paper's trace format, in which `first count x y` means reads of `first..first + count`.

use grimoire_common::words::{number, quoted};

use super::reader::Reader;
use crate::rejection::ReadResult;
use crate::sink::Sink;

const MAX_COUNT: u64 = 65_536;

pub(super) struct Arc;

impl Reader for Arc {
    fn line(&mut self, _: u64, line: &[u8], sink: &mut dyn Sink) -> ReadResult {
        let line = line.trim_ascii();
        if line.starts_with(b"#") {
            sink.skip();
            return Ok(());
        }
        let mut fields = line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
        let [Some(first), Some(count), Some(_), Some(_), None] = [(); 5].map(|()| fields.next())
        else {
            let found = quoted(line);
            return Err(format!("expected the four columns of an ARC trace, found {found}").into());
        };
        let first = number(first, "the first key", 0, u64::MAX - MAX_COUNT)?;
        sink.push_range(first, number(count, "the count", 1, MAX_COUNT)?, None)
    }
}
