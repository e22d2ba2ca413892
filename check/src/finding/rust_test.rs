//! A failure as a test to paste.

use std::fmt::{self, Write};

use super::has_valid_arguments;
use crate::oracle::Oracle;
use crate::script::{Answer, Call, to_text};
use crate::subject::{Failure, View};

/// `type_path` is `None` for a foreign program.
pub(super) fn write(
    out: &mut impl Write,
    failure: &Failure,
    type_path: Option<&str>,
) -> fmt::Result {
    let Failure { calls, mode, .. } = failure;
    let subject = as_in_scope(type_path.unwrap_or("grimoire_cache::Recommended"));
    writeln!(out, "#[test]\nfn follows_the_rules() {{")?;
    if mode.view == View::Answers {
        writeln!(out, "    use grimoire_cache::Grimoire;")?;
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

fn statement(call: &Call, answer: Option<Answer>, subject: &str) -> String {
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
        Call::Held => "book.held()".to_owned(),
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
