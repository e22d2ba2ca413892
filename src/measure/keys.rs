//! `Cache` against the published caches, on keys as a service has them.

use std::collections::HashSet;
use std::hash::Hash;
use std::rc::Rc;

use super::cell::Course;
use super::grimoires::schedule;
use super::race::{Cycle, Feed};
use super::{Settings, Trial};
use crate::peers::{self, Access};
use crate::results::Described;

/// The capacities are 1 or more.
pub fn trial<K: Hash + Eq + Clone + 'static>(
    workload: Described,
    accesses: Vec<Access<K>>,
    capacities: &[usize],
    settings: Settings,
) -> Trial {
    let distinct = accesses.iter().map(|(_, key)| key).collect::<HashSet<_>>().len();
    let (field, accesses): (_, Rc<[_]>) = (peers::on_keys::<K>(), accesses.into());
    let mut trial = Trial::new(&field, 0, vec![workload.clone()]);
    for &capacity in capacities {
        let schedule = schedule(accesses.len(), Some(accesses.len()), capacity, settings);
        let accesses = Rc::clone(&accesses);
        let feed = Box::new(move |_| -> Box<dyn Feed<_>> { Box::new(Cycle::new(&accesses)) });
        let course =
            Course { field: field.clone(), schedule, feed, spells: capacity.min(distinct) };
        trial.add(&workload.name, capacity as u64, course);
    }
    trial
}
