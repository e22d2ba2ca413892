//! A log for `pick`: what is read of it, its curve, and the capacities to race at.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use grimoire_common::words::{count, plural};
use grimoire_trace::{Capacity, Curve, Options, Point, Progress, Sizing, Trace};

use crate::files::{file_name, label, label_all, read_log};
use crate::replay::VALUE_BYTES;
use crate::report::sizing;
use crate::results::{self, Described, Log};

pub(super) const MAX_CAPACITIES: usize = 64;
/// How many events are timed at up to four capacities, and in a quick run.
const TIMED_EVENTS: (usize, usize) = (600_000, 60_000);
/// Unasked, the verdict is for the capacity at which LRU gets this share of the most hits that it can.
const TELLING_SHARE: f64 = 0.95;

/// What `replay` and `pick` are asked of a log.
#[derive(Clone, Default, PartialEq)]
pub struct Question {
    pub capacities: Vec<Capacity>,
    /// Hits in a million requests.
    pub target: Option<u64>,
    /// Whether the target is to be reached with a budget in bytes.
    pub in_bytes: bool,
    pub max_size: Option<u64>,
    pub warm_up: usize,
}

impl Question {
    pub fn is_open(&self) -> bool {
        self.target.is_none() && self.capacities.is_empty()
    }

    pub fn curve<'a>(&self, trace: &'a Trace, progress: Progress<'a>) -> Result<Curve<'a>> {
        let curve = Curve::new(trace, self.warm_up, progress)?;
        self.max_size.into_iter().try_fold(curve, Curve::with_max_size)
    }

    /// The search for the target, if there is one, and its outcome in words.
    pub fn search(&self, curve: &Curve<'_>) -> Result<Option<(Sizing, String)>> {
        let Some(target) = self.target else { return Ok(None) };
        let found =
            if self.in_bytes { curve.reaching_in_bytes(target) } else { curve.reaching(target) }?;
        let shortfall = if found.is_reached { None } else { curve.shortfall(&[found.point])? };
        let words = match shortfall {
            Some(shortfall) => sizing::not_from_this_log(target as f64 / 1e4, &shortfall),
            None => sizing::answer(target as f64 / 1e4, &found),
        };
        Ok(Some((found, words)))
    }

    /// What to know before trusting these points, beside the trace's own notes.
    pub fn caveats(
        &self,
        trace: &Trace,
        curve: &Curve<'_>,
        points: &[Point],
    ) -> Result<Vec<String>> {
        let is_about_bytes = self.target.is_some() || points.iter().any(|point| point.in_bytes);
        let of_sizes = trace.note_on_sizes().filter(|_| is_about_bytes).map(str::to_owned);
        Ok(curve
            .shortfall(points)?
            .as_ref()
            .map(sizing::shortfall)
            .into_iter()
            .chain(of_sizes)
            .collect())
    }

    fn has_budget(&self) -> Result<bool> {
        let budgets = self.capacities.iter().filter(|it| matches!(it, Capacity::Bytes(_))).count();
        ensure!(
            budgets == 0 || budgets == self.capacities.len(),
            "the capacities must be of one kind, entries or bytes, since each kind has its own candidates"
        );
        Ok(self.in_bytes || budgets > 0)
    }
}

pub struct Recording {
    /// All that was read.
    pub trace: Arc<Trace>,
    pub timed: Arc<Trace>,
    pub described: Described,
    /// What was read, in lines for the user.
    pub account: String,
    caveats: Vec<String>,
    pub question: Question,
    pub in_bytes: bool,
    pub curve: Vec<Point>,
    /// At each capacity to race at, rising. There is none for a target that cannot be reached.
    pub points: Vec<Point>,
}

impl Recording {
    pub fn open(
        paths: &[PathBuf],
        mut options: Options,
        question: Question,
        quick: bool,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let (given, in_bytes) = (question.capacities.len(), question.has_budget()?);
        ensure!(given <= MAX_CAPACITIES, "more than the limit of {MAX_CAPACITIES} capacities");
        // All of it, with the names of its keys.
        options.enough = Some(usize::MAX);
        let trace = read_log(paths, &options, progress)?;
        ensure!(
            !in_bytes || trace.is_plain_lru(),
            "no published cache takes both weights and priorities, so there is no race; `replay` gives the hits of WeightedCache"
        );
        let timed = if quick { TIMED_EVENTS.1 } else { TIMED_EVENTS.0 };
        let timed = trace.typical_part(timed * 4 / given.max(4), question.warm_up)?;

        let (mut account, mut about) =
            (trace.account(&label_all(paths, label)), format!("A trace: {trace}."));
        if timed.events().len() < trace.events().len() {
            let (requests, keys) =
                (plural(timed.requests(), "request"), plural(timed.distinct(), "distinct key"));
            let extent = format!("Stretches from all over it are timed: {requests}, with {keys}.");
            (about, account) = (format!("{about} {extent}"), format!("{account}\n{extent}"));
        }

        let answers = question.curve(&trace, progress)?.by_key_alone();
        let curve = if in_bytes { answers.whole_in_bytes() } else { answers.whole() }?;
        let mut points = match question.search(&answers)? {
            Some((Sizing { is_reached: true, point, .. }, _)) => vec![point],
            Some((_, why_not)) => {
                account = format!("{account}\n{why_not}");
                Vec::new()
            }
            None if question.is_open() => vec![telling_point(&answers, &curve)?],
            None => answers.at(&question.capacities)?,
        };
        points.sort_by_key(|point| point.capacity);
        points.dedup();

        let mut caveats = question.caveats(&trace, &answers, &points)?;
        let size_limit = answers.best_size_limit(&points[points.len().saturating_sub(1)..])?;
        let size_limit = size_limit.map(sizing::size_limit);
        caveats.extend(
            size_limit.map(|it| format!("another way to more hits, measured on LRU. {it}")),
        );
        if !trace.has_sizes() && trace.is_plain_lru() {
            caveats.push(format!(
                "the log has no sizes, so a value counts as {} bytes",
                count(VALUE_BYTES)
            ));
        } else if in_bytes && trace.needs_every_byte() && answers.do_sizes_change() {
            caveats.push("some keys change their size. A module is asked by key alone, so a request hits whatever size is held; `replay` counts a larger one as a miss".to_owned());
        }
        let described = Described::new(&label_all(paths, file_name), &about);
        let (trace, timed) = (Arc::new(trace), Arc::new(timed));
        Ok(Self { trace, timed, described, account, caveats, question, in_bytes, curve, points })
    }

    /// What was asked of it, and what to know of it.
    pub fn stored(&self) -> Log {
        let (trace, timed_keys) = (&self.trace, self.timed.distinct() as u64);
        Log {
            target: self.question.target,
            chose_capacity: self.question.is_open(),
            has_expiry: trace.has_expiry(),
            max_size: self.question.max_size,
            notes: [trace.notes(), &self.caveats].concat(),
            left_out: trace.left_out().clone(),
            too_few_timed_keys: Some(timed_keys)
                .filter(|&keys| self.points.last().is_some_and(|it| keys < it.peak_entries)),
            ..Log::default()
        }
    }

    /// The capacities in entries: for a budget in bytes, the most entries that it holds.
    pub fn entries(&self) -> Vec<usize> {
        let entries =
            |point: &Point| if point.in_bytes { point.peak_entries } else { point.capacity };
        let mut capacities =
            Vec::from_iter(self.points.iter().map(|point| entries(point) as usize));
        capacities.sort_unstable();
        capacities.dedup();
        capacities
    }
}

fn telling_point(answers: &Curve<'_>, curve: &[Point]) -> Result<Point> {
    let best = *curve.iter().max_by_key(|point| point.hits).expect("a curve has points");
    let per_million = (1e6 * TELLING_SHARE * best.hits as f64 / best.requests as f64) as u64;
    let found = (per_million > 0).then(|| answers.reaching(per_million)).transpose()?;
    Ok(found.filter(|it| it.is_reached).map_or(best, |it| it.point))
}

/// As the reports have it.
pub fn stored(point: &Point) -> results::Point {
    results::Point {
        capacity: point.capacity,
        in_bytes: point.in_bytes,
        requests: point.requests,
        hits: point.hits,
        first_read_misses: Some(point.first_read_misses),
        expired_misses: Some(point.expired_misses),
        evicted_misses: Some(point.evicted_misses),
        evictions: point.evictions,
        refusals: point.refusals,
        bytes: point.bytes,
        hit_bytes: point.hit_bytes,
        optimal_hits: point.optimal_hits,
        recorded_hits: point.recorded_hits,
        ..results::Point::default()
    }
}
