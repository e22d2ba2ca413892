//! The `grimoire` command: a thin file for each subcommand.

mod check;
mod compare;
mod duel;
mod faults;
mod hunt;
mod pick;
mod replay;
mod report;
mod run;
mod size_flags;
mod trace_flags;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};
use grimoire_check::Contender;
use grimoire_check::faults::Fault;
use grimoire_check::roster::roster;
use grimoire_trace::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use strum::{EnumMessage, VariantArray};

use crate::hunt::seeded::{self, SeededCliff};
use crate::peers;
use crate::report::printable;

/// Checks and measures caches, and tells you which to ship.
#[derive(Parser)]
#[command(name = "grimoire", version, after_help = AFTER_HELP, args_override_self = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "A file named - is standard input. The exit status is 0 if all is well, \
                          1 if a contender is wrong, slower or has a cliff, or a target is not reached, and 2 for bad input or usage.";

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

/// How a subcommand ends, if its input was good.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    Fine = 0,
    Wrong = 1,
}

/// Runs the `grimoire` command on this program's arguments, with more contenders on its roster.
///
/// A [`PlainCache`](crate::PlainCache) is entered with [`Contender::plain`].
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
    let mut contenders = Vec::from_iter(built_in_grimoires().into_iter().chain(contenders));
    for ours in peers::ours() {
        if contenders.iter().all(|other| other.name() != ours.name()) {
            contenders.push(ours);
        }
    }
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        // It quotes what was typed.
        Err(error) if error.use_stderr() => {
            remark(error.to_string().trim_end());
            return ExitCode::from(2);
        }
        Err(help) => help.exit(),
    };
    match dispatch(arguments.command, &contenders) {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) if error.downcast_ref().is_some_and(is_closed_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            remark(format_args!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}

fn built_in_grimoires() -> Vec<Contender> {
    roster().into_iter().chain([peers::queue()]).collect()
}

fn dispatch(command: Command, contenders: &[Contender]) -> Result<Status> {
    for (at, name) in contenders.iter().map(Contender::name).enumerate() {
        ensure!(
            contenders[..at].iter().all(|other| other.name() != name),
            "two contenders are named {name:?}"
        );
    }
    match command {
        Command::Pick(pick) => pick.run(contenders),
        Command::Check(check) => check.run(contenders),
        Command::Hunt(hunt) => hunt.run(contenders),
        Command::Run(run) => run.run(contenders),
        Command::Replay(replay) => replay.run(contenders),
        Command::Report(report) => report.run(),
        Command::Compare(compare) => compare.run(),
        Command::Faults(faults) => faults.run(),
        Command::Duel(duel) => duel.run(),
    }
}

/// A contender, a published cache, a seeded fault or a seeded cliff.
fn find(contenders: &[Contender], name: &str) -> Result<Contender> {
    let faults = Fault::ALL.iter().map(|fault| fault.contender());
    let found = contenders
        .iter()
        .cloned()
        .chain(peers::published())
        .chain(faults)
        .chain(SeededCliff::ALL.iter().map(|cliff| cliff.contender()))
        .chain([seeded::control()])
        .find(|other| other.name().eq_ignore_ascii_case(name));
    let names: Vec<&str> = contenders.iter().map(Contender::name).collect();
    found.with_context(|| format!("no implementation {name:?}; there are {}", names.join(", ")))
}

/// Those with these names, or else the `usual` ones.
fn find_all(
    roster: &[Contender],
    names: &[String],
    usual: impl Fn(&Contender) -> bool,
) -> Result<Vec<Contender>> {
    let mut chosen: Vec<Contender> = Vec::new();
    for name in names {
        let contender = find(roster, name)?;
        ensure!(
            chosen.iter().all(|other| other.name() != contender.name()),
            "--impl names {name} twice"
        );
        chosen.push(contender);
    }
    chosen.extend(roster.iter().filter(|contender| names.is_empty() && usual(contender)).cloned());
    Ok(chosen)
}

fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

/// A line of results. A reader that has left does not change the exit status.
fn say(line: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{}", printable(&line.to_string())) {
        Err(error) if !is_closed_pipe(&error) => Err(error).context("cannot write the output"),
        _ => Ok(()),
    }
}

/// A line that is not a result.
fn remark(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

/// Shows `message`, and then whatever `work` says of its progress. It shows only on a terminal.
fn with_progress<T>(message: &str, work: impl FnOnce(Progress<'_>) -> T) -> T {
    let style = ProgressStyle::with_template("{elapsed:>3} {spinner} {wide_msg}");
    let bar = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
    let bar = bar.with_message(message.to_owned()).with_finish(ProgressFinish::AndClear);
    // A redraw a second does not disturb a timing.
    bar.enable_steady_tick(Duration::from_secs(1));
    work(&|message| bar.set_message(message.to_owned()))
}

/// Reads one of an enum's variants, by its name. Their doc comments are the help.
fn one_of<T: VariantArray + EnumMessage + Display + Copy + Send + Sync>()
-> impl TypedValueParser<Value = T> {
    let values = T::VARIANTS.iter().map(|it| {
        it.get_documentation()
            .into_iter()
            .fold(PossibleValue::new(it.to_string()), PossibleValue::help)
    });
    PossibleValuesParser::new(values).map(|name| {
        let is_named = |it: &&T| it.to_string().eq_ignore_ascii_case(&name);
        *T::VARIANTS.iter().find(is_named).expect("clap has checked the name")
    })
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=1e7).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds from 0 to 10000000")
}

/// "10,000" would otherwise be the capacities 10 and 0.
fn parse_capacity(text: &str) -> Result<usize, String> {
    let text = text.trim();
    if text.len() > 1 && text.starts_with('0') {
        return Err("a comma separates capacities; write 10000, not 10,000".to_owned());
    }
    grimoire_common::words::number(text, "a capacity", 0, usize::MAX as u64)
        .map(|capacity| capacity as usize)
}
