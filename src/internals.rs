//! What this project's own benchmarks and fuzz targets use of the lab. It may change in any release.

#[cfg(feature = "bench")]
pub use crate::bench::{criterion, group, has_filter};
pub use crate::caches::adapter::{BySize, Key, Keyed};
pub use crate::caches::{Entry, Origin, built_in};
pub use crate::caches::{clru::Clru, hashlink::Hashlink, lru::Lru, quick_cache::QuickCache};
pub use crate::caches::{grimoire_cache as ours, schnellru::Schnellru};
pub use crate::clock::time;
pub use crate::duel::{SEARCHES, Sheet, bosses, random_shop, shops, solve_each};
pub use crate::entrant::Entrant;
pub use crate::files::script::read_all;
pub use crate::heap::Heap;
pub use crate::race::calls::{CAPACITIES, schedule};
pub use crate::race::cell::CellPlan;
pub use crate::race::feed::Feed;
pub use crate::race::{CutOff, Runner, Settings};
pub use crate::report::Report;
pub use crate::report::changes::Changes;
pub use crate::report::grid::Grid;
pub use crate::results::{Described, Goal, Race, RaceName, Results};
pub use crate::stats::median;
pub use crate::verdict::change::{Thresholds, Trend, compare};
pub use crate::verdict::ratio::{RISK, Ratios};
pub use crate::verdict::{Verdict, unsettled_cells};
pub use crate::workload::{Recipe, Stream, Workload};
