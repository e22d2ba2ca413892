//! Plays a script on Rust contenders beside the oracle, and finds the first difference.

use std::fmt::{Debug, Display};
use std::sync::atomic::Ordering;

use grimoire_cache::{Grimoire, Prepared, Refusal, Spell};

use crate::Contender;
use crate::oracle::{Effect, Held, Oracle};
use crate::panics::catching_panics;
use crate::player::Player;
use crate::referee::Referee;
use crate::script::{Call, Dialect};
use crate::subject::{Divergence, Limit, Mode, Problem, Reach, Subject, View};
use crate::watch::watched;

/// Up to this many spells, a close comparison looks at all of them after every call. Beyond it,
/// it looks at the spell that the call names, and at all of them four times for each turnover.
const FEW_SPELLS: usize = 32;
/// Reading the clock costs as much as a call.
const CALLS_PER_CLOCK_READING: u32 = 64;

impl Subject for &Contender {
    fn compare(&mut self, calls: &[Call], mode: Mode, limit: Limit) -> Result<Reach, Divergence> {
        match self.dialect() {
            Dialect::Grimoire => compare_all(std::slice::from_ref(self), calls, mode, limit),
            Dialect::Plain { .. } => compare_plain(self, calls, limit),
        }
    }

    fn dialect(&self) -> Dialect {
        Contender::dialect(self)
    }

    fn rust_type(&self) -> Option<&str> {
        Some(self.type_path())
    }

    fn views(&self) -> &'static [View] {
        if self.dialect().is_plain() {
            &[View::Answers]
        } else if self.can_collide() {
            &[View::Answers, View::State, View::Cloned, View::Colliding]
        } else {
            &[View::Answers, View::State, View::Cloned]
        }
    }
}

/// On a thread of its own, so that an endless loop is a finding too.
fn compare_plain(
    contender: &Contender,
    calls: &[Call],
    mut limit: Limit,
) -> Result<Reach, Divergence> {
    let (contender, script, last) = (contender.clone(), calls.to_vec(), calls.len() - 1);
    let outcome = watched(
        move |at| limit.call_timeout(at),
        move |calls_made| {
            let mut referee = Referee::new(contender.dialect());
            let outcome = catching_panics(|| {
                let mut player = contender.start();
                for (at, call) in script.iter().enumerate() {
                    calls_made.store(at, Ordering::Relaxed);
                    if is_over(&mut limit, at) {
                        break;
                    }
                    referee.judge(call, player.answer(call))?;
                }
                Ok(())
            });
            concluded(outcome, referee.reach, last)
        },
    );
    outcome.unwrap_or_else(|at| Err(Divergence { at, problem: Problem::Hung }))
}

fn is_over(limit: &mut Limit, at: usize) -> bool {
    (at + 1).is_multiple_of(CALLS_PER_CLOCK_READING as usize)
        && limit.is_reached(CALLS_PER_CLOCK_READING)
}

/// A panic while the cache is dropped is put down to the `last` call.
fn concluded(
    outcome: Result<Result<(), Problem>, String>,
    reach: Reach,
    last: usize,
) -> Result<Reach, Divergence> {
    match outcome.unwrap_or_else(|message| Err(Problem::Broke(message))) {
        Ok(()) => Ok(reach),
        Err(problem) => Err(Divergence { at: reach.calls.min(last), problem }),
    }
}

/// The Grimoires share one pass of the oracle. In the colliding view, those that have no such
/// form play in their ordinary one.
pub(crate) fn compare_all(
    contenders: &[Contender],
    calls: &[Call],
    mode: Mode,
    mut limit: Limit,
) -> Result<Reach, Divergence> {
    let start = |contender: &Contender| {
        let colliding = (mode.view == View::Colliding).then(|| contender.start_colliding());
        colliding.flatten().unwrap_or_else(|| contender.start())
    };
    let mut reach = Reach::default();
    let outcome = catching_panics(|| {
        let mut players: Vec<_> = contenders.iter().map(start).collect();
        let mut oracle = Oracle::new(0);
        for (at, call) in calls.iter().enumerate() {
            if is_over(&mut limit, at) {
                break;
            }
            compare_call(&mut players, &mut oracle, call, mode.view)?;
            let is_due = || {
                oracle.len() <= FEW_SPELLS
                    || at.is_multiple_of(oracle.len() / 4)
                    || at + 1 == calls.len()
            };
            let at_all_spells = matches!(call, Call::Held) || (mode.closely && is_due());
            // The answer to a bind or an unbind tells nothing of what it did.
            let is_binding = matches!(call, Call::Bind(_) | Call::Unbind(_));
            if mode.view != View::Answers && (mode.closely || at_all_spells || is_binding) {
                for player in &mut players {
                    if mode.view == View::Cloned && at_all_spells {
                        player.become_clone();
                    }
                    compare_state(grimoire(player), &oracle, call, at_all_spells)?;
                }
            }
            reach = Reach { calls: at + 1, most_held: reach.most_held.max(oracle.len()), ..reach };
        }
        Ok(())
    });
    concluded(outcome, reach, calls.len() - 1)
}

fn compare_call(
    players: &mut [Box<dyn Player>],
    oracle: &mut Oracle,
    call: &Call,
    view: View,
) -> Result<(), Problem> {
    if let (Call::Prepare { name, power, charges }, false) = (call, view == View::Answers) {
        let expected = oracle.prepare(name, *power, *charges);
        return players.iter_mut().try_for_each(|player| {
            let actual = grimoire(player).try_prepare(name, *power, *charges);
            if is_same_outcome(&expected, &actual) {
                return Ok(());
            }
            Err(difference(&"try_prepare", &expected, &actual))
        });
    }
    let expected = oracle.answer(call);
    for player in players {
        if let (Some(actual), Some(expected)) = (player.answer(call), &expected)
            && *expected != actual
        {
            return Err(Problem::Answer { expected: expected.clone(), actual });
        }
    }
    Ok(())
}

fn grimoire(player: &mut Box<dyn Player>) -> &mut dyn Grimoire {
    player.grimoire().expect("only a Grimoire has views of its state")
}

fn is_same_outcome(expected: &Result<Effect, Refusal>, actual: &Result<Prepared, Refusal>) -> bool {
    match (expected, actual) {
        (Ok(Effect::Stored), Ok(Prepared::Stored)) => true,
        (Ok(Effect::Replaced), Ok(Prepared::Replaced)) => true,
        (Ok(Effect::Evicted(name, spell)), Ok(Prepared::Evicted(victim, was))) => {
            *victim == name.as_str() && held(*was) == *spell
        }
        (Err(expected), Err(actual)) => expected == actual,
        _ => false,
    }
}

fn held(Spell { power, charges, bound, .. }: Spell) -> Held {
    Held { power, charges, bound }
}

fn compare_state(
    grimoire: &dyn Grimoire,
    oracle: &Oracle,
    call: &Call,
    at_all_spells: bool,
) -> Result<(), Problem> {
    same(&"len()", oracle.len(), grimoire.len())?;
    same(&"is_empty()", oracle.is_empty(), grimoire.is_empty())?;
    same(&"capacity()", oracle.capacity(), grimoire.capacity())?;
    let peek = |name: &str, spell| {
        same(&format_args!("peek({name:?})"), spell, grimoire.peek(name).map(held))
    };
    if let Some(name) = call.name() {
        peek(name, oracle.peek(name))?;
    }
    if at_all_spells {
        // The lengths are equal, so the contender holds nothing else.
        oracle.spells().try_for_each(|(name, spell)| peek(name, Some(spell)))?;
        let broken = |invariant| Problem::Broke(format!("its own invariant fails: {invariant}"));
        grimoire.check_invariants().map_err(broken)?;
    }
    Ok(())
}

fn same<T: PartialEq + Debug>(what: &dyn Display, expected: T, actual: T) -> Result<(), Problem> {
    if expected == actual { Ok(()) } else { Err(difference(what, &expected, &actual)) }
}

fn difference(what: &dyn Display, expected: &dyn Debug, actual: &dyn Debug) -> Problem {
    // The oracle's word for a spell should not look like part of the difference.
    let [expected, actual] =
        [expected, actual].map(|value| format!("{value:?}").replace("Held {", "Spell {"));
    Problem::State { what: what.to_string(), expected, actual }
}
