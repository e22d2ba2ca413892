//! Plays the threads of a script, and judges the history of their calls.

mod duties;
mod history;
mod order;
pub(crate) mod pauses;
pub(crate) mod play;
