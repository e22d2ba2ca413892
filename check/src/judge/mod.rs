//! Runs a script on a cache and on its reference model, on one thread or several, and finds the first wrong
//! call.

mod after_panic;
pub mod answers;
pub mod census;
pub mod choices;
pub mod clock;
#[cfg_attr(any(not(unix), miri), path = "crashes_uncaught.rs")]
pub mod crashes;
pub mod drops;
pub mod injection;
pub mod invariants;
pub mod limit;
pub mod live;
pub mod mode;
pub mod panics;
pub mod play;
pub mod problem;
pub mod threads;
pub mod under_test;
pub mod watchdog;
