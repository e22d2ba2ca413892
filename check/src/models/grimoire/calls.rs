//! The calls of a Grimoire, and how each is written as a Rust assertion.

use crate::script::{Answer, Call, Key, calls};

calls! {
    GrimoireVerb, for "a Grimoire":
    Prepare "prepare" (Name, Power, Charges) Store -> Flag;
    Cast    "cast"    (Name)                 Fetch -> Charges;
    Bind    "bind"    (Name)                 Pin   -> Flag;
    Unbind  "unbind"  (Name)                 Unpin -> Flag;
    Held    "held"    ()                     List  -> Names;
}

pub fn prepare(name: impl Into<Key>, power: u64, charges: u64) -> Call {
    GrimoireVerb::Prepare.call(name, [power, charges])
}

pub(super) fn statement(call: &Call, answer: Answer, cache_type: &str) -> String {
    let (name, [first, second]) = (call.key.name(), call.numbers);
    let expression = match GrimoireVerb::of(call) {
        GrimoireVerb::New => {
            return format!("let mut book = <{cache_type} as Grimoire>::new({first});");
        }
        GrimoireVerb::Prepare => format!("book.prepare({name:?}, {first}, {second})"),
        GrimoireVerb::Held => "book.held()".to_owned(),
        _ => format!("book.{}({name:?})", call.verb),
    };
    match answer {
        Answer::Flag(false) => format!("assert!(!{expression});"),
        Answer::Charges(left) => format!("assert_eq!({expression}, {left:?});"),
        Answer::Names(names) if names.is_empty() => format!("assert!({expression}.is_empty());"),
        Answer::Names(names) => format!("assert_eq!({expression}, {names:?});"),
        _ => format!("assert!({expression});"),
    }
}
