//! Plain caches, on keys as a service has them.

use std::rc::Rc;

use compact_str::CompactString;
use grimoire_check::internals::Access;

use super::calls::schedule;
use super::cell::CellPlan;
use super::feed::{Cycle, Feed};
use super::runner::{Runner, Settings};
use crate::entrant::Entrant;
use crate::results::{Described, Race, RaceName};

/// Each instance gets the keys in another disguise, which to a hash table is as good as another
/// hasher's seed, and works for a cache whose hasher is not ours to seed.
pub trait Key: Clone + 'static {
    /// Different keys stay different, and as alike as they were.
    fn disguised(&self, seed: u64) -> Self;
}

impl Key for u64 {
    fn disguised(&self, seed: u64) -> Self {
        self.wrapping_add(seed.wrapping_mul(0x9e37_79b9))
    }
}

impl Key for CompactString {
    /// Moves each printable character along ASCII.
    fn disguised(&self, seed: u64) -> Self {
        let moved = |c: char| match c {
            '!'..='~' => char::from(b'!' + (c as u8 - b'!' + (seed % 94) as u8) % 94),
            _ => c,
        };
        self.chars().map(moved).collect()
    }
}

/// `sizes` are capacities, each with the most entries that it holds. The first of the
/// field runs twice.
pub fn run<K: Key>(
    field: &[Entrant<Access<K>>],
    workload: Described,
    accesses: Vec<Access<K>>,
    sizes: &[(u64, usize)],
    settings: Settings<'_>,
) -> Result<Race, String> {
    let accesses: Rc<[_]> = accesses.into();
    let mut runner = Runner::new(RaceName::Keys, field, 0, vec![workload.clone()]);
    for &(capacity, entries) in sizes {
        let schedule = schedule(accesses.len(), Some(accesses.len()), entries, settings);
        let (accesses, seed) = (Rc::clone(&accesses), settings.seed);
        let feed = Box::new(move |instance| -> Box<dyn Feed<_>> {
            Box::new(Cycle::new(&disguised(&accesses, seed.wrapping_add(instance))))
        });
        let plan = CellPlan { field: field.to_vec(), schedule, feed, entries };
        runner.add(&workload.name, capacity, plan);
    }
    runner.run(settings)
}

fn disguised<K: Key>(accesses: &[Access<K>], seed: u64) -> Rc<[Access<K>]> {
    let each = |&Access { kind, ref key, size }: &Access<K>| Access {
        kind,
        key: key.disguised(seed),
        size,
    };
    accesses.iter().map(each).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::{Arc, Mutex};
    use std::time::Duration;

    use super::*;
    use crate::results::Goal;

    #[test]
    fn every_instance_gets_other_keys_and_as_many() {
        let seen = Arc::new(Mutex::new(HashSet::new()));
        let log = Arc::clone(&seen);
        let entrant = Entrant::new(Described::new("a", ""), move |_| {
            let log = Arc::clone(&log);
            move |accesses: &[Access<CompactString>]| {
                log.lock().unwrap().extend(accesses.iter().map(|access| access.key.clone()));
                0
            }
        });
        let settings = Settings {
            seed: 1,
            goal: Goal::Throughput,
            budget: Duration::MAX,
            time: Duration::ZERO,
            unsettled: |_, _| Vec::new(),
            progress: &|_| {},
        };
        let accesses = ["/é~", "/é!", "/é~"].map(|key| Access::read(key.into()));
        let measured =
            run(&[entrant], Described::new("w", ""), accesses.into(), &[(1, 1)], settings);
        // Two keys, for each instance and for its twin.
        assert_eq!(seen.lock().unwrap().len(), 2 * 2 * measured.unwrap().cells[0].instances());
    }
}
