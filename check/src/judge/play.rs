//! Runs a script on a `PlainCache` in this process, and checks its answers, invariants and drops.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::after_panic::Values;
use super::answers::{Judge, Turn, turns};
use super::census::Census;
use super::choices::{self, Choices};
use super::invariants::Invariants;
use super::limit::Limit;
use super::live::{LiveCache, Start};
use super::mode::{Mode, Reach};
use super::panics::catching_panics;
use super::problem::{Kind, Problem};
use super::threads::play::play_threads;
use super::watchdog::{Pulse, Stalled, watched};
use super::{drops, injection};
use crate::api::finding::Finding;
use crate::models::model::Model;
use crate::script::{Act, Call, Threaded};

/// The script runs on its own thread, so that an endless loop can be reported as a finding.
pub(crate) fn play(
    (model, start): (&Model, &Start),
    calls: &[Call],
    mode: Mode,
    limit: Limit,
    choices: &Arc<Choices>,
) -> Result<Reach, Finding> {
    let stalled = |Stalled { after_panic, pending, .. }| {
        let words = |(thread, at): (usize, usize)| {
            let call = &Threaded::new(calls).expect("it was admitted").threads[thread][at];
            format!("thread {} is in `{call}`", 1 + thread)
        };
        Err(match after_panic {
            Some(how) => Kind::Broke.saying(how),
            None => Kind::Hung.saying(Vec::from_iter(pending.into_iter().map(words)).join(", ")),
        })
    };
    let (place, has_fired) = Default::default();
    let play = Play {
        model: *model,
        start: Arc::clone(start),
        calls: calls.to_vec(),
        mode,
        choices: Arc::clone(choices),
        place: Arc::clone(&place),
        has_fired: Arc::clone(&has_fired),
    };
    let outcome = watched(
        move |steps| limit.call_timeout(steps),
        move |pulse| {
            catching_panics(|| play.run(limit, pulse))
                .unwrap_or_else(|it| Err(Kind::Broke.saying(it)))
        },
    );
    let at = place.load(Ordering::Relaxed);
    // A panic may leave a lock held, and a hang on that lock is no worse than a poisoned lock.
    if outcome.is_err() && has_fired.load(Ordering::Relaxed) {
        return Ok(Reach {
            calls: at,
            has_panicked: true,
            hangs_after_panic: true,
            ..Reach::default()
        });
    }
    outcome.unwrap_or_else(stalled).map_err(|problem| Finding::new(&calls[..=at], mode, problem))
}

struct Play {
    model: Model,
    start: Start,
    calls: Vec<Call>,
    mode: Mode,
    choices: Arc<Choices>,
    /// The index of the call that is running.
    place: Arc<AtomicUsize>,
    /// Whether an injected panic has happened.
    has_fired: Arc<AtomicBool>,
}

impl Play {
    fn run(&self, limit: Limit, pulse: &Pulse) -> Result<Reach, Problem> {
        let Self { model, start, calls, mode, choices, .. } = self;
        let (census, mut cache) = (Census::begin(mode.closely), start());
        choices.choose_here();
        injection::report_to(&self.has_fired);
        let outcome = catching_panics(|| self.make_calls(&mut *cache, &census, limit, pulse));
        let mut reach = match outcome.unwrap_or_else(|panic| Err(Kind::Broke.saying(panic))) {
            Ok(reach) => reach,
            Err(problem) => {
                // A broken cache may panic again as it is dropped, which must not hide the first problem.
                drop(catching_panics(|| drop(cache)));
                return Err(problem);
            }
        };
        reach.counts_drops = model.checks_drops && census.has_counted();
        if reach.has_panicked || injection::is_planned() {
            reach.has_panicked |= injection::during(|| catching_panics(|| drop(cache))).1;
            drops::judge_misuse(&census)?;
        } else if reach.counts_drops {
            drops::judge(model, (start, cache), calls, &census, limit.time_for_drops())?;
        }
        Ok(reach)
    }

    fn make_calls(
        &self,
        cache: &mut dyn LiveCache,
        census: &Census,
        mut limit: Limit,
        pulse: &Pulse,
    ) -> Result<Reach, Problem> {
        let Self { model, calls, mode, choices, place, .. } = self;
        let (mut judge, mut invariants) = (Judge::new(model), Invariants::new(*mode));
        let go_on = |at| {
            place.store(at, Ordering::Relaxed);
            pulse.beat();
        };
        let mut values = calls.iter().any(|it| it.verb.act == Act::Panic).then(Values::default);
        let mut unplayed_threads = calls.iter().position(|call| call.verb.act == Act::Join);
        for turn in turns(model, calls) {
            if let Some(join) = unplayed_threads.filter(|_| turn.at > 0) {
                if turn.at < join {
                    continue;
                }
                unplayed_threads = None;
                go_on(turn.at);
                judge.mark_time();
                let played = play_threads(model, cache, calls, (census, choices), pulse)?;
                judge.take_over(model, &played, turn.at)?;
            }
            if limit.is_reached_at(judge.reach.turns) {
                judge.reach.calls = turn.at;
                break;
            }
            go_on(turn.at);
            judge.mark_time();
            make_call(&turn, cache, &mut judge, values.as_mut())?;
            if !judge.reach.has_panicked {
                // The calls that a line expands to always end with `len`.
                let ends_its_call = !turn.is_part() || turn.call.verb.act == Act::Count;
                invariants.check(cache, turn.at + 1 == calls.len() && ends_its_call)?;
            }
            if !judge.sit_out(&turn.call, &mut limit, || go_on(turn.at)) {
                break;
            }
        }
        Ok(Reach { invariants: invariants.checks, ..judge.reach })
    }
}

/// `values` are followed only in a script that plans a panic.
fn make_call(
    turn: &Turn<'_>,
    cache: &mut dyn LiveCache,
    judge: &mut Judge,
    values: Option<&mut Values>,
) -> Result<(), Problem> {
    let call = &*turn.call;
    if turn.is_own() || turn.is_part() {
        choices::begin_call(turn.at, turn.scripted, turn.is_part());
    }
    match values {
        None => judge.judge(turn, cache.answer(call))?,
        Some(values) => {
            let mut answer = || catching_panics(|| cache.answer(call));
            let (answer, has_panicked) =
                if turn.is_own() { injection::during(answer) } else { (answer(), false) };
            judge.reach.has_panicked |= has_panicked;
            if judge.reach.has_panicked {
                let answer = answer.ok().filter(|_| !has_panicked);
                answer.iter().try_for_each(|answer| values.judge(call, answer))?;
                values.follow(call, answer.as_ref());
                judge.count(turn);
                // A call that panicked may not have reached its `via`.
                choices::end_call();
            } else {
                let answer = answer.map_err(|how| Kind::Broke.saying(how))?;
                values.follow(call, Some(&answer));
                judge.judge(turn, answer)?;
            }
        }
    }
    if !choices::end_call() {
        judge.reach.decline(turn.scripted.verb);
    }
    Ok(())
}
