//! The size of an entry where its line gives none, or only a part of it.

use grimoire_common::words::{count, plural};

use crate::column::{Column, filled};
use crate::event::{Op, Outcome};
use crate::events::Events;
use crate::rejection::Rejection;
use crate::sink::Origin;

/// A web server's object has the largest size that its key ever has. Elsewhere a missing size is the
/// key's latest, or its first. A key with none has the median, and the note says how many did.
pub(crate) fn settle(
    events: &mut Events,
    distinct: usize,
    lacks_size: &Column<bool>,
    origin: Origin,
) -> Result<Option<String>, Rejection> {
    let is_web = origin == Origin::WebServer;
    let Events { keys, ops, fills, outcomes, sizes: Some(sizes), .. } = events else {
        return Ok(None);
    };
    if lacks_size.is_all_usual() && !is_web {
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
        // A key that may or may not exist needs a size, to find out whether that matters.
        let is_in_doubt = ops.get(at) == Op::Read && outcomes.get(at) == Outcome::Unknown;
        sizes.set(at..at + 1, known.unwrap_or(median * u64::from(is_in_doubt)))?;
    }
    Ok((guessed > 0).then(|| {
        let (guessed, keys, median) =
            (count(guessed), plural(distinct, "key"), plural(median, "byte"));
        format!(
            "the log gives no size for {guessed} of its {keys}; each counts as the median, {median}"
        )
    }))
}
