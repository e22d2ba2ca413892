//! Replaces `crashes` on systems without `fork`. On those systems, a crash in a cache ends the program.

use super::choices::Choices;
use super::mode::{Mode, Reach};
use super::problem::Kind;
use crate::api::finding::Finding;
use crate::script::Call;

pub(crate) struct Guard;

pub(crate) fn guard() -> Guard {
    Guard
}

pub fn is_isolating() -> bool {
    false
}

pub(crate) fn leave_to_the_fuzzer() {}

pub(crate) fn caveats(_: Kind) -> String {
    String::new()
}

pub(crate) fn survive(
    _: (&[Call], Mode, &Choices),
    play: impl FnOnce() -> Result<Reach, Finding>,
) -> Result<Reach, Finding> {
    play()
}
