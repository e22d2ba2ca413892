//! Heap for each spell, and allocations, after long churn.

use grimoire_check::roster::roster;
use grimoire_check::script::Call;
use grimoire_check::words::count;
use grimoire_lab::bench_support::{Heap, Pattern, Workload};

use crate::caches::{Hashlink, Lru, Peer, Queue, Schnellru};
use crate::{CAPACITIES, SEED, print_header, print_row};

pub fn report() {
    print_header("Heap bytes for each spell after long churn", "", CAPACITIES.map(count));
    let ours =
        roster().into_iter().find(|c| c.name() == "tournament").expect("it is on the roster");
    let worst = CAPACITIES.map(|capacity| {
        let cells = Pattern::STANDARD.map(|pattern| {
            let mut player = ours.start();
            churn(pattern, capacity, Heap::default(), |calls| player.play(calls))
        });
        cells.into_iter().fold((0.0_f64, 0.0_f64), |a, b| (a.0.max(b.0), a.1.max(b.1)))
    });
    print_row("ours, worst workload", worst.map(|(bytes, _)| bytes), 0);
    print_peer::<Lru>("lru", Pattern::Zipf);
    print_peer::<Hashlink>("hashlink", Pattern::Zipf);
    print_peer::<Schnellru>("schnellru", Pattern::Zipf);
    print_peer::<Queue>("priority-queue", Pattern::Distinct);
    print_row("our allocations, `held` aside", worst.map(|(_, allocations)| allocations), 0);
}

fn print_peer<P: Peer>(name: &str, pattern: Pattern) {
    let bytes = CAPACITIES.map(|capacity| {
        let mut heap = Heap::default();
        let mut peer = heap.count(|| P::new(capacity));
        churn(pattern, capacity, heap, |calls| peer.play(calls)).0
    });
    print_row(&format!("{name}, {}", pattern.name()), bytes, 0);
}

/// Bytes for each spell at the end, and allocations after the warm-up.
fn churn(
    pattern: Pattern,
    capacity: usize,
    mut heap: Heap,
    mut play: impl FnMut(&[Call]) -> u64,
) -> (f64, f64) {
    let workload = Workload::Generated(pattern);
    let mut stream = workload.stream(capacity, SEED);
    let mut warm_allocations = None;
    for _ in 0..4 {
        let mut calls = stream.next_batch(workload.warm_up_steps(capacity));
        // Its answer is a new vector.
        calls.retain(|call| *call != Call::Held);
        heap.count(|| play(&calls));
        warm_allocations.get_or_insert(heap.allocations);
    }
    let allocations = heap.allocations - warm_allocations.unwrap_or(0);
    (heap.live as f64 / capacity as f64, allocations as f64)
}
