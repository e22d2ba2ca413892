//! The kinds of cache. No other part of the lab asks which of them it has.

mod any;
pub mod grimoire;
mod lru;
pub mod plain;
pub mod policy;
pub mod same;
mod sieve;

use crate::script::Table;

/// Every call that a script may have.
pub fn tables() -> [Table; 2] {
    [grimoire::calls::TABLE, plain::calls::TABLE]
}
