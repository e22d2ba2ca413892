//! The pattern of a key, such as `user:*:cart`. A program treats the keys of one pattern alike.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use foldhash::fast::RandomState;

use crate::numbering::Numbering;

/// No more different words than this are counted.
const MOST_WORDS: usize = 1 << 20;

/// For a log whose keys all have their numbers.
#[derive(Default)]
pub(crate) struct Patterns {
    /// The words that stay in a pattern. Most logs never need them.
    common: OnceCell<HashSet<Vec<u8>, RandomState>>,
}

impl Patterns {
    /// An identifier becomes one `*`, even if it has marks in it, as a UUID has.
    pub(crate) fn of(&self, numbering: &Numbering, key: u32) -> String {
        let (common, text) =
            (self.common.get_or_init(|| common_words(numbering)), numbering.text(key));
        let mut pattern = Vec::with_capacity(text.len());
        for (piece, stem) in pieces(text) {
            let is_mark = !is_of_a_word(&piece[0]);
            let kept = if is_mark || common.contains(stem) { stem } else { b"" };
            pattern.extend_from_slice(kept);
            match pattern[..] {
                _ if kept.len() == piece.len() => {}
                [.., b'*', mark] if mark != b':' && !is_of_a_word(&mark) => _ = pattern.pop(),
                _ => pattern.push(b'*'),
            }
        }
        pattern.escape_ascii().map(char::from).collect()
    }

    /// Adds up the keys' `counts` by pattern. Tells for each key whether its pattern's sums `pass`.
    pub(crate) fn judge(
        &self,
        numbering: &Numbering,
        counts: &[[u32; 2]],
        pass: fn([u64; 2]) -> bool,
    ) -> Vec<bool> {
        let mut sums = HashMap::<_, [u64; 2], RandomState>::default();
        for (key, own) in (0..).zip(counts).filter(|(_, own)| **own != [0; 2]) {
            let sum = sums.entry(self.of(numbering, key)).or_default();
            *sum = [0, 1].map(|at| sum[at] + u64::from(own[at]));
        }
        let may_pass = pass([0; 2]) || sums.values().any(|&sum| pass(sum));
        let sum = |key| sums.get(&self.of(numbering, key)).copied().unwrap_or_default();
        (0..counts.len() as u32).map(|key| may_pass && pass(sum(key))).collect()
    }
}

/// A word that few keys have is an identifier, such as a user's name.
fn common_words(numbering: &Numbering) -> HashSet<Vec<u8>, RandomState> {
    let mut counts = HashMap::<_, usize, RandomState>::default();
    for (_, stem) in (0..numbering.len() as u32).flat_map(|key| pieces(numbering.text(key))) {
        if counts.len() < MOST_WORDS || counts.contains_key(stem) {
            *counts.entry(stem).or_default() += 1;
        }
    }
    let few = (numbering.len() / 200).clamp(1, 20);
    counts.into_iter().filter(|&(_, count)| count > few).map(|(word, _)| word.to_vec()).collect()
}

fn is_of_a_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// A key's words and the marks between them, each with its stem.
fn pieces(key: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let pieces = key.chunk_by(|before, byte| is_of_a_word(before) == is_of_a_word(byte));
    pieces.enumerate().map(|(at, piece)| (piece, stem(piece, at == 0)))
}

/// A word without the number or the hash at its end, as `user` is of `user17`.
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
    use crate::numbering::Key;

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
    let mut numbering = Numbering::default();
    for ((form, _), at) in patterns.iter().flat_map(|it| (0..100).map(move |at| (it, at))) {
        assert!(numbering.number(Key::Text(key(form, at).as_bytes())).is_ok());
    }
    for at in 0..30_000 {
        assert!(numbering.number(Key::Text(format!("product:{at}").as_bytes())).is_ok());
    }
    let found = Patterns::default();
    for (nth, (_, pattern)) in (0..).zip(patterns) {
        assert_eq!(found.of(&numbering, 100 * nth + 42), pattern);
    }
}
