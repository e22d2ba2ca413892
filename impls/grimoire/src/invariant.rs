//! Helpers for the `check_invariants` methods.

/// The result of `check_invariants`. An error states the invariant that is broken.
pub(crate) type Checked = Result<(), &'static str>;

pub(crate) fn ensure(holds: bool, invariant: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(invariant) }
}
