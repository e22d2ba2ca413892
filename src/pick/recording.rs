//! Prepares a log for `pick`: reads it, computes its LRU hit ratio curve, and chooses the capacities to
//! measure and the sample to time.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use grimoire_common::words::{count, plural};
use grimoire_trace::{Capacity, Curve, Options, Point, Progress, Server, Sizing, Trace};

use super::question::Question;
use crate::files::{file_name, label, label_all, read_log};
use crate::replay::VALUE_BYTES;
use crate::report::sizing;
use crate::results::{Described, Log};

pub(super) const MAX_CAPACITIES: usize = 64;
/// How many events are timed, in a full run and with `--quick`. Beyond four capacities, the sample shrinks.
const TIMED_EVENTS: (usize, usize) = (600_000, 60_000);
/// By default, the verdict is for the capacity at which LRU gets this share of its best hit ratio.
const DEFAULT_SHARE: f64 = 0.95;

pub struct Recording {
    /// The whole log.
    pub trace: Arc<Trace>,
    pub timed: Arc<Trace>,
    pub described: Described,
    /// A description for the user of how the log was read.
    pub account: String,
    caveats: Vec<String>,
    disagreement: Option<String>,
    pub question: Question,
    pub in_bytes: bool,
    pub curve: Vec<Point>,
    /// LRU's results at each capacity to measure, smallest first. It is empty if no size can be advised.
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
        let (given, in_bytes) = (question.capacities.len(), has_budget(&question)?);
        ensure!(given <= MAX_CAPACITIES, "--capacity takes at most {MAX_CAPACITIES} capacities");
        // The modules need the text of every key in the log.
        options.enough = Some(usize::MAX);
        ensure!(
            options.server.replace(Server::None).is_none_or(|it| it == Server::None)
                && options.redis_info.is_none(),
            "pick sizes a cache inside your program, not a cache server; use --server and --redis-info with `grimoire replay`"
        );
        let trace = read_log(paths, &options, progress)?;
        ensure!(
            !trace.is_of_a_cache_server()
                || !matches!(question.server_capacity, Some(Capacity::Bytes(_))),
            "pick does not count a server's own memory overhead, so give --server-capacity in entries"
        );
        ensure!(
            !in_bytes || trace.is_plain_lru(),
            "no published cache takes both a capacity in bytes and priorities, so pick has nothing to compare on this log; `grimoire replay` gives the hit ratio of WeightedCache"
        );
        let timed = if quick { TIMED_EVENTS.1 } else { TIMED_EVENTS.0 };
        let timed = trace.typical_part(timed * 4 / given.max(4), question.warm_up.unwrap_or(0))?;

        let (mut account, mut about) =
            (trace.account(&label_all(paths, label)), format!("A trace: {trace}."));
        if timed.events().len() < trace.events().len() {
            let (requests, keys) =
                (plural(timed.requests(), "request"), plural(timed.distinct(), "distinct key"));
            let extent = format!(
                "A sample of stretches from all over the log is timed: {requests}, with {keys}."
            );
            (about, account) = (format!("{about} {extent}"), format!("{account}\n{extent}"));
        }

        let answers = question.curve(&trace, progress)?.by_key_alone();
        let curve = if in_bytes { answers.whole_in_bytes() } else { answers.whole() }?;
        let disagreement = question.disagreement(&trace, &answers)?;
        let (mut points, why_not) = match question.search(&trace, &answers)? {
            _ if given > 0 => (answers.at(&question.capacities)?, None),
            _ if disagreement.is_some() => (Vec::new(), disagreement.clone()),
            Some((Sizing { is_reached: true, point, .. }, _)) => (vec![point], None),
            Some((_, why_not)) => (Vec::new(), Some(why_not)),
            None => (vec![default_point(&answers, &curve)?], None),
        };
        account.extend(why_not.map(|why_not| format!("\n{why_not}")));
        points.sort_by_key(|point| point.capacity);
        points.dedup();

        let mut caveats = question.caveats(&trace, &answers, &points);
        let size_limit = answers.best_size_limit(&points[points.len().saturating_sub(1)..])?;
        let size_limit = size_limit.map(sizing::size_limit);
        caveats.extend(size_limit.map(|it| format!("a size limit may help. {it}")));
        if !trace.has_sizes() && trace.is_plain_lru() {
            let size = count(VALUE_BYTES);
            caveats.push(format!("the log has no sizes, so each value is counted as {size} bytes"));
        } else if in_bytes && trace.needs_every_byte() && answers.do_sizes_change() {
            caveats.push("some keys change their size. The module looks values up by key alone, so a request hits even if it is larger than the cached value. `grimoire replay` counts such a request as a miss".to_owned());
        }
        let described = Described::new(&label_all(paths, file_name), &about);
        let (trace, timed) = (Arc::new(trace), Arc::new(timed));
        Ok(Self {
            trace,
            timed,
            described,
            account,
            caveats,
            disagreement,
            question,
            in_bytes,
            curve,
            points,
        })
    }

    /// The question and the notes on the log, as `results.json` stores them.
    pub fn stored(&self) -> Log {
        let (trace, timed_keys) = (&self.trace, self.timed.distinct() as u64);
        Log {
            target: self.question.target,
            chose_capacity: self.question.is_open(),
            has_expiry: trace.has_expiry(),
            max_size: self.question.max_size,
            disagreement: self.disagreement.clone(),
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

fn has_budget(question: &Question) -> Result<bool> {
    let budgets = question.capacities.iter().filter(|it| matches!(it, Capacity::Bytes(_))).count();
    ensure!(
        budgets == 0 || budgets == question.capacities.len(),
        "the capacities must be of one kind, all in entries or all in bytes, because different caches compete for each kind"
    );
    Ok(question.in_bytes || budgets > 0)
}

fn default_point(answers: &Curve<'_>, curve: &[Point]) -> Result<Point> {
    let per_million = |point: &Point| 1_000_000 * point.hits / point.requests;
    let best = *curve
        .iter()
        .max_by_key(|it| (!it.is_too_short, per_million(it)))
        .expect("a curve has points");
    let per_million = (DEFAULT_SHARE * per_million(&best) as f64) as u64;
    let found = (per_million > 0).then(|| answers.reaching(per_million)).transpose()?;
    Ok(found.filter(|it| it.is_reached).map_or(best, |it| it.point))
}
