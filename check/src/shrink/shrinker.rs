//! Tries a smaller script, and keeps it if it fails.

use std::time::Instant;

use crate::failure::{Divergence, Failure, Problem};
use crate::model::Model;
use crate::script::Call;

/// Plays a script, and tells how it fails. It returns `None` too if the deadline stops it.
pub(crate) type Test<'a> = &'a mut dyn FnMut(&[Call]) -> Option<Divergence>;

/// Each hang leaves a thread running, so shrinking stops after this many.
const MAX_HANGS: usize = 16;

pub(super) struct OutOfTime;

pub(super) type Progress<T = ()> = Result<T, OutOfTime>;

pub(super) struct Shrinker<'a> {
    pub(super) failure: &'a mut Failure,
    pub(super) model: &'a Model,
    deadline: Instant,
    test: Test<'a>,
    hangs: usize,
}

impl<'a> Shrinker<'a> {
    pub(super) fn new(
        failure: &'a mut Failure,
        model: &'a Model,
        deadline: Instant,
        test: Test<'a>,
    ) -> Self {
        Self { failure, model, deadline, test, hangs: 0 }
    }

    pub(super) fn calls(&self) -> &[Call] {
        &self.failure.calls
    }

    pub(super) fn check_time(&self) -> Progress {
        if Instant::now() > self.deadline || self.hangs == MAX_HANGS {
            Err(OutOfTime)
        } else {
            Ok(())
        }
    }

    /// Keeps the candidate if it fails in the same kind of way.
    pub(super) fn attempt(&mut self, mut candidate: Vec<Call>) -> Progress<bool> {
        self.check_time()?;
        let is_script = candidate.first().is_some_and(Call::is_new)
            && self.model.admits_all(&candidate).is_ok();
        if !is_script || candidate == self.calls() {
            return Ok(false);
        }
        let wrong = (self.test)(&candidate);
        self.hangs += usize::from(
            wrong.as_ref().is_some_and(|wrong| matches!(wrong.problem, Problem::Hung(_))),
        );
        let same = wrong.filter(|new| new.problem.is_like(&self.failure.problem));
        let Some(Divergence { at, problem }) = same else { return Ok(false) };
        candidate.truncate(at + 1);
        (self.failure.calls, self.failure.problem) = (candidate, problem);
        Ok(true)
    }

    /// Attempts the script with each call changed, or dropped for `None`.
    pub(super) fn attempt_mapped(
        &mut self,
        mut change: impl FnMut(usize, &Call) -> Option<Call>,
    ) -> Progress<bool> {
        let calls = self.calls().iter().enumerate();
        self.attempt(calls.filter_map(|(at, call)| change(at, call)).collect())
    }
}
