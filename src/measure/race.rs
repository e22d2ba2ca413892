//! Plays the same work on fresh instances of several entrants in turn, and checks that they agree.

use std::fmt;
use std::hint::black_box;
use std::rc::Rc;
use std::time::{Duration, Instant};

use grimoire_check::Contender;
use grimoire_check::player::fold;
use grimoire_check::script::Call;
use hdrhistogram::Histogram;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::clock;
use super::heap::Heap;
use crate::results::Described;

/// How many times slower than the fastest an entrant must be, to be cut off once over budget.
pub const CUT_OFF_FACTOR: f64 = 8.0;

const FIRST_BATCH_STEPS: usize = 1024;
const MAX_BATCH_STEPS: usize = 1 << 16;
/// This share of each batch is not counted. It brings an entrant's code back into the processor's
/// caches, where it would otherwise matter who played before.
const LEAD_IN: usize = 8;

/// Whatever can be raced on items of a type: a `Contender`, a published cache, a duel's search.
pub struct Entrant<T> {
    pub described: Described,
    start: Rc<dyn Fn(usize) -> Play<T>>,
}

/// Plays a batch, and returns a checksum of the answers.
type Play<T> = Box<dyn FnMut(&[T]) -> u64>;

impl<T> Entrant<T> {
    /// `start` makes an instance for a capacity.
    pub fn new<P: FnMut(&[T]) -> u64 + 'static>(
        described: Described,
        start: impl Fn(usize) -> P + 'static,
    ) -> Self {
        Self { described, start: Rc::new(move |capacity| Box::new(start(capacity))) }
    }
}

impl<T> Clone for Entrant<T> {
    fn clone(&self) -> Self {
        Self { described: self.described.clone(), start: Rc::clone(&self.start) }
    }
}

impl From<&Contender> for Entrant<Call> {
    fn from(contender: &Contender) -> Self {
        let published = contender.name() == crate::peers::QUEUE;
        let type_path = (!published).then(|| contender.type_path().to_owned());
        let described = Described::new(contender.name(), contender.about());
        let contender = contender.clone();
        Self::new(Described { type_path, published, ..described }, move |_| {
            let mut player = contender.start();
            move |calls: &[Call]| player.play(calls)
        })
    }
}

/// How much work an instance plays, in the steps that its feed counts in.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    pub warm_up: usize,
    /// Whether the calls of the warm-up are timed one by one, to find the longest.
    pub watches_warm_up: bool,
    /// Steps whose calls are timed one by one, for latency.
    pub profile: usize,
    /// Steps in each round of throughput.
    pub round: usize,
    pub rounds: usize,
    /// The time after which a far slower entrant is cut off.
    pub budget: Duration,
}

/// An endless supply of work.
pub trait Feed<T> {
    fn next_batch(&mut self, steps: usize) -> Vec<T>;

    /// Whether an item's time counts as that of a call.
    fn is_call(&self, _: &T) -> bool {
        true
    }
}

/// What one instance of one entrant showed.
pub struct Sample {
    pub ns_per_call: Vec<f64>,
    pub latencies: Histogram<u64>,
    pub longest_ns: u64,
    pub longest_warming_ns: u64,
    /// The most heap between two calls in steady state, and the most at any time.
    pub bytes: u64,
    pub peak_bytes: u64,
    pub allocations: u64,
}

/// Two entrants answered the same batch differently.
#[derive(Debug)]
pub struct Disagreement(String, String);

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} and {} gave different answers to the same calls", self.0, self.1)
    }
}

impl std::error::Error for Disagreement {}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    WarmUp { watched: bool },
    Profile,
    Round,
}

struct Instance<'a, T> {
    /// Its entrant's place in the field.
    place: usize,
    feed: usize,
    name: &'a str,
    play: Play<T>,
    heap: Heap,
    spent: Duration,
    /// The time and the items.
    in_this_round: (Duration, usize),
    sample: Sample,
}

/// A sample for each entrant, or `None` if it was cut off. Batches are built outside the timing.
/// `seed` decides the order in which the instances are made, and in which they play each batch.
///
/// Each entrant comes with the number of its feed. A twin needs one of its own: on the same calls
/// it would teach the processor's branch predictor the answers, to its original's gain.
pub fn race<T>(
    field: &[(&Entrant<T>, usize)],
    capacity: usize,
    schedule: Schedule,
    feeds: &mut [Box<dyn Feed<T>>],
    seed: u64,
) -> Result<Vec<Option<Sample>>, Disagreement> {
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let mut places = Vec::from_iter(0..field.len());
    places.shuffle(&mut rng);
    let mut instances: Vec<_> =
        places.into_iter().map(|place| Instance::new(field[place], place, capacity)).collect();

    let warm_up = (Phase::WarmUp { watched: schedule.watches_warm_up }, schedule.warm_up);
    let rounds = std::iter::repeat_n((Phase::Round, schedule.round), schedule.rounds);
    // Batches start small, so that a hopeless entrant is cut off before it gets a long one.
    let mut batch_steps = FIRST_BATCH_STEPS;
    for (phase, mut steps) in
        [warm_up, (Phase::Profile, schedule.profile)].into_iter().chain(rounds)
    {
        while steps > 0 {
            let batches: Vec<_> =
                feeds.iter_mut().map(|feed| feed.next_batch(steps.min(batch_steps))).collect();
            instances.shuffle(&mut rng);
            play_in_turn(&mut instances, &batches, phase, &*feeds[0])?;
            cut_off_slow(&mut instances, schedule.budget);
            steps -= steps.min(batch_steps);
            batch_steps = MAX_BATCH_STEPS.min(2 * batch_steps);
        }
        for instance in instances.iter_mut().filter(|_| phase == Phase::Round) {
            let (time, items) = std::mem::take(&mut instance.in_this_round);
            instance.sample.ns_per_call.push(time.as_nanos() as f64 / items.max(1) as f64);
        }
    }
    let mut samples: Vec<Option<Sample>> = field.iter().map(|_| None).collect();
    for Instance { place, heap, sample, .. } in instances {
        samples[place] = Some(Sample { peak_bytes: heap.peak as u64, ..sample });
    }
    Ok(samples)
}

fn play_in_turn<T>(
    instances: &mut [Instance<'_, T>],
    batches: &[Vec<T>],
    phase: Phase,
    feed: &dyn Feed<T>,
) -> Result<(), Disagreement> {
    let mut agreed: Vec<Option<(u64, &str)>> = vec![None; batches.len()];
    for instance in instances {
        let checksum = instance.play_batch(&batches[instance.feed], phase, feed);
        let (expected, by) = *agreed[instance.feed].get_or_insert((checksum, instance.name));
        if checksum != expected {
            return Err(Disagreement(by.to_owned(), instance.name.to_owned()));
        }
    }
    Ok(())
}

fn cut_off_slow<T>(instances: &mut Vec<Instance<'_, T>>, budget: Duration) {
    let Some(fastest) = instances.iter().map(|instance| instance.spent).min() else { return };
    let limit = budget.max(fastest.mul_f64(CUT_OFF_FACTOR));
    instances.retain(|instance| instance.spent <= limit);
}

impl<'a, T> Instance<'a, T> {
    fn new((entrant, feed): (&'a Entrant<T>, usize), place: usize, capacity: usize) -> Self {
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
        let (spent, in_this_round) = Default::default();
        Self {
            place,
            feed,
            name: &entrant.described.name,
            play,
            heap,
            spent,
            in_this_round,
            sample,
        }
    }

    fn play_batch(&mut self, batch: &[T], phase: Phase, feed: &dyn Feed<T>) -> u64 {
        let lead_in = batch.len() / LEAD_IN;
        let (checksum, time) = match phase {
            Phase::WarmUp { watched: false } => {
                clock::time(|| self.heap.count(|| (self.play)(batch)))
            }
            Phase::Round => {
                let first = (self.play)(&batch[..lead_in]);
                let (rest, time) = clock::time(|| (self.play)(&batch[lead_in..]));
                self.in_this_round.0 += time;
                self.in_this_round.1 += batch.len() - lead_in;
                (fold(first, rest), time)
            }
            _ => clock::time(|| {
                let answers = batch
                    .iter()
                    .enumerate()
                    .map(|(at, item)| self.time_one(item, phase, at >= lead_in, feed));
                answers.fold(0, fold)
            }),
        };
        self.spent += time;
        checksum
    }

    fn time_one(&mut self, item: &T, phase: Phase, is_warm: bool, feed: &dyn Feed<T>) -> u64 {
        let allocations = self.heap.allocations;
        let (answer, nanos) = self.heap.count(|| {
            let start = Instant::now();
            let answer = (self.play)(std::slice::from_ref(black_box(item)));
            (answer, start.elapsed().as_nanos() as u64)
        });
        let sample = &mut self.sample;
        match phase {
            _ if !feed.is_call(item) => {}
            Phase::Profile => {
                if is_warm {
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
}

/// A feed of the same items again and again.
pub struct Cycle<T> {
    items: Rc<[T]>,
    played: usize,
}

impl<T> Cycle<T> {
    pub fn new(items: &Rc<[T]>) -> Self {
        Self { items: Rc::clone(items), played: 0 }
    }
}

impl<T: Clone> Feed<T> for Cycle<T> {
    fn next_batch(&mut self, steps: usize) -> Vec<T> {
        self.played += steps;
        (self.played - steps..self.played)
            .map(|at| self.items[at % self.items.len()].clone())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::collections::HashSet;

    use super::*;

    const SCHEDULE: Schedule = Schedule {
        warm_up: 1,
        watches_warm_up: true,
        profile: 1,
        round: 1,
        rounds: 40,
        budget: Duration::MAX,
    };

    fn entrant(name: &str, play: impl Fn() -> u64 + Clone + 'static) -> Entrant<()> {
        Entrant::new(Described::new(name, ""), move |_| {
            let play = play.clone();
            move |items: &[()]| items.iter().map(|()| play()).sum()
        })
    }

    fn run(field: &[Entrant<()>]) -> Result<Vec<Option<Sample>>, Disagreement> {
        let field = Vec::from_iter(field.iter().map(|entrant| (entrant, 0)));
        race(&field, 1, SCHEDULE, &mut [Box::new(Cycle::new(&[()].into()))], 1)
    }

    #[test]
    fn every_entrant_plays_every_batch_in_changing_order() {
        let log = Rc::new(RefCell::new(Vec::with_capacity(200)));
        let samples = run(&["a", "b", "c"].map(|name| {
            let log = Rc::clone(&log);
            entrant(name, move || {
                log.borrow_mut().push(name);
                0
            })
        }));
        let orders: HashSet<_> = log.borrow().chunks(3).map(<[_]>::concat).collect();
        assert_eq!(orders, ["abc", "cba", "bca", "acb", "cab", "bac"].map(String::from).into());
        assert!(samples.unwrap().iter().all(|s| s.as_ref().unwrap().ns_per_call.len() == 40));
    }

    #[test]
    fn different_checksums_end_the_race() {
        let error = run(&[entrant("a", || 1), entrant("b", || 2)]).err().unwrap();
        assert!(error.to_string().ends_with("gave different answers to the same calls"));
    }

    #[test]
    fn only_an_entrant_both_over_budget_and_far_behind_is_cut_off() {
        let entrant = entrant("", || 0);
        let still_in = |budget| {
            let mut instances = Vec::from([1, 7, 9].map(|seconds| Instance {
                spent: Duration::from_secs(seconds),
                ..Instance::new((&entrant, 0), 0, 1)
            }));
            cut_off_slow(&mut instances, Duration::from_secs(budget));
            instances.len()
        };
        assert_eq!((still_in(0), still_in(10)), (2, 3));
    }
}
