//! What can be checked.

use crate::api::finding::Finding;
use crate::judge::limit::Limit;
use crate::judge::mode::{Mode, Reach, View};
use crate::models::model::Model;
use crate::script::{Act, Call, Verb, Verbs};

/// The largest number that every language holds exactly.
pub const MAX_FOREIGN_NUMBER: u64 = (1 << 53) - 1;

/// A cache has not been checked until it has answered this many calls of swarm scripts.
pub const LEAST_CALLS: u64 = 1000;

pub type SharedComparison = dyn Fn(&[Call], Mode, Limit) -> Result<Reach, Finding> + Sync;

/// Whatever can be held against a model: a Rust `Contender`, or a program in another process.
pub trait CacheUnderTest {
    /// Plays the calls, which begin with `new`, up to the first problem or the limit.
    fn compare(&mut self, calls: &[Call], mode: Mode, limit: Limit) -> Result<Reach, Finding> {
        self.compare_as(&self.model(), calls, mode, limit)
    }

    /// The same, as if it had promised another model.
    fn compare_as(
        &mut self,
        model: &Model,
        calls: &[Call],
        mode: Mode,
        limit: Limit,
    ) -> Result<Reach, Finding>;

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

/// Compares one script closely, in every view that the cache has. It returns the first call that
/// was not offered: that was skipped, so that passing says nothing.
pub fn replay(
    cache: &mut dyn CacheUnderTest,
    calls: &[Call],
    limit: Limit,
) -> Result<Option<&'static Verb>, Finding> {
    cache.views().iter().try_fold(None, |_, view| {
        let reach = cache.compare(calls, view.closely(), limit);
        let reach = reach.map_err(|finding| finding.found_by("the given script"))?;
        Ok(reach.declined.filter(|verb| !verb.has_a_stand_in()))
    })
}

/// The verbs that a cache takes. Each optional one is tried once, and those that the limit leaves no
/// time for count as not offered. A wait is among them only if it moves a test clock.
pub fn offered(cache: &mut dyn CacheUnderTest, mut limit: Limit) -> Result<Verbs, Finding> {
    let (model, mut verbs) = (cache.model(), Vec::new());
    for &verb in Verbs::all(model.table).iter() {
        let is_idle = verb.act == Act::Wait && model.promises.lifetime().is_none();
        if !verb.is_optional || (!is_idle && !limit.is_reached(0) && try_out(cache, verb)?) {
            verbs.push(verb);
        }
    }
    Ok(Verbs(verbs))
}

/// Whether it offers a call that does this.
pub(crate) fn takes(cache: &mut dyn CacheUnderTest, act: Act) -> bool {
    cache.model().call_to(act).is_some_and(|call| try_out(cache, call.verb).unwrap_or(false))
}

/// Tells whether it offers the call.
fn try_out(cache: &mut dyn CacheUnderTest, verb: &'static Verb) -> Result<bool, Finding> {
    let (model, mode) = (cache.model(), View::Answers.closely());
    let capacity = model.least_capacity.max(2);
    let number = if verb.act == Act::Wait { 0 } else { capacity as u64 };
    let calls = [Call::new(capacity), Call::with(verb, model.keys.plainest(0), |_| number)];
    let reach = cache.compare(&calls, mode, Limit::default());
    Ok(reach.map_err(|it| it.found_by("a first try of each call"))?.declined.is_none())
}
