//! Scripts for several threads, their histories, and the judge of those.

pub(crate) mod generator;
mod history;
mod judge;
mod order;
pub(crate) mod play;
