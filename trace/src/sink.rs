//! `Sink`: the only interface through which a format's reader delivers events and counts skipped lines.

use crate::event::{Event, Micros, Outcome};
use crate::numbering::{Key, Numbering};
use crate::options::{Capacity, Server};
use crate::rejection::ReadResult;

/// The kind of program that wrote a log. It decides what the log's sizes and misses mean.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Origin {
    /// Every miss inserts its key, with the size that its line gives.
    #[default]
    Trace,
    /// Each object has one size, and a response may carry only part of the object.
    WebServer,
    /// A key may not exist at all, and a read returns the cached value whatever its size.
    KeyValueServer,
}

/// Facts about a trace as a whole.
#[derive(Clone, Debug, Default)]
pub(crate) struct Metadata {
    pub(crate) origin: Origin,
    /// The server that wrote the log. `--server` overrides it once reading ends.
    pub(crate) server: Server,
    /// The memory that the server uses when it holds no entry.
    pub(crate) empty_bytes: u64,
    /// The capacity of the real cache, if it is known.
    pub(crate) own_capacity: Option<Capacity>,
    /// A note for the user on what a capacity in bytes means for this log.
    pub(crate) note_on_sizes: Option<String>,
    pub(crate) has_expiry: bool,
    /// The earliest time and the latest.
    pub(crate) span: Option<(Micros, Micros)>,
    /// Whether the timestamps have an unknown unit. They are then stored as if they were seconds.
    pub(crate) lacks_time_unit: bool,
    /// The format, and then the choices that were made in reading it.
    pub(crate) form: Vec<String>,
    pub(crate) notes: Vec<String>,
    /// If the log does not show whether some keys exist, the commonest patterns of those keys.
    pub(crate) keys_in_doubt: Option<String>,
    /// Whether some recorded hits may have been misses of evicted keys.
    pub(crate) may_hide_misses: bool,
}

impl Metadata {
    #[inline]
    pub(crate) fn include(&mut self, time: Micros) {
        let (first, last) = self.span.get_or_insert((time, time));
        (*first, *last) = (time.min(*first), time.max(*last));
    }

    /// The notes, each on a new line, to append to a message.
    pub(crate) fn note_lines(&self) -> String {
        self.notes.iter().map(|note| format!("\nnote: {note}")).collect()
    }
}

/// The label in `left_out` for a request that the log shows to have skipped the cache.
pub(crate) const NO_LOOKUP: &str = "no cache lookup";

pub(crate) trait Sink {
    /// Adds the event `times` times.
    fn push(&mut self, key: Key<'_>, event: Event, times: u64) -> ReadResult;
    /// Adds reads of `len` consecutive keys from `first`. A format that calls this never calls `push`.
    fn push_range(&mut self, first: u64, len: u64, time: Option<Micros>) -> ReadResult;
    /// The number of events so far, which is also the index of the next event.
    fn len(&self) -> usize;
    /// Sets the outcome of the read at this index, once a later line has revealed it.
    fn record(&mut self, place: usize, outcome: Outcome) -> ReadResult;
    /// Sets the outcome of every read from this index on whose outcome is unknown.
    fn record_unknown(&mut self, from: usize, outcome: Outcome) -> ReadResult;
    /// Marks the keys that clients write or renew after hits too. A write of such a key is never a fill.
    fn set_renewed(&mut self, is_renewed: &[bool]) -> ReadResult;

    /// Counts a line that holds nothing, such as a title.
    fn skip(&mut self);
    /// Counts a line that is understood but does not affect a cache.
    fn leave_out(&mut self, kind: &str);
    /// Counts an outcome word that means neither a hit nor a miss.
    fn odd_outcome(&mut self, outcome: Outcome, word: &[u8]);
    /// Counts lines whose effect on a cache is unknown. Too many of them make the log an error.
    fn not_understood(&mut self, kind: &str, lines: u64);
    /// Reports the result of reading an earlier line. An error is returned unless bad lines are skipped.
    fn check_line(&mut self, line: u64, result: ReadResult) -> ReadResult;

    fn numbering(&mut self) -> &mut Numbering;
    fn meta(&mut self) -> &mut Metadata;
    /// Whether every event needs its timestamp: for `--ttl`, to merge files, or for Redis's eviction.
    /// If not, a reader need only report the time that the log spans.
    fn wants_times(&self) -> bool;
    /// Whether no more events are wanted.
    fn has_enough(&self) -> bool;
}
