//! Finds what an earlier run measured and a later run did not, and says so in sentences.

use indexmap::IndexMap;
use strum::VariantArray;

use crate::results::{CUT_OFF_FACTOR, Cell, Goal, Race, Results, Run, some_cells};

/// The same cell in the old run and in the new.
pub(super) type Pair<'a> = (&'a Cell, &'a Cell);

/// All but the cells of races that both have.
pub(super) fn of_results(old: &Results, new: &Results) -> Vec<String> {
    let gone = old.races.iter().filter(|race| new.race(race.name).is_none());
    let mut gaps = Vec::from_iter(gone.map(|race| race.name.to_string()));

    // One that is gone altogether is named for that.
    let tried = |run: &Results| {
        let checks = run.checks.iter().filter(|it| it.passed.is_some() || it.finding.is_some());
        let hunts = run.hunts.iter().filter(|it| it.patterns > 0).map(|it| ("hunt", &it.contender));
        let trials = checks.map(|it| ("check", &it.contender)).chain(hunts);
        Vec::from_iter(
            trials.filter(|it| new.lists(it.1)).map(|(it, name)| format!("the {it} of {name}")),
        )
    };
    let now = tried(new);
    gaps.extend(tried(old).into_iter().filter(|trial| !now.contains(trial)));
    gaps.iter().map(|gap| format!("The new run is missing {gap}.")).collect()
}

pub(super) fn of_races(old: &Race, new: &Race, pairs: &[Pair<'_>]) -> Vec<String> {
    let gone = old.everyone().filter(|it| !new.lists(&it.name));
    let mut gaps =
        Vec::from_iter(gone.map(|it| format!("{} is missing from the new run.", it.name)));
    let is_paired = |cell: &&Cell| pairs.iter().any(|(old, _)| std::ptr::eq(*old, *cell));
    if let Some(cells) = some_cells(old.cells.iter().filter(|cell| !is_paired(cell))) {
        gaps.push(format!("The new run is missing {cells}."));
    }

    // Contenders with the same gap share a sentence.
    let mut names_by_gap: IndexMap<(&str, String), Vec<&str>> = IndexMap::new();
    for name in old.everyone().map(|it| &*it.name).filter(|name| new.lists(name)) {
        let figures = Goal::VARIANTS.iter().map(|&goal| Some(goal)).chain([None]);
        for figure in figures {
            let has = |run: &Run| has_figure(run, figure);
            let lacking = pairs.iter().filter(|pair| {
                pair.0.run_of(name).is_some_and(has)
                    && !pair.1.run_of(name).is_some_and(has)
                    && !was_cut_off_by_chance(pair, name)
            });
            if let Some(cells) = some_cells(lacking.map(|pair| pair.0)) {
                names_by_gap
                    .entry((figure.map_or("time to prepare", Goal::label), cells))
                    .or_default()
                    .push(name);
            }
        }
    }
    gaps.extend(names_by_gap.iter().map(|((figure, cells), names)| {
        format!("The new run is missing the {figure} of {} in {cells}.", names.join(", "))
    }));
    gaps
}

/// A `goal` of `None` stands for the time to prepare. A figure of 0 was not measured.
fn has_figure(run: &Run, goal: Option<Goal>) -> bool {
    match goal {
        Some(Goal::Throughput) => !run.ns_per_call.is_empty(),
        Some(Goal::Latency) => run.latency.is_some_and(|latency| latency.p999_ns > 0),
        Some(Goal::Memory) => run.memory.is_some_and(|memory| memory.bytes_per_spell > 0.0),
        None => run.prepare_ns.is_some(),
    }
}

/// It was so far behind before that the same code is cut off in some runs and not in others.
pub(super) fn was_cut_off_by_chance((old, new): &Pair<'_>, contender: &str) -> bool {
    let times =
        old.runs.iter().chain(&old.alternatives).filter_map(|run| Goal::Throughput.figure(run));
    let far_behind = times.fold(f64::INFINITY, f64::min) * CUT_OFF_FACTOR / 2.0;
    let time = old.run_of(contender).and_then(|run| Goal::Throughput.figure(run));
    time.is_some_and(|time| time >= far_behind)
        && new.run_of(contender).is_some_and(|run| run.skipped.is_some())
}
