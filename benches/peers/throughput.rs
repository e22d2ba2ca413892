//! Our throughput over each peer's, interleaved and checked by checksum.

use std::time::Duration;

use grimoire_check::script::Call;
use grimoire_check::words::count;
use grimoire_lab::bench_support::{
    Entrant, Pattern, Schedule, Workload, geometric_mean, median, race,
};

use crate::caches::{Bare, General, Hashlink, Lru, Ours, Peer, Queue, Schnellru};
use crate::{CAPACITIES, SEED, print_header, print_row};

type Rival = (&'static str, fn(&str, usize) -> Entrant<'static, Call>);

const OURS: Rival = ("ours", entrant::<Ours>);
const GENERAL: Rival = ("`Cache` with the peers' keys", entrant::<General>);
const LRU: Rival = ("lru", entrant::<Lru>);
const HASHLINK: Rival = ("hashlink", entrant::<Hashlink>);
const SCHNELLRU: Rival = ("schnellru", entrant::<Schnellru>);
const QUEUE: Rival = ("priority-queue", entrant::<Queue>);
const BARE: Rival = ("bare lookup", entrant::<Bare>);

fn entrant<P: Peer + 'static>(name: &str, capacity: usize) -> Entrant<'static, Call> {
    let mut peer = P::new(capacity);
    Entrant::new(name, move |calls, _| peer.play(calls))
}

pub fn report() {
    let races: [(Pattern, &[Rival]); 5] = [
        (Pattern::Hits, &[OURS, LRU, HASHLINK, SCHNELLRU, GENERAL, BARE]),
        (Pattern::Zipf, &[OURS, LRU, HASHLINK, SCHNELLRU, GENERAL]),
        (Pattern::Scan, &[OURS, LRU, HASHLINK, SCHNELLRU, GENERAL]),
        (Pattern::Levels, &[OURS, QUEUE]),
        (Pattern::Distinct, &[OURS, QUEUE]),
    ];
    let title = "Our throughput over the other's, by capacity (below 1, we lose)";
    print_header(title, "workload, against", CAPACITIES.map(count));

    let mut leads: Vec<(&str, f64)> = Vec::new();
    for (pattern, rivals) in races {
        let cells = CAPACITIES.map(|capacity| nanos_per_call(pattern, capacity, rivals));
        print_row(
            &format!("{}: our ns a call", pattern.name()),
            cells.iter().map(|cell| cell[0]),
            1,
        );
        for (at, &(name, _)) in rivals.iter().enumerate().skip(1) {
            let ratios = cells.iter().map(|cell| cell[at] / cell[0]);
            print_row(&format!("{}, {name}", pattern.name()), ratios.clone(), 2);
            leads.extend(ratios.map(|ratio| (name, ratio)));
        }
    }

    print_header("Over all cells", "against", ["geometric mean", "worst cell"].map(String::from));
    for (name, _) in [LRU, HASHLINK, SCHNELLRU, QUEUE, BARE, GENERAL] {
        let ratios = leads.iter().filter(|lead| lead.0 == name).map(|lead| lead.1);
        let summary = [geometric_mean(ratios.clone()), ratios.reduce(f64::min)];
        print_row(name, summary.into_iter().flatten(), 2);
    }
}

fn nanos_per_call(pattern: Pattern, capacity: usize, rivals: &[Rival]) -> Vec<f64> {
    let workload = Workload::Generated(pattern);
    let schedule = Schedule {
        warm_up: workload.warm_up_steps(capacity),
        round: workload.round_steps(capacity, 100_000),
        rounds: 9,
        budget: Duration::MAX,
    };
    let mut stream = workload.stream(capacity, SEED);
    let entrants = rivals.iter().map(|(name, start)| start(name, capacity)).collect();
    let rounds = race(entrants, schedule, |steps| stream.next_batch(steps)).expect("peers agree");
    rounds.into_iter().filter_map(|rounds| median(rounds?)).collect()
}
