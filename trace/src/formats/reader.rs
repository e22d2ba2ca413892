//! `Reader`: the trait that the reader of each text format implements.

use crate::rejection::ReadResult;
use crate::sink::Sink;

/// How many of a file's first lines a reader is shown, to detect the file's layout.
pub(crate) const SAMPLE_LINES: usize = 50;

/// A line's number and its text.
pub(crate) type Line = (u64, Vec<u8>);

/// The events and requests that a reader has buffered and not yet passed to the sink.
#[derive(Clone, Copy, Default)]
pub(crate) struct HeldBack {
    pub(crate) events: u64,
    pub(crate) requests: u64,
}

/// One reader reads all the files of a trace. It is never given a blank line or an empty file.
pub(crate) trait Reader {
    /// Called before each file, with the file's first lines. Those lines are then passed to `line` too.
    fn start(&mut self, _name: &str, _sample: &[Line], _sink: &mut dyn Sink) -> ReadResult {
        Ok(())
    }

    fn line(&mut self, number: u64, line: &[u8], sink: &mut dyn Sink) -> ReadResult;

    /// Called after each file.
    fn end(&mut self, _sink: &mut dyn Sink) -> ReadResult {
        Ok(())
    }

    /// Called after the last file.
    fn finish(&mut self, _sink: &mut dyn Sink) -> ReadResult {
        Ok(())
    }

    fn held_back(&self) -> HeldBack {
        HeldBack::default()
    }

    /// Whether this format's lines contain whole values, and so may exceed 1 MiB.
    fn has_long_lines(&self) -> bool {
        false
    }

    /// Advice for the user about these operations, which the reader did not understand.
    fn advice(&self, _unknown: &[&str]) -> String {
        String::new()
    }
}
