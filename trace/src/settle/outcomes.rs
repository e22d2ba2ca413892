//! What the outcomes that are neither a hit nor a miss come to.

use crate::column::Column;
use crate::event::Op;
use crate::event::Outcome::{self, Blank, Expired, Hit, Miss, Passed, Strange, Unknown};
use crate::events::Events;
use crate::omissions::Omissions;
use crate::rejection::Rejection;

/// Leaves out the requests that the cache never serves. Gives a note on words that are not known.
pub(crate) fn settle(
    events: &mut Events,
    is_kept: &mut [bool],
    omissions: &mut Omissions,
) -> Result<Option<String>, Rejection> {
    let all = events.outcomes.values();
    let those = |wanted: Outcome| all.iter().filter(|&&outcome| outcome == wanted).count();
    let [hits, passed, strange] = [Hit, Passed, Strange].map(those);
    let misses = those(Miss) + those(Expired);
    let words = omissions.strange.summary();
    if strange > 9 * (hits + misses + passed) {
        events.outcomes = Column::new(Unknown);
        return Ok(Some(format!(
            "no hit ratio is recorded, since the outcomes are not known: {words}"
        )));
    }
    for (at, is_kept) in is_kept[..all.len()].iter_mut().enumerate() {
        match events.outcomes.get(at) {
            _ if events.ops.get(at) != Op::Read => {}
            Passed => *is_kept = false,
            // A log that has a word for a miss is silent only on what went past the cache.
            Blank if misses > 0 => {
                omissions.left_out.add("no cache status", 1);
                *is_kept = false;
            }
            Blank if hits == 0 => events.outcomes.set(at..at + 1, Unknown)?,
            Blank | Strange => events.outcomes.set(at..at + 1, Miss)?,
            Unknown | Hit | Miss | Expired => {}
        }
    }
    for (word, lines) in omissions.passed.kinds() {
        omissions.left_out.add(word, lines);
    }
    Ok((strange > 0)
        .then(|| format!("outcomes that are not known are recorded as misses: {words}")))
}
