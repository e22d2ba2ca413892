//! The parts that the models of all plain caches share, whatever their eviction policy.

pub mod calls;
pub(super) mod contents;
pub(super) mod duties;
pub(super) mod exact;
pub(super) mod explanations;
mod keys;
mod listener;
pub mod live;
pub(super) mod model;
mod overfill;
pub(super) mod rules;
mod steady_use;
