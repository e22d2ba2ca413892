//! Stands for `crashes` where there is no `fork`, and under a fuzzer, which handles crashes itself.

use super::choices::Choices;
use super::mode::{Mode, Reach};
use crate::api::finding::Finding;
use crate::script::Call;

pub(crate) struct Guard;

pub(crate) fn guard() -> Guard {
    Guard
}

pub(crate) fn is_isolating() -> bool {
    false
}

pub(crate) fn survive(
    _: (&[Call], Mode, &Choices),
    play: impl FnOnce() -> Result<Reach, Finding>,
) -> Result<Reach, Finding> {
    play()
}
