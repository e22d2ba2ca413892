//! The `Grimoire` trait, and the types that its methods return.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use crate::name::{Key, Name};

/// A bounded cache of spells. When it is full, it evicts the spell of lowest power, and the least
/// recently used among equals.
///
/// Only two calls count as a *use* of a spell: a `prepare` that succeeds, and a `cast` that does not
/// spend the last charge. The *candidate* is the spell that would be evicted next, which is the least
/// recently used of the unbound spells of lowest power. A call with invalid arguments changes nothing
/// and never panics.
///
/// The [crate's front page](crate#costs) gives the time complexity of each method in each implementation.
pub trait Grimoire {
    /// Creates an empty grimoire for at most `capacity` spells. The capacity may be 0. Nothing is
    /// allocated in advance.
    fn new(capacity: usize) -> Self
    where
        Self: Sized;

    /// Inserts or updates a spell, and reports which spell was evicted, if any.
    ///
    /// If a spell of this name is already stored, it gets the new power and charges, and stays bound or
    /// unbound. Otherwise, a full grimoire evicts its eviction candidate.
    ///
    /// # Errors
    /// Returns the first [`Refusal`] that applies, and leaves the grimoire unchanged.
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

    /// Works like [`try_prepare`](Self::try_prepare), but only returns whether the call succeeded.
    #[inline]
    fn prepare(&mut self, name: &str, power: u64, charges: u64) -> bool {
        self.try_prepare(name, power, charges).is_ok()
    }

    /// Spends one of a spell's charges and returns how many are left, or `None` if the spell is not
    /// stored. Spending the last charge removes the spell, even if it is bound.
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

    /// Protects a spell from eviction, and returns whether the spell is stored. This does not count as
    /// a use of the spell.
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

    /// Lets a bound spell be evicted again, and returns whether the spell is stored. This does not
    /// count as a use, so the spell keeps the time of its last use.
    fn unbind(&mut self, name: &str) -> bool;

    /// Returns the names of all spells in alphabetical order. This does not count as a use of any
    /// spell. It takes O(n log n) time, plus one pass over the allocated storage.
    fn held(&self) -> Vec<String>;

    /// Returns a spell's power, charges and binding. This does not count as a use of the spell.
    fn peek(&self, name: &str) -> Option<Spell>;

    /// Returns the number of stored spells. O(1).
    fn len(&self) -> usize;

    /// Returns whether the grimoire has no spells. O(1).
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Returns the maximum number of spells. O(1).
    fn capacity(&self) -> usize;

    /// Checks that the internal data structures are consistent, for tests and fuzzers. O(n log n).
    ///
    /// # Errors
    /// Returns the invariant that is broken. An error always means a bug in the implementation.
    fn check_invariants(&self) -> Result<(), &'static str> {
        Ok(())
    }
}

/// The power, charges and binding of one spell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Spell {
    /// The spell's priority, which is at least 1. Spells of lower power are evicted first.
    pub power: u64,
    /// How many more times the spell can be cast, which is at least 1.
    pub charges: u64,
    /// Whether the spell is protected from eviction.
    pub bound: bool,
}

impl Spell {
    /// Creates an unbound spell.
    pub const fn new(power: u64, charges: u64) -> Self {
        Self { power, charges, bound: false }
    }
}

/// What a successful [`Grimoire::try_prepare`] did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prepared {
    /// The spell was inserted without an eviction.
    Stored,
    /// A spell of this name was already stored, and its power and charges were replaced.
    Replaced,
    /// The new spell was inserted, and this spell was evicted for it.
    Evicted(Name, Spell),
}

/// Why [`Grimoire::try_prepare`] refused a spell. The reasons are checked in the order listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Refusal {
    /// The name is empty, or has a character other than `a` to `z`.
    BadName,
    /// The power is 0.
    ZeroPower,
    /// The number of charges is 0.
    ZeroCharges,
    /// The grimoire is full and all its spells are bound. At capacity 0, every valid spell is refused
    /// for this reason.
    AllBound,
    /// The grimoire is full, and every unbound spell has a higher power than the new spell.
    TooWeak,
}

impl Refusal {
    /// Validates the arguments of a `prepare` call. Use it to implement [`Grimoire`] outside this crate.
    ///
    /// # Errors
    /// Returns [`BadName`](Self::BadName), [`ZeroPower`](Self::ZeroPower) or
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
            Self::BadName => "a name must consist of one or more of the letters a to z",
            Self::ZeroPower => "power must be 1 or more",
            Self::ZeroCharges => "charges must be 1 or more",
            Self::AllBound => "the grimoire is full and has no unbound spell to evict",
            Self::TooWeak => "the grimoire is full and every unbound spell has a higher power",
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
