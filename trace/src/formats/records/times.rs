//! A record's time and its time to live.

use super::columns::{Columns, Names};
use super::usual;
use crate::event::Micros;
use crate::formats::time;
use crate::options::Options;
use crate::sink::Sink;

/// Where only the length of the log is wanted, one time in this many is read.
const SKIMMED: u64 = 256;

#[derive(Default)]
pub(super) struct Times {
    /// How many of each there are in a second.
    time_unit: Option<f64>,
    ttl_unit: Option<f64>,
    format: Option<String>,
    is_max_age: bool,
    /// Whether a number has come whose unit nothing tells.
    pub(super) lack_unit: bool,
    /// The date and time of this record.
    text: Vec<u8>,
    /// The last that were read, with what they gave. A busy log has many lines in a second.
    last_text: Vec<u8>,
    last: Micros,
    skimmed: u64,
    /// Of the times that count from some start of their own, how many there were, and how many of
    /// those were before the last.
    relative: u64,
    backward: u64,
}

impl Times {
    pub(super) fn set_units(&mut self, columns: &Columns, names: Names<'_>, options: &Options) {
        let name = |at: Option<usize>| Some(&names.names[at.filter(|_| names.are_header)?][..]);
        let by_name = |at| name(at).and_then(usual::time_unit);
        self.time_unit = options.time_unit.map(time::in_a_second).or(by_name(columns.time));
        self.ttl_unit = by_name(columns.ttl);
        self.is_max_age = name(columns.ttl).is_some_and(usual::is_max_age);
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

    /// Takes a time for no more than the length of the log. `end` must follow the last.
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
            sink.about().include(time);
        }
        sink.about().lacks_time_unit = self.lack_unit;
    }

    pub(super) fn ttl(&self, field: &[u8]) -> Result<Option<Micros>, String> {
        let at_once = (self.is_max_age && time::is_zero(field)).then_some(0);
        Ok(time::ttl(field, self.ttl_unit.unwrap_or(1.0))?.or(at_once))
    }

    /// Whether they go up and down as the time that a request took does.
    pub(super) fn look_like_durations(&self) -> bool {
        self.relative >= 10 && 4 * self.backward > self.relative
    }
}
