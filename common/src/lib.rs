//! Helpers that the crates of Grimoire Lab share. They are not a public API, and may change in any release.

#![forbid(unsafe_code)]

pub mod threads;
pub mod words;
