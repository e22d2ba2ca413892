//! Counts the lines that produced no event, and refuses a log if too many were not understood.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use grimoire_common::words::plural;

use crate::tally::Tally;

#[derive(Default)]
pub(crate) struct Omissions {
    /// Blank lines, titles and headers.
    pub(crate) empty: u64,
    pub(crate) left_out: Tally,
    pub(crate) not_understood: Tally,
    /// The file and line of the first operation that was not understood.
    pub(crate) first_not_understood: Option<String>,
    /// The outcome words that mean a bypass of the cache, and those that were not recognized.
    pub(crate) bypassed: Tally,
    pub(crate) unrecognized: Tally,
    pub(crate) bad: u64,
    /// The error message of the first bad line.
    pub(crate) first_bad: Option<String>,
}

impl Omissions {
    /// Fails if the lines that are not understood exceed 1% of the events.
    pub(crate) fn ensure_few(&self, events: usize, advice: &str) -> Result<()> {
        let lines = self.not_understood.total();
        let or_skip =
            if events > 0 { "To leave those lines out, pass --skip-bad-lines." } else { "" };
        ensure!(
            100 * lines <= events as u64,
            "{}: unknown operations on {}, which is over 1% of the {} that could be read: {}.\n{advice}{or_skip}",
            self.first_not_understood.as_deref().unwrap_or_default(),
            plural(lines, "line"),
            plural(events, "event"),
            self.not_understood.summary(),
        );
        Ok(())
    }

    pub(crate) fn lines(&self) -> u64 {
        self.empty + self.left_out.total() + self.not_understood.total() + self.bad
    }

    pub(crate) fn notes(&self) -> impl Iterator<Item = String> {
        let bad = self
            .first_bad
            .as_ref()
            .map(|first| format!("skipped {}. The first: {first}", plural(self.bad, "bad line")));
        let kinds = [
            ("lines left out", &self.left_out),
            ("lines not understood, and left out", &self.not_understood),
        ];
        let kinds = kinds.into_iter().filter(|(_, tally)| tally.total() > 0);
        bad.into_iter().chain(kinds.map(|(what, tally)| format!("{what}: {}", tally.summary())))
    }

    /// The number of lines of each kind that were left out. Blank lines and headers are not included.
    pub(crate) fn into_left_out(self) -> BTreeMap<String, u64> {
        let mut all = self.left_out.into_map();
        let bad = (self.bad > 0).then(|| ("bad lines".to_owned(), self.bad));
        for (kind, lines) in self.not_understood.into_map().into_iter().chain(bad) {
            *all.entry(kind).or_default() += lines;
        }
        all
    }
}
