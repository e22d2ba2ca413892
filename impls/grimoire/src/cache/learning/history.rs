//! A key's usage history, and the coarse age buckets and classes by which the policy groups keys.

/// A logical clock that counts requests. It wraps around, so only the difference of two times is meaningful.
pub(super) type Time = u32;

/// Ages are capped at this value. The census applies the cap long before an age could wrap around.
pub(super) const MAX_AGE: u32 = 1 << 30;

/// Ages fall into buckets, four for each doubling.
pub(super) const BUCKETS: usize = 128;

/// A key that was used once is in class 0. Any other key is classed by the gap between its last two
/// uses (five ranges) and by its number of uses (four levels).
pub(super) const CLASSES: usize = 1 + GAPS * LEVELS;
const GAPS: usize = 5;
const LEVELS: usize = 4;
/// The gaps of one class span this many doublings.
const GAP_SPAN: i32 = 3;

/// Approximates 256 times the binary logarithm, plus a constant. The result is taken from the bits of
/// the float, so it is the same on every platform.
#[inline(always)]
pub(super) fn log(number: f32) -> u16 {
    (number.to_bits() >> 15) as u16
}

/// Returns the bucket of an age. Adding 4 to the age makes every bucket at least one request wide.
#[inline(always)]
pub(super) fn bucket(age: u32) -> usize {
    let quarters = |number: u32| (number as i32 as f32).to_bits() >> 21;
    quarters(age.wrapping_add(4)).wrapping_sub(quarters(4)) as usize % BUCKETS
}

/// How many ages a bucket has.
pub(super) fn width(bucket: usize) -> f32 {
    (1_u32 << (bucket / 4)) as f32
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub(crate) struct History {
    pub(super) last_use: Time,
    /// For a cached entry, this is the `log` of its cost per unit of weight. For a ghost, it is 16 bits
    /// of the key's hash.
    pub(super) extra: u16,
    pub(super) class: u8,
    /// The number of uses, up to 9. An empty slot has 0.
    pub(super) uses: u8,
}

impl History {
    #[inline(always)]
    pub(super) fn age(self, now: Time) -> u32 {
        now.wrapping_sub(self.last_use)
    }

    /// Returns the history after one more use.
    #[inline(always)]
    pub(super) fn used(self, now: Time, gaps: &Gaps) -> Self {
        /// For each count of uses, the next count and its level.
        #[rustfmt::skip]
        const NEXT: [(u8, u8); 10] =
            [(1, 0), (2, 0), (3, 1), (4, 1), (5, 2), (6, 2), (7, 2), (8, 2), (9, 2), (9, 3)];
        let (uses, level) = NEXT[usize::from(self.uses)];
        let class = gaps.classes[(self.age(now) | 1).ilog2() as usize] + level;
        Self { last_use: now, class, uses, ..self }
    }
}

/// Classifies the gap between two uses of a key as short or long, relative to the number of entries in
/// the cache.
#[derive(Clone, Default)]
pub(super) struct Gaps {
    /// The `ilog2` of the gap at which the range of the shortest gaps begins.
    shortest: i32,
    /// The class of a key that was used twice, indexed by the `ilog2` of its gap.
    classes: [u8; 32],
}

impl Gaps {
    pub(super) fn new(len: usize) -> Self {
        let shortest = bucket(len as u32) as i32 / 4 - 2;
        let gap = |log: usize| ((log as i32 - shortest) / GAP_SPAN).clamp(0, GAPS as i32 - 1);
        Self { shortest, classes: core::array::from_fn(|log| 1 + gap(log) as u8 * LEVELS as u8) }
    }

    /// The bucket where the gaps of a class begin.
    pub(super) fn start_of(&self, class: usize) -> Option<i32> {
        Some(4 * (self.shortest + (class.checked_sub(1)? / LEVELS) as i32 * GAP_SPAN - 2))
    }
}

/// Whether the class before this one differs only in having fewer uses.
pub(super) fn follows_fewer_uses(class: usize) -> bool {
    class > 0 && !(class - 1).is_multiple_of(LEVELS)
}
