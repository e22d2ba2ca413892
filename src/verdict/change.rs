//! Compares two runs of `pick`, and finds what became slower, larger or wrong beyond noise.

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use strum::VariantArray;

use super::anchors::{Baseline, MachineDrift, is_in_both};
use super::gaps::{self, Pair};
use super::hits::{self, HitChanges};
use super::ratio::{RISK, Ratio};
use crate::results::{
    Cell, Cliff, CliffKind, Described, Goal, Hunt, Race, RaceName, Results, some_cells,
};
use crate::stats::{Estimate, geometric_mean};

/// The duel is timed apart from the anchors, so its threshold is this many times the usual one.
const DUEL_LENIENCE: f64 = 6.0;
/// Preparing a shop is timed only a few times, and has no interval.
const MOST_GROWTH_IN_PREPARING: f64 = 4.0;

/// The least worsening that counts, as a share, over all cells.
#[derive(Clone, Copy)]
pub struct Thresholds {
    pub time: f64,
    pub latency: f64,
    pub memory: f64,
}

#[derive(Default)]
pub struct Comparison<'a> {
    pub anchors: Vec<&'a str>,
    /// The anchors' new time over their old: how the machine differed.
    pub machine: f64,
    pub is_on_a_log: bool,
    pub cells: usize,
    /// How many were compared, each of one contender in one cell.
    pub figures: usize,
    pub changes: Vec<Change<'a>>,
    /// What the old run has and the new one lacks.
    pub missing: Vec<String>,
    /// Failed checks, new cliffs, and cells for which a contender has become too slow.
    pub breakages: Vec<String>,
    /// What may be a breakage, each with what to run again.
    pub doubts: Vec<String>,
    /// What could not be compared, and is let pass.
    pub excused: Vec<String>,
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
    /// Whether it is past its threshold, and counts as the same only for the width of its interval.
    pub is_in_doubt: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Trend {
    Worse,
    Better,
    Same,
}

/// How one figure of one contender changed in one cell.
struct Figure<'a> {
    contender: &'a str,
    goal: Goal,
    cell: &'a Cell,
    change: Estimate,
}

impl Comparison<'_> {
    fn add(&mut self, other: Self) {
        self.cells += other.cells;
        self.figures += other.figures;
        self.changes.extend(other.changes);
        self.missing.extend(other.missing);
        self.doubts.extend(other.doubts);
        self.excused.extend(other.excused);
        self.breakages.extend(other.breakages);
    }
}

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
        "one of the runs is from a debug build, whose timings mean nothing"
    );
    ensure!(
        before.cpu_model() == after.cpu_model(),
        "the runs are from different CPUs ({}; {}), which rank designs differently",
        before.cpu_model(),
        after.cpu_model()
    );
    let failed = new.checks.iter().filter(|check| check.finding.is_some());
    let breakages = Vec::from_iter(failed.map(|it| format!("{} fails the checks.", it.contender)));
    let mut comparison = match compare_measurements(old, new, anchor, thresholds) {
        // The one that failed may be all that there was to compare.
        Err(_) if !breakages.is_empty() => Comparison { machine: 1.0, ..Comparison::default() },
        comparison => comparison?,
    };
    comparison.breakages.extend(breakages);
    comparison.is_on_a_log = new.is_on_a_log;
    Ok(comparison)
}

fn compare_measurements<'a>(
    old: &'a Results,
    new: &'a Results,
    anchor: Option<&'a str>,
    thresholds: Thresholds,
) -> Result<Comparison<'a>> {
    let mut pairs = old.races.iter().filter_map(|old| Some((old, new.race(old.name)?)));
    let first = pairs.next().context(
        "the two runs measured different kinds of cache, such as Grimoires and key-value caches",
    )?;
    // The anchor that is named serves in the races that have it.
    let is_listed = anchor.is_some_and(|name| old.lists(name));
    let anchor_in =
        |race: &Race| Baseline::Anchor(anchor.filter(|it| !is_listed || race.lists(it)));
    // From format 4 on, plain caches are timed as modules, unless a user's own is among them.
    let are_unlike = matches!(first.1.name, RaceName::Keys | RaceName::Threads)
        && old.predates_modules() != new.predates_modules()
        && first.1.contenders.iter().all(|it| it.published || it.is_ours());
    let none = Thresholds { time: f64::INFINITY, latency: f64::INFINITY, memory: f64::INFINITY };
    let own = if are_unlike { none } else { thresholds };
    let mut comparison = compare_races(first.0, first.1, anchor_in(first.0), own)?;
    if are_unlike {
        let why = "The runs are from releases that time plain caches differently, so times and memory are not compared.";
        (comparison.excused, comparison.doubts) = (vec![why.to_owned()], Vec::new());
    }
    for (old, new) in pairs {
        let (mut baseline, mut thresholds) = (anchor_in(old), thresholds);
        if old.name == RaceName::Duel {
            // It has no anchor, and times too few single calls for a tail.
            baseline = Baseline::Machine(comparison.machine);
            (thresholds.time, thresholds.latency) =
                (DUEL_LENIENCE * thresholds.time, f64::INFINITY);
        }
        comparison.add(compare_races(old, new, baseline, thresholds)?);
    }
    comparison.missing.extend(gaps::of_results(old, new));
    // Format 1 has no curve of its own, and the hits of another trace say nothing.
    let (before, after) = (&first.0.workloads, &first.1.workloads);
    let is_same_work = before.iter().zip(after).all(|(old, new)| old.is_same_work(new));
    if old.format_version > 1 && before.len() == after.len() && is_same_work {
        let HitChanges { figures, losses, missing } = hits::compare(old, new);
        comparison.figures += figures;
        comparison.breakages.extend(losses);
        comparison.missing.extend(missing);
    }
    let is_ours = |hunt: &&Hunt| new.races.iter().all(|it| !it.is_published(&hunt.contender));
    for hunt in new.hunts.iter().filter(is_ours) {
        // An earlier release had no hunts, and a contender may be new.
        if !old.hunts.is_empty() && old.lists(&hunt.contender) {
            let earlier = old.hunts.iter().find(|other| other.contender == hunt.contender);
            add_new_cliffs(&mut comparison, earlier, hunt);
        }
    }
    Ok(comparison)
}

/// A cliff is surely new only if the earlier hunt got as far. A slow call hides a pause.
fn add_new_cliffs(comparison: &mut Comparison<'_>, old: Option<&Hunt>, new: &Hunt) {
    let had = |kind| old.is_some_and(|old| old.cliffs.iter().any(|cliff| cliff.kind == kind));
    let known_patterns = new.patterns.min(Hunt::KNOWN_PATTERNS as u64);
    let got_as_far = old.is_some_and(|old| !old.is_cut_short && old.patterns >= known_patterns);
    let name = &new.contender;
    for Cliff { kind, pattern, .. } in new.cliffs.iter().filter(|cliff| !had(cliff.kind)) {
        if *kind == CliffKind::Pause && had(CliffKind::Slow) {
            comparison.excused.push(format!(
                "{name} has a pause. It may not be new, since every call was slow in the earlier run: {pattern}."
            ));
        } else if got_as_far {
            comparison.breakages.push(format!("{name} has a new cliff ({kind}): {pattern}."));
        } else {
            comparison.doubts.push(format!(
                "{name} has a cliff ({kind}) that the earlier hunt had not looked for: {pattern}. Run the earlier `pick` again without --quick, or `hunt --impl {name}` on the earlier code."
            ));
        }
    }
}

fn compare_races<'a>(
    old: &'a Race,
    new: &'a Race,
    baseline: Baseline<'a>,
    thresholds: Thresholds,
) -> Result<Comparison<'a>> {
    let is_in_new = |old: &Described| new.workloads.iter().any(|new| old.is_same_work(new));
    let is_same_work = |name: &str| old.workloads.iter().any(|it| it.name == name && is_in_new(it));
    let successor = |old: &Cell| {
        let same = |new: &&Cell| old.identity() == new.identity();
        new.cells.iter().find(same).filter(|_| is_same_work(&old.workload))
    };
    let pairs: Vec<Pair<'_>> =
        old.cells.iter().filter_map(|old| Some((old, successor(old)?))).collect();
    ensure!(!pairs.is_empty(), "the two runs have no workload and capacity in common");

    let drift = MachineDrift::new(old, new, &pairs, baseline)?;
    let names = old.contenders.iter().map(|contender| &*contender.name);
    let judged = Vec::from_iter(
        names.filter(|name| new.lists(name) && !(old.is_published(name) && new.is_published(name))),
    );
    ensure!(!judged.is_empty(), "the two runs have no contender in common");

    let mut missing = gaps::of_races(old, new, &pairs);
    let (mut figures, mut unanchored) = (Vec::new(), Vec::new());
    for (&contender, &goal) in
        judged.iter().flat_map(|name| Goal::VARIANTS.iter().map(move |goal| (name, goal)))
    {
        if thresholds.factor(goal, (None, None)).is_infinite()
            || (goal == Goal::Throughput && drift.anchors.contains(&contender))
        {
            continue;
        }
        for pair in pairs.iter().filter(|pair| is_in_both(pair, contender, goal)) {
            match drift.change(pair, &pairs, contender, goal) {
                Some(change) => figures.push(Figure { contender, goal, cell: pair.1, change }),
                None => unanchored.push(pair.1),
            }
        }
    }
    let unanchored = pairs
        .iter()
        .map(|pair| pair.1)
        .filter(|&cell| unanchored.iter().any(|&it| std::ptr::eq(it, cell)));
    missing.extend(some_cells(unanchored).map(|cells| {
        format!("Times cannot be compared in {cells}, since no baseline crate ran there.")
    }));

    let excused = old.everyone().filter_map(|Described { name, .. }| {
        let cut_off = pairs.iter().filter(|pair| gaps::was_cut_off_by_chance(pair, name));
        let cells = some_cells(cut_off.map(|pair| pair.0))?;
        Some(format!(
            "{name} was already far behind in {cells}, and was too slow to finish there this time, so those cells are not compared."
        ))
    });
    let strays = drift.strays.iter().map(|(name, gap)| {
        format!("The baseline {name} took {:.2} times as long as the other baselines predict, and its times are corrected for that.", gap.exp())
    });
    Ok(Comparison {
        doubts: Vec::from_iter(drift.is_split.then(|| {
            "The baseline crates disagree on how the machine's speed changed. Run `pick` again for both, or name an unchanged crate with --anchor.".to_owned()
        })),
        is_on_a_log: false,
        excused: excused.chain(strays).collect(),
        machine: drift.machine,
        cells: pairs.len(),
        figures: figures.len(),
        changes: changes(&figures, &scopes(&pairs), thresholds),
        breakages: breakages(&pairs, &judged, drift.machine),
        missing,
        anchors: drift.anchors,
    })
}

fn breakages(pairs: &[Pair<'_>], judged: &[&str], machine: f64) -> Vec<String> {
    let too_slow = judged.iter().filter_map(|name| {
        let (_, cell) = pairs.iter().find(|pair| has_become_too_slow(pair, name))?;
        Some(format!("{name} is now too slow for {}.", cell.place()))
    });
    let slower_to_prepare = judged.iter().filter_map(|name| {
        let prepare = |cell: &Cell| cell.run_of(name)?.prepare_ns;
        let growth = geometric_mean(
            pairs.iter().filter_map(|(old, new)| Some(prepare(new)? / prepare(old)?)),
        )?;
        let is_slower = growth > MOST_GROWTH_IN_PREPARING * machine.max(1.0);
        is_slower.then(|| format!("{name} takes {growth:.0} times as long to prepare a shop."))
    });
    too_slow.chain(slower_to_prepare).collect()
}

fn changes<'a>(
    figures: &[Figure<'a>],
    scopes: &[Scope<'a>],
    thresholds: Thresholds,
) -> Vec<Change<'a>> {
    let mut estimates = Vec::new();
    for by_cell in figures.chunk_by(|a, b| (a.contender, a.goal) == (b.contender, b.goal)) {
        let Figure { contender, goal, .. } = by_cell[0];
        for &scope @ (workload, capacity) in scopes {
            let within = by_cell.iter().filter(|Figure { cell, .. }| {
                workload.is_none_or(|name| name == cell.workload)
                    && capacity.is_none_or(|n| n == cell.capacity)
            });
            let estimate = Estimate::average(within.map(|figure| figure.change));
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
        let is_in_doubt = verdict == Trend::Same && ratio.value > thresholds.factor(goal, scope);
        Change {
            contender,
            goal,
            workload: scope.0,
            capacity: scope.1,
            ratio,
            verdict,
            is_in_doubt,
        }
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

fn has_become_too_slow(pair @ (old, new): &Pair<'_>, contender: &str) -> bool {
    old.run_of(contender).is_some_and(|run| !run.ns_per_call.is_empty())
        && new.run_of(contender).is_some_and(|run| run.skipped.is_some())
        && !gaps::was_cut_off_by_chance(pair, contender)
}

#[test]
fn noise_raises_no_alarm_and_a_quarter_more_time_does() {
    use crate::verdict::tests::simulated;
    let worse = |seed, b_over_a| {
        let [mut old, mut new] =
            [(seed, 2.0), (seed + 1000, b_over_a)].map(|(s, b)| simulated(s, 6, b, 0.1));
        (old.contenders[2].published, new.contenders[2].published) = (true, true);
        let thresholds = Thresholds { time: 0.1, latency: 0.5, memory: 0.1 };
        let changes =
            compare_races(&old, &new, Baseline::Anchor(None), thresholds).unwrap().changes;
        let worse = changes.iter().filter(|change| change.verdict == Trend::Worse);
        worse.map(|change| change.contender.to_owned()).max()
    };
    assert!((0..20).all(|seed| worse(seed, 2.0).is_none()));
    assert!((0..20).all(|seed| worse(seed, 2.5).as_deref() == Some("b")));
}
