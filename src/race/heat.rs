//! Times one fresh instance of every entrant on the same batches, and checks that their answers agree.

use std::time::Duration;

use grimoire_common::threads::side_by_side;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use super::feed::Feed;
use super::instance::{Instance, Sample, Stage};
use crate::entrant::Entrant;
use crate::results::CUT_OFF_FACTOR;

const FIRST_BATCH_STEPS: usize = 1024;
const MAX_BATCH_STEPS: usize = 1 << 16;

/// The default limit on the mean time of a call in generated work. A linear scan reaches it at a few
/// thousand entries, and would take minutes to fill the largest capacity.
pub const SLOWEST_CALL: Duration = Duration::from_micros(5);

/// When an entrant that is `CUT_OFF_FACTOR` times slower than the fastest stops being timed.
#[derive(Clone, Copy, Debug)]
pub enum CutOff {
    /// Once one instance has used this much time, measured against the fastest ranked entrant.
    AfterTotal(Duration),
    /// Once its mean call took longer than this in two batches in a row, so that one stall is not enough.
    AfterSlowCalls(Duration),
}

/// How much work an instance gets. A step is one request, or one line of a script.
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
    pub cut_off: CutOff,
    /// `None` plays on this thread, with no sharing.
    pub threads: Option<usize>,
}

/// An entrant as it takes part in one heat.
pub struct Participant<'a, T> {
    pub entrant: &'a Entrant<T>,
    /// Which of the feeds it plays. A twin needs one of its own: on the same calls it would teach
    /// the processor's branch predictor the answers, to its original's gain.
    pub feed: usize,
    pub is_ranked: bool,
}

pub enum Finish {
    Sampled(Sample),
    /// With the time of a call until then, which is rough: it was not warmed up.
    CutOff {
        ns_per_call: f64,
    },
}

/// Returns how each participant finished. `seed` decides the order in which the instances are made, and in
/// which they get each batch. The error names two entrants that disagreed.
pub fn heat<T: Send + Sync>(
    field: &[Participant<'_, T>],
    capacity: usize,
    schedule: Schedule,
    feeds: &mut [Box<dyn Feed<T>>],
    seed: u64,
) -> Result<Vec<Finish>, String> {
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let mut places = Vec::from_iter(0..field.len());
    places.shuffle(&mut rng);
    let start =
        |place: usize| (place, Instance::new(field[place].entrant, capacity, schedule.threads));
    let mut running: Vec<_> = places.into_iter().map(start).collect();

    let mut finished = Vec::new();
    // Batches start small, so that a hopeless entrant is cut off before it gets a long one.
    let mut batch_steps = FIRST_BATCH_STEPS;
    for (stage, mut steps) in schedule.stages() {
        while steps > 0 {
            let next = |feed: &mut Box<dyn Feed<T>>| feed.next_batch(steps.min(batch_steps));
            let batches = match stage {
                // A batch that another core wrote is slower to read, which only a warm-up can afford.
                Stage::WarmUp | Stage::WatchedWarmUp => {
                    side_by_side(Vec::from_iter(&mut *feeds), next)
                }
                Stage::Profile | Stage::Round => feeds.iter_mut().map(next).collect(),
            };
            running.shuffle(&mut rng);

            // For each feed, the first checksum and who gave it.
            let mut first: Vec<Option<(u64, &str)>> = vec![None; feeds.len()];
            for (place, instance) in &mut running {
                let Participant { entrant, feed, .. } = field[*place];
                let (checksum, name) =
                    (instance.play(&batches[feed], stage, &*feeds[feed]), &*entrant.described.name);
                if !entrant.must_agree || schedule.threads.is_some() {
                    continue;
                }
                let (expected, other) = *first[feed].get_or_insert((checksum, name));
                if checksum != expected {
                    return Err(format!(
                        "{other} and {name} gave different answers to the same calls"
                    ));
                }
            }
            let (cost, allowed, ranked_only): (fn(&Instance<T>) -> Duration, _, _) =
                match schedule.cut_off {
                    CutOff::AfterTotal(total) => (|it| it.spent, total, true),
                    CutOff::AfterSlowCalls(call) => (Instance::recent_call, call, false),
                };
            let pacers = running.iter().filter(|(at, _)| field[*at].is_ranked || !ranked_only);
            let limit = time_limit(pacers.map(|(_, instance)| cost(instance)), allowed);
            for (place, slow) in running.extract_if(.., |(_, instance)| cost(instance) > limit) {
                finished.push((place, Finish::CutOff { ns_per_call: slow.rough_ns_per_call() }));
            }
            steps -= steps.min(batch_steps);
            batch_steps = MAX_BATCH_STEPS.min(2 * batch_steps);
        }
        if stage == Stage::Round {
            running.iter_mut().for_each(|(_, instance)| instance.end_round());
        }
    }
    finished
        .extend(running.into_iter().map(|(place, it)| (place, Finish::Sampled(it.into_sample()))));
    finished.sort_by_key(|&(place, _)| place);
    Ok(finished.into_iter().map(|(_, finish)| finish).collect())
}

/// An instance is cut off once it is both over the time that is `allowed` and far behind the fastest.
fn time_limit(costs: impl Iterator<Item = Duration>, allowed: Duration) -> Duration {
    allowed.max(costs.min().unwrap_or_default().mul_f64(CUT_OFF_FACTOR))
}

impl Schedule {
    /// Each with its number of steps.
    fn stages(self) -> impl Iterator<Item = (Stage, usize)> {
        let warm_up = if self.watches_warm_up { Stage::WatchedWarmUp } else { Stage::WarmUp };
        let rounds = std::iter::repeat_n((Stage::Round, self.round), self.rounds);
        [(warm_up, self.warm_up), (Stage::Profile, self.profile)].into_iter().chain(rounds)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::sync::{Arc, Mutex};

    use super::*;
    use crate::race::feed::Cycle;
    use crate::results::Described;

    const SCHEDULE: Schedule = Schedule {
        warm_up: 1,
        watches_warm_up: true,
        profile: 1,
        round: 1,
        rounds: 40,
        cut_off: CutOff::AfterTotal(Duration::MAX),
        threads: None,
    };

    fn entrant(name: &str, play: impl Fn() -> u64 + Clone + Send + Sync + 'static) -> Entrant<()> {
        Entrant::new(Described::new(name, ""), move |_| {
            let play = play.clone();
            move |items: &[()]| items.iter().map(|()| play()).sum()
        })
    }

    fn run(field: &[Entrant<()>]) -> Result<Vec<Finish>, String> {
        let field = Vec::from_iter(field.iter().map(|entrant| Participant {
            entrant,
            feed: 0,
            is_ranked: true,
        }));
        heat(&field, 1, SCHEDULE, &mut [Box::new(Cycle::new(&[()].into()))], 1)
    }

    #[test]
    fn every_entrant_plays_every_batch_in_changing_order() {
        let log = Arc::new(Mutex::new(Vec::with_capacity(200)));
        let samples = run(&["a", "b", "c"].map(|name| {
            let log = Arc::clone(&log);
            entrant(name, move || {
                log.lock().unwrap().push(name);
                0
            })
        }));
        let orders: HashSet<_> = log.lock().unwrap().chunks(3).map(<[_]>::concat).collect();
        assert_eq!(orders, ["abc", "cba", "bca", "acb", "cab", "bac"].map(String::from).into());
        let has_every_round =
            |finish: &Finish| matches!(finish, Finish::Sampled(s) if s.ns_per_call.len() == 40);
        assert!(samples.unwrap().iter().all(has_every_round));
    }

    /// Races a ranked entrant, which sleeps in the batches that `naps` names, beside a fast unranked one.
    fn is_cut_off(cut_off: CutOff, naps: fn(usize) -> bool) -> bool {
        let batches = Arc::new(AtomicUsize::new(0));
        let slow = entrant("slow", move || {
            if naps(batches.fetch_add(1, Ordering::Relaxed)) {
                std::thread::sleep(Duration::from_millis(20));
            }
            0
        });
        let fast = entrant("fast", || 0);
        let field = [(&slow, true), (&fast, false)];
        let field = field.map(|(entrant, is_ranked)| Participant { entrant, feed: 0, is_ranked });
        let schedule = Schedule { cut_off, rounds: 4, ..SCHEDULE };
        let finished = heat(&field, 1, schedule, &mut [Box::new(Cycle::new(&[()].into()))], 1);
        matches!(finished.unwrap()[0], Finish::CutOff { .. })
    }

    #[test]
    fn an_unranked_entrant_does_not_use_up_a_ranked_ones_total() {
        assert!(!is_cut_off(CutOff::AfterTotal(Duration::ZERO), |_| true));
    }

    #[test]
    fn slow_calls_cut_an_entrant_off_and_single_stalls_do_not() {
        let cut_off = CutOff::AfterSlowCalls(Duration::from_millis(19));
        assert!(is_cut_off(cut_off, |batch| batch >= 3));
        assert!(!is_cut_off(cut_off, |batch| batch % 3 == 0));
    }

    #[test]
    fn different_checksums_end_the_heat() {
        let error = run(&[entrant("a", || 1), entrant("b", || 2)]).err().unwrap();
        assert!(error.ends_with("gave different answers to the same calls"));
    }

    #[test]
    fn only_an_entrant_both_over_budget_and_far_behind_is_cut_off() {
        let spent = [1, 7, 9].map(Duration::from_secs);
        let still_in = |budget| {
            let limit = time_limit(spent.into_iter(), Duration::from_secs(budget));
            spent.iter().filter(|&&time| time <= limit).count()
        };
        assert_eq!((still_in(0), still_in(10)), (2, 3));
    }
}
