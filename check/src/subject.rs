//! What can be checked.

use crate::failure::{Divergence, Failure, Mode, Reach, View};
use crate::limit::Limit;
use crate::model::Model;
use crate::script::{Act, Call, Verb, Verbs};

/// The largest number that every language holds exactly.
pub const MAX_FOREIGN_NUMBER: u64 = (1 << 53) - 1;

/// A subject has not been checked until it has answered this many calls of swarm scripts.
pub const LEAST_CALLS: u64 = 1000;

pub type SharedComparison = dyn Fn(&[Call], Mode, Limit) -> Result<Reach, Divergence> + Sync;

/// Whatever can be held against a model: a Rust `Contender`, or a program in another process.
pub trait Subject {
    /// Plays the calls, which begin with `new`, up to the first difference or the limit.
    fn compare(&mut self, calls: &[Call], mode: Mode, limit: Limit) -> Result<Reach, Divergence>;

    fn model(&self) -> Model;

    /// How Rust names its type. A foreign program has none.
    fn rust_type(&self) -> Option<&str> {
        None
    }

    /// The views that it can be compared in, the plainest first.
    fn views(&self) -> &'static [View] {
        &[View::Answers]
    }

    /// The same as `compare`, if several scripts can be played at once.
    fn on_any_thread(&self) -> Option<Box<SharedComparison>> {
        None
    }

    /// Forgets whatever earlier scripts may have left behind, and returns the latest of them.
    fn restart(&mut self) -> Vec<Call> {
        Vec::new()
    }
}

/// Compares one script closely, in every view that the subject has. It returns the first call that
/// was not offered: that was skipped, so that passing says nothing.
pub fn replay(
    subject: &mut dyn Subject,
    calls: &[Call],
    limit: Limit,
) -> Result<Option<&'static Verb>, Failure> {
    subject.views().iter().try_fold(None, |_, view| {
        let reach = subject.compare(calls, view.closely(), limit);
        let failure = |wrong| Failure::new(calls, view.closely(), wrong, "the given script");
        Ok(reach.map_err(failure)?.declined.filter(|verb| !verb.has_a_stand_in()))
    })
}

/// The verbs that a subject takes. Each optional one is tried once, and those that the limit leaves no
/// time for count as not offered. A wait is among them only if it moves a test clock.
pub fn offered(subject: &mut dyn Subject, mut limit: Limit) -> Result<Verbs, Failure> {
    let (model, mut verbs) = (subject.model(), Vec::new());
    for &verb in Verbs::all(model.table).iter() {
        let is_idle = verb.act == Act::Wait && model.promises.lifetime().is_none();
        if !verb.is_optional || (!is_idle && !limit.is_reached(0) && try_out(subject, verb)?) {
            verbs.push(verb);
        }
    }
    Ok(Verbs(verbs))
}

/// Whether it offers a call that does this.
pub(crate) fn takes(subject: &mut dyn Subject, act: Act) -> bool {
    subject.model().call_to(act).is_some_and(|call| try_out(subject, call.verb).unwrap_or(false))
}

/// Tells whether it offers the call.
fn try_out(subject: &mut dyn Subject, verb: &'static Verb) -> Result<bool, Failure> {
    let (model, mode) = (subject.model(), View::Answers.closely());
    let capacity = model.least_capacity.max(2);
    let number = if verb.act == Act::Wait { 0 } else { capacity as u64 };
    let calls = [Call::new(capacity), Call::with(verb, model.keys.plainest(0), |_| number)];
    match subject.compare(&calls, mode, Limit::default()) {
        Ok(reach) => Ok(reach.declined.is_none()),
        Err(wrong) => Err(Failure::new(&calls, mode, wrong, "a first try of each call")),
    }
}
