//! The words in a column of operations.

use super::usual;
use crate::event::{Event, Op, Renewal};
use crate::formats::text::{holds_any, is_among, typed};
use crate::options::Options;

/// What a word means.
#[derive(Clone, Copy)]
pub(super) enum Verb {
    Does(Event),
    /// A method of HTTP that a cache passes on.
    PassesThrough,
}

const VERBS: [(Verb, &str); 5] = [
    (Verb::Does(Event::READ), "get gets read r head"),
    (Verb::Does(Event::of(Op::Write)), "set put write w add insert update replace cas"),
    // As in memcached, these leave a held entry its time to live.
    (
        Verb::Does(Event { renewal: Renewal::Never, ..Event::of(Op::Write) }),
        "append prepend incr decr",
    ),
    (Verb::Does(Event::of(Op::Delete)), "delete del remove purge"),
    (Verb::PassesThrough, "post patch options connect trace propfind proppatch mkcol"),
];

/// In a web log, PUT and DELETE change the origin's object and not the cache's copy.
pub(super) fn meaning(word: &[u8], is_web: bool, options: &Options) -> Option<Verb> {
    let own =
        [(Op::Read, &options.reads), (Op::Write, &options.writes), (Op::Delete, &options.deletes)];
    let is_word = |own: &String| word.eq_ignore_ascii_case(own.trim().as_bytes());
    if let Some((op, _)) = own.into_iter().find(|(_, words)| words.iter().any(is_word)) {
        return Some(Verb::Does(Event::of(op)));
    } else if is_web && is_among(word, "put delete") {
        return Some(Verb::PassesThrough);
    }
    built_in(word)
}

fn built_in(word: &[u8]) -> Option<Verb> {
    VERBS.iter().find(|(_, words)| is_among(word, words)).map(|&(verb, _)| verb)
}

/// A `post` in small letters may as well be an article.
pub(super) fn is_surely_one(word: &[u8], options: &Options) -> bool {
    match meaning(word, false, options) {
        Some(Verb::PassesThrough) => word.iter().all(u8::is_ascii_uppercase),
        verb => verb.is_some(),
    }
}

/// What a word such as `DEL`, `GetObject` or `cache_set` seems to do. A POST is much like a write.
pub(super) fn likely_op(text: &[u8]) -> Option<Op> {
    let is_name =
        text.len() < 40 && text.iter().all(|it| it.is_ascii_alphabetic() || b"._-".contains(it));
    let words = is_name.then(|| usual::words(text))?;
    words.iter().filter(|word| word.len() > 1 || words.len() == 1).find_map(|word| match built_in(
        word.as_bytes(),
    )? {
        Verb::Does(event) => Some(event.op),
        Verb::PassesThrough => text.iter().all(u8::is_ascii_uppercase).then_some(Op::Write),
    })
}

pub(super) fn looks_like_no_read(text: &[u8]) -> bool {
    likely_op(text).is_some_and(|op| op != Op::Read)
}

/// The flags for each reading of a column that has these unknown words.
pub(super) fn advice(unknown: &[&str]) -> String {
    match guess(unknown) {
        Some(flags) => format!(
            "Say which are --reads, --writes and --deletes; a guess is {flags}\nOr take every row as a read with --op none. "
        ),
        None => {
            "If the column holds no operations, --op none takes every row as a read. ".to_owned()
        }
    }
}

/// Flags that give each of the words a meaning, unless they are too many to type.
pub(super) fn guess(unknown: &[&str]) -> Option<String> {
    const MOST_WORDS: usize = 30;
    let can_be_typed = |word: &&str| word.len() < 60 && !word.contains([',', '\u{fffd}']);
    let flags = ["--reads", "--writes", "--deletes"].into_iter().filter_map(|flag| {
        let words =
            Vec::from_iter(unknown.iter().copied().filter(|word| likeliest_flag(word) == flag));
        (!words.is_empty()).then(|| format!("{flag} {}", typed(words.join(","))))
    });
    (unknown.len() <= MOST_WORDS && unknown.iter().all(can_be_typed))
        .then(|| Vec::from_iter(flags).join(" "))
}

fn likeliest_flag(word: &str) -> &'static str {
    const SCSI_WRITES: &str = "0a 2a 8a aa";
    let word = word.to_lowercase();
    let has = |parts: &str| holds_any(&word, parts);
    if has("del remov evict invalid purge") {
        "--deletes"
    } else if has("put set writ insert updat stor")
        || is_among(word.trim_start_matches("0x").as_bytes(), SCSI_WRITES)
    {
        "--writes"
    } else {
        "--reads"
    }
}
