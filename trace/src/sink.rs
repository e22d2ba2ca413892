//! Where a format's reader puts what it finds. It is all that a reader knows of the rest.

use crate::event::{Event, Micros, Outcome};
use crate::numbering::{Key, Numbering};
use crate::options::{Capacity, Server};
use crate::rejection::Taken;

/// What wrote a log, which decides what its sizes and its misses mean.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Origin {
    /// Every miss stores its key, with the size that its line gives.
    #[default]
    Trace,
    /// An object has one size, of which a response may hold only a part.
    WebServer,
    /// A key may not exist, and a read gets whatever is held.
    KeyValueServer,
}

/// What a reader has to say of a trace as a whole.
#[derive(Clone, Debug, Default)]
pub(crate) struct About {
    pub(crate) origin: Origin,
    /// The one that wrote the log, until the options have had their say.
    pub(crate) server: Server,
    /// What that server takes of its memory when it holds nothing.
    pub(crate) empty_bytes: u64,
    /// The real cache's, if it is known.
    pub(crate) own_capacity: Option<Capacity>,
    /// What a capacity in bytes stands for, in words.
    pub(crate) on_bytes: Option<String>,
    pub(crate) has_expiry: bool,
    /// The earliest time and the latest.
    pub(crate) span: Option<(Micros, Micros)>,
    /// Whether those are numbers of an unknown unit, which are kept as if they were seconds.
    pub(crate) lacks_time_unit: bool,
    /// The format, and then the choices that were made in reading it.
    pub(crate) form: Vec<String>,
    pub(crate) notes: Vec<String>,
    /// If it is open whether some keys exist, the commonest of their prefixes.
    pub(crate) keys_in_doubt: Option<String>,
    /// Whether some recorded hits may have been misses of evicted keys.
    pub(crate) may_hide_misses: bool,
}

impl About {
    #[inline]
    pub(crate) fn include(&mut self, time: Micros) {
        let (first, last) = self.span.get_or_insert((time, time));
        (*first, *last) = (time.min(*first), time.max(*last));
    }

    /// To follow a message, each on a line of its own.
    pub(crate) fn note_lines(&self) -> String {
        self.notes.iter().map(|note| format!("\nnote: {note}")).collect()
    }
}

/// The kind under which a request is left out if the log says that it went past the cache.
pub(crate) const NO_LOOKUP: &str = "no cache lookup";

pub(crate) trait Sink {
    /// Adds the event `times` times.
    fn push(&mut self, key: Key<'_>, event: Event, times: u64) -> Taken;
    /// Adds reads of the keys from `first` on. A format that has ranges has nothing else.
    fn push_range(&mut self, first: u64, len: u64, time: Option<Micros>) -> Taken;
    /// How many events there are, which is the place of the next.
    fn len(&self) -> usize;
    /// Gives the read at this place an outcome that only a later line has shown.
    fn record(&mut self, place: usize, outcome: Outcome) -> Taken;
    /// The same for each read from this place on that has no outcome.
    fn record_unknown(&mut self, from: usize, outcome: Outcome) -> Taken;
    /// Says which keys are written or renewed whether or not a read has found them. No write of those is a fill.
    fn set_renewed(&mut self, is_renewed: &[bool]) -> Taken;

    /// Counts a line that holds nothing, such as a title.
    fn skip(&mut self);
    /// Counts a line that is understood, and changes nothing in a cache.
    fn leave_out(&mut self, kind: &str);
    /// Counts the word of an outcome that is neither a hit nor a miss.
    fn odd_outcome(&mut self, outcome: Outcome, word: &[u8]);
    /// Counts lines that may change a cache in a way that is not known. Many are a refusal.
    fn not_understood(&mut self, kind: &str, lines: u64);
    /// Follows up the reading of an earlier line. It fails unless bad lines are to be skipped.
    fn settle(&mut self, line: u64, taken: Taken) -> Taken;

    fn numbering(&mut self) -> &mut Numbering;
    fn about(&mut self) -> &mut About;
    /// Whether entries expire by `--ttl`, or several files are to be put in order. If not, a reader
    /// need only tell how long the log is.
    fn wants_times(&self) -> bool;
    /// Whether no more events are wanted.
    fn has_enough(&self) -> bool;
}
