//! What this project's own benchmarks use of the lab. It may change in any release.

pub use crate::duel::{SEARCHES, bosses, random_shop, shops, solve_each};
pub use crate::hunt::known::dearest_calls;
pub use crate::measure::cell::Course;
pub use crate::measure::clock::time;
pub use crate::measure::grimoires::{CAPACITIES, schedule, trial as grimoire_trial};
pub use crate::measure::heap::Heap;
pub use crate::measure::race::{Entrant, Feed};
pub use crate::measure::{Settings, Trial};
pub use crate::peers::on_keys;
pub use crate::report::grid::Grid;
pub use crate::results::{Described, Goal, Study};
pub use crate::stats::median;
pub use crate::trace::curve::Curve;
pub use crate::trace::{Op, Trace, TraceOptions};
pub use crate::verdict::ratio::{RISK, Scales};
pub use crate::workload::{Recipe, Stream, Workload};
