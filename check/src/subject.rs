//! What can be checked.

use crate::failure::{Divergence, Failure, Mode, Reach, View};
use crate::limit::Limit;
use crate::model::Model;
use crate::script::{Act, Call, Verb, Verbs};

/// The largest number that every language holds exactly.
pub const MAX_FOREIGN_NUMBER: u64 = (1 << 53) - 1;

/// A subject has not been checked until it has answered this many calls of swarm scripts.
pub const LEAST_CALLS: u64 = 1000;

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
    let (model, mode) = (subject.model(), View::Answers.closely());
    let (table, key) = (model.table, model.keys.plainest(0));
    let (capacity, mut verbs) = (model.least_capacity.max(2), Vec::new());
    for &verb in Verbs::all(table).iter() {
        if verb.is_optional {
            let is_wait = verb.act == Act::Wait;
            if limit.is_reached(0) || (is_wait && model.promises.lifetime().is_none()) {
                continue;
            }
            let number = if is_wait { 0 } else { capacity as u64 };
            let calls = [Call::new(capacity), Call::with(verb, key.clone(), |_| number)];
            let reach = subject.compare(&calls, mode, Limit::default());
            let failure = |wrong| Failure::new(&calls, mode, wrong, "a first try of each call");
            if reach.map_err(failure)?.declined.is_some() {
                continue;
            }
        }
        verbs.push(verb);
    }
    Ok(Verbs(verbs))
}
