//! Plays a script on Rust contenders beside the oracle, and finds the first difference.

use std::fmt::{Debug, Display};

use grimoire_cache::{Grimoire, Prepared, Refusal, Spell};

use crate::Contender;
use crate::oracle::{Effect, Held, Oracle};
use crate::panics::catching_panics;
use crate::player::Player;
use crate::script::Call;
use crate::subject::{Divergence, Limit, Mode, Problem, Reach, Subject, View};

/// Up to this many spells, a close comparison looks at all of them after every call. Beyond it,
/// it looks at the spell that the call names, and at all of them four times for each turnover.
const FEW_SPELLS: usize = 32;
/// Reading the clock costs as much as a call.
const CALLS_PER_CLOCK_READING: u32 = 64;

impl Subject for &Contender {
    fn compare(&mut self, calls: &[Call], mode: Mode, limit: Limit) -> Result<Reach, Divergence> {
        compare_all(std::slice::from_ref(self), calls, mode, limit)
    }

    fn rust_type(&self) -> Option<&str> {
        Some(self.type_path())
    }

    fn views(&self) -> &'static [View] {
        if self.can_collide() {
            &[View::Answers, View::State, View::Cloned, View::Colliding]
        } else {
            &[View::Answers, View::State, View::Cloned]
        }
    }
}

/// The contenders share one pass of the oracle. In the colliding view, those that have no such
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
            let is_time_to_ask = (at + 1).is_multiple_of(CALLS_PER_CLOCK_READING as usize);
            if is_time_to_ask && limit.is_reached(CALLS_PER_CLOCK_READING) {
                break;
            }
            compare_call(&mut players, &mut oracle, call, mode.view)?;
            let is_due = || {
                oracle.len() <= FEW_SPELLS
                    || at.is_multiple_of(oracle.len() / 4)
                    || at + 1 == calls.len()
            };
            let at_all_spells = matches!(call, Call::Held) || (mode.closely && is_due());
            if mode.view != View::Answers && (mode.closely || at_all_spells) {
                for player in &mut players {
                    if mode.view == View::Cloned && at_all_spells {
                        player.become_clone();
                    }
                    compare_state(player.grimoire(), &oracle, call, at_all_spells)?;
                }
            }
            reach = Reach { calls: at + 1, most_spells: reach.most_spells.max(oracle.len()) };
        }
        Ok(())
    });
    match outcome.unwrap_or_else(|message| Err(Problem::Broke(message))) {
        Ok(()) => Ok(reach),
        Err(problem) => Err(Divergence { at: reach.calls.min(calls.len() - 1), problem }),
    }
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
            let actual = player.grimoire().try_prepare(name, *power, *charges);
            if is_same_outcome(&expected, &actual) {
                return Ok(());
            }
            Err(difference(&"try_prepare", &expected, &actual))
        });
    }
    let expected = oracle.answer(call);
    for player in players {
        if let Call::New(capacity) = call {
            player.renew(*capacity);
        } else if let (Some(expected), Some(actual)) = (&expected, call.apply(player.grimoire()))
            && *expected != actual
        {
            return Err(Problem::Answer { expected: expected.clone(), actual });
        }
    }
    Ok(())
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
