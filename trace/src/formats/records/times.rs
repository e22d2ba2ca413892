//! A record's time and its time to live.

use super::columns::{Columns, Names};
use super::usual;
use crate::event::Micros;
use crate::formats::time;
use crate::options::Options;

#[derive(Default)]
pub(super) struct Times {
    /// How many of each there are in a second.
    time_unit: Option<f64>,
    ttl_unit: Option<f64>,
    /// The last date and time, with what they gave. A busy log has many lines in a second.
    last_text: Vec<u8>,
    last: Micros,
    /// Of the times that count from some start of their own, how many there were, and how many of
    /// those were before the last.
    relative: u64,
    backward: u64,
}

impl Times {
    pub(super) fn set_units(&mut self, columns: &Columns, names: Names<'_>, options: &Options) {
        let by_name =
            |at: Option<usize>| usual::time_unit(&names.names[at.filter(|_| names.are_header)?]);
        self.time_unit = options.time_unit.map(time::in_a_second).or(by_name(columns.time));
        self.ttl_unit = by_name(columns.ttl);
        self.last_text.clear();
    }

    pub(super) fn time(&mut self, date: Option<&[u8]>, time: &[u8]) -> Result<Micros, String> {
        let is_time_of_day = time.iter().take(3).any(|&byte| byte == b':');
        let joined = date.filter(|_| is_time_of_day).map(|date| [date, b" ", time].concat());
        let text = joined.as_deref().unwrap_or(time);
        if text != self.last_text || text.is_empty() {
            let time = time::instant(text, self.time_unit)?;
            text.clone_into(&mut self.last_text);
            self.relative += u64::from(time::is_relative(time));
            self.backward += u64::from(time::is_relative(time) && time < self.last);
            self.last = time;
        }
        Ok(self.last)
    }

    pub(super) fn ttl(&self, field: &[u8]) -> Result<Option<Micros>, String> {
        time::ttl(field, self.ttl_unit.unwrap_or(1.0))
    }

    /// Whether they go up and down as the time that a request took does.
    pub(super) fn look_like_durations(&self) -> bool {
        self.relative >= 10 && 4 * self.backward > self.relative
    }
}
