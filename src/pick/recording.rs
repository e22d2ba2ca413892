//! A log for `pick`: what is read of it, its curve, and the capacities to race at.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use grimoire_common::words::plural;
use grimoire_trace::{Accuracy, Capacity, Curve, Options, Point, Progress, Sizing, Trace};

use super::stores::rival;
use crate::files::{file_name, label, label_all, read_log};
use crate::report::sizing;
use crate::results::{Described, Log};

pub(super) const MAX_CAPACITIES: usize = 64;
/// Of a longer trace than the first, a candidate that is no LRU gets a sample of the keys. The second is
/// how many events are timed at four capacities.
const PARTS: (usize, usize) = (2_000_000, 600_000);
const QUICK_PARTS: (usize, usize) = (200_000, 60_000);
/// A trace is timed where it gets these shares of the most hits that it can. The verdict is for the last.
const TELLING_SHARES: [f64; 4] = [0.25, 0.5, 0.75, 0.95];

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
            None => sizing::answer(target as f64 / 1e4, &found, curve),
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

/// Adds the optimum, and what quick_cache gets.
pub fn add_headroom(curve: &Curve<'_>, points: &mut [Point], accuracy: Accuracy) -> Result<()> {
    curve.add_headroom(points)?;
    curve.add_rival(points, accuracy, rival)
}

pub struct Recording {
    /// All that was read.
    pub trace: Arc<Trace>,
    pub timed: Arc<Trace>,
    pub described: Described,
    /// What was read, in lines for the user.
    pub account: String,
    pub caveats: Vec<String>,
    pub question: Question,
    /// `None` if no sample will do.
    pub events_for_a_candidate: Option<usize>,
    /// A point of the curve that would take more has no figure for a rival.
    pub events_for_a_rival: usize,
    pub in_bytes: bool,
    pub curve: Vec<Point>,
    /// At each capacity to race at, rising.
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
        let (events_for_a_candidate, timed) = if quick { QUICK_PARTS } else { PARTS };
        // All of it, with the names of its keys.
        options.enough = Some(usize::MAX);
        let trace = read_log(paths, &options, progress)?;
        ensure!(
            !in_bytes || trace.is_plain_lru(),
            "no published cache takes both weights and priorities, so there is no race; `replay` gives the hits of WeightedCache"
        );
        let timed = trace.typical_part(
            timed * TELLING_SHARES.len() / given.max(TELLING_SHARES.len()),
            question.warm_up,
        )?;

        let (mut account, mut about) =
            (trace.account(&label_all(paths, label)), format!("A trace: {trace}."));
        if timed.events().len() < trace.events().len() {
            let (requests, keys) =
                (plural(timed.requests(), "request"), plural(timed.distinct(), "distinct key"));
            let extent = format!("Stretches from all over it are timed: {requests}, with {keys}.");
            (about, account) = (format!("{about} {extent}"), format!("{account}\n{extent}"));
        }

        let answers = question.curve(&trace, progress)?;
        let sizing = question.search(&answers)?;
        if let Some((Sizing { is_reached: false, .. }, words)) = sizing {
            bail!(words);
        }
        let mut curve = if in_bytes { answers.whole_in_bytes() } else { answers.whole() }?;
        add_headroom(&answers, &mut curve, Accuracy::Estimated)?;
        let mut points = match sizing {
            Some((Sizing { point, .. }, words)) => {
                account = format!("{account}\n{words}");
                vec![point]
            }
            None if question.is_open() => telling_points(&answers, &curve, timed.distinct())?,
            None => answers.at(&question.capacities)?,
        };
        points.sort_by_key(|point| point.capacity);
        points.dedup();
        // Those that were taken from the curve have theirs.
        let from = if question.is_open() { points.len() - 1 } else { 0 };
        add_headroom(&answers, &mut points[from..], Accuracy::Estimated)?;

        let mut caveats = question.caveats(&trace, &answers, &points)?;
        let size_limit = answers.best_size_limit(&points[points.len() - 1..])?;
        caveats.extend(
            size_limit.map(|it| format!("This is for an LRU cache. {}", sizing::size_limit(it))),
        );
        let described = Described::new(&label_all(paths, file_name), &about);
        let (trace, timed) = (Arc::new(trace), Arc::new(timed));
        Ok(Self {
            trace,
            timed,
            described,
            account,
            caveats,
            question,
            events_for_a_candidate: Some(events_for_a_candidate),
            events_for_a_rival: events_for_a_candidate,
            in_bytes,
            curve,
            points,
        })
    }

    /// With no prices.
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

/// The last is found on the whole trace. The others are points of the curve at which the `timed_keys` do
/// not all fit.
fn telling_points(answers: &Curve<'_>, curve: &[Point], timed_keys: usize) -> Result<Vec<Point>> {
    let [lesser @ .., last] = TELLING_SHARES;
    let best = *curve.iter().max_by_key(|point| point.hits).expect("a curve has points");
    let per_million = (1e6 * last * best.hits as f64 / best.requests as f64) as u64;
    let found = (per_million > 0).then(|| answers.reaching(per_million)).transpose()?;
    let last = found.filter(|it| it.is_reached).map_or(best, |it| it.point);
    let reaching = |share| curve.iter().find(|it| it.hits as f64 >= share * best.hits as f64);
    let lesser = lesser.into_iter().filter_map(reaching).filter(|it| it.hits > 0);
    let lesser = lesser.filter(|it| it.capacity < last.capacity.min(timed_keys as u64));
    Ok(lesser.copied().chain([last]).collect())
}
