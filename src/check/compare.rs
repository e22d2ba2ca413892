//! Plays a script on a Rust contender beside the oracle, and finds the first difference.

use std::cell::{Cell, RefCell};
use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use grimoire_cache::{Grimoire, Linear};

use super::{Divergence, Mode, Problem, Subject};
use crate::roster::{Contender, Player};
use crate::script::Call;

/// Up to this many spells, all of them are compared after every call. Beyond it, the spell that
/// the call names is, and all of them four times for each turnover.
const FEW_SPELLS: usize = 32;

impl Subject for &Contender {
    fn compare(&mut self, calls: &[Call], mode: Mode) -> Option<Divergence> {
        let mut at = 0;
        let outcome = catching_panics(|| {
            let mut player =
                if mode == Mode::Colliding { self.start_colliding() } else { self.start() };
            let mut oracle = Linear::new(0);
            calls.iter().enumerate().try_for_each(|(index, call)| {
                at = index;
                let whole = oracle.len() <= FEW_SPELLS
                    || index.is_multiple_of(oracle.len() / 4)
                    || index + 1 == calls.len();
                if mode == Mode::Cloned && whole {
                    player.become_clone();
                }
                compare_call(&mut *player, &mut oracle, call, mode)?;
                match mode {
                    Mode::Answers => Ok(()),
                    Mode::StateAt(only) if only != index => Ok(()),
                    _ => compare_state(player.grimoire(), &oracle, call, whole),
                }
            })
        });
        let problem = outcome.unwrap_or_else(|message| Err(Problem::Broke(message))).err()?;
        Some(Divergence { at, problem })
    }

    fn type_path(&self) -> Option<&str> {
        Some(&self.type_path)
    }
}

fn compare_call(
    player: &mut dyn Player,
    oracle: &mut Linear,
    call: &Call,
    mode: Mode,
) -> Result<(), Problem> {
    match call {
        Call::New(capacity) => {
            *oracle = Linear::new(*capacity);
            player.renew(*capacity);
            Ok(())
        }
        Call::Prepare { name, power, charges } if mode != Mode::Answers => {
            let expected = oracle.try_prepare(name, *power, *charges);
            same(&"try_prepare", expected, player.grimoire().try_prepare(name, *power, *charges))
        }
        _ => match (call.apply(oracle), call.apply(player.grimoire())) {
            (Some(expected), Some(actual)) if expected != actual => {
                Err(Problem::Answer { expected, actual })
            }
            _ => Ok(()),
        },
    }
}

fn compare_state(
    contender: &dyn Grimoire,
    oracle: &Linear,
    call: &Call,
    whole: bool,
) -> Result<(), Problem> {
    same(&"len()", oracle.len(), contender.len())?;
    same(&"is_empty()", oracle.is_empty(), contender.is_empty())?;
    same(&"capacity()", oracle.capacity(), contender.capacity())?;
    let peek =
        |name: &str, spell| same(&format_args!("peek({name:?})"), spell, contender.peek(name));
    if let Some(name) = call.name() {
        peek(name, oracle.peek(name))?;
    }
    if whole {
        // The lengths are equal, so the contender holds nothing else.
        oracle
            .spells()
            .try_for_each(|(name, spell)| name.with_str(|name| peek(name, Some(spell))))?;
        let broken = |invariant| Problem::Broke(format!("its own invariant fails: {invariant}"));
        contender.check_invariants().map_err(broken)?;
    }
    Ok(())
}

fn same<T: PartialEq + Debug>(
    what: &dyn std::fmt::Display,
    expected: T,
    actual: T,
) -> Result<(), Problem> {
    if expected == actual {
        return Ok(());
    }
    let (expected, actual) = (format!("{expected:?}"), format!("{actual:?}"));
    Err(Problem::State { what: what.to_string(), expected, actual })
}

/// Runs `work`, and turns a panic into its message. The panic hook does not hear of it: the
/// default one would print at every step of shrinking, and libFuzzer's would abort.
pub(crate) fn catching_panics<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    thread_local! {
        static CATCHING: Cell<bool> = const { Cell::new(false) };
        static MESSAGE: RefCell<String> = const { RefCell::new(String::new()) };
    }
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if CATCHING.get() { MESSAGE.set(info.to_string()) } else { previous(info) }
        }));
    });
    let outer = CATCHING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    CATCHING.set(outer);
    outcome.map_err(|_| format!("it {}", MESSAGE.take().replace(":\n", ": ")))
}
