//! What this project's own benchmarks and fuzz targets use of the lab. It may change in any release.

pub use crate::clock::time;
pub use crate::duel::{SEARCHES, Sheet, bosses, random_shop, shops, solve_each};
pub use crate::entrant::Entrant;
pub use crate::files::script::read_all;
pub use crate::heap::Heap;
pub use crate::hunt::known::dearest_calls;
pub use crate::measure::cell::CellPlan;
pub use crate::measure::feed::Feed;
pub use crate::measure::grimoires::{CAPACITIES, benchmark as grimoire_benchmark, schedule};
pub use crate::measure::keys::benchmark as keys_benchmark;
pub use crate::measure::{Runner, Settings};
pub use crate::peers::{candidates, ours as our_caches};
pub use crate::report::Report;
pub use crate::report::changes::Changes;
pub use crate::report::grid::Grid;
pub use crate::results::{Benchmark, Described, Goal, Results};
pub use crate::stats::median;
pub use crate::verdict::change::{Thresholds, Trend, compare};
pub use crate::verdict::ratio::{RISK, Ratios};
pub use crate::verdict::unsettled_cells;
pub use crate::workload::{Recipe, Stream, Workload};
