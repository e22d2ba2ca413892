//! Measures one cell, an instance at a time.

use std::hash::{BuildHasher, RandomState};

use super::heap::Heap;
use super::race::{Disagreement, Entrant, Feed, Sample, Schedule, race};
use crate::results::{Cell, Latency, Memory, Run, Skip};
use crate::stats::median;

/// What a cell's entrants play.
pub struct Course<T> {
    /// One for each of the cell's `all_runs`, in that order.
    pub field: Vec<Entrant<T>>,
    pub schedule: Schedule,
    /// The work for an instance, by its number.
    pub feed: Box<dyn Fn(u64) -> Box<dyn Feed<T>>>,
    /// The most spells that the work has held at once.
    pub spells: usize,
}

/// Races fresh instances once more, and brings the cell up to date.
pub type Measurer = Box<dyn FnMut(&mut Cell) -> Result<(), Disagreement>>;

/// Timing each call of a warm-up is dear, and two instances tell a stall from a pause.
const WATCHED_WARM_UPS: u64 = 2;
/// The twin plays the work of an instance that never comes.
const TWIN_OFFSET: u64 = 1001;

impl<T: 'static> Course<T> {
    pub fn measurer(self) -> Measurer {
        let mut samples: Vec<Vec<Sample>> = self.field.iter().map(|_| Vec::new()).collect();
        let mut instance = 0;
        Box::new(move |cell| {
            let capacity = usize::try_from(cell.capacity).unwrap_or(usize::MAX);
            // So that the twins are skipped together.
            let twin_of = cell.twin.contender.clone();
            cell.twin.skipped =
                cell.twin.skipped.or(cell.run_of(&twin_of).and_then(|run| run.skipped));
            cell.rounds_per_instance = self.schedule.rounds;

            let places = cell.all_runs_mut().zip(&self.field).zip(&mut samples);
            let places: Vec<_> = places.filter(|((run, _), _)| run.skipped.is_none()).collect();
            let twin = self.field.last().expect("the twin is last");
            let feed_of = |entrant: &Entrant<T>| usize::from(std::ptr::eq(entrant, twin));
            let field: Vec<_> =
                places.iter().map(|&((_, entrant), _)| (entrant, feed_of(entrant))).collect();
            let mut feeds = [instance, instance + TWIN_OFFSET].map(&self.feed);
            let schedule =
                Schedule { watches_warm_up: instance < WATCHED_WARM_UPS, ..self.schedule };
            // Not from the run's seed: a lucky order would then come again in every run.
            let order = RandomState::new().hash_one(instance);
            let new = race(&field, capacity, schedule, &mut feeds, order)?;
            for (((run, _), samples), sample) in places.into_iter().zip(new) {
                let contender = std::mem::take(&mut run.contender);
                *run = match sample {
                    Some(sample) => {
                        samples.push(sample);
                        summary(contender, samples, self.spells)
                    }
                    None => Run { skipped: Some(Skip::CutOff), ..Run::new(&contender) },
                };
            }
            instance += 1;
            Ok(())
        })
    }
}

/// There must be a sample.
fn summary(contender: String, samples: &[Sample], spells: usize) -> Run {
    let each = |figure: &dyn Fn(&Sample) -> u64| samples.iter().map(figure).collect::<Vec<u64>>();
    let middle = |values: &[u64]| median(values.iter().map(|&v| v as f64)).unwrap_or(0.0);
    let relative = |values: &[u64]| {
        let middle = middle(values).max(1.0);
        values.iter().map(|&value| (value.max(1) as f64 / middle * 1e4).ceil() / 1e4).collect()
    };
    let quantile = |share| each(&|sample| sample.latencies.value_at_quantile(share));
    let (tails, longest, bytes) = (quantile(0.999), each(&|s| s.longest_ns), each(&|s| s.bytes));
    let warming = each(&|sample| sample.longest_warming_ns);
    let total = |values: Vec<u64>| values.into_iter().sum::<u64>() as f64;

    let latency = Latency {
        p50_ns: middle(&quantile(0.5)) as u64,
        p99_ns: middle(&quantile(0.99)) as u64,
        p999_ns: middle(&tails) as u64,
        longest_ns: longest.iter().copied().min().unwrap_or(0),
        longest_warming_ns: warming.into_iter().take(WATCHED_WARM_UPS as usize).min().unwrap_or(0),
        longest_seen_ns: longest.iter().copied().max().unwrap_or(0),
    };
    let memory = Heap::is_counted().then(|| Memory {
        bytes_per_spell: middle(&bytes) / spells.max(1) as f64,
        bytes: middle(&bytes) as u64,
        peak_bytes: middle(&each(&|sample| sample.peak_bytes)) as u64,
        allocations_per_call: total(each(&|s| s.allocations))
            / total(each(&|s| s.latencies.len())).max(1.0),
    });
    // A picosecond is precise enough, and keeps the file short.
    let rounds = samples.iter().flat_map(|sample| &sample.ns_per_call);
    Run {
        ns_per_call: rounds.map(|nanos| (nanos * 1e3).ceil().max(1.0) / 1e3).collect(),
        latency: Some(latency),
        tail_by_instance: relative(&tails),
        bytes_by_instance: if memory.is_some() { relative(&bytes) } else { Vec::new() },
        memory,
        ..Run::new(&contender)
    }
}
