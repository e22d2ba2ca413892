//! The named test cases for the rules of a Grimoire. Their answers are written out, so they check the model
//! too.

use super::calls::{GrimoireVerb, TABLE, prepare};
use crate::models::model::Case;
use crate::script::parse;

/// A blank line ends a case. Its first comment is its name, and the others are the answers. `MAX` is the
/// largest number that the contender takes.
///
/// The largest capacity must come before 2^32. A contender that allocates ahead panics there, which can
/// be caught, while at 2^32 it would abort.
const CASES: &str = include_str!("cases.txt");

pub(super) fn all(most: u64, bad_arguments: bool) -> Vec<Case> {
    let read =
        |text| parse(&with_numbers(text, most), &[TABLE]).expect("the cases are well formed");
    let mut cases = Vec::from_iter(CASES.split("\n\n").map(|it| (comments(it)[0], read(it))));
    if bad_arguments {
        let mut calls = read("new 2\nprepare a 1 2");
        calls.extend([("a", 0, 1), ("a", 1, 0), ("b", 0, 0)].map(|(n, p, c)| prepare(n, p, c)));
        for name in ["", "A", "a ", "a\0", "`", "{", "é", "averylongnamethatendsbadly1"] {
            let others = [GrimoireVerb::Bind, GrimoireVerb::Unbind, GrimoireVerb::Cast]
                .map(|verb| verb.on(name));
            calls.extend([prepare(name, 1, 1)].into_iter().chain(others));
        }
        calls.extend([GrimoireVerb::Held.bare(), GrimoireVerb::Cast.on("a")]);
        cases.push(("bad arguments change nothing", calls));
    }
    cases
}

fn comments(case: &str) -> Vec<&str> {
    case.lines().filter_map(|line| Some(line.split_once("# ")?.1)).collect()
}

fn with_numbers(text: &str, most: u64) -> String {
    text.replace("MAX-1", &(most - 1).to_string()).replace("MAX", &most.to_string())
}

#[test]
fn the_oracle_gives_the_written_answers() {
    use crate::models::state::State;

    for ((name, calls), text) in all(u64::MAX, false).into_iter().zip(CASES.split("\n\n")) {
        let mut oracle = super::oracle::Oracle::default();
        let given = Vec::from_iter(calls.iter().map(|call| oracle.step(call).answer.to_string()));
        assert_eq!(given[1..], comments(&with_numbers(text, u64::MAX))[1..], "{name}");
    }
}
