//! SIEVE (Zhang and others, NSDI 2024).

use std::collections::BTreeSet;

use super::plain::exact::{Eviction, Exact, Queue};
use super::plain::model::{common_rule, plain};
use crate::model::{Model, Rule};

pub(super) const SIEVE: Model =
    plain(|| Box::<Exact<Hand>>::default(), |it| common_rule(it).unwrap_or(RULE));

const RULE: Rule = Rule {
    words: "An entry keeps its value until the hand evicts it. A hit, or a put of a held key, \
            sets the entry's bit. The hand moves from old to new, clears bits, wraps around, and \
            evicts the first entry without one. If its entry is removed, it moves to the next newer.",
    advice: Some("If it is no exact SIEVE by design, declare Policy::Any."),
};

#[derive(Clone, Default)]
struct Hand {
    /// `None` once it has passed the newest entry: it then goes on from the oldest.
    place: Option<u64>,
    /// The places of the entries whose bit is set.
    visited: BTreeSet<u64>,
}

fn next_newer(place: u64, queue: &Queue) -> Option<u64> {
    queue.range(place + 1..).next().map(|(&newer, _)| newer)
}

impl Eviction for Hand {
    const LISTS_IN_ORDER: bool = false;

    fn on_use(&mut self, place: u64) -> bool {
        self.visited.insert(place);
        false
    }

    fn on_leaving(&mut self, place: u64, queue: &Queue) {
        self.visited.remove(&place);
        if self.place == Some(place) {
            self.place = next_newer(place, queue);
        }
    }

    fn next_in_line(&self, queue: &Queue) -> Option<u64> {
        self.place.or(queue.keys().next().copied())
    }

    fn choose(&mut self, queue: &Queue) -> Option<u64> {
        loop {
            let place = self.next_in_line(queue)?;
            if !self.visited.remove(&place) {
                return Some(*self.place.insert(place));
            }
            self.place = next_newer(place, queue);
        }
    }

    fn marks(&self, place: u64) -> u64 {
        2 * u64::from(self.place == Some(place)) + u64::from(self.visited.contains(&place))
    }
}
