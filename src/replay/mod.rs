//! The one measurement: a cache, a capacity and a whole log in; hits and memory out.

mod guest;
mod play;
mod replays;
mod search;
#[cfg(all(test, feature = "logs"))]
mod tests;
mod traffic;

pub use self::replays::{Outcome, Replays};
pub use self::traffic::{Traffic, VALUE_BYTES};
