//! Measures one workload at one capacity (a *cell*). Each sample comes from fresh instances.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use super::feed::Feed;
use super::heat::{Finish, Participant, Schedule, heat};
use super::instance::Sample;
use crate::entrant::Entrant;
use crate::heap::Heap;
use crate::results::{Cell, Latency, Memory, Run, Skip};
use crate::stats::median;

/// Timing each call of a warm-up is costly. Two instances tell the machine's stall from the cache's pause.
const WATCHED_WARM_UPS: u64 = 2;
/// The twin is the control copy of one entrant. Its seeds are this far from those of the others.
const TWIN_OFFSET: u64 = 1001;

/// Who plays what in a cell.
pub struct CellPlan<T> {
    /// The ranked entrants, and then any alternatives.
    pub field: Vec<Entrant<T>>,
    pub schedule: Schedule,
    /// The work for an instance, by its number.
    pub feed: Box<dyn Fn(u64) -> Box<dyn Feed<T>>>,
    /// The most entries that the work holds at once.
    pub entries: usize,
}

/// A cell's plan, and the samples so far.
pub struct Sampler<T> {
    plan: CellPlan<T>,
    /// The place in the field of the entrant that runs twice.
    original: usize,
    /// Those of each entrant, and last those of the twin.
    samples: Vec<Vec<Sample>>,
    heats: u64,
    pub spent: Duration,
}

impl<T: Send + Sync> Sampler<T> {
    pub fn new(plan: CellPlan<T>, original: usize) -> Self {
        let samples = (0..=plan.field.len()).map(|_| Vec::new()).collect();
        Self { plan, original, samples, heats: 0, spent: Duration::ZERO }
    }

    /// Races a fresh instance of every entrant that is still in, and brings the cell up to date.
    pub fn sample(&mut self, cell: &mut Cell) -> Result<(), String> {
        let CellPlan { field, schedule, feed, entries } = &self.plan;
        let capacity = usize::try_from(cell.capacity).unwrap_or(usize::MAX);
        if let skipped @ Some(_) = cell.runs[self.original].skipped {
            cell.twin = Run { skipped, ..Run::new(&cell.twin.contender) };
        }

        let twin = Participant { entrant: &field[self.original], feed: 1, is_ranked: false };
        let ranked = cell.runs.len();
        let participant = |(at, entrant)| Participant { entrant, feed: 0, is_ranked: at < ranked };
        let participants = field.iter().enumerate().map(participant).chain([twin]);
        let records = cell.all_runs_mut().zip(&mut self.samples);
        let (participants, records): (Vec<_>, Vec<_>) =
            participants.zip(records).filter(|(_, (run, _))| run.skipped.is_none()).unzip();

        let mut feeds = [self.heats, self.heats + TWIN_OFFSET].map(feed);
        let schedule = Schedule { watches_warm_up: self.heats < WATCHED_WARM_UPS, ..*schedule };
        // Not from the run's seed: a lucky order would then come again in every run.
        let order = RandomState::new().hash_one(self.heats);
        let new_samples = heat(&participants, capacity, schedule, &mut feeds, order)?;
        self.heats += 1;

        for ((run, samples), new) in records.into_iter().zip(new_samples) {
            *run = match new {
                Finish::Sampled(sample) => {
                    samples.push(sample);
                    summary(&run.contender, samples, *entries)
                }
                Finish::CutOff { ns_per_call } => Run {
                    skipped: Some(Skip::CutOff),
                    rough_ns_per_call: Some(ns_per_call),
                    ..Run::new(&run.contender)
                },
            };
        }
        Ok(())
    }
}

/// There must be a sample.
fn summary(contender: &str, samples: &[Sample], entries: usize) -> Run {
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
        bytes_per_spell: middle(&bytes) / entries.max(1) as f64,
        bytes: middle(&bytes) as u64,
        peak_bytes: middle(&each(&|sample| sample.peak_bytes)) as u64,
        allocations_per_call: total(each(&|s| s.allocations))
            / total(each(&|s| s.latencies.len())).max(1.0),
    });
    // A picosecond is precise enough, and keeps the file short.
    let rounds = samples.iter().flat_map(|sample| &sample.ns_per_call);
    Run {
        ns_per_call: rounds.map(|nanos| (nanos * 1e3).ceil().max(1.0) / 1e3).collect(),
        rounds_apart: Some(samples.iter().map(|it| it.rounds_apart).sum()).filter(|&it| it > 0),
        latency: Some(latency),
        tail_by_instance: relative(&tails),
        bytes_by_instance: if memory.is_some() { relative(&bytes) } else { Vec::new() },
        memory,
        ..Run::new(contender)
    }
}
