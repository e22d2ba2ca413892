//! Printing, progress display and exit statuses, shared by all subcommands.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use grimoire_trace::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::report::printable;

/// How a subcommand ends, if its input was good.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Fine = 0,
    Wrong = 1,
    /// The result is inconclusive. Bad input has the same status.
    InDoubt = 2,
}

pub(super) fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

/// Prints a line of results to standard output. A closed pipe is not an error.
pub(super) fn say(line: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{}", printable(&line.to_string())) {
        Err(error) if !is_closed_pipe(&error) => Err(error).context("cannot write the output"),
        _ => Ok(()),
    }
}

/// Prints a note, a warning or an error to standard error.
pub(super) fn remark(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

/// Runs `work` with a spinner, which shows `message` and then the progress that `work` reports. The spinner
/// appears only on a terminal.
pub(super) fn with_progress<T>(message: &str, work: impl FnOnce(Progress<'_>) -> T) -> T {
    let style = ProgressStyle::with_template("{elapsed:>3} {spinner} {wide_msg}");
    let bar = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
    let bar = bar.with_message(message.to_owned()).with_finish(ProgressFinish::AndClear);
    // One redraw per second is too rare to disturb a benchmark.
    bar.enable_steady_tick(Duration::from_secs(1));
    work(&|message| bar.set_message(message.to_owned()))
}
