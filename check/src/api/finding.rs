//! `Finding`: a script (a list of calls) on which a cache fails, and what went wrong.

use std::fmt;

use crate::judge::mode::Mode;
use crate::judge::problem::{Kind, Problem};
use crate::script::{Call, Key, to_text};

/// Above this many calls, the calls of a finding no longer point to its cause: either it is not fully shrunk,
/// or the bug needs a long script.
pub(crate) const MAX_TELLING_CALLS: usize = 12;

/// A failure of a check: a script (a list of calls) on which the cache goes wrong. It prints with the expected
/// and the actual answer, the rule that was broken, and a Rust test to paste.
#[derive(Clone)]
pub struct Finding {
    /// The last call is the one that fails.
    pub(crate) calls: Vec<Call>,
    pub(crate) mode: Mode,
    pub(crate) problem: Problem,
    /// Where the script came from, with its seed.
    #[doc(hidden)]
    pub origin: Box<str>,
    /// `None` until the script has been shrunk.
    pub(crate) report: Option<Box<Report>>,
}

#[derive(Clone)]
pub(crate) struct Report {
    pub(crate) text: String,
    /// Whether no single call can be removed from the script.
    pub(crate) is_minimal: bool,
}

impl Finding {
    /// The failing script, in the form that `grimoire run` reads. Its last call is the one that fails.
    pub fn script(&self) -> String {
        to_text(&self.calls)
    }

    /// A finding whose problem is at the last of the `calls`.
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

    /// The key that the failure is about.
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
