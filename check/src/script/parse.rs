//! Parses the text of a script into calls.

use grimoire_cache::{Name, Refusal};
use grimoire_common::words::{number, quoted};

use super::call::{Call, Key};
use super::verb::{MAX_VIAS, NEW, Parameter, Table, Verb};

/// The error for an empty script. A lone `new` is a valid script, since it can panic or leak.
pub const NO_CALLS: &str = "the script has no calls";

/// A whole script. The error is made to follow the script's name, as in ", line 3: …".
pub fn parse(text: &str, tables: &[Table]) -> Result<Vec<Call>, String> {
    let (mut parser, mut calls) = (Parser::new(tables), Vec::new());
    for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1_u64..) {
        let call = parser.line(line);
        calls.extend(call.map_err(|cause| format!(", line {number}: {cause}"))?);
    }
    if calls.is_empty() {
        return Err(format!(": {NO_CALLS}"));
    }
    Ok(calls)
}

/// Reads a script a line at a time.
pub struct Parser {
    verbs: Vec<&'static Verb>,
    has_started: bool,
    /// The first verb after `new`, which decides the kind of cache that the script is for.
    first_verb: Option<&'static Verb>,
}

impl Parser {
    pub fn new(tables: &[Table]) -> Self {
        let verbs = [&NEW].into_iter().chain(tables.iter().copied().flatten()).collect();
        Self { verbs, has_started: false, first_verb: None }
    }

    /// The call on a line, if it has one.
    pub fn line(&mut self, line: &str) -> Result<Option<Call>, String> {
        let code = line.split_once('#').map_or(line, |(code, _)| code);
        // Scripts that were joined into one file keep their byte-order marks.
        let words: Vec<&str> = code.trim_start_matches('\u{feff}').split_whitespace().collect();
        let Some((word, arguments)) = words.split_first() else { return Ok(None) };
        let Some(&verb) = self.verbs.iter().find(|it| word.eq_ignore_ascii_case(it.word)) else {
            let verbs = Vec::from_iter(self.verbs.iter().map(|verb| verb.word)).join(", ");
            return Err(format!("unknown call {}; the calls are {verbs}", quoted(word)));
        };
        let (arguments, choices) = arguments.split_at(verb.parameters.len().min(arguments.len()));
        let is_a_choice = |pair: &[&str]| pair.len() == 2 && pair[0].eq_ignore_ascii_case("via");
        if verb.parameters.len() != arguments.len() || !choices.chunks(2).all(is_a_choice) {
            let names: String = verb.parameters.iter().map(|it| format!(" {it:?}")).collect();
            let found = quoted(code.trim());
            return Err(format!("expected `{verb}{}`, found {found}", names.to_uppercase()));
        }
        let call = match choices.len() / 2 {
            0 => call(verb, arguments)?,
            1..=MAX_VIAS => call(verb.through(choices.chunks(2).map(|pair| pair[1])), arguments)?,
            _ => return Err(format!("a call takes `via` at most {MAX_VIAS} times")),
        };
        if call.is_new() {
            self.has_started = true;
        } else if !self.has_started {
            return Err("a script must begin with `new CAPACITY`".to_owned());
        } else if let Some(first) = self.first_verb.filter(|first| first.owner != verb.owner) {
            return Err(format!("`{verb}` and `{first}` are for different kinds of cache"));
        } else {
            self.first_verb.get_or_insert(verb);
        }
        Ok(Some(call))
    }
}

fn call(verb: &'static Verb, arguments: &[&str]) -> Result<Call, String> {
    let (mut key, mut numbers) = (Key::NONE, Vec::new());
    for (&parameter, &word) in verb.parameters.iter().zip(arguments) {
        let read = |most| number(word, parameter.words(), parameter.least(), most);
        match parameter {
            Parameter::Name if Name::new(word).is_none() => {
                return Err(format!("bad name {}: {}", quoted(word), Refusal::BadName));
            }
            Parameter::Name => key = word.into(),
            Parameter::Key => key = read(u64::MAX)?.into(),
            Parameter::Capacity => numbers.push(read(usize::MAX as u64)?),
            _ => numbers.push(read(u64::MAX)?),
        }
    }
    Ok(Call::with(verb, key, |_| numbers.remove(0)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::models::tables;
    use crate::script::to_text;

    fn read(text: &str) -> Result<String, String> {
        parse(text, &tables()).map(|calls| to_text(&calls)).map_err(|cause| format!("s{cause}"))
    }

    #[test]
    fn a_script_as_people_type_it_reads_as_a_clean_one() {
        let typed = "\u{feff}# title\r\nNEW\t3\r\n\r\n  Prepare  a 1\t2 # why\r\nCast a\nBIND a\nunbind a\nheld";
        assert_eq!(read(typed).unwrap(), "new 3\nprepare a 1 2\ncast a\nbind a\nunbind a\nheld\n");
        assert_eq!(read("new 1\nPUT 007 +0\nPop_Oldest").unwrap(), "new 1\nput 7 0\npop_oldest\n");
        let choices = read("new 1 via sparse\nGET 1  VIA get_mut via via # why").unwrap();
        assert_eq!(choices, "new 1 via sparse\nget 1 via get_mut via via\n");
    }

    #[test]
    fn an_error_names_the_line_and_the_cause() {
        for (text, cause) in [
            ("\nheld", "s, line 2: a script must begin with `new CAPACITY`"),
            ("new -1", "s, line 1: the capacity must be a whole number from 0"),
            ("new 1\ncast Frost", "s, line 2: bad name \"Frost\""),
            ("new 1\nprepare a 0 1", "s, line 2: the power must be a whole number from 1"),
            ("new 1\nprepare a 1 18446744073709551616", "s, line 2: the charges must be"),
            ("new 1\nprepare a 1", "s, line 2: expected `prepare NAME POWER CHARGES`"),
            ("new 1\nheld a", "s, line 2: expected `held`"),
            ("new 1\nput a 1", "s, line 2: the key must be a whole number from 0"),
            ("new 1\nput 1 1\nheld", "s, line 3: `held` and `put` are for different kinds"),
            ("new 1\nget 1 via", "s, line 2: expected `get KEY`"),
            ("new 1\nfrob", "s, line 2: unknown call \"frob\""),
            ("# nothing", "s: the script has no calls"),
        ] {
            let error = read(text).unwrap_err();
            assert!(error.starts_with(cause), "{error}");
        }
    }
}
