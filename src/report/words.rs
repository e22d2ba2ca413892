//! The verdict in sentences, the same in every report.

use grimoire_check::words::{count, plural};

use super::units::{duration, margin, times};
use crate::results::{Cell, Goal, Results, Study};
use crate::verdict::{Contest, Ranking};

pub struct Words {
    pub headline: String,
    pub margin: String,
    /// The case against the winner, and what it costs on the other goals.
    pub caveats: Vec<String>,
    /// Why the run as a whole deserves less trust.
    pub warnings: Vec<String>,
}

impl Goal {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Throughput => "time for each call",
            Self::Latency => "p99.9 latency",
            Self::Memory => "memory for each spell",
        }
    }
}

pub fn place(cell: &Cell) -> String {
    format!("{} at {}", cell.workload, count(cell.capacity))
}

impl Words {
    pub fn new(results: &Results, ranking: &Ranking<'_>) -> Self {
        let (best, goal) = (ranking.best().name, results.goal);
        let leaders: Vec<&str> = ranking.leaders().iter().map(|leader| leader.name).collect();
        let runner_up = ranking.standings.get(1);
        let lead = runner_up.and_then(|other| ranking.head_to_head(other.name, best));
        let headline = match (runner_up, lead) {
            _ if leaders.len() > 1 => format!(
                "A tie between {}: in {}, they differ by less than the noise. Ship either.",
                leaders.join(" and "),
                goal.label()
            ),
            (Some(other), _) if other.skipped > 0 => {
                format!("Ship {best}: every other contender was too slow in some cell.")
            }
            (Some(other), Some(lead)) if goal == Goal::Throughput => {
                format!(
                    "Ship {best}: it is {} as fast as the runner-up, {}.",
                    times(lead),
                    other.name
                )
            }
            (Some(other), Some(lead)) => {
                format!(
                    "Ship {best}: the runner-up, {}, has {} its {}.",
                    other.name,
                    times(lead),
                    goal.label()
                )
            }
            _ => format!("Ship {best}: no other contender was ranked."),
        };
        let margin = format!(
            "That is the geometric mean over {}, each a workload at a capacity; {best} wins or ties {}. The noise floor is {}.",
            plural(ranking.cells.len(), "cell"),
            ranking.cells.iter().filter(|contest| contest.winners().contains(&best)).count(),
            margin(ranking.noise),
        );
        let costs = Goal::ALL
            .into_iter()
            .filter(|&other| other != goal)
            .map(|goal| cost(&results.grimoire, best, goal));
        let caveats = [case_against(ranking)]
            .into_iter()
            .chain(costs)
            .chain(longest_call(&results.grimoire, best));

        let failed = results.checks.iter().filter(|check| check.finding.is_some());
        let mut warnings: Vec<_> = failed
            .map(|check| format!("{} failed the checks and is not ranked.", check.contender))
            .collect();
        warnings.extend(cliff_of_winner(results, ranking));
        if results.provenance.debug_build {
            warnings.push("This was a debug build: its timings mean nothing.".to_owned());
        }
        Self { headline, margin, caveats: caveats.collect(), warnings }
    }
}

fn cliff_of_winner(results: &Results, ranking: &Ranking<'_>) -> Option<String> {
    let hunt_of = |name| results.hunts.iter().find(|hunt| hunt.contender == name);
    let best = ranking.best().name;
    let cliff = hunt_of(best)?.cliffs.iter().max_by(|a, b| a.growth.total_cmp(&b.growth))?;
    let mut others = ranking.standings.iter().map(|standing| standing.name);
    let instead = match others.find(|&name| hunt_of(name).is_some_and(|h| h.cliffs.is_empty())) {
        Some(name) => format!("The best contender with none found is {name}."),
        None => "Every contender has one.".to_owned(),
    };
    Some(format!(
        "But {best} has a cliff ({}): {} {instead}",
        cliff.kind,
        super::cliffs::words(cliff)
    ))
}

fn case_against(ranking: &Ranking<'_>) -> String {
    let best = ranking.best().name;
    let lost = ranking.cells.iter().filter(|contest| !contest.winners().contains(&best));
    let rivals = ranking.standings[1..].iter().filter_map(|rival| {
        let wins = lost.clone().filter(|contest| contest.order[0].0 == rival.name);
        let leads =
            wins.clone().filter_map(|contest| Some((contest.factor_of(best)?, contest.cell)));
        let (lead, cell) = leads.max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(format!(
            "{} wins {}, by up to {} ({})",
            rival.name,
            plural(wins.count(), "cell"),
            times(lead),
            place(cell)
        ))
    });
    match rivals.collect::<Vec<_>>().join("; ") {
        rivals if rivals.is_empty() => format!(
            "Where another wins: nowhere. No contender beats {best} beyond noise in any cell."
        ),
        rivals => format!("Where another wins: {rivals}."),
    }
}

fn cost(study: &Study, winner: &str, goal: Goal) -> String {
    let topic = format!("{goal:?}");
    let Some(ranking) = Ranking::new(study, goal) else {
        return format!(
            "{topic}: not measured, since the program's allocator is not the counting one."
        );
    };
    let rival = ranking.standings.iter().find(|other| other.name != winner);
    match rival.and_then(|rival| Some((rival.name, ranking.head_to_head(winner, rival.name)?))) {
        Some((rival, ratio)) if ratio > ranking.noise => {
            format!("{topic}: {winner} has {} the {} of {rival}.", times(ratio), goal.label())
        }
        Some((rival, ratio)) if ratio.recip() > ranking.noise => {
            format!(
                "{topic}: no cost. The next best, {rival}, has {} its {}.",
                times(ratio.recip()),
                goal.label()
            )
        }
        Some((rival, _)) => format!("{topic}: level with the best of the others, {rival}."),
        None => format!("{topic}: there is no other contender to compare with."),
    }
}

fn longest_call(study: &Study, winner: &str) -> Option<String> {
    let longest = |cell: &Cell| {
        cell.run_of(winner)?
            .latency
            .map(|latency| latency.longest_ns.max(latency.longest_warming_ns))
    };
    let (nanos, cell) = study
        .cells
        .iter()
        .filter_map(|cell| Some((longest(cell)?, cell)))
        .max_by_key(|&(nanos, _)| nanos)?;
    Some(format!(
        "Its longest single call, filling included, took {} ({}).",
        duration(nanos as f64),
        place(cell)
    ))
}

/// For each workload whose lead changes hands, who leads over which capacities.
pub fn crossovers(study: &Study, ranking: &Ranking<'_>) -> Vec<String> {
    let of_workload = |workload: &str| {
        // A tie is no crossover: the lead stays with whoever had it.
        let mut spans: Vec<(Vec<&str>, u64, u64)> = Vec::new();
        for contest @ Contest { cell, .. } in
            ranking.cells.iter().filter(|contest| contest.cell.workload == workload)
        {
            let winners = contest.winners();
            match spans
                .last_mut()
                .filter(|(leaders, ..)| leaders.iter().any(|leader| winners.contains(leader)))
            {
                Some((leaders, _, last)) => {
                    leaders.retain(|leader| winners.contains(leader));
                    *last = cell.capacity;
                }
                None => spans.push((winners, cell.capacity, cell.capacity)),
            }
        }
        let phrases = spans.iter().map(|&(ref leaders, first, last)| match leaders.join(" and ") {
            leaders if first == last => format!("{leaders} at {}", count(first)),
            leaders => format!("{leaders} from {} to {}", count(first), count(last)),
        });
        (spans.len() > 1)
            .then(|| format!("{workload}: {}.", phrases.collect::<Vec<_>>().join(", then ")))
    };
    study.workloads.iter().filter_map(|workload| of_workload(&workload.name)).collect()
}

/// The lines of code that adopt a contender.
pub fn adoption(study: &Study, winner: &str) -> Option<String> {
    let path =
        study.contenders.iter().find(|contender| contender.name == winner)?.type_path.as_ref()?;
    let path = if path.contains('<') { format!("<{path}>") } else { path.clone() };
    let capacity = match study.cells.as_slice() {
        [first, rest @ ..] if rest.iter().all(|cell| cell.capacity == first.capacity) => {
            first.capacity
        }
        _ => 1024,
    };
    Some(format!(
        "use grimoire_cache::Grimoire;\n\nlet mut book = {path}::new({capacity});\nbook.prepare(\"frost\", 2, 3);\nbook.cast(\"frost\");"
    ))
}

pub fn duel(study: &Study, ranking: &Ranking<'_>) -> Option<String> {
    let ([fast, plain], standard) = (ranking.standings.first_chunk()?, ranking.cells.first()?);
    let prepare = |name| study.cells.first()?.run_of(name)?.prepare_ns.map(duration);
    Some(format!(
        "For a new boss on the standard shop, {} answers {} as fast as {}. Preparing that shop, once, takes it {} against {}. The noise floor is {}.",
        fast.name,
        times(standard.factor_of(plain.name)? / standard.factor_of(fast.name)?),
        plain.name,
        prepare(fast.name)?,
        prepare(plain.name)?,
        margin(ranking.noise),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verdict::tests::study;

    #[test]
    fn crossovers_and_the_case_against_name_who_wins_where() {
        let study =
            study(&[[20.0, 10.0, 50.0, 20.0], [10.0, 10.0, 50.0, 10.0], [10.0, 90.0, 50.0, 10.0]]);
        let ranking = Ranking::new(&study, Goal::Throughput).unwrap();
        assert_eq!(crossovers(&study, &ranking), ["w: b from 1 to 2, then a at 3."]);
        assert_eq!(
            case_against(&ranking),
            "Where another wins: b wins 1 cell, by up to 2.00× (w at 1)."
        );
    }
}
