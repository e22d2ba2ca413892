//! Reads delimited tables, which have one row on each line.

pub(super) mod csv;
pub(super) mod msr;
mod shape;
pub(super) mod splitter;
