//! The time to live that applies to each event.

use grimoire_common::words::plural;

use crate::column::{Column, filled};
use crate::event::{FOREVER, Op, Renewal};
use crate::events::{Clock, Events, UNSTATED};
use crate::options::{Options, is_none};
use crate::rejection::{Rejection, Taken};

/// A write has the one that its line states. A read that stores its key has the last that was stated
/// for it. Where there is none, that of the options serves.
pub(crate) fn settle(
    events: &mut Events,
    distinct: usize,
    given: u64,
    is_table: bool,
    options: &Options,
) -> Taken {
    let Some(Clock { ttls, renewals, .. }) = &mut events.clock else { return Ok(()) };
    let usual = options.ttl.map_or(FOREVER, |ttl| ttl.as_micros().try_into().unwrap_or(FOREVER));
    let stated = std::mem::replace(ttls, Column::new(usual));
    if stated.is_all_usual() {
        return Ok(());
    }
    let own = |at| Some(stated.get(at)).filter(|&ttl| ttl != UNSTATED && !options.ignore_ttl);
    let (mut latest, mut takes_usual) = (filled(distinct, FOREVER)?, false);
    // Until then, a key that the real cache held before the log began has the first.
    if !events.outcomes.is_all_usual() {
        for (at, &key) in events.keys.iter().enumerate().rev() {
            latest[key as usize] = own(at).unwrap_or(latest[key as usize]);
        }
    }
    for (at, &key) in events.keys.iter().enumerate() {
        let (op, latest) = (events.ops.get(at), &mut latest[key as usize]);
        *latest = own(at).unwrap_or(*latest);
        let ttl = if op == Op::Read { Some(*latest).filter(|&it| it != FOREVER) } else { own(at) };
        takes_usual |= ttl.is_none() && op != Op::Delete && events.fills.get(at);
        ttls.set(at..at + 1, ttl.unwrap_or(usual))?;
        // A new time to live takes that of the options too, unless it is endless.
        if op == Op::Expire && ttl.is_none() && stated.get(at) >= UNSTATED {
            renewals.set(at..at + 1, Renewal::Never)?;
        }
    }
    let fills_blanks = takes_usual && options.ttl_column.is_some();
    if given > 0 && options.ttl.is_some() && !options.ignore_ttl && !fills_blanks {
        let or_else =
            "In a table, --ttl serves the rows that have none if --ttl-column names the column";
        return Err(Rejection::fatal(format!(
            "the log gives {}, which --ttl would not change. To replace them, add --ignore-ttl{}",
            plural(given, "TTL"),
            if takes_usual && is_table { format!(". {or_else}") } else { String::new() }
        )));
    }
    Ok(())
}

/// For a trace in which this many events state a time to live.
pub(crate) fn note(stated: u64, options: &Options) -> Option<String> {
    let given = format!("the trace gives {}", plural(stated, "TTL"));
    let has_times = options.time.as_deref().is_some_and(|column| !is_none(column));
    match (stated, options.ignore_ttl) {
        (0, _) if has_times && options.ttl.is_none() => {
            Some("nothing expires, since there is no --ttl".to_owned())
        }
        (0, _) => None,
        (_, true) if options.ttl.is_some() => Some(format!(
            "{given}, ignored as asked. Every entry has that of --ttl, even one that had none"
        )),
        (_, true) => Some(format!("{given}, ignored as asked")),
        (_, false) => {
            Some(format!("{given}, and entries expire by them; --ignore-ttl replays without"))
        }
    }
}
