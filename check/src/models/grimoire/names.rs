//! Turns numbers into valid spell names.

use compact_str::CompactString;

/// The names over the first `letters` letters, shortest first: a, b, … z, aa, ba, …
pub fn counted(index: usize, letters: usize) -> CompactString {
    let digits = std::iter::successors(Some(index), |rest| (rest / letters).checked_sub(1));
    digits.map(|digit| char::from(b'a' + (digit % letters) as u8)).collect()
}

/// A name for each number, one-to-one. Its length looks random, and is 5 to 10 letters for any
/// number below 26^10.
pub fn name_of(key: u64) -> CompactString {
    shifted_name_of(key, 0)
}

/// That name, with each letter moved `by` places along the alphabet.
pub fn shifted_name_of(key: u64, by: u8) -> CompactString {
    let noise = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let noise = (noise ^ (noise >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let least = 5 + (noise >> 32) as usize % 6;

    // The digits of `key` in base 26, each shifted by the ones before it: reversible, and unlike
    // plain digits not mostly `a`.
    let (mut letters, mut len) = ([0; 14], 0);
    let (mut rest, mut shift) = (key, 0_u64);
    while rest > 0 || len < least {
        let digit = rest % 26;
        letters[len] = b'a' + ((digit + (shift >> 32) + u64::from(by)) % 26) as u8;
        shift = (shift + digit + 1).wrapping_mul(0x2545_f491_4f6c_dd1d) >> 1;
        (rest, len) = (rest / 26, len + 1);
    }
    str::from_utf8(&letters[..len]).expect("letters are ASCII").into()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn names_are_valid_distinct_and_of_every_length() {
        let keys = (0..200_000).chain((0..200_000).map(|i| 26_u64.pow(5) - 100_000 + i));
        let names: HashSet<_> = keys.map(name_of).collect();
        assert_eq!(names.len(), 400_000);
        assert!(names.iter().all(|name| grimoire_cache::Name::new(name).is_some()));
        assert_eq!(names.iter().map(|name| name.len()).collect::<HashSet<_>>(), (5..=10).collect());
    }
}
