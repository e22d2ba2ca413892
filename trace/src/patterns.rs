//! The pattern of a key, such as `user:*:cart`. A program treats the keys of one pattern alike.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use crate::numbering::Numbering;

/// About this many keys stand for all.
const SAMPLED_KEYS: usize = 10_000;
/// A word is an identifier, such as a user's name, unless more than one key in this many has it.
const RAREST_WORD: usize = 200;

pub(crate) struct Patterns {
    /// The words that stay in a pattern, each with its count.
    common: HashMap<Vec<u8>, usize, RandomState>,
}

impl Patterns {
    pub(crate) fn new(numbering: &Numbering) -> Self {
        let (mut common, keys) = (HashMap::default(), sample(numbering.len()));
        for piece in keys.clone().flat_map(|key| pieces(numbering.text(key))) {
            *common.entry(stem(piece).to_vec()).or_default() += 1;
        }
        common.retain(|_, count| *count > (keys.len() / RAREST_WORD).max(1));
        Self { common }
    }

    /// An identifier becomes one `*`, even if it has marks in it, as a UUID has.
    pub(crate) fn of(&self, key: &[u8]) -> String {
        let mut pattern = Vec::new();
        for piece in pieces(key) {
            let is_mark = !is_of_a_word(&piece[0]);
            let kept = if is_mark { piece } else { stem(piece) };
            let kept = if is_mark || self.common.contains_key(kept) { kept } else { b"" };
            pattern.extend(kept);
            match pattern[..] {
                _ if kept.len() == piece.len() => {}
                [.., b'*', mark] if mark != b':' && !is_of_a_word(&mark) => _ = pattern.pop(),
                _ => pattern.push(b'*'),
            }
        }
        pattern.escape_ascii().to_string()
    }
}

/// The numbers of some keys from all over a log that has this many.
pub(crate) fn sample(keys: usize) -> impl ExactSizeIterator<Item = u32> + Clone {
    (0..keys as u32).step_by(keys / SAMPLED_KEYS + 1)
}

fn is_of_a_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// A key's words, and the marks between them.
fn pieces(key: &[u8]) -> impl Iterator<Item = &[u8]> {
    key.chunk_by(|before, byte| is_of_a_word(before) == is_of_a_word(byte))
}

/// A word without the number at its end, as `user` is of `user17`. A hash has none.
fn stem(word: &[u8]) -> &[u8] {
    let (stem, rest) = word.split_at(word.iter().take_while(|it| !it.is_ascii_digit()).count());
    let is_numbered =
        rest.iter().all(u8::is_ascii_digit) && !stem.iter().all(u8::is_ascii_hexdigit);
    if rest.is_empty() || is_numbered { stem } else { b"" }
}

#[test]
fn identifiers_become_stars_and_the_programs_words_stay() {
    let patterns = [
        ("user:#:cart", "user:*:cart"),
        ("page#", "page*"),
        ("v1:cart:@", "v*:cart:*"),
        ("cart:3:@@example.com", "cart:*:*@example.com"),
        ("sess_a#f#", "sess_*"),
        ("a#-b#-#-c#", "*"),
        (":1:views.page.c#d", ":*:views.page.*"),
    ];
    let key = |form: &str, at: u8| {
        let name = String::from_iter([b'g' + at / 10, b'g' + at % 10].map(char::from));
        form.replace('#', &at.to_string()).replacen('@', &name, 1)
    };
    let mut numbering = Numbering::default();
    for ((form, _), at) in patterns.iter().flat_map(|it| (0..100).map(move |at| (it, at))) {
        assert!(numbering.number(crate::numbering::Key::Text(key(form, at).as_bytes())).is_ok());
    }
    let found = Patterns::new(&numbering);
    for (form, pattern) in patterns {
        assert_eq!(found.of(key(form, 42).as_bytes()), pattern);
    }
}
