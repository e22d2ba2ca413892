//! Records with named fields. Tables, JSON lines and web logs are all read through here.

pub(super) mod columns;
pub(super) mod events;
pub(super) mod http;
pub(super) mod key_parts;
pub(super) mod outcomes;
mod times;
mod unread;
pub(super) mod usual;
mod verbs;
