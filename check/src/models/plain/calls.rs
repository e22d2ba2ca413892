//! The calls of a `PlainCache`, and how each is written as a Rust assertion.

use indexmap::IndexSet;

use crate::api::hashers::LabHasher;
use crate::script::{Act, Answer, Call, Gives, Key, calls};

calls! {
    PlainVerb, for "a plain cache":
    Put             "put"               (Key, Value)   Store    -> Done;
    Get             "get"               (Key)          Fetch    -> Value;
    Remove          "remove"            (Key)          Remove   -> Value;
    Len             "len"               ()             Count    -> Len;
    Peek            "peek"              (Key)          Peek     -> Value   optional;
    Contains        "contains"          (Key)          Peek     -> Flag    optional;
    PopOldest       "pop_oldest"        ()             Pop      -> Entry   optional;
    Resize          "resize"            (Capacity)     Resize   -> Done    optional;
    Clear           "clear"             ()             Clear    -> Done    optional;
    KeysOldestFirst "keys_oldest_first" ()             List     -> Keys    optional;
    Duplicate       "duplicate"         ()             Duplicate -> Done    optional;
    GetOrLoad       "get_or_load"       (Key, Value)   Store    -> Loaded  optional;
    FailToLoad      "fail_to_load"      (Key)          Fetch    -> Loaded  optional;
    Update          "update"            (Key, Value)   Store    -> Value   optional;
    Departures      "departures"        ()             Hear     -> Entries optional;
    Settle          "settle"            ()             Settle   -> Done    optional;
    Wait            "wait_ms"           (Milliseconds) Wait     -> Done    optional;
    Overfill        "overfill"          ()             Overfill -> Silence;
    Thread          "thread"            ()             Thread   -> Silence;
    Join            "join"              ()             Join     -> Silence;
    SteadyUse       "steady_use"        ()             SteadyUse -> Silence;
    PanicInHash     "panic_in_hash"     (Nth)          Panic    -> Silence optional;
    PanicInEq       "panic_in_eq"       (Nth)          Panic    -> Silence optional;
    PanicInClone    "panic_in_clone"    (Nth)          Panic    -> Silence optional;
    PanicInDrop     "panic_in_drop"     (Nth)          Panic    -> Silence optional;
    PanicInLoader   "panic_in_loader"   ()             Panic    -> Silence optional;
}

pub fn put(key: Key) -> Call {
    PlainVerb::Put.call(key, [1, 0])
}

/// In the order of their first store.
pub fn stored_keys(calls: &[Call]) -> IndexSet<u64, LabHasher> {
    calls.iter().filter(|call| call.verb.act == Act::Store).map(|call| call.key.number()).collect()
}

/// The trait is named in each call, since the cache may have methods of the same names.
pub(super) fn statement(call: &Call, answer: Answer, cache_type: &str) -> Option<String> {
    use PlainVerb::*;
    let text = call.to_string();
    let arguments: String = text.split(' ').skip(1).map(|word| format!(", {word}")).collect();
    let verb = PlainVerb::of(call);
    let borrow = if matches!(verb, Len | Duplicate) { "&" } else { "&mut " };
    let unwrap = if call.verb.is_optional { ".unwrap()" } else { "" };
    let expression = format!("PlainCache::{}({borrow}cache{arguments}){unwrap}", call.verb);
    let expected = match (verb, answer) {
        // Only a script can make the adapter's choices.
        _ if !call.verb.via.is_empty() => return None,
        (New, _) => {
            let capacity = call.numbers[0];
            return Some(format!("let mut cache = <{cache_type} as PlainCache>::new({capacity});"));
        }
        (GetOrLoad | FailToLoad | Update | Departures | Settle | Wait, _) => return None,
        _ if call.verb.gives == Gives::Silence => return None,
        (Duplicate, _) => return Some(format!("cache = {expression};")),
        (_, Answer::Done) => return Some(format!("{expression};")),
        (_, Answer::Value(value)) => format!("{value:?}"),
        (_, Answer::Entry(entry)) => format!("{entry:?}"),
        (_, Answer::Keys(keys)) if keys.is_empty() => "[0_u64; 0]".to_owned(),
        (_, answer) => answer.to_string(),
    };
    Some(format!("assert_eq!({expression}, {expected});"))
}
