//! A script on which a cache goes wrong.

use std::fmt;

use crate::judge::mode::Mode;
use crate::judge::problem::{Kind, Problem};
use crate::script::{Call, Key, to_text};

/// A longer finding has not been shrunk to its cause, or its cause is its length.
pub(crate) const MAX_TELLING_CALLS: usize = 12;

/// A script on which a contender goes wrong. It prints with the expected and the actual answer,
/// the rule that was broken, and a test to paste.
#[derive(Clone)]
pub struct Finding {
    /// The last one goes wrong.
    pub(crate) calls: Vec<Call>,
    pub(crate) mode: Mode,
    pub(crate) problem: Problem,
    /// Where the script came from, with its seed.
    #[doc(hidden)]
    pub origin: Box<str>,
    /// `None` until it has been shrunk.
    pub(crate) report: Option<Box<Report>>,
}

#[derive(Clone)]
pub(crate) struct Report {
    pub(crate) text: String,
    /// No call can be dropped.
    pub(crate) is_minimal: bool,
}

impl Finding {
    /// The script, in the form that `grimoire run` reads. Its last call is the one that fails.
    pub fn script(&self) -> String {
        to_text(&self.calls)
    }

    /// The last of the `calls` has the problem.
    #[doc(hidden)]
    pub fn new(calls: &[Call], mode: Mode, problem: Problem) -> Self {
        Self { calls: calls.to_vec(), mode, problem, origin: "".into(), report: None }
    }

    #[doc(hidden)]
    pub fn found_by(self, origin: &str) -> Self {
        Self { origin: origin.into(), ..self }
    }

    #[doc(hidden)]
    pub fn calls(&self) -> &[Call] {
        &self.calls
    }

    pub(crate) fn is_minimal(&self) -> bool {
        self.report.as_ref().is_some_and(|report| report.is_minimal)
    }

    /// The entry that it is about.
    pub(crate) fn entry(&self) -> Option<Key> {
        match self.problem.kind {
            Kind::Race { key, .. } => Some(key.into()),
            _ => self.calls.last().and_then(Call::entry).cloned(),
        }
    }
}

impl std::error::Error for Finding {}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.report.as_ref().map_or(&self.problem.text, |report| &report.text))
    }
}

/// The same as `Display`, so that `unwrap` in a test prints the whole finding.
impl fmt::Debug for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}
