//! Interprets the words in a column of operations, such as `get`, `set` and `del`.

use super::common_names;
use crate::event::{Event, Op, Renewal};
use crate::formats::text::{is_among, typed};
use crate::options::Options;

/// What a word means.
#[derive(Clone, Copy)]
pub(super) enum Verb {
    Does(Event),
    /// An HTTP method that a cache forwards to the origin server.
    PassesThrough,
}

const VERBS: [(Verb, &str); 5] = [
    (Verb::Does(Event::READ), "get gets read r head"),
    (Verb::Does(Event::of(Op::Write)), "set put write w add insert update replace cas"),
    // As in memcached, these keep the TTL of a cached entry.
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

/// Whether the word is certainly an operation. A lower-case `post` could also mean an article.
pub(super) fn is_surely_one(word: &[u8], options: &Options) -> bool {
    match meaning(word, false, options) {
        Some(Verb::PassesThrough) => word.iter().all(u8::is_ascii_uppercase),
        verb => verb.is_some(),
    }
}

/// Guesses the operation of a word such as `DEL`, `GetObject` or `cache_set`. A POST counts as a write.
pub(super) fn likely_op(text: &[u8]) -> Option<Op> {
    let is_name =
        text.len() < 40 && text.iter().all(|it| it.is_ascii_alphabetic() || b"._-".contains(it));
    let words = is_name.then(|| common_names::words(text))?;
    let mut words = words.iter().filter(|word| word.len() > 1 || words.len() == 1);
    words.find_map(|word| match built_in(word.as_bytes())? {
        Verb::Does(event) => Some(event.op),
        Verb::PassesThrough => text.iter().all(u8::is_ascii_uppercase).then_some(Op::Write),
    })
}

pub(super) fn looks_like_no_read(text: &[u8]) -> bool {
    likely_op(text).is_some_and(|op| op != Op::Read)
}

/// Advice on which flags to pass for an operation column that has these unknown words.
pub(crate) fn advice(unknown: &[&str]) -> String {
    match guess(unknown) {
        Some(flags) => format!(
            "Classify them with --reads, --writes and --deletes, probably as {flags}\nTo count every row as a read, pass --op none. "
        ),
        None => {
            "If the column does not hold operations, pass --op none to count every row as a read. "
                .to_owned()
        }
    }
}

/// Flags that classify each unknown word by a guess, or `None` if the words are impractical to type.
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
    let has = |parts: &str| parts.split(' ').any(|part| word.contains(part));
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
