//! A trace's hit ratios: at given capacities, as a curve, or at the size that reaches a target.

pub(crate) mod answers;
pub(crate) mod point;
pub(crate) mod recorded;
pub(crate) mod search;
pub(crate) mod size_limit;
pub(crate) mod stores;

mod estimate;
mod headroom;
mod knee;
mod links;
mod lru;
#[cfg(test)]
mod model;
mod optimum;
mod replay;
mod sampled;
mod size_range;
mod sweep;
#[cfg(test)]
mod tests;
mod warm_start;
mod warming;
