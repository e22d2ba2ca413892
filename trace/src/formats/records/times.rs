//! Reads a record's timestamp and TTL.

use super::columns::{Columns, Names};
use super::common_names;
use crate::event::Micros;
use crate::formats::time;
use crate::options::Options;
use crate::sink::Sink;

/// If only the log's time span is needed, one timestamp in this many is parsed.
const SKIMMED: u64 = 256;

#[derive(Default)]
pub(super) struct Times {
    /// The units of the two columns, each as a count per second.
    time_unit: Option<f64>,
    ttl_unit: Option<f64>,
    format: Option<String>,
    is_max_age: bool,
    /// Whether some numeric timestamp had an unknown unit.
    pub(super) lack_unit: bool,
    /// The date and time of this record.
    text: Vec<u8>,
    /// The last text that was parsed, and its result. A busy log repeats a timestamp on many lines.
    last_text: Vec<u8>,
    last: Micros,
    skimmed: u64,
    /// How many timestamps were too small to be Unix times, and how many of those went backward.
    relative: u64,
    backward: u64,
}

impl Times {
    pub(super) fn set_units(&mut self, columns: &Columns, names: Names<'_>, options: &Options) {
        let name = |at: Option<usize>| Some(&names.names[at.filter(|_| names.are_header)?][..]);
        let by_name = |at| name(at).and_then(common_names::time_unit);
        self.time_unit = options.time_unit.map(time::in_a_second).or(by_name(columns.time));
        self.ttl_unit = by_name(columns.ttl);
        self.is_max_age = name(columns.ttl).is_some_and(common_names::is_max_age);
        self.format.clone_from(&options.time_format);
        self.last_text.clear();
    }

    fn take(&mut self, date: Option<&[u8]>, time: &[u8]) {
        self.text.clear();
        if let Some(date) = date.filter(|_| time.iter().take(3).any(|&byte| byte == b':')) {
            self.text.extend_from_slice(date);
            self.text.push(b' ');
        }
        self.text.extend_from_slice(time);
    }

    pub(super) fn time(&mut self, date: Option<&[u8]>, time: &[u8]) -> Result<Micros, String> {
        self.take(date, time);
        self.read()
    }

    fn read(&mut self) -> Result<Micros, String> {
        if self.text != self.last_text || self.text.is_empty() {
            let (time, has_unit) = match &self.format {
                Some(format) => (time::in_layout(&self.text, format, self.last)?, true),
                None => time::instant(&self.text, self.time_unit)?,
            };
            self.last_text.clone_from(&self.text);
            self.lack_unit |= !has_unit;
            self.relative += u64::from(time::is_relative(time));
            self.backward += u64::from(time::is_relative(time) && time < self.last);
            self.last = time;
        }
        Ok(self.last)
    }

    /// Uses a timestamp only to find the log's time span. Call `end` after the last record.
    pub(super) fn skim(&mut self, date: Option<&[u8]>, time: &[u8], sink: &mut dyn Sink) {
        self.take(date, time);
        self.skimmed += 1;
        if self.skimmed < SKIMMED || self.skimmed.is_multiple_of(SKIMMED) {
            self.end(sink);
        }
    }

    pub(super) fn end(&mut self, sink: &mut dyn Sink) {
        if self.skimmed > 0
            && let Ok(time) = self.read()
        {
            sink.meta().include(time);
        }
        sink.meta().lacks_time_unit = self.lack_unit;
    }

    pub(super) fn ttl(&self, field: &[u8]) -> Result<Option<Micros>, String> {
        let at_once = (self.is_max_age && time::is_zero(field)).then_some(0);
        Ok(time::ttl(field, self.ttl_unit.unwrap_or(1.0))?.or(at_once))
    }

    /// Whether the times go up and down, as request durations do.
    pub(super) fn look_like_durations(&self) -> bool {
        self.relative >= 10 && 4 * self.backward > self.relative
    }
}
