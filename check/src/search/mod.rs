//! Generates the scripts of a check: exhaustively for a tiny cache, at random, for threads, and from a fuzzer's
//! input.

pub mod dice;
pub mod fuzzing;
mod sleep;
pub mod small_world;
pub mod stages;
pub mod swarm;
mod threads;
