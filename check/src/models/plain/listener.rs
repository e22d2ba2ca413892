//! Tracks which removed entries the cache must, or may, still report to its eviction listener.

use std::collections::HashMap;

use crate::api::hashers::LabHasher;

/// A key and a value. Several entries may have had the same.
type Departure = (u64, u64);

#[derive(Default)]
pub(super) struct Listener {
    pending: HashMap<Departure, Pending, LabHasher>,
    /// The departures that have become required since `first_unheard` was last called.
    newly_required: Vec<Departure>,
}

/// How many more reports of a departure are required, and how many more are allowed besides.
#[derive(Default)]
struct Pending {
    required: u32,
    optional: u32,
}

/// What explains a departure that the listener reported.
pub(super) enum Cause {
    Required,
    /// An entry that was replaced, removed or declined. It could also be a later entry with the same value.
    Optional,
    /// No entry that is known to have left.
    None {
        was_heard_before: bool,
    },
}

impl Listener {
    /// Notes that an entry has left.
    pub(super) fn expect(&mut self, departure: Departure, is_required: bool) {
        let pending = self.pending.entry(departure).or_default();
        *if is_required { &mut pending.required } else { &mut pending.optional } += 1;
        self.newly_required.extend(is_required.then_some(departure));
    }

    pub(super) fn hear(&mut self, departure: Departure) -> Cause {
        let was_heard_before = self.pending.contains_key(&departure);
        match self.pending.entry(departure).or_default() {
            Pending { required: required @ 1.., .. } => {
                *required -= 1;
                Cause::Required
            }
            Pending { optional: optional @ 1.., .. } => {
                *optional -= 1;
                Cause::Optional
            }
            _ => Cause::None { was_heard_before },
        }
    }

    /// Call this once the listener has reported all that it was told.
    pub(super) fn first_unheard(&mut self) -> Option<Departure> {
        self.newly_required.drain(..).find(|departure| self.pending[departure].required > 0)
    }
}
