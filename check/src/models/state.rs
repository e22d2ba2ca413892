//! `State` is the contents of a reference model after some calls. `AnswerCheck` checks a cache's answers.

use crate::judge::clock::Span;
use crate::judge::problem::Problem;
use crate::script::{Answer, Call, Key};

/// A reference implementation of a cache. Scripts are generated against it, so that each call can suit the
/// state.
pub trait State: Send {
    fn step(&mut self, call: &Call) -> Outcome;

    /// Whether a cache may answer `actual` where the step gave `expected`.
    fn allows(&self, expected: &Answer, actual: &Answer) -> bool {
        expected == actual
    }

    /// Makes a call to which the cache answered `actual`, and returns the number of entries after it.
    fn check(&mut self, call: &Call, actual: &Answer) -> Result<usize, Problem> {
        match self.step(call).answer {
            expected if self.allows(&expected, actual) => Ok(self.count()),
            expected => Err(Problem::answer(&expected, actual)),
        }
    }

    fn count(&self) -> usize;

    /// How much of the capacity is taken.
    fn load(&self) -> usize {
        self.count()
    }

    fn capacity(&self) -> usize;

    fn peek(&self, key: &Key) -> Option<Held>;

    /// One of the keys, in an order that depends only on the calls so far. O(1).
    fn key_at(&self, index: usize) -> Option<Key>;

    /// Every key, in that order.
    fn keys(&self) -> Vec<Key> {
        (0..self.count()).filter_map(|index| self.key_at(index)).collect()
    }

    /// The entry that is next in line to be evicted.
    fn candidate(&self) -> Option<Key>;

    /// `None` too where entries have no priority.
    fn candidate_power(&self) -> Option<u64> {
        None
    }

    /// How many uses have happened since the least recently used entry was used.
    fn greatest_age(&self) -> u64;

    /// A hash that is equal for two states that differ only in their values and their history.
    fn digest(&self) -> u64;

    fn cloned(&self) -> Box<dyn State>;
}

/// Decides whether each answer of a cache is allowed.
pub trait AnswerCheck {
    /// Returns how many entries the cache is known to hold. The answer has the form that its call gives.
    fn judge(&mut self, call: &Call, answer: Answer, now: Span) -> Result<usize, Problem>;

    /// Called for a call that the cache does not offer.
    fn pass_over(&mut self, _: &Call) {}
}

/// A cache must give the answers of this state.
impl AnswerCheck for Box<dyn State> {
    fn judge(&mut self, call: &Call, answer: Answer, _: Span) -> Result<usize, Problem> {
        self.check(call, &answer)
    }
}

pub struct Outcome {
    pub answer: Answer,
    /// The entry that the call evicted, spent or removed.
    pub forgotten: Option<Key>,
}

/// An entry, apart from its key, its value and its last use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Held {
    pub power: u64,
    pub charges: u64,
    pub bound: bool,
}

impl From<Answer> for Outcome {
    fn from(answer: Answer) -> Self {
        Self { answer, forgotten: None }
    }
}
