//! Plain caches: each is replayed on the whole of the work, and then they race on a part of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use grimoire_common::threads::on_all_cores;
use grimoire_trace::{Progress, Trace};

use super::recording::{Recording, stored};
use super::work::Cells;
use crate::caches::Entry;
use crate::race::Settings;
use crate::race::keys::{self, Course};
use crate::replay::{MOST_PLAYS, Replays, Traffic};
use crate::results::{Described, Log, Point, Race, Served};

/// The events that one cache may play in a search, and in a quick run.
const EFFORT: (usize, usize) = (40_000_000, 10_000_000);
/// For the chart, the verdict's capacity is multiplied by these, as far as the effort goes.
const OTHER_SIZES: [f64; 6] = [0.5, 2.0, 0.25, 0.0625, 4.0, 16.0];
/// A cache that threads can share takes about this many times as long to replay.
const COST_OF_SHARING: usize = 4;

pub(super) struct Plain<'a> {
    pub candidates: &'a [Entry],
    pub threads: Option<usize>,
    pub quick: bool,
    pub progress: Progress<'a>,
}

impl Plain<'_> {
    fn replays<'a>(&'a self, traffic: &'a Arc<Traffic>, in_bytes: bool) -> Replays<'a> {
        let effort = if self.quick { EFFORT.1 } else { EFFORT.0 };
        let plays = (effort / 10 / traffic.events()).clamp(1, MOST_PLAYS);
        Replays { traffic, in_bytes, plays, effort, progress: self.progress }
    }

    /// `settings` is asked once the replays are done.
    pub fn generated<'a>(
        &self,
        cells: &Cells,
        settings: impl Fn() -> Settings<'a>,
    ) -> Result<Race, String> {
        let mut courses = Vec::new();
        for (described, workload) in &cells.workloads {
            for &capacity in &cells.capacities {
                let keys =
                    workload.stream(capacity, settings().seed).next_keys(8 * capacity + 20_000);
                let trace = Arc::new(Trace::of_reads(keys.iter().map(|key| key.as_bytes())));
                let warm_up = workload.warm_up_steps(capacity);
                let traffic = Arc::new(Traffic::new(trace, warm_up, None, self.threads));
                let requests = (keys.len() - warm_up) as u64;
                let mut point = Point { capacity: capacity as u64, requests, ..Point::default() };
                point.candidates = self.within(self.replays(&traffic, false), point.capacity)?;
                let lru = self.candidates.iter().find(|it| it.is_lru());
                point.hits = lru
                    .and_then(|it| point.candidates.get(it.name()))
                    .map_or(0, Served::fewest_hits);
                courses.push(self.course(described, [&traffic; 2], point, capacity));
            }
        }
        self.race(courses, settings())
    }

    /// Also gives the log as it was replayed. What its figures assume is added to the `log`'s notes.
    pub fn on_a_log<'a>(
        &self,
        recording: &Recording,
        log: &mut Log,
        settings: impl Fn() -> Settings<'a>,
    ) -> Result<(Race, Arc<Traffic>), String> {
        let Recording { trace, timed, question, in_bytes, described, points, .. } = recording;
        let [whole, timed] = [trace, timed].map(|trace| {
            Arc::new(Traffic::new(
                Arc::clone(trace),
                question.warm_up,
                question.max_size,
                self.threads,
            ))
        });
        if whole.ttls.len() > 1 {
            log.notes.push("the log has several times to live, and the figures assume that you pass each to `insert_for`. `get_or_load` uses the commonest".to_owned());
        }
        let (replays, mut courses) = (self.replays(&whole, *in_bytes), Vec::new());
        let least = self.candidates.iter().map(Entry::least_capacity).max().unwrap_or(0) as u64;
        for point in points.iter().filter(|point| point.capacity >= least) {
            let candidates = match question.target {
                Some(target) => {
                    let wanted = point.requests.saturating_mul(target).div_ceil(1_000_000);
                    self.reaching(replays, wanted, point.capacity)?
                }
                None => self.within(replays, point.capacity)?,
            };
            let entries = timed.keys.len().min(point.peak_entries as usize);
            let point = Point { candidates, ..stored(point) };
            courses.push(self.course(described, [&whole, &timed], point, entries));
        }
        Ok((self.race(courses, settings())?, whole))
    }

    fn course(
        &self,
        workload: &Described,
        [whole, timed]: [&Arc<Traffic>; 2],
        point: Point,
        entries: usize,
    ) -> Course {
        Course {
            workload: workload.clone(),
            whole: Arc::clone(whole),
            timed: Arc::clone(timed),
            point,
            entries,
        }
    }

    /// The verdict is for the last course, so that one gets the text of each module.
    fn race(&self, mut courses: Vec<Course>, settings: Settings<'_>) -> Result<Race, String> {
        let Course { whole, point, .. } = courses.last_mut().expect("there is a capacity");
        if point.candidates.values().all(|served| served.falls_short) {
            return Err("no candidate reaches the target, or keeps within the capacity".to_owned());
        }
        for entry in self.candidates {
            let Some(served) = point.candidates.get_mut(entry.name()) else { continue };
            let module = whole.module(entry, served.capacity, point.in_bytes).zip(entry.package());
            served.module = module.map(|((module, constants), it)| module.text(&it, constants));
        }
        keys::run(self.candidates, courses, settings)
    }

    /// Without those that cannot be held to the capacity.
    fn within(
        &self,
        replays: Replays<'_>,
        capacity: u64,
    ) -> Result<BTreeMap<String, Served>, String> {
        // The last in the registry take longest.
        let candidates = Vec::from_iter(self.candidates.iter().rev());
        let served = on_all_cores(&candidates, |entry| {
            Ok(replays.within(entry, capacity)?.map(|served| (entry.name().to_owned(), served)))
        });
        served.into_iter().filter_map(Result::transpose).collect()
    }

    /// LRU caches need no search beyond the curve's. Each of the others starts from the best so far.
    fn reaching(
        &self,
        replays: Replays<'_>,
        wanted: u64,
        of_lru: u64,
    ) -> Result<BTreeMap<String, Served>, String> {
        let (lru, others): (Vec<_>, Vec<_>) = self.candidates.iter().partition(|it| it.is_lru());
        let sized = |entry: &&Entry, guess, leader| {
            Ok((entry.name().to_owned(), replays.reaching(entry, wanted, guess, leader)?))
        };
        let all = on_all_cores(&lru, |entry| sized(entry, of_lru, None));
        let mut all = all.into_iter().collect::<Result<BTreeMap<_, _>, String>>()?;
        for entry in others {
            let leader = all.values().filter(|it| !it.falls_short).min_by_key(|it| it.memory_bytes);
            let guess = leader.map_or(of_lru, |it| it.capacity);
            all.extend([sized(&entry, guess, leader.and_then(|it| it.memory_bytes))?]);
        }
        Ok(all)
    }

    /// For the chart: the one to `ship`, one LRU cache and the other policies, in that order while the
    /// effort lasts.
    pub fn at_other_sizes(
        &self,
        traffic: &Arc<Traffic>,
        point: &Point,
        ship: &str,
    ) -> Result<BTreeMap<String, Vec<Served>>, String> {
        let replays = Replays { plays: 1, ..self.replays(traffic, point.in_bytes) };
        let mut shown = Vec::from_iter(
            self.candidates.iter().filter_map(|it| Some((it, point.candidates.get(it.name())?))),
        );
        shown.sort_by_key(|(entry, served)| {
            (entry.name() != ship, !entry.is_lru(), served.memory_bytes)
        });
        let (mut effort, mut has_lru, mut lines) = (2 * replays.effort, false, Vec::new());
        for (entry, served) in shown {
            let cost = traffic.events() * if entry.is_shared() { COST_OF_SHARING } else { 1 };
            let is_another_lru = entry.is_lru() && std::mem::replace(&mut has_lru, true);
            let sizes = if is_another_lru { 0 } else { OTHER_SIZES.len().min(effort / cost) };
            effort -= sizes * cost;
            let capacities =
                OTHER_SIZES[..sizes].iter().map(|it| (served.capacity as f64 * it) as u64);
            lines.push((
                entry,
                Vec::from_iter(capacities.filter(|&it| it >= entry.least_capacity().max(1) as u64)),
            ));
        }
        lines.retain(|(_, capacities)| !capacities.is_empty());
        let lines = on_all_cores(&lines, |(entry, capacities)| {
            let line = capacities.iter().map(|&capacity| replays.at(entry, capacity));
            Ok((entry.name().to_owned(), line.collect::<Result<_, String>>()?))
        });
        lines.into_iter().collect()
    }
}
