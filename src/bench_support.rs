//! What this project's own benchmarks use of the lab. It may change in any release.

pub use crate::duel::{SEARCHES, bosses, random_shop, shops, solve_each};
pub use crate::measure::grimoires::CAPACITIES;
pub use crate::measure::heap::Heap;
pub use crate::workload::{Recipe, Stream, Workload};
