//! The pass for latency and memory. It also warms the contenders for the pass for throughput.
//!
//! Each contender plays on two copies, with every call timed, and a call counts with its lesser
//! time. Only the first copy's heap is counted, so counting cannot raise a figure.

use std::time::Instant;

use grimoire_check::Contender;
use grimoire_check::player::{Player, fold};
use grimoire_check::script::Call;
use hdrhistogram::Histogram;

use super::heap::Heap;
use super::race::Phase;
use crate::results::{Latency, Memory};

pub(super) struct Profile {
    counted: Box<dyn Player>,
    uncounted: Box<dyn Player>,
    heap: Heap,
    warm_allocations: u64,
    /// In steady state. A script may have several grimoires, and this is the largest.
    bytes: u64,
    histogram: Histogram<u64>,
    latency: Latency,
}

impl Profile {
    pub(super) fn new(contender: &Contender) -> Self {
        let mut heap = Heap::default();
        Self {
            counted: heap.count(|| contender.start()),
            uncounted: contender.start(),
            heap,
            warm_allocations: 0,
            bytes: 0,
            histogram: Histogram::new(3).expect("3 digits are allowed"),
            latency: Latency::default(),
        }
    }

    pub(super) fn play(&mut self, calls: &[Call], phase: Phase) -> u64 {
        let grimoires = calls.chunk_by(|_, next| !matches!(next, Call::New(_)));
        grimoires.map(|calls| self.play_one_grimoire(calls, phase)).fold(0, fold)
    }

    fn play_one_grimoire(&mut self, calls: &[Call], phase: Phase) -> u64 {
        let [mut ones, mut others] = [(); 2].map(|()| vec![u64::MAX; calls.len()]);
        let checksum = self.heap.count(|| self.counted.time_each(calls, &mut ones));
        let checksum = fold(checksum, self.uncounted.time_each(calls, &mut others));
        match phase {
            Phase::WarmUp => self.warm_allocations = self.heap.allocations,
            Phase::Round => self.bytes = self.bytes.max(self.heap.live.max(0) as u64),
        }
        let Latency { longest_ns, longest_warming_ns, longest_seen_ns, .. } = &mut self.latency;
        for ((one, other), call) in ones.into_iter().zip(others).zip(calls) {
            match (call, phase) {
                // It drops the last grimoire, which is no call on this one.
                (Call::New(_), _) => {}
                (_, Phase::WarmUp) => *longest_warming_ns = one.min(other).max(*longest_warming_ns),
                (_, Phase::Round) => {
                    self.histogram.record(one.min(other)).expect("the histogram grows as needed");
                    *longest_ns = one.min(other).max(*longest_ns);
                    *longest_seen_ns = one.max(other).max(*longest_seen_ns);
                }
            }
        }
        checksum
    }

    pub(super) fn latency(&self) -> Latency {
        let quantile = |share| self.histogram.value_at_quantile(share).min(self.latency.longest_ns);
        let [p50_ns, p99_ns, p999_ns] = [0.5, 0.99, 0.999].map(quantile);
        Latency { p50_ns, p99_ns, p999_ns, ..self.latency }
    }

    /// `None` if this program's allocator does not count.
    pub(super) fn memory(&self, spells: usize) -> Option<Memory> {
        let Heap { peak, allocations, .. } = self.heap;
        Heap::is_counted().then(|| Memory {
            bytes_per_spell: self.bytes as f64 / spells.max(1) as f64,
            bytes: self.bytes,
            peak_bytes: peak as u64,
            allocations_per_call: (allocations - self.warm_allocations) as f64
                / self.histogram.len().max(1) as f64,
        })
    }

    pub(super) fn into_warm_player(self) -> Box<dyn Player> {
        self.uncounted
    }
}

/// The median reading for a call that does nothing.
pub fn timer_overhead_ns() -> u64 {
    let readings = (0..10_000).map(|_| Instant::now().elapsed().as_nanos() as f64);
    crate::stats::median(readings).unwrap_or(0.0) as u64
}
