//! Works out which TTL applies to each event.

use grimoire_common::words::plural;

use crate::column::{Column, filled};
use crate::event::{FOREVER, Op, Renewal};
use crate::events::{Clock, Events, UNSTATED};
use crate::options::{Options, is_none};
use crate::rejection::{ReadResult, Rejection};

/// A write gets the TTL that its line states. A read that inserts its key gets the last TTL stated
/// for that key. `--ttl` is the fallback for both. `given` is the number of events that state a TTL.
pub(crate) fn apply(
    events: &mut Events,
    distinct: usize,
    given: u64,
    is_table: bool,
    options: &Options,
) -> ReadResult {
    let Some(Clock { ttls, renewals, .. }) = &mut events.clock else { return Ok(()) };
    let default_ttl =
        options.ttl.map_or(FOREVER, |ttl| ttl.as_micros().try_into().unwrap_or(FOREVER));
    let stated = std::mem::replace(ttls, Column::new(default_ttl));
    if stated.is_all_default() {
        return Ok(());
    }
    let own = |at| Some(stated.get(at)).filter(|&ttl| ttl != UNSTATED && !options.ignore_ttl);
    let (mut latest, mut uses_default) = (filled(distinct, FOREVER)?, false);
    // A key that was cached before the log began gets the first TTL that the log states for it.
    if !events.outcomes.is_all_default() {
        for (at, &key) in events.keys.iter().enumerate().rev() {
            latest[key as usize] = own(at).unwrap_or(latest[key as usize]);
        }
    }
    for (at, &key) in events.keys.iter().enumerate() {
        let (op, latest) = (events.ops.get(at), &mut latest[key as usize]);
        *latest = own(at).unwrap_or(*latest);
        let ttl = if op == Op::Read { Some(*latest).filter(|&it| it != FOREVER) } else { own(at) };
        uses_default |= ttl.is_none() && op != Op::Delete && events.fills.get(at);
        ttls.set(at..at + 1, ttl.unwrap_or(default_ttl))?;
        // `--ttl` also replaces the TTL of an `EXPIRE`. An event that removes the TTL then does nothing.
        if op == Op::Expire && ttl.is_none() && stated.get(at) >= UNSTATED {
            renewals.set(at..at + 1, Renewal::Never)?;
        }
    }
    let fills_blanks = uses_default && options.ttl_column.is_some();
    if given > 0 && options.ttl.is_some() && !options.ignore_ttl && !fills_blanks {
        let or_else = "To apply --ttl only to the rows that have no TTL, name the TTL column with --ttl-column";
        return Err(Rejection::fatal(format!(
            "the log gives {}, which --ttl would not change. To replace the log's TTLs, add --ignore-ttl{}",
            plural(given, "TTL"),
            if uses_default && is_table { format!(". {or_else}") } else { String::new() }
        )));
    }
    Ok(())
}

/// A note for the user on whether entries expire. `stated` is the number of events that state a TTL.
pub(crate) fn note(stated: u64, options: &Options) -> Option<String> {
    let given = format!("the trace gives {}", plural(stated, "TTL"));
    let has_times = options.time.as_deref().is_some_and(|column| !is_none(column));
    match (stated, options.ignore_ttl) {
        (0, _) if has_times && options.ttl.is_none() => {
            Some("nothing expires, since there is no --ttl".to_owned())
        }
        (0, _) => None,
        (_, true) if options.ttl.is_some() => Some(format!(
            "{given}, which --ignore-ttl discards. Every entry gets the TTL of --ttl, even an entry that had no TTL"
        )),
        (_, true) => Some(format!("{given}, which --ignore-ttl discards")),
        (_, false) => Some(format!(
            "{given}, and the replay expires entries accordingly; to turn expiry off, pass --ignore-ttl"
        )),
    }
}
