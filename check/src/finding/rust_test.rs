//! A failure as a test to paste.

use std::fmt::{self, Write};

use super::has_valid_arguments;
use crate::oracle::Oracle;
use crate::script::{Answer, Call, Dialect, Verb, to_text};
use crate::subject::{Failure, Problem, View};

/// `type_path` is `None` for a foreign program.
pub(super) fn write(
    out: &mut impl Write,
    failure: &Failure,
    dialect: Dialect,
    type_path: Option<&str>,
) -> fmt::Result {
    let Failure { calls, mode, problem, .. } = failure;
    let subject = match type_path {
        Some(path) => as_in_scope(path),
        None if dialect.is_plain() => return Ok(()),
        None => "grimoire_cache::Recommended",
    };
    writeln!(out, "#[test]\nfn follows_the_rules() {{")?;
    // Neither a duty nor an endless loop can be put as an assertion on one answer.
    if dialect.is_any_policy() || *problem == Problem::Hung {
        writeln!(out, "    let script = {:?};", to_text(calls))?;
        writeln!(out, "    grimoire_check::check_plain_script::<{subject}>(script).unwrap();")?;
    } else if mode.view == View::Answers {
        let (statement, path): (Statement, _) = match dialect {
            Dialect::Grimoire => (grimoire_statement, "grimoire_cache::Grimoire"),
            Dialect::Plain { .. } => (plain_statement, "grimoire_check::PlainCache"),
        };
        writeln!(out, "    use {path};")?;
        let mut oracle = Oracle::new(0);
        let lines = calls.iter().map(|call| statement(call, oracle.answer(call), subject));
        for run in lines.collect::<Vec<_>>().chunk_by(PartialEq::eq) {
            match run.len() {
                1 => writeln!(out, "    {}", run[0]),
                times => writeln!(out, "    for _ in 0..{times} {{ {} }}", run[0]),
            }?;
        }
    } else if calls.iter().all(has_valid_arguments) {
        let subject = match mode.view {
            View::Colliding => {
                let bare = subject.split('<').next().unwrap_or(subject);
                format!("{bare}<grimoire_check::Colliding>")
            }
            _ => subject.to_owned(),
        };
        writeln!(out, "    let script = {:?};", to_text(calls))?;
        writeln!(out, "    grimoire_check::check_script::<{subject}>(script).unwrap();")?;
    } else {
        writeln!(out, "    grimoire_check::check::<{subject}>().unwrap();")?;
    }
    writeln!(out, "}}")
}

/// A user's type without its modules: a crate cannot name itself, and the type is in scope where
/// it is checked.
fn as_in_scope(path: &str) -> &str {
    let before_parameters = path.split('<').next().unwrap_or(path);
    match before_parameters.rfind(':') {
        Some(colon) if !path.starts_with("grimoire_cache::") => &path[colon + 1..],
        _ => path,
    }
}

/// A call, with an assertion of its answer, for a type.
type Statement = fn(&Call, Option<Answer>, &str) -> String;

/// The trait is named in each call, since the cache may have methods of the same names.
fn plain_statement(call: &Call, answer: Option<Answer>, subject: &str) -> String {
    let (verb, key, _, number) = call.parts();
    let arguments =
        key.map(str::to_owned).into_iter().chain(number.map(|number| number.to_string()));
    let arguments: String = arguments.map(|argument| format!(", {argument}")).collect();
    let borrow = if matches!(call, Call::Len | Call::Duplicate) { "&" } else { "&mut " };
    let unwrap = if Verb::OPTIONAL.contains(&verb) { ".unwrap()" } else { "" };
    let expression = format!("PlainCache::{verb}({borrow}cache{arguments}){unwrap}");
    let expected = match (call, answer) {
        (Call::New(capacity), _) => {
            return format!("let mut cache = <{subject} as PlainCache>::new({capacity});");
        }
        (Call::Duplicate, _) => return format!("cache = {expression};"),
        (_, Some(Answer::Value(value))) => format!("{value:?}"),
        (_, Some(Answer::Entry(entry))) => format!("{entry:?}"),
        (_, Some(Answer::Keys(keys))) if keys.is_empty() => "[0_u64; 0]".to_owned(),
        (_, Some(Answer::Done) | None) => return format!("{expression};"),
        (_, Some(answer)) => answer.to_string(),
    };
    format!("assert_eq!({expression}, {expected});")
}

fn grimoire_statement(call: &Call, answer: Option<Answer>, subject: &str) -> String {
    let expression = match call {
        Call::New(capacity) => {
            return format!("let mut book = <{subject} as Grimoire>::new({capacity});");
        }
        Call::Prepare { name, power, charges } => {
            format!("book.prepare({name:?}, {power}, {charges})")
        }
        Call::Cast(name) => format!("book.cast({name:?})"),
        Call::Bind(name) => format!("book.bind({name:?})"),
        Call::Unbind(name) => format!("book.unbind({name:?})"),
        _ => "book.held()".to_owned(),
    };
    match answer {
        Some(Answer::Flag(false)) => format!("assert!(!{expression});"),
        Some(Answer::Charges(left)) => format!("assert_eq!({expression}, {left:?});"),
        Some(Answer::Names(names)) if names.is_empty() => {
            format!("assert!({expression}.is_empty());")
        }
        Some(Answer::Names(names)) => format!("assert_eq!({expression}, {names:?});"),
        _ => format!("assert!({expression});"),
    }
}
