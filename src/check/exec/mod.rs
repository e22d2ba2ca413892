//! A contender in any language: a process that reads calls and writes answers.

mod node;
mod process;

use std::collections::VecDeque;
use std::process::Command;
use std::time::{Duration, Instant};

use grimoire_cache::Linear;

pub use self::node::class_host;
pub use self::process::kill_running;
use self::process::{MAX_LINE_BYTES, NoLine, Process};
use super::{Divergence, Mode, Problem, Subject};
use crate::script::{Answer, Call, to_text};
use crate::text::quoted;

/// The largest number that every language holds exactly.
pub const MAX_NUMBER: u64 = (1 << 53) - 1;
/// How many of the latest calls are kept, in case a fault outlives `new`.
const HISTORY_CALLS: usize = 1_000_000;

/// One long-lived process, started again only after it has gone wrong.
pub struct Foreign {
    command: Command,
    timeout: Duration,
    process: Option<Process>,
    history: VecDeque<Call>,
    /// The longest that a line has taken, start-up included. `None` until one has come.
    slowest: Option<Duration>,
    /// Why the command could not be run at all, which is the user's mistake and no finding.
    pub unusable: Option<String>,
}

/// The command that runs a line of the system's shell.
pub fn shell(line: &str) -> Command {
    let (program, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command = Command::new(program);
    command.args([flag, line]);
    command
}

impl Foreign {
    /// `timeout` is for each answer.
    pub fn new(command: Command, timeout: Duration) -> Self {
        Self {
            command,
            timeout,
            process: None,
            history: VecDeque::new(),
            slowest: None,
            unusable: None,
        }
    }

    fn next_answer(&mut self, process: &mut Process) -> Result<Answer, String> {
        let start = Instant::now();
        let line = process.next_line(self.timeout);
        if line.is_ok() {
            self.slowest = self.slowest.max(Some(start.elapsed()));
        }
        match line {
            Ok(line) => Answer::parse(line).ok_or_else(|| {
                format!("it wrote {}, which is not an answer in JSON", quoted(line))
            }),
            Err(NoLine::TooLong) => {
                Err(format!("it flooded its output: over {} MiB on one line", MAX_LINE_BYTES >> 20))
            }
            Err(NoLine::TimedOut) => Err(self.hung()),
            Err(NoLine::Closed) => Err(match process.finish() {
                Some(status)
                    if self.slowest.is_none() && matches!(status.code(), Some(126 | 127)) =>
                {
                    self.unusable = Some(String::new());
                    format!("it could not be run ({status})")
                }
                Some(status) => format!("it exited without answering ({status})"),
                None => "it closed its output without answering".to_owned(),
            }),
        }
    }

    fn hung(&mut self) -> String {
        let message = format!(
            "it timed out, with no answer in {:.1?}. Does it hang, or not flush each line? \
             --timeout allows more time",
            self.timeout
        );
        // Shrinking meets the same hang many times.
        if let Some(slowest) = self.slowest {
            self.timeout = self.timeout.min(3 * slowest + Duration::from_millis(200));
        }
        message
    }

    /// Adds the end of its standard error.
    fn broke(&mut self, process: Process, at: usize, mut how: String) -> Divergence {
        let words = process.last_words();
        if !words.trim().is_empty() {
            how.push_str("\nThe end of its standard error:");
            let plain =
                |line: &str| line.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}");
            let lines: Vec<String> = words.trim_end().lines().map(plain).collect();
            lines[lines.len().saturating_sub(20)..]
                .iter()
                .for_each(|line| how.extend(["\n  | ", line]));
        }
        if let Some(why) = &mut self.unusable {
            why.clone_from(&how);
        }
        Divergence { at, problem: Problem::Broke(how) }
    }

    fn remember(&mut self, calls: &[Call]) {
        while self.history.len() > HISTORY_CALLS
            || !matches!(self.history.front(), Some(Call::New(_)) | None)
        {
            self.history.pop_front();
        }
        self.history.extend(calls.iter().cloned());
    }
}

impl Subject for Foreign {
    fn compare(&mut self, calls: &[Call], _: Mode) -> Option<Divergence> {
        let mut process =
            match self.process.take().map_or_else(|| Process::spawn(&mut self.command), Ok) {
                Ok(process) => process,
                Err(error) => {
                    let how = self.unusable.insert(format!("it could not be run ({error})"));
                    return Some(Divergence { at: 0, problem: Problem::Broke(how.clone()) });
                }
            };
        process.send(to_text(calls));
        self.remember(calls);

        let (mut oracle, mut first_wrong) = (Linear::new(0), None);
        for (at, call) in calls.iter().enumerate() {
            let Some(expected) = call.play(&mut oracle) else { continue };
            match self.next_answer(&mut process) {
                // The rest is read all the same, to stay in step.
                Ok(actual) if actual == expected || first_wrong.is_some() => {}
                Ok(actual) => {
                    first_wrong =
                        Some(Divergence { at, problem: Problem::Answer { expected, actual } })
                }
                Err(how) => {
                    // Answers may have been lost in its buffer, so any later call can be the cause.
                    let at = if self.slowest.is_some() { calls.len() - 1 } else { at };
                    return first_wrong.or_else(|| Some(self.broke(process, at, how)));
                }
            }
        }
        if let Ok(line) = process.next_line(Duration::ZERO) {
            let how =
                format!("it wrote more lines than there were calls to answer: {}", quoted(line));
            return first_wrong.or_else(|| Some(self.broke(process, calls.len() - 1, how)));
        }
        self.process = Some(process);
        first_wrong
    }

    fn restart(&mut self) -> Vec<Call> {
        self.process = None;
        std::mem::take(&mut self.history).into()
    }
}

impl Drop for Foreign {
    fn drop(&mut self) {
        self.process.as_mut().map(Process::finish);
    }
}
