//! Spell names. A short one is compared, hashed and validated as two machine words.

use alloc::{boxed::Box, vec::Vec};
use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::num::NonZeroU8;
use core::ops::Deref;

const INLINE: usize = 15;

/// A valid spell name: one or more of `a` to `z`. Up to 15 letters need no allocation.
///
/// ```
/// use grimoire_cache::Name;
///
/// assert_eq!(Name::new("frost").unwrap(), "frost");
/// assert_eq!(Name::new("Frost"), None);
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Name(Repr);

#[derive(Clone, PartialEq, Eq)]
enum Repr {
    /// Zero after `len` letters.
    Short { bytes: [u8; INLINE], len: NonZeroU8 },
    /// More than `INLINE` letters. The second box keeps a name at 16 bytes.
    Long(Box<Box<str>>),
}

impl Name {
    /// The name, if `text` is a valid one.
    #[inline]
    pub fn new(text: &str) -> Option<Self> {
        let key = Key::new(text);
        key.is_valid().then(|| key.to_name())
    }

    /// The letters.
    #[inline]
    pub fn as_str(&self) -> &str {
        core::str::from_utf8(self.as_bytes()).expect("a name is ASCII")
    }

    #[inline]
    fn as_bytes(&self) -> &[u8] {
        match &self.0 {
            Repr::Short { bytes, len } => &bytes[..usize::from(len.get())],
            Repr::Long(text) => text.as_bytes(),
        }
    }

    pub(crate) fn sorted<'a>(names: impl Iterator<Item = &'a Self>) -> Vec<Self> {
        let mut names: Vec<Self> = names.cloned().collect();
        names.sort_unstable();
        names
    }
}

/// Any text, valid or not, made ready to be looked up. It hashes as the name that it matches.
#[derive(Clone, Copy)]
pub(crate) struct Key<'a> {
    text: &'a str,
    /// Zero if the text is long.
    words: Words,
}

impl<'a> Key<'a> {
    #[inline(always)]
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, words: Words::pack(text.as_bytes()) }
    }

    #[inline(always)]
    pub(crate) fn matches(self, name: &Name) -> bool {
        match &name.0 {
            Repr::Short { bytes, len } => {
                Words::load(bytes) == self.words && usize::from(len.get()) == self.text.len()
            }
            Repr::Long(text) => ***text == *self.text,
        }
    }

    #[inline(always)]
    pub(crate) fn is_valid(self) -> bool {
        match self.text.len() {
            0 => false,
            len @ ..=INLINE => self.words.leading_letters() == len,
            _ => self.text.bytes().all(|byte| byte.is_ascii_lowercase()),
        }
    }

    /// The key must be valid.
    #[inline(always)]
    pub(crate) fn to_name(self) -> Name {
        debug_assert!(self.is_valid());
        Name(match u8::try_from(self.text.len()).ok().and_then(NonZeroU8::new) {
            Some(len) if self.text.len() <= INLINE => {
                Repr::Short { bytes: self.words.store(), len }
            }
            _ => Repr::Long(Box::new(self.text.into())),
        })
    }
}

/// Bytes 0..8 and 7..15 of a short text padded with zeros, little-endian.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Words {
    head: u64,
    tail: u64,
}

impl Words {
    /// Overlapping loads, so that no branch depends on a length from 4 to 15: such a branch is
    /// mispredicted often enough to cost more than the rest of a lookup.
    #[inline(always)]
    fn pack(text: &[u8]) -> Self {
        let len = text.len();
        let four = |at: usize| {
            u64::from(u32::from_le_bytes([text[at], text[at + 1], text[at + 2], text[at + 3]]))
        };
        if (4..=INLINE).contains(&len) {
            let second = len.min(8) - 4;
            let last_eight = four(len.saturating_sub(8)) + (four(len - 4) << 32);
            Self {
                head: four(0) | four(second) << (8 * second),
                tail: last_eight.unbounded_shr(8 * (INLINE - len) as u32),
            }
        } else if (1..4).contains(&len) {
            let one = |at: usize| u64::from(text[at]) << (8 * at);
            Self { head: one(0) | one(len / 2) | one(len - 1), tail: 0 }
        } else {
            Self { head: 0, tail: 0 }
        }
    }

    #[inline(always)]
    fn load(bytes: &[u8; INLINE]) -> Self {
        let eight = |at: usize| u64::from_le_bytes(core::array::from_fn(|i| bytes[at + i]));
        Self { head: eight(0), tail: eight(7) }
    }

    #[inline(always)]
    fn store(self) -> [u8; INLINE] {
        let mut bytes = [0; INLINE];
        bytes[7..].copy_from_slice(&self.tail.to_le_bytes());
        bytes[..8].copy_from_slice(&self.head.to_le_bytes());
        bytes
    }

    #[inline(always)]
    fn joined(self) -> u128 {
        u128::from(self.head) + (u128::from(self.tail >> 8) << 64)
    }

    /// How many bytes from the start are `a` to `z`.
    #[inline(always)]
    fn leading_letters(self) -> usize {
        const EACH: u128 = u128::MAX / 0xff;
        // A sum sets a byte's top bit once the byte reaches the bound. Only a non-ASCII byte
        // carries into the next, and the count has stopped by then.
        let bytes = self.joined();
        let from_a = bytes.wrapping_add(EACH * (0x80 - b'a' as u128));
        let past_z = bytes.wrapping_add(EACH * (0x7f - b'z' as u128));
        let others = !(from_a & !past_z & !bytes) & (EACH * 0x80);
        others.trailing_zeros() as usize / 8
    }
}

impl Hash for Key<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        if self.text.len() <= INLINE {
            state.write_u128(self.words.joined());
        } else {
            self.text.hash(state);
        }
    }
}

impl Hash for Name {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Repr::Short { bytes, .. } => state.write_u128(Words::load(bytes).joined()),
            Repr::Long(text) => text.hash(state),
        }
    }
}

impl Ord for Name {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let big_endian = |bytes| Words::load(bytes).joined().swap_bytes();
        match (&self.0, &other.0) {
            (Repr::Short { bytes: ours, .. }, Repr::Short { bytes: theirs, .. }) => {
                big_endian(ours).cmp(&big_endian(theirs))
            }
            _ => self.as_bytes().cmp(other.as_bytes()),
        }
    }
}

impl PartialOrd for Name {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq<str> for Name {
    fn eq(&self, other: &str) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        self == *other
    }
}

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        self.as_str()
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

// Every implementation shares this type, so comparing them cannot find its faults. These tests
// hold it against `str`.
#[cfg(test)]
mod tests {
    use alloc::{format, string::String};
    use core::hash::BuildHasher;

    use super::*;

    /// Every length up to 20, with each of `letters` at each position.
    fn texts(letters: &[char]) -> Vec<String> {
        let mut texts = Vec::from([String::new()]);
        for len in 1..=20 {
            for at in 0..len {
                for &letter in letters {
                    let plain = ('b'..).take(len).enumerate();
                    texts.push(plain.map(|(i, c)| if i == at { letter } else { c }).collect());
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
            assert_eq!(Name::new(&text).as_deref(), valid.then_some(&*text), "{text:?}");
        }
    }

    #[test]
    fn matching_order_and_hash_agree_with_the_text() {
        let hasher = foldhash::fast::FixedState::default();
        let texts = texts(&['a', 'z', '\0']);
        for name in texts.iter().filter_map(|text| Name::new(text)) {
            for text in &texts {
                let (key, same) = (Key::new(text), name.as_str() == text);
                assert_eq!(key.matches(&name), same, "{name} {text:?}");
                assert_eq!(name == text.as_str(), same);
                if let Some(other) = Name::new(text) {
                    assert_eq!(name.partial_cmp(&other), Some(name.as_str().cmp(text)));
                    assert_eq!(hasher.hash_one(key) == hasher.hash_one(&name), same);
                }
            }
        }
    }

    #[test]
    fn a_name_is_two_words_and_prints_as_text() {
        assert_eq!(size_of::<Name>(), 16);
        let name = Name::new("gale").unwrap();
        assert_eq!(format!("{name:>5} {name:?} {}", name.as_ref()), " gale \"gale\" gale");
    }
}
