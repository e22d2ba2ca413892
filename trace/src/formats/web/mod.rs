//! Web servers' logs. Each reader hands on records whose first field is the key.

pub(super) mod access_log;
pub(super) mod log_format;
mod request;
mod rewrites;
pub(super) mod w3c;
