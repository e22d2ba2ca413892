//! The reference models, which define correct behaviour for each kind of cache. `judge`, `search` and `shrink`
//! use only `Model`, `State` and the other shared parts, and never ask which kind of cache they have.

mod any;
pub mod grimoire;
pub mod keys;
mod lru;
pub mod model;
pub mod plain;
pub mod policy;
pub mod promises;
pub mod same;
mod sieve;
pub mod state;
pub mod writer;

use crate::script::Table;

/// Every call that a script may have.
pub fn tables() -> [Table; 2] {
    [grimoire::calls::TABLE, plain::calls::TABLE]
}
