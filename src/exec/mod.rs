//! Lets the checker test a cache written in any language, as a child process that reads calls and writes
//! answers.

mod node;
mod process;
#[cfg(unix)]
mod signals;

use std::collections::VecDeque;
use std::io;
use std::process::Command;
use std::time::{Duration, Instant};

use grimoire_check::internals::{
    Answer, CacheUnderTest, Call, Gives, Judge, Kind, Limit, Mode, Model, Reach, Verb, to_text,
    turns,
};
use grimoire_check::{Finding, NotOffered};
use grimoire_common::words::quoted;
use process_wrap::std::CommandWrap;
use serde_json::Value;

pub use self::node::class_host;
use self::process::{MAX_LINE_BYTES, NoLine, Process};

/// How many recent calls are kept, in case a bug depends on state that survives `new`.
const HISTORY_CALLS: usize = 1_000_000;
/// After a wrong answer, up to this many pending answers are read and discarded. If more are pending,
/// restarting the process is quicker.
const MAX_IDLE_CALLS: usize = 20_000;

/// A cache in a long-lived child process, which is restarted only after a failure.
pub struct ExternalCache {
    command: CommandWrap,
    model: Model,
    timeout: Duration,
    /// This timeout is lowered once the process has hung, because shrinking meets the same hang many times.
    timeout_in_shrinking: Duration,
    process: Option<Process>,
    history: VecDeque<Call>,
    /// The longest wait for an answer so far, including start-up. `None` before the first answer.
    slowest: Option<Duration>,
    /// Why the command could not be run at all. That is a usage error, and not a bug in the cache.
    pub unusable: Option<String>,
}

/// The command that runs a line of the system's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    // cmd does not undo the escapes that `arg` adds. With /S it strips one pair of quotes.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(&mut command, format!("/S /C \"{line}\""));
    #[cfg(not(windows))]
    command.args(["-c", line]);
    command
}

impl ExternalCache {
    /// `timeout` is for each answer.
    pub fn new(command: Command, model: Model, timeout: Duration) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        {
            command.wrap(process_wrap::std::ProcessGroup::leader());
            signals::kill_child_on_exit()?;
        }
        Ok(Self {
            command,
            model,
            timeout,
            timeout_in_shrinking: timeout,
            process: None,
            history: VecDeque::new(),
            slowest: None,
            unusable: None,
        })
    }

    /// Reads the next answer. Returns `None` if the check's time limit comes before the answer's timeout.
    fn next_answer(
        &mut self,
        process: &mut Process,
        verb: &Verb,
        limit: Limit,
    ) -> Result<Option<Answer>, String> {
        let timeout = if limit.is_strict() { self.timeout_in_shrinking } else { self.timeout };
        let (start, patience) = (Instant::now(), limit.patience(timeout));
        let line = process.next_line(patience);
        if line.is_ok() {
            self.slowest = self.slowest.max(Some(start.elapsed()));
        }
        match line {
            Ok(line) => parse_answer(verb, line).map(Some).ok_or_else(|| {
                format!(
                    "the program wrote {}, which is not an answer to `{verb}`; the answer must be {}, in JSON",
                    quoted(line),
                    verb.gives.words()
                )
            }),
            Err(NoLine::TooLong) => {
                Err(format!("the program flooded its output with over {} MiB on one line", MAX_LINE_BYTES >> 20))
            }
            Err(NoLine::TimedOut) if patience < timeout => Ok(None),
            Err(NoLine::TimedOut) => Err(self.hung(timeout)),
            Err(NoLine::Closed) => Err(match process.finish() {
                Some(status)
                    if self.slowest.is_none() && matches!(status.code(), Some(126 | 127)) =>
                {
                    self.unusable = Some(String::new());
                    format!("the program could not be run ({status})")
                }
                Some(status) => format!("the program exited without answering ({status})"),
                None => "the program closed its output without answering".to_owned(),
            }),
        }
    }

    fn hung(&mut self, timeout: Duration) -> String {
        if let Some(slowest) = self.slowest {
            self.timeout_in_shrinking = timeout.min(3 * slowest + Duration::from_millis(200));
        }
        format!(
            "the program timed out, with no answer in {timeout:?}. It may hang, or fail to flush each line. \
             Raise --timeout to allow more time"
        )
    }

    /// Kills the process, and makes a finding of `how` it failed and the end of its standard error.
    fn broke(
        &mut self,
        process: Process,
        (calls, mode): (&[Call], Mode),
        mut how: String,
    ) -> Finding {
        let words = process.kill_and_read_stderr();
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
        Finding::new(calls, mode, Kind::Broke.saying(how))
    }

    fn remember(&mut self, calls: &[Call]) {
        while self.history.len() > HISTORY_CALLS || !self.history.front().is_none_or(Call::is_new) {
            self.history.pop_front();
        }
        self.history.extend(calls.iter().cloned());
    }
}

impl CacheUnderTest for ExternalCache {
    fn compare_as(
        &mut self,
        model: &Model,
        calls: &[Call],
        mode: Mode,
        mut limit: Limit,
    ) -> Result<Reach, Finding> {
        let running = self.process.take().map_or_else(|| Process::spawn(&mut self.command), Ok);
        let mut process = running.map_err(|error| {
            let how = self.unusable.insert(format!("the program could not be run ({error})"));
            Finding::new(&calls[..1], mode, Kind::Broke.saying(how.clone()))
        })?;
        self.remember(calls);

        let (mut judge, mut first_wrong) = (Judge::new(model), None);
        let turns = Vec::from_iter(turns(model, calls));
        let mut sent = 0;
        for (number, turn) in turns.iter().enumerate() {
            if number == sent {
                if first_wrong.is_some() {
                    break;
                }
                let last = turns[sent..].iter().position(|turn| !judge.may_send_past(turn));
                sent = last.map_or(turns.len(), |last| number + last + 1);
                let stretch = turns[number..sent].iter().map(|turn| &*turn.call);
                let text = to_text(stretch.filter(|call| !call.verb.stands_for_many()));
                judge.mark_time();
                process.send(text);
            }
            // An early return drops the process, because its pending answers would not match the next
            // calls.
            let answer = match turn.call.verb.gives {
                Gives::Silence => Answer::Done,
                _ => match self.next_answer(&mut process, turn.call.verb, limit) {
                    Ok(None) => return first_wrong.map_or(Ok(judge.reach), Err),
                    Ok(Some(answer)) => answer,
                    Err(how) => {
                        // Answers may be lost in the program's output buffer, so any later call can be the
                        // cause.
                        let at = if self.slowest.is_some() { calls.len() - 1 } else { turn.at };
                        return Err(first_wrong
                            .unwrap_or_else(|| self.broke(process, (&calls[..=at], mode), how)));
                    }
                },
            };
            if first_wrong.is_none() {
                let problem = judge.judge(turn, answer).err();
                first_wrong =
                    problem.map(|problem| Finding::new(&calls[..=turn.at], mode, problem));
            }
            let is_quicker_to_restart = first_wrong.is_some() && sent - number > MAX_IDLE_CALLS;
            if is_quicker_to_restart
                || limit.is_reached(1)
                || (first_wrong.is_none() && !judge.sit_out(&turn.call, &mut limit, || ()))
            {
                return first_wrong.map_or(Ok(judge.reach), Err);
            }
        }
        if let Ok(line) = process.next_line(Duration::ZERO) {
            let how = format!(
                "the program wrote more lines than there were calls to answer: {}",
                quoted(line)
            );
            return Err(first_wrong.unwrap_or_else(|| self.broke(process, (calls, mode), how)));
        }
        self.process = Some(process);
        first_wrong.map_or(Ok(judge.reach), Err)
    }

    fn model(&self) -> Model {
        self.model
    }

    fn restart(&mut self) -> Vec<Call> {
        self.process = None;
        std::mem::take(&mut self.history).into()
    }
}

impl Drop for ExternalCache {
    fn drop(&mut self) {
        self.process.as_mut().map(Process::finish);
    }
}

/// Reads one JSON value, if it is an answer to the verb.
fn parse_answer(verb: &Verb, json: &[u8]) -> Option<Answer> {
    let value: Value = serde_json::from_slice(json).ok()?;
    let list = || value.as_array().map(Vec::as_slice);
    Some(match (verb.gives, &value) {
        (_, Value::String(text)) if verb.is_optional && *text == NotOffered.to_string() => {
            Answer::NotOffered
        }
        (Gives::Silence | Gives::Done, _) => value.is_null().then_some(Answer::Done)?,
        (Gives::Flag, _) => Answer::Flag(value.as_bool()?),
        (Gives::Charges, _) if value.as_f64() == Some(-1.0) => Answer::Charges(None),
        (Gives::Charges, _) => Answer::Charges(Some(whole(&value)?)),
        (Gives::Names, _) => Answer::Names(serde_json::from_value(value).ok()?),
        (Gives::Value, Value::Null) => Answer::Value(None),
        (Gives::Value, _) => Answer::Value(Some(whole(&value)?)),
        (Gives::Len, _) => Answer::Len(whole(&value)?.try_into().ok()?),
        (Gives::Entry, Value::Null) => Answer::Entry(None),
        (Gives::Entry, _) => Answer::Entry(Some(entry(&value)?)),
        (Gives::Keys, _) => Answer::Keys(list()?.iter().map(whole).collect::<Option<_>>()?),
        (Gives::Entries, _) => Answer::Entries(list()?.iter().map(entry).collect::<Option<_>>()?),
        (Gives::Loaded, _) => match list()? {
            [Value::Null, loads] => Answer::Loaded(None, whole(loads)?),
            _ => entry(&value).map(|(value, loads)| Answer::Loaded(Some(value), loads))?,
        },
    })
}

fn entry(value: &Value) -> Option<(u64, u64)> {
    let [key, value] = &value.as_array()?[..] else { return None };
    Some((whole(key)?, whole(value)?))
}

/// Some languages write every number as a float.
fn whole(value: &Value) -> Option<u64> {
    let float = value.as_f64().filter(|float| *float >= 0.0 && float.fract() == 0.0);
    value.as_u64().or(float.map(|float| float as u64))
}
