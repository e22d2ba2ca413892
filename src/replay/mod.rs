//! Measures a cache's hits and memory at a given capacity, by replaying a whole log on it.

mod guest;
mod play;
mod replays;
mod search;
#[cfg(all(test, feature = "logs"))]
mod tests;
mod traffic;

pub use self::replays::{Outcome, Replays};
pub use self::traffic::{Traffic, VALUE_BYTES};
