//! A reader for each format. Each turns lines into events, and hands those to a `Sink`.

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
mod remarks;
mod table;
mod text;
mod time;
mod twitter;
mod web;
