//! Tests and fuzzes a cache by comparing it with a reference model.
//!
//! For any cache, implement [`PlainCache`]. Then call [`check_plain`] in a test, and [`fuzz_plain`] in a fuzz
//! target. For a [`Grimoire`], call [`check`] and [`fuzz()`]. Use a [`Plan`] to set your own seed and budget.
//!
//! A check runs *scripts*, which are lists of calls. It reports a failure as a [`Finding`]: the failing script,
//! shrunk to as few calls as possible, what went wrong, and the rule that was broken.

// What `internals` hands to the lab is no part of the API.
#![allow(missing_docs)]

#[warn(missing_docs)]
mod api;
mod faults;
mod judge;
mod models;
mod script;
mod search;
mod shrink;

#[doc(hidden)]
pub mod internals;

use grimoire_cache::Grimoire;

pub use crate::api::cache::{PlainCache, SharedCache};
pub use crate::api::contender::Contender;
pub use crate::api::coverage::Coverage;
pub use crate::api::finding::Finding;
pub use crate::api::hashers::{Colliding, LabHasher};
pub use crate::api::plan::Plan;
pub use crate::api::tracked::{Number, Tracked};
pub use crate::judge::choices::via;
pub use crate::models::policy::Policy;
pub use crate::models::promises::{Expiry, weight_of};
pub use crate::script::NotOffered;

type AnyError = Box<dyn std::error::Error + Send + Sync>;

/// Checks a [`Grimoire`] against the reference model, with the default [`Plan`].
///
/// A debug build makes fewer calls than a release build, and the result says which plan ran.
///
/// ```no_run
/// grimoire_check::check::<grimoire_cache::Slab>().unwrap();
/// ```
///
/// # Errors
/// The first script on which the Grimoire answers wrongly or panics, after shrinking.
pub fn check<G: Grimoire + Clone + 'static>() -> Result<Coverage, Finding> {
    Plan::new().check::<G>()
}

/// Checks a [`Grimoire`] on one script, such as the script of a saved finding.
///
/// ```
/// let script = "new 1\nprepare ward 2 2\nbind ward\ncast ward";
/// grimoire_check::check_script::<grimoire_cache::Slab>(script).unwrap();
/// ```
///
/// # Errors
/// A [`Finding`], or the line of the script that cannot be parsed.
pub fn check_script<G: Grimoire + Clone + 'static>(script: &str) -> Result<(), AnyError> {
    play_script(&Contender::unnamed::<G>(), script)
}

fn play_script(mut cache: &Contender, script: &str) -> Result<(), AnyError> {
    let calls =
        script::parse(script, &models::tables()).map_err(|cause| format!("the script{cause}"))?;
    cache.model.admits_all(&calls)?;
    match judge::under_test::replay(&mut cache, &calls, judge::limit::Limit::default()) {
        Ok(None) => Ok(()),
        Ok(Some(verb)) => {
            Err(format!("not checked: the script calls {verb}, which is not offered").into())
        }
        Err(finding) => Err(shrink::shrunk(&mut cache, finding, shrink::SHRINK_TIME).into()),
    }
}

/// The body of a fuzz target: decodes any bytes as a script, and checks a [`Grimoire`] on that script.
///
/// ```
/// grimoire_check::fuzz::<grimoire_cache::Slab>(b"whatever the fuzzer made");
/// ```
///
/// # Panics
/// Panics with the [`Finding`], if there is one. Under `cargo fuzz`, the shrunk script is also written to a
/// file beside the fuzzer's own artifact.
pub fn fuzz<G: Grimoire + Clone + 'static>(data: &[u8]) {
    search::fuzzing::follow_the_rules(&[Contender::unnamed::<G>()], data);
}

/// Checks any cache against its declared [`Policy`], with the default [`Plan`]. See [`PlainCache`] for an
/// example.
///
/// For a simple LRU cache, a debug build runs for about ten seconds, and a release build makes at least 30
/// times as many calls. The cache is created and called on other threads. If a call never returns, its thread
/// is left running.
///
/// # Errors
/// The first script on which the cache answers wrongly, panics or hangs, after shrinking.
pub fn check_plain<C: PlainCache>() -> Result<Coverage, Finding> {
    Plan::new().check_plain::<C>()
}

/// Checks any cache on one script, such as the script of a saved finding.
///
/// # Errors
/// A [`Finding`], the line of the script that cannot be parsed, or a call that the cache does not offer.
pub fn check_plain_script<C: PlainCache>(script: &str) -> Result<(), AnyError> {
    play_script(&Contender::unnamed_plain::<C>(), script)
}

/// The body of a fuzz target for any cache. It works as [`fuzz()`] does.
///
/// # Panics
/// Panics with the [`Finding`], if there is one.
pub fn fuzz_plain<C: PlainCache>(data: &[u8]) {
    search::fuzzing::follow_the_rules(&[Contender::unnamed_plain::<C>()], data);
}

/// Looks for race conditions for ten seconds, by running scripts on two to four threads that share a cache. The
/// calls on each key must fit some sequential order, and the cache must still be correct once the threads have
/// ended. Call [`check_plain`] too, for the bugs that need only one thread.
///
/// # Errors
/// The first script on which the cache answers wrongly, panics or hangs, after shrinking. The finding proves a
/// bug even if the race does not happen again.
pub fn check_shared<C: SharedCache>() -> Result<Coverage, Finding> {
    Plan::new().check_shared::<C>()
}

/// Like [`check_plain_script`], for a script that may have threads. It runs the script only once, so call it in
/// a loop to reproduce a race.
///
/// # Errors
/// A [`Finding`], the line of the script that cannot be parsed, or a call that the cache does not offer.
pub fn check_shared_script<C: SharedCache>(script: &str) -> Result<(), AnyError> {
    play_script(&Contender::unnamed_shared::<C>(), script)
}

/// Checks that two caches give the same answers, with the default [`Plan`]. Use it to compare a rewrite with
/// its last release, or a fast cache with a simple one, when the lab has no model of their eviction policy.
///
/// Both caches need a hasher with a fixed seed, such as [`LabHasher`]. The check makes only the calls that both
/// offer, and compares expiry only if both offer [`advance`](PlainCache::advance).
///
/// # Errors
/// The first script on which the caches differ, after shrinking. If a cache is nondeterministic, the finding
/// says so.
pub fn check_same<New: PlainCache, Old: PlainCache>() -> Result<Coverage, Finding> {
    Plan::new().check_same::<New, Old>()
}

/// Like [`check_same`], on one script.
///
/// # Errors
/// A [`Finding`], the line of the script that cannot be parsed, or a call that either cache does not offer.
pub fn check_same_script<New: PlainCache, Old: PlainCache>(script: &str) -> Result<(), AnyError> {
    play_script(&api::same::pair::<New, Old>(models::same::same_as::<New, Old>())?, script)
}
