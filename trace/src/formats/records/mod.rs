//! Reads records with named fields. The readers of tables, JSON lines and web logs all use this module.

pub(super) mod columns;
pub(super) mod common_names;
pub(super) mod events;
pub(super) mod http;
pub(super) mod key_parts;
pub(super) mod outcomes;
mod times;
mod unread;
pub(super) mod verbs;
