//! Computes the answer of `grimoire replay`: chooses the capacities, replays the caches, and collects the
//! sentences that go with the figures.

use std::sync::Arc;

use anyhow::Result;
use grimoire_common::threads::{on_all_cores, on_threads};
use grimoire_trace::{Curve, Point, Progress, Server, Trace};

use crate::caches::{Entry, Registry};
use crate::pick::question::{Question, stored};
use crate::replay::{Outcome, Replays, Traffic, VALUE_BYTES};
use crate::report::answer::Answer;
use crate::report::units::bytes;
use crate::report::{curve, sizing};
use crate::results::Point as Stored;

/// How many events may be replayed to find a setting that keeps a cache within the requested capacity.
const EFFORT: usize = 4_000_000;
/// The short table shows this many capacities below the point where more memory stops helping.
const SMALLER_ROWS: usize = 6;
/// The most events, over all capacities, to replay on a cache that the user did not ask for: for a
/// single-threaded cache, and for a thread-safe cache.
const EVENTS_UNASKED: (usize, usize) = (20_000_000, 2_000_000);

/// How much of the answer is shown. Capacities that are not shown need not be replayed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    ShortTable,
    ShortTableAndPage,
    Whole,
}

pub(super) struct ReplayJob<'a> {
    pub question: &'a Question,
    pub trace: &'a Arc<Trace>,
    /// The caches that the user wants beside LRU.
    pub named: &'a [Entry],
    pub registry: &'a Registry,
    pub headroom: bool,
    pub detail: Detail,
}

impl ReplayJob<'_> {
    pub fn answer(&self, progress: Progress<'_>) -> Result<Outcome<Answer>> {
        let Self { question, trace, headroom, .. } = *self;
        let curve = &question.curve(trace, progress)?;
        let mut answer =
            Answer { warning: question.disagreement(trace, curve)?, ..Answer::default() };
        let mut points = match question.target {
            None if question.is_open() => self.survey(curve, &mut answer)?,
            None => self.at_capacities(curve, &mut answer)?,
            Some(_) if answer.warning.is_some() => Vec::new(),
            Some(_) => self.for_the_target(curve, &mut answer)?,
        };
        if points.is_empty() {
            return Ok(Ok(answer));
        }
        let with_optimum = match headroom {
            true => points.len(),
            false => points.partition_point(|point| question.is_open() && !point.in_bytes),
        };
        curve.add_headroom(&mut points[..with_optimum])?;
        answer.points = points.iter().map(stored).collect();
        if self.detail != Detail::Whole {
            points.retain(|point| answer.rows.contains(&(point.in_bytes, point.capacity)));
        }
        answer.remarks.extend(question.caveats(trace, curve, &points));
        if let Err(broken) = self.add_other_caches(&mut answer, progress) {
            return Ok(Err(broken));
        }
        let shown = self.shown(&answer);
        if self.detail == Detail::Whole || shown.iter().any(curve::passes_the_optimum) {
            answer.remarks.extend(curve::about_the_optimum(&answer.points[..with_optimum]));
        }
        answer.remarks.extend(curve::dip(&shown));
        if answer.warning.is_none() && trace.server() == Server::None {
            answer.remarks.extend(curve.best_size_limit(&points)?.map(sizing::size_limit));
        }
        Ok(Ok(answer))
    }

    fn shown(&self, answer: &Answer) -> Vec<Stored> {
        if self.detail == Detail::Whole { answer.points.clone() } else { answer.short_table() }
    }

    /// Whether the real cache's capacity is unknown, and would let the replay be checked against the log.
    fn lacks_own_capacity(&self) -> bool {
        let Question { ignores_recorded, server_capacity, .. } = self.question;
        !ignores_recorded && server_capacity.or(self.trace.own_capacity()).is_none()
    }

    fn at_capacities(&self, curve: &Curve<'_>, answer: &mut Answer) -> Result<Vec<Point>> {
        let points = curve.at(&self.question.capacities)?;
        answer.lead.extend(curve::recorded(&Vec::from_iter(points.iter().map(stored))));
        if self.lacks_own_capacity() && answer.warning.is_none() {
            answer.lead.extend(sizing::none_matches_the_log(&points));
        }
        Ok(points)
    }

    fn for_the_target(&self, curve: &Curve<'_>, answer: &mut Answer) -> Result<Vec<Point>> {
        let (found, words) = self.question.search(self.trace, curve)?.expect("there is a target");
        answer.lead.push(words);
        let check = " To check the replay against that hit ratio, pass the real cache's size as --server-capacity.";
        let check = if self.lacks_own_capacity() { check } else { "" };
        answer.remarks.extend(curve::recorded(&[stored(&found.point)]).map(|words| words + check));
        if self.trace.server() != Server::None {
            answer.memory_bytes =
                found.point.peak_bytes.map(|it| it.saturating_add(self.trace.empty_bytes()));
        }
        Ok(Vec::from_iter(found.is_reached.then_some(found.point)))
    }

    /// The hit ratio at all sizes, when no capacity or target is given. The short table is in bytes if the
    /// log has sizes.
    fn survey(&self, curve: &Curve<'_>, answer: &mut Answer) -> Result<Vec<Point>> {
        let in_bytes = curve.whole_in_bytes()?;
        let (mut points, other) = match self.detail {
            _ if in_bytes.is_empty() => (curve.whole()?, Vec::new()),
            Detail::ShortTable => (in_bytes, Vec::new()),
            _ => (in_bytes, curve.whole()?),
        };
        let (knee, ceiling) = (curve.knee(&points)?, *points.last().expect("a curve has points"));
        let last = match curve.largest_warm(ceiling.in_bytes)?.filter(|_| knee.is_none()) {
            Some(largest) => curve.at(&[ceiling.in_its_unit(largest)])?[0],
            None => ceiling,
        };
        if answer.warning.is_none() {
            let check =
                sizing::size_that_matches_the_log(&points).filter(|_| self.lacks_own_capacity());
            let recorded = curve::recorded(&[stored(&ceiling)]);
            answer.lead.extend(recorded.map(|words| words + &check.unwrap_or_default()));
            answer.lead.extend(sizing::outlook(knee.as_ref(), &last));
        }
        let mark = knee.filter(|_| answer.warning.is_none()).unwrap_or(last);
        let smaller =
            points.iter().filter(|it| it.capacity < mark.capacity).rev().take(SMALLER_ROWS);
        answer.rows = smaller.chain([&mark, &last]).map(|it| (it.in_bytes, it.capacity)).collect();
        if self.detail != Detail::Whole {
            points.extend([mark, last]);
            points.sort_by_key(|point| point.capacity);
            points.dedup();
        }
        points.retain(|it| {
            self.detail != Detail::ShortTable || answer.rows.contains(&(it.in_bytes, it.capacity))
        });
        Ok([other, points].concat())
    }

    fn add_other_caches(&self, answer: &mut Answer, progress: Progress<'_>) -> Outcome<()> {
        let Self { question, trace, named, registry, headroom, .. } = *self;
        // Someone who is sizing a server cannot choose its policy.
        let wants_others = headroom || (question.is_open() && !trace.is_of_a_cache_server());
        let wants_memory = question.target.is_some() && trace.server() == Server::None;
        if !trace.is_plain_lru() || !(wants_others || wants_memory || !named.is_empty()) {
            let remark = "The caches of --impl were not replayed, because a plain cache cannot replay a log that has powers or charges.";
            answer.remarks.extend((!named.is_empty()).then(|| remark.to_owned()));
            return Ok(());
        }
        // Treat sizes as the LRU curve does, so that the columns can be compared.
        let needs_every_byte = trace.needs_every_byte();
        let traffic =
            &Arc::new(Traffic { needs_every_byte, ..Traffic::new(trace, question.max_size) });
        let first = &answer.points[0];
        let (in_bytes, requests) = (first.in_bytes, first.requests);
        let replays = Replays { traffic, in_bytes, requests, plays: 1, effort: EFFORT, progress };
        if wants_memory {
            let name = if in_bytes { "WeightedCache" } else { "Cache" };
            let served = replays.at(registry.find(name).expect("it is ours"), first.capacity)?;
            let (unknown, what) = match first.bytes {
                Some(_) => (0, "including its keys and values"),
                None => (
                    served.most_held * VALUE_BYTES,
                    "not counting the values, whose sizes the log does not give",
                ),
            };
            let memory = served.memory_bytes.unwrap_or(0).saturating_sub(unknown);
            answer.lead.push(format!(
                "At that capacity, our LRU cache `{name}` uses up to {} of memory, {what}.",
                bytes(memory as f64)
            ));
            answer.memory_bytes = Some(memory);
        }
        let (points, mut untried, mut remarks) = (&mut answer.points, Vec::new(), Vec::new());
        for entry in named {
            let places =
                Vec::from_iter((0..points.len()).filter(|&at| entry.takes(points[at].in_bytes)));
            if places.len() < points.len() {
                remarks.push(format!("{} cannot take a capacity in bytes.", entry.name()));
            }
            remarks.extend(add_hits(points, &places, replays, entry)?);
        }
        let is_other =
            |it: &&Entry| !it.is_lru() && named.iter().all(|own| own.name() != it.name());
        for entry in registry.listed().filter(is_other).filter(|_| wants_others) {
            let suits = |&at: &usize| entry.is_usual(points[at].in_bytes, false);
            let mut places = Vec::from_iter((0..points.len()).filter(suits));
            // A thread-safe cache takes far longer to replay, so it is skipped once another cache has beaten LRU.
            let most = match entry.is_shared() {
                true if curve::better_policy(points).is_some() => 0,
                true => EVENTS_UNASKED.1,
                false => EVENTS_UNASKED.0,
            } / traffic.events();
            if !headroom && most < places.len() {
                untried.push(entry.name());
                places = (1..=most).map(|it| places[it * places.len() / (most + 1)]).collect();
            }
            remarks.extend(add_hits(points, &places, replays, entry)?);
        }
        // Mention a better policy only at a capacity that the table shows.
        let shown = self.shown(answer);
        answer.remarks.extend(wants_others.then(|| curve::headroom(&shown, &untried)));
        answer.remarks.extend(remarks);
        Ok(())
    }
}

/// Adds a cache's hits to the points at `places`. Returns a remark if its capacity had to be lowered.
fn add_hits(
    points: &mut [Stored],
    places: &[usize],
    replays: Replays<'_>,
    entry: &Entry,
) -> Outcome<Option<String>> {
    let (name, trace) = (entry.name(), &replays.traffic.trace);
    let room = |point: &Stored| point.capacity.saturating_sub(trace.reserved(point.in_bytes));
    let replay = |&at: &usize| {
        let Stored { in_bytes, requests, .. } = points[at];
        Replays { in_bytes, requests, ..replays }.within(entry, room(&points[at]))
    };
    let all = if entry.is_shared() {
        on_threads(1, places, replay)
    } else {
        on_all_cores(places, replay)
    };
    let mut was_lowered = false;
    for (&at, served) in places.iter().zip(all) {
        let served = served?;
        was_lowered |= served.as_ref().is_none_or(|it| it.capacity != room(&points[at]));
        points[at].contender_hits.extend(served.map(|it| (name.to_owned(), it.hits[0])));
    }
    Ok(was_lowered.then(|| format!("{name} can hold more than its capacity. It was therefore configured with less than the capacities shown, and has no figure where no setting kept it within the capacity.")))
}
