//! Interprets the words, such as `HIT` or `TCP_MISS`, with which caches log the outcome of a request.

use crate::event::Outcome;
use crate::formats::text::{is_among, is_missing};

/// A hit is a response that did not wait for the origin server. A compound term such as
/// `TCP_REFRESH_HIT` or `hit-for-pass` gets the outcome of the first row that has one of its words.
const WORDS: [(Outcome, &str); 4] = [
    (
        Outcome::Bypassed,
        "bypass bypassed pass hitpass pipe dynamic uncacheable nocache nostore private none unknown ignored \
         denied tunnel synth redirect error exceeded generated",
    ),
    (Outcome::Miss, "miss missed hitmiss shield remote partial no not uncached"),
    (Outcome::Expired, "expired refresh revalidated conditional"),
    (Outcome::Hit, "hit stale updating fresh found cached"),
];

/// Whether the field is one of nginx's cache statuses, in nginx's upper-case spelling.
pub(super) fn is_of_nginx(field: &[u8]) -> bool {
    is_among(field, "HIT MISS EXPIRED BYPASS STALE UPDATING REVALIDATED")
        && field.iter().all(u8::is_ascii_uppercase)
}

/// Whether the field is so clearly an outcome that its column can be detected without a known name.
pub(super) fn is_plain(field: &[u8]) -> bool {
    let (first, rest) = field.split_at(memchr::memchr(b' ', field).unwrap_or(field.len()));
    // As in `[HIT]`, `Cache: HIT` and `0.01|HIT`.
    let bare = field.split(|byte| b"[]():|".contains(byte)).rfind(|it| !it.is_empty());
    (is_among(first, "hit miss") && (rest.is_empty() || rest.starts_with(b" from ")))
        || field.starts_with(b"TCP_")
        || bare.is_some_and(|it| matches!(it.trim_ascii(), b"HIT" | b"MISS" | b"BYPASS"))
        || is_of_nginx(field)
        || of_cache_status(field).is_some()
}

pub(super) fn truth(field: &[u8]) -> Option<bool> {
    let is_true = is_among(field, "1 true yes t y");
    (is_true || is_among(field, "0 false no f n")).then_some(is_true)
}

pub(crate) fn outcome(field: &[u8]) -> Outcome {
    if is_among(field, "hit") || truth(field) == Some(true) {
        return Outcome::Hit;
    } else if is_among(field, "miss") || truth(field) == Some(false) {
        return Outcome::Miss;
    } else if is_missing(field) && !is_among(field, "none") {
        return Outcome::Blank;
    } else if is_among(field, "no-cache no_cache no-store no_store") {
        return Outcome::Bypassed;
    }
    // If several caches are listed, the last one is nearest to the client.
    let last = outside_quotes(field, b',').last().unwrap_or(field);
    let terms = last.split(|byte| b" ;(".contains(byte)).filter(|it| !it.is_empty());
    let terms =
        terms.take_while(|it| !is_among(it, "from")).take(if last.contains(&b';') { 2 } else { 4 });
    // Prefer a standalone word to a word inside what may be a cache's name, such as `shield-ams`.
    let of_word = |word| of_words(std::iter::once(word));
    let of_terms = || terms.clone().find_map(of_word).or_else(|| terms.clone().find_map(of_term));
    of_cache_status(last).or_else(of_terms).unwrap_or(Outcome::Unrecognized)
}

fn of_term(term: &[u8]) -> Option<Outcome> {
    let words = term.split(|byte| !byte.is_ascii_alphabetic()).flat_map(|part| {
        part.chunk_by(|before, next| !(before.is_ascii_lowercase() && next.is_ascii_uppercase()))
    });
    of_words(words)
}

fn of_words<'w>(words: impl Iterator<Item = &'w [u8]> + Clone) -> Option<Outcome> {
    WORDS.iter().find(|(_, known)| words.clone().any(|it| is_among(it, known))).map(|row| row.0)
}

/// The `Cache-Status` header of RFC 9211, as in `Edge; fwd=uri-miss; stored`.
fn of_cache_status(member: &[u8]) -> Option<Outcome> {
    outside_quotes(member, b';')
        .skip(1)
        .filter_map(|parameter| match parameter {
            b"hit" | b"hit=?1" => Some(Outcome::Hit),
            b"fwd=bypass" | b"fwd=method" | b"fwd=request" => Some(Outcome::Bypassed),
            b"fwd=stale" => Some(Outcome::Expired),
            _ => parameter.starts_with(b"fwd=").then_some(Outcome::Miss),
        })
        .last()
}

/// Splits at each separator that is not in quotes. In a text with `=` parameters, a comma splits only
/// if a space follows it, because an unquoted key may contain commas.
fn outside_quotes(text: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let (mut at, mut in_quotes, is_plain) = (0, false, !text.contains(&b'='));
    let splits = move |&byte: &u8| {
        (at, in_quotes) = (at + 1, in_quotes ^ (byte == b'"'));
        byte == separator && !in_quotes && (byte != b',' || is_plain || text.get(at) == Some(&b' '))
    };
    text.split(splits).map(<[u8]>::trim_ascii)
}
