//! The time to live that applies to each event.

use grimoire_common::words::plural;

use crate::column::{Column, filled};
use crate::event::{FOREVER, Op, Renewal};
use crate::events::{Clock, Events, UNSTATED};
use crate::options::{Options, is_none};
use crate::rejection::Taken;

/// A write has the one that its line states. A fill has the last that was stated for its key. Where
/// there is none, that of the options serves.
pub(crate) fn settle(events: &mut Events, distinct: usize, options: &Options) -> Taken {
    let Some(Clock { ttls, renewals, .. }) = &mut events.clock else { return Ok(()) };
    let usual = options.ttl.map_or(FOREVER, |ttl| ttl.as_micros().try_into().unwrap_or(FOREVER));
    let stated = std::mem::replace(ttls, Column::new(usual));
    if stated.is_all_usual() {
        return Ok(());
    }
    let mut latest = filled(distinct, FOREVER)?;
    for (at, &key) in events.keys.iter().enumerate() {
        let own = Some(stated.get(at)).filter(|&ttl| ttl != UNSTATED && !options.ignore_ttl);
        let (op, latest) = (events.ops.get(at), &mut latest[key as usize]);
        *latest = own.unwrap_or(*latest);
        let for_a_fill = Some(*latest).filter(|&ttl| op == Op::Read && ttl != FOREVER);
        ttls.set(at..at + 1, own.or(for_a_fill).unwrap_or(usual))?;
        if op == Op::Expire && own.is_none() {
            renewals.set(at..at + 1, Renewal::Never)?;
        }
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
        (_, true) => Some(format!("{given}, ignored as asked")),
        (_, false) => {
            Some(format!("{given}, and entries expire by them; --ignore-ttl replays without"))
        }
    }
}
