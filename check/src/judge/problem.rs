//! What is wrong at one call.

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
    /// It gave another answer than the one that its model fixes.
    Answer {
        /// The names are right, and their order is not.
        is_reordered: bool,
        /// The answer, if that is a count.
        len: Option<usize>,
    },
    /// The same for a look at its state, or for one of the many calls that the last one stands for.
    State,
    Duty(&'static str),
    /// A duty of drops, which is judged after the last call.
    Drops(&'static str),
    /// A duty of the calls that threads made on one key.
    Race {
        key: u64,
        rule: &'static str,
    },
    /// It panicked or failed its self-check, or a program ended, timed out or talked nonsense.
    Broke,
    /// Calls in this process did not return. The text has the call of each thread, if there were several.
    Hung,
    /// It ended the process that it ran in.
    Crashed,
}

impl Kind {
    /// A problem of this kind.
    pub fn saying(self, text: impl Into<Box<str>>) -> Problem {
        Problem { kind: self, text: text.into() }
    }

    /// Whether the two break the same rule, as far as they tell.
    pub(crate) fn is_like(self, other: Self) -> bool {
        match (self, other) {
            (Self::Drops(rule), Self::Drops(other))
            | (Self::Race { rule, .. }, Self::Race { rule: other, .. }) => rule == other,
            _ => std::mem::discriminant(&self) == std::mem::discriminant(&other),
        }
    }

    /// Whether it is only found by waiting, for which shrinking has less patience.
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
        Kind::State.saying(format!("{}\n{}", abridged(what), both(expected, actual)))
    }

    /// Names the call that went wrong, if it is one of many that a script's call stands for.
    pub(crate) fn within(self, call: &Call) -> Self {
        match self.kind {
            Kind::Answer { .. } => Kind::State.saying(format!("its `{call}`\n{}", self.text)),
            Kind::Duty(_) if call.entry().is_some() => {
                self.kind.saying(format!("its `{call}` shows that {}", self.text))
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
