//! Plays the same work on several entrants in turn, and checks that they agree.

use std::fmt;
use std::time::{Duration, Instant};

/// How many times slower than the fastest an entrant must be, to be cut off once over budget.
pub const CUT_OFF_FACTOR: f64 = 8.0;

const FIRST_BATCH_STEPS: usize = 256;
const MAX_BATCH_STEPS: usize = 1 << 19;

/// How much work to play, in the steps that the source of batches counts in.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    /// Steps before the first round.
    pub warm_up: usize,
    /// Steps in each round.
    pub round: usize,
    /// How many rounds.
    pub rounds: usize,
    /// The time after which a far slower entrant is cut off.
    pub budget: Duration,
}

/// Whether a batch counts.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Phase {
    WarmUp,
    Round,
}

/// A name, and a function that plays a batch and returns a checksum of its answers.
pub struct Entrant<'a, T> {
    name: String,
    play: Play<'a, T>,
    spent: Duration,
    /// Nanoseconds for each item, a figure a round. `None` once cut off.
    rounds: Option<Vec<f64>>,
}

type Play<'a, T> = Box<dyn FnMut(&[T], Phase) -> u64 + 'a>;

impl<'a, T> Entrant<'a, T> {
    /// An entrant that has played nothing yet.
    pub fn new(name: &str, play: impl FnMut(&[T], Phase) -> u64 + 'a) -> Self {
        let rounds = Some(Vec::new());
        Self { name: name.to_owned(), play: Box::new(play), spent: Duration::ZERO, rounds }
    }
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

/// Each entrant's nanoseconds for each item, a figure a round, or `None` if it was cut off.
/// Batches are built outside the timing, and each goes to the entrants in another order.
pub fn race<T>(
    mut entrants: Vec<Entrant<'_, T>>,
    schedule: Schedule,
    mut next_batch: impl FnMut(usize) -> Vec<T>,
) -> Result<Vec<Option<Vec<f64>>>, Disagreement> {
    // Batches start small, so that a hopeless entrant is cut off before it gets a long one.
    let (mut batch_steps, mut turn) = (FIRST_BATCH_STEPS, 0);
    let rounds = std::iter::repeat_n((Phase::Round, schedule.round), schedule.rounds);
    for (phase, mut steps) in std::iter::once((Phase::WarmUp, schedule.warm_up)).chain(rounds) {
        let before: Vec<Duration> = entrants.iter().map(|entrant| entrant.spent).collect();
        let mut items = 0;
        while steps > 0 {
            let batch = next_batch(steps.min(batch_steps));
            play_in_turn(&mut entrants, &batch, phase, turn)?;
            cut_off_slow(&mut entrants, schedule.budget);
            steps -= steps.min(batch_steps);
            batch_steps = MAX_BATCH_STEPS.min(2 * batch_steps);
            (items, turn) = (items + batch.len(), turn + 1);
        }
        for (entrant, before) in entrants.iter_mut().zip(before) {
            if let (Phase::Round, Some(rounds)) = (phase, &mut entrant.rounds) {
                rounds.push((entrant.spent - before).as_nanos() as f64 / items as f64);
            }
        }
    }
    Ok(entrants.into_iter().map(|entrant| entrant.rounds).collect())
}

fn play_in_turn<T>(
    entrants: &mut [Entrant<'_, T>],
    batch: &[T],
    phase: Phase,
    turn: usize,
) -> Result<(), Disagreement> {
    let mut order: Vec<_> = entrants.iter_mut().filter(|e| e.rounds.is_some()).collect();
    // Rotating changes who goes first, and reversing changes whom each follows.
    let first = turn / 2 % order.len().max(1);
    order.rotate_left(first);
    if turn % 2 == 1 {
        order.reverse();
    }
    let mut agreed: Option<(u64, &str)> = None;
    for entrant in order {
        let start = Instant::now();
        let checksum = (entrant.play)(batch, phase);
        entrant.spent += start.elapsed();
        let (expected, by) = *agreed.get_or_insert((checksum, &entrant.name));
        if checksum != expected {
            return Err(Disagreement(by.to_owned(), entrant.name.clone()));
        }
    }
    Ok(())
}

fn cut_off_slow<T>(entrants: &mut [Entrant<'_, T>], budget: Duration) {
    let running = entrants.iter().filter(|entrant| entrant.rounds.is_some());
    let Some(fastest) = running.map(|entrant| entrant.spent).min() else { return };
    let limit = budget.max(fastest.mul_f64(CUT_OFF_FACTOR));
    for entrant in entrants.iter_mut().filter(|entrant| entrant.spent > limit) {
        entrant.rounds = None;
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    const SCHEDULE: Schedule = Schedule { warm_up: 1, round: 1, rounds: 5, budget: Duration::MAX };

    #[test]
    fn every_entrant_plays_every_batch_in_changing_order() {
        let log = RefCell::new(String::new());
        let entrant = |name| {
            let log = &log;
            Entrant::new(name, move |_: &[()], _| {
                log.borrow_mut().push_str(name);
                0
            })
        };
        let rounds = race(["a", "b", "c"].map(entrant).into(), SCHEDULE, |n| vec![(); n]).unwrap();
        assert_eq!(*log.borrow(), ["abc", "cba", "bca", "acb", "cab", "bac"].concat());
        assert!(rounds.iter().all(|rounds| rounds.as_ref().unwrap().len() == 5));
    }

    #[test]
    fn different_checksums_end_the_race() {
        let entrants = vec![Entrant::new("a", |_: &[()], _| 1), Entrant::new("b", |_, _| 2)];
        let error = race(entrants, SCHEDULE, |n| vec![(); n]).unwrap_err();
        assert_eq!(error.to_string(), "a and b gave different answers to the same calls");
    }

    #[test]
    fn only_an_entrant_both_over_budget_and_far_behind_is_cut_off() {
        let still_in = |budget| {
            let mut entrants = [1, 7, 9].map(|seconds| Entrant::<()> {
                spent: Duration::from_secs(seconds),
                ..Entrant::new("", |_, _| 0)
            });
            cut_off_slow(&mut entrants, Duration::from_secs(budget));
            entrants.map(|entrant| entrant.rounds.is_some())
        };
        assert_eq!((still_in(0), still_in(10)), ([true, true, false], [true; 3]));
    }
}
