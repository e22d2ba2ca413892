//! The case against the winner.

use grimoire_common::words::{count, plural};

use crate::report::units::{duration, interval, times};
use crate::results::{Goal, Latency, Race};
use crate::verdict::Ranking;
use crate::verdict::case::{AgainstCrates, Case, Cost};
use crate::verdict::ratio::{Ratio, Ratios};

pub fn all(Case { ranking, against_crates, costs, .. }: &Case<'_>) -> Vec<String> {
    let (Ratios { race, goal }, best) = (ranking.ratios, ranking.best().name);
    let crates = against_crates.iter().map(|it| against_plain_crates(it, best, goal));
    let costs = costs.iter().map(|(goal, it)| cost(it, best, *goal));
    crates.chain([lost_cells(ranking)]).chain(costs).chain(longest_call(race, best)).collect()
}

fn against_plain_crates(against: &AgainstCrates<'_>, best: &str, goal: Goal) -> String {
    let &AgainstCrates { rival, lead, cells, ref losses } = against;
    let result = match (lead.is_lead(), lead.inverse().is_lead()) {
        (true, _) => "beats",
        (_, true) => "LOSES to",
        _ if lead.is_unclear() => "cannot be told, for noise, from",
        _ => "ties with",
    };
    let (compared, interval) = match goal {
        Goal::Throughput => (format!("is {} as fast as", times(lead.value)), interval(lead)),
        _ => (
            format!("has {} the {} of", times(lead.value.recip()), goal.label()),
            interval(lead.inverse()),
        ),
    };
    let losses = match losses.last() {
        None => "No crate is seen to beat it in any of them.".to_owned(),
        Some(&(factor, name, cell)) => {
            let (lost, factor) = (count(losses.len()), times(factor));
            format!(
                "A crate beats it in {lost} of them, by up to {factor} ({name}, {}).",
                cell.place()
            )
        }
    };
    format!(
        "On plain LRU work, {best} {result} the best published crate: over {}, it {compared} {rival} ({interval}). {losses}",
        plural(cells, "cell"),
    )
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
fn cost(cost: &Cost<'_>, winner: &str, goal: Goal) -> String {
    let shown = |ratio: Ratio| format!("{} ({})", times(ratio.value), interval(ratio));
    let label = goal.label();
    let words = match *cost {
        Cost::NotMeasured => {
            "not measured, since the program's allocator is not the counting one".to_owned()
        }
        Cost::NoRival => "there is no other contender to compare with".to_owned(),
        Cost::Against(rival, ratio) if ratio.is_lead() => {
            format!("{winner} has {} the {label} of {rival}", shown(ratio))
        }
        Cost::Against(rival, ratio) if ratio.inverse().is_lead() => {
            format!("no cost. The next best, {rival}, has {} its {label}", shown(ratio.inverse()))
        }
        Cost::Against(rival, ratio) if ratio.is_unclear() => {
            format!("too noisy to tell from the best of the others, {rival} ({})", interval(ratio))
        }
        Cost::Against(rival, _) => format!("level with the best of the others, {rival}"),
    };
    format!("{goal:?}: {words}.")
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
