//! The output of Redis's `MONITOR`. It shows commands and no answers, so a model of the server works
//! out what each one did.

mod call;
mod commands;
mod keyspace;
mod misses;
pub(super) mod monitor;
mod step;
mod updates;
mod value;
