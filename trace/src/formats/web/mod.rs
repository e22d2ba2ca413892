//! Readers for web servers' logs. Each produces records whose first field is the cache key.

pub(super) mod access_log;
pub(super) mod log_format;
mod request;
mod rewrites;
pub(super) mod w3c;
