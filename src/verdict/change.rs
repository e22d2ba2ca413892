//! What changed between two runs.
//!
//! A busy machine slows every contender, so times are judged by their ratio to *anchors*: the
//! published crates, which do not change with our code.

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use strum::VariantArray;

use super::ratio::{RISK, Ratio};
use crate::results::CUT_OFF_FACTOR;
use crate::results::{Benchmark, Cell, CliffKind, Goal, Hunt, Results, Run};
use crate::stats::{Estimate, geometric_mean};

/// The least worsening that counts, as a share, over all cells.
#[derive(Clone, Copy)]
pub struct Thresholds {
    pub time: f64,
    pub latency: f64,
    pub memory: f64,
}

pub struct Comparison<'a> {
    pub anchors: Vec<&'a str>,
    /// The anchors' new time over their old: how the machine differed.
    pub machine: f64,
    pub cells: usize,
    pub changes: Vec<Change<'a>>,
    /// What the old run has and the new one lacks.
    pub missing: Vec<String>,
    /// Failed checks, new cliffs, and cells for which a contender has become too slow.
    pub breakages: Vec<String>,
}

#[derive(Serialize)]
pub struct Change<'a> {
    pub contender: &'a str,
    pub goal: Goal,
    /// `None` for all of them, and so is `capacity`.
    pub workload: Option<&'a str>,
    pub capacity: Option<u64>,
    /// The new figure over the old.
    pub ratio: Ratio,
    pub verdict: Trend,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Trend {
    Worse,
    Better,
    Same,
}

type Pair<'a> = (&'a Cell, &'a Cell);
type Scope<'a> = (Option<&'a str>, Option<u64>);

impl Thresholds {
    /// A neighbour on the machine, or a new layout of the code, does not slow all designs alike,
    /// and no interval shows that. The narrower the scope, the less of it averages out.
    fn factor(self, goal: Goal, scope: Scope<'_>) -> f64 {
        let narrowness = match scope {
            (None, None) => 1.0,
            (Some(_), None) => 1.5,
            (None, Some(_)) => 3.0,
            (Some(_), Some(_)) => 6.0,
        };
        1.0 + match goal {
            Goal::Throughput => self.time * narrowness,
            Goal::Latency => self.latency * narrowness,
            Goal::Memory => self.memory,
        }
    }
}

pub fn compare<'a>(
    old: &'a Results,
    new: &'a Results,
    anchor: Option<&'a str>,
    thresholds: Thresholds,
) -> Result<Comparison<'a>> {
    let (before, after) = (&old.provenance, &new.provenance);
    ensure!(
        !before.debug_build && !after.debug_build,
        "a run is of a debug build, whose timings mean nothing"
    );
    ensure!(
        before.cpu == after.cpu,
        "the runs are from different CPUs ({}; {}), which rank designs differently",
        before.cpu,
        after.cpu
    );
    let mut comparison = compare_benchmarks(&old.grimoire, &new.grimoire, anchor, thresholds)?;
    match (&old.keys, &new.keys) {
        (Some(old), Some(new)) => {
            let on_keys = compare_benchmarks(old, new, None, thresholds)?;
            comparison.changes.extend(on_keys.changes);
            comparison.missing.extend(on_keys.missing);
            comparison.breakages.extend(on_keys.breakages);
        }
        (Some(_), None) => comparison
            .missing
            .push("The new run is missing the race on the trace's own keys.".to_owned()),
        (None, _) => {}
    }
    let failed = new.checks.iter().filter(|check| check.finding.is_some());
    comparison
        .breakages
        .extend(failed.map(|check| format!("{} fails the checks.", check.contender)));
    for hunt in new.hunts.iter().filter(|hunt| !new.grimoire.is_published(&hunt.contender)) {
        let earlier = old.hunts.iter().find(|other| other.contender == hunt.contender);
        comparison
            .breakages
            .extend(earlier.into_iter().flat_map(|earlier| new_cliffs(earlier, hunt)));
    }
    Ok(comparison)
}

/// A cliff is new only if the earlier hunt got as far, and found nothing that could hide it.
fn new_cliffs(old: &Hunt, new: &Hunt) -> Vec<String> {
    let had = |kind| old.cliffs.iter().any(|cliff| cliff.kind == kind);
    let got_as_far = old.patterns >= new.patterns.min(Hunt::KNOWN_PATTERNS as u64);
    let fresh =
        new.cliffs.iter().filter(|cliff| got_as_far && !had(cliff.kind) && !had(CliffKind::Slow));
    fresh
        .map(|c| format!("{} has a new cliff ({}): {}.", new.contender, c.kind, c.pattern))
        .collect()
}

fn compare_benchmarks<'a>(
    old: &'a Benchmark,
    new: &'a Benchmark,
    anchor: Option<&'a str>,
    thresholds: Thresholds,
) -> Result<Comparison<'a>> {
    let is_same_work =
        |name: &str| old.workloads.iter().any(|w| w.name == name && new.workloads.contains(w));
    let successor = |old: &Cell| {
        let same = |new: &&Cell| (&old.workload, old.capacity) == (&new.workload, new.capacity);
        new.cells.iter().find(same).filter(|_| is_same_work(&old.workload))
    };
    let pairs: Vec<Pair<'_>> =
        old.cells.iter().filter_map(|old| Some((old, successor(old)?))).collect();
    ensure!(!pairs.is_empty(), "the two runs have no workload and capacity in common");

    let anchors = anchors(old, new, &pairs, anchor)?;
    let names =
        |benchmark: &'a Benchmark| benchmark.contenders.iter().map(|contender| &*contender.name);
    let (kept, gone): (Vec<&str>, Vec<&str>) =
        names(old).partition(|&name| names(new).any(|n| n == name));
    let judged: Vec<&str> = kept.into_iter().filter(|name| !new.is_published(name)).collect();
    ensure!(!judged.is_empty(), "the two runs have no contender in common");

    let mut missing: Vec<String> =
        gone.iter().map(|name| format!("{name} is missing from the new run.")).collect();
    let lost: Vec<String> =
        old.cells.iter().filter(|cell| successor(cell).is_none()).map(Cell::place).collect();
    if let Some(first) = lost.first() {
        let cells = grimoire_check::words::plural(lost.len(), "cell");
        missing.push(format!("The new run is missing {cells}, such as {first}."));
    }
    for &goal in Goal::VARIANTS {
        let has = |cell: &Cell| cell.runs.iter().any(|run| goal.figure(run).is_some());
        if pairs.iter().any(|(old, _)| has(old)) && !pairs.iter().any(|(_, new)| has(new)) {
            missing.push(format!("The new run is missing the {}.", goal.label()));
        }
    }
    let breakages = judged.iter().filter_map(|name| {
        let (_, cell) = pairs.iter().find(|pair| has_become_too_slow(pair, name))?;
        Some(format!("{name} is now too slow for {}.", cell.place()))
    });
    Ok(Comparison {
        machine: geometric_mean(anchors.iter().filter_map(|name| time_change(&pairs, name)))
            .unwrap_or(1.0),
        cells: pairs.len(),
        changes: changes(&pairs, &judged, &anchors, thresholds),
        breakages: breakages.collect(),
        missing,
        anchors,
    })
}

fn changes<'a>(
    pairs: &[Pair<'a>],
    judged: &[&'a str],
    anchors: &[&str],
    thresholds: Thresholds,
) -> Vec<Change<'a>> {
    let mut estimates = Vec::new();
    let scopes = scopes(pairs);
    for (&contender, goal) in
        judged.iter().flat_map(|name| Goal::VARIANTS.iter().map(move |&goal| (name, goal)))
    {
        let by_cell: Vec<_> = pairs
            .iter()
            .filter_map(|pair| Some((pair.1, change(pair, contender, anchors, goal)?)))
            .collect();
        for &scope @ (workload, capacity) in &scopes {
            let within = by_cell.iter().filter(|(cell, _)| {
                workload.is_none_or(|name| name == cell.workload)
                    && capacity.is_none_or(|n| n == cell.capacity)
            });
            let estimate = Estimate::average(within.map(|&(_, estimate)| estimate));
            estimates.extend(estimate.map(|estimate| (contender, goal, scope, estimate)));
        }
    }
    // The risk is shared out equally among the four kinds of scope, and then within each. So the
    // many single cells do not blunt the few wide comparisons.
    let kind = |(workload, capacity): Scope<'_>| (workload.is_some(), capacity.is_some());
    let mut counts = std::collections::BTreeMap::new();
    estimates.iter().for_each(|&(_, _, scope, _)| *counts.entry(kind(scope)).or_insert(0.0) += 1.0);
    let changes = estimates.iter().map(|&(contender, goal, scope, estimate)| {
        let risk = RISK / counts.len() as f64 / counts[&kind(scope)];
        let ratio = Ratio::around(estimate.mean, estimate.margin(risk));
        let counts = |ratio: Ratio| ratio.low > 1.0 && ratio.value > thresholds.factor(goal, scope);
        let verdict = match (counts(ratio), counts(ratio.inverse())) {
            (true, _) => Trend::Worse,
            (_, true) => Trend::Better,
            _ => Trend::Same,
        };
        Change { contender, goal, workload: scope.0, capacity: scope.1, ratio, verdict }
    });
    changes.collect()
}

/// Everything, each workload, each capacity and each cell, but no set of cells twice.
fn scopes<'a>(pairs: &[Pair<'a>]) -> Vec<Scope<'a>> {
    let workloads: indexmap::IndexSet<&str> =
        pairs.iter().map(|(cell, _)| &*cell.workload).collect();
    let capacities: indexmap::IndexSet<u64> = pairs.iter().map(|(cell, _)| cell.capacity).collect();
    let workloads = workloads.iter().filter(|_| workloads.len() > 1).map(|&name| Some(name));
    let capacities = capacities.iter().filter(|_| capacities.len() > 1).map(|&n| Some(n));
    let with_all = [None].into_iter().chain(workloads);
    with_all
        .flat_map(|w| [None].into_iter().chain(capacities.clone()).map(move |n| (w, n)))
        .collect()
}

/// The logarithm of the new figure over the old. Memory does not depend on the machine's mood, and
/// so needs no anchor.
fn change(
    &(old, new): &Pair<'_>,
    contender: &str,
    anchors: &[&str],
    goal: Goal,
) -> Option<Estimate> {
    let has_figure =
        |cell: &Cell, name| cell.run_of(name).is_some_and(|run| goal.figure(run).is_some());
    let in_both = anchors.iter().filter(|name| has_figure(old, name) && has_figure(new, name));
    let anchors: Vec<&str> = in_both.copied().filter(|_| goal != Goal::Memory).collect();
    if goal != Goal::Memory && (anchors.is_empty() || anchors.contains(&contender)) {
        return None;
    }
    let relative = |cell: &Cell| {
        let others: Vec<&Run> = anchors.iter().filter_map(|name| cell.run_of(name)).collect();
        goal.estimate(cell, cell.run_of(contender)?, &others)
    };
    Some(relative(new)?.minus(relative(old)?))
}

/// The one that is `given`; else the published crates; else, in a run that has none, the
/// contender whose change is the median.
fn anchors<'a>(
    old: &'a Benchmark,
    new: &'a Benchmark,
    pairs: &[Pair<'_>],
    given: Option<&'a str>,
) -> Result<Vec<&'a str>> {
    if let Some(name) = given {
        ensure!(time_change(pairs, name).is_some(), "{name:?} is not in both runs");
        return Ok(vec![name]);
    }
    let shared = new
        .everyone()
        .map(|entrant| &*entrant.name)
        .filter(|name| time_change(pairs, name).is_some());
    let (published, mut ours): (Vec<&str>, Vec<&str>) =
        shared.partition(|name| old.is_published(name) && new.is_published(name));
    if !published.is_empty() {
        return Ok(published);
    } else if ours.len() < 2 {
        bail!("the two runs need two contenders in common, one to be the anchor");
    }
    let cells_run =
        |name| pairs.iter().filter(|&&pair| time_change(&[pair], name).is_some()).count();
    let most = ours.iter().map(|&name| cells_run(name)).max();
    ours.retain(|&name| Some(cells_run(name)) == most);
    let change = |name| time_change(pairs, name).unwrap_or(1.0);
    ours.sort_by(|&a, &b| change(a).total_cmp(&change(b)));
    Ok(vec![ours[(ours.len() - 1) / 2]])
}

fn time(cell: &Cell, contender: &str) -> Option<f64> {
    Goal::Throughput.figure(cell.run_of(contender)?)
}

fn time_change(pairs: &[Pair<'_>], name: &str) -> Option<f64> {
    geometric_mean(pairs.iter().filter_map(|(old, new)| Some(time(new, name)? / time(old, name)?)))
}

/// It was not far behind before, so the cut-off cannot have fallen on it by chance.
fn has_become_too_slow((old, new): &Pair<'_>, contender: &str) -> bool {
    let times =
        old.runs.iter().chain(&old.alternatives).filter_map(|run| Goal::Throughput.figure(run));
    let best = times.fold(f64::INFINITY, f64::min);
    let was_near = time(old, contender).is_some_and(|time| time < best * CUT_OFF_FACTOR / 2.0);
    was_near && new.run_of(contender).is_some_and(|run| run.ns_per_call.is_empty())
}

#[test]
fn noise_raises_no_alarm_and_a_quarter_more_time_does() {
    use crate::verdict::tests::simulated;
    let worse = |seed, b_over_a| {
        let [mut old, mut new] =
            [(seed, 2.0), (seed + 1000, b_over_a)].map(|(s, b)| simulated(s, 6, b, 0.1));
        (old.contenders[2].published, new.contenders[2].published) = (true, true);
        let thresholds = Thresholds { time: 0.1, latency: 0.5, memory: 0.1 };
        let changes = compare_benchmarks(&old, &new, None, thresholds).unwrap().changes;
        let worse = changes.iter().filter(|change| change.verdict == Trend::Worse);
        worse.map(|change| change.contender.to_owned()).max()
    };
    assert!((0..20).all(|seed| worse(seed, 2.0).is_none()));
    assert!((0..20).all(|seed| worse(seed, 2.5).as_deref() == Some("b")));
}
