//! Implements the function `via`, which an adapter calls to choose among its cache's equivalent methods.
//! The choice is random, or the one that the script names.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::mode::ViaDice;
use super::panics::echo;
use crate::script::{Call, MAX_VIAS, as_word};

/// Begins the line by which a forked process reports a choice to its parent.
const MARK: &str = "\u{1}via ";

/// Lets the check choose among equivalent methods of your cache. Call it in your adapter, with their names.
///
/// A finding records the choice, as in `get 1 via get_mut`. One adapter call may use `via` up to 32 times;
/// after that, `via` returns the first name. It also returns the first name in `invariants` and outside a
/// check, so a benchmark times that method. Large caches mostly get the first name too, so list the usual,
/// cheap method first.
///
/// ```
/// use grimoire_check::via;
///
/// fn get(cache: &mut grimoire_cache::Cache<u64, u64>, key: u64) -> Option<u64> {
///     match via(&["get", "get_mut"]) {
///         "get" => cache.get(&key).copied(),
///         _ => cache.get_mut(&key).copied(),
///     }
/// }
/// ```
///
/// # Panics
/// If `calls` is empty.
#[inline]
#[track_caller]
pub fn via(calls: &[&'static str]) -> &'static str {
    assert!(!calls.is_empty(), "`via` needs at least one method name");
    if IS_IN_A_CALL.get() { choose(calls) } else { calls[0] }
}

thread_local! {
    static IS_IN_A_CALL: Cell<bool> = const { Cell::new(false) };
    static CHOOSER: RefCell<Option<Chooser>> = const { RefCell::new(None) };
}

fn choose(calls: &[&'static str]) -> &'static str {
    CHOOSER.with_borrow_mut(|chooser| chooser.as_mut().map_or(calls[0], |it| it.choose(calls)))
}

/// The choices made in one run of a script, on all its threads.
pub(crate) struct Choices {
    dice: Option<ViaDice>,
    rolled: Mutex<Vec<Choice>>,
}

struct Choice {
    /// The place of its call in the script.
    at: usize,
    name: Cow<'static, str>,
    is_first: bool,
}

/// What one thread knows of the call that it is making.
struct Chooser {
    choices: Arc<Choices>,
    at: usize,
    /// The call is one of many that a line of the script expands to. They all make the same choice.
    is_part: bool,
    /// The names in the script that are yet to be asked for.
    scripted: Vec<&'static str>,
    given: Vec<&'static str>,
    /// While a second cache repeats the call, how often that cache has asked.
    repeated: Option<usize>,
}

impl Choices {
    pub(crate) fn new(dice: Option<ViaDice>) -> Arc<Self> {
        Arc::new(Self { dice, rolled: Mutex::default() })
    }

    fn rolled(&self) -> MutexGuard<'_, Vec<Choice>> {
        self.rolled.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// From now on, `via` on this thread belongs to this run.
    pub(crate) fn choose_here(self: &Arc<Self>) {
        let (choices, (scripted, given)) = (Arc::clone(self), Default::default());
        let chooser = Chooser { choices, at: 0, is_part: false, scripted, given, repeated: None };
        CHOOSER.set(Some(chooser));
    }

    /// Reads a line from the forked process that ran the script, and returns whether it reported a choice.
    #[cfg_attr(any(not(unix), miri), allow(dead_code))]
    pub(crate) fn take_line(&self, line: &str) -> bool {
        let choice = line.strip_prefix(MARK).and_then(|rest| {
            let [at, is_first, name] = Vec::from_iter(rest.split(' '))[..] else { return None };
            let name = name.to_owned().into();
            Some(Choice { at: at.parse().ok()?, is_first: is_first.parse().ok()?, name })
        });
        choice.map(|choice| self.rolled().push(choice)).is_some()
    }

    /// Writes the random choices into the script, so that it makes the same choices when it runs again.
    pub(crate) fn write_into(&self, calls: &mut [Call]) {
        let mut rolled = self.rolled();
        rolled.sort_by_key(|choice| choice.at);
        for of_a_call in rolled.chunk_by(|a, b| a.at == b.at) {
            let last = of_a_call.iter().rposition(|choice| !choice.is_first);
            if let Some((call, last)) = calls.get_mut(of_a_call[0].at).zip(last) {
                call.verb = call.verb.through(of_a_call[..=last].iter().map(|it| &*it.name));
            }
        }
    }
}

/// Lets `via` choose for the script's call at index `at`, until `end_call`.
pub(crate) fn begin_call(at: usize, scripted: &Call, is_part: bool) {
    CHOOSER.with_borrow_mut(|chooser| {
        let Some(chooser) = chooser else { return };
        (chooser.at, chooser.is_part, chooser.repeated) = (at, is_part, None);
        chooser.given.clear();
        if !scripted.verb.via.is_empty() || !chooser.scripted.is_empty() {
            scripted.verb.via.clone_into(&mut chooser.scripted);
        }
        IS_IN_A_CALL.set(true);
    });
}

/// Makes `via` give a second cache the same choices that the first cache just got.
pub(crate) fn repeat_call() {
    CHOOSER.with_borrow_mut(|chooser| chooser.iter_mut().for_each(|it| it.repeated = Some(0)));
}

/// Tells whether the adapter offered every choice that the script named.
pub(crate) fn end_call() -> bool {
    !IS_IN_A_CALL.replace(false)
        || CHOOSER
            .with_borrow(|it| it.as_ref().is_none_or(|it| it.is_part || it.scripted.is_empty()))
}

impl Chooser {
    fn choose(&mut self, calls: &[&'static str]) -> &'static str {
        if let Some(asked) = &mut self.repeated {
            *asked += 1;
            let given = self.given.get(*asked - 1).copied();
            return given.filter(|it| calls.contains(it)).unwrap_or(calls[0]);
        } else if self.given.len() == MAX_VIAS {
            return calls[0];
        }
        let name = match self.choices.dice {
            Some(dice) => self.roll(dice, calls),
            None => self.follow_the_script(calls).unwrap_or(calls[0]),
        };
        self.given.push(name);
        name
    }

    fn follow_the_script(&mut self, calls: &[&'static str]) -> Option<&'static str> {
        let find = |word: &str| {
            let alike = calls.iter().filter(|name| as_word(name).eq_ignore_ascii_case(word));
            alike.min_by_key(|name| as_word(name) != word)
        };
        let (at, name) =
            self.scripted.iter().enumerate().find_map(|(at, it)| Some((at, find(it)?)))?;
        if !self.is_part {
            self.scripted.remove(at);
        }
        Some(name)
    }

    /// Each script gives each list of methods its own bias, just as it has its own mix of calls.
    fn roll(&self, ViaDice { seed, rarity }: ViaDice, calls: &[&'static str]) -> &'static str {
        let habit = mix(seed.into(), calls.len() << 8 | calls[0].len());
        let roll = mix(mix(habit, self.at), self.given.len());
        let number = match habit % 4 {
            _ if self.is_part => u64::from(if rarity == 1 { seed } else { 0 }),
            _ if !(roll >> 40).is_multiple_of(rarity.into()) => 0,
            0 if !(roll >> 32).is_multiple_of(8) => 0,
            1 if self.given.is_empty() => habit >> 8,
            _ => roll,
        };
        let (at, name) = (self.at, calls[(number % calls.len() as u64) as usize]);
        let (is_first, mut rolled) = (name == calls[0], self.choices.rolled());
        let mut known = rolled.iter().rev().take_while(|it| it.at == at);
        if !self.is_part || !(is_first || known.any(|it| it.name == name)) {
            echo(format_args!("{MARK}{at} {is_first} {}", as_word(name)));
            rolled.push(Choice { at, name: name.into(), is_first });
        }
        name
    }
}

/// A choice depends on its place in the script, and not on how the threads were scheduled.
fn mix(state: u64, number: usize) -> u64 {
    let product = u128::from(state ^ number as u64 ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}
