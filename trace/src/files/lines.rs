//! Reads a text file as numbered lines. Every reader of a text format is built on this.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Error, Result, anyhow};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::source::{label, open_decompressed};

const MAX_LINE_BYTES: usize = 1 << 20;

/// Reads lines that end in LF, CRLF or CR. The text is UTF-8, or UTF-16 with a byte-order mark.
pub struct Lines<'a> {
    reader: BufReader<Box<dyn Read + 'a>>,
    label: String,
    max_line_bytes: usize,
    number: u64,
    line: Vec<u8>,
    after_carriage_return: bool,
    /// Set after an error that affects only one line: whether the rest of that line is still unread.
    bad_line: Option<bool>,
}

impl<'a> Lines<'a> {
    /// Opens a file, or standard input for `-`. It may be compressed with gzip, zstd or xz.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::new(&label(path), open_decompressed(path)?))
    }

    /// Sets the maximum length of a line, which is 1 MiB by default.
    pub fn with_limit(self, max_line_bytes: usize) -> Self {
        Self { max_line_bytes, ..self }
    }

    /// `label` names the source in errors.
    pub fn new(label: &str, source: impl Read + 'a) -> Self {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(source);
        Self {
            reader: BufReader::with_capacity(1 << 16, Box::new(text)),
            label: label.to_owned(),
            max_line_bytes: MAX_LINE_BYTES,
            number: 0,
            line: Vec::new(),
            after_carriage_return: false,
            bad_line: None,
        }
    }

    /// Moves to the next line, or returns false at the end.
    pub fn advance(&mut self) -> Result<bool> {
        self.line.clear();
        self.number += 1;
        loop {
            let buffer = match self.reader.fill_buf() {
                Ok(buffer) => buffer,
                Err(cause) => {
                    return Err(self.error(format!("the file is damaged or cut off ({cause})")));
                }
            };
            if buffer.is_empty() {
                return Ok(!self.line.is_empty());
            }
            if std::mem::take(&mut self.after_carriage_return) && buffer[0] == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let end = memchr::memchr3(b'\n', b'\r', 0, buffer);
            let ending = end.map(|at| buffer[at]);
            let taken = end.unwrap_or(buffer.len());
            self.line.extend_from_slice(&buffer[..taken]);
            self.reader.consume(taken + usize::from(end.is_some()));
            self.after_carriage_return = ending == Some(b'\r');
            let is_too_long = self.line.len() > self.max_line_bytes;
            self.bad_line =
                (is_too_long || ending == Some(0)).then_some(matches!(ending, None | Some(0)));
            if is_too_long {
                let limit = self.max_line_bytes >> 20;
                return Err(self.error(format!("the line is longer than the limit of {limit} MiB")));
            }
            match ending {
                Some(0) => {
                    return Err(self.error("found a zero byte, so this is a binary file, not text"));
                }
                Some(_) => return Ok(true),
                None => {}
            }
        }
    }

    /// Whether the last error affects only one line, so that reading can go on after `skip_rest_of_line`.
    pub(crate) fn is_at_bad_line(&self) -> bool {
        self.bad_line.is_some()
    }

    pub(crate) fn is_at_zero_byte(&self) -> bool {
        self.is_at_bad_line() && self.line.len() <= self.max_line_bytes
    }

    pub(crate) fn skip_rest_of_line(&mut self) -> Result<()> {
        let number = self.number;
        // The rest is read as lines of its own, each ending at a zero byte or at the limit.
        while self.bad_line.take() == Some(true) {
            match self.advance() {
                Err(error) if !self.is_at_bad_line() => return Err(error),
                _ => self.number = number,
            }
        }
        Ok(())
    }

    /// The current line, without its line ending. A byte-order mark is dropped from any line, because
    /// concatenated files can have one in the middle.
    pub fn line(&self) -> &[u8] {
        self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line)
    }

    /// Whether a complete next line is already buffered, so that `advance` will not block.
    pub fn next_is_ready(&self) -> bool {
        let buffer = self.reader.buffer();
        let skipped = usize::from(self.after_carriage_return && buffer.starts_with(b"\n"));
        memchr::memchr2(b'\n', b'\r', &buffer[skipped..]).is_some()
    }

    /// The current line's number, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// An error at the current line.
    pub fn error(&self, cause: impl Display) -> Error {
        anyhow!("{}, line {}: {cause}", self.label, self.number)
    }

    /// An error about the whole file.
    pub fn file_error(&self, cause: impl Display) -> Error {
        anyhow!("{}: {cause}", self.label)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(bytes: &[u8]) -> Result<Vec<String>> {
        let (mut lines, mut all) = (Lines::new("file", bytes), Vec::new());
        while lines.advance()? {
            all.push(format!("{}:{}", lines.number(), String::from_utf8_lossy(lines.line())));
        }
        Ok(all)
    }

    #[test]
    fn line_ends_and_byte_order_marks_make_no_difference() {
        let utf16 = b"\xff\xfea\0\r\0\n\0\r\0\n\0b\0";
        for text in [&b"a\n\nb\n"[..], b"a\r\n\r\nb", b"a\r\rb\r", b"\xef\xbb\xbfa\n\nb", utf16] {
            assert_eq!(lines(text).unwrap(), ["1:a", "2:", "3:b"], "{text:?}");
        }
    }

    #[test]
    fn a_replacement_character_is_text_and_a_joined_files_mark_is_not() {
        assert_eq!(lines("a\n\u{feff}b\u{fffd}".as_bytes()).unwrap(), ["1:a", "2:b\u{fffd}"]);
    }

    #[test]
    fn binary_and_endless_lines_are_refused() {
        let error = lines(b"a\nb\0").unwrap_err().to_string();
        assert_eq!(error, "file, line 2: found a zero byte, so this is a binary file, not text");
        let error = Lines::new("file", std::io::repeat(b'a')).advance().unwrap_err();
        assert!(error.to_string().contains("limit of 1 MiB"));
    }
}
