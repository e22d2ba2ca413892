//! Runs the threads of a script, and checks the recorded history of their calls.

mod duties;
mod history;
mod order;
pub(crate) mod pauses;
pub(crate) mod play;
