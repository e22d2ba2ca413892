//! Spell names. A short one is compared, hashed and validated as two machine words.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::num::NonZeroU64;
use core::str::FromStr;

use crate::Refusal;

/// The longest name that is packed.
const SHORT: usize = 15;

/// A valid spell name: one or more of `a` to `z`. Up to 15 letters need no allocation.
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
    /// The second box keeps a name at 16 bytes.
    Long(Box<Box<str>>),
}

impl Name {
    /// The name, if `text` is a valid one.
    #[inline]
    pub fn new(text: &str) -> Option<Self> {
        let key = Key::new(text);
        key.is_valid().then(|| key.to_name())
    }

    /// Lends the letters to `read`, without allocating.
    #[inline]
    pub fn with_str<T>(&self, read: impl FnOnce(&str) -> T) -> T {
        match &self.0 {
            Repr::Short(packed) => {
                let mut buffer = [0; SHORT];
                read(core::str::from_utf8(packed.unpack(&mut buffer)).expect("a name is ASCII"))
            }
            Repr::Long(text) => read(text),
        }
    }

    pub(crate) fn sorted<'a>(names: impl Iterator<Item = &'a Self>) -> Vec<String> {
        let mut names: Vec<String> = names.map(|name| name.with_str(|text| text.into())).collect();
        names.sort_unstable();
        names
    }
}

/// Any text, valid or not, made ready to be looked up. It hashes as the name that it matches.
#[derive(Clone, Copy)]
pub(crate) enum Key<'a> {
    Short(Packed),
    Long(&'a str),
}

impl<'a> Key<'a> {
    #[inline(always)]
    pub(crate) fn new(text: &'a str) -> Self {
        Packed::new(text.as_bytes()).map_or(Self::Long(text), Self::Short)
    }

    #[inline(always)]
    pub(crate) fn matches(self, name: &Name) -> bool {
        match self {
            Self::Short(packed) => matches!(name.0, Repr::Short(other) if other == packed),
            Self::Long(text) => matches!(&name.0, Repr::Long(other) if ***other == *text),
        }
    }

    #[inline(always)]
    pub(crate) fn is_valid(self) -> bool {
        match self {
            Self::Short(packed) => packed.is_all_letters(),
            // With no early exit, the compiler tests many letters at once.
            Self::Long(text) => {
                text.bytes().fold(true, |all, byte| all & byte.is_ascii_lowercase())
            }
        }
    }

    /// The key must be valid.
    #[inline(always)]
    pub(crate) fn to_name(self) -> Name {
        debug_assert!(self.is_valid());
        Name(match self {
            Self::Short(packed) => Repr::Short(packed),
            Self::Long(text) => Repr::Long(Box::new(text.into())),
        })
    }
}

/// Evaluates a body with the [`Key`] of a text. The body is compiled once for each kind of key,
/// which keeps the code for long names out of the registers of short ones.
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

#[inline(always)]
pub(crate) fn dispatch<'a, T>(text: &'a str, body: impl FnOnce(Key<'a>) -> T) -> T {
    #[cold]
    #[inline(never)]
    fn long<'a, T>(text: &'a str, body: impl FnOnce(Key<'a>) -> T) -> T {
        body(Key::Long(text))
    }
    match Packed::new(text.as_bytes()) {
        Some(packed) => body(Key::Short(packed)),
        None => long(text, body),
    }
}

/// Up to 15 bytes, as four overlapping runs of four. Equal texts, and only they, pack equally.
///
/// The overlap means that no branch depends on a length from 4 to 15: such a branch is
/// mispredicted often enough to cost more than the rest of a lookup. It also makes the first
/// byte of one run redundant, and that byte holds the length, as a letter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Packed {
    ends: u64,
    middle: NonZeroU64,
}

/// Added to a length from 1 to 15, it gives a letter.
const BEFORE_A: NonZeroU64 = NonZeroU64::new(b'a' as u64 - 1).unwrap();

impl Packed {
    #[inline(always)]
    fn new(text: &[u8]) -> Option<Self> {
        let len = text.len();
        let first = |text: &[u8]| text.first_chunk().map_or(0, |&run| u32::from_le_bytes(run));
        let last = |text: &[u8]| text.last_chunk().map_or(0, |&run| u32::from_le_bytes(run));
        let runs = if (4..=SHORT).contains(&len) {
            let (front, back) = (&text[..len.min(8)], &text[len.saturating_sub(8)..]);
            [first(text), last(text), first(back), last(front)]
        } else if len < 4 {
            core::hint::cold_path();
            let byte = |at: usize| text.get(at).copied().unwrap_or(b'a');
            [u32::from_le_bytes([byte(0), byte(1), byte(2), b'a']); 4]
        } else {
            return None;
        };
        let word = |low: u32, high: u32| u64::from(low) + (u64::from(high) << 32);
        let middle = BEFORE_A | (len as u64 + word(runs[2] & !0xff, runs[3]));
        Some(Self { ends: word(runs[0], runs[1]), middle })
    }

    #[inline]
    fn unpack(self, buffer: &mut [u8; SHORT]) -> &[u8] {
        let (ends, middle) = (self.ends.to_le_bytes(), self.middle.get().to_le_bytes());
        let len = usize::from(middle[0] % 16);
        if let Some(last) = len.checked_sub(4) {
            // The run with the length goes first, so that another overwrites that byte.
            buffer[len.saturating_sub(8)..][..4].copy_from_slice(&middle[..4]);
            buffer[last.min(4)..][..4].copy_from_slice(&middle[4..]);
            buffer[last..][..4].copy_from_slice(&ends[4..]);
        }
        buffer[..4].copy_from_slice(&ends[..4]);
        &buffer[..len]
    }

    #[inline(always)]
    fn is_all_letters(self) -> bool {
        const EACH: u64 = u64::MAX / 0xff;
        // One of the two results has its top bit set in the lowest byte that is not a letter.
        let outside = |word: u64| {
            word.wrapping_sub(EACH * b'a' as u64) | word.wrapping_add(EACH * (0x7f - b'z' as u64))
        };
        (outside(self.ends) | outside(self.middle.get())) & (EACH * 0x80) == 0
    }
}

impl Hash for Key<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match *self {
            Self::Short(Packed { ends, middle }) => {
                state.write_u128(u128::from(ends) + (u128::from(middle.get()) << 64));
            }
            Self::Long(text) => hash_long(text, state),
        }
    }
}

/// Out of line, so that hashing a short name is small enough to inline.
#[inline(never)]
fn hash_long(text: &str, state: &mut impl Hasher) {
    text.hash(state);
}

impl Hash for Name {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Repr::Short(packed) => Key::Short(*packed).hash(state),
            Repr::Long(text) => Key::Long(text).hash(state),
        }
    }
}

/// Alphabetically.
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

impl FromStr for Name {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        Self::new(text).ok_or(Refusal::BadName)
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

// Every implementation shares this type, so comparing them cannot find its faults. These tests
// hold it against `str`.
#[cfg(test)]
mod tests {
    use alloc::format;
    use alloc::string::ToString;
    use core::hash::BuildHasher;

    use super::*;

    /// Every length up to 20, in two spellings, with each of `letters` at each position.
    fn texts(letters: &[char]) -> Vec<String> {
        let mut texts = Vec::from([String::new()]);
        for plain in ["bcdefghijklmnopqrstu", "aaaaaaaaaaaaaaaaaaaa"] {
            for len in 1..=plain.len() {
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
        assert_eq!("A".parse::<Name>(), Err(Refusal::BadName));
    }

    #[test]
    fn a_name_is_two_words_and_prints_as_text() {
        assert_eq!(size_of::<Name>(), 16);
        assert!(matches!(Key::new("fifteenlettersx"), Key::Short(_)));
        let name = Name::new("gale").unwrap();
        assert_eq!(format!("{name:>5} {name:?}"), " gale \"gale\"");
    }
}
