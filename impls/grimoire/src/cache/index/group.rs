//! One cache line of the index: eleven positions, and a byte of each one's hash.
//!
//! One instruction compares sixteen such tags. The five to spare are for *marks*: the tags of entries
//! that found the group full and went past it. So most misses end here, even if some entry did.

use wide::{CmpEq, i8x16};

use crate::cache::record::Position;

/// A user's hash, mixed so that every bit of it counts. Its high bits choose the home group, and
/// its low bits are the tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hash32(pub(in crate::cache) u32);

impl Hash32 {
    /// One multiplication would leave keys of some strides in clumps under an identity hasher.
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
    /// How many went past without a mark.
    pub(super) unmarked: u16,
    pub(super) positions: [Position; PLACES],
}

/// What a first look at a hash's home group tells.
pub(in crate::cache) enum Glance {
    Absent,
    /// It is there, unless another key has the same tag.
    Likely(Position),
    Unsure,
}

impl Group {
    #[inline(always)]
    fn matching(&self, hash: Hash32) -> u16 {
        self.tags.cmp_eq(i8x16::splat(hash.tag())).move_mask() as u16 & self.taken
    }

    #[inline(always)]
    pub(super) fn glance(&self, hash: Hash32) -> Glance {
        match self.matching(hash) {
            bits if bits & !MARKS != 0 => Glance::Likely(self.positions[lowest(bits & !MARKS)]),
            0 if self.unmarked == 0 => Glance::Absent,
            _ => Glance::Unsure,
        }
    }

    /// The places whose tags fit the hash.
    #[inline]
    pub(super) fn places_of(&self, hash: Hash32) -> impl Iterator<Item = usize> {
        each(self.matching(hash) & !MARKS)
    }

    /// Whether an entry of this hash may have gone past.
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

    /// The group must be full. Fails if all marks are in use.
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

    /// Fails if no mark has the hash's tag.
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

/// The numbers of the bits that are set.
#[inline]
fn each(mut bits: u16) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let number = (bits != 0).then(|| lowest(bits))?;
        bits &= bits - 1;
        Some(number)
    })
}
