//! Which misses store their key, in the log of a key-value server.
//!
//! Such a server stores nothing by itself. Where it missed, the log shows what its client did next.
//! Where it hit and the replayed cache misses, the client would have fetched the value and stored it.

use crate::column::filled;
use crate::event::{Op, Outcome};
use crate::events::Events;
use crate::rejection::Taken;

pub(crate) fn settle(events: &mut Events, distinct: usize) -> Taken {
    // A miss whose key is next seen in a hit was filled by a write that the log does not show.
    let mut hits_next = filled(distinct, false)?;
    for at in (0..events.len()).rev() {
        let (is_read, key) = (events.ops.get(at) == Op::Read, events.keys[at] as usize);
        let is_hit = is_read && events.outcomes.get(at) == Outcome::Hit;
        let is_filled = std::mem::replace(&mut hits_next[key], is_hit);
        events.fills.set(at..at + 1, !is_read || is_hit || is_filled)?;
    }
    Ok(())
}
