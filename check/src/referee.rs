//! Judges answers, whoever gives them.

use std::sync::atomic::Ordering;

use crate::failure::{Divergence, Problem, Reach};
use crate::limit::Limit;
use crate::panics::catching_panics;
use crate::player::Start;
use crate::script::{Answer, Call};
use crate::state::State;
use crate::watch::watched;

/// What answers are held to.
pub trait Standard: Send {
    /// Returns how many entries the cache is known to hold. The answer has the form that its call gives.
    fn judge(&mut self, call: &Call, answer: Answer) -> Result<usize, Problem>;
}

/// A cache must give the answers of this state.
impl Standard for Box<dyn State> {
    fn judge(&mut self, call: &Call, actual: Answer) -> Result<usize, Problem> {
        let expected = self.step(call).answer;
        if self.allows(&expected, &actual) {
            Ok(self.count())
        } else {
            Err(Problem::Answer { expected, actual })
        }
    }
}

pub struct Referee {
    standard: Box<dyn Standard>,
    /// How far the answers have been right.
    pub reach: Reach,
}

impl Referee {
    pub(crate) fn new(standard: impl Standard + 'static) -> Self {
        Self { standard: Box::new(standard), reach: Reach::default() }
    }

    pub fn judge(&mut self, call: &Call, answer: Answer) -> Result<(), Problem> {
        if answer == Answer::NotOffered {
            self.reach.declined.get_or_insert(call.verb);
        } else {
            self.reach.most_held = self.reach.most_held.max(self.standard.judge(call, answer)?);
        }
        self.reach.calls += 1;
        Ok(())
    }

    /// Judges a whole script on a thread of its own, so that an endless loop is a finding too.
    pub(crate) fn watch(
        mut self,
        start: &Start,
        calls: &[Call],
        mut limit: Limit,
    ) -> Result<Reach, Divergence> {
        let (start, calls) = (start.clone(), calls.to_vec());
        let outcome = watched(
            move |at| limit.call_timeout(at),
            move |calls_made| {
                let outcome = catching_panics(|| {
                    let mut player = start();
                    for (at, call) in calls.iter().enumerate() {
                        calls_made.store(at, Ordering::Relaxed);
                        if limit.is_reached_at(at) {
                            break;
                        }
                        self.judge(call, player.answer(call))?;
                    }
                    Ok(())
                });
                self.reach.concluded(outcome, &calls)
            },
        );
        outcome.unwrap_or_else(|at| Err(Divergence { at, problem: Problem::Hung }))
    }
}
