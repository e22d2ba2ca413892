//! Plain caches, on keys as a service has them.

use std::rc::Rc;

use grimoire_check::player::Access;

use super::cell::CellPlan;
use super::feed::{Cycle, Feed};
use super::grimoires::schedule;
use super::{Runner, Settings};
use crate::entrant::Entrant;
use crate::results::{Benchmark, Described};

/// The capacities are 1 or more. The first of the field runs twice.
pub fn benchmark<K: Clone + 'static>(
    field: &[Entrant<Access<K>>],
    workload: Described,
    distinct: usize,
    accesses: Vec<Access<K>>,
    capacities: &[usize],
    settings: Settings<'_>,
) -> Result<Benchmark, String> {
    let accesses: Rc<[_]> = accesses.into();
    let mut runner = Runner::new(field, 0, vec![workload.clone()]);
    for &capacity in capacities {
        let schedule = schedule(accesses.len(), Some(accesses.len()), capacity, settings);
        let accesses = Rc::clone(&accesses);
        let feed = Box::new(move |_| -> Box<dyn Feed<_>> { Box::new(Cycle::new(&accesses)) });
        let plan =
            CellPlan { field: field.to_vec(), schedule, feed, spells: capacity.min(distinct) };
        runner.add(&workload.name, capacity as u64, plan);
    }
    runner.run(settings)
}
