//! One reader for each trace format. A reader turns lines into events, and passes them to a `Sink`.

pub(crate) mod archive;
pub(crate) mod binary;
pub(crate) mod choice;
pub(crate) mod reader;

mod arc;
mod jsonl;
mod keys;
mod memcached;
mod records;
mod redis;
mod summary_rows;
mod table;
mod text;
mod time;
mod twitter;
mod web;
