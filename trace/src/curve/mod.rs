//! Computes a trace's hit ratios: at given capacities, as a curve, or at the capacity that reaches a
//! target.

pub(crate) mod point;
pub(crate) mod queries;
pub(crate) mod recorded;
pub(crate) mod search;
pub(crate) mod size_limit;
pub(crate) mod stores;

mod estimate;
mod knee;
mod links;
mod lru;
#[cfg(test)]
mod model;
mod optimum;
mod redis_lru;
mod replay;
mod size_range;
mod sweep;
#[cfg(test)]
mod tests;
mod warm_start;
mod warming;
