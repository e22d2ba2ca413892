//! What can be checked, and how one comparison with the oracle turns out.

use std::time::{Duration, Instant};

use crate::plain::duties::Duty;
use crate::script::{Answer, Call, Dialect, Verb};

/// The largest number that every language holds exactly.
pub const MAX_FOREIGN_NUMBER: u64 = (1 << 53) - 1;

/// A program has not been checked until it has answered this many calls of swarm scripts.
pub const LEAST_FOREIGN_CALLS: u64 = 1000;

/// Whatever can be held against the oracle: a Rust `Contender`, or a program in another process.
pub trait Subject {
    /// Plays the calls, which begin with `new`, up to the first difference or the limit.
    fn compare(&mut self, calls: &[Call], mode: Mode, limit: Limit) -> Result<Reach, Divergence>;

    fn dialect(&self) -> Dialect;

    /// How Rust names its type. A foreign program has none.
    fn rust_type(&self) -> Option<&str> {
        None
    }

    /// The views that it can be compared in, the plainest first.
    fn views(&self) -> &'static [View] {
        &[View::Answers]
    }

    /// Forgets whatever earlier scripts may have left behind, and returns the latest of them.
    fn restart(&mut self) -> Vec<Call> {
        Vec::new()
    }
}

/// What is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// Only the answers of the script protocol.
    Answers,
    /// Also the forgotten spell or the reason for a refusal, the state, and the self-check.
    State,
    /// As `State`, going on with a clone after each look at the state.
    Cloned,
    /// As `State`, with a hasher that sends every name to one value.
    Colliding,
}

/// How a script is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode {
    pub view: View,
    /// Whether to look at the state after every call, or only after each `held`.
    pub closely: bool,
}

impl View {
    pub const fn closely(self) -> Mode {
        Mode { view: self, closely: true }
    }

    pub const fn at_each_held(self) -> Mode {
        Mode { view: self, closely: false }
    }
}

/// How far a comparison got without a difference.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    /// Fewer than the script has, if the limit stopped it.
    pub calls: usize,
    pub most_held: usize,
    /// Whether it did not offer one of the calls.
    pub was_declined: bool,
}

/// The call at which a subject went wrong, and how.
#[derive(Clone, Debug, PartialEq)]
pub struct Divergence {
    pub at: usize,
    pub problem: Problem,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    Answer {
        expected: Answer,
        actual: Answer,
    },
    State {
        what: String,
        expected: String,
        actual: String,
    },
    /// A cache of any policy neglected this duty, in this way.
    Duty(Duty, String),
    /// It panicked, crashed, timed out, talked nonsense or failed its self-check.
    Broke(String),
    /// A call in this process did not return.
    Hung,
}

/// A script whose last call goes wrong, not yet shrunk.
#[derive(Clone, Debug)]
pub struct Failure {
    pub calls: Vec<Call>,
    pub mode: Mode,
    pub problem: Problem,
    /// Where the script came from, with its seed.
    pub source: Box<str>,
}

impl Failure {
    pub(crate) fn new(calls: &[Call], mode: Mode, divergence: Divergence, source: &str) -> Self {
        Self {
            calls: calls[..=divergence.at].to_vec(),
            mode,
            problem: divergence.problem,
            source: source.into(),
        }
    }
}

/// When a comparison gives up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limit {
    deadline: Option<Instant>,
    /// Whether the deadline also ends the wait for one answer, so that a hang goes unnoticed.
    is_strict: bool,
    pace: Option<Pace>,
}

#[derive(Clone, Copy, Debug)]
struct Pace {
    per_call: Duration,
    /// The time by which the next calls are due.
    due: Instant,
}

/// How far behind its pace a subject may fall.
const SLACK: Duration = Duration::from_secs(1);

impl Limit {
    pub(crate) fn until(deadline: Option<Instant>) -> Self {
        Self { deadline, ..Self::default() }
    }

    pub(crate) fn strictly_until(deadline: Instant) -> Self {
        Self { deadline: Some(deadline), is_strict: true, pace: None }
    }

    /// Also gives up once a stretch of calls is a second behind this pace.
    pub(crate) fn at_pace(self, per_call: Duration) -> Self {
        Self { pace: Some(Pace { per_call, due: Instant::now() + SLACK }), ..self }
    }

    /// How long a call in this process may take before it counts as hung. It may have work to do for
    /// all the calls before it. Shrinking meets the same hang many times, and so waits less.
    pub(crate) fn call_timeout(&self, calls_before: usize) -> Duration {
        let timeout = Duration::from_secs(3) + Duration::from_micros(100 * calls_before as u64);
        if self.is_strict { timeout / 20 } else { timeout }
    }

    /// Asked after each batch of `calls` calls.
    pub fn is_reached(&mut self, calls: u32) -> bool {
        if self.deadline.is_none() && self.pace.is_none() {
            return false;
        }
        let now = Instant::now();
        let is_behind = self.pace.as_mut().is_some_and(|pace| {
            pace.due = (pace.due + pace.per_call * calls).min(now + SLACK);
            now > pace.due
        });
        is_behind || self.deadline.is_some_and(|deadline| now > deadline)
    }

    /// How long to wait for an answer that is late after `timeout`.
    pub fn patience(&self, timeout: Duration) -> Duration {
        match self.deadline.filter(|_| self.is_strict) {
            Some(deadline) => timeout.min(deadline.saturating_duration_since(Instant::now())),
            None => timeout,
        }
    }
}

/// Compares one script closely, in every view that the subject allows.
pub fn replay(subject: &mut dyn Subject, calls: &[Call], limit: Limit) -> Result<(), Failure> {
    subject.views().iter().try_for_each(|view| {
        let outcome = subject.compare(calls, view.closely(), limit);
        outcome
            .map(drop)
            .map_err(|wrong| Failure::new(calls, view.closely(), wrong, "the given script"))
    })
}

/// The verbs that a subject takes, but for `new`. Each optional one is tried once, and those that the
/// limit leaves no time for count as not offered.
pub fn verbs(subject: &mut dyn Subject, mut limit: Limit) -> Result<Vec<Verb>, Failure> {
    let (dialect, mode) = (subject.dialect(), View::Answers.closely());
    if !dialect.is_plain() {
        return Ok(Verb::OF_A_GRIMOIRE.into());
    }
    let (capacity, mut verbs) = (dialect.least_capacity().max(2), Vec::from(Verb::REQUIRED));
    for verb in Verb::OPTIONAL.into_iter().take_while(|_| !limit.is_reached(0)) {
        let calls = [Call::New(capacity), verb.call(dialect.name(0), 1, capacity as u64)];
        let reach = subject.compare(&calls, mode, Limit::default());
        let reach =
            reach.map_err(|wrong| Failure::new(&calls, mode, wrong, "a first try of each call"))?;
        verbs.extend((!reach.was_declined).then_some(verb));
    }
    Ok(verbs)
}

/// The first verb of a script that the subject does not offer. It skips such calls, so that passing
/// the script would say nothing.
pub fn unoffered(subject: &mut dyn Subject, calls: &[Call]) -> Result<Option<Verb>, Failure> {
    let mut optional =
        calls.iter().map(Call::verb).filter(|it| Verb::OPTIONAL.contains(it)).peekable();
    let offered =
        if optional.peek().is_some() { verbs(subject, Limit::default())? } else { Vec::new() };
    Ok(optional.find(|verb| !offered.contains(verb)))
}
