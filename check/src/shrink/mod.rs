//! Makes a failing script as short and plain as it can be while it still fails.

mod calls;
mod names;
mod numbers;

use std::mem::discriminant;
use std::time::Instant;

use self::numbers::Field;
use crate::script::{Call, Dialect};
use crate::subject::{Divergence, Failure, Problem};

/// Plays a script, and tells how it fails. It returns `None` too if the deadline stops it.
pub(crate) type Test<'a> = &'a mut dyn FnMut(&[Call]) -> Option<Divergence>;

/// Shrinks in place, and tells whether it finished in time: then no single call can be dropped.
pub(crate) fn shrink(
    failure: &mut Failure,
    dialect: Dialect,
    deadline: Instant,
    test: Test<'_>,
) -> bool {
    Shrinker { failure, dialect, deadline, test, hangs: 0 }.run().is_ok()
}

/// Each hang leaves a thread running, so shrinking stops after this many.
const MAX_HANGS: usize = 16;

struct OutOfTime;

type Step<T = ()> = Result<T, OutOfTime>;

struct Shrinker<'a> {
    failure: &'a mut Failure,
    dialect: Dialect,
    deadline: Instant,
    test: Test<'a>,
    hangs: usize,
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

            self.start_at_a_resize()?;
            self.lower_capacities()?;
            self.drop_stretches(1)?;
            self.drop_spells()?;
            self.drop_places()?;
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
        if Instant::now() > self.deadline || self.hangs == MAX_HANGS {
            Err(OutOfTime)
        } else {
            Ok(())
        }
    }

    /// Keeps the candidate if it fails in the same kind of way.
    fn attempt(&mut self, mut candidate: Vec<Call>) -> Step<bool> {
        self.check_time()?;
        let is_script = matches!(candidate.first(), Some(Call::New(_)))
            && candidate.iter().all(|call| self.dialect.admits(call).is_ok());
        if !is_script || candidate == self.calls() {
            return Ok(false);
        }
        let kind = discriminant(&self.failure.problem);
        let wrong = (self.test)(&candidate);
        self.hangs +=
            usize::from(wrong.as_ref().is_some_and(|wrong| wrong.problem == Problem::Hung));
        let same = wrong.filter(|new| discriminant(&new.problem) == kind);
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
