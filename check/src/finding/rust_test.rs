//! A failure as a test to paste.

use std::fmt::{self, Write};

use crate::failure::{Failure, Problem, View};
use crate::model::{InRust, Model};
use crate::script::{Call, to_text};

pub(super) fn write(
    out: &mut impl Write,
    Failure { calls, mode, problem, .. }: &Failure,
    model: &Model,
    type_path: Option<&str>,
) -> fmt::Result {
    let InRust { trait_path, checker, stand_in, statement } = model.in_rust;
    let Some(subject) = type_path.map(as_in_scope).or(stand_in).filter(|it| !it.is_empty()) else {
        return Ok(());
    };
    writeln!(out, "#[test]\nfn follows_the_rules() {{")?;
    // An assertion needs one right answer, and cannot catch an endless loop.
    if mode.view == View::Answers && model.keeps_lru_order && *problem != Problem::Hung {
        writeln!(out, "    use {trait_path};")?;
        let mut state = (model.state)();
        let lines = calls.iter().map(|call| statement(call, state.step(call).answer, subject));
        for run in lines.collect::<Vec<_>>().chunk_by(PartialEq::eq) {
            match run.len() {
                1 => writeln!(out, "    {}", run[0]),
                times => writeln!(out, "    for _ in 0..{times} {{ {} }}", run[0]),
            }?;
        }
    } else if calls.iter().all(Call::is_well_formed) {
        let subject = match mode.view {
            View::Colliding => {
                let bare = subject.split('<').next().unwrap_or(subject);
                format!("{bare}<grimoire_check::Colliding>")
            }
            _ => subject.to_owned(),
        };
        writeln!(out, "    let script = {:?};", to_text(calls))?;
        writeln!(out, "    grimoire_check::{checker}_script::<{subject}>(script).unwrap();")?;
    } else {
        writeln!(out, "    grimoire_check::{checker}::<{subject}>().unwrap();")?;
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
