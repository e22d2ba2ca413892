//! `Cache` against the published caches, on keys as a service has them.

use std::collections::HashSet;
use std::hash::Hash;
use std::rc::Rc;

use super::cell::CellPlan;
use super::feed::{Cycle, Feed};
use super::grimoires::schedule;
use super::{Runner, Settings};
use crate::peers::{self, Access};
use crate::results::{Benchmark, Described};

/// The capacities are 1 or more.
pub fn benchmark<K: Hash + Eq + Clone + 'static>(
    workload: Described,
    accesses: Vec<Access<K>>,
    capacities: &[usize],
    settings: Settings<'_>,
) -> Result<Benchmark, String> {
    let distinct = accesses.iter().map(|(_, key)| key).collect::<HashSet<_>>().len();
    let (field, accesses): (_, Rc<[_]>) = (peers::on_keys::<K>(), accesses.into());
    let mut runner = Runner::new(&field, 0, vec![workload.clone()]);
    for &capacity in capacities {
        let schedule = schedule(accesses.len(), Some(accesses.len()), capacity, settings);
        let accesses = Rc::clone(&accesses);
        let feed = Box::new(move |_| -> Box<dyn Feed<_>> { Box::new(Cycle::new(&accesses)) });
        let plan =
            CellPlan { field: field.clone(), schedule, feed, spells: capacity.min(distinct) };
        runner.add(&workload.name, capacity as u64, plan);
    }
    runner.run(settings)
}
