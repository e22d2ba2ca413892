//! The calls of a plain cache.

use crate::script::{Answer, Call, Key, calls};

calls! {
    PlainVerb, for "a plain cache":
    Put             "put"               (Key, Value) Store   -> Done;
    Get             "get"               (Key)        Fetch   -> Value;
    Remove          "remove"            (Key)        Remove  -> Value;
    Len             "len"               ()           Count   -> Len;
    Peek            "peek"              (Key)        Peek    -> Value optional;
    Contains        "contains"          (Key)        Peek    -> Flag  optional;
    PopOldest       "pop_oldest"        ()           Pop     -> Entry optional;
    Resize          "resize"            (Capacity)   Resize  -> Done  optional;
    Clear           "clear"             ()           Rebuild -> Done  optional;
    KeysOldestFirst "keys_oldest_first" ()           List    -> Keys  optional;
    Duplicate       "duplicate"         ()           Rebuild -> Done  optional;
}

pub fn put(key: Key) -> Call {
    PlainVerb::Put.call(key, [1, 0])
}

/// The trait is named in each call, since the cache may have methods of the same names.
pub(super) fn statement(call: &Call, answer: Answer, subject: &str) -> String {
    let text = call.to_string();
    let arguments: String = text.split(' ').skip(1).map(|word| format!(", {word}")).collect();
    let verb = PlainVerb::of(call);
    let borrow = if matches!(verb, PlainVerb::Len | PlainVerb::Duplicate) { "&" } else { "&mut " };
    let unwrap = if call.verb.is_optional { ".unwrap()" } else { "" };
    let expression = format!("PlainCache::{}({borrow}cache{arguments}){unwrap}", call.verb);
    let expected = match (verb, answer) {
        (PlainVerb::New, _) => {
            return format!("let mut cache = <{subject} as PlainCache>::new({});", call.numbers[0]);
        }
        (PlainVerb::Duplicate, _) => return format!("cache = {expression};"),
        (_, Answer::Done) => return format!("{expression};"),
        (_, Answer::Value(value)) => format!("{value:?}"),
        (_, Answer::Entry(entry)) => format!("{entry:?}"),
        (_, Answer::Keys(keys)) if keys.is_empty() => "[0_u64; 0]".to_owned(),
        (_, answer) => answer.to_string(),
    };
    format!("assert_eq!({expression}, {expected});")
}
