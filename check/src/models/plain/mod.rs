//! What the models of plain caches share, whatever their policy.

pub(super) mod bridges;
pub mod calls;
pub(super) mod duties;
pub(super) mod exact;
mod keys;
pub(super) mod ledger;
mod listener;
pub mod live;
pub(super) mod model;
mod room;
pub(super) mod rules;
mod steady_use;
