//! Reads files into a trace: lines go to the format's reader, and the reader's events go to the builder.

use std::io::Read;
use std::path::Path;

use anyhow::{Result, anyhow, bail};

use crate::builder::Builder;
use crate::files::{self, Lines};
use crate::formats::reader::{Line, Reader, SAMPLE_LINES};
use crate::formats::{archive, binary, choice};
use crate::options::Options;
use crate::progress::Progress;
use crate::rejection::ReadResult;
use crate::sink::Sink;
use crate::trace::Trace;

/// The longest line that any format allows.
const MAX_LINE_BYTES: usize = 64 << 20;
/// The sample of a file's first lines, which is used to detect its format, ends at this size.
const SAMPLE_BYTES: usize = 4 << 20;

impl Trace {
    /// Reads a file, or standard input for `-`. It may be compressed with gzip, zstd or xz.
    ///
    /// # Errors
    /// If the file cannot be read, is ambiguous without further options, or exceeds a size limit.
    pub fn open(path: &Path, options: &Options, progress: Progress<'_>) -> Result<Self> {
        Self::open_all(&[path], options, progress)
    }

    /// Reads several files of one format as one trace. Files with timestamps are merged by time.
    ///
    /// # Errors
    /// As for [`open`](Self::open), and if a file is given twice.
    pub fn open_all(
        paths: &[impl AsRef<Path>],
        options: &Options,
        progress: Progress<'_>,
    ) -> Result<Self> {
        files::ensure_distinct(paths)?;
        let mut reading = Reading::new(paths.len(), options, progress);
        for path in oldest_first(paths.iter().map(AsRef::as_ref).collect(), options) {
            if !reading.has_enough() {
                reading.file(&files::label(path), files::open_decompressed(path)?)?;
            }
        }
        reading.finish(&files::label_all(paths, files::label))
    }

    /// Reads uncompressed bytes. `name` appears in errors, and its extension may select the format.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn read(
        name: &str,
        source: impl Read,
        options: &Options,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let mut reading = Reading::new(1, options, progress);
        reading.file(name, source)?;
        reading.finish(name)
    }
}

/// If only the start of the trace is wanted, sorts the files by their first timestamp. Pipes are not
/// sorted, because they cannot be read twice. Errors are ignored here: the real read reports them.
fn oldest_first<'p>(mut paths: Vec<&'p Path>, options: &Options) -> Vec<&'p Path> {
    let is_partial = options.first.is_some() || options.enough.is_some();
    if is_partial && paths.len() > 1 && paths.iter().all(|path| path.is_file()) {
        let (files, options) = (paths.len(), Options { first: Some(1), ..options.clone() });
        paths.sort_by_cached_key(|path| {
            let mut reading = Reading::new(files, &options, &|_| {});
            reading.file(&files::label(path), files::open_decompressed(path).ok()?).ok()?;
            _ = reading.with_reader(None, |reader, sink| reader.finish(sink));
            reading.builder.meta().span.map(|(first, _)| first)
        });
    }
    paths
}

struct Reading<'a> {
    builder: Builder<'a>,
    /// The reader of a text format. It is chosen by the first file that is not empty.
    reader: Option<Box<dyn Reader + 'a>>,
    has_text: bool,
    options: &'a Options,
}

impl<'a> Reading<'a> {
    fn new(files: usize, options: &'a Options, progress: Progress<'a>) -> Self {
        Self {
            builder: Builder::new(files, options, progress),
            reader: None,
            has_text: false,
            options,
        }
    }

    fn has_enough(&mut self) -> bool {
        let held_back = self.reader.as_ref().map(|reader| reader.held_back()).unwrap_or_default();
        self.builder.is_partial |=
            self.builder.has_enough_with(held_back.events, held_back.requests);
        self.builder.is_partial
    }

    fn file(&mut self, name: &str, source: impl Read) -> Result<()> {
        self.builder.start_file(name);
        let source = archive::refused(name, source)?;
        match self.options.format.filter(|&format| binary::is_binary(format)) {
            Some(format) => {
                choice::ensure_options_apply(format, self.options)
                    .map_err(|cause| anyhow!(cause))?;
                self.builder.meta().form = vec![format.to_string()];
                let result = binary::read(source, format, &mut self.builder);
                self.has_enough();
                self.builder.check(result)
            }
            None => self.text(name, &mut Lines::new(name, source).with_limit(MAX_LINE_BYTES)),
        }
    }

    fn text(&mut self, name: &str, lines: &mut Lines<'_>) -> Result<()> {
        let (mut sample, mut bytes): (Vec<Line>, usize) = Default::default();
        while sample.len() < SAMPLE_LINES && bytes < SAMPLE_BYTES && self.advance(lines)? {
            bytes += lines.line().len();
            self.has_text |= lines.line().len() > 3 && str::from_utf8(lines.line()).is_ok();
            sample.push((lines.number(), lines.line().to_vec()));
        }
        if sample.is_empty() {
            return Ok(());
        }
        if self.reader.is_none() {
            let (format, reader) = choice::reader(name, &sample, self.options)
                .map_err(|cause| anyhow!("{name}: {cause}"))?;
            self.builder.meta().form = vec![format.to_string()];
            self.reader = Some(reader);
        }
        self.with_reader(None, |reader, sink| reader.start(name, &sample, sink))?;
        for (number, line) in &sample {
            if !self.has_enough() {
                self.line(*number, line)?;
            }
        }
        while !self.has_enough() && self.advance(lines)? {
            self.line(lines.number(), lines.line())?;
        }
        self.with_reader(None, |reader, sink| reader.end(sink))
    }

    /// Moves to the next line that is not blank, or returns false at the end.
    fn advance(&mut self, lines: &mut Lines<'_>) -> Result<bool> {
        loop {
            match lines.advance() {
                Ok(true) if lines.line().trim_ascii().is_empty() => self.builder.skip(),
                Ok(more) => return Ok(more),
                Err(error) if self.is_binary(lines) => bail!("{error}. {}", binary::ADVICE),
                Err(error) if lines.is_at_bad_line() => {
                    self.builder.bad_line(&error)?;
                    lines.skip_rest_of_line()?;
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// A zero byte that follows lines of text is damage, as from a crash, and not a binary format.
    fn is_binary(&self, lines: &Lines<'_>) -> bool {
        !self.has_text && lines.is_at_zero_byte() && !self.options.skip_bad_lines
    }

    fn line(&mut self, number: u64, line: &[u8]) -> Result<()> {
        self.with_reader(Some(number), |reader, sink| {
            if line.len() > 1 << 20 && !reader.has_long_lines() {
                return Err("the line is longer than the limit of 1 MiB".to_owned().into());
            }
            reader.line(number, line, sink)
        })
    }

    fn with_reader(
        &mut self,
        line: Option<u64>,
        work: impl FnOnce(&mut dyn Reader, &mut dyn Sink) -> ReadResult,
    ) -> Result<()> {
        let Some(reader) = &mut self.reader else { return Ok(()) };
        self.builder.line = line;
        let result = work(&mut **reader, &mut self.builder);
        self.builder.check(result)
    }

    fn finish(mut self, label: &str) -> Result<Trace> {
        self.builder.end_files(label);
        self.with_reader(None, |reader, sink| reader.finish(sink))?;
        let advice = self.reader.take().map(|reader| reader.advice(&self.builder.unknown_words()));
        self.builder.finish(&advice.unwrap_or_default())
    }
}
