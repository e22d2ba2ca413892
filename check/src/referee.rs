//! Judges answers, whoever gives them: by the oracle, or by the duties of any cache.

use crate::Policy;
use crate::oracle::Oracle;
use crate::plain::duties::Duties;
use crate::script::{Answer, Call, Dialect};
use crate::subject::{Problem, Reach};

pub struct Referee {
    standard: Standard,
    /// How far the answers have been right.
    pub reach: Reach,
}

enum Standard {
    Exact(Oracle),
    Lenient(Duties),
}

impl Referee {
    pub fn new(dialect: Dialect) -> Self {
        let standard = match dialect {
            Dialect::Plain { policy: Policy::Any, .. } => Standard::Lenient(Duties::default()),
            _ => Standard::Exact(Oracle::new(0)),
        };
        Self { standard, reach: Reach::default() }
    }

    /// `new` has no answer. Any other answer must be of the kind that its call gives.
    pub fn judge(&mut self, call: &Call, answer: Option<Answer>) -> Result<(), Problem> {
        let held = match &mut self.standard {
            _ if answer == Some(Answer::NotOffered) => {
                self.reach.was_declined = true;
                0
            }
            Standard::Exact(oracle) => match (oracle.answer(call), answer) {
                (Some(expected), Some(actual)) if expected != actual => {
                    return Err(Problem::Answer { expected, actual });
                }
                _ => oracle.len(),
            },
            Standard::Lenient(duties) => duties.judge(call, answer).map(|()| duties.len)?,
        };
        self.reach.calls += 1;
        self.reach.most_held = self.reach.most_held.max(held);
        Ok(())
    }
}
