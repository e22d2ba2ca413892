//! How a script is compared with a model, and how that turns out.

use crate::rule::Rule;
use crate::script::{Answer, Call, Key, Verb};

/// A longer failure has not been shrunk to its cause, or its cause is its length.
pub(crate) const MAX_TELLING_CALLS: usize = 12;

/// What is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// Only the answers of the script protocol.
    Answers,
    /// Also the forgotten entry or the reason for a refusal, the state, and the self-check.
    State,
    /// As `State`, going on with a clone after each look at the state.
    Cloned,
    /// As `State`, with a hasher that sends every key to one value.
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
    /// The calls that were really made. One of a script may stand for many.
    pub turns: usize,
    pub most_held: usize,
    /// The first call that it did not offer, and if possible one for which the lab has no stand-in.
    pub declined: Option<&'static Verb>,
    /// Whether it was given any `Tracked`.
    pub counts_drops: bool,
    /// The calls that began while another thread's was under way.
    pub overlapping: usize,
}

impl Reach {
    /// Ends a comparison in this process. A panic while the cache is dropped is put down to the last
    /// of the `calls`.
    pub(crate) fn concluded(
        self,
        outcome: Result<Result<(), Problem>, String>,
        calls: &[Call],
    ) -> Result<Self, Divergence> {
        match outcome.unwrap_or_else(|panic| Err(Problem::Broke(panic))) {
            Ok(()) => Ok(self),
            Err(problem) => Err(Divergence { at: self.calls.min(calls.len() - 1), problem }),
        }
    }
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
    /// It neglected the duty that has these words, in this way.
    Duty(&'static str, String),
    /// The same for a duty of drops, which is judged after the last call.
    Drops(&'static str, String),
    /// The calls of threads on one key broke this rule.
    Race {
        key: u64,
        rule: Box<Rule>,
        how: String,
    },
    /// It panicked, crashed, timed out, talked nonsense or failed its self-check.
    Broke(String),
    /// Calls in this process did not return. It has the call of each thread, if there were several.
    Hung(Vec<String>),
}

impl Problem {
    /// Names the call that went wrong, if it is one of many that a script's call stands for.
    pub(crate) fn within(self, call: &Call) -> Self {
        match self {
            Self::Answer { expected, actual } => {
                let [expected, actual] = [expected, actual].map(|answer| answer.to_string());
                Self::State { what: format!("its `{call}`"), expected, actual }
            }
            Self::Duty(duty, how) if call.entry().is_some() => {
                Self::Duty(duty, format!("its `{call}` shows that {how}"))
            }
            other => other,
        }
    }

    /// Whether the two break the same rule, as far as they tell.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Drops(rule, _), Self::Drops(other, _)) => rule == other,
            (Self::Race { rule, .. }, Self::Race { rule: other, .. }) => rule.words == other.words,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// Whether it is only found by waiting, for which shrinking has less patience.
    pub(crate) fn takes_patience(&self) -> bool {
        matches!(self, Self::Hung(_) | Self::Drops(..))
    }
}

/// A script whose last call goes wrong, not yet shrunk.
#[derive(Clone, Debug)]
pub struct Failure {
    pub calls: Vec<Call>,
    pub mode: Mode,
    pub problem: Problem,
    /// Where the script came from, with its seed.
    pub source: Box<str>,
    /// It did not recur when it was played again.
    pub(crate) is_fleeting: bool,
}

impl Failure {
    /// The entry that it is about.
    pub(crate) fn entry(&self) -> Option<Key> {
        match self.problem {
            Problem::Race { key, .. } => Some(key.into()),
            _ => self.calls.last().and_then(Call::entry).cloned(),
        }
    }

    pub(crate) fn new(calls: &[Call], mode: Mode, divergence: Divergence, source: &str) -> Self {
        Self {
            calls: calls[..=divergence.at].to_vec(),
            mode,
            problem: divergence.problem,
            source: source.into(),
            is_fleeting: false,
        }
    }
}
