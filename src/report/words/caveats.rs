//! The case against the winner.

use grimoire_common::words::{count, plural};
use strum::VariantArray;

use crate::report::units::{duration, interval, times};
use crate::results::{Cell, Goal, Latency, Race};
use crate::verdict::Ranking;
use crate::verdict::ratio::{RISK, Ratio, Ratios};

pub fn all(ranking: &Ranking<'_>) -> Vec<String> {
    let (Ratios { race, goal }, best) = (ranking.ratios, ranking.best().name);
    let mut caveats = Vec::from_iter(against_plain_crates(ranking.ratios, best));
    caveats.push(lost_cells(ranking));
    let other_goals = Goal::VARIANTS.iter().filter(|&&other| other != goal);
    caveats.extend(other_goals.map(|&goal| cost(race, best, goal)));
    caveats.extend(longest_call(race, best));
    caveats
}

/// How the winner does against the best of the plain LRU crates, where they could run.
fn against_plain_crates(ratios: Ratios<'_>, best: &str) -> Option<String> {
    let Ratios { race, goal } = ratios;
    let crates = race.plain_crates();
    let leads = crates.iter().filter_map(|&name| Some((name, ratios.overall(name, best)?)));
    let (rival, lead) = leads.min_by(|a, b| a.1.value.total_cmp(&b.1.value))?;
    let cells = Vec::from_iter(race.cells.iter().filter(|cell| cell.run_of(rival).is_some()));
    let result = match (lead.is_lead(), lead.inverse().is_lead()) {
        (true, _) => "beats",
        (_, true) => "LOSES to",
        _ if lead.is_unclear() => "cannot be told, for noise, from",
        _ => "ties with",
    };
    Some(format!(
        "On plain LRU work, {best} {result} the best published crate: over {}, {} ({}). {}",
        plural(cells.len(), "cell"),
        compared("it", rival, lead.value, goal),
        interval(if goal == Goal::Throughput { lead } else { lead.inverse() }),
        losses_to_crates(ratios, best, &crates, &cells),
    ))
}

/// What `name` is to `other`, where `deficit` says how many times worse the other is.
fn compared(name: &str, other: &str, deficit: f64, goal: Goal) -> String {
    match goal {
        Goal::Throughput => format!("{name} is {} as fast as {other}", times(deficit)),
        _ => format!("{name} has {} the {} of {other}", times(deficit.recip()), goal.label()),
    }
}

fn losses_to_crates(ratios: Ratios<'_>, best: &str, crates: &[&str], cells: &[&Cell]) -> String {
    let mut losses = Vec::new();
    for &cell in cells {
        let deficits =
            crates.iter().filter_map(|name| Some((ratios.over(&[cell], best, name, RISK)?, name)));
        let worst = deficits
            .filter(|(deficit, _)| deficit.is_lead())
            .max_by(|a, b| a.0.value.total_cmp(&b.0.value));
        losses.extend(worst.map(|(deficit, name)| (deficit.value, name, cell)));
    }
    let Some((factor, name, cell)) = losses.iter().max_by(|a, b| a.0.total_cmp(&b.0)) else {
        return "No crate is seen to beat it in any of them.".to_owned();
    };
    let (lost, factor) = (count(losses.len()), times(*factor));
    format!("A crate beats it in {lost} of them, by up to {factor} ({name}, {}).", cell.place())
}

/// The cells that another contender wins.
pub fn lost_cells(ranking: &Ranking<'_>) -> String {
    let best = ranking.best().name;
    let lost = ranking.cells.iter().filter(|ranked| !ranked.winners().contains(&best));
    let rivals = ranking.standings[1..].iter().filter_map(|rival| {
        let wins = lost.clone().filter(|ranked| ranked.order[0].name == rival.name);
        let leads =
            wins.clone().filter_map(|ranked| Some((ranked.place_of(best)?.factor, ranked.cell)));
        let (lead, cell) = leads.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let cells = plural(wins.count(), "cell");
        Some(format!("{} wins {cells}, by up to {} ({})", rival.name, times(lead), cell.place()))
    });
    let rivals = match rivals.collect::<Vec<_>>().join("; ") {
        rivals if rivals.is_empty() => {
            format!("no ranked contender is seen to beat {best} in any cell")
        }
        rivals => rivals,
    };
    match ranking.won_and_unclear(best) {
        (_, 0) => format!("Where another wins: {rivals}."),
        (_, unclear) => format!(
            "Where another wins: {rivals}. In {}, noise leaves it open.",
            plural(unclear, "cell")
        ),
    }
}

/// What shipping the winner costs by another goal.
fn cost(race: &Race, winner: &str, goal: Goal) -> String {
    let (topic, label) = (format!("{goal:?}"), goal.label());
    let Some(ranking) = Ranking::new(race, goal) else {
        return format!(
            "{topic}: not measured, since the program's allocator is not the counting one."
        );
    };
    let shown = |ratio: Ratio| format!("{} ({})", times(ratio.value), interval(ratio));
    let rival = ranking.standings.iter().find(|other| other.name != winner);
    match rival.and_then(|rival| Some((rival.name, ranking.ratios.overall(winner, rival.name)?))) {
        Some((rival, ratio)) if ratio.is_lead() => {
            format!("{topic}: {winner} has {} the {label} of {rival}.", shown(ratio))
        }
        Some((rival, ratio)) if ratio.inverse().is_lead() => {
            format!(
                "{topic}: no cost. The next best, {rival}, has {} its {label}.",
                shown(ratio.inverse())
            )
        }
        Some((rival, ratio)) if ratio.is_unclear() => {
            format!(
                "{topic}: too noisy to tell from the best of the others, {rival} ({}).",
                interval(ratio)
            )
        }
        Some((rival, _)) => format!("{topic}: level with the best of the others, {rival}."),
        None => format!("{topic}: there is no other contender to compare with."),
    }
}

fn longest_call(race: &Race, winner: &str) -> Option<String> {
    let longest = |figure: fn(Latency) -> u64| {
        let each = race
            .cells
            .iter()
            .filter_map(|cell| Some((figure(cell.run_of(winner)?.latency?), cell)));
        let (nanos, cell) = each.max_by_key(|&(nanos, _)| nanos)?;
        Some(format!("{} ({})", duration(nanos as f64), cell.place()))
    };
    Some(format!(
        "Once warm, its longest call took {}. While it filled, and its storage grew, one took {}.",
        longest(|latency| latency.longest_ns)?,
        longest(|latency| latency.longest_warming_ns)?,
    ))
}
