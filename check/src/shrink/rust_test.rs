//! Writes a finding as a Rust test that the user can paste.

use std::fmt::{self, Write};

use super::runs::{Run, runs};
use crate::api::finding::Finding;
use crate::judge::mode::View;
use crate::judge::problem::Kind;
use crate::models::model::{InRust, Model};
use crate::script::{Call, to_text};

const MAX_STATEMENTS: usize = 40;

pub(super) fn write(
    out: &mut impl Write,
    Finding { calls, mode, problem, .. }: &Finding,
    model: &Model,
    type_path: Option<&str>,
    settles: bool,
) -> fmt::Result {
    let InRust { trait_path, checker, stand_in, statement } = model.in_rust;
    let cache_type = type_path.map(as_in_scope).or(stand_in.map(str::to_owned));
    let Some(cache_type) = cache_type.filter(|it| !it.is_empty()) else { return Ok(()) };
    let mut state = model.new_state();
    let statements = calls.iter().map(|call| statement(call, state.step(call).answer, &cache_type));
    // An assertion needs one right answer, and cannot catch an endless loop, a leak or a crash.
    let can_assert = mode.view == View::Answers && model.keeps_lru_order && !settles;
    let can_assert = can_assert && matches!(problem.kind, Kind::Answer { .. } | Kind::Broke);
    let statements = statements.collect::<Option<Vec<_>>>().filter(|_| can_assert);
    let statements = statements.as_deref().map(|it| Vec::from_iter(it.chunk_by(PartialEq::eq)));

    writeln!(out, "#[test]\nfn follows_the_rules() {{")?;
    if let Some(statements) = statements.filter(|it| it.len() <= MAX_STATEMENTS) {
        writeln!(out, "    use {trait_path};")?;
        for run in statements {
            match run.len() {
                1 => writeln!(out, "    {}", run[0]),
                times => writeln!(out, "    for _ in 0..{times} {{ {} }}", run[0]),
            }?;
        }
    } else if calls.iter().all(Call::is_well_formed) {
        let cache_type = match mode.view {
            View::Colliding => {
                let bare = cache_type.split('<').next().unwrap_or(&cache_type);
                format!("{bare}<grimoire_check::Colliding>")
            }
            _ => cache_type,
        };
        let script = write_script(out, calls)?;
        writeln!(out, "    grimoire_check::{checker}_script::<{cache_type}>({script}).unwrap();")?;
    } else {
        writeln!(out, "    grimoire_check::{checker}::<{cache_type}>().unwrap();")?;
    }
    writeln!(out, "}}")
}

/// For a script with threads, which fails only in some runs.
pub(super) fn write_loop(
    out: &mut impl Write,
    calls: &[Call],
    type_path: &str,
    plays: usize,
) -> fmt::Result {
    if type_path.is_empty() {
        return Ok(());
    }
    writeln!(out, "#[test]\nfn has_no_race() {{")?;
    let (script, cache_type) = (write_script(out, calls)?, as_in_scope(type_path));
    writeln!(out, "    for _ in 0..{plays} {{")?;
    writeln!(
        out,
        "        grimoire_check::check_shared_script::<{cache_type}>({script}).unwrap();"
    )?;
    writeln!(out, "    }}\n}}")
}

/// Returns the expression for the script as a `&str`.
fn write_script(out: &mut impl Write, calls: &[Call]) -> Result<&'static str, fmt::Error> {
    let runs = runs(calls);
    if runs.len() == calls.len() {
        return writeln!(out, "    let script = {:?};", to_text(calls)).map(|()| "script");
    }
    writeln!(out, "    let script = [")?;
    for run in runs {
        match run {
            Run::One(call) => writeln!(out, "        {:?}.to_owned(),", to_text([call])),
            Run::Repeat(round, times) => {
                writeln!(out, "        {:?}.repeat({times}),", to_text(round))
            }
            Run::Counting(calls) => {
                let (first, last) = (&calls[0], &calls[calls.len() - 1].key);
                let line = first
                    .to_string()
                    .escape_debug()
                    .to_string()
                    .replace('{', "{{")
                    .replace('}', "}}");
                let line = line.replacen(&format!(" {}", first.key), " {key}", 1);
                let keys = format!("({}..={last}_u64)", first.key);
                writeln!(out, "        {keys}.map(|key| format!(\"{line}\\n\")).collect(),")
            }
        }?;
    }
    writeln!(out, "    ];").map(|()| "&script.concat()")
}

/// Strips the modules from a user's type names, since a crate cannot name itself and the types are in scope
/// where they are checked. Two types with the same name keep as much of their paths as tells them apart.
fn as_in_scope(types: &str) -> String {
    fn bare(part: &str) -> &str {
        part.trim_end_matches(['<', '>', ',', ' '])
    }
    let parts = || types.split_inclusive(['<', ' ']);
    let shorten = |part: &str| match part.rsplit_once("::") {
        Some((_, name)) if part.starts_with("grimoire_check::") => {
            format!("grimoire_check::{name}")
        }
        Some((_, name)) if !part.starts_with("grimoire_") => {
            let is_namesake =
                |it: &&str| *it != bare(part) && it.rsplit("::").next() == Some(bare(name));
            let Some(namesake) = parts().map(bare).find(is_namesake) else {
                return name.to_owned();
            };
            let shared =
                part.split("::").zip(namesake.split("::")).take_while(|(a, b)| a == b).count();
            Vec::from_iter(part.split("::").skip(shared)).join("::")
        }
        _ => part.to_owned(),
    };
    parts().map(shorten).collect()
}

#[test]
fn types_lose_their_modules_unless_they_share_a_name() {
    assert_eq!(as_in_scope("app::tests::Mine<app::Key>"), "Mine<Key>");
    assert_eq!(as_in_scope("app::new::Cache, app::old::Cache"), "new::Cache, old::Cache");
    assert_eq!(as_in_scope("app::Cache<1>, app::Cache<2>"), "Cache<1>, Cache<2>");
}
