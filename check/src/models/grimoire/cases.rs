//! The rules as named scripts. Their answers are written out, so they check the oracle too.

use super::calls::{GrimoireVerb, TABLE, prepare};
use crate::script::{Call, parse};

/// A name, calls split by `;`, and the answers. `MAX` is the largest number the contender takes.
const CASES: [(&str, &str, &str); 19] = [
    (
        "first example",
        "new 3; prepare frost 2 3; prepare gale 2 2; prepare blaze 5 1; prepare ward 3 2; held",
        r#"true true true true ["blaze","gale","ward"]"#,
    ),
    (
        "second example",
        "new 2; prepare blaze 5 1; prepare storm 4 2; prepare spark 3 4",
        "true true false",
    ),
    (
        "third example",
        "new 1; prepare ward 2 2; bind ward; cast ward; cast ward; cast ward",
        "true true 1 0 -1",
    ),
    (
        "the weakest goes first, and the stalest among equals",
        "new 3; prepare a 2 1; prepare b 1 1; prepare c 2 1; prepare d 3 1; held; prepare e 3 1; held",
        r#"true true true true ["a","c","d"] true ["c","d","e"]"#,
    ),
    (
        "a cast is a use",
        "new 2; prepare a 1 2; prepare b 1 2; cast a; prepare c 1 1; held",
        r#"true true 1 true ["a","c"]"#,
    ),
    (
        "an equal newcomer displaces, and a weaker one does not",
        "new 1; prepare a 2 1; prepare b 1 1; prepare c 2 1; held",
        r#"true false true ["c"]"#,
    ),
    (
        "bound spells are passed over",
        "new 2; prepare a 1 1; prepare b 2 1; bind a; prepare c 1 1; prepare d 2 1; held",
        r#"true true true false true ["a","d"]"#,
    ),
    (
        "the last charge forgets a bound spell too",
        "new 1; prepare a 1 1; bind a; cast a; held; unbind a",
        "true true 0 [] false",
    ),
    ("capacity 0 holds nothing", "new 0; prepare a 1 1; bind a; cast a; held", "false false -1 []"),
    (
        "preparing again replaces power and charges, and leaves the binding",
        "new 1; prepare a 5 1; bind a; prepare a 1 3; prepare b 9 1; cast a; unbind a; prepare b 1 1",
        "true true true false 2 true true",
    ),
    (
        "preparing again is a use",
        "new 2; prepare a 1 1; prepare b 1 1; prepare a 1 1; prepare c 1 1; held",
        r#"true true true true ["a","c"]"#,
    ),
    (
        "binding, unbinding and failed calls are not uses",
        "new 2; prepare a 2 1; prepare b 2 1; bind a; bind a; unbind a; prepare c 1 1; cast c; \
         prepare d 2 1; held",
        r#"true true true true true false -1 true ["b","d"]"#,
    ),
    (
        "an unbound spell returns to its old place",
        "new 3; prepare a 1 1; prepare b 1 1; prepare c 1 1; bind a; prepare d 1 1; unbind a; \
         prepare e 1 1; held",
        r#"true true true true true true true ["c","d","e"]"#,
    ),
    (
        "a reused slot starts unbound",
        "new 1; prepare a 1 1; bind a; cast a; prepare b 1 1; prepare c 1 1",
        "true true 0 true true",
    ),
    (
        "with every spell bound, a prepare is refused",
        "new 2; prepare a 1 1; prepare b 1 1; bind a; bind b; prepare c MAX 1",
        "true true true true false",
    ),
    // This case must come before the next. A contender that allocates ahead panics here, which
    // can be caught, while at 2^32 it would abort.
    (
        "the largest capacity",
        "new MAX; prepare a 1 1; prepare b 1 1; held",
        r#"true true ["a","b"]"#,
    ),
    ("capacity 2^32 is not 0", "new 4294967296; prepare a 1 1; held", r#"true ["a"]"#),
    (
        "the largest power and charges",
        "new 1; prepare a MAX MAX; prepare b MAX-1 1; cast a; prepare c MAX 1",
        "true false MAX-1 true",
    ),
    (
        "reading is not a use",
        "new 2; prepare b 1 1; prepare a 1 1; held; prepare c 1 1; held",
        r#"true true ["a","b"] true ["a","c"]"#,
    ),
];

/// Each case's name and calls. Only Rust can be handed `bad_arguments`: no script holds them.
pub(super) fn all(most: u64, bad_arguments: bool) -> Vec<(&'static str, Vec<Call>)> {
    let read = |text| {
        let text = with_numbers(text, most).replace(';', "\n");
        parse(&text, &[TABLE]).expect("the cases are well formed")
    };
    let mut cases: Vec<_> = CASES.iter().map(|&(name, text, _)| (name, read(text))).collect();
    if bad_arguments {
        let mut calls = read("new 2; prepare a 1 2");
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

fn with_numbers(text: &str, most: u64) -> String {
    text.replace("MAX-1", &(most - 1).to_string()).replace("MAX", &most.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::models::grimoire::oracle::Oracle;
    use crate::state::State;

    #[test]
    fn the_oracle_gives_the_written_answers() {
        for ((name, calls), (_, _, answers)) in all(u64::MAX, false).into_iter().zip(CASES) {
            let mut oracle = Oracle::default();
            let given = calls.iter().map(|call| oracle.step(call).answer.to_string()).skip(1);
            assert_eq!(
                given.collect::<Vec<_>>().join(" "),
                with_numbers(answers, u64::MAX),
                "{name}"
            );
        }
    }
}
