//! Helpers that classify and parse the text of one field.

use grimoire_common::words::number;
use regex::bytes::Regex;

/// Compiles a regular expression that is written in this crate, and so is known to be valid.
pub(super) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

pub(super) fn is_number(text: &[u8]) -> bool {
    text.first().is_some_and(|first| b"+-0123456789".contains(first))
        && parsed::<f64>(text).is_some()
}

/// True for a number, and also for a time or a date.
pub(super) fn starts_as_number(field: &[u8]) -> bool {
    unquoted(field).first().is_some_and(u8::is_ascii_digit) || is_number(field)
}

/// Whether the field is blank, or a placeholder such as `-` or `null`.
pub(super) fn is_missing(field: &[u8]) -> bool {
    field.is_empty() || is_among(field, "- na n/a nan null none")
}

/// Whether the field is neither a number nor a missing value.
pub(super) fn is_word(field: &[u8]) -> bool {
    !starts_as_number(field) && !is_missing(field)
}

/// Whether the text equals one of the space-separated `words`, ignoring case.
pub(super) fn is_among(text: &[u8], words: &str) -> bool {
    words.as_bytes().split(|&byte| byte == b' ').any(|word| text.eq_ignore_ascii_case(word))
}

pub(super) fn parsed<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text).ok()?.parse().ok()
}

/// Parses a whole number. Data frames write those as "2.0" or "1e+05", so both are accepted. "1.000"
/// is refused, because it may mean a thousand.
pub(super) fn whole(field: &[u8], what: &str, least: u64) -> Result<u64, String> {
    let field = unquoted(field);
    number(field.strip_suffix(b".0").unwrap_or(field), what, least, u64::MAX).or_else(|cause| {
        let is_whole = |it: &f64| it.fract() == 0.0 && (least as f64..1e15).contains(it);
        let with_exponent =
            parsed(field).filter(|_| field.contains(&b'e') || field.contains(&b'E'));
        with_exponent.filter(is_whole).map(|it| it as u64).ok_or(cause)
    })
}

/// Parses a whole number with thousands separators, as in `7,615`.
pub(super) fn with_separators(field: &[u8]) -> Option<u64> {
    let groups = Vec::from_iter(field.split(|&byte| byte == b','));
    let is_grouped =
        groups[1..].iter().all(|it| it.len() == 3) && (1..=3).contains(&groups[0].len());
    parsed(&groups.concat()).filter(|_| is_grouped && !field.starts_with(b"0"))
}

/// Strips enclosing quotes. Some programs quote the fields of a tab-separated table, which has no
/// quoting.
pub(super) fn unquoted(field: &[u8]) -> &[u8] {
    field.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(field)
}

/// Quotes the text, if necessary, so that a user can paste it into a shell.
pub(super) fn typed(text: impl AsRef<[u8]>) -> String {
    let text = String::from_utf8_lossy(text.as_ref());
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.,:/=".contains(c);
    match !text.is_empty() && text.chars().all(is_plain) {
        true => text.into_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}
