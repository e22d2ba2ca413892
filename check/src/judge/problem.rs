//! `Problem`: what went wrong at the failing call of a script.

use crate::script::{Answer, Call};

/// The most characters of a call or an answer that are printed.
pub(crate) const MAX_WIDTH: usize = 600;

#[derive(Clone, Debug)]
pub struct Problem {
    pub kind: Kind,
    /// What happened, in words.
    pub text: Box<str>,
}

/// Each `&str` is the rule that was broken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// The cache gave a different answer than its model.
    Answer {
        /// The names are right, and their order is not.
        is_reordered: bool,
        /// The answer, if that is a count.
        len: Option<usize>,
    },
    /// The cache's state differs from the model's, or one of the calls that the last line expands to was wrong.
    State,
    Duty(&'static str),
    /// A rule about leaks and drops, which is checked after the last call.
    Drops(&'static str),
    /// A rule about the calls that several threads made on one key.
    Race {
        key: u64,
        rule: &'static str,
    },
    /// The cache panicked or broke its invariants, or a program exited, timed out or wrote an invalid answer.
    Broke,
    /// Calls in this process did not return. The text has the call of each thread, if there were several.
    Hung,
    /// The cache crashed its process.
    Crashed,
}

impl Kind {
    /// A problem of this kind.
    pub fn saying(self, text: impl Into<Box<str>>) -> Problem {
        Problem { kind: self, text: text.into() }
    }

    /// Whether the two problems break the same rule, as far as their kinds show.
    pub(crate) fn is_like(self, other: Self) -> bool {
        match (self, other) {
            (Self::Drops(rule), Self::Drops(other))
            | (Self::Race { rule, .. }, Self::Race { rule: other, .. }) => rule == other,
            _ => std::mem::discriminant(&self) == std::mem::discriminant(&other),
        }
    }

    /// Whether the problem is only detected by a timeout, which is shorter during shrinking.
    pub(crate) fn takes_patience(self) -> bool {
        matches!(self, Self::Hung | Self::Drops(_))
    }
}

impl Problem {
    pub(crate) fn answer(expected: &Answer, actual: &Answer) -> Self {
        let is_reordered = match (expected, actual) {
            (Answer::Names(sorted), Answer::Names(names)) => {
                let mut names = names.clone();
                names.sort_unstable();
                names == *sorted
            }
            _ => false,
        };
        let len = if let Answer::Len(len) = *actual { Some(len) } else { None };
        Kind::Answer { is_reordered, len }.saying(both(expected, actual))
    }

    pub(crate) fn state(what: impl ToString, expected: String, actual: String) -> Self {
        Kind::State.saying(format!("{} is wrong\n{}", abridged(what), both(expected, actual)))
    }

    /// Names the call that went wrong, if it is one of many that a line of the script expands to.
    pub(crate) fn within(self, call: &Call) -> Self {
        match self.kind {
            Kind::Answer { .. } => {
                Kind::State.saying(format!("`{call}` gave a wrong answer\n{}", self.text))
            }
            Kind::Duty(_) if call.entry().is_some() => {
                self.kind.saying(format!("`{call}` shows that {}", self.text))
            }
            _ => self,
        }
    }
}

fn both(expected: impl ToString, actual: impl ToString) -> String {
    format!("  expected: {}\n  actual:   {}", abridged(expected), abridged(actual))
}

pub(crate) fn abridged(value: impl ToString) -> String {
    let text = value.to_string();
    match text.char_indices().nth(MAX_WIDTH) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
