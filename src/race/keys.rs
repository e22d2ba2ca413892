//! Times plain key-value caches on the keys of a log or of a generated workload.

use std::hash::BuildHasher;
use std::sync::Arc;

use compact_str::{CompactString, ToCompactString};
use grimoire_check::LabHasher;
use grimoire_check::internals::{Access, AccessKind};
use grimoire_trace::{Event, Op};

use super::calls::schedule;
use super::cell::CellPlan;
use super::feed::{Cycle, Feed};
use super::heat::Schedule;
use super::runner::{Runner, Settings};
use crate::caches::{Entry, Origin};
use crate::entrant::Entrant;
use crate::replay::{Outcome, Traffic};
use crate::results::{Described, Point, Race, RaceName};

/// The fewest steps in a round with several threads, which take a while to get going.
const SHARED_ROUND_STEPS: usize = 50_000;
/// Up to this many threads, every number of them is raced.
const FEW_THREADS: usize = 8;

/// Each instance gets the keys in another disguise, which to a hash table is as good as another
/// hasher's seed, and works for a cache whose hasher is not ours to seed.
trait Key: Clone + Send + Sync + 'static {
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

/// A workload at one capacity, with the hits that its replay gave.
pub struct ReplayedCell {
    pub workload: Described,
    pub whole: Arc<Traffic>,
    pub timed: Arc<Traffic>,
    pub point: Point,
    /// The most that a cache holds of the part that is timed.
    pub entries: usize,
}

/// Times each candidate's module, at the capacity that its replay had. The first runs twice, and the
/// last cell is also raced on fewer threads.
///
/// A user's cache takes only numbers, so beside one, every cache is timed on numbers and not as a module.
pub fn run(
    field: &[Entry],
    mut replayed: Vec<ReplayedCell>,
    settings: Settings<'_>,
) -> Outcome<Race> {
    let as_a_module =
        |entry: &Entry, ReplayedCell { whole, point, .. }: &ReplayedCell, capacity| {
            let module = whole.module(entry, capacity, point.in_bytes).expect("it is no user's");
            let shared = Arc::new(move |_, threads| module.handles(threads));
            entry.entrant(Arc::new(move |_| module.handles(1).remove(0)), Some(shared))
        };
    if field.iter().all(|entry| entry.origin != Origin::Guest) {
        return race(field, &replayed, settings, CompactString::clone, as_a_module);
    }
    // "07" is another key than "7".
    let number = |text: &str| text.parse().ok().filter(|it: &u64| it.to_compact_string() == text);
    let are_numbers =
        replayed.iter().flat_map(|it| &it.timed.keys).all(|key| number(key).is_some());
    for cell in replayed.iter_mut().filter(|_| !are_numbers) {
        cell.workload.about +=
            " A PlainCache takes only numbers, so every cache gets a number for each key.";
    }
    let key = |text: &CompactString| match number(text) {
        Some(number) if are_numbers => number,
        _ => LabHasher::default().hash_one(&**text),
    };
    race(field, &replayed, settings, key, |entry, cell, capacity| {
        let start = entry.contender.on_numbers.clone().expect("it is a plain cache");
        let entrant = entry.entrant(start, entry.contender.shared_on_numbers.clone());
        entrant.at(cell.timed.guests_capacity(entry, capacity))
    })
}

fn race<K: Key>(
    candidates: &[Entry],
    replayed: &[ReplayedCell],
    settings: Settings<'_>,
    key_of: impl Fn(&CompactString) -> K,
    entrant: impl Fn(&Entry, &ReplayedCell, u64) -> Entrant<Access<K>>,
) -> Outcome<Race> {
    let field = |cell @ ReplayedCell { point, .. }: &ReplayedCell| {
        let own =
            |it: &Entry| point.candidates.get(it.name()).map_or(point.capacity, |it| it.capacity);
        let usual = candidates.iter().find(|it| it.is_lru()).map(own);
        Vec::from_iter(candidates.iter().map(|it| Entrant {
            must_agree: it.is_lru() && Some(own(it)) == usual,
            ..entrant(it, cell, own(it))
        }))
    };
    let mut workloads = Vec::from_iter(replayed.iter().map(|cell| cell.workload.clone()));
    workloads.dedup();
    let most = replayed[0].whole.threads;
    let name = if most.is_some() { RaceName::Threads } else { RaceName::Keys };
    let mut runner = Runner::new(name, &field(&replayed[0]), 0, workloads);
    for (at, cell @ ReplayedCell { workload, point, entries, .. }) in replayed.iter().enumerate() {
        let accesses = accesses(cell, &key_of);
        let fewer = most.filter(|_| at + 1 == replayed.len()).unwrap_or(0);
        let fewer = (1..fewer).filter(|it| fewer <= FEW_THREADS || it.is_power_of_two());
        for threads in fewer.map(Some).chain([most]) {
            let mut schedule = schedule(accesses.len(), Some(accesses.len()), *entries, settings);
            if threads.is_some() {
                let round = SHARED_ROUND_STEPS.next_multiple_of(accesses.len());
                schedule = Schedule { round, threads, ..schedule };
            }
            let (accesses, seed) = (Arc::clone(&accesses), settings.seed);
            let feed = Box::new(move |instance| -> Box<dyn Feed<_>> {
                Box::new(Cycle::new(&disguised(&accesses, seed.wrapping_add(instance))))
            });
            let plan = CellPlan { field: field(cell), schedule, feed, entries: *entries };
            runner.add(&workload.name, point.capacity, plan).replay =
                (threads == most).then(|| point.clone());
        }
    }
    runner.run(settings)
}

/// Every kind of write is timed as a plain one.
fn accesses<K>(cell: &ReplayedCell, key_of: impl Fn(&CompactString) -> K) -> Arc<[Access<K>]> {
    let ReplayedCell { timed, point, .. } = cell;
    let access = |Event { op, key, size, fills, .. }: Event| {
        let fits = size.zip(timed.max_size).is_none_or(|(size, most)| size <= most);
        let kind = match (op, fits) {
            (Op::Read, true) if fills => AccessKind::Read,
            (Op::Read | Op::Expire, _) => AccessKind::Look,
            (Op::Delete, _) | (_, false) => AccessKind::Delete,
            _ => AccessKind::Write,
        };
        let size = size.filter(|_| point.in_bytes).unwrap_or(1);
        Access { kind, key: key_of(&timed.keys[key as usize]), size }
    };
    timed.trace.events().map(access).collect()
}

fn disguised<K: Key>(accesses: &[Access<K>], seed: u64) -> Arc<[Access<K>]> {
    let each =
        |it: &Access<K>| Access { kind: it.kind, key: it.key.disguised(seed), size: it.size };
    accesses.iter().map(each).collect()
}

#[test]
fn every_instance_gets_other_keys_and_as_many() {
    use std::collections::HashSet;
    use std::sync::Mutex;
    use std::time::Duration;

    static SEEN: Mutex<Vec<CompactString>> = Mutex::new(Vec::new());
    let settings = Settings {
        seed: 1,
        goal: crate::results::Goal::Throughput,
        cut_off: super::CutOff::AfterTotal(Duration::MAX),
        time: Duration::ZERO,
        unsettled: |_, _| Vec::new(),
        progress: &|_| {},
    };
    let keys = ["/é~", "/é!", "/é~"].map(str::as_bytes);
    let trace = Arc::new(grimoire_trace::Trace::of_reads(keys.into_iter()));
    let [whole, timed] = [(); 2].map(|()| Arc::new(Traffic::new(&trace, None)));
    let (workload, point) = (Described::new("w", ""), Point::default());
    let watch = |accesses: &[Access<CompactString>]| {
        SEEN.lock().unwrap().extend(accesses.iter().map(|access| access.key.clone()));
        0
    };
    let entrant =
        |_: &Entry, _: &ReplayedCell, _| Entrant::new(Described::new("a", ""), move |_| watch);
    let replayed = [ReplayedCell { workload, whole, timed, point, entries: 1 }];
    let measured =
        race(&crate::caches::built_in()[..1], &replayed, settings, Clone::clone, entrant);
    // Two keys, for each instance and for its twin.
    let seen = HashSet::<_>::from_iter(SEEN.lock().unwrap().clone());
    assert_eq!(seen.len(), 2 * 2 * measured.unwrap().cells[0].instances());
}
