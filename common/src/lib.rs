//! What the crates of Grimoire Lab share. It is no API, and may change in any release.

#![forbid(unsafe_code)]

pub mod threads;
pub mod words;
