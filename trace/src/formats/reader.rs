//! What a format of text must do.

use crate::rejection::Taken;
use crate::sink::Sink;

/// How many lines from the top a reader is shown, to learn a file's shape.
pub(crate) const SAMPLE_LINES: usize = 50;

/// A line's number and its text.
pub(crate) type Line = (u64, Vec<u8>);

/// What a reader has read and not yet handed on.
#[derive(Clone, Copy, Default)]
pub(crate) struct HeldBack {
    pub(crate) events: u64,
    pub(crate) requests: u64,
}

/// One reader reads all the files of a trace. It sees no blank line, and no file that has no other.
pub(crate) trait Reader {
    /// Before each file, with its first lines. Those then come to `line` like the rest.
    fn start(&mut self, _name: &str, _sample: &[Line], _sink: &mut dyn Sink) -> Taken {
        Ok(())
    }

    fn line(&mut self, number: u64, line: &[u8], sink: &mut dyn Sink) -> Taken;

    /// After each file.
    fn end(&mut self, _sink: &mut dyn Sink) -> Taken {
        Ok(())
    }

    /// After the last file.
    fn finish(&mut self, _sink: &mut dyn Sink) -> Taken {
        Ok(())
    }

    fn held_back(&self) -> HeldBack {
        HeldBack::default()
    }

    /// Whether its lines hold whole values, and so may be over 1 MiB.
    fn has_long_lines(&self) -> bool {
        false
    }

    /// Sentences on what to do about these operations, which it did not understand.
    fn advice(&self, _unknown: &[&str]) -> String {
        String::new()
    }
}
