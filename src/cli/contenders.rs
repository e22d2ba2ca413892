//! Replays the other caches whose hit ratios `grimoire replay` shows beside LRU's.

use grimoire_common::threads::{on_all_cores, on_threads};

use crate::caches::Entry;
use crate::replay::{Outcome, Replays};
use crate::report::curve::better_policy;
use crate::results::{Point, Served};

/// The most events, over all capacities, to replay on a cache that the user did not ask for: for a
/// single-threaded cache, and for a thread-safe cache.
const EVENTS_UNASKED: (usize, usize) = (20_000_000, 2_000_000);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Asked {
    ByName,
    ForHeadroom,
    No,
}

pub(super) struct Contenders<'a, 'b> {
    pub points: &'a mut [Point],
    /// The caches that were skipped at some capacities, because the log is too long.
    pub untried: Vec<&'b str>,
    /// Any other reasons why a figure is missing.
    pub remarks: Vec<String>,
}

impl<'b> Contenders<'_, 'b> {
    pub fn add(&mut self, replays: Replays<'_>, entry: &'b Entry, asked: Asked) -> Outcome<()> {
        let (name, points) = (entry.name(), &*self.points);
        let suits = |&at: &usize| match asked {
            Asked::ByName => entry.takes(points[at].in_bytes),
            _ => entry.is_usual(points[at].in_bytes, false),
        };
        let mut places = Vec::from_iter((0..points.len()).filter(suits));
        // A thread-safe cache takes far longer to replay, so it is skipped once another cache has beaten
        // LRU.
        let most = match entry.is_shared() {
            true if better_policy(points).is_some() => 0,
            true => EVENTS_UNASKED.1,
            false => EVENTS_UNASKED.0,
        } / replays.traffic.events();
        if asked == Asked::No && most < places.len() {
            self.untried.push(name);
            places = Vec::from_iter((1..=most).map(|it| places[it * places.len() / (most + 1)]));
        } else if asked == Asked::ByName && places.len() < points.len() {
            self.remarks.push(format!("{name} has no figure for a capacity in bytes, because it takes only a capacity in entries."));
        }
        let trace = &replays.traffic.trace;
        let room = |point: &Point| point.capacity.saturating_sub(trace.reserved(point.in_bytes));
        let replay = |&at: &usize| {
            let Point { in_bytes, requests, .. } = points[at];
            Replays { in_bytes, requests, ..replays }.within(entry, room(&points[at]))
        };
        let all = match entry.is_shared() {
            true => on_threads(1, &places, replay),
            false => on_all_cores(&places, replay),
        };
        let given =
            |served: &Outcome<Option<Served>>| Some(served.as_ref().ok()?.as_ref()?.capacity);
        if places.iter().zip(&all).any(|(&at, it)| given(it) != Some(room(&points[at]))) {
            self.remarks.push(format!("{name} can hold more than its capacity. It was therefore configured with less than each capacity shown, and has no figure where no setting kept it within the capacity."));
        }
        for (at, served) in places.into_iter().zip(all) {
            self.points[at].contender_hits.extend(served?.map(|it| (name.to_owned(), it.hits[0])));
        }
        Ok(())
    }
}
