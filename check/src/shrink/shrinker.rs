//! `Shrinker`: tries a smaller script, and keeps it if it still fails.

use std::time::Instant;

use crate::api::finding::Finding;
use crate::judge::problem::Kind;
use crate::models::model::Model;
use crate::script::Call;

/// Runs a script, and returns how it fails. `None` means that it passed, or that the deadline stopped it.
pub(crate) type Test<'a> = &'a mut dyn FnMut(&[Call]) -> Option<Finding>;

/// Each hang leaves a thread running, so shrinking stops after this many.
const MAX_HANGS: usize = 16;

pub(super) struct OutOfTime;

pub(super) type Progress<T = ()> = Result<T, OutOfTime>;

pub(super) struct Shrinker<'a> {
    pub(super) finding: &'a mut Finding,
    pub(super) model: &'a Model,
    deadline: Instant,
    test: Test<'a>,
    hangs: usize,
}

impl<'a> Shrinker<'a> {
    pub(super) fn new(
        finding: &'a mut Finding,
        model: &'a Model,
        deadline: Instant,
        test: Test<'a>,
    ) -> Self {
        Self { finding, model, deadline, test, hangs: 0 }
    }

    pub(super) fn calls(&self) -> &[Call] {
        &self.finding.calls
    }

    pub(super) fn check_time(&self) -> Progress {
        if Instant::now() > self.deadline || self.hangs == MAX_HANGS {
            Err(OutOfTime)
        } else {
            Ok(())
        }
    }

    /// Keeps the candidate if it fails in the same kind of way.
    pub(super) fn attempt(&mut self, candidate: Vec<Call>) -> Progress<bool> {
        self.check_time()?;
        let is_script = candidate.first().is_some_and(Call::is_new)
            && self.model.admits_all(&candidate).is_ok();
        if !is_script || candidate == self.calls() {
            return Ok(false);
        }
        let Some(finding) = (self.test)(&candidate) else { return Ok(false) };
        self.hangs += usize::from(finding.problem.kind == Kind::Hung);
        if !finding.problem.kind.is_like(self.finding.problem.kind) {
            return Ok(false);
        }
        *self.finding = finding;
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
