//! The public types and traits of this crate.

pub mod budget;
pub mod cache;
pub mod contender;
pub mod coverage;
pub mod finding;
pub mod hashers;
pub mod plan;
pub mod same;
pub mod tracked;
