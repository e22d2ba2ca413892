//! The sentences on workloads whose winner changes as the capacity grows.

use std::collections::BTreeSet;

use grimoire_common::words::count;

use crate::results::Race;
use crate::verdict::{CellRanking, Ranking};

/// A sentence for each workload that more than one contender wins outright.
pub fn crossovers(race: &Race, ranking: &Ranking<'_>) -> Vec<String> {
    let sentence = |workload: &str| {
        let cells =
            Vec::from_iter(ranking.cells.iter().filter(|ranked| ranked.cell.workload == workload));
        let outright =
            cells.iter().map(|ranked| ranked.winners()).filter(|winners| winners.len() == 1);
        let phrases = Vec::from_iter(cells.chunk_by(|a, b| leader(a) == leader(b)).map(phrase));
        (BTreeSet::from_iter(outright).len() > 1)
            .then(|| format!("{workload}: {}.", phrases.join(", then ")))
    };
    race.workloads.iter().filter_map(|workload| sentence(&workload.name)).collect()
}

fn leader<'a>(ranked: &CellRanking<'a>) -> &'a str {
    match ranked.winners()[..] {
        [winner] => winner,
        _ if ranked.is_unclear() => "unclear",
        _ => "a tie",
    }
}

/// For capacities in a row with the same leader.
fn phrase(span: &[&CellRanking<'_>]) -> String {
    let (leader, first) = (leader(span[0]), count(span[0].cell.capacity));
    match span {
        [_, .., last] => format!("{leader} from {first} to {}", count(last.cell.capacity)),
        _ => format!("{leader} at {first}"),
    }
}
