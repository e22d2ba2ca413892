//! Text as a fixed number of machine words, so that no branch depends on its length.

use core::hash::{Hash, Hasher};
use core::num::NonZeroU64;

/// The most bytes in a [`Packed`], and in a [`Wide`].
pub(super) const SHORT: usize = 15;
pub(super) const WIDE: usize = 48;

/// Tells the compiler that the path which calls it is seldom taken.
#[cold]
pub(super) fn unlikely() {}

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
            // The run with the length goes first, so that another overwrites that byte.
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

/// From 16 to 48 bytes, as three overlapping runs of 16.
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

/// Derived, it would call `memcmp`. The length comes last, since many names share one.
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
        // Texts that repeat themselves can differ in length alone.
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
    // One of the two results has its top bit set in the lowest byte that is not a letter.
    let outside = |word: u64| {
        word.wrapping_sub(EACH * b'a' as u64) | word.wrapping_add(EACH * (0x7f - b'z' as u64))
    };
    (outside(first) | outside(second)) & (EACH * 0x80) == 0
}
