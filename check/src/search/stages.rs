//! The stages of a check. Each runs one kind of script on a cache, up to the first finding.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::dice::Dice;
use super::sleep::Sleep;
use super::swarm::Swarm;
use super::threads;
use crate::api::coverage::Coverage;
use crate::api::finding::Finding;
use crate::judge::limit::Limit;
use crate::judge::mode::View;
use crate::judge::under_test::{self, CacheUnderTest, LEAST_CALLS, MAX_FOREIGN_NUMBER};
use crate::script::Verbs;

const TIME_FOR_A_SHORTER_SCRIPT: Duration = Duration::from_secs(5);
/// A large script is given up if its calls are this many times slower than those of short ones.
const SLOWDOWN: u32 = 10;

fn largest_number(cache: &dyn CacheUnderTest) -> u64 {
    if cache.rust_type().is_some() { u64::MAX } else { MAX_FOREIGN_NUMBER }
}

/// The nearest view to `wanted` that the cache has.
fn nearest(cache: &dyn CacheUnderTest, wanted: View) -> View {
    let has = |view: &View| cache.views().contains(view);
    [wanted, View::State].into_iter().find(has).unwrap_or(View::Answers)
}

pub(crate) fn play_cases(
    cache: &mut dyn CacheUnderTest,
    verbs: &Verbs,
    mut limit: Limit,
    coverage: &mut Coverage,
) -> Result<(), Finding> {
    let model = cache.model();
    let mut cases = (model.cases)(&model, largest_number(cache), cache.rust_type().is_some());
    cases.retain(|(_, calls)| calls.iter().all(|call| call.is_new() || verbs.contains(&call.verb)));
    for (name, calls) in cases {
        if limit.is_reached(0) {
            break;
        }
        under_test::replay(cache, &calls, limit)
            .map_err(|it| it.found_by(&format!("the case \"{name}\"")))?;
        coverage.cases += usize::from(!limit.is_reached(0));
    }
    Ok(())
}

pub(crate) fn play_world(
    cache: &mut dyn CacheUnderTest,
    verbs: &Verbs,
    mut limit: Limit,
    coverage: &mut Coverage,
) -> Result<(), Finding> {
    let mode = nearest(cache, View::State).at_each_held();
    let model = cache.model();
    let outcome = coverage.world.explore(&model, verbs, mode.view, |calls| {
        if limit.is_reached(0) {
            return ControlFlow::Break(None);
        }
        let mode = mode.rolling(coverage.transitions, 0);
        if let Err(finding) = cache.compare(calls, mode, Limit::default()) {
            return ControlFlow::Break(Some(
                finding.found_by("the exhaustive search of a tiny cache"),
            ));
        }
        coverage.transitions += 1;
        ControlFlow::Continue(())
    });
    coverage.states = coverage.transitions / coverage.world.every_call(&model, verbs).len() as u64;
    coverage.world_cut_short = outcome.is_break();
    outcome.break_value().flatten().map_or(Ok(()), Err)
}

pub(crate) fn play_swarm(
    cache: &mut dyn CacheUnderTest,
    verbs: &Verbs,
    budget: u64,
    limit: Limit,
    overtime: Option<Limit>,
    coverage: &mut Coverage,
) -> Result<(), Finding> {
    let mut swarm = Swarm::new(coverage.seed, cache.model(), verbs.clone(), largest_number(cache));
    // The time and calls of the scripts on small caches, which set the expected pace on large caches.
    let (mut usual_time, mut usual_calls) = (Duration::ZERO, 0);
    // This counts abandoned calls too, so that a slow cache does not get more scripts.
    let mut written = 0;
    let mut sleep = Sleep::new(&cache.model(), verbs, overtime.is_some());
    loop {
        let mut limit = overtime.filter(|_| coverage.calls < LEAST_CALLS).unwrap_or(limit);
        let is_time_to_sleep = sleep.is_due(written >= budget);
        if (written >= budget && !is_time_to_sleep) || limit.is_reached(0) {
            return Ok(());
        }
        let mut script =
            if is_time_to_sleep { swarm.next_with_waits() } else { swarm.next_script() };
        script.mode.view = nearest(cache, script.mode.view);
        let pace = || usual_time.mul_f64(f64::from(SLOWDOWN) / usual_calls as f64);
        let script_limit = if script.is_large { limit.at_pace(pace()) } else { limit };

        let start = Instant::now();
        let reach = cache.compare(&script.calls, script.mode, script_limit).map_err(|finding| {
            let origin =
                format!("random script {} of seed {}", coverage.scripts + 1, coverage.seed);
            let finding = finding.found_by(&origin);
            let may_have_expired = !is_time_to_sleep && sleep.has_outlasted_a_lifetime(start);
            may_have_expired
                .then(|| fail_with_waits(cache, &mut swarm, coverage.seed))
                .flatten()
                .unwrap_or(finding)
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
        } else if reach.hangs_after_panic {
            coverage.hangs_after_panic = true;
            swarm.stop_panics();
        } else if !limit.is_reached(0) {
            coverage.abandoned_scripts += 1;
            swarm.keep_sizes_below(reach.most_held / 8);
        }
    }
}

/// A long script in which entries expired by chance is hard to shrink, so this looks for a failing script with
/// explicit waits.
fn fail_with_waits(
    cache: &mut dyn CacheUnderTest,
    swarm: &mut Swarm,
    seed: u64,
) -> Option<Finding> {
    let mut limit = Limit::until(Some(Instant::now() + TIME_FOR_A_SHORTER_SCRIPT));
    while !limit.is_reached(0) {
        let script = swarm.next_with_waits();
        if let Err(finding) = cache.compare(&script.calls, script.mode, limit) {
            return Some(finding.found_by(&format!("a random script with waits, of seed {seed}")));
        }
    }
    None
}

pub(crate) fn play_threads(
    cache: &mut dyn CacheUnderTest,
    verbs: &Verbs,
    budget: u64,
    mut limit: Limit,
    coverage: &mut Coverage,
) -> Result<(), Finding> {
    let (model, seed, mut made) = (cache.model(), coverage.seed, 0);
    for number in 1.. {
        let calls = threads::script(Dice::new(seed, !number), &model, verbs);
        let mode = View::Answers.at_each_held().rolling(seed.wrapping_add(number), 0);
        let reach = cache
            .compare(&calls, mode, Limit::default())
            .map_err(|it| it.found_by(&format!("script {number} for threads, of seed {seed}")))?;
        coverage.add_script_for_threads(reach);
        made += reach.turns as u64;
        if made >= LEAST_CALLS && (made >= budget || limit.is_reached(0)) {
            break;
        }
    }
    Ok(())
}
