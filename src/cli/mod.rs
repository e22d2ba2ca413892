//! The `grimoire` command: parses the arguments and runs a subcommand. Each subcommand has its own file.

mod answering;
mod check;
mod compare;
mod duel;
mod faults;
mod hunt;
mod output;
mod pick;
mod promises;
mod replay;
mod report;
mod run;
mod size_flags;
mod values;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use grimoire_check::Contender;
use grimoire_check::internals::Fault;

use self::output::{Status, is_closed_pipe, remark};
use crate::caches::{Entry, Origin, Registry};
use crate::hunt::seeded::{self, SeededCliff};

/// Checks and measures caches, and tells you which to ship.
#[derive(Parser)]
#[command(name = "grimoire", version, after_help = AFTER_HELP, args_override_self = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "A file named - is standard input.\n\nExit status:\n  0  All is well.\n  \
    1  A cache has a bug, has become slower or cannot reach the target hit ratio, or `hunt` found a slow call, pause or leak.\n  \
    2  The input or usage is bad, or the timings are too noisy for `compare` to decide.";

#[derive(Subcommand)]
enum Command {
    /// Check and benchmark the competing caches, and say which to ship
    Pick(pick::Pick),
    /// Look for bugs, by testing a cache in Rust or in another language against a reference model
    Check(check::Check),
    /// Search for cliffs: patterns of calls that make a cache slow, pause or leak memory
    Hunt(hunt::Hunt),
    /// Run a script of calls on a cache, and print the answer to each call
    Run(run::Run),
    /// Replay a log of requests, to show the hit ratio at each capacity or the capacity that reaches a
    /// target
    Replay(replay::Replay),
    /// Draw the report again from a saved results.json
    Report(report::Redraw),
    /// Compare two saved runs of `pick`, and show the regressions and improvements
    Compare(compare::Compare),
    /// Measure how quickly `check` finds each deliberately planted bug, or `hunt` each planted cliff
    Faults(faults::Faults),
    /// For an RPG fight, find the cheapest equipment that wins and the most expensive that loses, or play
    /// one fight
    Duel(duel::Duel),
}

/// Runs the `grimoire` command on this program's arguments, with your caches added to the built-in caches.
///
/// To add a [`PlainCache`](crate::PlainCache), use [`Contender::plain`]. The command fails if two
/// contenders have the same name.
///
/// ```no_run
/// use grimoire_lab::{Contender, CountingAllocator};
/// # type Mine = grimoire_cache::Slab;
///
/// // Without this allocator, memory is not measured.
/// #[global_allocator]
/// static ALLOCATOR: CountingAllocator = CountingAllocator;
///
/// fn main() -> std::process::ExitCode {
///     grimoire_lab::run_with([Contender::new::<Mine>("mine", "how it works, in a few words")])
/// }
/// ```
pub fn run_with(contenders: impl IntoIterator<Item = Contender>) -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        // The error quotes the user's input, so it goes through `remark`, which replaces control
        // characters.
        Err(error) if error.use_stderr() => {
            remark(error.to_string().trim_end());
            return ExitCode::from(2);
        }
        Err(help) => help.exit(),
    };
    match dispatch(arguments.command, contenders) {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) if error.downcast_ref().is_some_and(is_closed_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            remark(format_args!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}

fn dispatch(command: Command, guests: impl IntoIterator<Item = Contender>) -> Result<Status> {
    let faults = Fault::ALL.iter().map(|fault| fault.contender());
    let cliffs = SeededCliff::ALL.iter().map(|cliff| cliff.contender());
    let seeded = faults.chain(cliffs).chain([seeded::control()]).chain(seeded::leak_examples());
    let seeded = seeded.map(|it| Entry::new(Origin::Seeded, it));
    let guests = guests.into_iter().map(|it| Entry::new(Origin::Guest, it));
    let registry = &Registry::with(guests.chain(seeded))?;
    match command {
        Command::Pick(pick) => pick.run(registry),
        Command::Check(check) => check.run(registry),
        Command::Hunt(hunt) => hunt.run(registry),
        Command::Run(run) => run.run(registry),
        Command::Replay(replay) => replay.run(registry),
        Command::Report(report) => report.run(),
        Command::Compare(compare) => compare.run(),
        Command::Faults(faults) => faults.run(),
        Command::Duel(duel) => duel.run(),
    }
}
