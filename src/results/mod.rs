//! `results.json`: all that a run measured, from which every report is drawn.
//!
//! Saved files must open in every later release. A new field has a default, and any other change is a
//! new format, with a migration.

mod migrate;
mod point;
mod race;
mod run;
mod validate;

pub use self::point::{Point, Served};
pub use self::race::*;
pub use self::run::*;
