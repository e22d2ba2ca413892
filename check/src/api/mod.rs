//! What a user writes against.

pub mod budget;
pub mod cache;
pub mod contender;
pub mod coverage;
pub mod finding;
pub mod hashers;
pub mod plan;
pub mod same;
pub mod tracked;
