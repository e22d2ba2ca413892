//! Passes over all of a trace's events, which work out what no single line tells.

pub(crate) mod expiry;
pub(crate) mod fills;
pub(crate) mod order;
pub(crate) mod outcomes;
mod redis_info;
pub(crate) mod server;
pub(crate) mod sizes;
