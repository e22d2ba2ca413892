//! Makes scripts: named cases, the small world, the swarm, scripts for threads, and the fuzzer's decoder.

pub mod dice;
pub mod fuzzing;
mod sleep;
pub mod small_world;
pub mod stages;
pub mod swarm;
mod threads;
