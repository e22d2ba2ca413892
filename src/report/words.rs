//! The verdict in sentences, the same in every report.

use grimoire_check::words::{count, plural};

use super::units::{duration, interval, margin, times};
use crate::results::{Cell, Goal, Results, Study};
use crate::verdict::ratio::{RISK, Ratio};
use crate::verdict::{Contest, Outcome, Ranking};

pub struct Words {
    pub headline: String,
    pub margin: String,
    /// For a trace, whose headline is about its own keys: the verdict among the Grimoires.
    pub among_grimoires: Option<String>,
    /// The case against the winner, and what it costs on the other goals.
    pub caveats: Vec<String>,
    /// What must be read with the headline.
    pub warnings: Vec<String>,
}

impl Goal {
    pub fn label(self) -> &'static str {
        match self {
            Self::Throughput => "time for each call",
            Self::Latency => "p99.9 latency",
            Self::Memory => "memory for each spell",
        }
    }
}

impl Words {
    /// `on_keys` ranks `results.keys`.
    pub fn new(results: &Results, ranking: &Ranking<'_>, on_keys: Option<&Ranking<'_>>) -> Self {
        let (study, best, goal) = (&results.grimoire, ranking.best().name, results.goal);
        let costs = Goal::ALL
            .into_iter()
            .filter(|&other| other != goal)
            .map(|goal| cost(study, best, goal));
        let caveats = (against_alternatives(study, ranking, goal).into_iter())
            .chain([case_against(ranking)])
            .chain(costs)
            .chain(longest_call(study, best));

        let failed = results.checks.iter().filter(|check| check.finding.is_some());
        let mut warnings = Vec::from_iter(cliff_of_winner(results, ranking));
        warnings.extend(
            failed.map(|c| format!("{} failed the checks and is not ranked.", c.contender)),
        );
        warnings.extend(super::curve::better_policy(&results.curve));
        if results.provenance.debug_build {
            warnings.push("This was a debug build: its timings mean nothing.".to_owned());
        }
        let (headline, margin) = (headline(ranking, goal), sureness(study, ranking));
        let caveats = caveats.collect();
        match on_keys.zip(results.keys.as_ref()) {
            None => Self { headline, margin, among_grimoires: None, caveats, warnings },
            Some((on_keys, keys)) => Self {
                headline: headline_on_keys(on_keys, goal),
                margin: sureness(keys, on_keys),
                among_grimoires: Some(format!(
                    "A Grimoire takes only names of letters and stores no value. If that will do: {headline} {margin}"
                )),
                caveats,
                warnings,
            },
        }
    }
}

/// What `name` is to `other`, where `deficit` says how many times worse the other is.
fn compared(name: &str, other: &str, deficit: f64, goal: Goal) -> String {
    match goal {
        Goal::Throughput => format!("{name} is {} as fast as {other}", times(deficit)),
        _ => format!("{name} has {} the {} of {other}", times(deficit.recip()), goal.label()),
    }
}

fn undecided(ranking: &Ranking<'_>, goal: Goal) -> Option<String> {
    let (leaders, label) = (ranking.leaders().join(" and "), goal.label());
    match ranking.outcome {
        Outcome::Winner => None,
        Outcome::Tie => Some(format!(
            "A tie between {leaders}: in {label}, they differ by less than the noise. Ship either."
        )),
        Outcome::CannotTell => Some(format!(
            "Cannot tell between {leaders}: the timings are too noisy. Stop other work on the machine and run again, without --quick or on fewer cells."
        )),
    }
}

fn headline(ranking: &Ranking<'_>, goal: Goal) -> String {
    let (best, runner_up) = (ranking.best().name, ranking.standings.get(1));
    undecided(ranking, goal).unwrap_or_else(|| {
        match runner_up.map(|other| (other, other.deficit)) {
            Some((other, _)) if other.skipped > 0 => {
                format!("Ship {best}: every other contender was too slow in some cell.")
            }
            Some((other, Some(lead))) if goal == Goal::Throughput => {
                format!(
                    "Ship {best}: it is {} as fast as the runner-up, {}.",
                    times(lead.value),
                    other.name
                )
            }
            Some((other, Some(lead))) => {
                format!(
                    "Ship {best}: the runner-up, {}, has {} its {}.",
                    other.name,
                    times(lead.value),
                    goal.label()
                )
            }
            _ => format!("Ship {best}: no other contender was ranked."),
        }
    })
}

fn headline_on_keys(ranking: &Ranking<'_>, goal: Goal) -> String {
    let best = ranking.best().name;
    let ours = ranking.standings[1..].iter().find(|other| other.name == "Cache");
    let rival =
        ours.or(ranking.standings.get(1)).and_then(|rival| Some((rival.name, rival.deficit?)));
    match (undecided(ranking, goal), rival) {
        (Some(words), _) => format!("{words} That is on the trace's own keys."),
        (None, Some((rival, lead))) => {
            format!("For these keys, ship {best}: {}.", compared("it", rival, lead.value, goal))
        }
        (None, None) => format!("For these keys, ship {best}."),
    }
}

fn sureness(study: &Study, ranking: &Ranking<'_>) -> String {
    let best = ranking.best().name;
    let runner_up = ranking.standings.get(1).and_then(|other| Some((other.name, other.deficit?)));
    let spread = match runner_up {
        _ if !study.has_instances() => {
            format!(" The noise floor is {}.", margin(ranking.scales.noise_floor()))
        }
        Some((name, lead)) => {
            format!(" Its lead over {name} is {}, at 99% confidence.", interval(lead))
        }
        None => String::new(),
    };
    format!(
        "That is the geometric mean over {}, each a workload at a capacity; {best} wins or ties {}.{spread}",
        plural(ranking.cells.len(), "cell"),
        ranking.cells.iter().filter(|contest| contest.winners().contains(&best)).count(),
    )
}

/// How the winner does against the best of the plain LRU crates, where they could run.
fn against_alternatives(study: &Study, ranking: &Ranking<'_>, goal: Goal) -> Option<String> {
    let (best, scales) = (ranking.best().name, ranking.scales);
    let plain =
        study.alternatives.iter().map(|it| &*it.name).filter(|&name| name != crate::peers::QUEUE);
    let leads = plain.clone().filter_map(|name| Some((name, scales.overall(name, best)?)));
    let (rival, lead) = leads.min_by(|a, b| a.1.value.total_cmp(&b.1.value))?;
    let cells: Vec<&Cell> =
        study.cells.iter().filter(|cell| cell.run_of(rival).is_some()).collect();
    let losses = cells.iter().filter_map(|&cell| {
        let deficits = plain
            .clone()
            .filter_map(|name| Some((scales.over(&[cell], best, name, RISK)?, name, cell)));
        deficits
            .filter(|(deficit, ..)| deficit.is_lead())
            .max_by(|a, b| a.0.value.total_cmp(&b.0.value))
    });
    let losses: Vec<(Ratio, &str, &Cell)> = losses.collect();
    let worst = losses.iter().max_by(|a, b| a.0.value.total_cmp(&b.0.value));
    let result = match (lead.is_lead(), lead.inverse().is_lead()) {
        (true, _) => "beats",
        (_, true) => "LOSES to",
        _ => "ties with",
    };
    let shown = if goal == Goal::Throughput { lead } else { lead.inverse() };
    Some(format!(
        "On plain LRU work, {best} {result} the best published crate: over {}, {} ({}). {}",
        plural(cells.len(), "cell"),
        compared("it", rival, lead.value, goal),
        interval(shown),
        worst.map_or("No crate beats it in any of them.".to_owned(), |(deficit, name, cell)| {
            let (losses, by) = (count(losses.len()), times(deficit.value));
            format!(
                "A crate beats it in {losses} of them, by up to {by} ({name}, {}).",
                cell.place()
            )
        }),
    ))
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
        let wins = lost.clone().filter(|contest| contest.order[0].name == rival.name);
        let leads =
            wins.clone().filter_map(|contest| Some((contest.place_of(best)?.factor, contest.cell)));
        let (lead, cell) = leads.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let cells = plural(wins.count(), "cell");
        Some(format!("{} wins {cells}, by up to {} ({})", rival.name, times(lead), cell.place()))
    });
    match rivals.collect::<Vec<_>>().join("; ") {
        rivals if rivals.is_empty() => {
            format!(
                "Where another wins: nowhere. No contender beats {best} beyond noise in any cell."
            )
        }
        rivals => format!("Where another wins: {rivals}."),
    }
}

fn cost(study: &Study, winner: &str, goal: Goal) -> String {
    let (topic, label) = (format!("{goal:?}"), goal.label());
    let Some(ranking) = Ranking::new(study, goal) else {
        return format!(
            "{topic}: not measured, since the program's allocator is not the counting one."
        );
    };
    let shown = |ratio: Ratio| match study.has_instances() {
        true => format!("{} ({})", times(ratio.value), interval(ratio)),
        false => times(ratio.value),
    };
    let rival = ranking.standings.iter().find(|other| other.name != winner);
    match rival.and_then(|rival| Some((rival.name, ranking.scales.overall(winner, rival.name)?))) {
        Some((rival, ratio)) if ratio.is_lead() => {
            format!("{topic}: {winner} has {} the {label} of {rival}.", shown(ratio))
        }
        Some((rival, ratio)) if ratio.inverse().is_lead() => {
            format!(
                "{topic}: no cost. The next best, {rival}, has {} its {label}.",
                shown(ratio.inverse())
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
        cell.place()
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
    let lead = ranking.scales.over(&[standard.cell], plain.name, fast.name, RISK)?;
    let prepare = |name| study.cells.first()?.run_of(name)?.prepare_ns.map(duration);
    Some(format!(
        "For a new boss on the standard shop, {} answers {} as fast as {} ({}). Preparing that shop, once, takes it {} against {}.",
        fast.name,
        times(lead.value),
        plain.name,
        interval(lead),
        prepare(fast.name)?,
        prepare(plain.name)?,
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
