//! The sentences on where the winner loses: to other contenders, to published crates, and by other goals.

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
    let lost = (ranking.standings.len() > 1).then(|| lost_cells(ranking));
    crates.chain(lost).chain(costs).chain(longest_call(race, best)).collect()
}

fn against_plain_crates(against: &AgainstCrates<'_>, best: &str, goal: Goal) -> String {
    let &AgainstCrates { rival, lead, cells, ref losses } = against;
    let result = match (lead.is_lead(), lead.inverse().is_lead()) {
        (true, _) => "beats",
        (_, true) => "LOSES to",
        _ if lead.is_unclear() => "is too noisy to compare with",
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
        None => format!("No crate clearly beats {best} in any of those cells."),
        Some(&(factor, name, cell)) => {
            let (lost, factor) = (count(losses.len()), times(factor));
            format!(
                "A crate beats {best} in {lost} of those cells, by up to {factor} ({name}, {}).",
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
            format!("no ranked contender clearly beats {best} in any cell")
        }
        rivals => rivals,
    };
    match ranking.won_and_unclear(best) {
        (_, 0) => format!("Where {best} loses: {rivals}."),
        (_, unclear) => format!(
            "Where {best} loses: {rivals}. Noise leaves {} undecided.",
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
            "not measured, since the program's global allocator is not CountingAllocator".to_owned()
        }
        Cost::NoRival => "there is no other contender to compare with".to_owned(),
        Cost::Against(rival, ratio) if ratio.is_lead() => {
            format!("{winner} has {} the {label} of {rival}", shown(ratio))
        }
        Cost::Against(rival, ratio) if ratio.inverse().is_lead() => {
            format!(
                "{winner} is the best here too. The next best, {rival}, has {} the {label}",
                shown(ratio.inverse())
            )
        }
        Cost::Against(rival, ratio) if ratio.is_unclear() => {
            format!(
                "the runs are too noisy to tell {winner} from the best of the others, {rival} ({})",
                interval(ratio)
            )
        }
        Cost::Against(rival, _) => format!("{winner} ties with the best of the others, {rival}"),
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
        "The longest call to {winner} took {} once the cache was full, and {} while it was filling and growing.",
        longest(|latency| latency.longest_ns)?,
        longest(|latency| latency.longest_warming_ns)?,
    ))
}
