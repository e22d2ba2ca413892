//! Fills in the size of each event whose line gives no size, or the size of only part of an object.

use grimoire_common::words::{count, plural};

use crate::column::{Column, filled};
use crate::event::{Op, Outcome};
use crate::events::Events;
use crate::rejection::ReadResult;
use crate::sink::Origin;

/// In a web log, an object gets the largest size logged for its key. In other logs, a missing size is
/// the key's previous size, or else its first. A key with no size gets the median, and a note says
/// so.
pub(crate) fn apply(
    events: &mut Events,
    distinct: usize,
    lacks_size: &Column<bool>,
    origin: Origin,
) -> ReadResult<Option<String>> {
    let is_web = origin == Origin::WebServer;
    let Events { keys, ops, fills, outcomes, sizes: Some(sizes), .. } = events else {
        return Ok(None);
    };
    if lacks_size.is_all_default() && !is_web {
        return Ok(None);
    }
    let mut known: Vec<Option<u64>> = filled(distinct, None)?;
    for at in (0..keys.len()).filter(|&at| !lacks_size.get(at)) {
        let (size, known) = (Some(sizes.get(at)), &mut known[keys[at] as usize]);
        *known = if is_web { size.filter(|&size| size > 0).max(*known) } else { known.or(size) };
    }
    let mut all = filled(known.iter().flatten().count(), 0)?;
    all.iter_mut().zip(known.iter().flatten()).for_each(|(place, &size)| *place = size);
    let middle = all.len() / 2;
    if all.is_empty() {
        events.sizes = None;
        return Ok(None);
    }
    let (median, mut guessed) = (*all.select_nth_unstable(middle).1, 0_u64);

    for (at, &key) in keys.iter().enumerate() {
        let known = &mut known[key as usize];
        let may_store = fills.get(at) && !matches!(ops.get(at), Op::Delete | Op::Expire);
        if !is_web && !lacks_size.get(at) {
            *known = Some(sizes.get(at));
        } else if known.is_none() && may_store {
            (*known, guessed) = (Some(median), guessed + 1);
        }
        // A key that may not exist needs a size too, so that a replay can test whether it matters.
        let is_in_doubt = ops.get(at) == Op::Read && outcomes.get(at) == Outcome::Unknown;
        sizes.set(at..at + 1, known.unwrap_or(median * u64::from(is_in_doubt)))?;
    }
    Ok((guessed > 0).then(|| {
        let (guessed, keys, median) =
            (count(guessed), plural(distinct, "key"), plural(median, "byte"));
        format!(
            "the log gives no size for {guessed} of its {keys}; each such key is given the median size, {median}"
        )
    }))
}
