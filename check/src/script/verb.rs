//! Describes the calls of a script. A `Verb` is one kind of call, and a `Table` lists those of one kind of
//! cache.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;
use std::sync::{Mutex, PoisonError};

use grimoire_common::worded;

/// The calls of one kind of cache, but for `new`.
pub type Table = &'static [Verb];

/// The most choices that one call records.
pub(crate) const MAX_VIAS: usize = 32;

/// One row of a table.
#[derive(Debug)]
pub struct Verb {
    pub word: &'static str,
    /// A key, if it takes one, comes first.
    pub parameters: &'static [Parameter],
    pub act: Act,
    pub gives: Gives,
    pub is_optional: bool,
    /// The names that `via` is to return during the call. Verbs that differ only in this field are equal.
    pub via: &'static [&'static str],
    /// The kind of cache that it is for, as messages name it.
    pub(crate) owner: &'static str,
    /// From 1, since every table shares `new`.
    pub(crate) row: u8,
}

/// It replaces the cache with an empty one.
pub static NEW: Verb = Verb {
    word: "new",
    parameters: &[Parameter::Capacity],
    act: Act::New,
    gives: Gives::Silence,
    is_optional: false,
    via: &[],
    owner: "any cache",
    row: 0,
};

worded!(Parameter {
    /// A key of letters.
    Name: "the name",
    /// A key that is a number.
    Key: "the key",
    /// A priority.
    Power: "the power",
    /// The uses that an entry has left.
    Charges: "the charges",
    Value: "the value",
    Capacity: "the capacity",
    Milliseconds: "the milliseconds",
    /// Which run of a callback is to panic, counted from 1.
    Nth: "the count",
});

/// The effect of a call. Script generators ask for an effect, and never for a verb by name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    New,
    Store,
    /// Looks up an entry, and counts as a use.
    Fetch,
    /// Finds an entry, and changes nothing.
    Peek,
    Remove,
    Pin,
    Unpin,
    /// Tells how many entries there are.
    Count,
    /// Takes out the entry that is next to go.
    Pop,
    /// Tells every key, and changes nothing.
    List,
    Resize,
    Clear,
    /// Goes on with a clone.
    Duplicate,
    /// Finishes work in the background.
    Settle,
    /// Reports what the eviction listener was told.
    Hear,
    /// Lets time pass.
    Wait,
    /// Expands to calls that test whether the cache can still be filled.
    Overfill,
    /// Expands to calls that test whether keys that are read often stay cached.
    SteadyUse,
    /// Makes a key, a value or a loader panic in the next call.
    Panic,
    /// Begins the calls of another thread.
    Thread,
    /// Runs the threads concurrently, and expands to calls that count what they left in the cache.
    Join,
}

worded!(
    /// The form of a call's answer, as JSON has it.
    Gives {
        Silence: "nothing",
        Done: "null",
        Flag: "true or false",
        Charges: "a number, or -1",
        Names: "an array of names",
        Value: "a number, or null",
        Len: "a number",
        Entry: "[KEY,VALUE], or null",
        Keys: "an array of numbers",
        Entries: "an array of [KEY,VALUE]",
        Loaded: "[VALUE,LOADS], where the value may be null",
    }
);

/// Writes `TABLE`, and an enum with a variant for each row. A model's step matches on that enum, so
/// a call that it forgets is a compile error.
macro_rules! calls {
    (
        $name:ident, for $owner:literal:
        $($verb:ident $word:literal ($($parameter:ident),*) $act:ident -> $gives:ident $($optional:ident)?;)*
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name { New, $($verb),* }

        pub static TABLE: $crate::script::Table = &[$($crate::script::Verb {
            word: $word,
            parameters: &[$($crate::script::Parameter::$parameter),*],
            act: $crate::script::Act::$act,
            gives: $crate::script::Gives::$gives,
            is_optional: !stringify!($($optional)?).is_empty(),
            via: &[],
            owner: $owner,
            row: $name::$verb as u8,
        }),*];

        impl $name {
            /// The call must be one of this table's.
            #[inline(always)]
            pub fn of(call: &Call) -> Self {
                match call.verb.row {
                    $(row if row == Self::$verb as u8 => Self::$verb,)*
                    _ => Self::New,
                }
            }

            /// The numbers that it takes come first, and the others are 0.
            pub fn call(self, key: impl Into<Key>, numbers: [u64; 2]) -> Call {
                let verb = (self as usize).checked_sub(1).map_or(&$crate::script::NEW, |at| &TABLE[at]);
                Call { verb, key: key.into(), numbers }
            }

            /// For a call that takes only a key.
            pub fn on(self, key: impl Into<Key>) -> Call {
                self.call(key, [0; 2])
            }

            /// For a call that takes nothing.
            pub fn bare(self) -> Call {
                self.on(Key::NONE)
            }
        }
    };
}
pub(crate) use calls;

impl Parameter {
    pub fn is_key(self) -> bool {
        matches!(self, Self::Name | Self::Key)
    }

    /// The least number that a script may give it.
    pub(crate) fn least(self) -> u64 {
        matches!(self, Self::Power | Self::Charges | Self::Nth).into()
    }
}

/// A name given to `via`, as a script writes it: one word, with no `#`.
pub(crate) fn as_word(name: &str) -> Cow<'_, str> {
    let breaks_a_line = |it: char| it.is_whitespace() || it == '#';
    match name {
        "" => "_".into(),
        _ if name.contains(breaks_a_line) => name.replace(breaks_a_line, "_").into(),
        _ => name.into(),
    }
}

impl Verb {
    /// The same verb with these `via` choices. Each such verb is allocated once and leaked, so that a `Call`
    /// stays small.
    pub(crate) fn through<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> &'static Self {
        type Rows = BTreeMap<(&'static str, Vec<String>), &'static Verb>;
        static ROWS: Mutex<Rows> = Mutex::new(BTreeMap::new());
        let words = Vec::from_iter(names.into_iter().map(|name| as_word(name).into_owned()));
        let mut rows = ROWS.lock().unwrap_or_else(PoisonError::into_inner);
        rows.entry((self.word, words)).or_insert_with_key(|(_, words)| {
            let via = Vec::from_iter(words.iter().map(|word| &*word.clone().leak())).leak();
            Box::leak(Box::new(Self { via, ..*self }))
        })
    }

    pub fn takes(&self, parameter: Parameter) -> bool {
        self.parameters.contains(&parameter)
    }

    /// Whether it is about one entry.
    #[inline]
    pub fn takes_a_key(&self) -> bool {
        self.parameters.first().is_some_and(|first| first.is_key())
    }

    /// The parameters after the key.
    pub(crate) fn numbers(&self) -> &'static [Parameter] {
        &self.parameters[usize::from(self.takes_a_key())..]
    }

    /// Whether it works on the whole cache, and so may take time in proportion to the number of entries.
    pub fn is_whole(&self) -> bool {
        use Act::*;
        matches!(self.act, New | List | Resize | Clear | Duplicate | Wait | Overfill | SteadyUse)
    }

    /// Whether the lab makes many other calls in its place.
    pub fn stands_for_many(&self) -> bool {
        matches!(self.act, Act::Overfill | Act::SteadyUse | Act::Join)
    }

    /// Whether a script still works on a cache that lacks this call. A cache without `settle` has nothing to
    /// settle, and for a cache without a test clock the lab sleeps instead.
    pub(crate) fn has_a_stand_in(&self) -> bool {
        matches!(self.act, Act::Settle | Act::Wait)
    }

    pub fn is_about_threads(&self) -> bool {
        matches!(self.act, Act::Thread | Act::Join)
    }

    /// Whether it may come before `join`.
    pub(crate) fn suits_threads(&self) -> bool {
        use Act::*;
        !matches!(self.act, New | Duplicate | Hear | Wait | Overfill | SteadyUse | Panic)
    }

    pub fn is_in(&self, table: Table) -> bool {
        self.act == Act::New || self.owner == table[0].owner
    }
}

impl PartialEq for Verb {
    fn eq(&self, other: &Self) -> bool {
        (self.row, self.owner) == (other.row, other.owner)
    }
}

impl fmt::Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.word)?;
        self.via.iter().try_for_each(|name| write!(f, " via {name}"))
    }
}

/// The rows of a table that one cache offers.
#[derive(Clone, Debug, PartialEq)]
pub struct Verbs(pub Vec<&'static Verb>);

impl Verbs {
    /// All that a cache answers.
    pub fn all(table: Table) -> Self {
        Self(table.iter().filter(|verb| verb.gives != Gives::Silence).collect())
    }

    /// The first that does this.
    pub fn doing(&self, act: Act) -> Option<&'static Verb> {
        self.iter().copied().find(|verb| verb.act == act)
    }

    pub fn store(&self) -> &'static Verb {
        self.doing(Act::Store).expect("every cache stores")
    }

    pub fn fetch(&self) -> &'static Verb {
        self.doing(Act::Fetch).expect("every cache fetches")
    }
}

impl Deref for Verbs {
    type Target = [&'static Verb];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
