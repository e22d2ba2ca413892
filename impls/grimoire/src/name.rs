//! Spell names. A name of up to 15 letters is compared, hashed and validated as two machine words, and
//! a name of up to 48 letters as six words.

mod packed;

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};

use self::packed::{Packed, SHORT, WIDE, Wide, unlikely};

/// A valid spell name, which consists of one or more of the letters `a` to `z`. A name of up to 15
/// letters needs no allocation, and a name of 16 to 48 letters needs one allocation of 56 bytes.
///
/// ```
/// use grimoire_cache::Name;
///
/// assert_eq!(Name::new("frost").unwrap().to_string(), "frost");
/// assert_eq!(Name::new("Frost"), None);
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Name(Repr);

#[derive(Clone, PartialEq, Eq)]
enum Repr {
    Short(Packed),
    /// Both long forms are behind one thin pointer, so that a `Name` takes only 16 bytes.
    Long(Box<Long>),
}

#[derive(Clone, PartialEq, Eq)]
enum Long {
    Wide(Wide),
    Text(Box<str>),
}

impl Name {
    /// Returns `text` as a name, or `None` if it is not a valid name.
    #[inline]
    pub fn new(text: &str) -> Option<Self> {
        let key = Key::new(text);
        key.is_valid().then(|| key.to_name())
    }

    /// Calls `read` with the name as a string slice, without allocating.
    #[inline]
    pub fn with_str<T>(&self, read: impl FnOnce(&str) -> T) -> T {
        match &self.0 {
            Repr::Short(packed) => {
                let mut buffer = [0; SHORT];
                read(core::str::from_utf8(packed.unpack(&mut buffer)).expect("a name is ASCII"))
            }
            Repr::Long(long) => match &**long {
                Long::Wide(wide) => {
                    let mut buffer = [0; WIDE];
                    read(core::str::from_utf8(wide.unpack(&mut buffer)).expect("a name is ASCII"))
                }
                Long::Text(text) => read(text),
            },
        }
    }

    pub(crate) fn sorted<'a>(names: impl Iterator<Item = &'a Self>) -> Vec<String> {
        let mut names: Vec<String> = names.map(|name| name.with_str(|text| text.into())).collect();
        names.sort_unstable();
        names
    }
}

/// Evaluates `$body` with the [`Key`] of a string. The body is compiled once for each kind of key, so
/// the code for long names takes no registers from the code for short names.
macro_rules! with_key {
    ($text:expr, |$key:ident| $body:expr) => {
        $crate::name::dispatch(
            $text,
            #[inline(always)]
            move |$key| $body,
        )
    };
}
pub(crate) use with_key;

/// Any string, valid or not, in the form that lookups use. A key has the same hash as the `Name` that
/// it matches.
#[derive(Clone, Copy)]
pub(crate) enum Key<'a> {
    Short(Packed),
    Wide(Wide),
    Text(&'a str),
}

impl<'a> Key<'a> {
    #[inline(always)]
    pub(crate) fn new(text: &'a str) -> Self {
        with_key!(text, |key| key)
    }

    #[inline(always)]
    pub(crate) fn matches(self, name: &Name) -> bool {
        match (self, &name.0) {
            (Self::Short(packed), Repr::Short(other)) => packed == *other,
            (Self::Wide(wide), Repr::Long(long)) => {
                matches!(&**long, Long::Wide(other) if wide == *other)
            }
            (Self::Text(text), Repr::Long(long)) => {
                matches!(&**long, Long::Text(other) if *text == **other)
            }
            _ => false,
        }
    }

    #[inline(always)]
    pub(crate) fn is_valid(self) -> bool {
        match self {
            Self::Short(packed) => packed.is_all_letters(),
            Self::Wide(wide) => wide.is_all_letters(),
            // With no early exit, the compiler tests many letters at once.
            Self::Text(text) => {
                text.bytes().fold(true, |all, byte| all & byte.is_ascii_lowercase())
            }
        }
    }

    /// Has the effect of `*name = self.to_name()`, but reuses the name's allocation where it can.
    #[inline(always)]
    pub(crate) fn write_over(self, name: &mut Name) {
        match (self, &mut name.0) {
            (Self::Wide(wide), Repr::Long(long)) => **long = Long::Wide(wide),
            _ => *name = self.to_name(),
        }
    }

    /// The key must be valid.
    #[inline(always)]
    pub(crate) fn to_name(self) -> Name {
        debug_assert!(self.is_valid());
        Name(match self {
            Self::Short(packed) => Repr::Short(packed),
            Self::Wide(wide) => Repr::Long(Box::new(Long::Wide(wide))),
            Self::Text(text) => Repr::Long(Box::new(Long::Text(text.into()))),
        })
    }
}

#[inline(always)]
pub(crate) fn dispatch<'a, T>(text: &'a str, body: impl FnOnce(Key<'a>) -> T) -> T {
    #[inline(never)]
    fn long<'a, T>(text: &'a str, body: impl FnOnce(Key<'a>) -> T) -> T {
        match Wide::new(text.as_bytes()) {
            Some(wide) => body(Key::Wide(wide)),
            None => longest(text, body),
        }
    }
    #[cold]
    #[inline(never)]
    fn longest<'a, T>(text: &'a str, body: impl FnOnce(Key<'a>) -> T) -> T {
        body(Key::Text(text))
    }
    match Packed::new(text.as_bytes()) {
        Some(packed) => body(Key::Short(packed)),
        None => {
            unlikely();
            long(text, body)
        }
    }
}

impl Hash for Key<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match *self {
            Self::Short(packed) => packed.hash(state),
            Self::Wide(wide) => wide.hash(state),
            Self::Text(text) => text.hash(state),
        }
    }
}

/// This is never inlined, so that the code that hashes a short name stays small enough to inline.
#[inline(never)]
fn hash_long(long: &Long, state: &mut impl Hasher) {
    match long {
        Long::Wide(wide) => wide.hash(state),
        Long::Text(text) => text.hash(state),
    }
}

impl Hash for Name {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Repr::Short(packed) => packed.hash(state),
            Repr::Long(long) => hash_long(long, state),
        }
    }
}

/// Names are ordered alphabetically.
impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        self.with_str(|text| other.with_str(|other| text.cmp(other)))
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq<str> for Name {
    fn eq(&self, other: &str) -> bool {
        Key::new(other).matches(self)
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        self == *other
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with_str(|text| fmt::Debug::fmt(text, f))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with_str(|text| f.pad(text))
    }
}

// Every Grimoire uses `Name`, so comparing the Grimoires with each other cannot find a bug in it. These
// tests compare it with `str`.
#[cfg(test)]
mod tests {
    use alloc::format;
    use alloc::string::ToString;
    use core::hash::BuildHasher;

    use super::*;

    /// Returns test strings with lengths on both sides of each change of representation, and with each
    /// of `letters` at each position.
    fn texts(letters: &[char]) -> Vec<String> {
        let mut texts = Vec::from([String::new()]);
        for plain in ["bcdefghijklmnopqrstuvwxyz".repeat(2), "a".repeat(50)] {
            for len in (1..=18).chain([31, 32, 33, 47, 48, 49]) {
                for at in 0..len {
                    let with = |letter| format!("{}{letter}{}", &plain[..at], &plain[at + 1..len]);
                    texts.extend(letters.iter().map(with));
                }
            }
        }
        texts
    }

    #[test]
    fn only_lowercase_letters_make_a_name() {
        let letters: Vec<char> = ('\0'..='\u{17f}').chain(['\u{ffff}', '\u{10ffff}']).collect();
        for text in texts(&letters) {
            let valid = !text.is_empty() && text.chars().all(|c| c.is_ascii_lowercase());
            assert_eq!(Name::new(&text).map(|name| name.to_string()), valid.then_some(text));
        }
    }

    #[test]
    fn matching_and_hashing_agree_with_the_text() {
        let hasher = foldhash::fast::FixedState::default();
        let texts = texts(&['a', 'z', '\0']);
        for (name, spelling) in texts.iter().filter_map(|text| Some((Name::new(text)?, text))) {
            for text in &texts {
                let same = spelling == text;
                assert_eq!(name == text.as_str(), same, "{name} {text:?}");
                assert_eq!(hasher.hash_one(Key::new(text)) == hasher.hash_one(&name), same);
            }
        }
    }

    #[test]
    fn names_parse_and_sort_as_their_text() {
        let texts = ["a", "aaaaaaaaaaaaaaaaz", "ab", "b", "baaaa"];
        assert!(texts.map(|text| text.parse::<Name>().unwrap()).is_sorted_by(|a, b| a < b));
        assert_eq!("A".parse::<Name>(), Err(crate::Refusal::BadName));
    }

    #[test]
    fn a_name_is_two_words_and_prints_as_text() {
        assert_eq!(size_of::<Name>(), 16);
        assert!(matches!(Key::new("fifteenlettersx"), Key::Short(_)));
        let name = Name::new("gale").unwrap();
        assert_eq!(format!("{name:>5} {name:?}"), " gale \"gale\"");
    }
}
