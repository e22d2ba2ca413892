//! One live instance of an entrant, and the sample that is taken from it.

use std::hint::black_box;
use std::time::{Duration, Instant};

use grimoire_check::internals::{Play, fold};
use hdrhistogram::Histogram;

use super::feed::Feed;
use crate::clock;
use crate::entrant::Entrant;
use crate::heap::Heap;

/// One part in this many of each batch is not counted. It brings an entrant's code back into the
/// processor's caches, where it would otherwise matter who played before.
const LEAD_IN: usize = 8;

/// What a batch is played for.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    WarmUp,
    /// Each call is timed, to find the longest.
    WatchedWarmUp,
    /// Each call is timed, for latency and memory.
    Profile,
    /// The batch is timed as a whole, for throughput.
    Round,
}

pub struct Sample {
    /// For each round.
    pub ns_per_call: Vec<f64>,
    pub latencies: Histogram<u64>,
    pub longest_ns: u64,
    pub longest_warming_ns: u64,
    /// The most heap between two calls in steady state, and the most at any time.
    pub bytes: u64,
    pub peak_bytes: u64,
    pub allocations: u64,
}

pub struct Instance<T> {
    play: Play<T>,
    heap: Heap,
    pub spent: Duration,
    /// The items that were played in that time.
    items: usize,
    round_time: Duration,
    round_items: usize,
    sample: Sample,
}

impl<T> Instance<T> {
    pub fn new(entrant: &Entrant<T>, capacity: usize) -> Self {
        let mut heap = Heap::default();
        let play = heap.count(|| (entrant.start)(capacity));
        let sample = Sample {
            ns_per_call: Vec::new(),
            latencies: Histogram::new(3).expect("3 digits are allowed"),
            longest_ns: 0,
            longest_warming_ns: 0,
            bytes: 0,
            peak_bytes: 0,
            allocations: 0,
        };
        Self {
            play,
            heap,
            spent: Duration::ZERO,
            items: 0,
            round_time: Duration::ZERO,
            round_items: 0,
            sample,
        }
    }

    /// Returns a checksum of the answers.
    pub fn play(&mut self, batch: &[T], stage: Stage, feed: &dyn Feed<T>) -> u64 {
        let (lead_in, counted) = batch.split_at(batch.len() / LEAD_IN);
        let (checksum, time) = match stage {
            Stage::WarmUp => clock::time(|| self.heap.count(|| (self.play)(batch))),
            Stage::WatchedWarmUp | Stage::Profile => clock::time(|| {
                let items = batch.iter().enumerate();
                items
                    .map(|(at, item)| self.time_one(item, stage, at >= lead_in.len(), feed))
                    .fold(0, fold)
            }),
            Stage::Round => {
                let first = (self.play)(lead_in);
                let (rest, time) = clock::time(|| (self.play)(counted));
                self.round_time += time;
                self.round_items += counted.len();
                (fold(first, rest), time)
            }
        };
        self.spent += time;
        self.items += if stage == Stage::Round { counted.len() } else { batch.len() };
        checksum
    }

    fn time_one(&mut self, item: &T, stage: Stage, is_counted: bool, feed: &dyn Feed<T>) -> u64 {
        let allocations = self.heap.allocations;
        let (answer, nanos) = self.heap.count(|| {
            let start = Instant::now();
            let answer = (self.play)(std::slice::from_ref(black_box(item)));
            (answer, start.elapsed().as_nanos() as u64)
        });
        let sample = &mut self.sample;
        match stage {
            _ if !feed.is_call(item) => {}
            Stage::Profile => {
                if is_counted {
                    sample.latencies.record(nanos).expect("the histogram grows as needed");
                    sample.allocations += self.heap.allocations - allocations;
                }
                sample.longest_ns = sample.longest_ns.max(nanos);
                sample.bytes = sample.bytes.max(self.heap.live.max(0) as u64);
            }
            _ => sample.longest_warming_ns = sample.longest_warming_ns.max(nanos),
        }
        answer
    }

    pub fn rough_ns_per_call(&self) -> f64 {
        (self.spent.as_nanos() as f64 / self.items.max(1) as f64).ceil().max(1.0)
    }

    pub fn end_round(&mut self) {
        self.sample
            .ns_per_call
            .push(self.round_time.as_nanos() as f64 / self.round_items.max(1) as f64);
        (self.round_time, self.round_items) = (Duration::ZERO, 0);
    }

    pub fn into_sample(self) -> Sample {
        Sample { peak_bytes: self.heap.peak as u64, ..self.sample }
    }
}
