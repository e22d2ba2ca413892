//! Groups keys by pattern, such as `user:*:cart`. A client is assumed to treat all keys of one
//! pattern alike.

use std::collections::{HashMap, HashSet};

use foldhash::fast::RandomState;
use indexmap::IndexSet;

/// At most this many distinct words are counted, to bound the memory.
const MOST_WORDS: usize = 1 << 20;

pub(crate) struct Patterns {
    /// A pattern's number is its position.
    pub(crate) names: Vec<String>,
    /// The number of each key's pattern.
    pub(crate) of_keys: Vec<u32>,
}

impl Patterns {
    pub(crate) fn new<'k>(keys: impl ExactSizeIterator<Item = &'k [u8]> + Clone) -> Self {
        let (common, mut pattern) = (common_words(keys.clone()), Vec::new());
        let mut all = IndexSet::<Vec<u8>, RandomState>::default();
        let number = |key| {
            write_pattern(key, &common, &mut pattern);
            all.get_index_of(&pattern).unwrap_or_else(|| all.insert_full(pattern.clone()).0) as u32
        };
        let of_keys = keys.map(number).collect();
        Self { names: all.iter().map(|it| it.escape_ascii().to_string()).collect(), of_keys }
    }

    pub(crate) fn of(&self, key: u32) -> &str {
        &self.names[self.of_keys[key as usize] as usize]
    }

    /// Sums the keys' `counts` by pattern. Returns, for each key, whether its pattern's sums `pass`.
    pub(crate) fn judge<const N: usize>(
        &self,
        counts: impl IntoIterator<Item = [u32; N]>,
        pass: fn([u64; N]) -> bool,
    ) -> Vec<bool> {
        let mut sums = vec![[0; N]; self.names.len()];
        for (&pattern, own) in self.of_keys.iter().zip(counts) {
            let sum = &mut sums[pattern as usize];
            *sum = std::array::from_fn(|at| sum[at] + u64::from(own[at]));
        }
        self.of_keys.iter().map(|&pattern| pass(sums[pattern as usize])).collect()
    }
}

/// Keeps the `common` words. Each identifier becomes one `*`, even a UUID with its hyphens.
fn write_pattern(key: &[u8], common: &HashSet<&[u8], RandomState>, pattern: &mut Vec<u8>) {
    pattern.clear();
    for (piece, stem) in pieces(key) {
        let kept = if is_word(stem) && !common.contains(stem) { b"" } else { stem };
        pattern.extend_from_slice(kept);
        match pattern[..] {
            _ if kept.len() == piece.len() => {}
            [.., b'*', mark] if mark != b':' && !is_of_a_word(&mark) => _ = pattern.pop(),
            _ => pattern.push(b'*'),
        }
    }
}

/// The words that many keys share. Any other word is an identifier, such as a user's name.
fn common_words<'k>(
    keys: impl ExactSizeIterator<Item = &'k [u8]>,
) -> HashSet<&'k [u8], RandomState> {
    let mut counts = HashMap::<_, usize, RandomState>::default();
    let few = (keys.len() / 200).clamp(1, 20);
    keys.flat_map(pieces).filter(|(_, stem)| is_word(stem)).for_each(|(_, stem)| {
        if counts.len() < MOST_WORDS || counts.contains_key(stem) {
            *counts.entry(stem).or_default() += 1;
        }
    });
    counts.into_iter().filter(|&(_, count)| count > few).map(|(word, _)| word).collect()
}

fn is_word(stem: &[u8]) -> bool {
    stem.first().is_some_and(is_of_a_word)
}

fn is_of_a_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// Splits a key into words and runs of punctuation, and gives each piece with its stem.
fn pieces(key: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let pieces = key.chunk_by(|before, byte| is_of_a_word(before) == is_of_a_word(byte));
    pieces.enumerate().map(|(at, piece)| (piece, stem(piece, at == 0)))
}

/// A word without the number or hash at its end: the stem of `user17` is `user`.
fn stem(word: &[u8], is_first: bool) -> &[u8] {
    let (letters, rest) = word.split_at(word.iter().take_while(|it| !it.is_ascii_digit()).count());
    let before_hex = letters.iter().rposition(|it| !it.is_ascii_hexdigit()).map_or(0, |at| at + 1);
    let is_numbered = rest.iter().all(u8::is_ascii_digit) && (is_first || before_hex > 0);
    match before_hex {
        _ if rest.is_empty() || is_numbered => letters,
        // A random token may start with a letter or two.
        ..3 => b"",
        _ => &letters[..before_hex],
    }
}

#[test]
fn identifiers_become_stars_and_the_programs_words_stay() {
    let patterns = [
        ("user:#:cart", "user:*:cart"),
        ("page#", "page*"),
        ("v1:cart:@", "v*:cart:*"),
        ("cart:3:@@example.com", "cart:*:*@example.com"),
        ("sess_a#f#", "sess_*"),
        ("#-b#-#-c#", "*"),
        ("c#", "c*"),
        ("sessionab#f#", "session*"),
        (":1:views.page.c#d", ":*:views.page.*"),
    ];
    let key = |form: &str, at: u8| {
        let name = String::from_iter([b'g' + at / 10, b'g' + at % 10].map(char::from));
        form.replace('#', &at.to_string()).replacen('@', &name, 1)
    };
    let keys = patterns.iter().flat_map(|(form, _)| (0..100).map(|at| key(form, at)));
    let keys = Vec::from_iter(keys.chain((0..30_000).map(|at| format!("product:{at}"))));
    let found = Patterns::new(keys.iter().map(String::as_bytes));
    for (nth, (_, pattern)) in (0..).zip(patterns) {
        assert_eq!(found.of(100 * nth + 42), pattern);
    }
}
