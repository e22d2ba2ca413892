//! Records with named fields. Tables, JSON lines and web logs are all read through here.

pub(super) mod columns;
pub(super) mod events;
pub(super) mod http;
mod times;
mod unread;
pub(super) mod usual;
mod verbs;
