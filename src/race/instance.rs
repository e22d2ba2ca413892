//! One running instance of an entrant, and the times and memory that are measured on it.

use std::hint::black_box;
use std::time::{Duration, Instant};

use grimoire_check::internals::{Handle, Play, fold};
use hdrhistogram::Histogram;

use super::crew::{Alone, share};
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
    /// For each round. With several threads, it is the time of the thread that makes the call.
    pub ns_per_call: Vec<f64>,
    pub latencies: Histogram<u64>,
    pub longest_ns: u64,
    pub longest_warming_ns: u64,
    /// The most heap between two calls in steady state, and the most at any time. With several
    /// threads, both are read between batches.
    pub bytes: u64,
    pub peak_bytes: u64,
    pub allocations: u64,
    /// The rounds in which its threads hardly met.
    pub rounds_apart: usize,
}

pub struct Instance<T> {
    driver: Driver<T>,
    pub spent: Duration,
    /// The items that were played in that time.
    items: usize,
    /// The mean time of a call in each of the last two batches.
    recent_calls: [Duration; 2],
    round_time: Duration,
    round_items: usize,
    /// Those of them that its threads played one after another.
    items_apart: usize,
    sample: Sample,
}

enum Driver<T> {
    OneThread(Meter<Play<T>>),
    Threads(Vec<Alone<Meter<Handle<T>>>>),
}

/// What one thread plays, and what it has measured of single calls.
struct Meter<P> {
    play: P,
    heap: Heap,
    sample: Sample,
}

impl Sample {
    fn new() -> Self {
        Self {
            ns_per_call: Vec::new(),
            latencies: Histogram::new(3).expect("3 digits are allowed"),
            longest_ns: 0,
            longest_warming_ns: 0,
            bytes: 0,
            peak_bytes: 0,
            allocations: 0,
            rounds_apart: 0,
        }
    }

    fn add_calls(mut self, other: &Self) -> Self {
        self.latencies += &other.latencies;
        self.longest_ns = self.longest_ns.max(other.longest_ns);
        self.longest_warming_ns = self.longest_warming_ns.max(other.longest_warming_ns);
        self.allocations += other.allocations;
        self
    }
}

impl<T: Sync> Instance<T> {
    /// With `threads`, the entrant must have handles.
    pub fn new(entrant: &Entrant<T>, capacity: usize, threads: Option<usize>) -> Self {
        let mut heap = Heap::default();
        let driver = match threads.zip(entrant.handles.as_ref()) {
            None => {
                let play = heap.count(|| (entrant.start)(capacity));
                Driver::OneThread(Meter { play, heap, sample: Sample::new() })
            }
            Some((threads, start)) => {
                let handles = heap.count(|| start(capacity, threads)).into_iter();
                let meter =
                    |play| Meter { play, heap: std::mem::take(&mut heap), sample: Sample::new() };
                Driver::Threads(handles.map(meter).map(Alone).collect())
            }
        };
        let (spent, recent_calls, round_time) = Default::default();
        Self {
            driver,
            spent,
            items: 0,
            recent_calls,
            round_time,
            round_items: 0,
            items_apart: 0,
            sample: Sample::new(),
        }
    }

    /// Returns a checksum of the answers, which means nothing with several threads.
    pub fn play(&mut self, batch: &[T], stage: Stage, feed: &dyn Feed<T>) -> u64 {
        let (lead_in, counted) = batch.split_at(batch.len() / LEAD_IN);
        let (checksum, items, time) = match &mut self.driver {
            Driver::OneThread(meter) => {
                let mut play =
                    |items, is_counted| meter.play(items, stage, is_counted, |it| feed.is_call(it));
                let first = play(lead_in, false);
                let (rest, time) = clock::time(|| play(counted, true));
                (fold(first, rest), counted.len(), time)
            }
            Driver::Threads(meters) => {
                let shift = share(meters, batch, lead_in.len(), |meter, turn, is_counted| {
                    meter.0.play(turn, stage, is_counted, |_| true)
                });
                let live =
                    meters.iter().map(|meter| meter.0.heap.live).sum::<isize>().max(0) as u64;
                self.sample.peak_bytes = self.sample.peak_bytes.max(live);
                if stage == Stage::Profile {
                    self.sample.bytes = self.sample.bytes.max(live);
                }
                self.items_apart +=
                    if stage == Stage::Round && shift.was_apart { shift.items } else { 0 };
                (shift.hits, shift.items, shift.time)
            }
        };
        self.spent += time;
        self.items += items;
        self.recent_calls = [self.recent_calls[1], time.div_f64(items.max(1) as f64)];
        if stage == Stage::Round {
            self.round_time += time;
            self.round_items += items;
        }
        checksum
    }

    /// The mean time of a call, in the faster of the last two batches.
    pub fn recent_call(&self) -> Duration {
        self.recent_calls[0].min(self.recent_calls[1])
    }

    pub fn rough_ns_per_call(&self) -> f64 {
        (self.spent.as_nanos() as f64 / self.items.max(1) as f64).ceil().max(1.0)
    }

    pub fn end_round(&mut self) {
        self.sample
            .ns_per_call
            .push(self.round_time.as_nanos() as f64 / self.round_items.max(1) as f64);
        self.sample.rounds_apart += usize::from(2 * self.items_apart > self.round_items);
        (self.round_time, self.round_items, self.items_apart) = (Duration::ZERO, 0, 0);
    }

    pub fn into_sample(self) -> Sample {
        match self.driver {
            Driver::OneThread(Meter { heap, sample, .. }) => Sample {
                ns_per_call: self.sample.ns_per_call,
                peak_bytes: heap.peak as u64,
                ..sample
            },
            Driver::Threads(meters) => {
                meters.iter().fold(self.sample, |all, meter| all.add_calls(&meter.0.sample))
            }
        }
    }
}

impl<P> Meter<P> {
    fn play<T>(
        &mut self,
        items: &[T],
        stage: Stage,
        is_counted: bool,
        is_call: impl Fn(&T) -> bool,
    ) -> u64
    where
        P: FnMut(&[T]) -> u64,
    {
        match stage {
            Stage::Round => (self.play)(items),
            Stage::WarmUp => self.heap.count(|| (self.play)(items)),
            Stage::WatchedWarmUp | Stage::Profile => items.iter().fold(0, |checksum, item| {
                let allocations = self.heap.allocations;
                let (answer, nanos) = self.heap.count(|| {
                    let start = Instant::now();
                    let answer = (self.play)(std::slice::from_ref(black_box(item)));
                    (answer, start.elapsed().as_nanos() as u64)
                });
                if is_call(item) {
                    self.record(nanos, self.heap.allocations - allocations, stage, is_counted);
                }
                fold(checksum, answer)
            }),
        }
    }

    fn record(&mut self, nanos: u64, allocations: u64, stage: Stage, is_counted: bool) {
        let sample = &mut self.sample;
        if stage != Stage::Profile {
            sample.longest_warming_ns = sample.longest_warming_ns.max(nanos);
            return;
        }
        if is_counted {
            sample.latencies.record(nanos).expect("the histogram grows as needed");
            sample.allocations += allocations;
        }
        sample.longest_ns = sample.longest_ns.max(nanos);
        sample.bytes = sample.bytes.max(self.heap.live.max(0) as u64);
    }
}
