//! What the models of plain caches share, whatever their policy.

#[warn(missing_docs)]
pub mod cache;
pub mod calls;
pub(super) mod duties;
pub(super) mod exact;
mod keys;
pub(super) mod ledger;
mod listener;
pub(super) mod model;
pub mod player;
mod room;
pub(super) mod rules;
