//! The model of a Grimoire.

pub mod calls;
mod cases;
mod compare;
mod endings;
mod keys;
pub mod model;
pub mod names;
mod oracle;
pub mod player;
pub(crate) mod rule;
