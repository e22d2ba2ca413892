//! `CacheUnderTest`: anything that can be checked, and the probing of which optional calls it offers.

use crate::api::finding::Finding;
use crate::judge::limit::Limit;
use crate::judge::mode::{Mode, Reach, View};
use crate::models::model::Model;
use crate::script::{Act, Call, Verb, Verbs};

/// The largest number that every language holds exactly.
pub const MAX_FOREIGN_NUMBER: u64 = (1 << 53) - 1;

/// A cache does not count as checked until it has answered this many calls of random scripts.
pub const LEAST_CALLS: u64 = 1000;

pub type SharedComparison = dyn Fn(&[Call], Mode, Limit) -> Result<Reach, Finding> + Sync;

/// Anything that can be compared with a model: a Rust `Contender`, or a program in another process.
pub trait CacheUnderTest {
    /// Runs the calls, which begin with `new`, up to the first problem or the limit.
    fn compare(&mut self, calls: &[Call], mode: Mode, limit: Limit) -> Result<Reach, Finding> {
        self.compare_as(&self.model(), calls, mode, limit)
    }

    /// Like `compare`, but against another model.
    fn compare_as(
        &mut self,
        model: &Model,
        calls: &[Call],
        mode: Mode,
        limit: Limit,
    ) -> Result<Reach, Finding>;

    fn model(&self) -> Model;

    /// How Rust names its type. An external program has none.
    fn rust_type(&self) -> Option<&str> {
        None
    }

    /// The views that it can be compared in, the plainest first.
    fn views(&self) -> &'static [View] {
        &[View::Answers]
    }

    /// A thread-safe form of `compare`, if several scripts can run at once.
    fn on_any_thread(&self) -> Option<Box<SharedComparison>> {
        None
    }

    /// Discards any state that earlier scripts left behind, and returns the most recent of those scripts.
    fn restart(&mut self) -> Vec<Call> {
        Vec::new()
    }
}

/// Compares one script closely, in every view that the cache has. Returns the first call that the cache did not
/// offer. That call was skipped, so the pass proves nothing.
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

/// The calls that a cache offers. Each optional call is tried once, and those that the limit leaves no time for
/// count as not offered. A wait is among them only if it moves a test clock.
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

/// Whether the cache offers a call with this effect.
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
