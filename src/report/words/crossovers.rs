//! Where the lead changes hands as the capacity grows.

use grimoire_check::words::count;

use crate::results::Benchmark;
use crate::verdict::Ranking;

/// Capacities in a row at which all of `leaders` win or tie.
struct Span<'a> {
    leaders: Vec<&'a str>,
    first: u64,
    last: u64,
}

/// A sentence for each workload whose lead changes hands.
pub fn crossovers(benchmark: &Benchmark, ranking: &Ranking<'_>) -> Vec<String> {
    let sentence = |workload: &str| {
        let phrases: Vec<String> = spans(workload, ranking).iter().map(phrase).collect();
        (phrases.len() > 1).then(|| format!("{workload}: {}.", phrases.join(", then ")))
    };
    benchmark.workloads.iter().filter_map(|workload| sentence(&workload.name)).collect()
}

fn spans<'a>(workload: &str, ranking: &Ranking<'a>) -> Vec<Span<'a>> {
    let mut spans: Vec<Span<'a>> = Vec::new();
    for ranked in ranking.cells.iter().filter(|ranked| ranked.cell.workload == workload) {
        let (winners, capacity) = (ranked.winners(), ranked.cell.capacity);
        match spans.last_mut() {
            // A tie is no crossover: the lead stays with whoever had it.
            Some(span) if span.leaders.iter().any(|leader| winners.contains(leader)) => {
                span.leaders.retain(|leader| winners.contains(leader));
                span.last = capacity;
            }
            _ => spans.push(Span { leaders: winners, first: capacity, last: capacity }),
        }
    }
    spans
}

fn phrase(Span { leaders, first, last }: &Span<'_>) -> String {
    match leaders.join(" and ") {
        leaders if first == last => format!("{leaders} at {}", count(*first)),
        leaders => format!("{leaders} from {} to {}", count(*first), count(*last)),
    }
}
