//! A script's text into calls.

use compact_str::CompactString;
use grimoire_cache::{Name, Refusal};

use super::Call;
use crate::words::{number, quoted};

/// Why a script of nothing but `new` is refused.
pub const NO_ANSWERS: &str = "the script has no calls that answer";

/// A whole script. The error is made to follow the script's name, as in ", line 3: …".
pub fn parse(text: &str) -> Result<Vec<Call>, String> {
    let mut calls = Vec::new();
    for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1_u64..) {
        let call = parse_line(line, !calls.is_empty());
        calls.extend(call.map_err(|cause| format!(", line {number}: {cause}"))?);
    }
    if calls.iter().all(|call| matches!(call, Call::New(_))) {
        return Err(format!(": {NO_ANSWERS}"));
    }
    Ok(calls)
}

/// The call on a line, if it has one. `started` says whether a `new` has been read.
pub fn parse_line(line: &str, started: bool) -> Result<Option<Call>, String> {
    match call(line)? {
        Some(call) if !started && !matches!(call, Call::New(_)) => {
            Err("a call before `new CAPACITY`".to_owned())
        }
        call => Ok(call),
    }
}

fn call(line: &str) -> Result<Option<Call>, String> {
    let code = line.split_once('#').map_or(line, |(code, _)| code);
    // Scripts that were joined into one file keep their byte-order marks.
    let words: Vec<&str> = code.trim_start_matches('\u{feff}').split_whitespace().collect();
    let Some((verb, arguments)) = words.split_first() else { return Ok(None) };
    let usage = |form: &str| Err(format!("expected `{form}`, found {}", quoted(code.trim())));
    Ok(Some(match (verb.to_ascii_lowercase().as_str(), arguments) {
        ("new", [capacity]) => {
            Call::New(number(capacity, "the capacity", 0, usize::MAX as u64)? as usize)
        }
        ("prepare", [spell, power, charges]) => Call::Prepare {
            name: name(spell)?,
            power: number(power, "the power", 1, u64::MAX)?,
            charges: number(charges, "the charges", 1, u64::MAX)?,
        },
        ("cast", [spell]) => Call::Cast(name(spell)?),
        ("bind", [spell]) => Call::Bind(name(spell)?),
        ("unbind", [spell]) => Call::Unbind(name(spell)?),
        ("held", []) => Call::Held,
        ("new", _) => return usage("new CAPACITY"),
        ("prepare", _) => return usage("prepare NAME POWER CHARGES"),
        (verb @ ("cast" | "bind" | "unbind"), _) => return usage(&format!("{verb} NAME")),
        ("held", _) => return usage("held"),
        _ => {
            let verbs = "new, prepare, cast, bind, unbind and held";
            return Err(format!("unknown verb {}; the verbs are {verbs}", quoted(verb)));
        }
    }))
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
            ("new 1\nfrob", "s, line 2: unknown verb \"frob\""),
            ("new 1", "s: the script has no calls"),
        ] {
            let error = read(text).unwrap_err();
            assert!(error.starts_with(cause), "{error}");
        }
    }
}
