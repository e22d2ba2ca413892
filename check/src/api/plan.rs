//! `Plan`: runs the stages of a check, within a budget of calls or time.

use std::time::{Duration, Instant};

use grimoire_cache::Grimoire;

use super::budget::Budget;
use super::cache::{PlainCache, SharedCache};
use super::contender::Contender;
use super::coverage::Coverage;
use super::finding::Finding;
use crate::judge::crashes;
use crate::judge::limit::Limit;
use crate::judge::under_test::{self, CacheUnderTest};
use crate::script::Verbs;
use crate::search::small_world::SmallWorld;
use crate::search::stages::{play_cases, play_swarm, play_threads, play_world};
use crate::search::swarm;
use crate::shrink::{SHRINK_TIME, shrunk};

const TIME_FOR_THREADS: Duration = Duration::from_secs(10);

/// Under a time limit, the exhaustive search gets one part in this many.
const WORLD_SHARE: u32 = 4;

/// How long a check may run past its time limit in order to reach `LEAST_CALLS`.
const OVERTIME: Duration = Duration::from_secs(2);

/// The random seed of a check, and its budget of calls or time.
///
/// A check runs scripts (lists of calls) in three stages: named test cases, every call in every state of a tiny
/// cache, and random scripts. The same seed always gives the same scripts, except that a cache whose calls slow
/// down as it grows gets smaller scripts.
///
/// If you set neither [`calls`](Self::calls) nor [`time`](Self::time), a release build runs long enough to
/// exceed 2^17 entries, and 2^20 calls in one script. A debug build makes 2 million calls, and uses
/// [`smaller_world`](Self::smaller_world). In both builds, the environment variable `GRIMOIRE_CALLS` sets the
/// number of calls, and the check panics if that variable is not a number.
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

    /// Sets the seed of the random scripts.
    pub const fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Stops once the random scripts have made this many calls. The last script runs to its end.
    pub const fn calls(self, calls: u64) -> Self {
        Self { calls: Some(calls), ..self }
    }

    /// Stops after this long. Unless [`calls`](Self::calls) is set too, the check uses all of the time. The
    /// named cases and a thousand calls of random scripts always run, and shrinking has its own time limit.
    pub const fn time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Sets the time limit for shrinking a failing script. The default is 10 seconds.
    pub const fn shrink_time(self, shrink_time: Duration) -> Self {
        Self { shrink_time, ..self }
    }

    /// Limits the exhaustive search of a tiny Grimoire to about 500 states instead of 45,000.
    pub const fn smaller_world(self) -> Self {
        Self { world: SmallWorld::REDUCED, ..self }
    }

    /// Checks a [`Grimoire`] against the reference model.
    ///
    /// # Errors
    /// The first script on which the Grimoire answers wrongly or panics, after shrinking.
    pub fn check<G: Grimoire + Clone + 'static>(&self) -> Result<Coverage, Finding> {
        self.check_contender(&Contender::unnamed::<G>())
    }

    /// Checks any cache against the [`Policy`](crate::Policy) that its adapter declares.
    ///
    /// # Errors
    /// The first script on which the cache answers wrongly, panics or hangs, after shrinking.
    pub fn check_plain<C: PlainCache>(&self) -> Result<Coverage, Finding> {
        self.check_contender(&Contender::unnamed_plain::<C>())
    }

    /// Looks for race conditions, as [`check_shared`](crate::check_shared) does. If you set neither
    /// [`calls`](Self::calls) nor [`time`](Self::time), it takes ten seconds, in a debug or a release build.
    ///
    /// # Errors
    /// The first script on which the cache answers wrongly, panics or hangs, after shrinking.
    pub fn check_shared<C: SharedCache>(&self) -> Result<Coverage, Finding> {
        let cache = &mut &Contender::unnamed_shared::<C>();
        self.search_on_threads(cache).map_err(|finding| self.shrink(cache, finding))
    }

    /// Like [`check`](Self::check), for a [`Contender`], which can also be tested with colliding hashes.
    ///
    /// # Errors
    /// The first script on which the contender answers wrongly or panics, after shrinking.
    pub fn check_contender(&self, mut contender: &Contender) -> Result<Coverage, Finding> {
        self.search(&mut contender).map_err(|finding| self.shrink(&mut contender, finding))
    }

    pub(crate) fn shrink(&self, cache: &mut dyn CacheUnderTest, finding: Finding) -> Finding {
        shrunk(cache, finding, self.shrink_time)
    }

    /// Runs the three stages up to the first finding, and does not shrink it. For a shared cache, the scripts
    /// for threads get half of the time, or a quarter as many calls.
    #[doc(hidden)]
    pub fn search(&self, cache: &mut dyn CacheUnderTest) -> Result<Coverage, Finding> {
        let (budget, _guard) = (self.budget(), crashes::guard());
        let plan = Self { calls: self.calls.or(budget.and_then(Budget::calls)), ..*self };
        // With no optimisation, or a process for each script, the full exhaustive search takes minutes.
        let is_slow = (budget.is_some() && cfg!(debug_assertions)) || crashes::is_isolating();
        let plan = if is_slow { plan.smaller_world() } else { plan };
        let mut coverage = plan.search_as_set(cache)?;
        coverage.budget = budget;
        Ok(coverage)
    }

    fn budget(&self) -> Option<Budget> {
        (self.calls.is_none() && self.time.is_none()).then(Budget::of_this_run)
    }

    fn search_as_set(&self, cache: &mut dyn CacheUnderTest) -> Result<Coverage, Finding> {
        if cache.model().promises.sharing.is_none() {
            return self.search_on_one_thread(cache);
        }
        let half = Self { time: self.time.map(|time| time / 2), ..*self };
        let mut coverage = half.search_on_one_thread(cache)?;
        let verbs = under_test::offered(cache, Limit::default())?;
        let for_threads = Self { calls: self.calls.map(|calls| calls / 4), ..half };
        for_threads.play_threads(cache, &verbs, &mut coverage).map(|()| coverage)
    }

    /// Runs only the scripts for threads. The cache must be a shared one.
    #[doc(hidden)]
    pub fn search_on_threads(&self, cache: &mut dyn CacheUnderTest) -> Result<Coverage, Finding> {
        let _guard = crashes::guard();
        let verbs = under_test::offered(cache, Limit::default())?;
        let mut coverage = Coverage::new(self.seed, self.world, &cache.model(), &verbs);
        coverage.counts_drops = Some(false);
        // Races come by chance, so either build has the same time for them.
        coverage.budget = self.budget().filter(|budget| matches!(budget, Budget::Asked(_)));
        let plan = Self { calls: self.calls.or(coverage.budget.and_then(Budget::calls)), ..*self };
        plan.play_threads(cache, &verbs, &mut coverage).map(|()| coverage)
    }

    fn play_threads(
        &self,
        cache: &mut dyn CacheUnderTest,
        verbs: &Verbs,
        coverage: &mut Coverage,
    ) -> Result<(), Finding> {
        let time = self.time.or(self.calls.is_none().then_some(TIME_FOR_THREADS));
        let limit = Limit::until(time.and_then(|time| Instant::now().checked_add(time)));
        play_threads(cache, verbs, self.calls.unwrap_or(u64::MAX), limit, coverage)
    }

    fn search_on_one_thread(&self, cache: &mut dyn CacheUnderTest) -> Result<Coverage, Finding> {
        let start = Instant::now();
        let after = |share: u32| start.checked_add(self.time? / share);
        let overtime = after(1).map(|end| Limit::until(end.checked_add(OVERTIME)));
        // Only an external program can be so slow that the named cases need a time limit.
        let for_cases = overtime.filter(|_| cache.rust_type().is_none()).unwrap_or_default();
        let verbs = under_test::offered(cache, for_cases)?;
        let model = cache.model();
        let world = self.world.suiting(&verbs, model.least_capacity);
        let mut coverage = Coverage::new(self.seed, world, &model, &verbs);
        if model.checks_drops && cache.rust_type().is_some() {
            (coverage.counts_drops, coverage.invariants, coverage.panics) =
                (Some(false), Some(0), Some(0));
        }
        play_cases(cache, &verbs, for_cases, &mut coverage)?;
        play_world(cache, &verbs, Limit::until(after(WORLD_SHARE)), &mut coverage)?;
        let calls = self.calls.unwrap_or(if self.time.is_some() {
            u64::MAX
        } else {
            swarm::full_budget(&verbs)
        });
        play_swarm(cache, &verbs, calls, Limit::until(after(1)), overtime, &mut coverage)?;
        Ok(coverage)
    }
}

#[test]
fn with_no_time_it_plays_the_cases_and_a_few_swarm_scripts() {
    let coverage = Plan::new().time(Duration::ZERO).check::<grimoire_cache::Slab>().unwrap();
    assert_eq!((coverage.cases(), coverage.transitions(), coverage.calls() / 1000), (20, 0, 1));
    assert!(coverage.to_string().contains("for lack of time, only 0 states"));
}
