//! Makes a failing script as short and plain as it can be while it still fails.

mod calls;
mod names;
mod numbers;

use std::mem::discriminant;
use std::time::Instant;

use self::numbers::Field;
use crate::script::Call;
use crate::subject::{Divergence, Failure};

/// Plays a script, and tells how it fails. It returns `None` too if the deadline stops it.
pub(crate) type Test<'a> = &'a mut dyn FnMut(&[Call]) -> Option<Divergence>;

/// Shrinks in place, and tells whether it finished in time: then no single call can be dropped.
pub(crate) fn shrink(failure: &mut Failure, deadline: Instant, test: Test<'_>) -> bool {
    Shrinker { failure, deadline, test }.run().is_ok()
}

struct OutOfTime;

type Step<T = ()> = Result<T, OutOfTime>;

struct Shrinker<'a> {
    failure: &'a mut Failure,
    deadline: Instant,
    test: Test<'a>,
}

impl Shrinker<'_> {
    fn run(&mut self) -> Step {
        loop {
            let before = self.calls().to_vec();
            // A fault that counts some event survives the loss of hardly any stretch. So first
            // come the single attempts that can each save thousands.
            self.drop_stretches(self.calls().len() / 4)?;
            self.rename_all()?;
            self.attempt_numbers(Field::Power, |_| 1)?;
            self.drop_verbs()?;
            self.attempt_numbers(Field::Charges, |_| 1)?;
            self.drop_idle_calls()?;
            self.make_runs()?;

            self.lower_capacities()?;
            self.drop_stretches(1)?;
            self.drop_spells()?;
            self.simplify_names()?;
            self.lower_numbers(Field::Power)?;
            self.lower_numbers(Field::Charges)?;
            if self.calls() == before {
                return self.check_time();
            }
        }
    }

    fn calls(&self) -> &[Call] {
        &self.failure.calls
    }

    fn check_time(&self) -> Step {
        if Instant::now() > self.deadline { Err(OutOfTime) } else { Ok(()) }
    }

    /// Keeps the candidate if it fails in the same kind of way.
    fn attempt(&mut self, mut candidate: Vec<Call>) -> Step<bool> {
        self.check_time()?;
        if !matches!(candidate.first(), Some(Call::New(_))) || candidate == self.calls() {
            return Ok(false);
        }
        let kind = discriminant(&self.failure.problem);
        let same = (self.test)(&candidate).filter(|new| discriminant(&new.problem) == kind);
        let Some(Divergence { at, problem }) = same else { return Ok(false) };
        candidate.truncate(at + 1);
        (self.failure.calls, self.failure.problem) = (candidate, problem);
        Ok(true)
    }

    /// Attempts the script with each call changed, or dropped for `None`.
    fn attempt_mapped(
        &mut self,
        mut change: impl FnMut(usize, &Call) -> Option<Call>,
    ) -> Step<bool> {
        let calls = self.calls().iter().enumerate();
        self.attempt(calls.filter_map(|(at, call)| change(at, call)).collect())
    }
}
