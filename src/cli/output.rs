//! What the subcommands print, and how they end.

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
    /// It could not tell. Bad input has the same status.
    InDoubt = 2,
}

pub(super) fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

/// A line of results. A reader that has left does not change the exit status.
pub(super) fn say(line: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{}", printable(&line.to_string())) {
        Err(error) if !is_closed_pipe(&error) => Err(error).context("cannot write the output"),
        _ => Ok(()),
    }
}

/// A line that is not a result.
pub(super) fn remark(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

/// Shows `message`, and then whatever `work` says of its progress. It shows only on a terminal.
pub(super) fn with_progress<T>(message: &str, work: impl FnOnce(Progress<'_>) -> T) -> T {
    let style = ProgressStyle::with_template("{elapsed:>3} {spinner} {wide_msg}");
    let bar = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
    let bar = bar.with_message(message.to_owned()).with_finish(ProgressFinish::AndClear);
    // A redraw a second does not disturb a timing.
    bar.enable_steady_tick(Duration::from_secs(1));
    work(&|message| bar.set_message(message.to_owned()))
}
