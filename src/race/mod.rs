//! Times contenders side by side, and counts their memory.

pub mod calls;
pub mod cell;
mod crew;
pub mod duel;
pub mod feed;
mod heat;
mod instance;
pub mod keys;
mod runner;

pub use self::heat::{CutOff, SLOWEST_CALL};
pub use self::runner::{Runner, Settings};
