//! The trait, and the words it answers in.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use crate::name::{Key, Name};

/// A bounded set of spells that forgets the weakest, least recently used one to make room.
///
/// Only two things *use* a spell: a prepare that succeeds, and a cast that leaves it charges.
/// The *candidate* is the unbound spell of lowest power and, among those, the one used longest
/// ago. Bad arguments change nothing and never panic.
///
/// The [crate's front page](crate#costs) gives each method's cost in each implementation.
pub trait Grimoire {
    /// An empty grimoire for at most `capacity` spells, which may be 0. O(1): nothing is
    /// allocated ahead.
    fn new(capacity: usize) -> Self
    where
        Self: Sized;

    /// Stores a spell, and tells what that did.
    ///
    /// If the name is held, its power and charges are replaced and its binding stays. Otherwise
    /// a full grimoire forgets the candidate.
    ///
    /// # Errors
    /// The first [`Refusal`] that applies. Nothing has changed.
    ///
    /// ```
    /// use grimoire_cache::{Grimoire, Prepared, Recommended, Refusal};
    ///
    /// let mut book = Recommended::new(1);
    /// assert_eq!(book.try_prepare("ward", 3, 2), Ok(Prepared::Stored));
    /// assert_eq!(book.try_prepare("spark", 2, 1), Err(Refusal::TooWeak));
    /// let Ok(Prepared::Evicted(name, spell)) = book.try_prepare("blaze", 3, 1) else { panic!() };
    /// assert!(name == "ward" && spell.charges == 2);
    /// ```
    fn try_prepare(&mut self, name: &str, power: u64, charges: u64) -> Result<Prepared, Refusal>;

    /// [`try_prepare`](Self::try_prepare), telling only whether the spell is now held as given.
    #[inline]
    fn prepare(&mut self, name: &str, power: u64, charges: u64) -> bool {
        self.try_prepare(name, power, charges).is_ok()
    }

    /// Spends a charge and returns those left, or `None` if the spell is not held. The last
    /// charge forgets the spell, bound or not.
    ///
    /// ```
    /// use grimoire_cache::{Grimoire, Recommended};
    ///
    /// let mut book = Recommended::new(1);
    /// book.prepare("ward", 2, 2);
    /// assert_eq!(book.cast("ward"), Some(1));
    /// assert_eq!(book.cast("ward"), Some(0));
    /// assert_eq!(book.cast("ward"), None);
    /// ```
    fn cast(&mut self, name: &str) -> Option<u64>;

    /// Keeps a spell from being the candidate, and tells whether it is held. Not a use.
    ///
    /// ```
    /// use grimoire_cache::{Grimoire, Recommended};
    ///
    /// let mut book = Recommended::new(1);
    /// book.prepare("ward", 1, 1);
    /// book.bind("ward");
    /// assert!(!book.prepare("blaze", 9, 1));
    /// book.unbind("ward");
    /// assert!(book.prepare("blaze", 9, 1));
    /// ```
    fn bind(&mut self, name: &str) -> bool;

    /// Returns a spell to its old place in the order, and tells whether it is held. Not a use.
    fn unbind(&mut self, name: &str) -> bool;

    /// Every name, alphabetically. O(n log n), plus a walk over the storage. Not a use.
    fn held(&self) -> Vec<String>;

    /// A look at one spell. Not a use.
    fn peek(&self, name: &str) -> Option<Spell>;

    /// How many spells are held. O(1).
    fn len(&self) -> usize;

    /// Whether no spell is held. O(1).
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The most spells that can be held. O(1).
    fn capacity(&self) -> usize;

    /// Checks the private structure, for tests and fuzzers. O(n log n).
    ///
    /// # Errors
    /// The invariant that does not hold, which is always a bug in the implementation.
    fn check_invariants(&self) -> Result<(), &'static str> {
        Ok(())
    }
}

/// What a grimoire knows of one spell, apart from its name and its last use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Spell {
    /// 1 or more. Weaker spells are forgotten first.
    pub power: u64,
    /// The casts left, 1 or more.
    pub charges: u64,
    /// Whether the spell is kept from being the candidate.
    pub bound: bool,
}

impl Spell {
    /// An unbound spell.
    pub const fn new(power: u64, charges: u64) -> Self {
        Self { power, charges, bound: false }
    }
}

/// What a successful prepare did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prepared {
    /// There was room.
    Stored,
    /// The name was held, and has a new power and new charges.
    Replaced,
    /// This spell was forgotten to make room.
    Evicted(Name, Spell),
}

/// Why a prepare changed nothing, in the order in which the reasons are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Refusal {
    /// The name is not one or more of `a` to `z`.
    BadName,
    /// The power is 0.
    ZeroPower,
    /// The charges are 0.
    ZeroCharges,
    /// The grimoire is full and no spell is unbound, as is always so at capacity 0.
    AllBound,
    /// The grimoire is full and the candidate is stronger than the new spell.
    TooWeak,
}

impl Refusal {
    /// Checks the arguments of a prepare, for implementations outside this crate.
    ///
    /// # Errors
    /// [`BadName`](Self::BadName), [`ZeroPower`](Self::ZeroPower) or
    /// [`ZeroCharges`](Self::ZeroCharges).
    #[inline]
    pub fn check_arguments(name: &str, power: u64, charges: u64) -> Result<(), Self> {
        check_arguments(Key::new(name), power, charges)
    }
}

#[inline(always)]
pub(crate) fn check_arguments(key: Key<'_>, power: u64, charges: u64) -> Result<(), Refusal> {
    if !key.is_valid() {
        Err(Refusal::BadName)
    } else if power == 0 {
        Err(Refusal::ZeroPower)
    } else if charges == 0 {
        Err(Refusal::ZeroCharges)
    } else {
        Ok(())
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BadName => "a name is one or more of the letters a to z",
            Self::ZeroPower => "power must be 1 or more",
            Self::ZeroCharges => "charges must be 1 or more",
            Self::AllBound => "the grimoire is full and no spell is unbound",
            Self::TooWeak => "the grimoire is full and every unbound spell is stronger",
        })
    }
}

impl core::error::Error for Refusal {}

impl core::str::FromStr for Name {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        Self::new(text).ok_or(Refusal::BadName)
    }
}
