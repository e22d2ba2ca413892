//! Counts lines by kind, in bounded memory.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use grimoire_common::words::count;

/// The most kinds that are counted separately, and the most that a summary names.
const COUNTED_KINDS: usize = 1000;
const NAMED_KINDS: usize = 8;
pub(crate) const MAX_KIND_CHARS: usize = 60;
const OTHERS: &str = "others";

#[derive(Default)]
pub(crate) struct Tally(BTreeMap<String, u64>);

impl Tally {
    pub(crate) fn add(&mut self, kind: &str, lines: u64) {
        let kind =
            &kind[..kind.char_indices().nth(MAX_KIND_CHARS).map_or(kind.len(), |(at, _)| at)];
        if let Some(known) = self.0.get_mut(kind) {
            *known += lines;
        } else {
            let kind = if self.0.len() < COUNTED_KINDS { kind } else { OTHERS };
            *self.0.entry(kind.to_owned()).or_default() += lines;
        }
    }

    pub(crate) fn total(&self) -> u64 {
        self.0.values().sum()
    }

    /// Each kind with its count, the commonest first.
    pub(crate) fn kinds(&self) -> Vec<(&str, u64)> {
        let mut kinds = Vec::from_iter(self.0.iter().map(|(kind, &lines)| (&**kind, lines)));
        kinds.sort_by_key(|&(kind, lines)| (kind == OTHERS, Reverse(lines)));
        kinds
    }

    /// Lists the commonest kinds with their counts, and sums the rest as "others".
    pub(crate) fn summary(&self) -> String {
        let mut kinds = self.kinds();
        if kinds.len() > NAMED_KINDS {
            let others = kinds.drain(NAMED_KINDS..).map(|(_, lines)| lines).sum();
            kinds.push((OTHERS, others));
        }
        let named = kinds.iter().map(|(kind, lines)| format!("{kind} ({})", count(*lines)));
        Vec::from_iter(named).join(", ")
    }

    pub(crate) fn into_map(self) -> BTreeMap<String, u64> {
        self.0
    }
}
