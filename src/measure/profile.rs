//! The pass for latency and memory, apart from the one for throughput.
//!
//! Each contender plays on two copies. The first copy's heap is counted through the warm-up and
//! one round; then counting stops, and every call of another round is timed on both.

use std::time::{Duration, Instant};

use hdrhistogram::Histogram;

use super::Settings;
use super::heap::Heap;
use super::race::{Disagreement, Entrant, Phase, Schedule, race};
use crate::results::{Latency, Memory, Run};
use crate::roster::{Contender, Player, fold};
use crate::script::Call;
use crate::workload::Workload;

struct Probe {
    copies: [Box<dyn Player>; 2],
    heap: Heap,
    warm_allocations: u64,
    counted_calls: usize,
    histogram: Histogram<u64>,
    latency: Latency,
}

pub(super) fn profile(
    field: Vec<(&Contender, &mut Run)>,
    workload: &Workload,
    capacity: usize,
    settings: Settings,
) -> Result<(), Disagreement> {
    let mut probes: Vec<Probe> = field.iter().map(|(contender, _)| Probe::new(contender)).collect();
    let entrants = field.iter().zip(&mut probes).map(|((contender, _), probe)| {
        Entrant::new(&contender.name, |calls, phase| probe.play(calls, phase))
    });
    let schedule = Schedule {
        warm_up: workload.warm_up_steps(capacity),
        round: workload.round_steps(capacity / 2, settings.round_steps),
        rounds: 2,
        budget: Duration::MAX,
    };
    let mut stream = workload.stream(capacity, settings.seed);
    race(entrants.collect(), schedule, |steps| stream.next_batch(steps))?;

    for ((_, run), probe) in field.into_iter().zip(probes) {
        let [p50_ns, p99_ns, p999_ns] = [0.5, 0.99, 0.999]
            .map(|share| probe.histogram.value_at_quantile(share).min(probe.latency.longest_ns));
        run.latency = Some(Latency { p50_ns, p99_ns, p999_ns, ..probe.latency });
        run.memory = Heap::is_counted().then(|| Memory {
            bytes_per_spell: probe.heap.live as f64 / stream.most_held().max(1) as f64,
            bytes: probe.heap.live.max(0) as u64,
            peak_bytes: probe.heap.peak as u64,
            allocations_per_call: (probe.heap.allocations - probe.warm_allocations) as f64
                / probe.counted_calls as f64,
        });
    }
    Ok(())
}

impl Probe {
    fn new(contender: &Contender) -> Self {
        let mut heap = Heap::default();
        Self {
            copies: [heap.count(|| contender.start()), contender.start()],
            heap,
            warm_allocations: 0,
            counted_calls: 0,
            histogram: Histogram::new(3).expect("3 digits are allowed"),
            latency: Latency::default(),
        }
    }

    fn play(&mut self, calls: &[Call], phase: Phase) -> u64 {
        let [first, second] = &mut self.copies;
        if phase == Phase::Round(0) {
            self.counted_calls += calls.len();
            return fold(self.heap.count(|| first.play(calls)), second.play(calls));
        }
        let [mut ones, mut others] = [(); 2].map(|()| vec![u64::MAX; calls.len()]);
        let checksum = match phase {
            Phase::WarmUp => self.heap.count(|| first.time_each(calls, &mut ones)),
            Phase::Round(_) => first.time_each(calls, &mut ones),
        };
        let checksum = fold(checksum, second.time_each(calls, &mut others));
        if phase == Phase::WarmUp {
            self.warm_allocations = self.heap.allocations;
        }
        let Latency { longest_ns, longest_warming_ns, longest_seen_ns, .. } = &mut self.latency;
        for ((one, other), call) in ones.into_iter().zip(others).zip(calls) {
            match (call, phase) {
                // It drops the last grimoire, which is no call on this one.
                (Call::New(_), _) => {}
                (_, Phase::WarmUp) => *longest_warming_ns = one.min(other).max(*longest_warming_ns),
                (_, Phase::Round(_)) => {
                    self.histogram.record(one.min(other)).expect("the histogram grows as needed");
                    *longest_ns = one.min(other).max(*longest_ns);
                    *longest_seen_ns = one.max(other).max(*longest_seen_ns);
                }
            }
        }
        checksum
    }
}

/// The median reading for a call that does nothing.
pub fn timer_overhead_ns() -> u64 {
    let readings = (0..10_000).map(|_| Instant::now().elapsed().as_nanos() as f64);
    crate::stats::median(readings).unwrap_or(0.0) as u64
}
