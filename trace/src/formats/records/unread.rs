//! Watches the columns that are not read, in case one of them holds operations, statuses or outcomes.

use grimoire_common::words::quoted;

use super::columns::{Columns, Fields, Names};
use super::{http, outcomes, verbs};
use crate::event::Outcome;
use crate::formats::text::parsed;
use crate::options::Options;
use crate::rejection::{ReadResult, Rejection};
use crate::sink::Sink;
use crate::tally::Tally;

/// After this many records, HIT or MISS is looked for only in columns that have been blank or PASS.
const SEARCHED_RECORDS: u64 = 1000;

#[derive(Default)]
pub(super) struct UnreadColumns {
    /// The columns that have had no value so far.
    unseen: Vec<usize>,
    /// How many columns there are.
    width: usize,
    /// The columns that may hold operations, each with a count of its values.
    suspects: Vec<(usize, Tally)>,
    maybe_outcomes: Vec<usize>,
    /// How many records were searched for an outcome column, and the index of the first one's event.
    searched: u64,
    first_event: usize,
    /// Once an outcome column is found, the hits and the misses that it has shown.
    told: Option<[usize; 2]>,
}

impl UnreadColumns {
    /// Starts again, for a new file or header.
    pub(super) fn start(&mut self, sink: &dyn Sink) {
        *self = Self { first_event: sink.len(), ..Self::default() };
    }

    pub(super) fn widen(&mut self, width: usize) {
        self.unseen.extend(self.width..width);
        self.maybe_outcomes.extend(self.width..width);
        self.width = width;
    }

    pub(super) fn ensure_single<'f>(
        columns: &Columns,
        names: Names<'_>,
        value: impl Fields<'f>,
    ) -> ReadResult {
        let is_several =
            |&&at: &&usize| value(at).and_then(parsed::<f64>).is_some_and(|it| it != 1.0);
        let Some(&at) = columns.counts.iter().find(is_several) else { return Ok(()) };
        Err(Rejection::fatal(format!(
            "if column {} says how many consecutive times each row happened, pass --repeat {}. If each row \
             is one request, pass --repeat none. Totals for each key cannot be replayed, since the order of \
             the requests is lost",
            quoted(&names.names[at]),
            names.typed(at)
        )))
    }

    /// A column with a name such as `type` becomes the operation column if its first value is an
    /// operation. Otherwise it is watched, as is any other column whose first value looks like an
    /// operation.
    pub(super) fn find_operation<'f>(
        &mut self,
        columns: &mut Columns,
        value: impl Fields<'f>,
        options: &Options,
    ) {
        if columns.op.is_some() || options.op.is_some() {
            return self.suspects.clear();
        }
        for at in self.unseen.extract_if(.., |at| value(*at).is_some()) {
            let (first, is_named) =
                (value(at).unwrap_or_default(), columns.maybe_ops.contains(&at));
            if is_named && verbs::is_surely_one(first, options) {
                columns.op = columns.op.or(Some(at));
            } else if is_named || (verbs::likely_op(first).is_some() && !columns.is_read(at)) {
                self.suspects.push((at, Tally::default()));
            }
        }
        for (at, held) in &mut self.suspects {
            value(*at).into_iter().for_each(|word| held.add(&String::from_utf8_lossy(word), 1));
        }
    }

    /// Fails if over 1% of a watched column's values look like writes or deletes, since those rows
    /// were counted as reads. Unless the column's name suggests operations, most values must look
    /// like one.
    pub(super) fn ensure_only_reads(
        &self,
        columns: &Columns,
        names: Names<'_>,
        options: &Options,
    ) -> Result<(), String> {
        for (at, held) in &self.suspects {
            let kinds = held.kinds();
            let percent = |is_such: fn(&[u8]) -> bool| {
                let such = kinds.iter().filter(|(word, _)| is_such(word.as_bytes()));
                100.0 * such.map(|(_, lines)| lines).sum::<u64>() as f64 / held.total() as f64
            };
            let is_likely = columns.maybe_ops.contains(at)
                || percent(|it| verbs::likely_op(it).is_some()) > 50.0;
            if is_likely && percent(verbs::looks_like_no_read) > 1.0 {
                let words = kinds.iter().map(|&(word, _)| word);
                let unknown =
                    words.filter(|word| verbs::meaning(word.as_bytes(), false, options).is_none());
                let (column, guess) = (names.typed(*at), verbs::guess(&Vec::from_iter(unknown)));
                return Err(format!(
                    "column {column} holds {}.\nIf those are operations, the flags are probably --op {column} {}\n\
                     To count every row as a read, pass --op none.",
                    held.summary(),
                    guess.unwrap_or_default()
                ));
            }
        }
        Ok(())
    }

    /// A column with a name such as `response` becomes the status column at its first common status
    /// code, unless it has held anything but status codes before.
    pub(super) fn find_status<'f>(columns: &mut Columns, value: impl Fields<'f>) {
        let Columns { status, maybe_statuses, .. } = columns;
        maybe_statuses.retain(|&at| {
            status.is_none()
                && value(at).is_none_or(|it| it.is_empty() || http::status(it).is_some())
        });
        let is_status = |&at: &usize| value(at).is_some_and(http::is_common_status);
        *status = status.or(maybe_statuses.iter().copied().find(is_status));
    }

    pub(super) fn find_outcome<'f>(
        &mut self,
        columns: &mut Columns,
        names: Names<'_>,
        value: impl Fields<'f>,
        options: &Options,
        sink: &mut dyn Sink,
    ) -> ReadResult {
        if columns.outcome.is_some() || options.outcome.is_some() {
            return Ok(());
        }
        self.searched += 1;
        // In a W3C log, a field whose name starts with "cs" is what the client sent.
        let is_free =
            |&at: &usize| !columns.keys.contains(&at) && !names.names[at].starts_with(b"cs");
        let is_outcome = |&at: &usize| match value(at).unwrap_or_default() {
            b"" | b"-" => false,
            // In a column with a name, this word may be about anything.
            b"DYNAMIC" => names.names[at].is_empty(),
            word if self.searched <= SEARCHED_RECORDS => outcomes::is_plain(word),
            word => outcomes::is_plain(word) && outcomes::outcome(word) != Outcome::Expired,
        };
        let found = self.maybe_outcomes.iter().copied().filter(is_free).find(is_outcome);
        if self.searched >= SEARCHED_RECORDS {
            let tells_nothing = |it: &[u8]| {
                matches!(it, b"" | b"-")
                    || matches!(outcomes::outcome(it), Outcome::Blank | Outcome::Bypassed)
            };
            self.maybe_outcomes.retain(|&at| value(at).is_some_and(tells_nothing));
        }
        let Some(at) = found else { return Ok(()) };
        (columns.outcome, self.told) = (Some(at), Some([0; 2]));
        // Squid logs the outcome and the status in one field.
        match value(at).and_then(http::status) {
            Some(_) if options.status.is_none() => columns.status = columns.status.or(Some(at)),
            None if columns.status == Some(at) => columns.status = None,
            _ => {}
        }
        self.mark_those_before(Outcome::Blank, sink)
    }

    pub(super) fn count(&mut self, outcome: Outcome) {
        if let Some([hits, misses]) = &mut self.told {
            *hits += usize::from(outcome == Outcome::Hit);
            *misses += usize::from(matches!(outcome, Outcome::Miss | Outcome::Expired));
        }
    }

    /// Fails if a detected outcome column has almost no hits or misses. One stray word, such as a
    /// user's search for "miss", must not decide which requests are left out.
    pub(super) fn ensure_no_stray(
        &self,
        columns: &Columns,
        names: Names<'_>,
        sink: &dyn Sink,
    ) -> ReadResult {
        match (self.told, columns.outcome) {
            (Some([0, told] | [told, 0]), Some(at))
                if 100 * told.max(1) < sink.len() - self.first_event =>
            {
                Err(Rejection::fatal(format!(
                    "column {column} seems to say whether the cache hit, but under 1% of its values mean a hit or a miss. \
                     If it does say that, pass --outcome {column}; if not, pass --outcome none",
                    column = names.typed(at)
                )))
            }
            _ => Ok(()),
        }
    }

    /// Sets the outcome of the records that were read before the outcome column first appeared.
    pub(super) fn mark_those_before(&self, outcome: Outcome, sink: &mut dyn Sink) -> ReadResult {
        sink.record_unknown(self.first_event, outcome)
    }
}
