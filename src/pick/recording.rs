//! A log for `pick`: what is read of it, its curve, and the capacities to race at.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use grimoire_common::words::plural;
use grimoire_trace::{Accuracy, Capacity, Curve, Options, Point, Progress, Sizing, Trace};

use super::stores::rival;
use crate::files::{file_name, label, label_all};
use crate::report::sizing;
use crate::results::{Described, Log};

pub(super) const MAX_CAPACITIES: usize = 64;
/// How many events of a trace are replayed, and how many are timed at four capacities.
const PARTS: (usize, usize) = (10_000_000, 600_000);
const QUICK_PARTS: (usize, usize) = (1_000_000, 60_000);
/// A trace is timed where it gets these shares of the most hits that it can.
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
        let (read, timed) = if quick { QUICK_PARTS } else { PARTS };
        options.enough = Some(if options.first.is_some() { usize::MAX } else { read });
        let trace = Trace::open_all(paths, &options, progress)?;
        ensure!(
            !in_bytes || trace.is_plain_lru(),
            "no published cache takes both weights and priorities, so there is no race; `replay` gives the hits of WeightedCache"
        );
        let timed = trace.first(timed * TELLING_SHARES.len() / given.max(TELLING_SHARES.len()))?;

        let (mut account, mut about) =
            (trace.account(&label_all(paths, label)), format!("A trace: {trace}."));
        if timed.events().len() < trace.events().len() {
            let (requests, keys) =
                (plural(timed.requests(), "request"), plural(timed.distinct(), "distinct key"));
            let extent = format!("Its first {requests}, with {keys}, are timed.");
            (about, account) = (format!("{about} {extent}"), format!("{account}\n{extent}"));
        }

        let answers = question.curve(&trace, progress)?;
        let sizing = question.search(&answers)?;
        if let Some((Sizing { is_reached: false, .. }, words)) = sizing {
            bail!(words);
        }
        let mut curve = if in_bytes { answers.whole_in_bytes() } else { answers.whole() }?;
        add_headroom(&answers, &mut curve, Accuracy::Exact)?;
        let mut points = match sizing {
            Some((Sizing { point, .. }, words)) => {
                account = format!("{account}\n{words}");
                vec![point]
            }
            None if question.is_open() => {
                // The last, which the verdict is for, must suit the whole trace.
                let (for_timing, mut for_all) = (
                    telling_points(&curve, timed.distinct()),
                    telling_points(&curve, trace.distinct()),
                );
                for_timing.into_iter().chain(for_all.pop()).collect()
            }
            None => answers.at(&question.capacities)?,
        };
        points.sort_by_key(|point| point.capacity);
        points.dedup();
        // Those that were taken from the curve have theirs.
        if !question.is_open() {
            add_headroom(&answers, &mut points, Accuracy::Exact)?;
        }

        let caveats = question.caveats(&trace, &answers, &points)?;
        let described = Described::new(&label_all(paths, file_name), &about);
        let (trace, timed) = (Arc::new(trace), Arc::new(timed));
        Ok(Self { trace, timed, described, account, caveats, question, in_bytes, curve, points })
    }

    pub fn stored(&self, miss_cost: Option<Duration>) -> Log {
        let (trace, timed_keys) = (&self.trace, self.timed.distinct() as u64);
        Log {
            miss_cost_ns: miss_cost.map(|cost| cost.as_nanos() as f64),
            chose_capacity: self.question.is_open(),
            has_expiry: trace.has_expiry(),
            max_size: self.question.max_size,
            notes: [trace.notes(), &self.caveats].concat(),
            left_out: trace.left_out().clone(),
            too_few_timed_keys: Some(timed_keys)
                .filter(|&keys| self.points.last().is_some_and(|it| keys < it.peak_entries)),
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

/// Among the capacities that have no room for all the `keys`, and so must evict.
fn telling_points(curve: &[Point], keys: usize) -> Vec<Point> {
    let evicting = &curve[..curve.partition_point(|point| point.capacity < keys as u64).max(1)];
    let most = evicting.iter().map(|point| point.hits).max().unwrap_or(0) as f64;
    let reaching = |share| evicting.iter().find(|point| point.hits as f64 >= share * most);
    let points = TELLING_SHARES.into_iter().filter_map(reaching).filter(|_| most > 0.0);
    points.chain(evicting.last().filter(|_| most == 0.0)).copied().collect()
}
