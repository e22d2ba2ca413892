//! Passes over the whole trace, after reading. These passes infer what no single line shows, such as order
//! and TTLs.

pub(crate) mod expiry;
pub(crate) mod fills;
pub(crate) mod order;
pub(crate) mod outcomes;
mod redis_info;
pub(crate) mod server;
pub(crate) mod sizes;
