//! Tables, a row a line.

pub(super) mod msr;
mod shape;
pub(super) mod splitter;
pub(super) mod users;
