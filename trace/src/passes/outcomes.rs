//! Resolves the logged outcomes that are neither a hit nor a miss: bypasses, blanks and unknown words.

use crate::column::Column;
use crate::event::Op;
use crate::event::Outcome::{self, Blank, Bypassed, Expired, Hit, Miss, Unknown, Unrecognized};
use crate::events::Events;
use crate::omissions::Omissions;
use crate::rejection::ReadResult;

/// Drops the requests that skipped the cache. Returns a note if some outcome words are not recognized.
pub(crate) fn apply(
    events: &mut Events,
    is_kept: &mut [bool],
    omissions: &mut Omissions,
) -> ReadResult<Option<String>> {
    let all = events.outcomes.values();
    let those = |wanted: Outcome| all.iter().filter(|&&outcome| outcome == wanted).count();
    let [hits, bypassed, unrecognized] = [Hit, Bypassed, Unrecognized].map(those);
    let misses = those(Miss) + those(Expired);
    let words = omissions.unrecognized.summary();
    if unrecognized > 9 * (hits + misses + bypassed) {
        events.outcomes = Column::new(Unknown);
        return Ok(Some(format!(
            "the log's own hit ratio is unknown, because these outcome words are not recognized: {words}"
        )));
    }
    for (at, is_kept) in is_kept[..all.len()].iter_mut().enumerate() {
        match events.outcomes.get(at) {
            _ if events.ops.get(at) != Op::Read => {}
            Bypassed => *is_kept = false,
            // If the log marks its misses, a blank means that the request skipped the cache.
            Blank if misses > 0 => {
                omissions.left_out.add("no cache status", 1);
                *is_kept = false;
            }
            Blank if hits == 0 => events.outcomes.set(at..at + 1, Unknown)?,
            Blank | Unrecognized => events.outcomes.set(at..at + 1, Miss)?,
            Unknown | Hit | Miss | Expired => {}
        }
    }
    for (word, lines) in omissions.bypassed.kinds() {
        omissions.left_out.add(word, lines);
    }
    Ok((unrecognized > 0)
        .then(|| format!("these outcome words are not recognized, and count as misses: {words}")))
}
