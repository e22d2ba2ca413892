//! A group is one cache line of the hash index. It holds eleven positions, each with a one-byte *tag*
//! from its hash.
//!
//! One SIMD instruction compares sixteen tags. The five spare tags are *marks*: the tags of entries
//! that found this group full and overflowed into a later group. So most lookups that miss can stop at
//! this group, even if it has overflowed.

use wide::{CmpEq, i8x16};

use crate::cache::record::Position;

/// The result of the user's hasher, mixed so that every input bit matters. The high bits choose the
/// home group, and the low bits are the tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hash32(pub(in crate::cache) u32);

impl Hash32 {
    /// With an identity hasher, a single multiplication would cluster keys that have certain strides.
    #[inline]
    pub(crate) fn new(raw: u64) -> Self {
        let product = u128::from(raw) * 0x9e37_79b9_7f4a_7c15;
        let folded = (product >> 64) as u64 ^ product as u64;
        Self((folded.wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32)
    }

    #[inline]
    fn tag(self) -> i8 {
        self.0 as i8
    }
}

const PLACES: usize = 11;
const MARKS: u16 = u16::MAX << PLACES;

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Group {
    tags: i8x16,
    /// A bit for each tag that is in use.
    taken: u16,
    /// How many entries overflowed from this group while all its marks were in use.
    pub(super) unmarked: u16,
    pub(super) positions: [Position; PLACES],
}

/// The result of probing only a hash's home group.
pub(in crate::cache) enum FirstProbe {
    Absent,
    /// The key is at this position, unless another key has the same tag.
    Likely(Position),
    Unsure,
}

impl Group {
    #[inline(always)]
    fn matching(&self, hash: Hash32) -> u16 {
        self.tags.cmp_eq(i8x16::splat(hash.tag())).move_mask() as u16 & self.taken
    }

    #[inline(always)]
    pub(super) fn first_probe(&self, hash: Hash32) -> FirstProbe {
        match self.matching(hash) {
            bits if bits & !MARKS != 0 => FirstProbe::Likely(self.positions[lowest(bits & !MARKS)]),
            0 if self.unmarked == 0 => FirstProbe::Absent,
            _ => FirstProbe::Unsure,
        }
    }

    /// Returns the places whose tag matches the hash.
    #[inline]
    pub(super) fn places_of(&self, hash: Hash32) -> impl Iterator<Item = usize> {
        each(self.matching(hash) & !MARKS)
    }

    /// Returns whether an entry with this hash may have overflowed from this group.
    #[inline]
    pub(super) fn may_be_passed_by(&self, hash: Hash32) -> bool {
        self.matching(hash) & MARKS != 0 || self.unmarked != 0
    }

    /// Stores a position and returns its place, unless the group is full.
    #[inline(always)]
    pub(super) fn store(&mut self, hash: Hash32, position: Position) -> Option<usize> {
        let place = usize::from(self.taken).trailing_ones() as usize;
        *self.positions.get_mut(place)? = position;
        self.take_lowest_free(place, hash);
        Some(place)
    }

    /// Records an overflow from this group, which must be full. Returns false if all marks are in use.
    pub(super) fn add_mark(&mut self, hash: Hash32) -> bool {
        let has_room = self.taken != u16::MAX;
        if has_room {
            self.take_lowest_free(lowest(!self.taken), hash);
        }
        has_room
    }

    #[inline(always)]
    fn take_lowest_free(&mut self, place: usize, hash: Hash32) {
        self.taken |= self.taken + 1;
        self.tags.as_array_mut()[place] = hash.tag();
    }

    /// Returns false if no mark has the hash's tag.
    pub(super) fn remove_mark(&mut self, hash: Hash32) -> bool {
        each(self.matching(hash) & MARKS).next().map(|mark| self.free(mark)).is_some()
    }

    #[inline(always)]
    pub(super) fn free(&mut self, place: usize) {
        self.taken &= !(1 << place);
    }

    pub(super) fn is_clear(&self) -> bool {
        self.taken == 0 && self.unmarked == 0
    }
}

#[inline(always)]
fn lowest(bits: u16) -> usize {
    usize::from(bits).trailing_zeros() as usize
}

/// Returns the indices of the bits that are set.
#[inline]
fn each(mut bits: u16) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let number = (bits != 0).then(|| lowest(bits))?;
        bits &= bits - 1;
        Some(number)
    })
}
