//! Tests and fuzzes a cache against an oracle.
//!
//! For any cache, implement [`PlainCache`]. Then call [`check_plain`] in a test, and [`fuzz_plain`]
//! in a fuzz target. For a [`Grimoire`], call [`check`] and [`fuzz()`]. A [`Plan`] sets your own
//! seed and budget. A failure comes back as a [`Finding`]: a shrunk script, what went wrong, and the
//! rule that was broken.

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

/// Holds an implementation against the rules, by the default [`Plan`].
///
/// A debug build plays less than a release build, and the result says which it was.
///
/// ```no_run
/// grimoire_check::check::<grimoire_cache::Slab>().unwrap();
/// ```
///
/// # Errors
/// The first script on which it answers wrongly or panics, shrunk.
pub fn check<G: Grimoire + Clone + 'static>() -> Result<Coverage, Finding> {
    Plan::new().check::<G>()
}

/// Holds an implementation against the rules on one script, such as a saved finding.
///
/// ```
/// let script = "new 1\nprepare ward 2 2\nbind ward\ncast ward";
/// grimoire_check::check_script::<grimoire_cache::Slab>(script).unwrap();
/// ```
///
/// # Errors
/// A [`Finding`], or the line of the script that cannot be read.
pub fn check_script<G: Grimoire + Clone + 'static>(
    script: &str,
) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    play_script(&Contender::unnamed::<G>(), script)
}

fn play_script(
    mut cache: &Contender,
    script: &str,
) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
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

/// The body of a fuzz target: decodes any bytes as a script, and holds an implementation against
/// the rules on it.
///
/// ```
/// grimoire_check::fuzz::<grimoire_cache::Slab>(b"whatever the fuzzer made");
/// ```
///
/// # Panics
/// With the [`Finding`], if there is one. Under `cargo fuzz`, the shrunk script is also written
/// to a file beside the fuzzer's own artifact.
pub fn fuzz<G: Grimoire + Clone + 'static>(data: &[u8]) {
    search::fuzzing::follow_the_rules(&[Contender::unnamed::<G>()], data);
}

/// Holds any cache to its [`Policy`], by the default [`Plan`]. See [`PlainCache`] for an example.
///
/// For a plain LRU cache, a debug build plays about ten seconds, and a release build 24 times as
/// many calls. The cache is made and called on other threads. If a call never returns, its thread
/// is left running.
///
/// # Errors
/// The first script on which it answers wrongly, panics or hangs, shrunk.
pub fn check_plain<C: PlainCache>() -> Result<Coverage, Finding> {
    Plan::new().check_plain::<C>()
}

/// As [`check_script`], for any cache.
///
/// # Errors
/// A [`Finding`], the line of the script that cannot be read, or a call that the cache does not offer.
pub fn check_plain_script<C: PlainCache>(
    script: &str,
) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    play_script(&Contender::unnamed_plain::<C>(), script)
}

/// As [`fuzz()`], for any cache.
///
/// # Panics
/// With the [`Finding`], if there is one.
pub fn fuzz_plain<C: PlainCache>(data: &[u8]) {
    search::fuzzing::follow_the_rules(&[Contender::unnamed_plain::<C>()], data);
}

/// Plays scripts on two to four threads that share a cache, for ten seconds. It holds the calls on
/// each key to one order, and the cache that they leave to its other duties. For what one thread can
/// find, call [`check_plain`] too.
///
/// # Errors
/// The first script on which it answers wrongly, panics or hangs, shrunk. That is a proof even if it
/// does not happen again.
pub fn check_shared<C: SharedCache>() -> Result<Coverage, Finding> {
    Plan::new().check_shared::<C>()
}

/// As [`check_plain_script`], for a script that may have threads. It plays the script once, so call it
/// in a loop.
///
/// # Errors
/// A [`Finding`], the line of the script that cannot be read, or a call that the cache does not offer.
pub fn check_shared_script<C: SharedCache>(
    script: &str,
) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    play_script(&Contender::unnamed_shared::<C>(), script)
}

/// Holds one cache to the answers of another, by the default [`Plan`]: a rewrite to its last release,
/// or a fast cache to a simple one. It serves for a policy that the lab has no model of.
///
/// Both need a fixed hasher, such as [`LabHasher`]. Only the calls that both offer are made. Entries
/// that expire are compared only if both offer [`advance`](PlainCache::advance).
///
/// # Errors
/// The first script on which they differ, shrunk. If one of them differs from itself, it says that.
pub fn check_same<New: PlainCache, Old: PlainCache>() -> Result<Coverage, Finding> {
    Plan::new().check_same::<New, Old>()
}

/// As [`check_same`], on one script.
///
/// # Errors
/// A [`Finding`], the line of the script that cannot be read, or a call that one of them does not offer.
pub fn check_same_script<New: PlainCache, Old: PlainCache>(
    script: &str,
) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    play_script(&api::same::pair::<New, Old>(models::same::same_as::<New, Old>())?, script)
}
