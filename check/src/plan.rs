//! The three checks, within a budget: named cases, a small world, and swarm scripts.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use grimoire_cache::Grimoire;

use crate::budget::Budget;
use crate::contender::Contender;
use crate::coverage::Coverage;
use crate::dice::Dice;
use crate::explore::SmallWorld;
use crate::failure::{Failure, View};
use crate::finding::Finding;
use crate::limit::Limit;
use crate::models::plain::cache::{PlainCache, SharedCache};
use crate::script::Verbs;
use crate::sleep::Sleep;
use crate::subject::{self, LEAST_CALLS, MAX_FOREIGN_NUMBER, Subject};
use crate::swarm::{self, Swarm};
use crate::threads;

pub(crate) const SHRINK_TIME: Duration = Duration::from_secs(10);
const TIME_FOR_A_SHORTER_SCRIPT: Duration = Duration::from_secs(5);
const TIME_FOR_THREADS: Duration = Duration::from_secs(10);

/// Under a time limit, the small world gets one part in this many.
const WORLD_SHARE: u32 = 4;
/// A large script is given up if its calls are this many times slower than those of short ones.
const SLOWDOWN: u32 = 10;

/// How long past its time a subject may take to get to `LEAST_CALLS`.
const OVERTIME: Duration = Duration::from_secs(2);

/// A check's seed and budget.
///
/// It plays the named cases, every state of a small world, and swarm scripts. A seed always gives
/// the same scripts, except that an implementation whose calls slow down as it grows gets smaller ones.
///
/// With neither [`calls`](Self::calls) nor [`time`](Self::time), a release build plays enough to pass
/// 2^17 entries and 2^20 calls in a row. A debug build plays 2 million calls and the
/// [smaller world](Self::smaller_world). In both, the environment variable `GRIMOIRE_CALLS` sets the
/// calls, and the check panics if that is no number.
///
/// ```
/// use std::time::Duration;
///
/// let plan = grimoire_check::Plan::new().seed(7).time(Duration::from_millis(500));
/// let coverage = plan.check::<grimoire_cache::Slab>().unwrap();
/// assert!(coverage.cases() > 0 && coverage.seed() == 7);
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Plan {
    seed: u64,
    world: SmallWorld,
    calls: Option<u64>,
    time: Option<Duration>,
    shrink_time: Duration,
}

impl Default for Plan {
    fn default() -> Self {
        Self::new()
    }
}

impl Plan {
    /// The default plan, with seed 1.
    pub const fn new() -> Self {
        Self { seed: 1, world: SmallWorld::FULL, calls: None, time: None, shrink_time: SHRINK_TIME }
    }

    /// Where the swarm scripts start.
    pub const fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Stops at the end of the swarm script that brings the calls to this many.
    pub const fn calls(self, calls: u64) -> Self {
        Self { calls: Some(calls), ..self }
    }

    /// Stops after this long; unless [`calls`](Self::calls) is set too, it goes on until then.
    /// The named cases and a thousand calls of swarm scripts are always played, and
    /// shrinking has its own time.
    pub const fn time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// How long to shrink a finding. The default is 10 seconds.
    pub const fn shrink_time(self, shrink_time: Duration) -> Self {
        Self { shrink_time, ..self }
    }

    /// Explores a small world of 500 states, not 45,000.
    pub const fn smaller_world(self) -> Self {
        Self { world: SmallWorld::REDUCED, ..self }
    }

    /// Holds an implementation against the rules.
    ///
    /// # Errors
    /// The first script on which it answers wrongly or panics, shrunk.
    pub fn check<G: Grimoire + Clone + 'static>(&self) -> Result<Coverage, Finding> {
        self.check_contender(&Contender::unnamed::<G>())
    }

    /// Holds any cache to its [`Policy`](crate::Policy).
    ///
    /// # Errors
    /// The first script on which it answers wrongly, panics or hangs, shrunk.
    pub fn check_plain<C: PlainCache>(&self) -> Result<Coverage, Finding> {
        self.check_contender(&Contender::unnamed_plain::<C>())
    }

    /// Looks for the races of a shared cache, as [`check_shared`](crate::check_shared) does. With neither
    /// [`calls`](Self::calls) nor [`time`](Self::time), it takes ten seconds in either build.
    ///
    /// # Errors
    /// The first script on which it answers wrongly, panics or hangs, shrunk.
    pub fn check_shared<C: SharedCache>(&self) -> Result<Coverage, Finding> {
        let subject = &mut &Contender::unnamed_shared::<C>();
        self.search_on_threads(subject).map_err(|failure| self.shrink(subject, failure))
    }

    /// As [`check`](Self::check), for a contender, which may have a form with colliding hashes.
    ///
    /// # Errors
    /// The first script on which it answers wrongly or panics, shrunk.
    pub fn check_contender(&self, mut contender: &Contender) -> Result<Coverage, Finding> {
        self.search(&mut contender).map_err(|failure| self.shrink(&mut contender, failure))
    }

    pub(crate) fn shrink(&self, subject: &mut dyn Subject, failure: Failure) -> Finding {
        Finding::shrunk(subject, failure, self.shrink_time)
    }

    /// The three checks, up to the first failure. For a shared cache, threads get half of the time, or a
    /// quarter as many calls.
    #[doc(hidden)]
    pub fn search(&self, subject: &mut dyn Subject) -> Result<Coverage, Failure> {
        let budget = self.budget();
        let plan = Self { calls: self.calls.or(budget.and_then(Budget::calls)), ..*self };
        // With no optimisation, the whole small world of a Grimoire takes minutes.
        let plan =
            if budget.is_some() && cfg!(debug_assertions) { plan.smaller_world() } else { plan };
        let mut coverage = plan.search_as_set(subject)?;
        coverage.budget = budget;
        Ok(coverage)
    }

    fn budget(&self) -> Option<Budget> {
        (self.calls.is_none() && self.time.is_none()).then(Budget::of_this_run)
    }

    fn search_as_set(&self, subject: &mut dyn Subject) -> Result<Coverage, Failure> {
        if subject.model().promises.sharing.is_none() {
            return self.search_on_one_thread(subject);
        }
        let half = Self { time: self.time.map(|time| time / 2), ..*self };
        let mut coverage = half.search_on_one_thread(subject)?;
        let verbs = subject::offered(subject, Limit::default())?;
        let for_threads = Self { calls: self.calls.map(|calls| calls / 4), ..half };
        for_threads.play_threads(subject, &verbs, &mut coverage).map(|()| coverage)
    }

    /// Only the scripts for threads. The subject must be shared.
    #[doc(hidden)]
    pub fn search_on_threads(&self, subject: &mut dyn Subject) -> Result<Coverage, Failure> {
        let verbs = subject::offered(subject, Limit::default())?;
        let mut coverage = Coverage::new(self.seed, self.world, &subject.model(), &verbs);
        coverage.counts_drops = Some(false);
        // Races come by chance, so either build has the same time for them.
        coverage.budget = self.budget().filter(|budget| matches!(budget, Budget::Asked(_)));
        let plan = Self { calls: self.calls.or(coverage.budget.and_then(Budget::calls)), ..*self };
        plan.play_threads(subject, &verbs, &mut coverage).map(|()| coverage)
    }

    fn play_threads(
        &self,
        subject: &mut dyn Subject,
        verbs: &Verbs,
        coverage: &mut Coverage,
    ) -> Result<(), Failure> {
        let time = self.time.or(self.calls.is_none().then_some(TIME_FOR_THREADS));
        let mut limit = Limit::until(time.and_then(|time| Instant::now().checked_add(time)));
        let (model, mode, mut made) = (subject.model(), View::Answers.closely(), 0);
        for number in 1.. {
            let calls = threads::generator::script(Dice::new(self.seed, !number), &model, verbs);
            let reach = subject.compare(&calls, mode, Limit::default()).map_err(|wrong| {
                let source = format!("script {number} for threads, of seed {}", self.seed);
                Failure::new(&calls, mode, wrong, &source)
            })?;
            coverage.add_script_for_threads(reach);
            made += reach.turns as u64;
            if made >= LEAST_CALLS
                && (self.calls.is_some_and(|it| made >= it) || limit.is_reached(0))
            {
                break;
            }
        }
        Ok(())
    }

    fn search_on_one_thread(&self, subject: &mut dyn Subject) -> Result<Coverage, Failure> {
        let start = Instant::now();
        let after = |share: u32| start.checked_add(self.time? / share);
        let overtime = after(1).map(|end| Limit::until(end.checked_add(OVERTIME)));
        // Only a program can be so slow that the cases matter to the time.
        let for_cases = overtime.filter(|_| subject.rust_type().is_none()).unwrap_or_default();
        let verbs = subject::offered(subject, for_cases)?;
        let model = subject.model();
        let world = self.world.suiting(&verbs, model.least_capacity);
        let mut coverage = Coverage::new(self.seed, world, &model, &verbs);
        coverage.counts_drops =
            (model.owes_drops && subject.rust_type().is_some()).then_some(false);
        play_cases(subject, &verbs, for_cases, &mut coverage)?;
        play_world(subject, &verbs, Limit::until(after(WORLD_SHARE)), &mut coverage)?;
        let calls =
            self.calls.unwrap_or(if self.time.is_some() { u64::MAX } else { swarm::lap(&verbs) });
        play_swarm(subject, &verbs, calls, Limit::until(after(1)), overtime, &mut coverage)?;
        Ok(coverage)
    }
}

fn largest_number(subject: &dyn Subject) -> u64 {
    if subject.rust_type().is_some() { u64::MAX } else { MAX_FOREIGN_NUMBER }
}

/// The nearest view to `wanted` that the subject has.
fn nearest(subject: &dyn Subject, wanted: View) -> View {
    let has = |view: &View| subject.views().contains(view);
    [wanted, View::State].into_iter().find(has).unwrap_or(View::Answers)
}

fn play_cases(
    subject: &mut dyn Subject,
    verbs: &Verbs,
    mut limit: Limit,
    coverage: &mut Coverage,
) -> Result<(), Failure> {
    let model = subject.model();
    let mut cases = (model.cases)(&model, largest_number(subject), subject.rust_type().is_some());
    cases.retain(|(_, calls)| calls.iter().all(|call| call.is_new() || verbs.contains(&call.verb)));
    for (name, calls) in cases {
        if limit.is_reached(0) {
            break;
        }
        let source = format!("the case \"{name}\"").into();
        subject::replay(subject, &calls, limit).map_err(|failure| Failure { source, ..failure })?;
        coverage.cases += usize::from(!limit.is_reached(0));
    }
    Ok(())
}

fn play_world(
    subject: &mut dyn Subject,
    verbs: &Verbs,
    mut limit: Limit,
    coverage: &mut Coverage,
) -> Result<(), Failure> {
    let mode = nearest(subject, View::State).at_each_held();
    let model = subject.model();
    let outcome = coverage.world.explore(&model, verbs, mode.view, |calls| {
        if limit.is_reached(0) {
            return ControlFlow::Break(None);
        }
        if let Err(wrong) = subject.compare(calls, mode, Limit::default()) {
            return ControlFlow::Break(Some(Failure::new(calls, mode, wrong, "the small world")));
        }
        coverage.transitions += 1;
        ControlFlow::Continue(())
    });
    coverage.states = coverage.transitions / coverage.world.every_call(&model, verbs).len() as u64;
    coverage.world_cut_short = outcome.is_break();
    outcome.break_value().flatten().map_or(Ok(()), Err)
}

fn play_swarm(
    subject: &mut dyn Subject,
    verbs: &Verbs,
    budget: u64,
    limit: Limit,
    overtime: Option<Limit>,
    coverage: &mut Coverage,
) -> Result<(), Failure> {
    let mut swarm =
        Swarm::new(coverage.seed, subject.model(), verbs.clone(), largest_number(subject));
    // What the scripts on small caches took, which sets the pace for those on large ones.
    let (mut usual_time, mut usual_calls) = (Duration::ZERO, 0);
    // Counts what was given up too, so that a slow subject does not get more scripts.
    let mut written = 0;
    let mut sleep = Sleep::new(&subject.model(), verbs, overtime.is_some());
    loop {
        let mut limit = overtime.filter(|_| coverage.calls < LEAST_CALLS).unwrap_or(limit);
        let is_time_to_sleep = sleep.is_due(written >= budget);
        if (written >= budget && !is_time_to_sleep) || limit.is_reached(0) {
            return Ok(());
        }
        let mut script =
            if is_time_to_sleep { swarm.next_with_waits() } else { swarm.next_script() };
        script.mode.view = nearest(subject, script.mode.view);
        let pace = || usual_time.mul_f64(f64::from(SLOWDOWN) / usual_calls as f64);
        let script_limit = if script.is_large { limit.at_pace(pace()) } else { limit };

        let start = Instant::now();
        let reach = subject.compare(&script.calls, script.mode, script_limit).map_err(|wrong| {
            let source = format!("swarm script {} of seed {}", coverage.scripts + 1, coverage.seed);
            let failure = Failure::new(&script.calls, script.mode, wrong, &source);
            let may_have_expired = !is_time_to_sleep && sleep.has_outlasted_a_lifetime(start);
            may_have_expired
                .then(|| fail_with_waits(subject, &mut swarm, coverage.seed))
                .flatten()
                .unwrap_or(failure)
        })?;
        coverage.add_script(&script.calls, reach);
        if is_time_to_sleep {
            sleep.taken += start.elapsed();
            continue;
        }
        written += script.turns as u64;
        coverage.colliding_scripts += u64::from(script.mode.view == View::Colliding);
        if script.mode.closely {
            (usual_time, usual_calls) = (usual_time + start.elapsed(), usual_calls + reach.turns);
        }
        if reach.calls == script.calls.len() {
            coverage.add_extent(reach.most_held, script.extent);
        } else if !limit.is_reached(0) {
            coverage.abandoned_scripts += 1;
            swarm.keep_sizes_below(reach.most_held / 8);
        }
    }
}

#[test]
fn with_no_time_it_plays_the_cases_and_a_few_swarm_scripts() {
    let coverage = Plan::new().time(Duration::ZERO).check::<grimoire_cache::Slab>().unwrap();
    assert_eq!((coverage.cases(), coverage.transitions(), coverage.calls() / 1000), (20, 0, 1));
    assert!(coverage.to_string().contains("for lack of time, only 0 states"));
}

/// A long script in which entries expired by chance can hardly be shrunk. One with waits can.
fn fail_with_waits(subject: &mut dyn Subject, swarm: &mut Swarm, seed: u64) -> Option<Failure> {
    let mut limit = Limit::until(Some(Instant::now() + TIME_FOR_A_SHORTER_SCRIPT));
    while !limit.is_reached(0) {
        let script = swarm.next_with_waits();
        if let Err(wrong) = subject.compare(&script.calls, script.mode, limit) {
            let source = format!("a script with waits of seed {seed}");
            return Some(Failure::new(&script.calls, script.mode, wrong, &source));
        }
    }
    None
}
