//! Packs a string into a fixed number of machine words, so that comparing and hashing need no branch on
//! its length.

use core::hash::{Hash, Hasher};
use core::num::NonZeroU64;

/// The maximum length in bytes of a [`Packed`] and of a [`Wide`].
pub(super) const SHORT: usize = 15;
pub(super) const WIDE: usize = 48;

/// Tells the compiler that the path which calls it is seldom taken.
#[cold]
pub(super) fn unlikely() {}

/// A string of up to 15 bytes, stored as four overlapping runs of four bytes. Two strings have the same
/// packed form if and only if they are equal.
///
/// Because the runs overlap, lengths from 4 to 15 need no branch. Such a branch is mispredicted so
/// often that it would cost more than the rest of a lookup. The overlap also makes the first byte of
/// one run redundant, so that byte stores the length, encoded as a letter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Packed {
    ends: u64,
    middle: NonZeroU64,
}

/// Adding this to a length from 1 to 15 gives a lowercase letter.
const BEFORE_A: NonZeroU64 = NonZeroU64::new(b'a' as u64 - 1).unwrap();

impl Packed {
    #[inline(always)]
    pub(super) fn new(text: &[u8]) -> Option<Self> {
        let len = text.len();
        let first = |text: &[u8]| text.first_chunk().map_or(0, |&run| u32::from_le_bytes(run));
        let last = |text: &[u8]| text.last_chunk().map_or(0, |&run| u32::from_le_bytes(run));
        let runs = if (4..=SHORT).contains(&len) {
            let (front, back) = (&text[..len.min(8)], &text[len.saturating_sub(8)..]);
            [first(text), last(text), first(back), last(front)]
        } else if len < 4 {
            unlikely();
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
    pub(super) fn unpack(self, buffer: &mut [u8; SHORT]) -> &[u8] {
        let (ends, middle) = (self.ends.to_le_bytes(), self.middle.get().to_le_bytes());
        let len = usize::from(middle[0] % 16);
        if let Some(last) = len.checked_sub(4) {
            // The run that holds the length is copied first, so that a later run overwrites the length byte.
            buffer[len.saturating_sub(8)..][..4].copy_from_slice(&middle[..4]);
            buffer[last.min(4)..][..4].copy_from_slice(&middle[4..]);
            buffer[last..][..4].copy_from_slice(&ends[4..]);
        }
        buffer[..4].copy_from_slice(&ends[..4]);
        &buffer[..len]
    }

    #[inline(always)]
    pub(super) fn is_all_letters(self) -> bool {
        are_all_letters([self.ends, self.middle.get()])
    }
}

impl Hash for Packed {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u128(joined([self.ends, self.middle.get()]));
    }
}

/// A string of 16 to 48 bytes, stored as three overlapping runs of 16 bytes.
#[derive(Clone, Copy, Eq)]
pub(crate) struct Wide {
    runs: [[u64; 2]; 3],
    len: NonZeroU64,
}

impl Wide {
    #[inline(always)]
    pub(super) fn new(text: &[u8]) -> Option<Self> {
        let len =
            NonZeroU64::new(text.len() as u64).filter(|_| (16..=WIDE).contains(&text.len()))?;
        let word = |at: usize| text[at..].first_chunk().map_or(0, |&it| u64::from_le_bytes(it));
        let run = |end: usize| [word(end - 16), word(end - 8)];
        Some(Self { runs: [run(16), run(text.len().min(32)), run(text.len())], len })
    }

    pub(super) fn unpack(self, buffer: &mut [u8; WIDE]) -> &[u8] {
        let len = self.len.get() as usize;
        for (run, end) in self.runs.into_iter().zip([16, len.min(32), len]) {
            buffer[end - 16..end].copy_from_slice(&joined(run).to_le_bytes());
        }
        &buffer[..len]
    }

    #[inline(always)]
    pub(super) fn is_all_letters(self) -> bool {
        let [first, middle, last] = self.runs;
        are_all_letters(first) & are_all_letters(middle) & are_all_letters(last)
    }
}

/// A derived `PartialEq` would call `memcmp`. The length is compared last, since many names have the
/// same length.
impl PartialEq for Wide {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        let same = |run: usize| {
            self.runs[run][0] == other.runs[run][0] && self.runs[run][1] == other.runs[run][1]
        };
        same(0) && same(1) && same(2) && self.len == other.len
    }
}

impl Hash for Wide {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let [first, middle, [before_last, last]] = self.runs;
        state.write_u128(joined(first));
        state.write_u128(joined(middle));
        // Two repetitive strings can have the same runs and differ only in length.
        state.write_u128(joined([before_last, last.wrapping_add(self.len.get())]));
    }
}

#[inline(always)]
fn joined([low, high]: [u64; 2]) -> u128 {
    u128::from(low) + (u128::from(high) << 64)
}

#[inline(always)]
fn are_all_letters([first, second]: [u64; 2]) -> bool {
    const EACH: u64 = u64::MAX / 0xff;
    // In the lowest byte that is not a letter, the subtraction or the addition sets the top bit.
    let outside = |word: u64| {
        word.wrapping_sub(EACH * b'a' as u64) | word.wrapping_add(EACH * (0x7f - b'z' as u64))
    };
    (outside(first) | outside(second)) & (EACH * 0x80) == 0
}
