//! Names the rule that a failure breaks.

use grimoire_cache::{Grimoire, Prepared, Refusal};

use super::faults::Fault;
use super::scribe::Scribe;
use super::shrink::Failure;
use super::{Mode, Problem, Subject};
use crate::script::{Answer, Call};

const CANDIDATE: &str = "A full grimoire forgets only its candidate: the unbound spell of lowest \
                         power and, among those, the one used longest ago.";

pub(super) fn broken_by(failure: &Failure) -> &'static str {
    match (&failure.divergence.problem, failure.mode) {
        (Problem::Broke(_), _) => {
            "Every call gets one prompt answer, and leaves the grimoire sound."
        }
        (_, Mode::Cloned) => Fault::CloneRestartsClock.rule(),
        (_, Mode::Colliding) => Fault::EqualHashIsEqualName.rule(),
        _ => look_alike(failure).map_or_else(|| by_situation(failure), Fault::rule),
    }
}

/// The wrong answer often comes some calls after its cause. A seeded fault that goes wrong in
/// just this way, and needs every one of these calls to do so, tells what the cause was.
fn look_alike(Failure { calls, mode, divergence }: &Failure) -> Option<Fault> {
    Fault::ALL.iter().copied().filter(|_| calls.len() <= 12).find(|fault| {
        let mut contender = &fault.contender();
        let without = |at| [&calls[..at], &calls[at + 1..]].concat();
        contender.compare(calls, *mode).as_ref() == Some(divergence)
            && (1..calls.len()).all(|at| contender.compare(&without(at), *mode).is_none())
    })
}

fn by_situation(Failure { calls, divergence, .. }: &Failure) -> &'static str {
    let (last, earlier) = calls.split_last().expect("a failure has a call");
    let mut before = Scribe::after(earlier);
    let same_names =
        |a: &[String], b: &[String]| a.len() == b.len() && a.iter().all(|name| b.contains(name));
    match (last, &divergence.problem) {
        (Call::New(_), _) => "A new grimoire is empty, and has the capacity that it was given.",
        (_, Problem::State { what, .. }) if what != "try_prepare" => {
            "A look at the grimoire shows exactly what the calls so far have left in it."
        }
        (Call::Prepare { name, power, charges }, _) => {
            match before.oracle.try_prepare(name, *power, *charges) {
                Ok(Prepared::Stored) => {
                    "While there is room, a new spell is stored and nothing is forgotten."
                }
                Ok(Prepared::Replaced) => {
                    "Preparing a held spell always succeeds, and forgets nothing."
                }
                Ok(_) => {
                    "A spell as strong as the candidate, the weakest and stalest unbound one, displaces it."
                }
                Err(Refusal::AllBound) => Fault::AllBoundPanics.rule(),
                Err(Refusal::TooWeak) => Fault::WeakerNewcomerAccepted.rule(),
                Err(_) => {
                    "A bad name, zero power or zero charges is refused, in that order, and changes nothing."
                }
            }
        }
        (
            _,
            Problem::Answer {
                expected: Answer::Charges(Some(_)),
                actual: Answer::Charges(Some(_)),
            },
        ) => {
            "A cast spends one of the charges that the latest prepare gave, and answers those left."
        }
        (_, Problem::Answer { expected: Answer::Names(a), actual: Answer::Names(b) })
            if same_names(a, b) =>
        {
            Fault::HeldSortsByLength.rule()
        }
        _ if before.victim.is_some() => CANDIDATE,
        _ => {
            "A spell is held, under exactly its name, from its prepare to its last charge, and \
              every call answers accordingly."
        }
    }
}
