//! The model of `Policy::Sieve`: the SIEVE eviction algorithm (Zhang and others, NSDI 2024).

use std::collections::BTreeSet;

use super::plain::exact::{Eviction, Queue};
use super::plain::model::plain;
use super::plain::rules::broken_rule;
use crate::models::model::Model;

pub(super) const SIEVE: Model = plain::<Hand>(|finding, _| broken_rule(finding, || ORDER));

const ORDER: &str = "An entry keeps its value until SIEVE evicts it. A hit, or a put of a cached key, sets the \
    entry's visited bit. The hand moves from old to new entries, wrapping around, clears set bits, and evicts \
    the first entry whose bit is clear. If the hand's entry is removed, the hand moves to the next newer \
    entry.";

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
