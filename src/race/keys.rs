//! Plain caches, on keys as a service has them.

use std::rc::Rc;

use compact_str::CompactString;
use grimoire_check::internals::{Access, Handle, Play};

use super::calls::schedule;
use super::cell::CellPlan;
use super::crew::share;
use super::feed::{Cycle, Feed};
use super::heat::Schedule;
use super::runner::{Runner, Settings};
use crate::entrant::Entrant;
use crate::results::{Described, Race, RaceName};

/// The fewest steps in a round with several threads, which take a while to get going.
const SHARED_ROUND_STEPS: usize = 50_000;

/// Each instance gets the keys in another disguise, which to a hash table is as good as another
/// hasher's seed, and works for a cache whose hasher is not ours to seed.
pub trait Key: Clone + Sync + 'static {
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

/// A workload, and the cells in which it is played.
pub struct Course<K> {
    pub workload: Described,
    pub accesses: Vec<Access<K>>,
    pub sizes: Vec<Size>,
}

#[derive(Clone, Copy)]
pub struct Size {
    pub capacity: u64,
    /// The most that the cache holds.
    pub entries: usize,
    pub threads: Option<usize>,
}

/// The first of the field runs twice.
pub fn run<K: Key>(
    field: &[Entrant<Access<K>>],
    courses: Vec<Course<K>>,
    settings: Settings<'_>,
) -> Result<Race, String> {
    let mut workloads = Vec::from_iter(courses.iter().map(|course| course.workload.clone()));
    workloads.dedup();
    let is_shared = courses.iter().flat_map(|it| &it.sizes).any(|size| size.threads.is_some());
    let name = if is_shared { RaceName::Threads } else { RaceName::Keys };
    let mut runner = Runner::new(name, field, 0, workloads);
    for Course { workload, accesses, sizes } in courses {
        let accesses: Rc<[_]> = accesses.into();
        for Size { capacity, entries, threads } in sizes {
            let mut schedule = schedule(accesses.len(), Some(accesses.len()), entries, settings);
            if threads.is_some() {
                let round = SHARED_ROUND_STEPS.next_multiple_of(accesses.len());
                schedule = Schedule { round, threads, ..schedule };
            }
            let (accesses, seed) = (Rc::clone(&accesses), settings.seed);
            let feed = Box::new(move |instance| -> Box<dyn Feed<_>> {
                Box::new(Cycle::new(&disguised(&accesses, seed.wrapping_add(instance))))
            });
            let plan = CellPlan { field: field.to_vec(), schedule, feed, entries };
            runner.add(&workload.name, capacity, plan);
        }
    }
    runner.run(settings)
}

/// Plays the accesses once, with a thread for each handle.
pub fn hits_on_threads(
    handles: &mut [Handle<Access<u64>>],
    accesses: &[Access<u64>],
    seed: u64,
) -> u64 {
    let play = |batch| share(handles, &disguised(batch, seed), 0, |play, turn, _| play(turn)).hits;
    accesses.chunks(4 * SHARED_ROUND_STEPS).map(play).sum()
}

/// Plays the accesses once on this thread. The cache is settled after each miss, or one that evicts in
/// the background would get the hits of a larger one.
pub fn hits_alone(play: &mut Play<Access<u64>>, accesses: &[Access<u64>], seed: u64) -> u64 {
    let mut hits = 0;
    for access in disguised(accesses, seed).chunks(1) {
        match play(access) {
            0 => _ = play(&[]),
            _ => hits += 1,
        }
    }
    hits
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
        let sizes = vec![Size { capacity: 1, entries: 1, threads: None }];
        let course = Course { workload: Described::new("w", ""), accesses: accesses.into(), sizes };
        let measured = run(&[entrant], vec![course], settings);
        // Two keys, for each instance and for its twin.
        assert_eq!(seen.lock().unwrap().len(), 2 * 2 * measured.unwrap().cells[0].instances());
    }
}
