//! Runs a script on Grimoires and on their reference model, and finds the first difference in answers or state.

use std::any::Any;
use std::fmt::{Debug, Display};

use grimoire_cache::{Grimoire, Prepared, Refusal, Spell};

use super::calls::GrimoireVerb;
use super::live::{Book, Cover};
use super::oracle::{Effect, Oracle};
use crate::api::finding::Finding;
use crate::judge::limit::Limit;
use crate::judge::live::Start;
use crate::judge::mode::{Mode, Reach, View};
use crate::judge::panics::catching_panics;
use crate::judge::problem::{Kind, Problem};
use crate::models::state::{Held, State};
use crate::script::Call;

/// Up to this many spells, a close comparison looks at all of them after every call. Beyond it,
/// it looks at the spell that the call names, and at all of them four times for each turnover.
const FEW_SPELLS: usize = 32;

/// The Grimoires share one pass of the oracle.
pub(super) fn with_oracle(
    starts: &[&Start],
    calls: &[Call],
    mode: Mode,
    mut limit: Limit,
) -> Result<Reach, Finding> {
    let open = |start: &&Start| {
        (start() as Box<dyn Any>).downcast::<Cover>().expect("it is a Grimoire's cache").0
    };
    let mut reach = Reach::default();
    let outcome = catching_panics(|| {
        let (mut books, mut oracle) = (Vec::from_iter(starts.iter().map(open)), Oracle::default());
        for (at, call) in calls.iter().enumerate() {
            if limit.is_reached_at(at) {
                break;
            }
            compare_call(&mut books, &mut oracle, call, mode.view)?;
            let (verb, held) = (GrimoireVerb::of(call), oracle.count());
            let is_due =
                || held <= FEW_SPELLS || at.is_multiple_of(held / 4) || at + 1 == calls.len();
            let at_all_spells = verb == GrimoireVerb::Held || (mode.closely && is_due());
            // The answer to a bind or an unbind tells nothing of what it did.
            let is_binding = matches!(verb, GrimoireVerb::Bind | GrimoireVerb::Unbind);
            if mode.view != View::Answers && (mode.closely || at_all_spells || is_binding) {
                for book in &mut books {
                    if mode.view == View::Cloned && at_all_spells {
                        book.become_clone();
                    }
                    compare_state(book.grimoire(), &oracle, call, at_all_spells)?;
                }
            }
            (reach.calls, reach.turns, reach.most_held) =
                (at + 1, at + 1, reach.most_held.max(held));
        }
        Ok(())
    });
    // A panic while a grimoire is dropped is put down to the last call.
    let played = &calls[..calls.len().min(reach.calls + 1)];
    let outcome = outcome.unwrap_or_else(|panic| Err(Kind::Broke.saying(panic)));
    outcome.map(|()| reach).map_err(|problem| Finding::new(played, mode, problem))
}

fn compare_call(
    books: &mut [Box<dyn Book>],
    oracle: &mut Oracle,
    call: &Call,
    view: View,
) -> Result<(), Problem> {
    if GrimoireVerb::of(call) == GrimoireVerb::Prepare && view != View::Answers {
        let (name, [power, charges]) = (call.key.name(), call.numbers);
        let expected = oracle.prepare(name, power, charges);
        return books.iter_mut().try_for_each(|book| {
            let actual = book.grimoire().try_prepare(name, power, charges);
            if is_same_outcome(&expected, &actual) {
                return Ok(());
            }
            Err(difference(&"try_prepare", &expected, &actual))
        });
    }
    let expected = oracle.step(call).answer;
    match books.iter_mut().map(|book| book.answer(call)).find(|actual| *actual != expected) {
        Some(actual) => Err(Problem::answer(&expected, &actual)),
        None => Ok(()),
    }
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
    same(&"len()", oracle.count(), grimoire.len())?;
    same(&"is_empty()", oracle.count() == 0, grimoire.is_empty())?;
    same(&"capacity()", oracle.capacity(), grimoire.capacity())?;
    let peek = |name: &str, spell| {
        same(&format_args!("peek({name:?})"), spell, grimoire.peek(name).map(held))
    };
    if let Some(key) = call.entry() {
        peek(key.name(), oracle.peek(key))?;
    }
    if at_all_spells {
        // The lengths are equal, so the contender holds nothing else.
        oracle.spells().try_for_each(|(name, spell)| peek(name, Some(spell)))?;
        let broken =
            |invariant| Kind::Broke.saying(format!("its own invariant fails: {invariant}"));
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
    Problem::state(what, expected, actual)
}
