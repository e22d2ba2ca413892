//! A script's text into calls.

use compact_str::{CompactString, ToCompactString};
use grimoire_cache::{Name, Refusal};
use grimoire_common::words::{number, quoted};

use super::{Call, Verb};

/// Why a script of nothing but `new` is refused.
pub const NO_ANSWERS: &str = "the script has no calls that answer";

/// A whole script. The error is made to follow the script's name, as in ", line 3: …".
pub fn parse(text: &str) -> Result<Vec<Call>, String> {
    let (mut parser, mut calls) = (Parser::default(), Vec::new());
    for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1_u64..) {
        let call = parser.line(line);
        calls.extend(call.map_err(|cause| format!(", line {number}: {cause}"))?);
    }
    if calls.iter().all(|call| matches!(call, Call::New(_))) {
        return Err(format!(": {NO_ANSWERS}"));
    }
    Ok(calls)
}

/// Reads a script a line at a time.
#[derive(Default)]
pub struct Parser {
    has_started: bool,
    /// The first after `new`, which tells the kind of cache that the script is for.
    first_verb: Option<Verb>,
}

impl Parser {
    /// The call on a line, if it has one.
    pub fn line(&mut self, line: &str) -> Result<Option<Call>, String> {
        let Some(call) = call(line)? else { return Ok(None) };
        match call.verb() {
            Verb::New => self.has_started = true,
            _ if !self.has_started => return Err("a call before `new CAPACITY`".to_owned()),
            verb => {
                let first = *self.first_verb.get_or_insert(verb);
                if first.is_plain() != verb.is_plain() {
                    return Err(format!("`{verb}` and `{first}` are for different kinds of cache"));
                }
            }
        }
        Ok(Some(call))
    }
}

fn call(line: &str) -> Result<Option<Call>, String> {
    let code = line.split_once('#').map_or(line, |(code, _)| code);
    // Scripts that were joined into one file keep their byte-order marks.
    let words: Vec<&str> = code.trim_start_matches('\u{feff}').split_whitespace().collect();
    let Some((word, arguments)) = words.split_first() else { return Ok(None) };
    let Some(verb) = Verb::all().find(|verb| word.eq_ignore_ascii_case(verb.word())) else {
        let verbs = Vec::from_iter(Verb::all().map(Verb::word)).join(", ");
        return Err(format!("unknown verb {}; the verbs are {verbs}", quoted(word)));
    };
    let parameters = verb.usage().split(' ').skip(1);
    if parameters.clone().count() != arguments.len() {
        return Err(format!("expected `{}`, found {}", verb.usage(), quoted(code.trim())));
    }
    let (mut subject, mut power, mut amount) = (CompactString::default(), 0, 0);
    for (parameter, word) in parameters.zip(arguments) {
        match parameter {
            "NAME" => subject = name(word)?,
            "KEY" => subject = number(word, "the key", 0, u64::MAX)?.to_compact_string(),
            "POWER" => power = number(word, "the power", 1, u64::MAX)?,
            "CHARGES" => amount = number(word, "the charges", 1, u64::MAX)?,
            "VALUE" => amount = number(word, "the value", 0, u64::MAX)?,
            _ => amount = number(word, "the capacity", 0, usize::MAX as u64)?,
        }
    }
    Ok(Some(verb.call(subject, power, amount)))
}

fn name(word: &str) -> Result<CompactString, String> {
    match Name::new(word) {
        Some(_) => Ok(word.into()),
        None => Err(format!("bad name {}: {}", quoted(word), Refusal::BadName)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::script::to_text;

    fn read(text: &str) -> Result<String, String> {
        parse(text).map(|calls| to_text(&calls)).map_err(|cause| format!("s{cause}"))
    }

    #[test]
    fn a_script_as_people_type_it_reads_as_a_clean_one() {
        let typed = "\u{feff}# title\r\nNEW\t3\r\n\r\n  Prepare  a 1\t2 # why\r\nCast a\nBIND a\nunbind a\nheld";
        assert_eq!(read(typed).unwrap(), "new 3\nprepare a 1 2\ncast a\nbind a\nunbind a\nheld\n");
        assert_eq!(read("new 1\nPUT 007 +0\nPop_Oldest").unwrap(), "new 1\nput 7 0\npop_oldest\n");
    }

    #[test]
    fn an_error_names_the_line_and_the_cause() {
        for (text, cause) in [
            ("\nheld", "s, line 2: a call before `new CAPACITY`"),
            ("new -1", "s, line 1: the capacity must be a whole number from 0"),
            ("new 1\ncast Frost", "s, line 2: bad name \"Frost\""),
            ("new 1\nprepare a 0 1", "s, line 2: the power must be a whole number from 1"),
            ("new 1\nprepare a 1 18446744073709551616", "s, line 2: the charges must be"),
            ("new 1\nprepare a 1", "s, line 2: expected `prepare NAME POWER CHARGES`"),
            ("new 1\nheld a", "s, line 2: expected `held`"),
            ("new 1\nput a 1", "s, line 2: the key must be a whole number from 0"),
            ("new 1\nput 1 1\nheld", "s, line 3: `held` and `put` are for different kinds"),
            ("new 1\nfrob", "s, line 2: unknown verb \"frob\""),
            ("new 1", "s: the script has no calls"),
        ] {
            let error = read(text).unwrap_err();
            assert!(error.starts_with(cause), "{error}");
        }
    }
}
