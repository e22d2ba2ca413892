//! Tests and fuzzes a cache against an oracle.
//!
//! For any cache, implement [`PlainCache`]. Then call [`check_plain`] in a test, and [`fuzz_plain`]
//! in a fuzz target. For a [`Grimoire`], call [`check`] and [`fuzz()`]. A [`Plan`] sets your own
//! seed and budget. A failure comes back as a [`Finding`]: a shrunk script, what went wrong, and the
//! rule that was broken.

#![forbid(unsafe_code)]

mod cases;
mod compare;
mod contender;
mod coverage;
mod explore;
mod finding;
mod hashers;
mod plain;
mod plan;
mod rule;
mod shrink;
mod swarm;

// The hidden modules serve `grimoire-lab`, and may change in any release.
#[doc(hidden)]
pub mod faults;
#[doc(hidden)]
pub mod fuzzing;
#[doc(hidden)]
pub mod names;
#[doc(hidden)]
pub mod oracle;
#[doc(hidden)]
pub mod panics;
#[doc(hidden)]
pub mod player;
#[doc(hidden)]
pub mod referee;
#[doc(hidden)]
pub mod roster;
#[doc(hidden)]
pub mod scribe;
#[doc(hidden)]
pub mod script;
#[doc(hidden)]
pub mod subject;
#[doc(hidden)]
pub mod watch;

use grimoire_cache::Grimoire;

pub use crate::contender::Contender;
pub use crate::coverage::Coverage;
pub use crate::finding::Finding;
pub use crate::hashers::{Colliding, LabHasher};
pub use crate::plain::{NotOffered, PlainCache, Policy};
pub use crate::plan::Plan;

/// Holds an implementation against the rules, by the default [`Plan`].
///
/// It takes about half a minute with optimisation, and minutes without.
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
    mut subject: &Contender,
    script: &str,
) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let calls = script::parse(script).map_err(|cause| format!("the script{cause}"))?;
    calls.iter().try_for_each(|call| subject.dialect().admits(call))?;
    let played = subject::replay(&mut subject, &calls, subject::Limit::default());
    match played.and_then(|()| subject::unoffered(&mut subject, &calls)) {
        Ok(None) => Ok(()),
        Ok(Some(verb)) => {
            Err(format!("not checked: the script calls {verb}, which is not offered").into())
        }
        Err(failure) => Err(Finding::shrunk(&mut subject, failure, plan::SHRINK_TIME).into()),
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
    fuzzing::agree_with_oracle(&[Contender::unnamed::<G>()], data);
}

/// Holds any cache to its [`Policy`], by the default [`Plan`]. See [`PlainCache`] for an example.
///
/// It takes about half a minute with optimisation, and minutes without; most faults show within a
/// second. The cache is made and called on other threads. If a call never returns, its thread is
/// left running.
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
    fuzzing::follows_the_rules(&Contender::unnamed_plain::<C>(), data);
}
