//! Checks and measures implementations of [`grimoire_cache::Grimoire`].
//!
//! Most people want the `grimoire` command. This library is for an implementation of your own:
//! [`check()`] tests it, and [`run_with`] enters it beside the lab's contenders.

#![cfg_attr(not(feature = "command"), allow(dead_code, unused_imports))]

mod check;
mod duel;
mod roster;
mod script;
mod stats;
mod targets;
mod text;
mod workload;

#[cfg(feature = "command")]
mod cli;
#[cfg(feature = "command")]
mod measure;
#[cfg(feature = "command")]
mod pick;
#[cfg(feature = "command")]
mod report;
#[cfg(feature = "command")]
mod results;
#[cfg(feature = "command")]
mod verdict;

use std::process::ExitCode;

use grimoire_cache::Grimoire;

pub use crate::check::{Coverage, Finding};
#[cfg(feature = "command")]
pub use crate::measure::heap::CountingAllocator;
pub use crate::roster::{Colliding, Contender, LabHasher};

/// Holds an implementation against the rules: the named cases, every state of a small world, and
/// a million calls of swarm scripts. The same code always gets the same result.
///
/// It takes a few seconds with optimisation, and about a minute without.
///
/// ```no_run
/// grimoire_lab::check::<grimoire_cache::Slab>().unwrap();
/// ```
///
/// # Errors
/// The first script on which it answers wrongly or panics, shrunk.
pub fn check<G: Grimoire + Clone + 'static>() -> Result<Coverage, Finding> {
    check::run(&mut &Contender::new::<G>("", ""), &check::Plan::default())
}

/// Holds an implementation against the rules on one script, such as a saved finding.
///
/// ```
/// let script = "new 1\nprepare ward 2 2\nbind ward\ncast ward";
/// grimoire_lab::check_script::<grimoire_cache::Slab>(script).unwrap();
/// ```
///
/// # Errors
/// A [`Finding`], or the line of the script that cannot be read.
pub fn check_script<G: Grimoire + Clone + 'static>(
    script: &str,
) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let calls = script::read_all(text::Lines::new("the script", script.as_bytes()))?;
    Ok(check::replay(&mut &Contender::new::<G>("", ""), &calls, check::SHRINK_TIME)?)
}

/// Runs the `grimoire` command on this program's arguments, with more contenders on its roster.
///
/// ```no_run
/// use grimoire_lab::{Contender, CountingAllocator};
/// # type Mine = grimoire_cache::Slab;
///
/// // Without it, memory is not measured.
/// #[global_allocator]
/// static ALLOCATOR: CountingAllocator = CountingAllocator;
///
/// fn main() -> std::process::ExitCode {
///     grimoire_lab::run_with([Contender::new::<Mine>("mine", "how it works, in a few words")])
/// }
/// ```
#[cfg(feature = "command")]
pub fn run_with(contenders: impl IntoIterator<Item = Contender>) -> ExitCode {
    cli::main(contenders)
}

/// For this project's own benchmarks and fuzz targets. It may change in any release.
#[doc(hidden)]
pub mod internals {
    pub use crate::check::faults::Fault;
    pub use crate::duel::{SEARCHES, bosses, random_shop, shops, solve_each};
    #[cfg(feature = "command")]
    pub use crate::measure::{CAPACITIES, heap::Heap, race::*};
    pub use crate::roster::{Player, fold, roster};
    pub use crate::script::Call;
    pub use crate::stats::{geometric_mean, median};
    pub use crate::targets::*;
    pub use crate::text::count;
    pub use crate::workload::{Pattern, Stream, Workload, name_of};
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
