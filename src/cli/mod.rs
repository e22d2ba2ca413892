//! The `grimoire` command: a thin file for each subcommand.

mod answering;
mod check;
mod compare;
mod contenders;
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

const AFTER_HELP: &str = "A file named - is standard input. The exit status is 0 if all is well, \
                          1 if a contender is wrong, slower or has a cliff, or a target is not reached, and 2 for bad input or usage, or if noise leaves a comparison open.";

#[derive(Subcommand)]
enum Command {
    /// Check and measure the contenders, and say which to ship
    Pick(pick::Pick),
    /// Hold the contenders, or a program of yours, against the rules
    Check(check::Check),
    /// Search for the calls that make a contender slow, pause or leak
    Hunt(hunt::Hunt),
    /// Play a script, and print an answer for each call
    Run(run::Run),
    /// Show a trace's hit ratio by capacity, or the capacity that reaches a target
    Replay(replay::Replay),
    /// Draw the report again from a saved results.json
    Report(report::Redraw),
    /// Show what became worse or better between two saved runs
    Compare(compare::Compare),
    /// Measure how soon the checker catches each seeded fault, or the hunt each seeded cliff
    Faults(faults::Faults),
    /// Find the cheapest loadout that beats a boss and the dearest that loses, or play one fight
    Duel(duel::Duel),
}

/// Runs the `grimoire` command on this program's arguments, with more contenders on its roster.
///
/// A [`PlainCache`](crate::PlainCache) is entered with [`Contender::plain`]. A name that another
/// contender has is refused.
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
pub fn run_with(contenders: impl IntoIterator<Item = Contender>) -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        // It quotes what was typed.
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
    let seeded = faults
        .chain(cliffs)
        .chain([seeded::control()])
        .chain(seeded::with_leftovers())
        .map(|it| Entry::new(Origin::Seeded, it));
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
