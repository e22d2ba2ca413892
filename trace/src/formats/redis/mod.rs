//! Reads the output of Redis's `MONITOR`. That log shows commands but no replies, so a model of the
//! server works out what each command did.

mod call;
mod commands;
mod keyspace;
mod misses;
pub(super) mod monitor;
mod step;
mod updates;
mod value;
